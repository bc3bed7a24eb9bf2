//! Pieces of curve to tiles. Ink follows the true distance to the nearest piece, so width is even
//! at any slope and ends are round. A shader strokes tiles with few pieces; crowded ones are baked here.

use std::array::from_fn;

use arrayvec::ArrayVec;
use glam::{DVec2, U8Vec2, Vec2};
use multiversion::multiversion;

use super::Pen;
use super::bins::{Bins, Ends, SIDE, clipped};
use super::layer::{Kind, Layer, TILE_WORDS};
use crate::analysis::{Cell, Coverage, Effort, TILE, Tally};

const PIECES_IN_SHADER: usize = 8;
/// Fewer are not worth sharing out.
const PIECES_FOR_A_THREAD: usize = 500;
/// A tile with a fill takes about as long as this many pieces.
const PIECES_IN_A_FILL: usize = 50;

/// Which tiles to draw.
pub enum Ground<'a> {
    /// All that have ink.
    Bare,
    /// For each row, the columns that nothing else draws, with their fills.
    Listed(Vec<Vec<Tile<'a>>>),
}

/// A column, and its fill.
type Tile<'a> = (usize, Option<&'a Coverage>);

impl<'a> Ground<'a> {
    /// The tiles of a row, from left to right.
    fn list(&self, row: usize, columns: &Bins, tiles: &mut Vec<Tile<'a>>) {
        tiles.clear();
        match self {
            Self::Bare => tiles
                .extend(columns.used().filter(|&column| !columns.get(column).is_empty()).map(|column| (column, None))),
            Self::Listed(rows) => tiles.extend(&rows[row]),
        }
        tiles.sort_unstable_by_key(|(column, _)| *column);
    }
}

/// Takes the rows that each thread has found.
pub fn stroke(layer: &mut Layer, strokes: &[Bins], ground: &Ground<'_>, effort: &Effort) {
    let (rows, work): (Vec<usize>, usize) = match ground {
        Ground::Bare => {
            let (first, end) =
                (strokes.iter().map(|rows| rows.used().start).min(), strokes.iter().map(|rows| rows.used().end).max());
            ((first.unwrap_or(0)..end.unwrap_or(0)).collect(), strokes.iter().map(Bins::count).sum())
        }
        Ground::Listed(rows) => (
            (0..rows.len()).filter(|&row| !rows[row].is_empty()).collect(),
            PIECES_IN_A_FILL * rows.iter().map(Vec::len).sum::<usize>(),
        ),
    };
    layer.share_out(batches(&rows, work), |layer, rows, _| {
        let (mut columns, mut spans, mut tiles) = (Bins::default(), Vec::new(), Vec::new());
        for &row in rows {
            columns.fill_from_row(strokes, row, layer.pen.reach() as f32, &mut spans);
            ground.list(row, &columns, &mut tiles);
            let add_tiles = |layer: &mut Layer, tiles: &[Tile<'_>]| {
                // Millions of pieces take seconds to stroke.
                for &(column, fill) in
                    tiles.iter().filter(|(column, _)| columns.get(*column).len() < 100 || !effort.is_spent())
                {
                    let corner = layer.window.min + DVec2::new(column as f64, row as f64) * TILE as f64;
                    add_tile(layer, Cell::square(corner, TILE as f64), columns.get(column), fill);
                }
            };
            if columns.count() < PIECES_FOR_A_THREAD {
                add_tiles(layer, &tiles);
            } else {
                layer.share_out(batches(&tiles, columns.count()), |layer, tiles, _| add_tiles(layer, tiles));
            }
        }
    });
}

/// Splits items that hold so many pieces into parts that are each worth a thread.
fn batches<T>(items: &[T], pieces: usize) -> impl Iterator<Item = &[T]> {
    items.chunks(1 + items.len() * PIECES_FOR_A_THREAD / pieces.max(1))
}

/// The pieces count from the tile's top left.
fn add_tile(layer: &mut Layer, tile: Cell, pieces: &[Ends], fill: Option<&Coverage>) {
    let level = fill.map_or(0, |fill| fill[0][0]);
    if pieces.len() <= PIECES_IN_SHADER && fill.is_none_or(|fill| *fill == [[level; TILE]; TILE]) {
        return add_plain_tile(layer, tile, pieces, level);
    }
    let (mut opacities, pen) = (Coverage::default(), layer.pen);
    if is_hatched(pieces, pen.reach() as f32) || bake(pieces, fill.unwrap_or(&[[0; TILE]; TILE]), &pen, &mut opacities)
    {
        return layer.add(Kind::Even, tile, [255, 0], &[]);
    }
    let words: [u32; TILE_WORDS] = from_fn(|word| u32::from_le_bytes(opacities.as_flattened().as_chunks().0[word]));
    layer.add(Kind::Baked, tile, [0; 2], &words);
}

/// A shader strokes a few pieces over an even fill.
fn add_plain_tile(layer: &mut Layer, tile: Cell, pieces: &[Ends], level: u8) {
    let (reach, mut near) = (layer.pen.reach() as f32, ArrayVec::<Ends, PIECES_IN_SHADER>::new());
    for &ends in pieces {
        if let Some(ends) = clipped(ends, [Vec2::splat(-reach), Vec2::splat(SIDE + reach)]) {
            near.push(ends);
        }
    }
    let ends = near.as_flattened();
    let [first, end] = if level > 0 { [U8Vec2::ZERO, U8Vec2::splat(TILE as u8)] } else { pixels_near(ends, reach) };
    if first.cmplt(end).all() {
        let mut words = [0; 2 * PIECES_IN_SHADER];
        for (word, end) in words.iter_mut().zip(ends) {
            *word = packed((end - first.as_vec2() + reach) / (SIDE + 2.0 * reach));
        }
        let (kind, count) = (if ends.is_empty() { Kind::Even } else { Kind::Stroked }, near.len() as u16);
        let cell = Cell { min: tile.min + first.as_dvec2(), max: tile.min + end.as_dvec2() };
        layer.add(kind, cell, [count, level.into()], &words[..ends.len()]);
    }
}

/// The first and the end of a tile's pixels whose centres may be within reach of the box around some points.
#[inline]
fn pixels_near(points: &[Vec2], reach: f32) -> [U8Vec2; 2] {
    let (min, max) = points.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &point| (point.min(min), point.max(max)));
    [(min - reach + 0.5).as_u8vec2(), (max + reach + 0.5).as_u8vec2().min(U8Vec2::splat(TILE as u8))]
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
        let [first, end] = pixels_near(&[from, to], reach);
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
