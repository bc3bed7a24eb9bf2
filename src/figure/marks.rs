//! What lies over the plots: points and colour bars.

use egui::{Align2, Color32, Painter, Pos2, Rect, vec2};

use super::ticks::scientific;
use super::{Figure, Frame, Inks, Label, color32};
use crate::document::ColorMap;
use crate::render::{ColorScale, Picture};
use crate::scene::Plot;

const MAX_LABELS: usize = 300;

pub fn points(figure: &Figure<'_>, painter: &Painter, frame: Frame, labels: &mut Vec<Label>) {
    for row in figure.document.rows.iter().filter(|row| !row.hidden) {
        let (color, radius) = (color32(row.style.color, figure.dark), 1.8 * row.style.width as f32);
        let plots = figure.scene.row(row.id).map_or(&[][..], |reading| &reading.plots);
        for position in
            plots.iter().filter_map(|plot| if let Plot::Point(point) = plot { frame.sighted(*point) } else { None })
        {
            painter.circle_filled(position, radius, color);
            if !row.label.is_empty() && !figure.bare && labels.len() < MAX_LABELS {
                let text: String = row.label.chars().filter(|c| !c.is_control()).take(200).collect();
                labels.push(
                    Label::new(painter, text, 14.0, color)
                        .at(position + vec2(radius + 3.0, -radius), Align2::LEFT_BOTTOM),
                );
            }
        }
    }
}

pub fn top_color_scale(picture: &Picture) -> Option<ColorScale> {
    picture
        .rows
        .iter()
        .rev()
        .filter_map(|(_, drawing)| drawing.color_scale())
        .find(|scale| scale.colors != ColorMap::None)
}

/// A key to the topmost colour map.
pub fn color_bars(painter: &Painter, frame: Frame, picture: &Picture, inks: &Inks, labels: &mut Vec<Label>) {
    const STEPS: usize = 80;
    let Some(scale) = top_color_scale(picture) else { return };
    let corner = (frame.rect.left_bottom() + vec2(58.0, -54.0)).round();
    let bar = Rect::from_min_size(corner, vec2(2.0 * STEPS as f32, 10.0));
    let card = Rect::from_min_max(bar.min - vec2(10.0, 9.0), bar.max + vec2(10.0, 22.0));
    labels.retain(|label| !label.rect.intersects(card));
    painter.rect_filled(card, 6.0, inks.paper.gamma_multiply(0.94));
    for step in 0..STEPS {
        let [r, g, b, a] = scale.color((step as f64 + 0.5) / STEPS as f64);
        let slice = bar
            .with_min_x(bar.min.x + 2.0 * step as f32)
            .with_max_x((bar.min.x + 2.0 * step as f32 + 4.0).min(bar.max.x));
        painter.rect_filled(slice, 0.0, inks.paper.blend(Color32::from_rgba_premultiplied(r, g, b, a)));
    }
    let [low, high] = scale.range;
    let ends = [(low, bar.min.x, Align2::LEFT_TOP), (high, bar.max.x, Align2::RIGHT_TOP)];
    let middle = (low == -high).then_some((0.0, bar.center().x, Align2::CENTER_TOP));
    for (value, x, anchor) in ends.into_iter().chain(middle) {
        labels.push(
            Label::new(painter, scientific(value, (high - low) / 1000.0), 11.0, inks.ink)
                .at(Pos2::new(x, bar.max.y + 4.0), anchor),
        );
    }
}
