//! A document's rows as layers, for one view. Rows that have not changed are kept.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use glam::{DAffine2, DVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gpu::{Pipeline, Purpose};
use super::layer::{Layer, Shaded};
use super::sheet::CAPACITY;
use super::store::Store;
use super::{ColorScale, Compile, Gpu, Pen, compute, curves, field, shape, wgsl};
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

    /// Carries the window of an `earlier` canvas onto this one's.
    pub fn window_from(&self, earlier: &Self) -> DAffine2 {
        let (step, corners) =
            (self.chart.step(), [self, earlier].map(|canvas| canvas.chart.axes_from_pixel.translation));
        let scale = earlier.chart.step() / step;
        DAffine2::from_scale_angle_translation(
            scale,
            0.0,
            (corners[1] - corners[0]) / step + earlier.window.min * scale - self.window.min,
        )
    }

    pub fn setting<'a>(&self, effort: &'a Effort) -> Setting<'a> {
        Setting { picture: Cell { min: DVec2::ZERO, max: self.size }, pixels_per_point: self.pixels_per_point, effort }
    }
}

/// One row, drawn.
pub struct Drawing {
    pub(super) layers: Vec<Layer>,
    /// An earlier canvas than the picture's, while a slow row is still being drawn.
    pub canvas: Canvas,
    pub doubt: Option<Doubt>,
    /// What the driver said of a shader that it refused. The CPU drew in its place.
    pub shader_error: Option<String>,
    /// Whether more work may add to it.
    is_refining: bool,
}

impl Drawing {
    fn blank(canvas: Canvas, doubt: Option<Doubt>) -> Arc<Self> {
        Arc::new(Self { layers: Vec::new(), canvas, doubt, shader_error: None, is_refining: false })
    }

    pub fn color_scale(&self) -> Option<ColorScale> {
        self.layers.iter().find_map(|layer| layer.scale)
    }

    /// How many quads a compute shader baked.
    pub fn found_quads(&self) -> usize {
        self.layers.iter().map(|layer| layer.found.quads.len()).sum()
    }

    /// How many quads generated shaders draw.
    pub fn shaded_quads(&self) -> usize {
        self.layers.iter().flat_map(|layer| &layer.shaded).map(|batch| batch.quads.len()).sum()
    }
}

pub struct Picture {
    pub canvas: Canvas,
    /// Bottom first.
    pub rows: Vec<(Arc<Row>, Arc<Drawing>)>,
    /// The rows that a later pass will improve.
    pub unsettled: Vec<RowId>,
}

impl Picture {
    pub fn drawing(&self, id: RowId) -> Option<&Drawing> {
        self.rows.iter().find(|(row, _)| row.id == id).map(|(_, drawing)| &**drawing)
    }
}

/// The passes over a picture, in order. Each takes up only the rows that need it.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Leaves slow rows as they last were, so that they hold up no others.
    Sketch,
    Full,
    Thorough,
}

/// A row that takes longer than this is slow.
pub const SKETCH_TIME: Duration = Duration::from_millis(150);

/// The shader steps in one picture. It keeps a submission far below the system's watchdog.
const MAX_WORK: f64 = 8e9;

/// The last drawing of a row, and what it was made from.
#[derive(Clone)]
struct Kept {
    fingerprint: u64,
    row: Arc<Row>,
    drawing: Arc<Drawing>,
    is_slow: bool,
}

pub struct Studio {
    gpu: Arc<Gpu>,
    compile: Compile,
    kept: FxHashMap<RowId, Kept>,
    store: Store,
    pub cancelled: Arc<AtomicBool>,
    /// The GPU searches a function's crowded tiles if there are this many.
    pub least_crowd: Option<usize>,
}

impl Studio {
    pub fn new(gpu: Arc<Gpu>, compile: Compile) -> Self {
        let least_crowd = (gpu.is_strong() && compile != Compile::Never).then_some(compute::LEAST_TILES);
        Self {
            gpu,
            compile,
            kept: FxHashMap::default(),
            store: Store::default(),
            cancelled: Arc::default(),
            least_crowd,
        }
    }

    pub fn finished(&mut self, document: &Document, scene: &Scene, canvas: Canvas, deadline: Instant) -> Picture {
        let picture = self.draw(document, scene, canvas, Pass::Full, deadline);
        if picture.unsettled.is_empty() {
            picture
        } else {
            self.draw(document, scene, canvas, Pass::Thorough, deadline)
        }
    }

