//! Reading, drawing and exploring, each on its own thread, so that none can stall a frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use glam::DVec2;
use rayon::prelude::*;

use super::worker::Worker;
use crate::analysis::{self, Curve, Effort, Feature, TIME_LIMIT};
use crate::document::{Document, RowId, View};
use crate::figure::Frame;
use crate::render::{Canvas, Compile, Gpu, Pass, Picture, SKETCH_TIME, Studio};
use crate::scene::Scene;

/// How long a frame waits for the scene, and for the picture. Most answers come in time to be shown at once.
const PATIENCE: Duration = Duration::from_millis(2);
const EXPLORING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
struct Order {
    document: Document,
    /// Absent for a preview, which is read on the spot.
    scene: Option<Arc<Scene>>,
    canvas: Canvas,
    cancelled: Arc<AtomicBool>,
}

/// What the curves in sight offer to the pointer.
#[derive(Clone)]
pub struct Atlas {
    scene: Arc<Scene>,
    frame: Frame,
    rows: Vec<RowId>,
    selected: Option<RowId>,
    pub curves: Arc<[Curve]>,
    pub features: Vec<Feature>,
}

impl Atlas {
    fn has_curves_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && self.frame == other.frame && self.rows == other.rows
    }
}

pub struct Engine {
    pub scene: Arc<Scene>,
    pub picture: Option<Arc<Picture>>,
    atlas: Option<Atlas>,
    gpu: Arc<Gpu>,
    context: egui::Context,
    reader: Worker<Document, Scene>,
    painter: Worker<Order, Picture>,
    explorer: Worker<(Atlas, Arc<AtomicBool>), Atlas>,
    fitter: Worker<(Document, Arc<Scene>, Frame), Option<View>>,
    read: Option<Document>,
    ordered: Option<Order>,
    explored: Option<(Atlas, Arc<AtomicBool>)>,
}

