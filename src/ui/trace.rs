//! Reading values off the graph: tracing, points of interest, and clicks that select.

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Id, Key, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use glam::DVec2;

use super::engine::Atlas;
use super::focus::arrows;
use super::state::{Shown, State};
use super::theme::Tones;
use crate::analysis::{Curve, Feature, FeatureKind, Spot, exact_form};
use crate::document::{Edit, Row, RowId};
use crate::figure::{Frame, Inks, color32, pretty};
use crate::scene::Plot;
use crate::syntax::{number_text, rounded_text};

/// How near the pointer has to be, in points.
const REACH: f64 = 9.0;
const KEY_STEP: f64 = 6.0;

#[derive(Default)]
pub struct Tracer {
    /// Each with the fingerprints of the rows that it holds for.
    pins: Vec<(Feature, Vec<u64>)>,
    /// Where the arrow keys have got to: the row, the point, and the way that Right goes.
    walker: Option<(RowId, DVec2, DVec2)>,
}

struct Surface<'a> {
    ui: &'a Ui,
    frame: Frame,
    shown: Shown<'a>,
}

impl Tracer {
    /// Returns whether the arrow keys trace rather than pan.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        frame: Frame,
        atlas: Option<&Atlas>,
        shown: Shown<'_>,
        state: &mut State,
    ) -> bool {
        let surface = Surface { ui, frame, shown };
        let (curves, features) = atlas.map_or((&[][..], &[][..]), |atlas| (&atlas.curves, &atlas.features));
        let selected = state.selected.last().copied();
        let pointer = response.hover_pos().filter(|_| !response.dragged()).map(|position| frame.pixel(position));
        // Without a pointer, a vector field is panned under a mark in the middle, where Enter adds a streamline.
        let is_flow = surface.plots().any(|(row, plot)| Some(row.id) == selected && matches!(plot, Plot::Flow(..)));
        let aim = (is_flow && response.has_focus() && response.hover_pos().is_none()).then(|| 0.5 * frame.size());
        aim.into_iter().for_each(|aim| surface.sight(aim));
        let is_shown = |fingerprint: &u64| {
            shown.scene.rows.iter().any(|reading| {
                reading.fingerprint == *fingerprint && shown.document.row(reading.id).is_some_and(|row| !row.hidden)
            })
        };
        self.pins.retain(|(_, rows)| rows.iter().all(is_shown));
        let has_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        self.walker.take_if(|(row, ..)| Some(*row) != selected || !response.has_focus() || has_moved);

        let own: Vec<&Curve> =
            curves.iter().filter(|curve| Some(curve.row) == selected && !curve.segments.is_empty()).collect();
        let is_walking = response.has_focus() && !own.is_empty() && !ui.input(|input| input.modifiers.shift);
        if is_walking {
            self.walk(arrows(ui, response), &own, features, frame);
        }
        let walker = self.walker.map(|(_, point, _)| frame.chart().pixel(point));
        let (focus, reach) = walker.map_or((pointer, REACH), |pixel| (Some(pixel), 0.5));
        let distance =
            |feature: &Feature| focus.map_or(f64::INFINITY, |focus| frame.chart().pixel(feature.point).distance(focus));
        let all = features.iter().chain(self.pins.iter().map(|(feature, _)| feature));
        let feature =
            all.filter(|feature| distance(feature) < reach).min_by(|a, b| distance(a).total_cmp(&distance(b))).copied();
        let curve = focus.and_then(|focus| {
            nearest(curves.iter().filter(|curve| walker.is_none() || Some(curve.row) == selected), focus, selected)
        });

        let color = |row: Option<RowId>| {
            row.and_then(|id| shown.document.row(id))
                .map_or(Tones::of(ui).text, |row| color32(row.style.color, ui.visuals().dark_mode))
        };
        features.iter().for_each(|feature| surface.dot(feature, Tones::of(ui).weak, 3.5));
        for (index, (pin, _)) in self.pins.iter().enumerate() {
            surface.dot(pin, Tones::of(ui).text, 4.0);
            let text = surface.describe(pin);
            if surface
                .callout(pin.point, &text, Id::unique(("pin", index)), Sense::CLICK)
                .is_some_and(|label| label.on_hover_text("Click to copy").clicked())
            {
                copy(ui, pin.point, state);
            }
        }
        let spot = curve.zip(focus).and_then(|(curve, focus)| {
            curve.trace(feature.map_or(focus, |feature| frame.chart().pixel(feature.point)))
        });
        if let Some(spot) = spot.filter(|_| state.shows_tangent) {
            surface.tangent(spot, color(curve.map(|curve| curve.row)));
        }
        match (feature, spot) {
            (Some(feature), _) if self.pins.iter().any(|(pin, _)| pin.point == feature.point) => {}
            (Some(feature), _) => {
                surface.dot(&feature, color(selected), 5.0);
                surface.callout(
                    feature.point,
                    &format!("{}  {}", word(feature.kind), surface.describe(&feature)),
                    Id::unique("trace"),
                    Sense::hover(),
                );
            }
            (None, Some(spot)) => surface.spot(spot, color(curve.map(|curve| curve.row)), state.shows_tangent),
            (None, None) => {}
        }
        let pointer = pointer.or(aim);
        pointer.into_iter().for_each(|pointer| surface.read_out(pointer));

        let is_entered = response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let is_copied = response.secondary_clicked()
            || (response.has_focus() && ui.input(|input| input.events.contains(&egui::Event::Copy)));
        if let Some(point) = feature.map(|feature| feature.point).or(spot.map(|spot| spot.point)).filter(|_| is_copied)
        {
            copy(ui, point, state);
        } else if let Some(feature) =
            feature.filter(|_| (response.clicked() || is_entered) && !ui.input(|input| input.modifiers.shift))
        {
            self.toggle_pin(feature, selected, shown);
        } else if let Some(pointer) = pointer.filter(|_| response.clicked() && (is_flow || !is_entered)) {
            surface.click(pointer, curve.map(|curve| curve.row), state);
        }
        is_walking
    }

    fn toggle_pin(&mut self, feature: Feature, selected: Option<RowId>, shown: Shown<'_>) {
        if self.pins.extract_if(.., |(pin, _)| pin.point == feature.point).count() == 0 {
            let other = if let FeatureKind::Intersection(row) = feature.kind { Some(row) } else { None };
            let rows = selected.into_iter().chain(other).filter_map(|id| shown.scene.row(id));
            self.pins.push((feature, rows.map(|reading| reading.fingerprint).collect()));
        }
    }

    /// Left and Right step along the curve, stopping at points of interest. Up and Down jump between those.
    fn walk(&mut self, presses: DVec2, curves: &[&Curve], features: &[Feature], frame: Frame) {
        let chart = frame.chart();
        let spot_near = |pixel: DVec2| {
            curves
                .iter()
                .filter_map(|curve| curve.trace(pixel))
                .min_by(|a, b| a.pixel.distance(pixel).total_cmp(&b.pixel.distance(pixel)))
        };
        let Some((row, mut point, mut heading)) = self.walker else {
            let start = spot_near(0.5 * frame.size()).filter(|_| presses != DVec2::ZERO);
            self.walker = start.map(|spot| (curves[0].row, spot.point, DVec2::X));
            return;
        };
        for _ in 0..presses.x.abs() as usize {
            let (pixel, sign) = (chart.pixel(point), presses.x.signum());
            heading = spot_near(pixel)
                .map(|spot| spot.tangent)
                .filter(|tangent| tangent.is_finite())
                .map_or(heading, |tangent| tangent * tangent.dot(heading).signum());
            let is_next = |feature: &&Feature| {
                let offset = chart.pixel(feature.point) - pixel;
                offset.length() < 1.5 * KEY_STEP && offset.dot(heading) * sign > 0.1
            };
            // Past a break, the curve's next branch lies further on.
            let onward = (0..12).filter_map(|doubling| {
                spot_near(
                    pixel + sign * KEY_STEP * if doubling == 0 { heading } else { DVec2::X * f64::from(1 << doubling) },
                )
            });
            let mut onward = onward.filter(|spot| spot.pixel.distance(pixel) > 1.0).map(|spot| spot.point);
            point =
                features.iter().find(is_next).map(|feature| feature.point).or_else(|| onward.next()).unwrap_or(point);
        }
        if presses.y != 0.0 {
            let order = |point: DVec2| (-presses.y * point.x, -presses.y * point.y);
            let later = features.iter().map(|feature| feature.point).filter(|other| order(*other) > order(point));
            point = later.reduce(|a, b| if order(a) < order(b) { a } else { b }).unwrap_or(point);
        }
        self.walker = Some((row, point, heading));
    }
}

