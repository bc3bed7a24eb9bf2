//! The slider under a plain value: offering one, dragging it and playing it.

use egui::{Color32, Id, Rect, RichText, Stroke, Ui};

use super::state::{Shown, State};
use super::theme::{Tones, icon};
use super::widgets::{self, field_width, icon_at, number_field};
use crate::analysis::round_step;
use crate::document::{Edit, Playback, Row, Slider};
use crate::scene::{Literal, Reading};

/// Buttons that turn undefined names into sliders.
pub fn offer(ui: &mut Ui, index: usize, missing: &[String], shown: Shown<'_>, state: &mut State) {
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

pub fn show(ui: &mut Ui, row: &Row, reading: &Reading, literal: &Literal, state: &mut State) {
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
    if state.selected.contains(&row.id) {
        ui.horizontal(|ui| step(ui, row, name, range, state));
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

pub fn play_button(ui: &Ui, rect: Rect, id: Id, row: &Row, index: usize, literal: &Literal, state: &mut State) {
    let is_playing = state.playing.contains_key(&row.id);
    let (icon, verb) = if is_playing { (icon::PAUSE, "Pause") } else { (icon::PLAY, "Play") };
    if icon_at(ui, rect, id, icon, &format!("{verb} row {}", index + 1), Tones::of(ui).accent)
        .on_hover_text(verb)
        .clicked()
        && state.playing.remove(&row.id).is_none()
    {
        let slider = row.slider.reaching(literal.value);
        state.continue_edit("playing", [Edit::Update(Row { slider, ..row.clone() })]);
        let share = (literal.value - slider.min) / (slider.max - slider.min);
        state.playing.insert(row.id, if share >= 1.0 && row.slider.playback == Playback::Once { 0.0 } else { share });
    }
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
