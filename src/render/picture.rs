//! A document's rows as layers, for one view. Rows that have not changed are kept.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gpu::Purpose;
use super::layer::{Layer, Shaded};
use super::sheet::CAPACITY;
use super::stroke::{Ground, stroke};
use super::{ColorScale, Compile, Gpu, Pen, field, shape};
use crate::analysis::{self, Cell, Chart, Doubt, Effort, Piece, Setting, Term, Wanted};
use crate::document::{ColorMap, Dash, Document, Row, RowId, Style};
use crate::math::Tape;
use crate::scene::{Plot, Reading, Scene};

/// A picture's pixels, and the part of them to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    pub chart: Chart,
    pub size: DVec2,
    /// Its top left is a multiple of the tile size.
    pub window: Cell,
    pub pixels_per_point: f64,
}

impl Canvas {
    pub fn new(chart: Chart, size: DVec2, pixels_per_point: f64) -> Self {
        Self { chart, size, window: Cell { min: DVec2::ZERO, max: size }, pixels_per_point }
    }

    pub fn setting<'a>(&self, effort: &'a Effort) -> Setting<'a> {
        Setting { picture: Cell { min: DVec2::ZERO, max: self.size }, pixels_per_point: self.pixels_per_point, effort }
    }
}

/// One row, drawn.
pub struct Drawing {
    pub(super) layers: Vec<Layer>,
    pub doubt: Option<Doubt>,
    /// What the driver said of a shader that it refused. The CPU drew in its place.
    pub shader_error: Option<String>,
    level: usize,
}

impl Drawing {
    pub fn color_scale(&self) -> Option<ColorScale> {
        self.layers.iter().find_map(|layer| layer.scale)
    }

    /// Whether more work may add to it.
    pub fn is_refining(&self) -> bool {
        self.doubt == Some(Doubt::Detail) && self.level < Effort::THOROUGH
    }

    /// How many quads generated shaders draw.
    pub fn shaded_quads(&self) -> usize {
        self.layers.iter().flat_map(|layer| &layer.shaded).map(|batch| batch.quads.len()).sum()
    }
}

#[derive(Clone)]
pub struct Picture {
    pub canvas: Canvas,
    /// Bottom first.
    pub rows: Vec<(Arc<Row>, Arc<Drawing>)>,
}

impl Picture {
    pub fn drawing(&self, id: RowId) -> Option<&Drawing> {
        self.rows.iter().find(|(row, _)| row.id == id).map(|(_, drawing)| &**drawing)
    }

    pub fn is_refining(&self) -> bool {
        self.rows.iter().any(|(_, drawing)| drawing.is_refining())
    }
}

pub struct Studio {
    gpu: Arc<Gpu>,
    compile: Compile,
    canvas: Option<Canvas>,
    kept: FxHashMap<RowId, (u64, Arc<Row>, Arc<Drawing>)>,
    pub cancelled: Arc<AtomicBool>,
}

impl Studio {
    pub fn new(gpu: Arc<Gpu>, compile: Compile) -> Self {
        Self { gpu, compile, canvas: None, kept: FxHashMap::default(), cancelled: Arc::default() }
    }

    /// Draws, then works harder on the rows that need it.
    pub fn finished(&mut self, document: &Document, scene: &Scene, canvas: Canvas, deadline: Instant) -> Picture {
        let picture = self.draw(document, scene, canvas, Effort::QUICK, deadline);
        if picture.is_refining() { self.draw(document, scene, canvas, Effort::THOROUGH, deadline) } else { picture }
    }

    pub fn draw(&mut self, document: &Document, scene: &Scene, canvas: Canvas, level: usize, deadline: Instant) -> Picture {
        if self.canvas.replace(canvas) != Some(canvas) {
            self.kept.clear();
        }
        let visible = document.rows.iter().filter(|row| !row.hidden).filter_map(|row| Some((row, scene.row(row.id)?)));
        let mut visible: Vec<(&Arc<Row>, &Reading)> = visible.filter(|(_, reading)| !reading.plots.is_empty()).collect();
        // Colour maps would hide whatever lay under them.
        visible.sort_by_key(|(row, reading)| !matches!(reading.plots[0], Plot::Field(..)) || row.field.colors == ColorMap::None);
        let drawings: Vec<Arc<Drawing>> = visible.par_iter().map(|&(row, reading)| {
            let kept = self.kept.get(&row.id).filter(|(fingerprint, old, _)| *fingerprint == reading.fingerprint && draws_alike(old, row));
            match kept.map(|(.., drawing)| drawing).filter(|kept| kept.doubt != Some(Doubt::Unfinished)) {
                Some(kept) if !kept.is_refining() || level <= kept.level => kept.clone(),
                kept => {
                    let effort = Effort::new(level, deadline, self.cancelled.clone());
                    let fresh = Job { studio: self, canvas, effort: &effort, shader_error: OnceLock::new() }.draw(row, reading);
                    kept.filter(|_| fresh.doubt == Some(Doubt::Unfinished)).cloned().unwrap_or(Arc::new(fresh))
                }
            }
        }).collect();

        let mut room = CAPACITY;
        let within_room = |drawing: Arc<Drawing>| match room.checked_sub(drawing.layers.iter().map(Layer::size).sum()) {
            Some(left) => {
                room = left;
                drawing
            }
            None => Arc::new(Drawing { layers: Vec::new(), doubt: Some(Doubt::Unfinished), shader_error: None, level }),
        };
        let rows: Vec<_> = visible.iter().map(|(row, _)| Arc::clone(row)).zip(drawings.into_iter().map(within_room)).collect();
        self.kept = rows.iter().zip(&visible).map(|((row, drawing), (_, reading))| (row.id, (reading.fingerprint, row.clone(), drawing.clone()))).collect();
        Picture { canvas, rows }
    }
}

