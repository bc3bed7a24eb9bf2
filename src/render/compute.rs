//! Searching a layer's crowds on the GPU, in one submission. The tiles stay there, and only a verdict on each comes back.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use wgpu::BufferUsages;

use super::crowd::{Bounds, Crowd, STEP_UNIT};
use super::gpu::{Pipeline, Purpose};
use super::layer::{Kind, Layer, TILE_WORDS};
use super::paint::Paint;
use super::picture::Job;
use super::store::Store;
use super::{Gpu, sheet};
use crate::analysis::{Cell, TILE, Test};

/// Fewer tiles are searched on the CPU in less time than a round trip to the GPU takes.
pub const LEAST_TILES: usize = 1024;
/// One dispatch takes no more.
const MAX_TILES: usize = 65535;
/// The steps that one search may take, which keeps it far below the system's watchdog. Later tiles go to the CPU.
const BUDGET: f64 = 2e10;

/// Partner: `INKED` in crowd_ink.wgsl.
const BLANK: u32 = 0;
const INKED: u32 = 1;

/// Parts of crowds, each with its one undecided test.
pub type Cells<'c, 'a> = Vec<(Cell, &'c Test<'a>)>;

#[derive(Default)]
pub struct Outcome<'c, 'a> {
    /// Squares that need no more drawing.
    pub drawn: Cells<'c, 'a>,
    /// Squares that are left to the CPU.
    pub left: Cells<'c, 'a>,
}

/// The tiles of one function.
struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    numbers: Vec<f64>,
    tiles: Range<u32>,
}

#[derive(Default)]
struct Search<'c, 'a> {
    dispatches: Vec<Dispatch>,
    cells: Cells<'c, 'a>,
    bounds: Vec<Bounds>,
    /// The index of each cell's first tile.
    starts: Vec<usize>,
    /// Partner: `tiles` in crowd.wgsl.
    tiles: Vec<u32>,
}

pub fn draw<'c, 'a>(mut crowds: Vec<&'c Crowd<'a>>, layer: &mut Layer, job: &Job<'_>) -> Outcome<'c, 'a> {
    let functions = |crowd: &Crowd<'_>| {
        crowd.search.as_ref().map(|(tapes, _)| [0, 1].map(|index| tapes.get(index).map_or(0, |tape| tape.address())))
    };
    // The longest tiles start first.
    crowds.sort_by_cached_key(|crowd| {
        (functions(crowd), crowd.search.as_ref().map(|(_, bounds)| bounds.allowance.leading_zeros()))
    });
    let (mut search, mut outcome) = (Search::default(), Outcome::default());
    for crowds in crowds.chunk_by(|a, b| functions(a) == functions(b)) {
        let shader = crowds[0].search.as_ref().and_then(|(tapes, _)| job.shader(tapes, Purpose::Crowd));
        let first = search.tiles.len() as u32;
        for &Crowd { cell, ref test, search: ref wanted } in crowds.iter().copied() {
            let fits = search.tiles.len() + cell.tiles().element_product() as usize <= MAX_TILES;
            match wanted {
                Some((_, bounds)) if shader.is_some() && fits => search.add(cell, test, *bounds, layer.window),
                Some(_) => outcome.left.push((cell, test)),
                None => {
                    layer.add(Kind::Even, cell, [255, 0], &[]);
                    outcome.drawn.push((cell, test));
                }
            }
        }
        if let Some((Pipeline::Compute(pipeline), numbers)) = shader {
            search.dispatches.push(Dispatch { pipeline, numbers, tiles: first..search.tiles.len() as u32 });
        }
    }
    match (!search.tiles.is_empty()).then(|| job.on_gpu(|gpu, store| search.run(gpu, store, layer))).flatten() {
        Some((opacities, verdicts)) => {
            layer.found.words = Some((opacities, search.words()));
            search.sort_tiles(&verdicts, layer, &mut outcome);
        }
        None => outcome.left.append(&mut search.cells),
    }
    outcome
}

