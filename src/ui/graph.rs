//! The graph in the window: moving the view, dragging points, and the buttons over it.

use std::cell::RefCell;
use std::sync::Arc;

use egui::emath::GuiRounding;
use egui::{Align2, Area, CursorIcon, Id, Key, PointerButton, Rect, Response, Sense, Shape, Stroke, Ui, vec2};
use glam::DVec2;

use super::axes_menu;
use super::combine::Combiner;
use super::commands::Command;
use super::engine::Engine;
use super::focus::arrows;
use super::state::{Shown, State};
use super::theme::icon;
use super::trace::Tracer;
use super::widgets::{card, control, icon_button, settings_menu};
use crate::analysis::Chart;
use crate::document::{Document, Edit, Row, View};
use crate::figure::{Easel, Figure, Frame, Inks, Plots, color32, size_of};
use crate::render::{Canvas, Gpu};
use crate::scene::{Handle, Literal};

/// The zoom for each point of wheel or drag.
const ZOOM_RATE: f64 = 1.0 / 220.0;
const MAX_HANDLES: usize = 400;

pub struct Graph {
    gpu: Arc<Gpu>,
    /// Given up while drawing is paused, since it may hold what the device refused.
    easel: Option<Arc<Easel>>,
    /// As last shown.
    pub frame: Option<Frame>,
    tracer: Tracer,
    combiner: Combiner,
    wants_focus: bool,
    /// The handle being dragged as it was when seized, with the texts that its numbers stand in.
    seized: Option<(Handle, [String; 2])>,
    /// The axis that a Shift-drag is stretching.
    stretching: Option<usize>,
}