/// Colour and opacity are applied later, by the shaders.
fn draws_alike(a: &Row, b: &Row) -> bool {
    let form = |style: Style| (style.width, style.dash, style.fill > 0.0);
    form(a.style) == form(b.style) && a.field == b.field && a.streamlines == b.streamlines
}

/// The drawing of one row.
pub struct Job<'a> {
    studio: &'a Studio,
    pub canvas: Canvas,
    effort: &'a Effort,
    shader_error: OnceLock<String>,
}

impl Job<'_> {
    pub fn setting(&self) -> Setting<'_> {
        self.canvas.setting(self.effort)
    }

    pub fn may_shade(&self) -> bool {
        self.studio.compile != Compile::Never
    }

    /// Gives the layer a batch for this function's shader, if there is one to use.
    pub fn add_shader(&self, layer: &mut Layer, tape: &Tape, purpose: Purpose) -> Option<usize> {
        let pipeline = self.studio.gpu.generated(tape, purpose, self.studio.compile).map_err(|error| self.shader_error.set(error)).ok()??;
        layer.shaded.push(Shaded { pipeline, numbers: tape.constants.clone(), quads: Vec::new() });
        Some(layer.shaded.len() - 1)
    }

    fn draw(self, row: &Row, reading: &Reading) -> Drawing {
        let (style, window) = (row.style, self.canvas.window);
        let wanted = Wanted { outline: style.width > 0.0, fill: style.fill > 0.0 };
        let mut layers: Vec<Layer> = reading.plots.par_iter().filter_map(|plot| match plot {
            Plot::Shape(shape) if wanted.outline || wanted.fill => Some(shape::layer(shape, pen(row, plot, &self.canvas), wanted, &self)),
            Plot::Field(tape, mask) => Some(field::layer(tape, mask, row.field, pen(row, plot, &self.canvas), &self)),
            _ => None,
        }).collect();

        // The curves of a family share one layer.
        let curves: Vec<&Plot> = reading.plots.iter().filter(|plot| wanted.outline && matches!(plot, Plot::Path(_) | Plot::Flow(..))).collect();
        if let Some(first) = curves.first() {
            let mut layer = Layer::new(window, pen(row, first, &self.canvas));
            let pieces: Vec<Piece> = curves.par_iter().flat_map_iter(|plot| outline(row, plot, &self.canvas, self.effort).1).collect();
            stroke(&mut layer, window, &pieces, |_| Ground::Bare);
            layers.push(layer);
        }
        Drawing { layers, doubt: self.effort.doubt(), shader_error: self.shader_error.into_inner(), level: self.effort.level }
    }
}

/// Contours and arrows are many, so they are drawn finer than a curve.
fn pen(row: &Row, plot: &Plot, canvas: &Canvas) -> Pen {
    match plot {
        Plot::Field(..) if row.field.colors == ColorMap::None => Pen::new(0.6 * row.style.width, Dash::Solid, canvas),
        Plot::Field(..) => Pen::new(0.4 * row.style.width, Dash::Solid, canvas),
        Plot::Flow(..) => Pen::new(0.55 * row.style.width, Dash::Solid, canvas),
        _ => Pen::new(row.style.width, row.style.dash, canvas),
    }
}

/// The lines that a plot draws, and what with. Fields have none: their contours are shaded.
pub fn outline(row: &Row, plot: &Plot, canvas: &Canvas, effort: &Effort) -> (Pen, Vec<Piece>) {
    let (pen, setting) = (pen(row, plot, canvas), canvas.setting(effort));
    let window = canvas.window.grown(pen.reach());
    let solid = |ends: [DVec2; 2]| Piece { ends, dashed: false };
    let pieces = match plot {
        Plot::Shape(shape) => analysis::outline_of(&Term::new(shape, canvas.chart, setting), window, setting),
        Plot::Path(path) => analysis::follow(path, &canvas.chart, window, effort).into_iter().map(|chord| solid(chord.map(|end| end.pixel))).collect(),
        Plot::Flow(tapes, mask) => {
            let flow = analysis::Flow { tapes, mask, chart: canvas.chart, setting };
            flow.arrows(window).into_iter().chain(row.streamlines.iter().flat_map(|&seed| flow.streamline(seed.into()))).map(solid).collect()
        }
        Plot::Field(..) | Plot::Point(_) => Vec::new(),
    };
    (pen, pieces)
}
