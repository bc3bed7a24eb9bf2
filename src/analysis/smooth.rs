//! Following a zero set through a cell in which it is proven to be a single arc.

use glam::DVec2;

use super::probe::direction;
use super::{Cell, Enclosure, Probe};
use crate::math::root_between;

/// How exactly points are placed on the curve, in pixels.
const ON_CURVE: f64 = 2e-3;
/// How far a chord may be from the curve.
pub const SAG: f64 = 0.04;
const LONGEST_CHECKED_CHORD: f64 = 8.0;

/// The function rises or falls strictly along `axis`, so its zeros are a graph over the other.
pub struct Arc<'a> {
    pub axis: usize,
    pub rises: bool,
    /// In order along the other axis. Empty if the curve misses the cell.
    pub points: &'a [DVec2],
    /// The sign all over the cell, if the curve misses it.
    pub is_negative: bool,
}

impl Arc<'_> {
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.points.windows(2).map(|ends| [ends[0], ends[1]])
    }
}

/// Hands over the arc, if intervals show that the cell holds at most one arc.
pub fn trace<R>(probe: &Probe<'_>, cell: Cell, enclosure: &Enclosure, take: impl FnOnce(&Arc<'_>) -> R) -> Option<R> {
    let slopes = enclosure.slopes;
    if !enclosure.value.is_unbroken() || enclosure.least_slope() == 0.0 {
        return None;
    }
    let corners = cell.corners();
    let values = corners.map(|corner| probe.value(corner));
    let mut axis = usize::from(slopes[1].clearance() > slopes[0].clearance());
    let along = slopes[1 - axis];
    // The curve could slip in and out through a side that it runs along.
    let is_clear = |side: usize| {
        let (a, b) = (values[side], values[(side + 1) % 4]);
        (a < 0.0) == (b < 0.0) && a.abs() + b.abs() > along.magnitude() * cell.size()
    };
    let is_monotonic = along.lo >= 0.0 || along.hi <= 0.0;
    if values.iter().any(|value| value.is_nan()) || !(is_monotonic || (is_clear(1 - axis) && is_clear(3 - axis))) {
        return None;
    }

    // An exact zero along a side is this cell's to draw, since the cell beyond may be settled: F <= 0 holds all over it.
    let rises_from_zero = enclosure.value.lo == 0.0 && enclosure.least_slope() > 1e-290;
    let is_below = |corner: usize| values[corner] < 0.0 || (values[corner] == 0.0 && rises_from_zero);
    let crossing = |side: usize| {
        let (mut from, mut to) = (side, (side + 1) % 4);
        if side >= 2 {
            (from, to) = (to, from);
        }
        let place = |share: f64| corners[from] + (corners[to] - corners[from]) * share;
        (is_below(from) != is_below(to)).then(|| {
            place(root_between((0.0, values[from]), (1.0, values[to]), ON_CURVE / cell.size(), |share| {
                probe.value(place(share))
            }))
        })
    };
    let mut crossings = (0..4).filter_map(crossing);
    let mut points = Vec::new();
    if let Some((mut from, mut to)) = crossings.next().zip(crossings.next()) {
        let is_noisy = enclosure.centre.width() > enclosure.least_slope();
        if is_noisy
            && !changes_sign_for_certain(probe, from.midpoint(to), (to - from).perp().normalize_or(DVec2::AXES[axis]))
        {
            let is_negative = values.iter().sum::<f64>() < 0.0;
            return Some(take(&Arc { axis, rises: true, points: &[], is_negative }));
        }
        if along.clearance() > 0.0 && (to - from)[axis].abs() > (to - from)[1 - axis].abs() {
            axis = 1 - axis;
        }
        if from[1 - axis] > to[1 - axis] {
            (from, to) = (to, from);
        }
        points.reserve(9);
        points.push(from);
        let turning = (slopes[0].width() + slopes[1].width()) / enclosure.least_slope();
        let follower =
            Follower { probe, cell, axis, rises: slopes[axis].lo > 0.0, sag: SAG.max(probe.chart.grain(from)) };
        if from.distance(to) * turning < 8.0 * SAG { points.push(to) } else { follower.refine(from, to, &mut points) }
    }
    Some(take(&Arc { axis, rises: slopes[axis].lo > 0.0, points: &points, is_negative: values[0] < 0.0 }))
}

/// Whether there are signs of both kinds nearby that rounding cannot explain.
pub fn changes_sign_for_certain(probe: &Probe<'_>, place: DVec2, across: DVec2) -> bool {
    [2.0, 8.0, 32.0].iter().any(|&reach| {
        let [a, b] = [-reach, reach].map(|step| probe.bracket(place + across * step));
        (a.hi < 0.0 && b.lo > 0.0) || (b.hi < 0.0 && a.lo > 0.0)
    })
}

struct Follower<'a> {
    probe: &'a Probe<'a>,
    cell: Cell,
    axis: usize,
    rises: bool,
    sag: f64,
}

impl Follower<'_> {
    /// Adds the points after `from`, up to `to`.
    fn refine(&self, from: DVec2, to: DVec2, points: &mut Vec<DVec2>) {
        let (chord, length) = ((to - from).normalize_or_zero(), from.distance(to));
        if length > 0.7 && (to - from)[1 - self.axis] > 0.02 {
            let (middle, normal) = self.solve(from.midpoint(to));
            // An S-bend passes through the chord's middle, but not along the chord.
            let (offset, twist) = ((middle - from).perp_dot(chord).abs(), normal.dot(chord).abs() * length / 8.0);
            if offset > 4.0 * self.sag || twist > self.sag || length > LONGEST_CHECKED_CHORD {
                self.refine(from, middle, points);
                return self.refine(middle, to, points);
            }
            points.extend((offset > 0.5 * self.sag).then_some(middle));
        }
        points.push(to);
    }

    /// The zero level with `place`, and the normal there: Newton steps inside a shrinking bracket.
    fn solve(&self, mut place: DVec2) -> (DVec2, DVec2) {
        let axis = self.axis;
        let mut bracket = [self.cell.min[axis], self.cell.max[axis]];
        loop {
            let (value, gradient) = self.probe.dual(place);
            bracket[usize::from((value > 0.0) == self.rises)] = place[axis];
            let next = place[axis] - value / gradient[axis];
            let step = (next - place[axis]).abs();
            let is_inside = bracket[0] <= next && next <= bracket[1];
            place[axis] = if is_inside && step < 0.75 * (bracket[1] - bracket[0]) {
                next
            } else {
                bracket[0].midpoint(bracket[1])
            };
            if (is_inside && step < 0.03) || bracket[1] - bracket[0] < ON_CURVE || value.is_nan() {
                return (place, direction(gradient).0);
            }
        }
    }
}
