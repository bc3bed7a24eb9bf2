//! One row: its chip, its text, and whatever the text brings with it.

use egui::{
    Align2, Color32, FontId, Id, Margin, Popup, Rect, Response, RichText, Sense, Shape, Stroke, Ui, pos2, vec2,
};

use super::editor::{Editor, Line, PAUSE};
use super::state::{Shown, State};
use super::style_menu;
use super::theme::{Tones, icon};
use super::widgets::{self, control, field_width, icon_at, number_field};
use crate::analysis::{Doubt, exact_form, round_step};
use crate::document::{Edit, Playback, Row, RowId, Slider};
use crate::figure::{color32, pretty};
use crate::scene::{Answer, Literal, Plot, Reading};
use crate::syntax::{self, Cause};

pub const LEAST_HEIGHT: f32 = 48.0;
const GUTTER: f32 = 44.0;

pub fn grip_id(row: RowId) -> Id {
    Id::unique(("grip", row))
}

/// Returns the row's place, and the response of the gutter that it is dragged by.
pub fn show(
    ui: &mut Ui,
    row: &Row,
    index: usize,
    editor: &mut Editor,
    shown: Shown<'_>,
    state: &mut State,
) -> (Rect, Response) {
    let (tones, reading, id) = (Tones::of(ui), shown.scene.row(row.id), Id::unique(("row", row.id)));
    let is_editing = editor.row == Some(row.id);
    let until_pause = editor.last_key + PAUSE - ui.input(|input| input.time);
    let is_typing = is_editing && until_pause > 0.0;
    if is_typing && reading.is_some_and(|reading| reading.error.is_some()) {
        ui.ctx().request_repaint_after_secs(until_pause as f32);
    }
    let error =
        reading.filter(|reading| reading.text == row.text && !is_typing).and_then(|reading| reading.error.as_ref());
    let error = error.map(|error| {
        (
            error,
            if matches!(error.cause, Cause::Unfinished | Cause::Inherited)
                && (is_editing || reading.is_some_and(|reading| !reading.missing.is_empty()))
            {
                tones.weak
            } else {
                tones.error
            },
        )
    });

    let background = ui.painter().add(Shape::Noop);
    let last_rect = ui.ctx().read_response(id).map_or(Rect::NOTHING, |response| response.rect);
    let is_hovered = ui.rect_contains_pointer(last_rect);
    let margin = Margin { left: GUTTER as i8, right: 32, top: 12, bottom: 12 };
    let body = ui.scope_builder(egui::UiBuilder::new().scope_id(id).sense(Sense::CLICK), |ui| {
        let top_left = ui.cursor().min;
        let grip = ui.interact(
            last_rect.with_max_x(top_left.x + GUTTER).with_min_y(top_left.y),
            grip_id(row.id),
            Sense::CLICK | Sense::DRAG,
        );
        chip(
            ui,
            Rect::from_center_size(top_left + vec2(22.0, 24.0), vec2(28.0, 28.0)),
            row,
            index,
            reading,
            error.map(|(_, color)| color),
            state,
        );
        egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            editor.show(
                ui,
                Line { row, index, reading, error: error.map(|(error, color)| (error.span.clone(), color)) },
                shown,
                state,
            );
            if let Some((error, color)) = error.filter(|_| reading.is_some_and(|reading| reading.missing.is_empty())) {
                ui.label(RichText::new(&error.message).size(12.5).color(color));
            }
            reading.into_iter().for_each(|reading| extras(ui, row, index, reading, shown, state));
        });
        grip
    });
    let (rect, grip) = (body.response.rect, body.inner.on_hover_and_drag_cursor(egui::CursorIcon::Grab));

    let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
    if adds && !is_editing && is_hovered {
        // Over the text too, so that the click selects rather than edits.
        if ui.interact(rect, id.with("select"), Sense::CLICK).clicked() {
            state.select(row.id, true);
        }
    } else if grip.clicked() {
        state.select(row.id, adds);
    } else if body.response.clicked() {
        state.focus = Some(row.id);
    }
    let is_selected = state.selected.contains(&row.id);
    let mut back =
        vec![Shape::hline(rect.x_range(), rect.bottom() - 0.5, Stroke::new(1.0, tones.line.gamma_multiply(0.7)))];
    if is_selected {
        back.insert(0, Shape::rect_filled(rect, 0.0, tones.selected));
        back.push(Shape::rect_filled(rect.with_max_x(rect.left() + 3.0), 0.0, tones.accent));
    }
    ui.painter().set(background, back);
    ui.painter().text(
        rect.min + vec2(6.0, 3.0),
        Align2::LEFT_TOP,
        index + 1,
        FontId::proportional(9.0),
        tones.weak.gamma_multiply(0.8),
    );
    buttons(ui, rect, row, index, is_hovered || is_selected, shown, state);
    (rect, grip)
}

