//! Small controls in the app's own look. Each has an accessible name.

use std::ops::RangeInclusive;

use egui::accesskit::Role;
use egui::{
    Align2, Button, FontId, Id, Modal, Popup, Rect, RectAlign, Response, RichText, Sense, Stroke, TextEdit, Ui,
    WidgetInfo, vec2,
};

use super::theme::{Tones, icon};
use crate::scene::{Answer, evaluate};
use crate::syntax::number_text;

/// A hand-painted control at a given place.
pub fn control(ui: &Ui, rect: Rect, id: Id, name: &str, sense: Sense) -> Response {
    let response = ui.interact(rect, id, sense);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    response
}

pub fn icon_at(ui: &Ui, rect: Rect, id: Id, icon: &str, name: &str, color: egui::Color32) -> Response {
    let (response, tones) = (control(ui, rect, id, name, Sense::click()), Tones::of(ui));
    if response.hovered() {
        ui.painter().rect_filled(rect, 6.0, tones.hover);
    }
    let color = if response.hovered() || response.has_focus() { tones.text } else { color };
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon,
        FontId::proportional((0.56 * rect.height()).round()),
        color,
    );
    response
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let (id, rect) = ui.allocate_space(vec2(30.0, 30.0));
    icon_at(ui, rect, id, icon, name, Tones::of(ui).text.gamma_multiply(0.82))
}

/// An icon and a word, with no frame until the pointer comes.
pub fn tool_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let text = RichText::new(name).color(Tones::of(ui).text);
    ui.add(
        Button::new((RichText::new(icon).size(16.0), text))
            .frame_when_inactive(false)
            .gap(6.0)
            .min_size(vec2(0.0, 30.0)),
    )
    .accessible_name(name)
}

pub fn primary_button(ui: &mut Ui, name: &str) -> Response {
    let tones = Tones::of(ui);
    ui.add(Button::new(RichText::new(name).color(tones.on_accent)).fill(tones.accent).min_size(vec2(72.0, 0.0)))
}

/// An entry in a menu. egui closes a menu after a click, but not after Enter.
pub fn menu_entry(ui: &mut Ui, entry: impl egui::Widget) -> Response {
    let response = ui.add(entry);
    if response.clicked() {
        ui.close();
    }
    response
}

/// A floating surface.
pub fn card(ui: &Ui) -> egui::Frame {
    egui::Frame::popup(ui.style()).inner_margin(3)
}

/// A question that the window waits for.
pub fn modal(ui: &Ui, name: &str) -> Modal {
    Modal::new(Id::unique(name)).frame(egui::Frame::window(ui.style()))
}

/// A dialog's title and its close button. Returns whether that was pressed.
pub fn title_bar(ui: &mut Ui, title: &str) -> bool {
    let close = |ui: &mut Ui| icon_button(ui, icon::CLOSE, &format!("Close {}", title.to_lowercase())).clicked();
    egui::Sides::new().height(30.0).show(ui, |ui| ui.heading(title), close).1
}

/// A menu of settings beside its button, which stays open while they are changed.
pub fn settings_menu(ui: &Ui, button: &Response, side: RectAlign, contents: impl FnOnce(&mut Ui)) {
    Popup::menu(button)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .style(egui::style::StyleModifier::default())
        .frame(card(ui).inner_margin(12))
        .layout(egui::Layout::top_down(egui::Align::Min))
        .align(side)
        .gap(10.0)
        .show(contents);
}

/// A named line in a grid of settings.
pub fn line(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.horizontal(contents);
    ui.end_row();
}

/// An outlined box, which takes the accent colour when ticked.
pub fn checkbox(ui: &mut Ui, is_ticked: &mut bool, name: &str) -> Response {
    let tones = Tones::of(ui);
    let (fill, rim) = if *is_ticked { (tones.accent, tones.accent) } else { (tones.panel, tones.weak) };
    let show = |ui: &mut Ui| {
        ui.spacing_mut().icon_spacing = 7.0;
        let widgets = &mut ui.visuals_mut().widgets;
        for state in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            (state.bg_fill, state.bg_stroke, state.fg_stroke.color) = (fill, Stroke::new(1.0, rim), tones.on_accent);
        }
        ui.checkbox(is_ticked, RichText::new(name).color(tones.text))
    };
    ui.scope(show).inner
}

