//! Pieces of curve to tiles. Ink follows the true distance to the nearest piece, so width is even
//! at any slope and ends are round. A shader strokes most tiles; crowded ones are baked here.

use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;

use super::Canvas;
use super::layer::{Kind, Layer};
use crate::analysis::{Cell, Coverage, Piece, TILE};
use crate::document::Dash;

const PIECES_IN_SHADER: usize = 8;

/// A stroke's measures, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub width: f64,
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

    /// Hands over the inked parts of a piece. Dashes are counted along x, or along y where the
    /// curve is steep, so each pixel can tell where they are. Partner: `dash_gap` in generated.wgsl.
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

/// What a tile needs besides the pieces near it.
pub enum Ground<'a> {
    /// Something else draws this tile.
    Taken,
    Bare,
    Filled(&'a Coverage),
}

/// Adds every tile of the window that has ink or a fill.
pub fn stroke<'a>(layer: &mut Layer, window: Cell, pieces: &[Piece], ground: impl Fn(IVec2) -> Ground<'a> + Sync) {
    let (pen, side) = (layer.pen, TILE as f64);
    let (reach, tiles) = (pen.reach(), ((window.max - window.min) / side).ceil().as_usizevec2());
    // Ink matters only at the centres of pixels.
    let spanned = |a: f64, b: f64, axis: usize| {
        let [first, last] = [a.min(b) - reach + 0.5, a.max(b) + reach - 0.5].map(|end| (end - window.min[axis]) / side);
        first as usize..((last + 1.0) as usize).min(tiles[axis])
    };
    let mut bands = vec![Vec::new(); tiles.y];
    for piece in pieces {
        if let Some(ends) = window.grown(reach).clip(piece.ends[0], piece.ends[1]) {
            pen.dashes(Piece { ends, ..*piece }, |ends| {
                bands[spanned(ends[0].y, ends[1].y, 1)].iter_mut().for_each(|band| band.push(ends))
            });
        }
    }
    let band = |(row, pieces): (usize, Vec<[DVec2; 2]>)| {
        let top = window.min.y + row as f64 * side;
        let strip = Cell { min: DVec2::new(window.min.x, top), max: DVec2::new(window.max.x, top + side) }.grown(reach);
        let mut near = vec![Vec::new(); tiles.x];
        for ends in pieces.into_iter().filter_map(|[from, to]| strip.clip(from, to)) {
            near[spanned(ends[0].x, ends[1].x, 0)].iter_mut().for_each(|tile| tile.push(ends));
        }
        let mut part = Layer::new(window, pen);
        for (column, pieces) in near.iter().enumerate() {
            let tile = Cell::square(DVec2::new(window.min.x + column as f64 * side, top), side);
            match ground(tile.min.as_ivec2()) {
                Ground::Filled(fill) => add_tile(&mut part, tile, pieces, fill),
                Ground::Bare if !pieces.is_empty() => add_tile(&mut part, tile, pieces, &Coverage::default()),
                _ => {}
            }
        }
        part
    };
    let least = if pieces.len() < 2000 { tiles.y } else { 1 };
    bands
        .into_par_iter()
        .enumerate()
        .with_min_len(least)
        .map(band)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|part| layer.append(part));
}

fn add_tile(layer: &mut Layer, tile: Cell, pieces: &[[DVec2; 2]], fill: &Coverage) {
    let (reach, even_fill) = (layer.pen.reach(), Some(fill[0][0]).filter(|&first| *fill == [[first; TILE]; TILE]));
    let around = tile.grown(reach);
    let clipped = pieces.iter().filter_map(|&[from, to]| around.clip(from, to));
    if let Some(fill) = even_fill.filter(|_| pieces.len() <= PIECES_IN_SHADER) {
        let words: Vec<u32> = clipped.flatten().map(|end| packed((end - around.min) / around.size())).collect();
        return match words.len() / 2 {
            0 => layer.add(Kind::Even, tile, [0, fill.into()], &[]),
            count => layer.add(Kind::Stroked, tile, [count as u16, fill.into()], &words),
        };
    }
    let mut nearest = [[f32::MAX; TILE]; TILE];
    clipped.for_each(|ends| approach(&mut nearest, ends.map(|end| (end - tile.min - 0.5).as_vec2()), reach as f32));
    let ink =
        nearest.map(|row| row.map(|squared| ((reach as f32 - squared.sqrt()).clamp(0.0, 1.0) * 255.0 + 0.5) as u8));
    if ink == [[255; TILE]; TILE] {
        return layer.add(Kind::Even, tile, [255, 0], &[]);
    }
    let (ink, fill) = (ink.as_flattened(), fill.as_flattened());
    let words: [u32; TILE * TILE / 2] =
        std::array::from_fn(|i| u32::from_le_bytes([ink[2 * i], fill[2 * i], ink[2 * i + 1], fill[2 * i + 1]]));
    layer.add(Kind::Baked, tile, [0; 2], &words);
}

/// Partner: `piece` in tiles.wgsl.
fn packed(share: DVec2) -> u32 {
    let [x, y] = (share * 65535.0 + 0.5).as_uvec2().to_array();
    x | y << 16
}

/// Lowers each pixel's squared distance to that of a piece. Four pixels at a time, for the vector unit.
fn approach(nearest: &mut [[f32; TILE]; TILE], [from, to]: [Vec2; 2], reach: f32) {
    let (run, first, last) =
        (to - from, (from.min(to) - reach + 1.0).as_usizevec2(), (from.max(to) + reach + 1.0).as_usizevec2());
    let scaled = run / (run.length_squared() + 1e-12);
    for (row, y) in nearest.iter_mut().zip(0u8..).take(last.y).skip(first.y) {
        let up = f32::from(y) - from.y;
        for (quad, x) in
            row.as_chunks_mut::<4>().0.iter_mut().zip([0.0, 4.0, 8.0, 12.0]).take(last.x.div_ceil(4)).skip(first.x / 4)
        {
            let across = glam::Vec4::new(0.0, 1.0, 2.0, 3.0) + (x - from.x);
            let share = (across * scaled.x + up * scaled.y).clamp(glam::Vec4::ZERO, glam::Vec4::ONE);
            let (off_x, off_y) = (across - share * run.x, up - share * run.y);
            *quad = (off_x * off_x + off_y * off_y).min((*quad).into()).into();
        }
    }
}
