//! Pieces of curve to tiles. Ink follows the true distance to the nearest piece, so width is even
//! at any slope and ends are round. A shader strokes tiles with few pieces; crowded ones are baked here.

use std::array::from_fn;

use arrayvec::ArrayVec;
use glam::{U8Vec2, Vec2};
use multiversion::multiversion;
use rayon::prelude::*;

use super::Pen;
use super::layer::{Kind, Layer, TILE_WORDS};
use crate::analysis::{Cell, Coverage, Effort, Piece, TILE};

const PIECES_IN_SHADER: usize = 8;
const SIDE: f32 = TILE as f32;

/// From the window's top left.
type Ends = [Vec2; 2];

/// Adds a piece to the rows or the columns of tiles in which something from `a` to `b` inks the centre of a pixel.
#[inline]
fn add_to(bins: &mut Vec<Vec<Ends>>, [a, b]: [f32; 2], reach: f32, ends: Ends) {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    let [first, end] =
        [(low - reach + 0.5) / SIDE, (high + reach - 0.5) / SIDE + 1.0].map(|bin| usize::from(bin as u16));
    if bins.len() < end {
        bins.resize_with(end, Vec::new);
    }
    bins[first.min(end)..end].iter_mut().for_each(|bin| bin.push(ends));
}

/// The inked pieces that one thread has found.
pub struct Strokes {
    window: Cell,
    pen: Pen,
    rows: Vec<Vec<Ends>>,
}

