//! The graph as a whole: grid, axes, plots, points and labels. The window and every export draw it with this code.

mod axes;
mod fonts;
mod label;
mod marks;
mod plots;
mod ticks;

use std::ops::RangeInclusive;

use egui::{Color32, Pos2, Rect, Shape, Ui};
use egui_plot::{GridInput, GridMark, Plot, PlotBounds, PlotGeometry, PlotItem, PlotItemBase, PlotTransform};
use glam::DVec2;

use crate::analysis::Chart;
use crate::document::{Color, Document, Grid, View};
use crate::render::Picture;
use crate::scene::Scene;
pub use fonts::{TEXT_FONT, bold_font, install_fonts, math_font};
pub use label::Label;
pub use marks::top_color_scale;
pub use plots::{Easel, Plots};
pub use ticks::pretty;

pub struct Inks {
    pub paper: Color32,
    pub ink: Color32,
    pub axis: Color32,
}

impl Inks {
    pub fn new(dark: bool) -> Self {
        let [paper, ink, axis] =
            if dark { [0x14161b, 0xc9ced8, 0x8f97a5] } else { [0xffffff, 0x3a404c, 0x4a505c] }.map(rgb);
        Self { paper, ink, axis }
    }
}

pub const fn rgb(hex: u32) -> Color32 {
    let [_, r, g, b] = hex.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

pub fn color32(color: Color, dark: bool) -> Color32 {
    let [r, g, b] = color.shown(dark).0;
    Color32::from_rgb(r, g, b)
}

/// A view, laid over a rectangle of the screen.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub rect: Rect,
    /// Exactly what is visible.
    pub view: View,
    pub log: [bool; 2],
}

impl Frame {
    fn of(transform: &PlotTransform, log: [bool; 2]) -> Self {
        let (rect, bounds) = (*transform.frame(), transform.bounds());
        Self { rect, view: View::exactly(bounds.min().into(), bounds.max().into(), size_of(rect)), log }
    }

    pub fn size(&self) -> DVec2 {
        size_of(self.rect)
    }

    /// With one pixel to the point.
    pub fn chart(&self) -> Chart {
        Chart::new(self.view, self.log, self.size())
    }

    pub fn pixel(&self, position: Pos2) -> DVec2 {
        DVec2::new((position.x - self.rect.min.x).into(), (position.y - self.rect.min.y).into())
    }

    pub fn position(&self, pixel: DVec2) -> Pos2 {
        self.rect.min + egui::vec2(pixel.x as f32, pixel.y as f32)
    }

    /// Where a point of the plane is, if it is in sight.
    pub fn sighted(&self, point: DVec2) -> Option<Pos2> {
        Some(self.position(self.chart().pixel(point))).filter(|&position| self.rect.expand(8.0).contains(position))
    }

    /// The screen coordinate of a place on an axis.
    fn along(&self, axis: usize, place: f64) -> f32 {
        let pixel_from_axes = self.chart().axes_from_pixel;
        self.rect.min[axis] + ((place - pixel_from_axes.translation[axis]) / self.chart().step()[axis]) as f32
    }
}

pub fn size_of(rect: Rect) -> DVec2 {
    DVec2::new(rect.width().into(), rect.height().into())
}

pub struct Figure<'a> {
    pub document: &'a Document,
    pub scene: &'a Scene,
    pub dark: bool,
    /// Plots alone.
    pub bare: bool,
}

impl Figure<'_> {
    /// Fills `ui` with the grid, the axes and `plots`. The frame comes after this pass's pan, and
    /// `plots` is asked for that very frame, so the graph cannot lag the grid.
    pub fn show(
        &self,
        ui: &mut Ui,
        view: View,
        may_pan: bool,
        plots: impl Fn(Frame) -> Shape,
    ) -> (Frame, egui::Response) {
        let (axes, inks, size) = (&self.document.axes, Inks::new(self.dark), ui.available_size());
        let view = view.fitted(size_of(Rect::from_min_size(Pos2::ZERO, size)));
        // egui_plot draws a line as strongly as its step is long.
        let spacer = |axis: &crate::document::Axis| {
            let axis = axis.clone();
            move |input: GridInput| {
                let ticks = ticks::ticks([input.bounds.0, input.bounds.1], input.base_step_size, &axis);
                let mark = |value: f64, strength: f64| GridMark {
                    value,
                    step_size: input.base_step_size * (1.0 + 100.0 * strength),
                };
                let minor = ticks.minor.iter().map(|&place| mark(place, axes::MINOR_STRENGTH));
                minor.chain(ticks.major.iter().map(|(place, _)| mark(*place, axes::MAJOR_STRENGTH))).collect()
            }
        };
        let shapes = |frame: Frame| {
            let lines = if self.bare { Vec::new() } else { axes::lines(frame, axes, &inks) };
            lines.into_iter().chain([plots(frame)]).collect()
        };
        let response = Plot::new("graph")
            .min_size(egui::Vec2::splat(1.0))
            .show_background(false)
            .show_axes(false)
            .show_x(false)
            .show_y(false)
            .show_grid(
                !self.bare && (axes.grid == Grid::Square || (axes.grid == Grid::Polar && axes.log() != [false; 2])),
            )
            .grid_spacing(1.0..=101.0)
            .grid_fade(1.0)
            .grid_color(inks.ink)
            .x_grid_spacer(spacer(&axes.x))
            .y_grid_spacer(spacer(&axes.y))
            .allow_drag(may_pan)
            .allow_boxed_zoom(may_pan)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_double_click_reset(false)
            .show(ui, |plot| {
                plot.set_plot_bounds(PlotBounds::from_min_max(view.min().into(), view.max().into()));
                plot.add(Item { base: PlotItemBase::new("plots".into()), log: axes.log(), shapes: &shapes });
            });
        (Frame::of(&response.transform, axes.log()), response.response)
    }

    /// Paints the points and colour bars that lie over the plots, and returns the text to go over those.
    pub fn overlay(&self, painter: &egui::Painter, frame: Frame, picture: Option<&Picture>) -> Vec<Label> {
        let inks = Inks::new(self.dark);
        let mut labels = if self.bare { Vec::new() } else { axes::labels(painter, frame, self.document, &inks) };
        if !self.bare && picture.and_then(top_color_scale).is_some() {
            // A colour map has covered them.
            painter.extend(axes::cross(frame, &self.document.axes, &Inks { axis: rgb(0x5c6370), ..inks }));
        }
        marks::points(self, painter, frame, &mut labels);
        if let Some(picture) = picture.filter(|_| !self.bare) {
            marks::color_bars(painter, frame, picture, &inks, &mut labels);
        }
        labels
    }
}

struct Item<'a> {
    base: PlotItemBase,
    log: [bool; 2],
    shapes: &'a dyn Fn(Frame) -> Vec<Shape>,
}

impl PlotItem for Item<'_> {
    fn shapes(&self, _: &Ui, transform: &PlotTransform, shapes: &mut Vec<Shape>) {
        shapes.extend((self.shapes)(Frame::of(transform, self.log)));
    }

    fn initialize(&mut self, _: RangeInclusive<f64>) {}

    fn color(&self) -> Color32 {
        Color32::TRANSPARENT
    }

    fn geometry(&self) -> PlotGeometry<'_> {
        PlotGeometry::None
    }

    fn bounds(&self) -> PlotBounds {
        PlotBounds::NOTHING
    }

    fn base(&self) -> &PlotItemBase {
        &self.base
    }

    fn base_mut(&mut self) -> &mut PlotItemBase {
        &mut self.base
    }
}
