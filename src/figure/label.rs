//! Text on the graph.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Vec2};

pub struct Label {
    pub galley: Arc<Galley>,
    pub rect: Rect,
    pub color: Color32,
    pub size: f32,
}

impl Label {
    pub fn new(painter: &Painter, text: impl Into<String>, size: f32, color: Color32) -> Self {
        let galley = painter.layout_no_wrap(text.into(), FontId::proportional(size), Color32::PLACEHOLDER);
        Self { rect: Rect::from_min_size(Pos2::ZERO, Vec2::new(galley.size().x, 1.2 * size)), galley, color, size }
    }

    pub fn at(self, position: Pos2, anchor: Align2) -> Self {
        Self { rect: anchor.anchor_size(position, self.rect.size()), ..self }
    }

    /// Moved just enough to be inside `bounds`.
    pub fn kept_in(self, bounds: Rect) -> Self {
        let min = self.rect.min.min(bounds.max - self.rect.size()).max(bounds.min);
        self.at(min, Align2::LEFT_TOP)
    }

    /// The start of the baseline. It lies on a whole point, so that text sits alike at every scale.
    pub fn origin(&self) -> Pos2 {
        Pos2::new(self.rect.min.x, (self.rect.min.y + 0.96 * self.size).round())
    }

    /// With a rim of `paper`, which keeps it readable over lines and colours.
    pub fn paint(&self, painter: &Painter, paper: Color32) {
        let baseline = self.galley.rows.first().and_then(|row| Some(row.pos.y + row.glyphs.first()?.pos.y));
        let corner = self.origin() - Vec2::Y * baseline.unwrap_or(0.0);
        for (x, y) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
            painter.galley(corner + Vec2::new(x as f32, y as f32), self.galley.clone(), paper);
        }
        painter.galley(corner, self.galley.clone(), self.color);
    }
}
