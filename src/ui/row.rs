//! One row: its chip, its text, and whatever the text brings with it.

use egui::{Align2, Color32, FontId, Id, Margin, Rect, Response, RichText, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::editor::{Editor, Line, PAUSE};
use super::state::{Shown, State};
use super::theme::{Tones, icon};
use super::widgets::{control, icon_at, settings_menu};
use super::{sliders, style_menu};
use crate::analysis::{Doubt, exact_form};
use crate::document::{ColorMap, Edit, Row, RowId};
use crate::figure::{color32, pretty};
use crate::scene::{Answer, Plot, Reading};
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
            shown,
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
        let contents = |ui: &mut Ui| style_menu::show(ui, row, reading, shown, state);
        settings_menu(ui, &button(24.0, icon::STYLE, "Style"), egui::RectAlign::RIGHT_START, contents);
    }
}

fn chip(ui: &Ui, rect: Rect, row: &Row, index: usize, shown: Shown<'_>, error: Option<Color32>, state: &mut State) {
    let (tones, id, painter) = (Tones::of(ui), Id::unique(("chip", index)), ui.painter());
    let sign = |icon: &str, color: Color32| {
        _ = painter.text(rect.center(), Align2::CENTER_CENTER, icon, FontId::proportional(15.0), color)
    };
    let Some(reading) = shown.scene.row(row.id) else { return };
    if let Some(literal) = &reading.slider {
        sliders::play_button(ui, rect, id, row, index, literal, state);
    } else if let Some(plot) = reading.plots.first() {
        let verb = if row.hidden { "Show" } else { "Hide" };
        let response = control(ui, rect, id, &format!("{verb} row {}", index + 1), Sense::click()).on_hover_text(verb);
        if response.clicked() {
            state.edit([Edit::Update(Row { hidden: !row.hidden, ..row.clone() })]);
        }
        let (color, radius) =
            (color32(row.style.color, ui.visuals().dark_mode), if response.hovered() { 10.5 } else { 9.5 });
        let scale = shown.picture.and_then(|picture| picture.drawing(row.id)?.color_scale());
        if let Some(scale) = scale.filter(|scale| scale.colors != ColorMap::None && !row.hidden) {
            // A colour map has no colour of its own, so its chip is a small hill in the map's.
            for share in (0..8u8).map(|ring| f32::from(ring) / 7.0) {
                let [r, g, b, a] = scale.color(share.into());
                painter.circle_filled(
                    rect.center(),
                    radius * (1.0 - 0.75 * share),
                    Color32::from_rgba_premultiplied(r, g, b, a),
                );
            }
            return;
        }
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
        ui.scope_builder(offers, |ui| sliders::offer(ui, index, &reading.missing, shown, state));
    }
    if let Some(literal) = &reading.slider {
        sliders::show(ui, row, reading, literal, state);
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