    pub fn draw(
        &mut self,
        document: &Document,
        scene: &Scene,
        canvas: Canvas,
        pass: Pass,
        deadline: Instant,
    ) -> Picture {
        let visible = document.rows.iter().filter(|row| !row.hidden).filter_map(|row| Some((row, scene.row(row.id)?)));
        let mut visible: Vec<(&Arc<Row>, &Reading)> =
            visible.filter(|(_, reading)| !reading.plots.is_empty()).collect();
        // Colour maps would hide whatever lay under them.
        visible.sort_by_key(|(row, reading)| {
            !matches!(reading.plots[0], Plot::Field(..)) || row.field.colors == ColorMap::None
        });
        let draw = |&(row, reading): &(&Arc<Row>, &Reading)| self.draw_row(row, reading, canvas, pass, deadline);
        // Even a single row moves to the pool, so that this thread is not woken between its stages.
        let drawn: Vec<(Kept, bool)> = rayon::scope(|_| visible.par_iter().map(draw).collect());

        let (mut picture, mut room) =
            (Picture { canvas, rows: Vec::new(), unsettled: Vec::new() }, DVec2::new(CAPACITY as f64, MAX_WORK));
        self.kept.clear();
        for ((mut kept, is_settled), (row, _)) in drawn.into_iter().zip(visible) {
            let layers = || kept.drawing.layers.iter();
            let left =
                room - DVec2::new(layers().map(Layer::size).sum::<usize>() as f64, layers().map(Layer::work).sum());
            if left.min_element() >= 0.0 {
                room = left;
            } else {
                kept.drawing = Drawing::blank(canvas, Some(Doubt::Unfinished));
            }
            picture.rows.push((row.clone(), kept.drawing.clone()));
            picture.unsettled.extend((!is_settled).then_some(row.id));
            self.kept.insert(row.id, kept);
        }
        self.store.trim();
        picture
    }

    /// The best drawing to be had in this pass, and whether it is final.
    fn draw_row(
        &self,
        row: &Arc<Row>,
        reading: &Reading,
        canvas: Canvas,
        pass: Pass,
        deadline: Instant,
    ) -> (Kept, bool) {
        let last = self.kept.get(&row.id).filter(|kept| kept.drawing.canvas.chart.log == canvas.chart.log).cloned();
        let last = last.unwrap_or_else(|| Kept {
            fingerprint: !reading.fingerprint,
            row: row.clone(),
            drawing: Drawing::blank(canvas, None),
            is_slow: false,
        });
        let is_current =
            last.fingerprint == reading.fingerprint && last.drawing.canvas == canvas && draws_alike(&last.row, row);
        if (is_current && !(last.drawing.is_refining && pass == Pass::Thorough))
            || (last.is_slow && pass == Pass::Sketch)
        {
            let is_settled = is_current && !last.drawing.is_refining;
            return (last, is_settled);
        }
        let (start, level) = (Instant::now(), if is_current { Effort::THOROUGH } else { Effort::QUICK });
        let effort = Effort::new(level, deadline, self.cancelled.clone());
        let drawing =
            Arc::new(Job { studio: self, canvas, effort: &effort, shader_error: OnceLock::new() }.draw(row, reading));
        if drawing.doubt == Some(Doubt::Unfinished) && (pass != Pass::Full || self.cancelled.load(Relaxed)) {
            return (Kept { is_slow: true, ..last }, is_current);
        }
        let is_slow = if is_current { last.is_slow } else { start.elapsed() > SKETCH_TIME };
        let is_settled = !drawing.is_refining;
        (Kept { fingerprint: reading.fingerprint, row: row.clone(), drawing, is_slow }, is_settled)
    }
}

