//! Colours, spacing and icons, light and dark.

use egui::{Color32, Context, CornerRadius, FontId, Margin, Shadow, Stroke, Style, TextStyle, Theme, Ui, vec2};

use crate::figure::{bold_font, install_fonts, rgb};

/// Code points in the embedded Lucide font.
pub mod icon {
    pub const MENU: &str = "\u{e115}";
    pub const UNDO: &str = "\u{e2a1}";
    pub const REDO: &str = "\u{e2a0}";
    pub const PLUS: &str = "\u{e13d}";
    pub const MINUS: &str = "\u{e11c}";
    pub const HOME: &str = "\u{e0f5}";
    pub const FIT: &str = "\u{e257}";
    pub const SETTINGS: &str = "\u{e245}";
    pub const CLOSE: &str = "\u{e1b2}";
    pub const PLAY: &str = "\u{e13c}";
    pub const PAUSE: &str = "\u{e12e}";
    pub const HELP: &str = "\u{e082}";
    pub const GALLERY: &str = "\u{e0ff}";
    pub const EXPORT: &str = "\u{e53c}";
    pub const SHAPES: &str = "\u{e4b3}";
    pub const KEYBOARD: &str = "\u{e284}";
    pub const WARNING: &str = "\u{e193}";
    pub const STYLE: &str = "\u{e29a}";
    pub const UNION: &str = "\u{e65a}";
    pub const INTERSECT: &str = "\u{e658}";
    pub const SUBTRACT: &str = "\u{e659}";
    pub const XOR: &str = "\u{e657}";
    pub const INVERT: &str = "\u{e09d}";
    pub const NOTE: &str = "\u{e239}";
}

pub struct Tones {
    pub panel: Color32,
    /// Bars, gutters and fields.
    pub recess: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub selected: Color32,
    pub error: Color32,
}

impl Tones {
    fn new(dark: bool) -> Self {
        let [panel, recess, hover, line, text, weak, accent, on_accent, selected, error] = match dark {
            false => {
                [0xffffff, 0xf5f6f8, 0xe9ebf0, 0xe0e3e9, 0x1c2028, 0x687080, 0x2563d9, 0xffffff, 0xeef3fe, 0xc5342b]
            }
            true => {
                [0x1c1f26, 0x23272f, 0x30353f, 0x333843, 0xe6e9ef, 0x98a0ae, 0x6ea4ff, 0x10131a, 0x222b3d, 0xff8a7f]
            }
        }
        .map(rgb);
        Self { panel, recess, hover, line, text, weak, accent, on_accent, selected, error }
    }

    pub fn of(ui: &Ui) -> Self {
        Self::new(ui.visuals().dark_mode)
    }
}

pub fn install(context: &Context) {
    install_fonts(context);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.quit_shortcuts.clear();
    });
    for theme in [Theme::Light, Theme::Dark] {
        context.style_mut_of(theme, |style| dress(style, theme == Theme::Dark));
    }
}

fn dress(style: &mut Style, dark: bool) {
    let tones = Tones::new(dark);
    for (text, size) in [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5)] {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    style.text_styles.insert(TextStyle::Heading, bold_font(16.0));
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
        (vec2(8.0, 6.0), vec2(9.0, 4.0), vec2(26.0, 24.0));
    (spacing.window_margin, spacing.menu_margin, spacing.slider_rail_height) = (Margin::same(16), Margin::same(8), 4.0);

    let visuals = &mut style.visuals;
    // A blinking caret would keep an idle window drawing.
    (visuals.text_cursor.blink, visuals.text_cursor.stroke) = (false, Stroke::new(1.5, tones.accent));
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (tones.panel, tones.panel, tones.recess);
    (visuals.weak_text_color, visuals.error_fg_color) = (Some(tones.weak), tones.error);
    (visuals.window_stroke, visuals.window_corner_radius, visuals.menu_corner_radius) =
        (Stroke::new(1.0, tones.line), 12.into(), 10.into());
    visuals.popup_shadow =
        Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(if dark { 90 } else { 26 }) };
    visuals.window_shadow = Shadow { offset: [0, 8], blur: 32, ..visuals.popup_shadow };
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (tones.accent.gamma_multiply(0.22), Stroke::new(1.0, tones.accent));
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, tones.panel),
        (&mut widgets.inactive, tones.recess),
        (&mut widgets.hovered, tones.hover),
        (&mut widgets.active, tones.hover),
        (&mut widgets.open, tones.hover),
    ];
    for (state, fill) in states {
        (state.weak_bg_fill, state.bg_fill, state.bg_stroke) = (fill, tones.line, Stroke::NONE);
        (state.fg_stroke, state.corner_radius, state.expansion) =
            (Stroke::new(1.5, tones.text), CornerRadius::same(6), 0.0);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, tones.line);
}

/// On Linux the window system does not tell the theme, so the desktop's settings portal is asked.
pub fn follow_desktop(context: &Context) {
    context.options_mut(|options| options.fallback_theme = Theme::Light);
    #[cfg(target_os = "linux")]
    {
        use zbus::zvariant::OwnedValue;
        const SETTING: (&str, &str) = ("org.freedesktop.appearance", "color-scheme");
        let context = context.clone();
        std::thread::spawn(move || -> zbus::Result<()> {
            let apply = |value: OwnedValue| {
                context.options_mut(|options| {
                    options.fallback_theme = Theme::from_dark_mode(value.downcast_ref::<u32>() == Ok(1))
                });
                context.request_repaint();
            };
            let bus = zbus::blocking::Connection::session()?;
            let portal = zbus::blocking::Proxy::new(
                &bus,
                "org.freedesktop.portal.Desktop",
                "/org/freedesktop/portal/desktop",
                "org.freedesktop.portal.Settings",
            )?;
            apply(portal.call("Read", &SETTING)?);
            for change in portal.receive_signal_with_args("SettingChanged", &[(0, SETTING.0), (1, SETTING.1)])? {
                apply(change.body().deserialize::<(String, String, OwnedValue)>()?.2);
            }
            Ok(())
        });
    }
}
