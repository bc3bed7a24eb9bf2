//! Outlines in most pixels of a cell, where breaks or logic keep mere signs from proving them.
//! Newton's method aims a short segment across a zero in each pixel, and intervals check it.

use glam::DVec2;

use super::band::{self, SIDE, Sampled};
use super::{Cell, Probe, Term, Test, judge};
use crate::scene::Signs;

/// Logic over more functions is cut down in smaller cells first.
const MAX_TESTS: usize = 8;
const ROUNDS: usize = 12;
/// A first step stops this far along, so that the value is still clear of rounding.
const APPROACH: f64 = 0.85;

/// Nothing, unless the zeros of some function are about a pixel apart, or closer.
pub fn sampled(term: &Term<'_>, cell: Cell) -> Option<Sampled> {
    let tests = Some(term.tests()).filter(|tests| tests.len() <= MAX_TESTS && term.all_tests(&mut |_| true))?;
    let dense: Vec<&Test<'_>> =
        tests.iter().copied().filter(|test| test.has_edge() && is_dense(&test.probe, cell)).collect();
    (!dense.is_empty()).then_some(())?;
    let (side, origin, mut rows) = (cell.size() as usize + 2, cell.min - 1.0, [0u32; SIDE]);
    let mut before = usize::MAX;
    for round in 0..ROUNDS {
        let open = band::missing(rows, side);
        if round % 2 == 0 && open.len() >= std::mem::replace(&mut before, open.len()) / 8 * 7 {
            break;
        }
        for own in &dense {
            let start =
                |(index, &(x, y))| origin + DVec2::new(x as f64, y as f64) + band::scattered(index + 331 * round);
            for (segment, least) in crossings(&own.probe, open.iter().enumerate().map(start).collect()) {
                let place = (segment.min - origin).floor();
                let [x, y] = place.as_usizevec2().to_array();
                let is_new = place.min_element() >= 0.0 && x.max(y) < side && rows[y] >> x & 1 == 0;
                if is_new && (segment.max - origin).floor() == place && is_edge(term, &tests, own, segment, least) {
                    rows[y] |= 1 << x;
                }
            }
        }
    }
    Some(Sampled::new(rows, cell))
}

fn is_dense(probe: &Probe<'_>, cell: Cell) -> bool {
    let (mut defined, mut near) = (0, 0);
    if probe.chart.is_linear() && !probe.tape.has_loops() {
        probe.duals(
            16,
            |index| cell.min + cell.size() * band::scattered(index),
            |_, value, gradient| {
                defined += u32::from(!value.is_nan());
                near += u32::from(value.abs() < 0.5 * gradient.length());
            },
        );
    }
    near >= 3 && 2 * near > defined
}

/// Segments along an axis whose ends have opposite signs, each with the smaller size of the two values.
fn crossings(probe: &Probe<'_>, starts: Vec<DVec2>) -> Vec<(Cell, f64)> {
    let stepped = |places: &[DVec2], share: f64| {
        let mut steps = Vec::with_capacity(places.len());
        probe.duals(
            places.len(),
            |index| places[index],
            |index, value, gradient| {
                let axis = usize::from(gradient.y.abs() > gradient.x.abs());
                let step = share * value / gradient[axis];
                steps.extend((step.abs() < 1.0).then_some((
                    places[index],
                    value,
                    places[index] - DVec2::AXES[axis] * step,
                )));
            },
        );
        steps
    };
    let near: Vec<DVec2> = stepped(&starts, APPROACH).into_iter().map(|(.., to)| to).collect();
    let (steps, mut found) = (stepped(&near, 2.0), Vec::new());
    probe.values(
        steps.len(),
        |index| steps[index].2,
        |index, end| {
            let (from, start, to) = steps[index];
            let segment = Cell::between(from, to);
            found.extend((start.signum() == -end.signum()).then_some((segment, start.abs().min(end.abs()))));
        },
    );
    found
}

/// Whether `own` is certain to pass through zero along the segment, and the term's truth to change there.
fn is_edge(term: &Term<'_>, tests: &[&Test<'_>], own: &Test<'_>, segment: Cell, least: f64) -> bool {
    let edge =
        judge::signs_that_hold(term, tests, own, segment).and_then(|holds| own.edge_where(holds, Signs::CROSSING));
    edge.is_some() && own.probe.range(segment).is_unbroken() && least > 4.0 * own.probe.bracket(segment.min).width()
}
