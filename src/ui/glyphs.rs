//! Boxes of glyphs and rules, and the ways that mathematics puts them together.

use std::sync::Arc;

use egui::{Color32, FontId, Galley, Painter, Pos2, Shape, Stroke, Vec2, vec2};

/// The height of a fraction's bar, as a share of the type size.
const AXIS: f32 = 0.26;

/// Offsets count from the left end of the baseline.
#[derive(Default)]
pub struct Block {
    pub width: f32,
    pub ascent: f32,
    pub descent: f32,
    texts: Vec<(Vec2, Arc<Galley>)>,
    lines: Vec<(Vec<Vec2>, f32)>,
    /// Where a new line may start.
    breaks: Vec<f32>,
}

impl Block {
    pub fn text(painter: &Painter, text: &str, font: FontId) -> Self {
        let size = font.size;
        let galley = painter.layout_no_wrap(text.into(), font, Color32::PLACEHOLDER);
        let baseline = galley.rows.first().and_then(|row| Some(row.pos.y + row.glyphs.first()?.pos.y)).unwrap_or(0.0);
        Self {
            width: galley.size().x,
            ascent: 0.74 * size,
            descent: 0.24 * size,
            texts: vec![(vec2(0.0, -baseline), galley)],
            ..Self::default()
        }
    }

    pub fn gap(width: f32) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn row(blocks: impl IntoIterator<Item = Self>) -> Self {
        blocks.into_iter().fold(Self::default(), |row, next| row.then(next))
    }

    pub fn height(&self) -> f32 {
        self.ascent + self.descent
    }

    fn with(mut self, other: Self, offset: Vec2) -> Self {
        self.width = self.width.max(offset.x + other.width);
        (self.ascent, self.descent) =
            (self.ascent.max(other.ascent - offset.y), self.descent.max(other.descent + offset.y));
        self.texts.extend(other.texts.into_iter().map(|(place, galley)| (place + offset, galley)));
        self.lines.extend(
            other
                .lines
                .into_iter()
                .map(|(points, width)| (points.into_iter().map(|point| point + offset).collect(), width)),
        );
        self
    }

    fn ruled(mut self, points: Vec<Vec2>, size: f32) -> Self {
        self.lines.push((points, (0.055 * size).max(0.9)));
        self
    }

    pub fn then(mut self, next: Self) -> Self {
        let offset = vec2(self.width, 0.0);
        self.breaks.extend(next.breaks.iter().map(|x| x + offset.x));
        self.with(next, offset)
    }

    /// Lets a line end after this.
    pub fn breaking(mut self) -> Self {
        self.breaks.push(self.width);
        self
    }

    pub fn unbreakable(self) -> Self {
        Self { breaks: Vec::new(), ..self }
    }

    /// Broken into lines no wider than `room`, where that is possible.
    pub fn wrapped(mut self, room: f32) -> Self {
        let (mut starts, mut width) = (vec![0.0], 0.0f32);
        for stretch in [self.breaks.as_slice(), &[self.width]].concat().windows(2) {
            let start = starts[starts.len() - 1];
            if stretch[1] - start > room {
                width = width.max(stretch[0] - start);
                starts.push(stretch[0]);
            }
        }
        let spacing = self.height() + 4.0;
        let shift = |x: f32| {
            starts
                .iter()
                .rposition(|&start| start <= x + 0.01)
                .map_or(Vec2::ZERO, |line| vec2(-starts[line], line as f32 * spacing))
        };
        self.texts.iter_mut().for_each(|(place, _)| *place += shift(place.x));
        for (points, _) in &mut self.lines {
            let by = shift(points[0].x);
            points.iter_mut().for_each(|point| *point += by);
        }
        let last = starts.len() - 1;
        Self { width: width.max(self.width - starts[last]), descent: self.descent + last as f32 * spacing, ..self }
    }

    pub fn lowered(self, by: f32) -> Self {
        Self::default().with(self, vec2(0.0, by))
    }

    /// With an exponent, a subscript or both.
    pub fn scripted(self, above: Self, below: Self, size: f32) -> Self {
        let raised = vec2(self.width + 0.04 * size, -(self.ascent - 0.36 * size).max(above.descent + 0.2 * size));
        let lowered = vec2(self.width, (self.descent - 0.06 * size).max(below.ascent - 0.4 * size));
        [(above, raised), (below, lowered)]
            .into_iter()
            .filter(|(script, _)| script.width > 0.0)
            .fold(self, |base, (script, offset)| base.with(script, offset))
    }