/// Colour is applied later, by the shaders.
fn draws_alike(a: &Row, b: &Row) -> bool {
    let form = |style: Style| (style.width, style.dash, style.fill);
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

    pub fn least_crowd(&self) -> Option<usize> {
        self.studio.least_crowd
    }

    /// The pipeline for some functions, if there is one to use, and the numbers that it takes.
    pub fn shader(&self, tapes: &[&Tape], purpose: Purpose) -> Option<(Pipeline, Vec<f64>)> {
        let unshared = |tape: &Tape| wgsl::is_affordable(tape).then(|| tape.with_unshared_constants());
        let tapes: Vec<Tape> = tapes.iter().map(|tape| unshared(tape.rolled())).collect::<Option<_>>()?;
        let compiled = self.studio.gpu.generated(&tapes, purpose, self.studio.compile);
        let pipeline = compiled.map_err(|error| self.shader_error.set(error)).ok()??;
        Some((pipeline, tapes.into_iter().flat_map(|tape| tape.constants).collect()))
    }

    /// Gives the layer a batch for this function's shader, if there is one to use.
    pub fn add_shader(&self, layer: &mut Layer, tape: &Tape, purpose: Purpose) -> Option<usize> {
        let (area, cost) = ((self.canvas.window.max - self.canvas.window.min).element_product(), tape.rolled().cost());
        (purpose == Purpose::Edge || area * cost < 0.5 * MAX_WORK).then_some(())?;
        let (Pipeline::Render(pipeline), numbers) = self.shader(&[tape], purpose)? else { return None };
        layer.shaded.push(Shaded { pipeline, cost, numbers, quads: Vec::new() });
        Some(layer.shaded.len() - 1)
    }

    /// Nothing, if the device fails.
    pub fn on_gpu<T>(&self, work: impl FnOnce(&Gpu, &Store) -> Option<T>) -> Option<T> {
        let gpu = &self.studio.gpu;
        gpu.guarded(|| work(gpu, &self.studio.store)).map_err(|error| self.shader_error.set(error)).ok()?
    }

    fn draw(self, row: &Row, reading: &Reading) -> Drawing {
        let style = row.style;
        let wanted = Wanted { outline: style.width > 0.0, fill: style.fill > 0.0 };
        let mut layers: Vec<Layer> = reading
            .plots
            .par_iter()
            .filter_map(|plot| match plot {
                Plot::Shape(shape) if wanted.outline || wanted.fill => {
                    Some(shape::layer(shape, pen(row, plot, &self.canvas), wanted, &self))
                }
                Plot::Field(tape, mask) => {
                    Some(field::layer(tape, mask, row.field, pen(row, plot, &self.canvas), &self))
                }
                _ => None,
            })
            .collect();

        let curves: Vec<&Plot> = reading
            .plots
            .iter()
            .filter(|plot| wanted.outline && matches!(plot, Plot::Path(_) | Plot::Flow(..)))
            .collect();
        layers.extend(curves.first().map(|first| curves::layer(row, &curves, pen(row, first, &self.canvas), &self)));
        let (canvas, doubt) = (self.canvas, self.effort.doubt());
        let is_refining = doubt == Some(Doubt::Detail) && self.effort.level < Effort::THOROUGH;
        Drawing { layers, canvas, doubt, shader_error: self.shader_error.into_inner(), is_refining }
    }
}

/// Contours and arrows are many, so they are drawn finer than a curve.
fn pen(row: &Row, plot: &Plot, canvas: &Canvas) -> Pen {
    match plot {
        Plot::Field(..) if row.field.colors == ColorMap::None => Pen::new(0.6 * row.style.width, Dash::Solid, canvas),
        Plot::Field(..) => Pen::new(0.4 * row.style.width, Dash::Solid, canvas),
        Plot::Flow(..) => Pen::new(0.55 * row.style.width, Dash::Solid, canvas),
        _ => Pen { fill: row.style.fill, ..Pen::new(row.style.width, row.style.dash, canvas) },
    }
}

/// The lines that a plot draws, and what with. Fields have none: their contours are shaded.
pub fn outline(row: &Row, plot: &Plot, canvas: &Canvas, effort: &Effort) -> (Pen, Vec<Piece>) {
    let (pen, setting) = (pen(row, plot, canvas), canvas.setting(effort));
    let window = canvas.window.grown(pen.reach());
    let solid = |ends: [DVec2; 2]| Piece { ends, dashed: false };
    let pieces = match plot {
        Plot::Shape(shape) => analysis::outline_of(&Term::new(shape, canvas.chart, true, setting), window, setting),
        Plot::Path(path) => analysis::follow(path, &canvas.chart, window, effort)
            .into_iter()
            .map(|chord| solid(chord.map(|end| end.pixel)))
            .collect(),
        Plot::Flow(tapes, mask) => {
            let flow = analysis::Flow { tapes, mask, chart: canvas.chart, setting };
            flow.arrows(window)
                .into_iter()
                .chain(row.streamlines.iter().flat_map(|&seed| flow.streamline(seed.into())))
                .map(solid)
                .collect()
        }
        Plot::Field(..) | Plot::Point(_) => Vec::new(),
    };
    (pen, pieces)
}
