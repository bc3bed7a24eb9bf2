//! Which stretches of one function's zeros change the truth of some logic, and so are outline.

use glam::DVec2;

use super::probe::direction;
use super::rough::Find;
use super::{Cell, Piece, Term, Test};
use crate::math::{Approach, approach};
use crate::scene::Signs;

/// `own` is the one of the term's `tests` whose zeros were found.
pub fn keep_edges(term: &Term<'_>, tests: &[&Test<'_>], own: &Test<'_>, find: Find, pieces: &mut Vec<Piece>) {
    let ([from, to], judge) = (find.ends, |way: Option<f64>| Judge { term, tests, own, find, way });
    if is_between_curves(own, find) {
        [-1.0, 1.0].into_iter().for_each(|way| judge(Some(way)).keep_edges(pieces))
    } else if let Some(holds) = signs_that_hold(term, tests, own, Cell::between(from, to).grown(0.2)) {
        pieces.extend(own.edge_where(holds, find.sides).map(|dashed| Piece { ends: find.ends, dashed }))
    } else {
        judge(None).keep_edges(pieces)
    }
}

/// The states of `own` that make the term true across a cell, if intervals decide all the other tests there.
pub fn signs_that_hold(term: &Term<'_>, tests: &[&Test<'_>], own: &Test<'_>, cell: Cell) -> Option<Signs> {
    const STATES: [Signs; 4] = [Signs::NEGATIVE, Signs::ZERO, Signs::POSITIVE, Signs::UNDEFINED];
    let bits = |test: &&Test<'_>| match std::ptr::eq(*test, own) {
        true => Some((0..4).fold(0, |bits, state| bits | u128::from(own.holds.meets(STATES[state])) << state)),
        false => test.holds.decide(Signs::within(test.probe.range(cell))).map(|truth| 15 * u128::from(truth)),
    };
    let mut parts = tests.iter().map(bits).collect::<Option<Vec<_>>>()?.into_iter();
    let truths = term.bits(&mut |part| if matches!(part, Term::Test(_)) { parts.next().unwrap_or(0) } else { 0 });
    Some((0..4).filter(|state| truths >> state & 1 == 1).fold(Signs::NONE, |signs, state| signs | STATES[state]))
}

/// Whether a find stands for the curves on both sides of it, as in a sliver or among fast waves.
fn is_between_curves(test: &Test<'_>, find: Find) -> bool {
    let [from, to] = find.ends;
    is_plain_crossing(test, find)
        && [from, from.midpoint(to), to].into_iter().any(|place| is_far_from_zero(test, place, 0.2))
}

fn is_plain_crossing(test: &Test<'_>, find: Find) -> bool {
    find.sides == Signs::CROSSING && test.enclosure.value.is_unbroken()
}

/// Whether the tangent plane's zeros are more than `margin` pixels away.
fn is_far_from_zero(test: &Test<'_>, place: DVec2, margin: f64) -> bool {
    let (value, gradient) = test.probe.dual(place);
    value.abs() > margin * gradient.abs().max_element()
}

/// Where `is_as_before` stops holding, to a 128th of the way.
pub fn change(mut from: f64, mut to: f64, is_as_before: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..6 {
        *(if is_as_before(from.midpoint(to)) { &mut from } else { &mut to }) = from.midpoint(to);
    }
    from.midpoint(to)
}

struct Judge<'a> {
    term: &'a Term<'a>,
    tests: &'a [&'a Test<'a>],
    own: &'a Test<'a>,
    find: Find,
    /// The side of the find on which the curve lies, if it is not on it.
    way: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Outside,
    Inside,
    Edge { dashed: bool },
}