    /// With limits above and below.
    pub fn between(self, above: Self, below: Self) -> Self {
        let (width, top, bottom) =
            (self.width.max(above.width).max(below.width), -self.ascent - above.descent, self.descent + below.ascent);
        let centred = |all: Self, (part, y): (Self, f32)| {
            let offset = vec2(0.5 * (width - part.width), y);
            all.with(part, offset)
        };
        [(self, 0.0), (above, top), (below, bottom)].into_iter().fold(Self::default(), centred)
    }

    pub fn fraction(above: Self, below: Self, size: f32) -> Self {
        let width = above.width.max(below.width) + 0.4 * size;
        let bar = Self { width, ascent: 0.1 * size, descent: 0.1 * size, ..Self::default() };
        bar.ruled(vec![vec2(0.1 * size, 0.0), vec2(width - 0.1 * size, 0.0)], size)
            .between(above, below)
            .lowered(-AXIS * size)
    }

    pub fn root(self, degree: Self, size: f32) -> Self {
        let (top, bottom, left) =
            (-self.ascent - 0.1 * size, self.descent - 0.06 * size, (degree.width - 0.25 * size).max(0.0));
        let hook = bottom - 0.45 * size;
        let points = [(0.05, hook + 0.08 * size), (0.17, hook), (0.36, bottom), (0.62, top)]
            .map(|(x, y)| vec2(left + x * size, y));
        let end = vec2(left + 0.78 * size + self.width, top);
        let sign = Self { width: end.x + 0.06 * size, ascent: 0.06 * size - top, ..Self::default() }
            .ruled([&points[..], &[end]].concat(), size);
        sign.with(self, vec2(left + 0.7 * size, 0.0)).with(degree, vec2(0.0, hook - 0.14 * size))
    }

    /// A bracket drawn to the height of `inner`.
    pub fn tall_bracket(bracket: char, inner: &Self, size: f32) -> Self {
        let (top, bottom, width) = (-inner.ascent - 0.02 * size, inner.descent + 0.02 * size, 0.42 * size);
        // How far in from the bracket's back each height is, from 0 to 1.
        let curve = |depth: fn(f32) -> f32| {
            (0..=32u8).map(|step| (depth(f32::from(step) / 16.0 - 1.0), f32::from(step) / 32.0)).collect()
        };
        let outline: Vec<(f32, f32)> = match bracket {
            '(' | ')' => curve(|t| t.abs().powf(2.6)),
            '{' | '}' => curve(|t| 0.5 + 0.55 * (2.0 * t.abs() - 1.0).powi(7)),
            '[' | ']' => vec![(1.0, 0.0), (0.2, 0.0), (0.2, 1.0), (1.0, 1.0)],
            '⌊' | '⌋' => vec![(0.2, 0.0), (0.2, 1.0), (1.0, 1.0)],
            '⌈' | '⌉' => vec![(1.0, 0.0), (0.2, 0.0), (0.2, 1.0)],
            _ => vec![(0.5, 0.0), (0.5, 1.0)],
        };
        let place = |(depth, share): (f32, f32)| {
            let x = width * (0.2 + 0.6 * depth);
            vec2(if ")}]⌋⌉".contains(bracket) { width - x } else { x }, top + share * (bottom - top))
        };
        Self { width, ascent: -top, descent: bottom, ..Self::default() }
            .ruled(outline.into_iter().map(place).collect(), size)
    }

    pub fn paint(&self, painter: &Painter, top_left: Pos2, color: Color32) {
        let origin = painter.round_to_pixel_center(top_left.y + self.ascent);
        let origin = Pos2::new(top_left.x, origin - 0.5 / painter.pixels_per_point());
        for (offset, galley) in &self.texts {
            painter.galley(origin + *offset, galley.clone(), color);
        }
        for (points, width) in &self.lines {
            let points: Vec<Pos2> = points.iter().map(|point| origin + *point).collect();
            painter.add(match points[..] {
                [from, to] => Shape::line_segment([from, to], Stroke::new(*width, color)),
                _ => Shape::line(points, Stroke::new(*width, color)),
            });
        }
    }
}
