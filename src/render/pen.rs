//! The width and the dashes of a line.

use glam::DVec2;

use super::Canvas;
use crate::analysis::Piece;
use crate::document::Dash;

/// A stroke's measures in pixels, and what lies under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub width: f64,
    /// The opacity of the fill.
    pub fill: f64,
    /// Whether solid edges are broken up too.
    pub breaks_all: bool,
    pub dash_period: f64,
    pub dash_length: f64,
    /// Ties the dashes to the plane, so that they move with it.
    pub dash_phase: DVec2,
}

impl Pen {
    pub fn new(width_in_points: f64, dash: Dash, canvas: &Canvas) -> Self {
        let (width, unit) =
            (width_in_points * canvas.pixels_per_point, width_in_points.max(1.5) * canvas.pixels_per_point);
        let (dash_period, dash_length) =
            if dash == Dash::Dotted { (2.2 * unit, 0.0) } else { (4.4 * unit, 1.8 * unit) };
        let corner = canvas.chart.axes_from_pixel.translation / canvas.chart.step();
        Self {
            width,
            fill: 0.0,
            breaks_all: dash != Dash::Solid,
            dash_period,
            dash_length,
            dash_phase: corner.rem_euclid(DVec2::splat(dash_period)),
        }
    }

    /// How far from a curve there is any ink.
    pub fn reach(&self) -> f64 {
        0.5 * self.width.max(1.0) + 0.5
    }

    /// Lines thinner than a pixel are drawn fainter.
    pub fn strength(&self) -> f64 {
        self.width.min(1.0)
    }

    /// Hands over the inked parts of a piece. Dashes are counted along x, or along y where the
    /// curve is steep, so each pixel can tell where they are. Partners: `dash_gap` and `dashed` in the shaders.
    #[inline]
    pub fn dashes(&self, piece: Piece, mut take: impl FnMut([DVec2; 2])) {
        let [from, to] = piece.ends;
        if !(piece.dashed || self.breaks_all) || from == to {
            return take(piece.ends);
        }
        let axis = usize::from((to - from).y.abs() > 1.2 * (to - from).x.abs());
        let [start, end] = piece.ends.map(|end| (end[axis] + self.dash_phase[axis]) / self.dash_period);
        let half = 0.5 * self.dash_length / self.dash_period;
        for dash in (start.min(end) - half).ceil() as i64..=(start.max(end) + half).floor() as i64 {
            let ends = if start < end { [-half, half] } else { [half, -half] };
            take(ends.map(|side| from.lerp(to, ((dash as f64 + side - start) / (end - start)).clamp(0.0, 1.0))));
        }
    }
}
