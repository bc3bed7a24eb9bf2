//! Tiles with one gently bent arc, which the function's own shader can draw.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::gpu::Purpose;
use super::layer::{Layer, Patch};
use super::picture::Job;
use super::rope::Rope;
use super::{Rule, single};
use crate::analysis::{self, Cell, TILE, Test, Wanted};

/// How much the gradient may vary across a tile, as a share of its length.
const BEND: f64 = 0.5;
/// How far f32 may move an edge, in pixels.
const SHIFT: f64 = 0.03;

/// Nearby tiles of one test.
pub struct Cluster<'a> {
    pub test: Test<'a>,
    pub around: Cell,
    /// Whether f32 stays defined and in range all `around`.
    is_sound: bool,
    /// Those outside the window have no patch.
    pub tiles: Vec<(Cell, Option<Patch>)>,
}

/// Sets a tile aside, if a shader's Newton step finds the edge everywhere within the pen's reach.
pub fn set_aside<'a>(
    test: &Test<'a>,
    tile: Cell,
    wanted: Wanted,
    layer: &Layer,
    clusters: &mut Rope<Cluster<'a>>,
) -> Option<()> {
    let (probe, slopes, cell) = (&test.probe, test.enclosure.slopes, tile.grown(layer.pen.reach()));
    let (_, slope) = analysis::direction(DVec2::from_array(slopes.map(|slope| slope.mid())));
    let bend = (DVec2::from_array(slopes.map(|slope| 0.5 * slope.width())) / slope).length();
    (test.enclosure.is_smooth() && bend < BEND && single::is_sharp(probe, cell, SHIFT * slope)).then_some(())?;

    let suits = |Cluster { test: own, around, .. }: &Cluster<'_>| {
        own.probe.is(probe)
            && (own.holds, own.outlined) == (test.holds, test.outlined)
            && around.contains(cell.min)
            && around.contains(cell.max)
    };
    let clusters = clusters.end();
    if !clusters.last().is_some_and(suits) {
        let around = cell.grown(8.0 * TILE as f64);
        let is_sound = single::ranges(probe, around).is_some();
        clusters.push(Cluster { test: test.clone(), around, is_sound, tiles: Vec::new() });
    }
    let (cluster, rule) = (clusters.last_mut()?, Rule::of(test, wanted, layer.pen).bits());
    (cluster.is_sound || single::ranges(probe, cell).is_some())
        .then(|| cluster.tiles.push((tile, Patch::new(tile, layer.window, probe, rule, slope.recip()))))
}

/// Leaves the clusters to their shaders, and takes out those that have none.
pub fn shade<'a>(clusters: &mut Rope<Cluster<'a>>, layer: &mut Layer, job: &Job<'_>) -> Vec<Cluster<'a>> {
    let mut batches = FxHashMap::<usize, Option<usize>>::default();
    let mut shade = |Cluster { test, tiles, .. }: &Cluster<'_>| {
        let tape = test.probe.tape;
        let batch = (*batches.entry(tape.address()).or_insert_with(|| job.add_shader(layer, tape, Purpose::Edge)))?;
        tiles.iter().flat_map(|(_, patch)| patch).for_each(|patch| layer.shade(batch, patch));
        Some(())
    };
    let mut unshaded = Vec::new();
    for run in &mut clusters.runs {
        unshaded.extend(run.extract_if(.., |cluster| !cluster.tiles.is_empty() && shade(cluster).is_none()));
    }
    unshaded
}
