//! Random relations in random views: the drawn picture against a plain interval search,
//! which shares only the interval arithmetic with the renderer.

use glam::DVec2;
use zeroset::analysis::Cell;
use zeroset::math::{Interval, Tape};
use zeroset::scene::{Plot, Shape};

use crate::support::{Ink, LINE, around, cases, document, random_expression, read};

struct Search<'a> {
    tape: &'a Tape,
    ink: &'a Ink,
}

impl Search<'_> {
    fn range(&self, cell: Cell) -> Interval {
        self.tape.value(self.ink.chart.region(cell))
    }

    /// Whether there is certainly a zero: a change of sign where the function is continuous.
    fn proves_zero(&self, cell: Cell, depth: u32) -> bool {
        let (range, corners) = (self.range(cell), || cell.corners().map(|corner| self.range(Cell::at(corner))));
        let flips = || corners().iter().any(|value| value.hi < 0.0) && corners().iter().any(|value| value.lo > 0.0);
        range.contains(0.0)
            && ((range.is_unbroken() && flips())
                || (depth > 0 && cell.quarters().iter().any(|&part| self.proves_zero(part, depth - 1))))
    }

    /// Whether a zero is possible, other than by way of a jump or a pole.
    fn allows_zero(&self, cell: Cell, depth: u32) -> bool {
        match self.range(cell) {
            range if !range.contains(0.0) => false,
            _ if depth > 0 => cell.quarters().iter().any(|&part| self.allows_zero(part, depth - 1)),
            range => {
                let corners = cell.corners().map(|corner| self.ink.chart.point(corner));
                // At a jump, a function such as sign has a value of its own.
                let (min, max) = (corners[0].min(corners[2]), corners[0].max(corners[2]));
                let whole = max.floor().max(min);
                let on_jumps = [[whole.with_y(min.y), whole.with_y(max.y)], [whole.with_x(min.x), whole.with_x(max.x)]];
                let mut lines = (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).chain(on_jumps);
                !range.jumps() || lines.any(|[a, b]| self.allows_zero_along(a, b, &mut 400))
            }
        }
    }

    fn allows_zero_along(&self, a: DVec2, b: DVec2, work: &mut u32) -> bool {
        let range = self.tape.value([Interval::between(a.x, b.x), Interval::between(a.y, b.y)]);
        let middle = DVec2::select((a * b).cmplt(DVec2::ZERO), DVec2::ZERO, a.midpoint(b));
        *work = work.saturating_sub(1);
        let (halves, faint) = (middle != a && middle != b, if range.is_bounded() { 1e-12 } else { 1e5 });
        range.contains(0.0)
            && (!range.jumps()
                || *work == 0
 // It may be zero on the jump itself, or beside a pole too faint for f64 to show.
 || (!halves && [a, b].iter().any(|end| self.tape.value(end.to_array()).abs() < faint))
                || (halves && (self.allows_zero_along(a, middle, work) || self.allows_zero_along(middle, b, work))))
    }
}

fn faults(seed: u64) -> Option<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (left, right) =
        (random_expression(&mut rng, 3), if rng.u8(0..4) == 0 { "y".into() } else { random_expression(&mut rng, 2) });
    let (is_region, width) =
        (rng.u8(0..4) == 0, 10f64.powf(if rng.u8(0..5) == 0 { 8.0 * rng.f64() - 6.0 } else { 1.5 * rng.f64() }));
    let mut coordinate = || if rng.bool() { f64::from(rng.i8(-1..=1)) } else { width * (rng.f64() - 0.5) };
    let view = around(coordinate(), coordinate(), width);
    let row = format!("{left}{}{right}", if is_region { "<" } else { "=" });
    let ink = Ink::of(&document(&row, view, is_region), 128);
    // On its jump, sign has a value that no side of a cell may show.
    let relation = format!("{left}<{right}");
    let scenes = [relation.replace("sign(", "0*("), relation].map(|row| read(&document(&row, view, true)));
    let [(_, on_jump), (shape, search)] = scenes.each_ref().map(|scene| {
        let Plot::Shape(shape) = &scene.rows[0].plots[0] else { panic!("{row} is a shape") };
        let Shape::Atom(atom) = &**shape else { panic!("{row} is one comparison") };
        (shape, Search { tape: &atom.tape, ink: &ink })
    });
    let allows_zero = |cell: Cell| {
        search.allows_zero(cell, 4)
            || (row.contains("sign") && search.range(cell).jumps() && on_jump.allows_zero(cell, 4))
    };

    let fault = |(pixel, shade): (DVec2, f64)| {
        let [cell, around] = [0.5, 0.5 * LINE + 1.5].map(|radius| Cell::at(pixel).grown(radius));
        let fault = match is_region {
            true => shape
                .over(ink.chart.region(cell.grown(0.1)))
                .filter(|&inside| (shade - f64::from(inside)).abs() > 0.06)
                .map(|_| "fill"),
            false if shade < 0.25 && search.proves_zero(cell, 2) => Some("missed"),
            false => (shade > 0.1 && !search.proves_zero(around, 2) && !allows_zero(around)).then_some("false"),
        };
        fault.map(|fault| format!("{fault} at {pixel}"))
    };
    let found: Vec<String> = ink.pixels().filter_map(fault).take(50).collect();
    found.first().map(|first| format!("{seed}: {} faults, {first}: {row} in {:?} {:?}", found.len(), view.x, view.y))
}

/// Bridged jumps, endless oscillation beside a domain's edge, curves between crowded jumps, a slope
/// that underflows along one axis, and a dip just across a jump.
const HARD: [u64; 10] = [1347, 2651, 3174, 3177, 3427, 4014, 4573, 4654, 12754, 13554];

#[test]
fn no_ink_is_missed_and_none_is_false() {
    let failures: Vec<String> = cases(200).chain(HARD).filter_map(faults).collect();
    assert!(failures.is_empty(), "{} relations failed:\n{}", failures.len(), failures.join("\n"));
}