fn buttons(ui: &Ui, rect: Rect, row: &Row, index: usize, is_lit: bool, shown: Shown<'_>, state: &mut State) {
    let color = if is_lit { Tones::of(ui).weak } else { Color32::TRANSPARENT };
    // Known by the row's place, since egui never forgets a tooltip or a menu.
    let button = |place: f32, icon: &str, name: &str| {
        let place = Rect::from_min_size(pos2(rect.right() - 28.0, rect.top() + place), vec2(22.0, 22.0));
        icon_at(ui, place, Id::unique((name, index)), icon, &format!("{name} row {}", index + 1), color)
            .on_hover_text(name)
    };
    if button(2.0, icon::CLOSE, "Delete").clicked() {
        let refill = (shown.document.rows.len() == 1).then(|| Row::new("", row.style.color));
        state.focus = refill.as_ref().map(|row| row.id);
        state.edit([Edit::Remove(row.id)].into_iter().chain(refill.map(|row| Edit::Insert(0, row))));
    }
    if let Some(reading) = shown.scene.row(row.id).filter(|reading| reading.statement.is_some()) {
        let menu = Popup::menu(&button(24.0, icon::STYLE, "Style"))
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        menu.style(egui::style::StyleModifier::default())
            .align(egui::RectAlign::RIGHT_START)
            .gap(10.0)
            .show(|ui| style_menu::show(ui, row, reading, shown, state));
    }
}

fn chip(
    ui: &Ui,
    rect: Rect,
    row: &Row,
    index: usize,
    reading: Option<&Reading>,
    error: Option<Color32>,
    state: &mut State,
) {
    let (tones, id, painter) = (Tones::of(ui), Id::unique(("chip", index)), ui.painter());
    let sign = |icon: &str, color: Color32| {
        _ = painter.text(rect.center(), Align2::CENTER_CENTER, icon, FontId::proportional(15.0), color)
    };
    let Some(reading) = reading else { return };
    if let Some(literal) = &reading.slider {
        let is_playing = state.playing.contains_key(&row.id);
        let (icon, verb) = if is_playing { (icon::PAUSE, "Pause") } else { (icon::PLAY, "Play") };
        if icon_at(ui, rect, id, icon, &format!("{verb} row {}", index + 1), tones.accent).clicked()
            && state.playing.remove(&row.id).is_none()
        {
            let slider = row.slider.reaching(literal.value);
            state.continue_edit("playing", [Edit::Update(Row { slider, ..row.clone() })]);
            let share = (literal.value - slider.min) / (slider.max - slider.min);
            state
                .playing
                .insert(row.id, if share >= 1.0 && row.slider.playback == Playback::Once { 0.0 } else { share });
        }
    } else if let Some(plot) = reading.plots.first() {
        let verb = if row.hidden { "Show" } else { "Hide" };
        let response = control(ui, rect, id, &format!("{verb} row {}", index + 1), Sense::click()).on_hover_text(verb);
        if response.clicked() {
            state.edit([Edit::Update(Row { hidden: !row.hidden, ..row.clone() })]);
        }
        let (color, radius) =
            (color32(row.style.color, ui.visuals().dark_mode), if response.hovered() { 10.5 } else { 9.5 });
        match plot {
            _ if row.hidden => {
                painter.circle_stroke(rect.center(), radius - 1.0, Stroke::new(1.5, tones.weak.gamma_multiply(0.6)))
            }
            Plot::Point(_) => {
                painter.circle(rect.center(), radius - 3.0, color, Stroke::new(3.0, color.gamma_multiply(0.25)))
            }
            Plot::Shape(shape) if shape.has_area() => {
                painter.circle(rect.center(), radius - 2.0, color.gamma_multiply(0.4), Stroke::new(2.0, color))
            }
            _ => painter.circle_filled(rect.center(), radius, color),
        };
    } else if syntax::note(&row.text).is_some() {
        sign(icon::NOTE, tones.weak);
    } else if let Some(color) = error {
        sign(icon::WARNING, color);
    }
}

