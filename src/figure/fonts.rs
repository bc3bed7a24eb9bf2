//! The embedded typefaces.

use std::sync::Arc;

use egui::{FontData, FontDefinitions, FontFamily, FontId, FontTweak};

pub const TEXT_FONT: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");

pub fn install_fonts(context: &egui::Context) {
    let faces: [(&str, &[u8]); 4] = [
        ("text", TEXT_FONT),
        ("bold", include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
        ("math", include_bytes!("../../assets/fonts/STIXTwoMath.ttf")),
        ("icons", include_bytes!("../../assets/fonts/Lucide.ttf")),
    ];
    let mut fonts = FontDefinitions::default();
    for (name, bytes) in faces {
        // Icons stand on the baseline, but should be centred on the text.
        let tweak = FontTweak { y_offset_factor: if name == "icons" { 0.13 } else { 0.0 }, ..Default::default() };
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes).tweak(tweak)));
    }
    let fallbacks = fonts.families[&FontFamily::Monospace].clone();
    for (family, first) in
        [(FontFamily::Proportional, "text"), (bold_font(0.0).family, "bold"), (math_font(0.0).family, "math")]
    {
        let own = [first, "icons", "text", "math"].map(String::from);
        fonts.families.insert(family, own.into_iter().chain(fallbacks.clone()).collect());
    }
    context.set_fonts(fonts);
}

pub fn bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn math_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("math".into()))
}
