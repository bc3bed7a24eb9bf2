//! Searchable help: what can be typed, every function, and the keys.

use egui::{Button, Key, Panel, RichText, ScrollArea, TextEdit, Ui};

use super::commands::KEYS;
use super::state::{Shown, State};
use super::theme::{Tones, icon};
use super::widgets::icon_button;
use super::{completion, focus};
use crate::figure::bold_font;

/// What a row can be, with an example that works on its own.
pub const TOPICS: &[(&str, &str)] = &[
    ("y = sin x", "A curve. The y = may be left out"),
    ("x^2 + y^2 = 25", "Any equation in x and y"),
    ("1 <= x^2 + y^2 < 16", "A region. Strict edges are dashed"),
    ("y < x xor x^2 + y^2 <= 9", "Logic: and, or, xor, not"),
    ("A: |x| + |y| <= 4", "A named shape, for other rows. Rename it, and they follow"),
    ("a = 2", "A value with a slider"),
    ("f(x) = x^3/9 - x", "A function. f'(x) is its derivative"),
    ("y = x^2 {0 < x < 2}", "A restriction"),
    ("y = {x < 0: -x, x < 2: x^2, 4}", "Piecewise"),
    ("r = 5cos(3θ)", "A polar curve. Type theta for θ"),
    ("r <= 3 + 3cos θ", "A polar region"),
    ("(4cos t, 3sin 2t) {0 <= t <= 2pi}", "A parametric curve"),
    ("P = (1, 2)", "A point that can be dragged"),
    ("y = [1...5]x", "A list makes a family of curves"),
    ("y = d/dx x sin x", "A derivative"),
    ("y = sum(n, 1, 9, sin(nx)/n)", "A sum"),
    ("y = int(t, 0, x, e^-t^2)", "An integral"),
    ("sin(x)cos(y)", "A field: a colour map with contours"),
    ("(-y, x)", "A vector field. Click it for streamlines"),
    ("ring(disc((4, 0), 1), 9)", "A pattern: grid, ring, spiral or sunflower"),
    ("# A note", "Text that is not drawn"),
];

const GESTURES: &[(&str, &str)] = &[
    ("Drag", "Pan"),
    ("Wheel or pinch", "Zoom about the pointer"),
    ("Shift+drag", "Stretch the nearer axis"),
    ("Shift+wheel, Alt+wheel", "Zoom x alone, y alone"),
    ("Right-drag", "Zoom to a box"),
    ("Shift+click, Shift+↓", "Select several shapes, to combine them"),
    ("Click a grey dot", "Pin a root, extremum or intersection"),
    ("Right-click a curve", "Copy the point"),
    ("← →", "On the graph: trace the selected curve"),
    ("↑ ↓", "On the graph: go from one point of interest to the next"),
    ("T", "On the graph: show the tangent"),
    ("Enter", "On the graph: pin the point, or add a streamline to the selected vector field"),
    ("Alt+↑, Alt+↓", "Move the row"),
    ("Tab", "Complete a name, or go to the next control"),
    ("Page Up, Page Down", "Scroll this help"),
];

#[derive(Default)]
pub struct Help {
    is_open: bool,
    wants_focus: bool,
    query: String,
}

impl Help {
    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
        self.wants_focus = self.is_open;
        self.query.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        if !self.is_open {
            return;
        }
        let frame = egui::Frame::NONE.fill(Tones::of(ui).panel).inner_margin(egui::Margin {
            left: 14,
            right: 6,
            top: 8,
            bottom: 0,
        });
        Panel::right("help")
            .resizable(false)
            .exact_size((0.5 * ui.available_width()).clamp(210.0, 310.0).round())
            .frame(frame)
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    let field = TextEdit::singleline(&mut self.query)
                        .hint_text("Search help")
                        .margin(6)
                        .desired_width(ui.available_width() - 38.0);
                    let search = ui.add(field).accessible_name("Search help");
                    if std::mem::take(&mut self.wants_focus) {
                        search.request_focus();
                    }
                    let escapes = search.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape));
                    self.is_open = !(icon_button(ui, icon::CLOSE, "Close help").clicked() || escapes);
                });
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    let pages = ui
                        .input(|input| input.num_presses(Key::PageUp) as f32 - input.num_presses(Key::PageDown) as f32);
                    if pages != 0.0 {
                        let delta = egui::Vec2::Y * 0.9 * pages * ui.clip_rect().height();
                        ui.scroll_with_delta_animation(delta, egui::style::ScrollAnimation::none());
                    }
                    focus::followed(ui, |ui| self.contents(ui, shown, state));
                });
            });
    }

    fn contents(&self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        let owned = |table: &[(&str, &str)]| {
            table.iter().map(|(term, help)| ((*term).to_owned(), (*help).to_owned())).collect::<Vec<_>>()
        };
        let keys = KEYS
            .iter()
            .filter(|entry| !entry.1.is_empty())
            .map(|entry| (entry.0.described(ui.ctx()).1, entry.1.to_owned()));
        let sections = [
            ("What you can type", owned(TOPICS)),
            ("Functions", completion::built_in().map(|entry| (entry.signature(), entry.help.to_owned())).collect()),
            ("Mouse and keys", owned(GESTURES).into_iter().chain(keys).collect()),
        ];
        let (query, tones, mut is_empty) = (self.query.to_lowercase(), Tones::of(ui), true);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for (index, (title, mut entries)) in sections.into_iter().enumerate() {
            entries.retain(|(term, help)| {
                query.split_whitespace().all(|word| format!("{term} {help}").to_lowercase().contains(word))
            });
            if !entries.is_empty() {
                is_empty = false;
                ui.add_space(12.0);
                ui.label(RichText::new(title).font(bold_font(13.0)));
            }
            for (term, help) in entries {
                ui.add_space(8.0);
                if index > 0 {
                    ui.label(term);
                } else if ui
                    .add(Button::new(RichText::new(&term).color(tones.accent)).frame(false))
                    .on_hover_text("Click to add this row")
                    .clicked()
                {
                    state.append(shown, term);
                }
                ui.label(RichText::new(help).weak().size(12.0));
            }
        }
        if is_empty {
            ui.weak("Nothing matches.");
        }
    }
}
