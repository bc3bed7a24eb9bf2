//! Finding zeros in a pixel where the gradient vanishes or the function breaks:
//! crossings, touching zeros, lone points, poles and the edges of a domain.

use std::collections::VecDeque;

use glam::DVec2;

use super::probe::direction;
use super::smooth;
use super::{Cell, Doubt, Effort, Enclosure, Probe};
use crate::math::{Approach, Interval, approach, root_between, split};
use crate::scene::Signs;

/// The end of a curve is placed to within this many pixels.
const FINEST_END: f64 = 0.13;

/// A pixel with this many pieces is full of ink, and is split no finer.
pub const ENOUGH_FINDS: usize = 4;

/// A short piece of a zero set, or a point.
#[derive(Clone, Copy, Debug)]
pub struct Find {
    pub ends: [DVec2; 2],
    /// The function's states beside it.
    pub sides: Signs,
}

#[derive(Clone, Copy)]
struct Zero {
    place: DVec2,
    sides: Signs,
}

pub struct Hunt<'a> {
    probe: &'a Probe<'a>,
    effort: &'a Effort,
    work_left: usize,
    /// Whether sides are searched with intervals even where the function is continuous.
    digs: bool,
    finds: &'a mut Vec<Find>,
}

/// Puts the zeros in a pixel into an empty list.
pub fn hunt(probe: &Probe<'_>, pixel: Cell, enclosure: &Enclosure, effort: &Effort, finds: &mut Vec<Find>) {
    Hunt { probe, effort, work_left: 400 * effort.level, digs: false, finds }.cell(pixel, enclosure);
}

