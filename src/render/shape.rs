//! A shape as a layer. Tiles with one gentle edge go to its generated shader, and crowded cells to a compute shader
//! on a strong GPU. The CPU searches the rest.

use super::bins::Strokes;
use super::compute::{self, Outcome};
use super::crowd::{self, Crowd};
use super::gentle::{self, Cluster};
use super::layer::{Kind, Layer};
use super::picture::Job;
use super::rope::Rope;
use super::stroke::{Ground, stroke};
use super::tile_set::TileSet;
use super::{Pen, Rule};
use crate::analysis::{self, Cell, Coverage, Culler, Piece, Taker, Tally, Term, Test, Wanted};
use crate::math::Taylor;
use crate::scene::Shape;

/// The rim of a crowd is searched in squares of this side.
const RIM: f64 = 4.0;
/// Fewer gentle tiles are not worth sharing out.
const TILES_FOR_A_THREAD: usize = 16;

pub fn layer(shape: &Shape, pen: Pen, wanted: Wanted, job: &Job<'_>) -> Layer {
    let (window, setting) = (job.canvas.window, job.setting());
    let pen = if wanted.outline { pen } else { Pen { width: 1.0, ..pen } };
    let margin = pen.reach();
    let culler = Culler { window: window.grown(if wanted.outline { margin } else { 0.0 }), margin, setting };
    let (root, term) = (culler.root(), Term::new(shape, job.canvas.chart, wanted.outline, setting));

    let mut painter = Painter::new(job, pen, wanted);
    painter.crowds =
        job.least_crowd().filter(|&least| crowd::has_wavy_tiles(least, &term, root, job)).map(|_| Rope::default());
    culler.sort([(root, term)], &mut painter);
    let crowds = painter.crowds.take().unwrap_or_default();
    let Outcome { drawn, left } = compute::draw(crowds.iter().collect(), &mut painter.layer, job);
    culler.sort(left.into_iter().map(|(cell, test)| (cell, Term::Test(test.clone()))), &mut painter);
    painter.shade();
    painter.finish(&drawn)
}

/// Sets crowds aside, leaves gentle tiles to shaders, and searches the other tiles.
struct Painter<'a> {
    job: &'a Job<'a>,
    wanted: Wanted,
    layer: Layer,
    /// None, if they too are searched.
    crowds: Option<Rope<Crowd<'a>>>,
    gentle: Rope<Cluster<'a>>,
    searched: Vec<(Cell, Option<Box<Coverage>>)>,
    strokes: Strokes,
    /// Room for one search's results.
    pieces: Vec<Piece>,
}

impl Tally for Painter<'_> {
    fn blank(&self) -> Self {
        let crowds = self.takes_crowds().then(Rope::default);
        Self { crowds, ..Self::new(self.job, self.layer.pen, self.wanted) }
    }

    fn append(&mut self, mut other: Self) {
        self.layer.append(other.layer);
        self.crowds.iter_mut().zip(other.crowds).for_each(|(crowds, more)| crowds.append(more));
        self.gentle.append(other.gentle);
        self.searched.append(&mut other.searched);
        self.strokes.append(other.strokes);
    }
}

impl<'a> Taker<'a> for Painter<'a> {
    fn take_solid(&mut self, cell: Cell, share: f64) {
        if self.wanted.fill {
            self.layer.add(Kind::Even, cell, [0, (share * 255.0 + 0.5) as u16], &[]);
        }
    }

    fn take_tile(&mut self, tile: Cell, term: Term<'a>) {
        if let Term::Test(test) = &term
            && self.job.may_shade()
            && gentle::set_aside(test, tile, self.wanted, &self.layer, &mut self.gentle).is_some()
        {
            return;
        }
        self.take_over(&term, tile);
    }

    fn takes_crowds(&self) -> bool {
        self.crowds.is_some()
    }

    fn take_crowd(&mut self, cell: Cell, test: &Test<'a>, bounds: &Taylor) -> bool {
        let Layer { window, pen, .. } = self.layer;
        let crowd = Crowd::new(cell, test, bounds, Rule::of(test, self.wanted, pen), pen, window);
        self.crowds.as_mut().zip(crowd).map(|(crowds, crowd)| crowds.end().push(crowd)).is_some()
    }
}

