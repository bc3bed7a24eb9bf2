//! Sorting the pieces of a curve into the rows, and then the tiles, that they ink.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::Pen;
use super::rope::Rope;
use crate::analysis::{Cell, Piece, TILE};

pub const SIDE: f32 = TILE as f32;

/// From the window's top left, or in the end from a tile's.
pub type Ends = [Vec2; 2];

/// The inked pieces of some curves.
pub struct Strokes {
    window: Cell,
    pen: Pen,
    pieces: Rope<Ends>,
}

impl Strokes {
    pub fn new(window: Cell, pen: Pen) -> Self {
        Self { window, pen, pieces: Rope::default() }
    }

    #[inline]
    pub fn add(&mut self, piece: Piece) {
        if let Some(ends) = self.window.grown(self.pen.reach()).clip(piece.ends[0], piece.ends[1]) {
            self.pen.dashes(Piece { ends, ..piece }, |[from, to]| {
                self.pieces.end().push([(from - self.window.min).as_vec2(), (to - self.window.min).as_vec2()])
            });
        }
    }

    /// Sorts each run of pieces, unless `has_room` refuses the number that its rows would hold.
    pub fn into_rows(self, has_room: impl Fn(usize) -> bool + Sync) -> Vec<Bins> {
        let sorted = |pieces: Vec<Ends>| {
            let (reach, mut rows) = (self.pen.reach() as f32, Bins::default());
            let spans: Vec<_> = pieces.iter().map(|[from, to]| span([from.y, to.y], reach)).collect();
            has_room(spans.iter().map(Range::len).sum()).then_some(())?;
            rows.fill(&spans, pieces.iter(), |ends, _| ends);
            Some(rows)
        };
        self.pieces.runs.into_par_iter().filter_map(sorted).collect()
    }

    pub fn append(&mut self, other: Self) {
        self.pieces.append(other.pieces);
    }
}

/// The rows or the columns of tiles in which something from `a` to `b` inks the centre of a pixel.
#[inline]
fn span([a, b]: [f32; 2], reach: f32) -> Range<u16> {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    ((low - reach + 0.5) / SIDE) as u16..((high + reach - 0.5) / SIDE + 1.0) as u16
}

/// Pieces by row or by column, all in one list.
#[derive(Default)]
pub struct Bins {
    /// The bins that may hold any.
    used: Range<usize>,
    /// Where each of those starts, and where the last one ends.
    starts: Vec<u32>,
    pieces: Vec<Ends>,
}

impl Bins {
    #[inline]
    pub fn get(&self, bin: usize) -> &[Ends] {
        if !self.used.contains(&bin) {
            return &[];
        }
        let index = bin - self.used.start;
        &self.pieces[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn used(&self) -> Range<usize> {
        self.used.clone()
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }

    /// Takes the columns of one row from all that threads have found. `spans` is room to work in.
    pub fn fill_from_row(&mut self, all: &[Self], row: usize, reach: f32, spans: &mut Vec<Range<u16>>) {
        let (pieces, top) = (all.iter().flat_map(|rows| rows.get(row)), row as f32 * SIDE);
        let strip = [Vec2::new(-1e9, top - reach), Vec2::new(1e9, top + SIDE + reach)];
        let columns = |&ends @ [from, to]: &Ends| {
            let is_long = (to - from).abs().min_element() > 0.25 * SIDE;
            let [a, b] = if is_long { clipped(ends, strip).unwrap_or(ends) } else { ends };
            span([a.x, b.x], reach)
        };
        spans.clear();
        pieces.clone().for_each(|ends| spans.push(columns(ends)));
        self.fill(spans, pieces, |[from, to], column| {
            let corner = Vec2::new(f32::from(column) * SIDE, top);
            [from - corner, to - corner]
        });
    }

    /// A counting sort. Each piece goes to every bin in its span, as `moved` for that bin.
    #[inline]
    fn fill<'a>(
        &mut self,
        spans: &[Range<u16>],
        pieces: impl Iterator<Item = &'a Ends>,
        moved: impl Fn(Ends, u16) -> Ends,
    ) {
        let (first, end) =
            spans.iter().fold((u16::MAX, 0), |(first, end), span| (span.start.min(first), span.end.max(end)));
        self.used = first.into()..end.into();
        self.starts.clear();
        self.starts.resize(self.used.len() + 1, 0);
        spans.iter().for_each(|span| span.clone().for_each(|bin| self.starts[usize::from(bin - first)] += 1));
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.pieces.resize(self.starts[self.used.len()] as usize, Ends::default());
        for (&ends, span) in pieces.zip(spans) {
            for bin in span.clone() {
                let start = &mut self.starts[usize::from(bin - first)];
                *start -= 1;
                self.pieces[*start as usize] = moved(ends, bin);
            }
        }
    }
}

/// The part of a piece inside a box. Unlike `Cell::clip` it has no branch, and needs ends that are not far away.
#[inline]
pub fn clipped([from, to]: Ends, [min, max]: [Vec2; 2]) -> Option<Ends> {
    let run = to - from;
    let pace = (run + 1e-20).recip();
    let (a, b) = ((min - from) * pace, (max - from) * pace);
    let (enters, leaves) = (a.min(b).max(Vec2::ZERO).max_element(), a.max(b).min(Vec2::ONE).min_element());
    (enters <= leaves).then(|| [from + run * enters, from + run * leaves])
}
