//! The menu of a row's look, and of its slider's motion.

use egui::{Grid, Sense, Stroke, TextEdit, Ui, vec2};

use super::state::{Shown, State};
use super::theme::Tones;
use super::widgets::{checkbox, choice, control, line, number_field, slider};
use crate::document::{Color, ColorMap, Dash, Edit, PALETTE, Playback, Row, Style};
use crate::figure::color32;
use crate::scene::{Plot, Reading};
use crate::syntax::to_latex;

pub fn show(ui: &mut Ui, row: &Row, reading: &Reading, shown: Shown<'_>, state: &mut State) {
    let mut new = row.clone();
    Grid::new("style").spacing([14.0, 8.0]).show(ui, |ui| {
        if reading.slider.is_some() {
            motion(ui, &mut new);
        }
        let Some(plot) = reading.plots.first() else { return };
        if !matches!(plot, Plot::Field(..)) || row.field.colors == ColorMap::None {
            line(ui, "Colour", |ui| colors(ui, &mut new.style.color));
        }
        let width = if matches!(plot, Plot::Point(_)) { "Size" } else { "Width" };
        line(ui, width, |ui| amount(ui, width, &mut new.style.width, 8.0, 0.5, Style::MAX_WIDTH));
        match plot {
            Plot::Point(_) => line(ui, "Label", |ui| {
                _ = ui
                    .add(
                        TextEdit::singleline(&mut new.label)
                            .char_limit(200)
                            .desired_width(190.0)
                            .min_size(vec2(190.0, 0.0)),
                    )
                    .accessible_name("Label")
            }),
            Plot::Field(..) => field(ui, &mut new, shown),
            Plot::Flow(..) => line(ui, "Streamlines", |ui| {
                if new.streamlines.is_empty() {
                    ui.weak("Click the graph to add one");
                } else if ui.button("Remove all").clicked() {
                    new.streamlines.clear();
                }
            }),
            Plot::Path(_) | Plot::Shape(_) => {
                line(ui, "Line", |ui| {
                    choice(
                        ui,
                        &mut new.style.dash,
                        &[(Dash::Solid, "Solid"), (Dash::Dashed, "Dashed"), (Dash::Dotted, "Dotted")],
                    )
                });
            }
        }
        if matches!(plot, Plot::Shape(_)) {
            line(ui, "Fill", |ui| amount(ui, "Fill", &mut new.style.fill, 1.0, 0.05, 1.0));
        }
    });
    if new != *row {
        state.continue_edit(("style", row.id), [Edit::Update(new)]);
    }
    if reading.slider.is_some() || !reading.plots.is_empty() {
        ui.add_space(4.0);
    }
    if let Some(statement) = reading.statement.as_ref().filter(|_| ui.button("Copy as LaTeX").clicked()) {
        ui.ctx().copy_text(to_latex(statement));
        state.tell("Copied as LaTeX.");
        ui.close();
    }
}

/// A slider up to `usual`, and a field for anything up to `most`.
fn amount(ui: &mut Ui, name: &str, value: &mut f64, usual: f64, step: f64, most: f64) {
    if slider(ui, name, value, 0.0..=usual, step, 150.0).changed() {
        *value = (*value / step).round() / step.recip();
    }
    *value = number_field(ui, &format!("{name} value"), *value, 40.0).map_or(*value, |typed| typed.clamp(0.0, most));
}

fn colors(ui: &mut Ui, color: &mut Color) {
    ui.spacing_mut().item_spacing.x = 2.0;
    for swatch in &PALETTE {
        let (id, rect) = ui.allocate_space(vec2(24.0, 24.0));
        if control(ui, rect, id, swatch.name, Sense::click()).on_hover_text(swatch.name).clicked() {
            *color = swatch.light;
        }
        ui.painter().circle_filled(rect.center(), 8.0, color32(swatch.light, ui.visuals().dark_mode));
        if *color == swatch.light {
            ui.painter().circle_stroke(rect.center(), 10.5, Stroke::new(1.5, Tones::of(ui).text));
        }
    }
    let id = ui.scope_id().with("hex");
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or(color.to_string());
    let response = ui
        .add(TextEdit::singleline(&mut text).char_limit(7).desired_width(70.0).min_size(vec2(70.0, 0.0)))
        .accessible_name("Colour code");
    *color = text.parse().ok().filter(|_| response.changed()).unwrap_or(*color);
    let is_typing = response.has_focus();
    ui.data_mut(|data| if is_typing { _ = data.insert_temp(id, text) } else { data.remove::<String>(id) });
}

fn motion(ui: &mut Ui, row: &mut Row) {
    let slider = &mut row.slider;
    line(ui, "Speed", |ui| {
        choice(
            ui,
            &mut slider.speed,
            &[(0.01, "0.01"), (0.1, "0.1"), (0.25, "¼"), (0.5, "½"), (1.0, "1"), (2.0, "2"), (4.0, "4")],
        )
    });
    line(ui, "Play", |ui| {
        choice(
            ui,
            &mut slider.playback,
            &[(Playback::Bounce, "To and fro"), (Playback::Loop, "Loop"), (Playback::Once, "Once")],
        )
    });
}

fn field(ui: &mut Ui, row: &mut Row, shown: Shown<'_>) {
    let scale = shown.picture.and_then(|picture| picture.drawing(row.id)?.color_scale());
    let field = &mut row.field;
    line(ui, "Colours", |ui| {
        choice(
            ui,
            &mut field.colors,
            &[(ColorMap::Automatic, "Auto"), (ColorMap::Diverging, "Diverging"), (ColorMap::None, "Lines only")],
        )
    });
    line(ui, "", |ui| {
        choice(
            ui,
            &mut field.colors,
            &[(ColorMap::Viridis, "Viridis"), (ColorMap::Magma, "Magma"), (ColorMap::Cividis, "Cividis")],
        )
    });
    line(ui, "Range", |ui| {
        let [low, high] = field.range.or(scale.map(|scale| scale.range)).unwrap_or([-1.0, 1.0]);
        let typed = [number_field(ui, "Lowest value", low, 56.0), number_field(ui, "Highest value", high, 56.0)];
        let range = [typed[0].unwrap_or(low), typed[1].unwrap_or(high)];
        let mut is_automatic = field.range.is_none() && typed == [None; 2];
        checkbox(ui, &mut is_automatic, "Auto");
        if range[0] < range[1] && (range[1] - range[0]).is_finite() {
            field.range = (!is_automatic).then_some(range);
        }
    });
    line(ui, "Contours", |ui| {
        let mut count = f64::from(field.contours);
        amount(ui, "Contours", &mut count, 60.0, 1.0, 200.0);
        field.contours = count as u8;
    });
}
