//! Pieces of curve to tiles. Ink follows the true distance to the nearest piece, so width is even
//! at any slope and ends are round. A shader strokes tiles with few pieces; crowded ones are baked here.

use std::array::from_fn;
use std::ops::Range;

use glam::{DVec2, IVec2, Vec2};
use multiversion::multiversion;
use rayon::prelude::*;

use super::Pen;
use super::layer::{Kind, Layer};
use crate::analysis::{Cell, Coverage, Effort, Piece, TILE};

const PIECES_IN_SHADER: usize = 8;
const SIDE: f32 = TILE as f32;

/// From the window's top left.
type Ends = [Vec2; 2];

/// Pieces by the row or column of tiles that they ink. Each bin is a list, linked through one vector.
#[derive(Default)]
struct Bins {
    /// One more than the index of each bin's last entry.
    lasts: Vec<u32>,
    entries: Vec<(Ends, u32)>,
}

impl Bins {
    #[inline]
    fn add(&mut self, bins: Range<usize>, ends: Ends) {
        if self.lasts.len() < bins.end {
            self.lasts.resize(bins.end, 0);
        }
        for bin in bins {
            self.entries.push((ends, self.lasts[bin]));
            self.lasts[bin] = self.entries.len() as u32;
        }
    }

    #[inline]
    fn get(&self, bin: usize) -> impl Iterator<Item = Ends> {
        let entry = |link: u32| self.entries.get((link as usize).wrapping_sub(1));
        std::iter::successors(self.lasts.get(bin).and_then(|&last| entry(last)), move |(_, link)| entry(*link))
            .map(|(ends, _)| *ends)
    }
}

/// The tiles along an axis in which something from `a` to `b` inks the centre of a pixel.
#[inline]
fn spanned(a: f32, b: f32, reach: f32) -> Range<usize> {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    ((low - reach + 0.5) / SIDE) as u16 as usize..((high + reach - 0.5) / SIDE + 1.0) as u16 as usize
}

/// The inked pieces that one thread has found.
pub struct Strokes {
    window: Cell,
    pen: Pen,
    rows: Bins,
}

impl Strokes {
    pub fn new(window: Cell, pen: Pen) -> Self {
        Self { window, pen, rows: Bins::default() }
    }

    #[inline]
    pub fn add(&mut self, piece: Piece) {
        let reach = self.pen.reach();
        if let Some(ends) = self.window.grown(reach).clip(piece.ends[0], piece.ends[1]) {
            self.pen.dashes(Piece { ends, ..piece }, |ends| {
                let ends = ends.map(|end| (end - self.window.min).as_vec2());
                self.rows.add(spanned(ends[0].y, ends[1].y, reach as f32), ends);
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
    let band = |(columns, near): &mut (Bins, Vec<Ends>), row: i32| {
        columns.lasts.clear();
        columns.entries.clear();
        for ends @ [from, to] in strokes.iter().flat_map(|strokes| strokes.rows.get(row as usize)) {
            let x_at = |y: f32| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
            let (top, is_long) = (row as f32 * SIDE, (to - from).abs().min_element() > 0.5 * SIDE);
            let [a, b] = if is_long { [x_at(top - reach), x_at(top + SIDE + reach)] } else { [from.x, to.x] };
            columns.add(spanned(a, b, reach), ends);
        }
        let mut part = Layer::new(window, pen);
        let mut add = |column: i32, fill: Option<&Coverage>| {
            let offset = IVec2::new(column, row) * TILE as i32;
            near.clear();
            near.extend(columns.get(column as usize).map(|ends| ends.map(|end| end - offset.as_vec2())));
            // Millions of pieces take seconds to stroke.
            if near.len() < 100 || !effort.is_spent() {
                add_tile(&mut part, Cell::square(window.min + offset.as_dvec2(), TILE as f64), near, fill);
            }
        };
        match ground {
            Ground::Bare => (0..tiles.x)
                .zip(&columns.lasts)
                .filter(|(_, last)| **last > 0)
                .for_each(|(column, _)| add(column, None)),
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
        Ground::Bare if strokes.iter().map(|strokes| strokes.rows.entries.len()).sum::<usize>() < 500 => {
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
        let around = Cell::square(DVec2::ZERO, TILE as f64).grown(layer.pen.reach());
        let clipped = pieces.iter().filter_map(|[from, to]| around.clip(from.as_dvec2(), to.as_dvec2()));
        let words: arrayvec::ArrayVec<u32, { 2 * PIECES_IN_SHADER }> =
            clipped.flatten().map(|end| packed((end - around.min) / around.size())).collect();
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
    let words: [u32; TILE * TILE / 4] =
        from_fn(|word| u32::from_le_bytes(opacities.as_flattened().as_chunks().0[word]));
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
fn packed(share: DVec2) -> u32 {
    let [x, y] = (share * 65535.0 + 0.5).as_uvec2().to_array();
    x | y << 16
}

/// Works out each pixel's opacity, and whether all are fully inked. Partner: `blend` in common.wgsl.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn bake(pieces: &[Ends], fill: &Coverage, pen: &Pen, opacities: &mut Coverage) -> bool {
    // One instruction each, unlike `f32::min` and `clamp`.
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let saturate = |a: f32| least(if a > 0.0 { a } else { 0.0 }, 1.0);
    let (reach, mut nearest) = (pen.reach() as f32, [[1e9f32; TILE]; TILE]);
    for &[from, to] in pieces {
        let run = to - from;
        let scaled = run / (run.length_squared() + 1e-12);
        let across: [f32; TILE] = from_fn(|x| x as f32 + 0.5 - from.x);
        let (first, last) = (least(from.y, to.y) - reach + 0.5, -least(-from.y, -to.y) + reach + 0.5);
        for y in first as u8..(last as u8).min(TILE as u8) {
            let (row, down) = (&mut nearest[usize::from(y)], f32::from(y) + 0.5 - from.y);
            *row = from_fn(|x| {
                let share = saturate(across[x] * scaled.x + down * scaled.y);
                let (off_x, off_y) = (across[x] - share * run.x, down - share * run.y);
                least(off_x * off_x + off_y * off_y, row[x])
            });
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