impl<'c, 'a> Search<'c, 'a> {
    fn add(&mut self, cell: Cell, test: &'c Test<'a>, bounds: Bounds, window: Cell) {
        let Cell { min, max } = window.inside(cell);
        let [first, end] = [min, max].map(|corner| (corner - cell.min) / TILE as f64);
        let (first, end, index) = (first.floor().as_uvec2(), end.ceil().as_uvec2(), self.cells.len() as u32);
        self.starts.push(self.tiles.len());
        (first.y..end.y).for_each(|y| self.tiles.extend((first.x..end.x).map(|x| index << 6 | y << 3 | x)));
        self.cells.push((cell, test));
        self.bounds.push(bounds);
    }

    /// Whole rows of a sheet.
    fn words(&self) -> usize {
        (TILE_WORDS * self.tiles.len()).next_multiple_of(sheet::WIDTH)
    }

    /// The tiles' opacities, and their verdicts.
    fn run(&self, gpu: &Gpu, store: &Store, layer: &Layer) -> Option<(Arc<wgpu::Buffer>, Vec<u32>)> {
        let [bounds, tiles] = [bytemuck::cast_slice(&self.bounds), bytemuck::cast_slice(&self.tiles)]
            .map(|bytes| store.holding(gpu, bytes, BufferUsages::STORAGE));
        let [opacities, verdicts] = [self.words(), self.tiles.len()]
            .map(|words| store.buffer(gpu, 4 * words, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        let read_back = store.buffer(gpu, 4 * self.tiles.len(), BufferUsages::MAP_READ);
        let budget = store.holding(gpu, bytemuck::bytes_of(&((BUDGET / STEP_UNIT) as i32)), BufferUsages::STORAGE);
        let paint = |dispatch: &Dispatch| {
            let mut paint = Paint::of(layer).with_numbers(&dispatch.numbers);
            paint.base = dispatch.tiles.start;
            store.holding(gpu, bytemuck::bytes_of(&paint), BufferUsages::UNIFORM)
        };
        let paints: Vec<_> = self.dispatches.iter().map(paint).collect();
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (dispatch, paint) in self.dispatches.iter().zip(&paints) {
            let entries = [(1, paint), (3, &bounds), (4, &tiles), (5, &opacities), (6, &verdicts), (7, &budget)]
                .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
            let layout = &dispatch.pipeline.get_bind_group_layout(0);
            let group =
                gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(dispatch.tiles.len() as u32, 1, 1);
        }
        drop(pass);
        encoder.copy_buffer_to_buffer(&verdicts, 0, &read_back, 0, None);
        let used = |bytes: &[u8]| bytemuck::pod_collect_to_vec(&bytes[..4 * self.tiles.len()]);
        Some((opacities, gpu.read(encoder, &read_back, used).ok()?))
    }

    fn sort_tiles(&self, verdicts: &[u32], layer: &mut Layer, outcome: &mut Outcome<'c, 'a>) {
        let ends = self.starts.iter().skip(1).copied().chain([self.tiles.len()]);
        for ((&(whole, test), &start), end) in self.cells.iter().zip(&self.starts).zip(ends) {
            let (mut index, first_left) = (start, outcome.left.len());
            while index < end {
                let tile = self.tiles[index];
                let is_inked_in_row = |next: &usize| verdicts[*next] == INKED && self.tiles[*next] >> 3 == tile >> 3;
                let count = (index..end).take_while(is_inked_in_row).count().max(1);
                let min = whole.min + UVec2::new(tile & 7, tile >> 3 & 7).as_dvec2() * TILE as f64;
                let run = Cell { min, max: min + DVec2::new(count as f64, 1.0) * TILE as f64 };
                match verdicts[index] {
                    BLANK => {}
                    INKED => layer.add_found(run, index),
                    _ => outcome.left.push((run, test)),
                }
                index += count;
            }
            match &outcome.left[first_left..] {
                [] => outcome.drawn.push((whole, test)),
                left => {
                    let others = whole.each_tile().filter(|tile| left.iter().all(|(cell, _)| cell != tile));
                    outcome.drawn.extend(others.map(|tile| (tile, test)));
                }
            }
        }
    }
}