fn extras(ui: &mut Ui, row: &Row, index: usize, reading: &Reading, shown: Shown<'_>, state: &mut State) {
    if !reading.missing.is_empty() {
        if reading.error.is_none() && reading.missing == ["r"] {
            ui.label(RichText::new("Here r is the distance from the origin.").size(12.5).weak());
        }
        // With an id of their own, the buttons keep the focus when the lines above them come and go.
        let offers = egui::UiBuilder::new().scope_id(Id::unique(("offers", row.id)));
        ui.scope_builder(offers, |ui| offer_sliders(ui, index, &reading.missing, shown, state));
    }
    if let Some(literal) = &reading.slider {
        slider(ui, row, reading, literal, state);
        if state.selected.contains(&row.id) {
            ui.horizontal(|ui| step(ui, row, reading.name().unwrap_or(""), row.slider.reaching(literal.value), state));
        }
    }
    if let Some(answer) = &reading.answer {
        let exact = if let Answer::Number(value) = answer {
            exact_form(*value).filter(|form| *form != row.text.trim())
        } else {
            None
        };
        let text: String = pretty(&answer.text(12)).chars().take(200).collect();
        let text = exact.map_or(format!("= {text}"), |form| format!("= {form} ≈ {text}"));
        ui.add(
            egui::Label::new(RichText::new(text).size(14.5).color(Tones::of(ui).accent)).selectable(true).truncate(),
        );
    }
    let picture = shown.picture.filter(|_| !row.hidden);
    if let Some(complaint) = picture.and_then(|picture| picture.drawing(row.id)?.shader_error.as_ref()) {
        let message = "The graphics driver refused this row’s shader, so the processor draws it.";
        ui.label(RichText::new(message).size(12.5).color(Tones::of(ui).error)).on_hover_text(complaint);
    }
    let status = picture.and_then(|picture| match picture.drawing(row.id)? {
        _ if picture.unsettled.contains(&row.id) => Some("Refining…"),
        drawing => drawing.doubt.map(|doubt| match doubt {
            Doubt::Precision => {
                "In places the values are too large, small or close together to tell. Nothing is drawn there."
            }
            Doubt::Detail => "Some detail is too fine to settle here. Zoom in to see it.",
            Doubt::Unfinished => "This takes too long to draw in full. Simplify it or zoom in.",
        }),
    });
    status.into_iter().for_each(|status| _ = ui.label(RichText::new(status).size(12.0).weak()));
}

fn offer_sliders(ui: &mut Ui, index: usize, missing: &[String], shown: Shown<'_>, state: &mut State) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.label(RichText::new("Add slider").size(12.5).weak());
        let choices = missing.iter().take(8).map(|name| (name.as_str(), std::slice::from_ref(name)));
        for (label, names) in choices.chain((missing.len() > 1).then_some(("all", missing))) {
            let button = egui::Button::new(RichText::new(label).color(Tones::of(ui).accent))
                .stroke(Stroke::new(1.0, Tones::of(ui).line))
                .fill(Tones::of(ui).panel);
            if ui.add(button).accessible_name(format!("Add slider {label}")).clicked() {
                state.edit(
                    names
                        .iter()
                        .zip(index + 1..)
                        .map(|(name, index)| Edit::Insert(index, Row::new(format!("{name} = 1"), shown.next_color()))),
                );
            }
        }
    });
}