impl Hunt<'_> {
    fn spend(&mut self) -> bool {
        if self.work_left == 0 {
            self.effort.note(Doubt::Detail);
        }
        self.work_left = self.work_left.saturating_sub(1);
        self.work_left > 0 && !self.effort.is_spent()
    }

    fn cell(&mut self, cell: Cell, enclosure: &Enclosure) {
        let is_done = (cell.size() < 0.5 && self.finds.len() >= ENOUGH_FINDS) || self.effort.is_spent();
        if is_done || !enclosure.value.contains(0.0) {
            return;
        } else if let Some(pieces) = self.arc(cell, enclosure) {
            return self.finds.extend(pieces.into_iter().map(|ends| Find { ends, sides: Signs::CROSSING }));
        }
        let (zeros, changes_sign) = self.on_sides(cell, enclosure);
        match zeros[..] {
            // The curve ends in here, or turns back more often than its sides can show.
            _ if zeros.len() == 1 || (zeros.len() < 4 && cell.size() > 0.5 && enclosure.may_oscillate(0.5)) => {
                self.finds.extend(zeros.iter().map(|zero| Find { ends: [zero.place; 2], sides: zero.sides }));
                self.quarters(cell);
            }
            [a, b] if changes_sign && cell.size() > 2.0 * FINEST_END && self.has_tip([a, b], enclosure) => {
                self.quarters(cell)
            }
            [] if enclosure.value.jumps() => self.between_jumps(cell),
            [] => {
                let lowest = self.lowest_point(cell, enclosure);
                let hidden = || {
                    let zero = self.descend(cell, enclosure, 1)?;
                    // What samples could not see may run right through the cell.
                    let (value, gradient) = self.probe.dual(cell.centre());
                    if gradient.length() < value.abs() && !std::mem::replace(&mut self.digs, true) {
                        self.cell(cell, enclosure);
                    }
                    Some(zero)
                };
                let found = lowest.or_else(hidden);
                self.finds.extend(found.map(|zero| Find { ends: [zero.place; 2], sides: zero.sides }));
            }
            [a, b] => self.finds.push(Find { ends: [a.place, b.place], sides: a.sides | b.sides }),
            _ => {
                let hub = zeros.iter().map(|zero| zero.place).sum::<DVec2>() / zeros.len() as f64;
                self.finds.extend(zeros.iter().map(|zero| Find { ends: [zero.place, hub], sides: zero.sides }));
            }
        }
    }

    /// The pieces in a cell that is proven to hold at most one arc.
    fn arc(&self, cell: Cell, enclosure: &Enclosure) -> Option<Vec<[DVec2; 2]>> {
        let inside = |arc: &smooth::Arc<'_>| {
            arc.pieces().filter_map(|[from, to]| cell.grown(0.01 * cell.size()).clip(from, to)).collect()
        };
        // An arc that runs along a side, as an axis often does, is clear of the sides of a wider cell.
        let wider = cell.grown(0.2 * cell.size());
        let around = || smooth::trace(self.probe, wider, &self.probe.enclose(wider), inside);
        smooth::trace(self.probe, cell, enclosure, inside).or_else(|| (enclosure.least_slope() > 0.0).then(around)?)
    }

    fn quarters(&mut self, cell: Cell) {
        for quarter in cell.quarters().into_iter().filter(|_| cell.size() > FINEST_END) {
            self.cell(quarter, &self.probe.enclose(quarter));
        }
    }

    /// Whether the curve between two crossings turns a corner that their chord would cut off.
    fn has_tip(&self, [a, b]: [Zero; 2], enclosure: &Enclosure) -> bool {
        a.sides == Signs::CROSSING && b.sides == Signs::CROSSING && enclosure.value.is_unbroken() && {
            let (value, gradient) = self.probe.dual(a.place.midpoint(b.place));
            let (normal, slope) = direction(gradient);
            value.abs() > FINEST_END * slope + enclosure.centre.width()
                || normal.dot((b.place - a.place).normalize()).abs() > 0.5
        }
    }

    /// A stretch of curve may start and end at jumps without reaching a side.
    fn between_jumps(&mut self, cell: Cell) {
        for quarter in cell.quarters().into_iter().filter(|_| cell.size() > 0.3) {
            match self.probe.enclose(quarter) {
                inner if !inner.value.contains(0.0) => {}
                inner if inner.value.jumps() => self.between_jumps(quarter),
                inner => self.cell(quarter, &inner),
            }
        }
    }

    /// At most one zero from each side of the cell, and whether its corners differ in sign.
    fn on_sides(&mut self, cell: Cell, enclosure: &Enclosure) -> (Vec<Zero>, bool) {
        let corners = cell.corners();
        let duals = corners.map(|corner| self.probe.dual(corner));
        // Away from poles, rounding is much the same all over a pixel.
        let noise = if enclosure.may_oscillate(cell.size()) {
            f64::INFINITY
        } else {
            1e6 * enclosure.centre.width().max(1e-16 * enclosure.value.width())
        };
        let mut zeros: Vec<Zero> = Vec::new();
        for [from, to] in [[0, 1], [1, 2], [3, 2], [0, 3]] {
            let (a, b) = (corners[from], corners[to]);
            let zero = match enclosure.value.is_unbroken() && !self.digs {
                true => self.along([a, b], [duals[from], duals[to]], noise),
                false => self.along_broken([a, b]),
            };
            zeros.extend(
                zero.filter(|zero| zeros.iter().all(|other| other.place.distance(zero.place) > 1e-4 * cell.size())),
            );
        }
        (zeros, duals.iter().any(|(value, _)| (*value < 0.0) != (duals[0].0 < 0.0)))
    }

    /// A zero on a segment along which the function is continuous. Values above `noise` need no second look.
    fn along(&self, [a, b]: [DVec2; 2], duals: [(f64, DVec2); 2], noise: f64) -> Option<Zero> {
        let mut ends = duals.map(|(value, gradient)| (value, gradient.dot(b - a)));
        let at = |share: f64| {
            let (value, gradient) = self.probe.dual(a.lerp(b, share));
            (value, gradient.dot(b - a))
        };
        let crosses = (ends[0].0 < 0.0) != (ends[1].0 < 0.0);
        let is_clear = [(a, ends[0].0), (b, ends[1].0)].map(|(end, value)| {
            value != 0.0 && (!crosses || value.abs() > noise || self.probe.bracket(end).clearance() > 0.0)
        });
        // Beside a hole, rounding at one end is far worse than anywhere else, and a change nearby proves nothing.
        let is_evenly_noisy = || {
            let limit = 1e3 * self.probe.bracket(a.midpoint(b)).width();
            [a, b].into_iter().zip(is_clear).all(|(end, is_clear)| is_clear || self.probe.bracket(end).width() <= limit)
        };
        let is_certain = || smooth::changes_sign_for_certain(self.probe, a.midpoint(b), (b - a).normalize());
        if is_clear != [true; 2] && !(crosses && is_evenly_noisy() && is_certain()) {
            // A sign within rounding of zero says nothing, but the slopes can still show a turn.
            let side = match is_clear {
                [true, _] => ends[0].0,
                [_, true] => ends[1].0,
                _ => ends[1].1 - ends[0].1,
            };
            ends = ends.map(|(_, slope)| (side, slope));
        }
        let has_one_sign = |share: f64| {
            let [from, to] = [-0.01, 0.01].map(|step| a.lerp(b, share + step));
            !self.probe.enclose(Cell::between(from, to)).value.contains(0.0)
        };
        match approach(ends, 2e-3, at, has_one_sign)? {
            Approach::Crosses(share) => Some(Zero { place: a.lerp(b, share), sides: Signs::CROSSING }),
            Approach::Turns(share) => self.at_turn(a.lerp(b, share), ends[0].0 < 0.0),
        }
    }

    /// A place where the function turns back is a zero if it got there, or got past.
    fn at_turn(&self, place: DVec2, from_below: bool) -> Option<Zero> {
        let (value, side) = (self.probe.bracket(place), if from_below { Signs::NEGATIVE } else { Signs::POSITIVE });
        if value.is_unbroken() && !value.contains(0.0) && Signs::within(value) != side {
            return Some(Zero { place, sides: Signs::CROSSING });
        }
        self.probe.vanishes_at(place).then_some(Zero { place, sides: side })
    }

    /// A zero on a segment with a jump, a pole or a domain's edge in it. Large parts are tried first,
    /// so that endless detail at one end cannot hide a plain zero.
    fn along_broken(&mut self, pixels: [DVec2; 2]) -> Option<Zero> {
        let whole = Span { pixels, points: pixels.map(|end| self.probe.chart.point(end)) };
        let (mut pending, mut first_width) = (VecDeque::from([whole]), None);
        while let Some(span) = pending.pop_front() {
            let [a, b] = span.points;
            let range = self.probe.tape.value([Interval::between(a.x, b.x), Interval::between(a.y, b.y)]);
            let first_width = *first_width.get_or_insert(range.width());
            if !range.contains(0.0) || !self.spend() {
                continue;
            }
            let ends = span.points.map(|end| {
                let dual = self.probe.tape.dual(end.to_array());
                (dual.value, DVec2::from_array(dual.slopes).dot(b - a))
            });
            let crosses = (ends[0].0 < 0.0) != (ends[1].0 < 0.0);
            let zero = if range.is_unbroken() && crosses {
                self.crossing(span, ends.map(|(value, _)| value))
            } else if range.is_unbroken() && !self.digs {
                (span.length() > 1e-3)
                    .then(|| self.along(span.pixels, span.pixels.map(|end| self.probe.dual(end)), f64::INFINITY))
                    .flatten()
            } else if is_hopeless(range, ends, span.length()) {
                None
            } else if let Some(halves) = span.halves().filter(|_| span.length() > 1e-13 || !range.is_bounded()) {
                pending.extend(halves);
                None
            } else {
                // The function may be zero on the very edge of its domain.
                let sides = Signs::of(ends[0].0) | Signs::of(ends[1].0) | Signs::within(range);
                (!range.jumps() && range.width() <= 1e-3 * first_width).then_some(Zero { place: span.pixels[0], sides })
            };
            if zero.is_some() {
                return zero;
            }
        }
        None
    }

    /// The zero between two values of opposite sign, unless rounding made them so.
    fn crossing(&self, span: Span, [start, end]: [f64; 2]) -> Option<Zero> {
        let ([a, b], tape) = (span.points, self.probe.tape);
        let is_certain = |point: DVec2| {
            let value = tape.value(point.to_array().map(Interval::point));
            !value.is_lost() && value.width() < 1e-3 * (start - end).abs()
        };
        (is_certain(a) && is_certain(b)).then(|| {
            let value_at = |share: f64| tape.value(a.lerp(b, share).to_array());
            let share = root_between((0.0, start), (1.0, end), 2e-3 / span.length(), value_at);
            Zero { place: span.pixels[0].lerp(span.pixels[1], share), sides: Signs::CROSSING }
        })
    }

    /// Heads for the least absolute value by conjugate gradients, to find a lone point or a speck.
    fn lowest_point(&self, cell: Cell, enclosure: &Enclosure) -> Option<Zero> {
        let (mut place, mut last) = (cell.centre(), None::<(DVec2, DVec2)>);
        let (start, gradient) = self.probe.dual(place);
        let scale = direction(gradient).1.copysign(start);
        if !enclosure.value.is_unbroken() {
            return None;
        } else if !scale.is_normal() {
            return self.at_turn(place, start < 0.0 || enclosure.value.hi <= 0.0);
        }
        for round in 0..16 {
            let gradient = self.probe.dual(place).1 / scale;
            let heading = match last.filter(|_| round % 2 == 1) {
                Some((before, heading)) => {
                    heading * (gradient.dot(gradient - before) / before.length_squared()).max(0.0) - gradient
                }
                None => -gradient,
            };
            let step = direction(heading).0 * 1.5 * cell.size();
            let slope = |share: f64| self.probe.dual(place + step * share).1.dot(step) / scale;
            let (leaving, arriving) = (gradient.dot(step), slope(1.0));
            if !(leaving < 0.0 && arriving > 0.0) {
                return None;
            }
            let share = root_between((0.0, leaving), (1.0, arriving), 1e-12, slope);
            (place, last) = (place + step * share, Some((gradient, heading)));
            // Just outside the cell will do, unless a jump may lie between.
            let around = cell.grown(0.75 * cell.size());
            let is_close = || around.contains(place) && self.probe.enclose(around).value.is_unbroken();
            if !cell.contains(place) && !is_close() {
                return None;
            } else if let Some(zero) = self.at_turn(place, start < 0.0) {
                return Some(zero);
            } else if share < 1e-11 {
                break;
            }
        }
        None
    }

    /// Follows the quarters that intervals cannot clear. Where intervals merely overestimate, what
    /// they claim beyond zero shrinks with the cell, and after `patience` such steps the trail is dropped.
    fn descend(&mut self, cell: Cell, enclosure: &Enclosure, patience: usize) -> Option<Zero> {
        let (place, value) = (cell.centre(), enclosure.value);
        let samples = cell.corners().map(|corner| (corner, self.probe.value(corner)));
        let side = samples.iter().fold(Signs::NONE, |signs, (_, value)| signs | Signs::of(*value));
        let is_flipped = side.meets(Signs::NEGATIVE) && side.meets(Signs::POSITIVE) && value.is_unbroken();
        if is_flipped && samples.iter().all(|(corner, _)| self.probe.bracket(*corner).clearance() > 0.0) {
            let is_alone =
                |(_, value): &&(DVec2, f64)| samples.iter().filter(|(_, other)| other * value > 0.0).count() == 1;
            return Some(Zero {
                place: samples.iter().find(is_alone).map_or(place, |(corner, _)| *corner),
                sides: Signs::CROSSING,
            });
        } else if cell.size() < 1e-9f64.max(4.0 * self.probe.chart.grain(place)) {
            let turns = !value.is_unbroken() || enclosure.least_slope() == 0.0;
            return (turns && self.probe.vanishes_at(place))
                .then_some(Zero { place, sides: side | Signs::within(value) });
        }
        let overshoot = |value: Interval| if side.meets(Signs::NEGATIVE) { value.hi } else { -value.lo };
        let mut quarters = cell.quarters().map(|quarter| (quarter, self.probe.enclose(quarter)));
        quarters.sort_by(|a, b| overshoot(b.1.value).total_cmp(&overshoot(a.1.value)));
        quarters.into_iter().filter(|(_, inner)| inner.value.contains(0.0)).find_map(|(quarter, inner)| {
            let shrinks = overshoot(inner.value) > 0.0 && overshoot(inner.value) < 0.6 * overshoot(value);
            let patience = patience.checked_sub(usize::from(shrinks))?;
            match self.arc(quarter, &inner) {
                Some(pieces) => pieces.first().map(|&[place, _]| Zero { place, sides: Signs::CROSSING }),
                None => self.spend().then(|| self.descend(quarter, &inner, patience))?,
            }
        })
    }
}