impl Judge<'_> {
    /// A place on the curve, near this share of the way along the find.
    fn place(&self, share: f64) -> DVec2 {
        let (probe, on_chord) = (&self.own.probe, self.find.ends[0].lerp(self.find.ends[1], share));
        let beside = |way: f64| probe.zero_along(on_chord, 0.6 * way * self.across());
        let reach = if self.own.enclosure.may_oscillate(1.0) { 0.5 } else { 1.0 };
        let either_way = || is_plain_crossing(self.own, self.find).then(|| beside(1.0).or_else(|| beside(-1.0)))?;
        self.way.and_then(beside).or_else(|| probe.project(on_chord, reach)).or_else(either_way).unwrap_or(on_chord)
    }

    fn across(&self) -> DVec2 {
        (self.find.ends[1] - self.find.ends[0]).perp().normalize_or(DVec2::new(0.6, 0.8))
    }

    fn normal(&self, place: DVec2) -> DVec2 {
        let across = self.across();
        Some(direction(self.own.probe.dual(place).1).0)
            .filter(|normal| normal.is_finite() && self.find.sides == Signs::CROSSING)
            .map_or(across, |normal| normal * normal.dot(across).signum())
    }

    fn keep_edges(&self, pieces: &mut Vec<Piece>) {
        if self.find.ends[0] == self.find.ends[1] {
            if let Verdict::Edge { dashed } = self.verdict(0.0) {
                pieces.push(Piece { ends: [self.place(0.0); 2], dashed });
            }
            return;
        }
        let (length, mut cuts) = (self.find.ends[0].distance(self.find.ends[1]), Vec::new());
        for other in self.tests.iter().filter(|other| !std::ptr::eq(**other, self.own)) {
            // Among crowded curves only another curve is worth meeting exactly.
            if other.holds == Signs::ZERO || !(self.way.is_some() || self.own.enclosure.may_oscillate(0.2)) {
                cuts.extend(self.meeting(other));
            }
            // A fast wave meets the find many times.
            if other.enclosure.may_oscillate(length.min(1.0) * 1.5) {
                cuts.extend([0.31, 0.68]);
            }
        }
        cuts.sort_by(f64::total_cmp);
        let mut is_isolated = true;
        for stretch in
            [&[0.0], cuts.as_slice(), &[1.0]].concat().windows(2).filter(|stretch| stretch[1] - stretch[0] > 1e-3)
        {
            let [near, far] = [0.05, 0.95].map(|share| stretch[0] + (stretch[1] - stretch[0]) * share);
            let verdicts = [near, far].map(|share| self.verdict(share));
            // The truth also changes where another function jumps or ends.
            let turn = if verdicts[0] == verdicts[1] {
                stretch[1]
            } else {
                change(near, far, |share| self.verdict(share) == verdicts[0])
            };
            for (verdict, shares) in verdicts.into_iter().zip([[stretch[0], turn], [turn, stretch[1]]]) {
                is_isolated &= verdict == Verdict::Outside;
                if let (Verdict::Edge { dashed }, true) = (verdict, shares[0] < shares[1]) {
                    pieces.push(Piece { ends: shares.map(|share| self.place(share)), dashed });
                }
            }
        }
        // Two curves have only their meeting points in common, and one may be at an end.
        for cut in cuts
            .into_iter()
            .chain([0.0, 1.0])
            .filter(|&cut| is_isolated && self.verdict(cut) == Verdict::Edge { dashed: false })
        {
            pieces.push(Piece { ends: [self.place(cut); 2], dashed: false });
        }
    }

    /// Where another function's zeros cross or touch the find.
    fn meeting(&self, other: &Test<'_>) -> Option<f64> {
        let length = self.find.ends[0].distance(self.find.ends[1]);
        let at = |share: f64| {
            let place = self.place(share);
            let (value, gradient) = other.probe.dual(place);
            (value, gradient.dot(-self.normal(place).perp()) * length)
        };
        let between = approach([at(0.0), at(1.0)], 1e-10, at, |_| false);
        between.map(|(Approach::Crosses(share) | Approach::Turns(share))| share)
    }

    fn verdict(&self, share: f64) -> Verdict {
        let place = self.place(share);
        let is_astray = is_plain_crossing(self.own, self.find) && is_far_from_zero(self.own, place, 0.01);
        if is_astray && self.own.probe.sign(place) != Signs::ZERO {
            return Verdict::Outside;
        }
        // Rounding moves a zero furthest where the function is flat.
        let blur = self.own.probe.bracket(place).width() / direction(self.own.probe.dual(place).1).1;
        let radius = 1e-7 + 8.0 * self.own.probe.chart.grain(place) + blur.min(1e-4);
        let step = self.normal(place) * (16.0 * radius).max(0.01);
        // Each function's state on the curve and on its two sides.
        let states = |test: &&Test<'_>| {
            let is_own = std::ptr::eq(*test, self.own);
            let value = test.probe.near(place, radius);
            let on = match value {
                _ if is_own => Signs::ZERO,
                _ if value.jumps() && !value.is_bounded() => Signs::UNDEFINED,
                _ if value.jumps() => Signs::of(test.probe.value(place)),
                _ if value.contains(0.0) && !value.is_lost() => Signs::ZERO,
                _ if value.is_empty() => Signs::UNDEFINED,
                _ => Signs::of(value.mid()),
            };
            let is_steady = on != Signs::ZERO && !value.jumps();
            if is_steady { [on; 3] } else { [on, test.probe.sign(place + step), test.probe.sign(place - step)] }
        };
        let mut states: Vec<[Signs; 3]> = self.tests.iter().map(states).collect();
        if let Some(own) = self.tests.iter().position(|test| std::ptr::eq(*test, self.own))
            && self.find.sides == Signs::CROSSING
            && states[own][1] == states[own][2]
        {
            // A sliver lies between the two sides.
            states[own][1..].copy_from_slice(&[Signs::NEGATIVE, Signs::POSITIVE]);
        }
        let [on, left, right] = [0, 1, 2].map(|side| {
            let mut states = states.iter();
            self.term.holds(false, |_| states.next().map_or(Signs::NONE, |state| state[side]))
        });
        match (on, left, right) {
            (false, false, false) => Verdict::Outside,
            (true, true, true) => Verdict::Inside,
            _ => Verdict::Edge { dashed: !on },
        }
    }
}