fn slider(ui: &mut Ui, row: &Row, reading: &Reading, literal: &Literal, state: &mut State) {
    let (name, mut value, range) = (reading.name().unwrap_or(""), literal.value, row.slider.reaching(literal.value));
    let line = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().extreme_bg_color = Color32::TRANSPARENT;
        ui.visuals_mut().override_text_color = Some(Tones::of(ui).weak);
        let min = number_field(ui, &format!("Minimum of {name}"), range.min, 40.0);
        let step = if range.step > 0.0 { range.step } else { round_step((range.max - range.min) / 200.0) };
        if widgets::slider(
            ui,
            &format!("Slider {name}"),
            &mut value,
            range.min..=range.max,
            step,
            ui.available_width() - 2.0 - field_width(range.max, 40.0),
        )
        .changed()
        {
            state.playing.remove(&row.id);
            let text = literal.set_in(&reading.text, range.snapped(value), 0.0);
            state.continue_edit(("slider", row.id), [Edit::Update(Row { slider: range, ..row.with_text(text) })]);
        }
        let max = number_field(ui, &format!("Maximum of {name}"), range.max, 40.0);
        // An end that passes the other takes it along.
        let span = range.max - range.min;
        let ends = min.map(|min| (min, if min < range.max { range.max } else { min + span }));
        let ends = ends.or(max.map(|max| (if max > range.min { range.min } else { max - span }, max)));
        if let Some((min, max)) = ends.filter(|(min, max)| min < max && (max - min).is_finite()) {
            let text = if (min..=max).contains(&value) {
                row.text.clone()
            } else {
                literal.set_in(&reading.text, value.clamp(min, max), 0.0)
            };
            state.edit([Edit::Update(Row { slider: Slider { min, max, ..range }, ..row.with_text(text) })]);
        }
    });
    if ui.rect_contains_pointer(line.response.rect) && ui.input(|input| input.pointer.primary_clicked()) {
        state.select(row.id, false);
    }
}

fn step(ui: &mut Ui, row: &Row, name: &str, slider: Slider, state: &mut State) {
    ui.visuals_mut().extreme_bg_color = Tones::of(ui).panel;
    ui.label(RichText::new("Step").size(12.5).weak());
    if let Some(step) = number_field(ui, &format!("Step of {name}"), slider.step, 48.0) {
        state.edit([Edit::Update(Row { slider: Slider { step: step.abs(), ..slider }, ..row.clone() })]);
    }
    ui.label(RichText::new(if slider.step == 0.0 { "smooth" } else { "" }).size(12.5).weak());
}

/// Moves the sliders that are playing.
pub fn play(context: &egui::Context, shown: Shown<'_>, state: &mut State) {
    let (elapsed, mut edits) = (f64::from(context.input(|input| input.stable_dt).min(0.25)), Vec::new());
    state.playing.retain(|&id, sweeps| {
        let Some((row, reading)) = shown.document.row(id).zip(shown.scene.row(id)) else { return false };
        let Some(literal) = &reading.slider else { return false };
        *sweeps += elapsed * row.slider.speed / Slider::SWEEP_SECONDS;
        let resolution = if row.slider.step > 0.0 {
            0.0
        } else {
            (row.slider.max - row.slider.min) * 1e-3 * row.slider.speed.min(1.0)
        };
        edits.push(Edit::Update(row.with_text(literal.set_in(&reading.text, row.slider.after(*sweeps), resolution))));
        row.slider.playback != Playback::Once || *sweeps < 1.0
    });
    if !edits.is_empty() {
        state.continue_edit("playing", edits);
    }
}