/// One of a few options, side by side.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        options.iter().for_each(|(option, name)| _ = ui.selectable_value(value, *option, *name));
    });
}

/// Wide enough for a number's first five digits.
pub fn field_width(value: f64, least: f32) -> f32 {
    least.max(8.0 * number_text(value, 5).len() as f32 + 18.0)
}

/// A number that may be typed as a formula, such as `2pi`. Gives the new value when typing ends.
pub fn number_field(ui: &mut Ui, name: &str, value: f64, width: f32) -> Option<f64> {
    let id = ui.scope_id().with(name);
    let shown = number_text(value, if width > 80.0 { 15 } else { 5 });
    let shown = shown.strip_prefix('-').map_or(shown.clone(), |size| format!("−{size}"));
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or(shown.clone());
    let width = field_width(value, width);
    let field = TextEdit::singleline(&mut text)
        .id(id)
        .desired_width(width)
        .min_size(vec2(width, 0.0))
        .char_limit(60)
        .align(Align2::CENTER_CENTER)
        .font(FontId::proportional(12.5));
    let response = ui.add(field).accessible_name(name);
    if response.gained_focus() {
        select(ui.ctx(), id, 0, text.chars().count());
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    match (text != shown).then(|| evaluate(&text, &[], [f64::NAN; 2]))? {
        Ok(Answer::Number(number)) if number.is_finite() => Some(number),
        _ => None,
    }
}

/// Selects characters in a text field, or places its caret.
pub fn select(context: &egui::Context, id: Id, from: usize, to: usize) {
    use egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(from), CCursor::new(to))));
    state.store(context, id);
}

/// A thin rail with a round knob. `step` is what an arrow key adds.
pub fn slider(ui: &mut Ui, name: &str, value: &mut f64, range: RangeInclusive<f64>, step: f64, width: f32) -> Response {
    let (_, rect) = ui.allocate_space(vec2(width.max(30.0), 22.0));
    let mut response = ui.interact(rect, ui.scope_id().with(name), Sense::click_and_drag());
    let (tones, rail, before) = (Tones::of(ui), rect.shrink2(vec2(8.0, 9.0)), *value);
    if let Some(pointer) = response.interact_pointer_pos() {
        let span = range.end() - range.start();
        let grain = crate::analysis::round_step(span / f64::from(rail.width()));
        *value = ((range.start() + span * f64::from((pointer.x - rail.left()) / rail.width())) / grain).round() * grain;
        response.request_focus();
    }
    if response.has_focus() {
        ui.memory_mut(|memory| {
            memory
                .set_focus_lock_filter(response.id, egui::EventFilter { horizontal_arrows: true, ..Default::default() })
        });
        *value += step
            * ui.input(|input| {
                input.num_presses(egui::Key::ArrowRight) as f64 - input.num_presses(egui::Key::ArrowLeft) as f64
            });
    }
    if *value != before {
        *value = value.clamp(*range.start(), *range.end());
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), *value, name));
    let knob = egui::pos2(
        rail.left() + rail.width() * ((*value - range.start()) / (range.end() - range.start())).clamp(0.0, 1.0) as f32,
        rail.center().y,
    );
    ui.painter().rect_filled(rail, 2.0, tones.line);
    ui.painter().rect_filled(rail.with_max_x(knob.x), 2.0, tones.accent);
    if response.hovered() || response.has_focus() {
        ui.painter().circle_filled(knob, 11.0, tones.accent.gamma_multiply(0.18));
    }
    ui.painter().circle(knob, 6.5, tones.accent, Stroke::new(1.5, tones.panel));
    response
}