impl Strokes {
    pub fn new(window: Cell, pen: Pen) -> Self {
        Self { window, pen, rows: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, piece: Piece) {
        let reach = self.pen.reach();
        if let Some(ends) = self.window.grown(reach).clip(piece.ends[0], piece.ends[1]) {
            self.pen.dashes(Piece { ends, ..piece }, |ends| {
                let [from, to] = [(ends[0] - self.window.min).as_vec2(), (ends[1] - self.window.min).as_vec2()];
                add_to(&mut self.rows, [from.y, to.y], reach as f32, [from, to]);
            });
        }
    }
}

/// Which tiles to draw.
pub enum Ground<'a> {
    /// All that have ink.
    Bare,
    /// For each row, the columns that nothing else draws, with their fills.
    Listed(Vec<Vec<(i32, Option<&'a Coverage>)>>),
}

pub fn stroke(layer: &mut Layer, strokes: &[&Strokes], ground: &Ground<'_>, effort: &Effort) {
    let (window, pen) = (layer.window, layer.pen);
    let (reach, tiles) = (pen.reach() as f32, window.tiles());
    let band = |columns: &mut Vec<Vec<Ends>>, row: i32| {
        columns.resize_with(tiles.x as usize, Vec::new);
        columns.iter_mut().for_each(Vec::clear);
        let top = Vec2::new(0.0, row as f32 * SIDE);
        let strip = [top - reach, top + Vec2::new(tiles.x as f32 * SIDE, SIDE) + reach];
        for pieces in strokes.iter().filter_map(|strokes| strokes.rows.get(row as usize)) {
            for &ends @ [from, to] in pieces {
                let is_long = (to - from).abs().min_element() > 0.25 * SIDE;
                let [a, b] = if is_long { clipped(ends, strip).unwrap_or(ends) } else { ends };
                add_to(columns, [a.x, b.x], reach, ends);
            }
        }
        let mut part = Layer::new(window, pen);
        let mut add = |column: i32, fill: Option<&Coverage>| {
            let (offset, near) = (Vec2::new(column as f32 * SIDE, top.y), &mut columns[column as usize]);
            near.as_flattened_mut().iter_mut().for_each(|end| *end -= offset);
            // Millions of pieces take seconds to stroke.
            if (fill.is_some() || !near.is_empty()) && (near.len() < 100 || !effort.is_spent()) {
                add_tile(&mut part, Cell::square(window.min + offset.as_dvec2(), TILE as f64), near, fill);
            }
        };
        match ground {
            Ground::Bare => (0..tiles.x).for_each(|column| add(column, None)),
            Ground::Listed(rows) => {
                let mut listed = rows[row as usize].clone();
                listed.sort_unstable_by_key(|(column, _)| *column);
                listed.into_iter().for_each(|(column, fill)| add(column, fill));
            }
        }
        part
    };
    let rows: Vec<i32> =
        (0..tiles.y).filter(|&row| !matches!(ground, Ground::Listed(rows) if rows[row as usize].is_empty())).collect();
    let least = match ground {
        Ground::Listed(listed) if listed.iter().map(Vec::len).sum::<usize>() < 100 => rows.len().max(1),
        Ground::Bare if strokes.iter().flat_map(|strokes| &strokes.rows).map(Vec::len).sum::<usize>() < 500 => {
            rows.len().max(1)
        }
        _ => 1,
    };
    let parts: Vec<Layer> = rows.into_par_iter().with_min_len(least).map_init(Default::default, band).collect();
    parts.into_iter().for_each(|part| layer.append(part));
}

/// The pieces count from the tile's top left.
fn add_tile(layer: &mut Layer, tile: Cell, pieces: &[Ends], fill: Option<&Coverage>) {
    let level = fill.map_or(0, |fill| fill[0][0]);
    if pieces.len() <= PIECES_IN_SHADER && fill.is_none_or(|fill| *fill == [[level; TILE]; TILE]) {
        let (reach, mut words) = (layer.pen.reach() as f32, ArrayVec::<u32, { 2 * PIECES_IN_SHADER }>::new());
        for ends in pieces.iter().filter_map(|&ends| clipped(ends, [Vec2::splat(-reach), Vec2::splat(SIDE + reach)])) {
            ends.into_iter().for_each(|end| words.push(packed((end + reach) / (SIDE + 2.0 * reach))));
        }
        return match words.len() / 2 {
            0 if level == 0 => {}
            0 => layer.add(Kind::Even, tile, [0, level.into()], &[]),
            count => layer.add(Kind::Stroked, tile, [count as u16, level.into()], &words),
        };
    }
    let (mut opacities, pen) = (Coverage::default(), layer.pen);
    if is_hatched(pieces, pen.reach() as f32) || bake(pieces, fill.unwrap_or(&[[0; TILE]; TILE]), &pen, &mut opacities)
    {
        return layer.add(Kind::Even, tile, [255, 0], &[]);
    }
    let words: [u32; TILE_WORDS] = from_fn(|word| u32::from_le_bytes(opacities.as_flattened().as_chunks().0[word]));
    layer.add(Kind::Baked, tile, [0; 2], &words);
}

/// Whether pieces that run right across the tile fully ink all of its rows, or all of its columns.
fn is_hatched(pieces: &[Ends], reach: f32) -> bool {
    let inked = |along: usize| {
        let (across, mut lines) = (1 - along, 0u32);
        for &[from, to] in
            pieces.iter().filter(|[from, to]| from.min(*to)[along] <= 0.5 && from.max(*to)[along] >= SIDE - 0.5)
        {
            let slope = (to - from)[across] / (to - from)[along];
            let (middle, spare) =
                (from[across] + (0.5 * SIDE - from[along]) * slope, reach - 1.0 - 0.5 * SIDE * slope.abs());
            // The lines whose centres lie before a place.
            let before = |place: f32| (1u32 << ((place + 0.5) as u8).min(TILE as u8)) - 1;
            lines |= before(middle + spare) & !before(middle - spare);
        }
        lines.count_ones() as usize == TILE
    };
    inked(0) || inked(1)
}

/// Partner: `piece` in tiles.wgsl.
fn packed(share: Vec2) -> u32 {
    let [x, y] = (share * 65535.0 + 0.5).as_u16vec2().to_array();
    u32::from(x) | u32::from(y) << 16
}

/// The part of a piece inside a box. Unlike `Cell::clip` it has no branch, and needs ends that are not far away.
#[inline]
fn clipped([from, to]: Ends, [min, max]: [Vec2; 2]) -> Option<Ends> {
    let run = to - from;
    let pace = (run + 1e-20).recip();
    let (a, b) = ((min - from) * pace, (max - from) * pace);
    let (enters, leaves) = (a.min(b).max(Vec2::ZERO).max_element(), a.max(b).min(Vec2::ONE).min_element());
    (enters <= leaves).then(|| [from + run * enters, from + run * leaves])
}

/// Works out each pixel's opacity, and whether all are fully inked. Partner: `blend` in common.wgsl.
#[multiversion(targets("x86_64+avx2"))]
fn bake(pieces: &[Ends], fill: &Coverage, pen: &Pen, opacities: &mut Coverage) -> bool {
    // One instruction each, unlike `f32::min` and `clamp`.
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let saturate = |a: f32| least(if a > 0.0 { a } else { 0.0 }, 1.0);
    let (reach, mut nearest) = (pen.reach() as f32, [[1e9f32; TILE]; TILE]);
    for &[from, to] in pieces {
        let run = to - from;
        let scaled = run / (run.length_squared() + 1e-12);
        // The pixels whose centres may be within reach.
        let (first, end) = (
            (from.min(to) - reach + 0.5).as_u8vec2(),
            (from.max(to) + reach + 0.5).as_u8vec2().min(U8Vec2::splat(TILE as u8)),
        );
        for half in first.x / 8..end.x.div_ceil(8) {
            let across: [f32; 8] = from_fn(|x| x as f32 + (f32::from(8 * half) + 0.5 - from.x));
            for y in first.y..end.y {
                let (row, down) =
                    (&mut nearest[usize::from(y)].as_chunks_mut().0[usize::from(half)], f32::from(y) + 0.5 - from.y);
                *row = from_fn::<_, 8, _>(|x| {
                    let share = saturate(across[x] * scaled.x + down * scaled.y);
                    let (off_x, off_y) = (across[x] - share * run.x, down - share * run.y);
                    least(off_x * off_x + off_y * off_y, row[x])
                });
            }
        }
    }
    let (strength, tint, mut is_solid) = (pen.strength() as f32, pen.fill as f32, true);
    let pixels = nearest.as_flattened().iter().zip(fill.as_flattened());
    for (opacity, (squared, &fill)) in opacities.as_flattened_mut().iter_mut().zip(pixels) {
        let (ink, ground) = (saturate(reach - squared.sqrt()) * strength, f32::from(fill) * tint);
        // Adding 2²³ rounds to a whole number, which is then in the lowest bits.
        *opacity = (ground + (255.0 - ground) * ink + 8_388_608.0).to_bits() as u8;
        is_solid &= ink == 1.0;
    }
    is_solid
}
