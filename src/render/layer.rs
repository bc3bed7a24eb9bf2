//! One plot as quads that do not overlap, so that a single pass can draw it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, U16Vec2};

use super::rope::Rope;
use super::{ColorScale, Pen};
use crate::analysis::{Cell, Probe, TILE, Tally};

/// The words of a baked tile.
pub const TILE_WORDS: usize = TILE * TILE / 4;

/// Partner: `corner` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    origin: [u16; 2],
    size: [u16; 2],
    detail: [u16; 2],
    /// Where its words start.
    data: u32,
}

impl Quad {
    /// Nothing, if the cell is outside the window.
    fn new(cell: Cell, window: Cell, detail: [u16; 2]) -> Option<Self> {
        let Cell { min, max } = cell.inside(window);
        let [origin, size] = [min - window.min, max - min].map(|pair| pair.as_u16vec2().to_array());
        cell.overlaps(window).then_some(Self { origin, size, detail, data: 0 })
    }

    /// Tiles side by side share a quad. Partner: `pixel_index` in tiles.wgsl.
    fn join(self, quads: &mut Vec<Self>) {
        let is_before = |last: &&mut Self| {
            self.origin == [last.origin[0] + last.size[0], last.origin[1]]
                && self.size[1] == last.size[1]
                && self.detail == last.detail
        };
        match quads.last_mut().filter(is_before) {
            Some(last) => last.size[0] += self.size[0],
            None => quads.push(self),
        }
    }
}

/// A cell for a generated shader. Partner: `shaded_vertex` in generated.wgsl.
pub struct Patch {
    quad: Quad,
    words: [u32; 7],
}

impl Patch {
    /// Nothing, if the cell is outside the window.
    pub fn new(cell: Cell, window: Cell, probe: &Probe<'_>, rule: u16, scale: f64) -> Option<Self> {
        let corner: DVec2 = cell.min.max(window.min);
        let (origin, [a, b, c, d]) = (probe.chart.point(corner), probe.chart.jacobian(corner).to_cols_array());
        let words = [origin.x, origin.y, a, b, c, d, scale].map(|number| (number as f32).to_bits());
        Some(Self { quad: Quad::new(cell, window, [rule, 0])?, words })
    }
}

/// The fixed shaders.
#[derive(Clone, Copy)]
pub enum Kind {
    Even,
    Stroked,
    Baked,
    BakedField,
}

/// The quads of one generated shader.
pub struct Shaded {
    pub pipeline: wgpu::RenderPipeline,
    pub numbers: Vec<f64>,
    /// The steps for each pixel.
    pub cost: f64,
    pub quads: Vec<Quad>,
}

/// The tiles that a compute shader baked.
#[derive(Default)]
pub struct Found {
    /// A buffer, and how many of its words are used.
    pub words: Option<(Arc<wgpu::Buffer>, usize)>,
    pub quads: Vec<Quad>,
}

pub struct Layer {
    /// The part of the picture that is drawn. Quads count from its top left.
    pub window: Cell,
    pub pen: Pen,
    pub scale: Option<ColorScale>,
    pub words: Rope<u32>,
    word_count: usize,
    /// By `Kind`.
    pub fixed: [Vec<Quad>; 4],
    pub shaded: Vec<Shaded>,
    pub found: Found,
}

impl Layer {
    pub fn new(window: Cell, pen: Pen) -> Self {
        Self {
            window,
            pen,
            scale: None,
            words: Rope::default(),
            word_count: 0,
            fixed: Default::default(),
            shaded: Vec::new(),
            found: Found::default(),
        }
    }

    /// Returns where they start.
    fn add_words(&mut self, words: &[u32]) -> u32 {
        if !words.is_empty() {
            self.words.end().extend_from_slice(words);
        }
        self.word_count += words.len();
        (self.word_count - words.len()) as u32
    }

    pub fn add(&mut self, kind: Kind, cell: Cell, detail: [u16; 2], words: &[u32]) {
        let Some(quad) = Quad::new(cell, self.window, detail) else { return };
        let quad = Quad { data: self.add_words(words), ..quad };
        let quads = &mut self.fixed[kind as usize];
        if matches!(kind, Kind::Even | Kind::Baked) { quad.join(quads) } else { quads.push(quad) }
    }

    /// Draws a row of tiles from `self.found`, starting at an index.
    pub fn add_found(&mut self, tiles: Cell, index: usize) {
        if let Some(quad) = Quad::new(tiles, self.window, [0; 2]) {
            self.found.quads.push(Quad { data: (index * TILE_WORDS) as u32, ..quad });
        }
    }

    /// Leaves a patch to the generated shader `self.shaded[batch]`.
    pub fn shade(&mut self, batch: usize, patch: &Patch) {
        let data = self.add_words(&patch.words);
        self.shaded[batch].quads.push(Quad { data, ..patch.quad });
    }

    /// Roughly the steps that the GPU takes to draw it.
    pub fn work(&self) -> f64 {
        let area =
            |quads: &Vec<Quad>| quads.iter().map(|quad| f64::from(quad.size[0]) * f64::from(quad.size[1])).sum::<f64>();
        2.0 * self.fixed.iter().chain([&self.found.quads]).map(area).sum::<f64>()
            + self.shaded.iter().map(|batch| batch.cost * area(&batch.quads)).sum::<f64>()
    }

    /// The words that it takes up on the GPU.
    pub fn size(&self) -> usize {
        let quads = self.fixed.iter().chain(self.shaded.iter().map(|batch| &batch.quads));
        let found = self.found.words.as_ref().map_or(0, |(_, count)| count + 4 * self.found.quads.len());
        self.word_count + 4 * quads.map(Vec::len).sum::<usize>() + found + 260
    }
}

impl Tally for Layer {
    fn blank(&self) -> Self {
        Self::new(self.window, self.pen)
    }

    /// Takes the fixed quads of a layer whose window lies inside this one.
    fn append(&mut self, other: Self) {
        let (shift, corner) = (self.word_count as u32, (other.window.min - self.window.min).as_u16vec2());
        let moved =
            |quad: Quad| Quad { origin: (U16Vec2::from(quad.origin) + corner).into(), data: quad.data + shift, ..quad };
        self.word_count += other.word_count;
        self.words.append(other.words);
        self.fixed.iter_mut().zip(other.fixed).for_each(|(quads, more)| quads.extend(more.into_iter().map(moved)));
    }
}
