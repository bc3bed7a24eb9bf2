//! The closed borders of a region, jumps and domain edges included: where its coverage passes a half.

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::{self, Cell, Coverage, Setting, TILE, Term, Wanted};

const SIDE: i32 = TILE as i32;

pub struct Borders {
    pub loops: Vec<Vec<DVec2>>,
    /// Areas of detail too fine to outline, with their coverage.
    pub tones: Vec<(Cell, f64)>,
}

/// Coverage, stored in full only along edges.
struct Raster {
    tiles: IVec2,
    is_solid: Vec<bool>,
    edges: FxHashMap<IVec2, Box<Coverage>>,
}

impl Raster {
    /// The coverage of a tile that has no edge in it.
    fn even(&self, tile: IVec2) -> u8 {
        let is_inside = tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.tiles).all();
        255 * u8::from(is_inside && self.is_solid[(tile.y * self.tiles.x + tile.x) as usize])
    }

    /// The steps between the pixels of `tile` and those to their right and below, with the region on their left.
    fn steps(&self, tile: IVec2) -> Vec<(Crossing, Crossing, DVec2)> {
        let block = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|offset| (self.edges.get(&(tile + offset)), self.even(tile + offset)));
        if block.iter().all(|(edge, even)| edge.is_none() && *even == block[0].1) {
            return Vec::new();
        }
        let level = |pixel: IVec2| {
            let (edge, even) = block[(pixel.x / SIDE + pixel.y / SIDE * 2) as usize];
            f64::from(edge.map_or(even, |rows| rows[pixel.y as usize % TILE][pixel.x as usize % TILE])) - 127.5
        };
        let mut steps = Vec::new();
        for pixel in (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE)) {
            let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y]
                .map(|offset| (tile * SIDE + pixel + offset, level(pixel + offset)));
            let ends = |side: usize| (corners[side % 4], corners[(side + 1) % 4]);
            let crossing = |side: usize| ends(side).0.0 + ends(side).1.0;
            for entry in (0..4).filter(|&side| ends(side).0.1 < 0.0 && ends(side).1.1 > 0.0) {
                let ((from, below), (to, above)) = ends(entry);
                let exit = (entry + 1..entry + 4).find(|&side| ends(side).1.1 < 0.0).unwrap_or(entry);
                steps.push((
                    crossing(entry),
                    crossing(exit),
                    from.as_dvec2().lerp(to.as_dvec2(), below / (below - above)) + 0.5,
                ));
            }
        }
        steps
    }
}

/// Names the line between two neighbouring pixels, by their sum.
type Crossing = IVec2;

/// Nothing, if the borders have more than `limit` points.
pub fn borders(term: &Term<'_>, size: DVec2, setting: Setting<'_>, limit: usize) -> Option<Borders> {
    let survey = analysis::cull(term, Cell { min: DVec2::ZERO, max: size }, setting, |_, term| Some(term));
    if survey.edges.len() > limit / TILE {
        return None;
    }
    let tiles = (size / TILE as f64).ceil().as_ivec2();
    let fill = Wanted { outline: false, fill: true };
    let edges = survey.edges.par_iter().filter_map(|(tile, term)| {
        Some((tile.min.as_ivec2() / SIDE, analysis::find(term, *tile, fill, setting, &mut Vec::new())?))
    });
    let mut raster = Raster { tiles, is_solid: vec![false; tiles.element_product() as usize], edges: edges.collect() };
    let (solids, tones): (Vec<_>, Vec<_>) = survey.solids.into_iter().partition(|(_, share)| *share == 1.0);
    for (cell, _) in solids {
        let (min, max) = (cell.min.as_ivec2() / SIDE, (cell.max.as_ivec2() / SIDE).min(tiles));
        (min.y..max.y).for_each(|row| {
            raster.is_solid[(row * tiles.x + min.x) as usize..(row * tiles.x + max.x) as usize].fill(true)
        });
    }

    let rows = (-1..tiles.y)
        .into_par_iter()
        .map(|row| (-1..tiles.x).flat_map(|column| raster.steps(IVec2::new(column, row))).collect::<Vec<_>>());
    let steps: Vec<_> = rows.flatten_iter().take_any(limit + 1).collect();
    let mut next: FxHashMap<Crossing, (Crossing, DVec2)> =
        steps.iter().map(|&(from, to, place)| (from, (to, place))).collect();
    let mut starts: Vec<Crossing> = next.keys().copied().collect();
    starts.sort_unstable_by_key(|start| (start.y, start.x));
    let walk = |mut at: Crossing| {
        std::iter::from_fn(|| next.remove(&at).inspect(|step| at = step.0)).map(|step| step.1).collect::<Vec<_>>()
    };
    (steps.len() <= limit)
        .then(|| Borders { loops: starts.into_iter().map(walk).filter(|points| points.len() > 2).collect(), tones })
}