/// The selected row's curves win a close call.
fn nearest<'a>(curves: impl Iterator<Item = &'a Curve>, pixel: DVec2, selected: Option<RowId>) -> Option<&'a Curve> {
    let measured =
        curves.filter_map(|curve| Some((curve, curve.nearest(pixel)?.2))).filter(|(_, distance)| *distance < REACH);
    let handicap = |(curve, distance): &(&Curve, f64)| distance - if Some(curve.row) == selected { 2.0 } else { 0.0 };
    measured.min_by(|a, b| handicap(a).total_cmp(&handicap(b))).map(|(curve, _)| curve)
}

fn word(kind: FeatureKind) -> &'static str {
    match kind {
        FeatureKind::Hole => "Hole",
        FeatureKind::Intersection(_) => "Intersection",
        FeatureKind::Maximum => "Maximum",
        FeatureKind::Minimum => "Minimum",
        FeatureKind::Root => "Root",
        FeatureKind::Intercept => "Intercept",
        FeatureKind::Corner => "Corner",
    }
}

fn copy(ui: &Ui, point: DVec2, state: &mut State) {
    let text = format!("({}, {})", number_text(point.x, 12), number_text(point.y, 12));
    state.tell(format!("Copied {text}"));
    ui.ctx().copy_text(text);
}