impl Graph {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            gpu,
            easel: None,
            frame: None,
            tracer: Tracer::default(),
            combiner: Combiner::default(),
            wants_focus: false,
            seized: None,
            stretching: None,
        }
    }

    pub fn take_focus(&mut self) {
        self.wants_focus = true;
    }

    /// Returns the view after this frame's gestures.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        engine: &mut Engine,
        is_paused: bool,
        state: &mut State,
    ) -> View {
        let (scale, dark) = (ui.pixels_per_point(), ui.visuals().dark_mode);
        let rect = ui.available_rect_before_wrap().intersect(ui.ctx().content_rect()).round_to_pixels(scale);
        if rect.width() < 2.0 || rect.height() < 2.0 {
            return document.view;
        }
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
        ui.set_clip_rect(rect);
        let mut view = self.zoomed(ui, rect, document.view);

        self.easel = (!is_paused).then(|| self.easel.take().unwrap_or_else(|| Easel::new(self.gpu.clone())));
        let scene = engine.scene.clone();
        let figure = Figure { document, scene: &scene, dark, bare: false };
        let (preview, shared) = (self.combiner.preview(), RefCell::new(&mut *engine));
        let plots = |frame: Frame| {
            let size = (frame.size() * f64::from(scale)).round();
            let canvas = Canvas::new(Chart::new(frame.view, frame.log, size), size, scale.into());
            let Some(easel) = self.easel.clone() else { return Shape::Noop };
            let (document, is_animating) = (preview.unwrap_or(document), !state.playing.is_empty());
            let picture = shared.borrow_mut().paint(document, preview.is_some(), is_animating, canvas);
            picture.map_or(Shape::Noop, |picture| Plots { easel, picture, dark, canvas }.callback(frame.rect).into())
        };
        let (frame, response) = figure.show(ui, view, self.stretching.is_none(), plots);
        let response = response.accessible_name("Graph");
        if response.drag_stopped_by(PointerButton::Secondary) {
            view = Some(frame.view).filter(|boxed| boxed.is_usable()).unwrap_or(view);
        } else if response.dragged() {
            view = view.panned(frame.view.centre() - view.fitted(frame.size()).centre());
        }
        self.frame = Some(frame);

        let picture = engine.picture.clone();
        for label in figure.overlay(ui.painter(), frame, picture.as_deref()) {
            label.paint(ui.painter(), Inks::new(dark).paper);
        }
        let shown = Shown { document, scene: &scene, picture: picture.as_deref() };
        if std::mem::take(&mut self.wants_focus) || response.clicked() || response.drag_started() {
            response.request_focus();
        }
        let is_moving = view != document.view || ui.ctx().dragged_id().is_some() || !state.playing.is_empty();
        let atlas = engine.explore(document, frame, state.selected.last().copied(), !is_moving && !is_paused);
        if view != document.view {
            ui.ctx().request_repaint();
        }
        let is_tracing = self.tracer.show(ui, &response, frame, atlas.filter(|_| preview.is_none()), shown, state);
        if response.has_focus() {
            view = keys(ui, &response, frame, view, is_tracing, state);
        }
        self.combiner.show(ui, rect, shown, state);
        self.handles(ui, frame, shown, state);
        buttons(ui, frame, document, state);
        view
    }

    /// The view after the wheel, a pinch or a Shift-drag.
    fn zoomed(&mut self, ui: &Ui, rect: Rect, view: View) -> View {
        let frame = Frame { rect, view: view.fitted(size_of(rect)), log: [false; 2] };
        let place = |position: egui::Pos2| frame.chart().point(frame.pixel(position));
        let (is_over, pointer) = (ui.rect_contains_pointer(rect), ui.input(|input| input.pointer.clone()));
        let (modifiers, wheel, pinch) =
            ui.input(|input| (input.modifiers, input.smooth_scroll_delta, input.zoom_delta()));
        if let Some(start) = pointer.press_origin().filter(|_| pointer.primary_pressed() && is_over && modifiers.shift)
        {
            let from_axes =
                (frame.pixel(start) - frame.chart().pixel(DVec2::ZERO).clamp(DVec2::ZERO, frame.size())).abs();
            self.stretching = Some(usize::from(from_axes.x < from_axes.y));
        }
        self.stretching.take_if(|_| !pointer.primary_down());

        let zoom = |points: f32| (f64::from(points) * ZOOM_RATE).exp();
        let along = |axis: usize, factor: f64| DVec2::ONE + DVec2::AXES[axis] * (factor - 1.0);
        match (self.stretching, pointer.hover_pos().filter(|_| is_over)) {
            (Some(axis), _) if pointer.is_decidedly_dragging() => {
                let pivot = DVec2::select(
                    frame.view.min().cmplt(DVec2::ZERO) & frame.view.max().cmpgt(DVec2::ZERO),
                    DVec2::ZERO,
                    view.centre(),
                );
                let outward = (frame.pixel(pointer.press_origin().unwrap_or_default()) - frame.chart().pixel(pivot))
                    [axis]
                    .signum() as f32;
                frame.view.zoomed(along(axis, zoom(pointer.delta()[axis] * outward)), pivot)
            }
            (None, Some(position)) if wheel != egui::Vec2::ZERO && (modifiers.shift || modifiers.alt) => {
                frame.view.zoomed(along(usize::from(modifiers.alt), zoom(wheel.x + wheel.y)), place(position))
            }
            (None, Some(position)) => view.zoomed(DVec2::splat(zoom(wheel.y) * f64::from(pinch)), place(position)),
            _ => view,
        }
    }

    fn handles(&mut self, ui: &Ui, frame: Frame, shown: Shown<'_>, state: &mut State) {
        let dark = ui.visuals().dark_mode;
        // A shape's handles would clutter the picture unless it is selected.
        let shows = |row: &Row, is_shape: bool| state.selected.contains(&row.id) || (!row.hidden && !is_shape);
        let rows = shown
            .document
            .rows
            .iter()
            .enumerate()
            .filter_map(|(index, row)| Some((index, row, shown.scene.row(row.id)?)));
        let rows: Vec<_> =
            rows.filter(|(_, row, reading)| !reading.handles.is_empty() && shows(row, reading.is_shape)).collect();
        let handles = rows.iter().flat_map(|&(index, row, reading)| {
            reading.handles.iter().enumerate().map(move |(which, handle)| (index, row, which, handle))
        });
        for (index, row, which, handle) in handles.take(MAX_HANDLES) {
            let id = Id::unique(("handle", row.id, which));
            let Some(position) = frame
                .sighted(handle.position)
                .or(ui.ctx().pointer_latest_pos().filter(|_| ui.ctx().is_being_dragged(id)))
            else {
                continue;
            };
            let name = format!("Handle {} of row {}", which + 1, index + 1);
            let response = control(ui, Rect::from_center_size(position, vec2(22.0, 22.0)), id, &name, Sense::drag())
                .on_hover_and_drag_cursor(CursorIcon::Move);
            let color = color32(row.style.color, dark);
            ui.painter().circle_filled(
                position,
                if response.hovered() || response.dragged() { 13.0 } else { 10.0 },
                color.gamma_multiply(0.22),
            );
            ui.painter().circle(position, 4.5, color, Stroke::new(1.0, Inks::new(dark).paper));

            let texts = || {
                handle.literals.each_ref().map(|literal| {
                    literal
                        .as_ref()
                        .and_then(|literal| shown.scene.row(literal.row))
                        .map_or(String::new(), |reading| reading.text.clone())
                })
            };
            if response.drag_started() {
                self.seized = Some((handle.clone(), texts()));
            }
            let nudge = if response.has_focus() { arrows(ui, &response) } else { DVec2::ZERO };
            if let Some(((seized, texts), moved)) =
                self.seized.as_ref().zip(response.total_drag_delta()).filter(|(_, moved)| *moved != egui::Vec2::ZERO)
            {
                state.continue_edit(
                    id,
                    dragged(seized, texts, DVec2::new(moved.x.into(), moved.y.into()), frame, shown.document),
                );
            } else if nudge != DVec2::ZERO {
                state.continue_edit(id, dragged(handle, &texts(), 5.0 * nudge, frame, shown.document));
            }
        }
    }
}