impl<'a> Painter<'a> {
    fn new(job: &'a Job<'a>, pen: Pen, wanted: Wanted) -> Self {
        Self {
            job,
            wanted,
            layer: Layer::new(job.canvas.window, pen),
            crowds: None,
            gentle: Rope::default(),
            searched: Vec::new(),
            strokes: Strokes::new(job.canvas.window, pen),
            pieces: Vec::new(),
        }
    }

    /// Gentle tiles are searched after all if their shader is not ready.
    fn shade(&mut self) {
        let unshaded = gentle::shade(&mut self.gentle, &mut self.layer, self.job);
        self.share_out(unshaded, |painter, Cluster { test, tiles, .. }, _| {
            let (term, setting) = (Term::Test(test), painter.job.setting());
            tiles.into_iter().for_each(|(tile, _)| painter.take_over(&term.within(tile, setting), tile));
        });
    }

    /// Draws the tiles that were searched.
    fn finish(mut self, computed: &compute::Cells<'_, '_>) -> Layer {
        let window = self.layer.window;
        let Some(searched) = TileSet::new(window, self.searched.iter().map(|(tile, _)| *tile)) else {
            return self.layer;
        };
        if self.wanted.outline {
            self.search_rims(computed, &searched);
        }
        let mut rows = vec![Vec::new(); window.tiles().y as usize];
        for (place, fill) in self.searched.iter().filter_map(|(tile, fill)| Some((searched.place(*tile)?, fill))) {
            rows[place.y as usize].push((place.x as usize, fill.as_deref()));
        }
        stroke(&mut self.layer, &self.strokes.into_rows(|_| true), &Ground::Listed(rows), self.job.setting().effort);
        self.layer
    }

    /// Finds the pieces that reach into the `searched` tiles from those that shaders draw.
    fn search_rims(&mut self, computed: &compute::Cells<'_, '_>, searched: &TileSet) {
        let (shaded, reach) = (std::mem::take(&mut self.gentle), self.layer.pen.reach());
        let clusters = shaded.iter().filter(|cluster| searched.overlaps(cluster.around));
        let is_rim = |cell: &Cell| searched.overlaps(cell.grown(reach));
        let gentle = clusters.flat_map(|cluster| cluster.tiles.iter().map(|&(tile, _)| (tile, &cluster.test)));
        let gentle = Vec::from_iter(gentle.filter(|(tile, _)| is_rim(tile)));
        let search = |painter: &mut Self, (cell, test): (Cell, &Test<'_>)| {
            painter.search(&Term::Test(test.clone()).within(cell, painter.job.setting()), cell, false);
        };
        self.share_out(gentle.chunks(TILES_FOR_A_THREAD), |painter, tiles, _| {
            tiles.iter().for_each(|&tile| search(painter, tile))
        });
        self.share_out(computed.iter().copied().filter(|(cell, _)| is_rim(cell)), |painter, (cell, test), offer| {
            if cell.size() > RIM {
                cell.quarters().into_iter().filter(is_rim).for_each(|quarter| offer((quarter, test)));
            } else {
                search(painter, (cell, test));
            }
        });
    }

    /// For a tile that no shader draws.
    fn take_over(&mut self, term: &Term<'_>, tile: Cell) {
        let fill = self.search(term, tile, self.wanted.fill);
        self.searched.push((tile, fill));
    }

    fn search(&mut self, term: &Term<'_>, cell: Cell, fill: bool) -> Option<Box<Coverage>> {
        let fill = analysis::find(term, cell, Wanted { fill, ..self.wanted }, self.job.setting(), &mut self.pieces);
        self.pieces.drain(..).for_each(|piece| self.strokes.add(piece));
        fill
    }
}