impl Surface<'_> {
    /// The coordinates, down to a share of a pixel.
    fn coordinates(&self, point: DVec2, share: f64) -> [String; 2] {
        let chart = self.frame.chart();
        let resolution = (chart.jacobian(chart.pixel(point)).diagonal().abs() * share).max(point.abs() * 1e-14);
        [0, 1].map(|axis| pretty(&rounded_text(point[axis], resolution[axis])))
    }

    fn describe(&self, feature: &Feature) -> String {
        let [x, y] = self.coordinates(feature.point, 1e-4);
        let is_coarse = self.frame.view.size().min_element() > 1e-6;
        let [x, y] = [(feature.point.x, x), (feature.point.y, y)]
            .map(|(value, digits)| exact_form(value).filter(|_| is_coarse).unwrap_or(digits));
        format!("({x}, {})", if feature.kind == FeatureKind::Hole { "undefined" } else { &y })
    }

    fn dot(&self, feature: &Feature, color: Color32, radius: f32) {
        let paper = Inks::new(self.ui.visuals().dark_mode).paper;
        let (fill, rim) = if feature.kind == FeatureKind::Hole {
            (paper, Stroke::new(1.8, color))
        } else {
            (color, Stroke::new(1.2, paper))
        };
        self.frame
            .sighted(feature.point)
            .into_iter()
            .for_each(|position| _ = self.ui.painter().circle(position, radius, fill, rim));
    }

    fn spot(&self, spot: Spot, color: Color32, with_slope: bool) {
        self.dot(
            &Feature { kind: if spot.is_hole { FeatureKind::Hole } else { FeatureKind::Root }, point: spot.point },
            color,
            5.0,
        );
        let [x, y] = self.coordinates(spot.point, 0.02);
        let mut text = format!("({x}, {})", if spot.is_hole { "undefined" } else { &y });
        let run = self.frame.chart().jacobian(spot.pixel) * spot.tangent;
        if with_slope && run.is_finite() && !spot.is_hole {
            text += &format!(
                "  slope {}",
                if spot.tangent.x.abs() < 1e-9 { "∞".into() } else { pretty(&number_text(run.y / run.x, 5)) }
            );
        }
        self.callout(spot.point, &text, Id::unique("trace"), Sense::hover());
    }

    fn sight(&self, pixel: DVec2) {
        self.ui.painter().circle_stroke(self.frame.position(pixel), 6.0, Stroke::new(1.5, Tones::of(self.ui).text));
    }

    fn tangent(&self, spot: Spot, color: Color32) {
        let ends =
            [-1.0, 1.0].map(|side| self.frame.position(spot.pixel + side * spot.tangent * self.frame.size().length()));
        if spot.tangent.is_finite() && !spot.is_hole {
            self.ui.painter().line_segment(ends, Stroke::new(1.3, color.gamma_multiply(0.8)));
        }
    }

    fn callout(&self, point: DVec2, text: &str, id: Id, sense: Sense) -> Option<Response> {
        Some(self.pill(self.frame.sighted(point)? - vec2(0.0, 11.0), Align2::CENTER_BOTTOM, text, 13.5, id, sense))
    }

    fn pill(&self, position: Pos2, anchor: Align2, text: &str, size: f32, id: Id, sense: Sense) -> Response {
        let (tones, painter, bounds) = (Tones::of(self.ui), self.ui.painter(), self.frame.rect.shrink(4.0));
        let galley = painter.layout_no_wrap(text.into(), FontId::proportional(size), tones.text);
        let rect = anchor.anchor_size(position, galley.size() + vec2(14.0, 8.0));
        let rect = Rect::from_min_size(rect.min.min(bounds.max - rect.size()).max(bounds.min), rect.size());
        painter.rect(rect, 6.0, tones.panel.gamma_multiply(0.95), Stroke::new(1.0, tones.line), StrokeKind::Outside);
        painter.galley(rect.min + vec2(7.0, 4.0), galley, tones.text);
        let response = self.ui.interact(rect, id, sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
        response
    }

    /// The plots of the visible rows, topmost first.
    fn plots(&self) -> impl Iterator<Item = (&Row, &Plot)> {
        let rows = self.shown.document.rows.iter().rev().filter(|row| !row.hidden);
        rows.filter_map(|row| Some((&**row, self.shown.scene.row(row.id)?)))
            .flat_map(|(row, reading)| reading.plots.iter().map(move |plot| (row, plot)))
    }

    /// The pointer's coordinates, and the values of the fields under it.
    fn read_out(&self, pointer: DVec2) {
        let point = self.frame.chart().point(pointer);
        let value = |tape: &crate::math::Tape| pretty(&number_text(tape.value(point.to_array()), 5));
        let fields = self.plots().filter_map(|(_, plot)| match plot {
            Plot::Field(tape, mask) if mask.contains(point) => Some(format!("   value {}", value(tape))),
            Plot::Flow([x, y], mask) if mask.contains(point) => Some(format!("   vector ({}, {})", value(x), value(y))),
            _ => None,
        });
        let [x, y] = self.coordinates(point, 1.0);
        let text = format!("x {x}   y {y}") + &fields.take(2).collect::<String>();
        self.pill(
            self.frame.rect.right_top() + vec2(-58.0, 10.0),
            Align2::RIGHT_TOP,
            &text,
            11.5,
            Id::unique("read-out"),
            Sense::hover(),
        );
    }

    /// Selects a curve or a region. In a vector field, adds a streamline or takes one away.
    fn click(&self, pointer: DVec2, curve: Option<RowId>, state: &mut State) {
        let (chart, adds) =
            (self.frame.chart(), self.ui.input(|input| input.modifiers.shift || input.modifiers.command));
        let point = chart.point(pointer);
        let under = |wanted: fn(&Plot) -> bool| {
            let covers = |plot: &Plot| matches!(plot, Plot::Shape(shape) | Plot::Flow(_, shape) if wanted(plot) && shape.contains(point));
            self.plots().filter(|(_, plot)| covers(plot)).map(|(row, _)| row).collect::<Vec<_>>()
        };
        let (regions, flows) =
            (under(|plot| matches!(plot, Plot::Shape(_))), under(|plot| matches!(plot, Plot::Flow(..))));
        let region =
            regions.iter().find(|row| !adds || !state.selected.contains(&row.id)).or(regions.first()).map(|row| row.id);
        let selected_flow = flows.iter().find(|row| state.selected.contains(&row.id));
        match (curve.or(region.filter(|_| selected_flow.is_none())), selected_flow.or(flows.first())) {
            (Some(row), _) => state.select(row, adds),
            (None, Some(&flow)) => {
                let mut row = flow.clone();
                if row.streamlines.extract_if(.., |seed| chart.pixel((*seed).into()).distance(pointer) < REACH).count()
                    == 0
                    && row.streamlines.len() < 500
                {
                    row.streamlines.push(point.into());
                }
                state.select(row.id, false);
                state.edit([Edit::Update(row)]);
            }
            (None, None) => state.selected.retain(|_| adds),
        }
    }
}
