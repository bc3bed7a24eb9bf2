//! Pieces of curve to tiles. Ink follows the true distance to the nearest piece, so width is even
//! at any slope and ends are round. A shader strokes tiles with few pieces; crowded ones are baked here.

use std::array::from_fn;

use arrayvec::ArrayVec;
use glam::{DVec2, U8Vec2, Vec2};
use multiversion::multiversion;
use rayon::prelude::*;

use super::Pen;
use super::bins::{Bins, Ends, SIDE, clipped};
use super::layer::{Kind, Layer, TILE_WORDS};
use crate::analysis::{Cell, Coverage, Effort, TILE};

const PIECES_IN_SHADER: usize = 8;
/// Fewer are not worth sharing out.
const PIECES_FOR_A_THREAD: usize = 500;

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
    /// From left to right.
    fn tiles(&self, row: usize, columns: &Bins) -> Vec<Tile<'a>> {
        let mut tiles = match self {
            Self::Bare => {
                columns.used().filter(|&column| !columns.get(column).is_empty()).map(|column| (column, None)).collect()
            }
            Self::Listed(rows) => rows[row].clone(),
        };
        tiles.sort_unstable_by_key(|(column, _)| *column);
        tiles
    }
}

/// Takes the rows that each thread has found.
pub fn stroke(layer: &mut Layer, strokes: &[Bins], ground: &Ground<'_>, effort: &Effort) {
    let (window, pen) = (layer.window, layer.pen);
    let add_row = |(mut part, mut columns): (Layer, Bins), row: usize| {
        columns.fill_from_row(strokes, row, pen.reach() as f32);
        let tiles = ground.tiles(row, &columns);
        let add_tiles = |part: &mut Layer, tiles: &[Tile<'_>]| {
            // Millions of pieces take seconds to stroke.
            for &(column, fill) in
                tiles.iter().filter(|(column, _)| columns.get(*column).len() < 100 || !effort.is_spent())
            {
                let corner = window.min + DVec2::new(column as f64, row as f64) * TILE as f64;
                add_tile(part, Cell::square(corner, TILE as f64), columns.get(column), fill);
            }
        };
        if columns.count() < PIECES_FOR_A_THREAD {
            add_tiles(&mut part, &tiles);
        } else {
            let share = |tiles: &[Tile<'_>]| {
                let mut share = Layer::new(window, pen);
                add_tiles(&mut share, tiles);
                share
            };
            let size = 1 + tiles.len() * PIECES_FOR_A_THREAD / columns.count();
            tiles.par_chunks(size).map(share).collect::<Vec<_>>().into_iter().for_each(|share| part.append(share));
        }
        (part, columns)
    };
    let (rows, work): (Vec<usize>, usize) = match ground {
        Ground::Bare => {
            let (first, end) =
                (strokes.iter().map(|rows| rows.used().start).min(), strokes.iter().map(|rows| rows.used().end).max());
            ((first.unwrap_or(0)..end.unwrap_or(0)).collect(), strokes.iter().map(Bins::count).sum())
        }
        Ground::Listed(rows) => (
            (0..rows.len()).filter(|&row| !rows[row].is_empty()).collect(),
            TILE * rows.iter().map(Vec::len).sum::<usize>(),
        ),
    };
    let least = (rows.len() * PIECES_FOR_A_THREAD / work.max(1)).max(1);
    let parts = rows.into_par_iter().with_min_len(least).fold(|| (Layer::new(window, pen), Bins::default()), add_row);
    parts.map(|(part, _)| part).collect::<Vec<_>>().into_iter().for_each(|part| layer.append(part));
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
