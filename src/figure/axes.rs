//! Axes through the origin, their labels, and the polar grid.

use std::f64::consts::TAU;

use egui::{Align2, Painter, Pos2, Shape, Stroke, vec2};
use glam::DVec2;

use super::ticks::{Ticks, ticks};
use super::{Frame, Inks, Label};
use crate::analysis::Cell;
use crate::document::{Axes, Axis, Document, Grid};

pub const MAJOR_STRENGTH: f64 = 0.2;
pub const MINOR_STRENGTH: f64 = 0.065;
const TEXT_SIZE: f32 = 12.0;
const GAP: f32 = 5.0;

fn ticks_of(frame: Frame, axis: usize, settings: &Axis) -> Ticks {
    ticks([frame.view.x, frame.view.y][axis], frame.chart().step()[axis].abs(), settings)
}

/// Where the axes meet. On a logarithmic axis, zero is endlessly far off.
fn origin(frame: Frame) -> Pos2 {
    let [x, y] = [0, 1].map(|axis| frame.along(axis, if frame.log[axis] { f64::NEG_INFINITY } else { 0.0 }));
    Pos2::new(x, y).clamp(frame.rect.min - vec2(99.0, 99.0), frame.rect.max + vec2(99.0, 99.0))
}

pub fn lines(frame: Frame, axes: &Axes, inks: &Inks) -> Vec<Shape> {
    let mut shapes =
        if axes.grid == Grid::Polar && frame.log == [false; 2] { polar_grid(frame, inks) } else { Vec::new() };
    shapes.extend(cross(frame, axes, inks));
    shapes
}

/// The two axes.
pub fn cross(frame: Frame, axes: &Axes, inks: &Inks) -> Vec<Shape> {
    let mut shapes = Vec::new();
    if !axes.hidden {
        let (origin, stroke) = (origin(frame), Stroke::new(1.0, inks.axis));
        shapes.extend(
            frame.rect.y_range().contains(origin.y).then(|| Shape::hline(frame.rect.x_range(), origin.y, stroke)),
        );
        shapes.extend(
            frame.rect.x_range().contains(origin.x).then(|| Shape::vline(origin.x, frame.rect.y_range(), stroke)),
        );
    }
    shapes
}

fn polar_grid(frame: Frame, inks: &Inks) -> Vec<Shape> {
    let (chart, screen) = (frame.chart(), Cell { min: DVec2::ZERO, max: frame.size() });
    let [x, y] = chart.region(screen);
    let radii = [x.clearance().hypot(y.clearance()), x.magnitude().hypot(y.magnitude())];
    let stroke = |strength: f64| Stroke::new(1.0, inks.ink.gamma_multiply(strength as f32));
    // From afar, only a narrow sector is in sight.
    let (middle, size) = (frame.view.centre(), 0.5 * frame.view.size().length());
    let sector = if size < middle.length() { 2.0 * (size / middle.length()).asin() } else { TAU };
    let at = |radius: f64, angle: f64| chart.pixel(DVec2::from_angle(angle) * radius);

    let rings = ticks(radii, chart.step().abs().max_element(), &Axis::default());
    let rings = rings
        .minor
        .iter()
        .map(|&radius| (radius, MINOR_STRENGTH))
        .chain(rings.major.iter().map(|(radius, _)| (*radius, MAJOR_STRENGTH)));
    let ring = |(radius, strength): (f64, f64)| {
        let points = (0..=180).map(|step| at(radius, middle.to_angle() + sector * (f64::from(step) / 180.0 - 0.5)));
        Shape::line(
            points.map(|pixel| frame.position(pixel.clamp(DVec2::splat(-1e6), DVec2::splat(1e6)))).collect(),
            stroke(strength),
        )
    };
    let spoke = |index: u8| {
        let [from, to] = radii.map(|radius| at(radius, TAU * f64::from(index) / 24.0));
        let strength = if index.is_multiple_of(2) { MAJOR_STRENGTH } else { MINOR_STRENGTH };
        Some(Shape::line_segment(screen.clip(from, to)?.map(|end| frame.position(end)), stroke(strength)))
    };
    rings.filter(|(radius, _)| *radius > 0.0).map(ring).chain((0..24).filter_map(spoke)).collect()
}

/// Labels follow their axis, and wait at the edge while it is out of sight.
pub fn labels(painter: &Painter, frame: Frame, document: &Document, inks: &Inks) -> Vec<Label> {
    let (axes, origin, bounds) = (&document.axes, origin(frame), frame.rect.shrink(GAP));
    let mut labels: Vec<Label> = Vec::new();
    if axes.hidden {
        return labels;
    }
    let all_ticks = [ticks_of(frame, 0, &axes.x), ticks_of(frame, 1, &axes.y)];
    let text = |text: &str, size: f32| Label::new(painter, text, size, inks.ink);
    for (axis, (settings, name)) in [(&axes.x, "x"), (&axes.y, "y")].into_iter().enumerate() {
        let title = match &all_ticks[axis].offset {
            Some(offset) => {
                format!("{} = {offset} + …", if settings.title.is_empty() { name } else { &settings.title })
            }
            None => settings.title.clone(),
        };
        if !title.is_empty() {
            let title = text(&title, TEXT_SIZE + 2.0);
            let placed = match axis {
                0 => title
                    .at(Pos2::new(bounds.max.x - GAP, (origin.y - GAP).min(bounds.max.y - 20.0)), Align2::RIGHT_BOTTOM),
                _ => title.at(
                    Pos2::new((origin.x + 2.0 * GAP).max(bounds.min.x + 70.0), bounds.min.y + GAP),
                    Align2::LEFT_TOP,
                ),
            };
            labels.push(placed.kept_in(bounds));
        }
    }
    let at_origin = bounds.contains(origin);
    if at_origin {
        labels.push(text("0", TEXT_SIZE).at(origin + vec2(-GAP, GAP - 1.0), Align2::RIGHT_TOP).kept_in(bounds));
    }
    for (axis, ticks) in all_ticks.iter().enumerate() {
        for (place, number) in ticks.major.iter().filter(|(place, _)| !(at_origin && *place == 0.0)) {
            let along = frame.along(axis, *place);
            let label = match axis {
                0 => text(number, TEXT_SIZE).at(Pos2::new(along, origin.y + GAP - 1.0), Align2::CENTER_TOP),
                _ => text(number, TEXT_SIZE).at(Pos2::new(origin.x - GAP, along), Align2::RIGHT_CENTER),
            };
            let label = label.kept_in(bounds);
            let stays_on_its_line = (label.rect.center()[axis] - along).abs() < 1.0;
            if stays_on_its_line && !labels.iter().any(|other| other.rect.expand(2.0).intersects(label.rect)) {
                labels.push(label);
            }
        }
    }
    labels
}