/// The edits that move a handle by some points on screen.
fn dragged(handle: &Handle, texts: &[String; 2], by: DVec2, frame: Frame, document: &Document) -> Vec<Edit> {
    let (chart, mut edits) = (frame.chart(), Vec::<Row>::new());
    let pixel = chart.pixel(handle.position) + by;
    let (shift, resolution) = (chart.point(pixel) - handle.position, chart.jacobian(pixel).diagonal().abs() * 4.0);
    // The later number first, so that the earlier one's place in a shared row still holds.
    for axis in [1, 0] {
        let Some((literal, row)) =
            handle.literals[axis].as_ref().and_then(|literal: &Literal| Some((literal, document.row(literal.row)?)))
        else {
            continue;
        };
        let text = edits.pop_if(|other| other.id == row.id).map_or(texts[axis].clone(), |other| other.text);
        let (value, is_stepped) = (literal.value + shift[axis], row.slider.step > 0.0);
        let slider = if row.slider == Default::default() {
            row.slider.reaching(value)
        } else {
            row.slider.reaching(literal.value)
        };
        edits.push(row.with_text(literal.set_in(
            &text,
            slider.snapped(value),
            if is_stepped { 0.0 } else { resolution[axis] },
        )));
    }
    edits.into_iter().map(Edit::Update).collect()
}

fn keys(ui: &Ui, response: &Response, frame: Frame, view: View, is_tracing: bool, state: &mut State) -> View {
    let shortcuts = [
        (Key::Plus, Command::ZoomIn),
        (Key::Equals, Command::ZoomIn),
        (Key::Minus, Command::ZoomOut),
        (Key::Home, Command::Home),
        (Key::Num0, Command::Home),
        (Key::F, Command::Fit),
    ];
    state.commands.extend(
        shortcuts
            .into_iter()
            .flat_map(|(key, command)| std::iter::repeat_n(command, ui.input(|input| input.num_presses(key)))),
    );
    state.shows_tangent ^= ui.input(|input| input.key_pressed(Key::T));
    let step = arrows(ui, response);
    if is_tracing || step == DVec2::ZERO {
        return view;
    }
    ui.ctx().request_repaint();
    view.panned(step * frame.chart().step() * 40.0)
}

fn buttons(ui: &Ui, frame: Frame, document: &Document, state: &mut State) {
    Area::new(Id::unique("view buttons"))
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(frame.rect.right_top() + vec2(-10.0, 10.0))
        .fade_in(false)
        .show(ui.ctx(), |ui| {
            card(ui).show(ui, |ui| {
                let button = icon_button(ui, icon::SETTINGS, "Axes and grid").on_hover_text("Axes and grid");
                settings_menu(ui, &button, egui::RectAlign::LEFT_START, |ui| {
                    axes_menu::show(ui, document, frame, state)
                });
            });
            card(ui).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (command, icon) in [
                    (Command::ZoomIn, icon::PLUS),
                    (Command::ZoomOut, icon::MINUS),
                    (Command::Fit, icon::FIT),
                    (Command::Home, icon::HOME),
                ] {
                    command.icon_button(ui, icon, state);
                }
            });
        });
}
