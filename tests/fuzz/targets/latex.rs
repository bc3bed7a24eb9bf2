//! Any LaTeX is read without a panic, and errors point into it.
#![no_main]

use zeroset::syntax::{Names, parse, readable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let latex = format!("${text}$");
    for row in [readable(&latex), latex] {
        assert!(parse(&row, &Names::default()).err().is_none_or(|error| row.get(error.span).is_some()));
    }
});
