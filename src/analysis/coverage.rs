//! How much of each pixel of a tile is filled.

use glam::{DVec2, Vec4};

use super::smooth::Arc;
use super::{Cell, TILE};
use crate::scene::Signs;

/// Row by row, with 255 for a full pixel.
pub type Coverage = [[u8; TILE]; TILE];

pub struct Fill {
    /// The tile's top left.
    pub origin: DVec2,
    /// Absent while nothing is covered.
    pub coverage: Option<Box<Coverage>>,
}

impl Fill {
    #[inline]
    pub fn cover(&mut self, cell: Cell, share: f64) {
        if share > 0.0 {
            let (min, max) = ((cell.min - self.origin).as_u8vec2(), (cell.max - self.origin).as_u8vec2());
            let level = u128::from_le_bytes([(share * 255.0 + 0.5) as u8; TILE]);
            let columns = u128::MAX >> (128 - 8 * (max.x - min.x)) << (8 * min.x);
            for row in &mut self.coverage.get_or_insert_default()[min.y.into()..max.y.into()] {
                *row = (u128::from_le_bytes(*row) & !columns | level & columns).to_le_bytes();
            }
        }
    }

    /// Covers the sides of an arc on which a comparison holds, by four slices of each strip of pixels.
    pub fn cover_beside(&mut self, arc: &Arc<'_>, cell: Cell, holds: Signs) {
        let [below, above] = [Signs::NEGATIVE, Signs::POSITIVE].map(|sign| holds.meets(sign));
        if arc.points.is_empty() || below == above {
            return self.cover(cell, f64::from(if arc.is_negative { below } else { above }));
        }
        let (axis, size) = (arc.axis, (cell.max.x - cell.min.x) as u8);
        // Along the arc, then across it.
        let local = |point: DVec2| {
            let point = (point - cell.min).as_vec2();
            if axis == 1 { (point.x, point.y) } else { (point.y, point.x) }
        };
        let (corner, fill) =
            ((cell.min - self.origin).as_u8vec2(), self.coverage.get_or_insert_default().as_flattened_mut());
        let (first, strides) =
            (usize::from(corner.y) * TILE + usize::from(corner.x), if axis == 1 { [1, TILE] } else { [TILE, 1] });
        let flip = if below == arc.rises { 0 } else { 255 };
        for strip in 0..size {
            let slices = Vec4::new(0.125, 0.375, 0.625, 0.875) + f32::from(strip);
            let heights = arc.points.windows(2).fold(Vec4::splat(local(arc.points[0]).1), |heights, ends| {
                let [(start, from), (end, to)] = [local(ends[0]), local(ends[1])];
                heights + ((slices - start) / (end - start).max(1e-9)).clamp(Vec4::ZERO, Vec4::ONE) * (to - from)
            });
            for step in 0..size {
                let before = (heights - f32::from(step)).clamp(Vec4::ZERO, Vec4::ONE).element_sum();
                fill[first + usize::from(strip) * strides[0] + usize::from(step) * strides[1]] =
                    (before * 63.75 + 0.5) as u8 ^ flip;
            }
        }
    }
}
