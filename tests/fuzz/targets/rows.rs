//! Any lines are read without a panic, errors point into their row, and accepted rows give valid WGSL.
#![no_main]

use naga::valid::{Capabilities, ValidationFlags, Validator};
use zeroset::document::Document;
use zeroset::math::Tape;
use zeroset::scene::{Plot, Scene};

fn validate(tape: &Tape) {
    if let Some(source) = zeroset::render::shader_source(&tape.with_unshared_constants()) {
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for row in Scene::of(&Document::of(text.lines())).rows {
        assert!(row.error.is_none_or(|error| row.text.get(error.span).is_some()));
        row.statement.as_ref().map(zeroset::syntax::to_latex);
        match row.plots.first() {
            Some(Plot::Field(tape, _)) => validate(tape),
            Some(Plot::Shape(shape)) => {
                shape.any_atom(&mut |atom| {
                    validate(&atom.tape);
                    atom.tape.has_loops()
                });
            }
            _ => {}
        }
    }
});
