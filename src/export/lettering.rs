//! Labels in SVG. The user's words stay text. Numbers are outlines with unseen text
//! over them, so that they look the same whichever fonts a viewer has.

use std::collections::BTreeSet;

use egui::Color32;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::SvgPen;
use skrifa::{FontRef, MetadataProvider};
use svg::Node;
use svg::node::element::{Definitions, Group, Path, Text, Use};

use super::vector::painted;
use crate::figure::{Label, TEXT_FONT};

/// The size that outlines are stored at.
const EM: f32 = 100.0;
/// Around each label, in points.
const RIM: f32 = 1.2;

pub fn lettering(labels: &[Label], paper: Color32) -> Group {
    let (mut all, mut letters) = (
        Group::new().set("font-family", "Inter, Helvetica, Arial, sans-serif").set("stroke-linejoin", "round"),
        BTreeSet::new(),
    );
    for label in labels {
        let words: String =
            label.galley.text().chars().filter(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).collect();
        let text = Text::new(words).set("x", label.origin().x).set("y", label.origin().y).set("font-size", label.size);
        if label.galley.text().chars().any(|c| !c.is_numeric() && !"+−×./π⁻".contains(c)) {
            all.append(
                painted(painted(text.clone(), "stroke", paper), "fill", paper)
                    .set("stroke-width", 2.0 * RIM)
                    .set("aria-hidden", "true"),
            );
            all.append(painted(text, "fill", label.color));
            continue;
        }
        let scale = label.size / EM;
        let mut number = Group::new()
            .set("transform", format!("translate({} {}) scale({scale} -{scale})", label.origin().x, label.origin().y));
        let glyphs = || label.galley.rows.iter().flat_map(|row| &row.glyphs);
        letters.extend(glyphs().map(|glyph| glyph.chr));
        let outlines = || {
            glyphs().fold(Group::new(), |word, glyph| {
                word.add(Use::new().set("href", format!("#{}", id(glyph.chr))).set("x", (glyph.pos.x / scale).round()))
            })
        };
        number.append(
            painted(painted(outlines(), "stroke", paper), "fill", paper)
                .set("stroke-width", (2.0 * RIM / scale).round()),
        );
        number.append(painted(outlines(), "fill", label.color));
        all.append(number);
        all.append(text.set("opacity", 0));
    }
    all.add(letters.into_iter().filter_map(outline).fold(Definitions::new(), Definitions::add))
}

fn id(letter: char) -> String {
    format!("g{:x}", u32::from(letter))
}

fn outline(letter: char) -> Option<Path> {
    let (font, mut pen) = (FontRef::new(TEXT_FONT).ok()?, SvgPen::with_precision(1));
    font.outline_glyphs()
        .get(font.charmap().map(letter)?)?
        .draw((Size::new(EM), LocationRef::default()), &mut pen)
        .ok()?;
    Some(Path::new().set("id", id(letter)).set("d", pen.to_string()))
}
