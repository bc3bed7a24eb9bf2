//! The menu of bounds, axes and grid.

use egui::{TextEdit, Ui};
use glam::DVec2;

use super::state::State;
use super::widgets::{checkbox, choice, line, number_field};
use crate::document::{Axis, Document, Edit, Grid, View};
use crate::figure::Frame;
use crate::syntax::{number_text, rounded_text};

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    Pi,
    Log,
}

pub fn show(ui: &mut Ui, document: &Document, frame: Frame, state: &mut State) {
    let (mut axes, mut degrees) = (document.axes.clone(), document.degrees);
    let side =
        |axis: usize| [frame.view.x, frame.view.y][axis].map(|end| if frame.log[axis] { 10f64.powf(end) } else { end });
    let (before, mut bounds) = ([side(0), side(1)], [side(0), side(1)]);
    egui::Grid::new("axes").spacing([14.0, 8.0]).show(ui, |ui| {
        for (index, (axis, name)) in [(&mut axes.x, "x"), (&mut axes.y, "y")].into_iter().enumerate() {
            axis_lines(ui, name, axis, &mut bounds[index]);
        }
        line(ui, "Grid", |ui| {
            choice(ui, &mut axes.grid, &[(Grid::Square, "Square"), (Grid::Polar, "Polar"), (Grid::None, "None")])
        });
        line(ui, "Angles", |ui| choice(ui, &mut degrees, &[(false, "Radians"), (true, "Degrees")]));
    });
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        let mut shows_axes = !axes.hidden;
        checkbox(ui, &mut shows_axes, "Axes");
        axes.hidden = !shows_axes;
        ui.add_space(8.0);
        checkbox(ui, &mut state.shows_tangent, "Tangent when tracing");
    });
    if ui.add_enabled((document.view.stretch - 1.0).abs() > 1e-6, egui::Button::new("Make the scales equal")).clicked()
    {
        let size = frame.view.size() * DVec2::new(1.0, frame.view.stretch);
        state.edit([Edit::Frame(View::around(frame.view.centre(), size, 1.0))]);
    }

    let mut edits = Vec::from_iter((degrees != document.degrees).then_some(Edit::Degrees(degrees)));
    // A logarithmic axis keeps the positive part of what was in sight.
    for axis in (0..2).filter(|&axis| axes.log()[axis] && before[axis][0] <= 0.0 && !frame.log[axis]) {
        let top = if bounds[axis][1] > 0.0 { bounds[axis][1] } else { 10.0 };
        bounds[axis] = [top * 1e-3, top];
    }
    if bounds != before || axes.log() != frame.log {
        match View::bounded(bounds[0], bounds[1], axes.log(), frame.size()) {
            Ok(view) => edits.push(Edit::Frame(view)),
            Err(_) if axes.log() != frame.log => edits.push(Edit::Frame(View::home(axes.log()))),
            Err(message) => state.tell(message),
        }
    }
    edits.extend((axes != document.axes).then_some(Edit::Axes(axes)));
    if !edits.is_empty() {
        state.continue_edit("axes", edits);
    }
}

fn axis_lines(ui: &mut Ui, name: &str, axis: &mut Axis, bounds: &mut [f64; 2]) {
    line(ui, &format!("{name} axis"), |ui| {
        let span = bounds[1] - bounds[0];
        for (end, word) in ["from", "to"].into_iter().enumerate() {
            let text = if axis.log && span > bounds[0] {
                number_text(bounds[end], 4)
            } else {
                rounded_text(bounds[end], span / 1000.0)
            };
            if end == 1 {
                ui.weak(word);
            }
            // An end that passes the other takes it along.
            if let Some(typed) = number_field(ui, &format!("{name} {word}"), text.parse().unwrap_or(bounds[end]), 92.0)
            {
                bounds[end] = typed;
                if bounds[0] >= bounds[1] {
                    bounds[1 - end] = if axis.log { typed * [1e3, 1e-3][end] } else { typed + [span, -span][end] };
                }
            }
        }
    });
    line(ui, "", |ui| {
        let mut scale = if axis.log {
            Scale::Log
        } else if axis.pi {
            Scale::Pi
        } else {
            Scale::Linear
        };
        ui.spacing_mut().item_spacing.x = 2.0;
        for (option, label) in [(Scale::Linear, "Linear"), (Scale::Pi, "π"), (Scale::Log, "Log")] {
            ui.selectable_value(&mut scale, option, label).accessible_name(format!("{name} {label}"));
        }
        (axis.log, axis.pi) = (scale == Scale::Log, scale == Scale::Pi);
        ui.add(
            TextEdit::singleline(&mut axis.title)
                .hint_text("Title")
                .char_limit(200)
                .desired_width(120.0)
                .min_size(egui::vec2(120.0, 0.0)),
        )
        .accessible_name(format!("{name} title"));
    });
}
