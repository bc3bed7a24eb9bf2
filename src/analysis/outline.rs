//! The outline in a pixel where several comparisons are undecided. A zero is part of
//! it only where the combined truth changes.

use glam::DVec2;

use super::probe::direction;
use super::rough::{self, Find};
use super::{Cell, Effort, Piece, Term, Test};
use crate::math::{Approach, approach};
use crate::scene::Signs;
use crate::syntax::Connective;

/// Beyond this many comparisons, it is cheaper to search the combined truth directly.
const CROWD: usize = 10;

pub fn outline(term: &Term<'_>, pixel: Cell, effort: &Effort, pieces: &mut Vec<Piece>) {
    let tests = term.tests();
    if tests.len() > CROWD && tests.iter().all(|test| test.holds != Signs::ZERO && test.outlined) {
        let dashed = !tests[0].holds.meets(Signs::ZERO) && !tests[0].holds.meets(Signs::UNDEFINED);
        return pieces.extend(crowded_edge(term, pixel).map(|ends| Piece { ends, dashed }));
    }
    let mut finds = Vec::new();
    let judged = !matches!(term, Term::Test(_)) && !is_union_of_curves(term);
    for own in tests.iter().filter(|test| test.has_edge() && !test.borders_identity(pixel)) {
        rough::hunt(&own.probe, pixel, &own.enclosure, effort, &mut finds);
        for find in finds.drain(..) {
            match judged {
                true => Judge { term, tests: &tests, own, find }.keep_edges(pieces),
                false => pieces.extend(own.piece(find)),
            }
        }
    }
}

fn is_union_of_curves(term: &Term<'_>) -> bool {
    match term {
        Term::Test(test) => test.holds == Signs::ZERO && test.enclosure.is_smooth(),
        Term::Logic(Connective::Or, parts) => parts.iter().all(is_union_of_curves),
        _ => false,
    }
}

impl Test<'_> {
    /// Whether a zero with these states beside it is dashed, if it is an edge at all.
    pub fn edge(&self, sides: Signs) -> Option<bool> {
        self.edge_where(self.holds, sides).filter(|_| self.has_edge())
    }

    /// The same, in a term that is true where this function has the signs `holds`.
    #[inline]
    pub fn edge_where(&self, holds: Signs, sides: Signs) -> Option<bool> {
        (self.outlined && holds.decide(sides | Signs::ZERO).is_none()).then(|| !holds.meets(Signs::ZERO))
    }

    /// The piece of outline that a zero makes when nothing else is undecided.
    pub fn piece(&self, find: Find) -> Option<Piece> {
        self.edge(find.sides).map(|dashed| Piece { ends: find.ends, dashed })
    }
}

fn crowded_edge(term: &Term<'_>, pixel: Cell) -> Option<[DVec2; 2]> {
    let is_in = |place: DVec2| term.holds(false, |test| Signs::of(test.probe.value(place)));
    let corners = pixel.corners().map(|corner| (corner, is_in(corner)));
    let mut crossings =
        (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).filter(|[a, b]| a.1 != b.1).map(|[a, b]| {
            let share = change(0.0, 1.0, |share| is_in(a.0.lerp(b.0, share)) == a.1);
            a.0.lerp(b.0, share)
        });
    Some([crossings.next()?, crossings.next_back()?])
}

/// Where `is_as_before` stops holding, to a 128th of the way.
fn change(mut from: f64, mut to: f64, is_as_before: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..6 {
        *(if is_as_before(from.midpoint(to)) { &mut from } else { &mut to }) = from.midpoint(to);
    }
    from.midpoint(to)
}

/// Decides which stretches of one find are outline.
struct Judge<'a> {
    term: &'a Term<'a>,
    tests: &'a [&'a Test<'a>],
    own: &'a Test<'a>,
    find: Find,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Outside,
    Inside,
    Edge { dashed: bool },
}

impl Judge<'_> {
    fn place(&self, share: f64) -> DVec2 {
        let on_chord = self.find.ends[0].lerp(self.find.ends[1], share);
        self.own.probe.project(on_chord, 1.0).unwrap_or(on_chord)
    }

    fn normal(&self, place: DVec2) -> DVec2 {
        let across = (self.find.ends[1] - self.find.ends[0]).perp().normalize_or(DVec2::new(0.6, 0.8));
        Some(direction(self.own.probe.dual(place).1).0)
            .filter(|normal| normal.is_finite() && self.find.sides == Signs::CROSSING)
            .map_or(across, |normal| normal * normal.dot(across).signum())
    }

    fn keep_edges(&self, pieces: &mut Vec<Piece>) {
        let others = self.tests.iter().filter(|other| !std::ptr::eq(**other, self.own));
        let mut cuts: Vec<f64> = others.filter_map(|other| self.meeting(other)).collect();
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
