//! A line along which a quotient is 0/0, as in `sin(x)/x`. Intervals say nothing across it, however narrow they are.

use super::{Branches, Interval};

/// Shares of a side that are unlikely to lie on anything that people type.
const GENERIC: [f64; 3] = [0.137, 0.591, 0.853];

impl Branches {
    /// The function's one sign in a region, if its pole there is only a hole.
    /// Then the cleared function has a single zero on each line across the hole, and that is the guard's.
    pub fn sign_beside_hole(&self, region: [Interval; 2]) -> Option<f64> {
        let rises = self.guard.dual(region).slopes;
        let across = usize::from(rises[1].clearance() * region[1].width() > rises[0].clearance() * region[0].width());
        let with = |mut region: [Interval; 2], side: Interval| {
            region[across] = side;
            region
        };
        let reach = region[across].widened(1.25 * region[across].width());
        let slopes = [&self.guard, &self.above].map(|tape| {
            let dual = tape.dual(with(region, reach));
            Some(dual.slopes[across])
                .filter(|slope| dual.value.is_unbroken() && slope.is_unbroken() && slope.clearance() > 0.0)
        });
        let sign = slopes[0]?.lo.signum() * slopes[1]?.lo.signum();
        let [start, end] = [reach.lo, reach.hi].map(|side| self.guard.value(with(region, Interval::point(side))));
        let is_crossed = (start.hi < 0.0 && end.lo > 0.0) || (start.lo > 0.0 && end.hi < 0.0);

        // This is done in the function's own plane, where a curve that hugs an axis can still be told from it.
        let cancels = |share: f64| {
            let mut point = region.map(|side| side.lo + share * side.width());
            for _ in 0..8 {
                let dual = self.guard.dual(point);
                point[across] -= dual.value / dual.slopes[across];
            }
            let zero = Interval::around(point[across], 4.0 * f64::EPSILON * point[across].abs());
            let vanishes = |value: Interval| value.is_unbroken() && value.contains(0.0);
            reach.contains(point[across])
                && [&self.guard, &self.above]
                    .iter()
                    .all(|tape| vanishes(tape.value(with(point.map(Interval::point), zero))))
        };
        (is_crossed && GENERIC.into_iter().all(cancels)).then_some(sign)
    }
}