impl Engine {
    pub fn new(context: &egui::Context, gpu: Arc<Gpu>) -> Self {
        let (mut studio, mut last) = (Studio::new(gpu.clone(), Compile::InBackground), None);
        Self {
            scene: Arc::default(),
            picture: None,
            atlas: None,
            gpu,
            context: context.clone(),
            reader: Worker::spawn(context, |document, reply| reply(Scene::of(&document))),
            painter: Worker::spawn(context, move |order, reply| paint(&mut studio, order, reply)),
            explorer: Worker::spawn(context, move |(wanted, cancelled), reply| {
                explore(wanted, &mut last, cancelled, reply)
            }),
            fitter: Worker::spawn(context, |(document, scene, frame): (Document, Arc<Scene>, Frame), reply| {
                let readings = document.rows.iter().filter(|row| !row.hidden).filter_map(|row| scene.row(row.id));
                reply(analysis::fit(
                    readings.flat_map(|reading| reading.plots.iter()),
                    frame.view,
                    frame.log,
                    frame.size(),
                ));
            }),
            read: None,
            ordered: None,
            explored: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.reader.is_busy() || self.painter.is_busy() || self.explorer.is_busy() || self.fitter.is_busy()
    }

    pub fn has_drawn(&self) -> bool {
        let is_current = |order: &Order| order.scene.as_ref().is_none_or(|scene| Arc::ptr_eq(scene, &self.scene));
        self.reader.has_answered()
            && self.ordered.as_ref().is_some_and(is_current)
            && self.painter.has_answered()
            && self.picture.as_ref().is_some_and(|picture| picture.unsettled.is_empty())
    }

    /// Brings the scene up to date with the document, now or in a later frame.
    pub fn read(&mut self, document: &Document) {
        let reads_alike = |old: &Document| {
            let same = |(a, b): (&Arc<crate::document::Row>, &Arc<crate::document::Row>)| {
                Arc::ptr_eq(a, b) || (a.id == b.id && a.text == b.text)
            };
            old.degrees == document.degrees
                && old.rows.len() == document.rows.len()
                && old.rows.iter().zip(&document.rows).all(same)
        };
        let is_new = !self.read.as_ref().is_some_and(reads_alike);
        if is_new {
            self.read = Some(document.clone());
            self.reader.ask(document.clone());
        }
        if let Some(scene) = self.reader.take(if is_new { PATIENCE } else { Duration::ZERO }) {
            // Freeing a large scene takes a while too.
            let old = std::mem::replace(&mut self.scene, Arc::new(scene));
            rayon::spawn(move || drop(old));
        }
    }

    /// The best picture there is for this canvas. An animation lets a slow frame finish; anything else calls it off.
    pub fn paint(
        &mut self,
        document: &Document,
        is_preview: bool,
        is_animating: bool,
        canvas: Canvas,
    ) -> Option<Arc<Picture>> {
        let scene = (!is_preview).then(|| self.scene.clone());
        let address = |scene: &Option<Arc<Scene>>| scene.as_ref().map(Arc::as_ptr);
        let is_new = !self.ordered.as_ref().is_some_and(|old| {
            old.canvas == canvas && address(&old.scene) == address(&scene) && old.document.rows == document.rows
        });
        if is_new {
            let mut cancelled = Arc::<AtomicBool>::default();
            match self.ordered.take() {
                Some(old) if is_animating && old.canvas == canvas => cancelled = old.cancelled,
                Some(old) => old.cancelled.store(true, Relaxed),
                None => {}
            }
            let order = Order { document: document.clone(), scene, canvas, cancelled };
            self.painter.ask(order.clone());
            self.ordered = Some(order);
        }
        let (patience, context) = (if is_new { PATIENCE } else { Duration::ZERO }, self.context.clone());
        if let Some(picture) = self.gpu.gate.open_for(|| self.painter.take(patience), move || context.request_repaint())
        {
            self.picture = Some(Arc::new(picture));
        }
        self.picture.clone().filter(|picture| picture.canvas.chart.log == canvas.chart.log)
    }

    /// The curves of this very scene and frame, once they are known. Work starts only when things are `at_rest`.
    pub fn explore(
        &mut self,
        document: &Document,
        frame: Frame,
        selected: Option<RowId>,
        at_rest: bool,
    ) -> Option<&Atlas> {
        let rows = document.rows.iter().filter(|row| !row.hidden).map(|row| row.id).collect();
        let wanted =
            Atlas { scene: self.scene.clone(), frame, rows, selected, curves: Arc::new([]), features: Vec::new() };
        if let Some((_, cancelled)) =
            self.explored.take_if(|(old, _)| !old.has_curves_of(&wanted) || old.selected != selected)
        {
            cancelled.store(true, Relaxed);
        }
        if self.explored.is_none() && at_rest && self.painter.has_answered() && self.reader.has_answered() {
            let question = (wanted.clone(), Arc::default());
            self.explorer.ask(question.clone());
            self.explored = Some(question);
        }
        self.atlas = self.explorer.take(Duration::ZERO).or(self.atlas.take());
        self.atlas.as_mut().filter(|atlas| atlas.has_curves_of(&wanted)).map(|atlas| {
            atlas.features.retain(|_| atlas.selected == selected);
            &*atlas
        })
    }

    pub fn start_fit(&mut self, document: &Document, frame: Frame) {
        self.fitter.ask((document.clone(), self.scene.clone(), frame));
    }

    /// The outcome of `start_fit`, once: a view, or none if there is nothing to fit.
    pub fn fitted(&mut self) -> Option<Option<View>> {
        self.fitter.take(Duration::ZERO)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let flags = self.ordered.iter().map(|order| &order.cancelled).chain(self.explored.iter().map(|(_, flag)| flag));
        flags.for_each(|flag| flag.store(true, Relaxed));
    }
}

fn paint(studio: &mut Studio, Order { document, scene, canvas, cancelled }: Order, reply: &dyn Fn(Picture)) {
    let scene = scene.unwrap_or_else(|| Arc::new(Scene::of(&document)));
    // A sketch is never called off, so that the picture keeps up with a moving hand.
    for (pass, time, flag) in [
        (Pass::Sketch, SKETCH_TIME, Arc::default()),
        (Pass::Full, TIME_LIMIT, cancelled.clone()),
        (Pass::Thorough, TIME_LIMIT, cancelled.clone()),
    ] {
        studio.cancelled = flag;
        let picture = studio.draw(&document, &scene, canvas, pass, Instant::now() + time);
        let is_done = picture.unsettled.is_empty();
        reply(picture);
        if is_done || cancelled.load(Relaxed) {
            return;
        }
    }
}

fn explore(mut atlas: Atlas, last: &mut Option<Atlas>, cancelled: Arc<AtomicBool>, reply: &dyn Fn(Atlas)) {
    let effort = || Effort::new(Effort::QUICK, Instant::now() + EXPLORING_TIME, cancelled.clone());
    atlas.curves = match last.take().filter(|last| last.has_curves_of(&atlas)) {
        Some(last) => last.curves,
        None => {
            let (canvas, effort) =
                (Canvas::new(atlas.frame.chart(), atlas.frame.size().max(DVec2::ONE), 1.0), effort());
            let readings = atlas.rows.iter().filter_map(|&id| atlas.scene.row(id));
            let plots: Vec<_> =
                readings.flat_map(|reading| (0..reading.plots.len()).map(move |index| (reading, index))).collect();
            let curve = |&(reading, index): &(&crate::scene::Reading, usize)| {
                Curve::new(reading.id, &reading.plots, index, canvas.chart, canvas.setting(&effort))
            };
            plots.par_iter().map(curve).collect::<Vec<_>>().into()
        }
    };
    if cancelled.load(Relaxed) {
        return;
    }
    *last = Some(atlas.clone());
    atlas.features = atlas.selected.map_or(Vec::new(), |row| analysis::features(row, &atlas.curves, &effort()));
    reply(atlas);
}