/// Part of a cell's side. It is halved in the function's own plane, where f64 is finest near the origin.
#[derive(Clone, Copy)]
struct Span {
    pixels: [DVec2; 2],
    points: [DVec2; 2],
}

impl Span {
    fn length(self) -> f64 {
        self.pixels[0].distance(self.pixels[1])
    }

    fn halves(self) -> Option<[Self; 2]> {
        let (Self { pixels, points: [a, b] }, run) = (self, self.points[1] - self.points[0]);
        let axis = usize::from(run.y.abs() > run.x.abs());
        let cut = split(a[axis], b[axis])?;
        let share = (cut - a[axis]) / run[axis];
        let (mut middle, pixel) = (a + run * share, pixels[0].lerp(pixels[1], share));
        middle[axis] = cut;
        Some([
            Self { pixels: [pixels[0], pixel], points: [a, middle] },
            Self { pixels: [pixel, pixels[1]], points: [middle, b] },
        ])
    }
}

/// Whether the values and slopes at the ends of a short, broken span show that only the break reaches zero.
fn is_hopeless(range: Interval, ends: [(f64, f64); 2], length: f64) -> bool {
    // How many lengths of the span the tangent at each end needs to reach zero, going inwards.
    let reaches = [-ends[0].0 / ends[0].1, ends[1].0 / ends[1].1];
    match ends.map(|(value, _)| value.is_nan()) {
        // A lone pole: both tangents point away from the same place.
        _ if !range.is_bounded() => {
            length < 0.3
                && reaches.iter().all(|&reach| reach < 0.0)
                && (-3.0..-0.2).contains(&(reaches[0] + reaches[1]))
        }
        [true, true] => false,
        // A jump: the function is too flat on either side to reach zero.
        undefined => range.jumps() && length < 0.01 && (0..2).all(|end| undefined[end] || reaches[end].abs() > 4.0),
    }
}
