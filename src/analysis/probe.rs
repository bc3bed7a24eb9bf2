//! A function seen from pixel space.

use glam::DVec2;

use super::{Cell, Chart};
use crate::math::{Interval, Tape, Taylor, root_between};
use crate::scene::{Region, Signs};

#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub tape: &'a Tape,
    pub chart: Chart,
}

/// What intervals know about a function across a cell.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    pub value: Interval,
    /// For each pixel. Unknown if the value settled the matter by itself.
    pub slopes: [Interval; 2],
    /// The value at the centre. Its width is the rounding error.
    pub centre: Interval,
}

impl Enclosure {
    pub const UNKNOWN: Self =
        Self { value: Interval::UNKNOWN, slopes: [Interval::UNKNOWN; 2], centre: Interval::UNKNOWN };

    /// Defined throughout, with no jump or kink.
    pub fn is_smooth(&self) -> bool {
        self.value.is_unbroken() && self.slopes.iter().all(|slope| slope.is_unbroken())
    }

    /// Whether the function may swing through its whole range within this many pixels.
    pub fn may_oscillate(&self, size: f64) -> bool {
        self.value.is_unbroken()
            && self.slopes[0].magnitude().max(self.slopes[1].magnitude()) * size > 2.0 * self.value.width()
    }

    /// A lower bound on the gradient's length.
    pub fn least_slope(&self) -> f64 {
        self.slopes[0].clearance().max(self.slopes[1].clearance())
    }
}

/// A vector's direction and length, safe from overflow and underflow.
#[inline]
pub fn direction(vector: DVec2) -> (DVec2, f64) {
    let scale = vector.abs().max_element();
    let length = (vector / scale).length();
    (vector / scale / length, scale * length)
}

/// Places in a cell that are unlikely to lie on anything that people type.
const GENERIC: [DVec2; 3] = [DVec2::new(0.137, 0.719), DVec2::new(0.853, 0.591), DVec2::new(0.431, 0.173)];

impl Probe<'_> {
    /// Whether it is the very same function, in the same place.
    pub fn is(&self, other: &Probe<'_>) -> bool {
        std::ptr::eq(self.tape, other.tape) && self.chart == other.chart
    }

    #[inline]
    pub fn value(&self, pixel: DVec2) -> f64 {
        self.tape.value(self.chart.point(pixel).to_array())
    }

    /// Hands `take` the value at each of `count` places. Each is as good as its rounded coordinates, and no better.
    #[inline]
    pub fn values(&self, count: usize, place: impl Fn(usize) -> DVec2, take: impl FnMut(usize, f64)) {
        self.tape.values(count, |index| self.chart.point(place(index)).to_array(), take);
    }

    /// Like `values`, with the gradients. The chart must be linear.
    #[inline]
    pub fn duals(&self, count: usize, place: impl Fn(usize) -> DVec2, mut take: impl FnMut(usize, f64, DVec2)) {
        let to_pixels = self.chart.jacobian(DVec2::ZERO).transpose();
        self.tape.duals(
            count,
            |index| self.chart.point(place(index)).to_array(),
            |index, dual| take(index, dual.value, to_pixels * DVec2::from_array(dual.slopes)),
        );
    }

    /// Bounds on the derivatives for each pixel, if the function has them across the cell.
    pub fn taylor(&self, cell: Cell) -> Option<Taylor> {
        let (region, jacobian) = (self.chart.region(cell), self.chart.jacobian(cell.min));
        let inputs = [0, 1].map(|axis| {
            let slopes = jacobian.row(axis);
            Taylor::linear(region[axis], slopes, self.chart.grain(cell.min) * slopes.abs().element_sum())
        });
        self.chart.is_linear().then(|| self.tape.value(inputs)).filter(Taylor::is_smooth)
    }

    /// The value and the gradient.
    #[inline]
    pub fn dual(&self, pixel: DVec2) -> (f64, DVec2) {
        let dual = self.tape.dual(self.chart.point(pixel).to_array());
        (dual.value, self.chart.jacobian(pixel).transpose() * DVec2::from_array(dual.slopes))
    }

    /// The value, with its rounding error.
    pub fn bracket(&self, pixel: DVec2) -> Interval {
        self.tape.value(self.chart.point(pixel).to_array().map(Interval::point))
    }

    /// Quicker and looser than `enclose`.
    pub fn range(&self, cell: Cell) -> Interval {
        self.tape.value(self.chart.region(cell))
    }

    /// The sign, counting rounding error as zero.
    pub fn sign(&self, pixel: DVec2) -> Signs {
        match self.bracket(pixel) {
            value if !value.is_unbroken() || value.is_lost() => Signs::of(self.value(pixel)),
            value if value.contains(0.0) => Signs::ZERO,
            value => Signs::within(value),
        }
    }

    #[inline]
    pub fn enclose(&self, cell: Cell) -> Enclosure {
        let enclosure = self.enclose_region(self.chart.region(cell));
        if !enclosure.value.is_unbroken() || enclosure.slopes[0].is_partial() {
            return enclosure;
        }
        Enclosure { slopes: self.chart.slopes(cell, enclosure.slopes), ..enclosure }
    }

    /// With slopes in the function's own plane. The mean-value form tightens the plain range.
    #[inline]
    pub fn enclose_region(&self, region: Region) -> Enclosure {
        let undecided = |value: Interval| value.contains(0.0) && value.is_unbroken();
        let plain = self.tape.dual_if(region, undecided);
        if !undecided(plain.value) {
            return Enclosure { value: plain.value, ..Enclosure::UNKNOWN };
        }
        let middle = region.map(Interval::mid);
        let centre = self.tape.value(middle.map(Interval::point));
        if plain.slopes.iter().any(|slope| slope.is_partial()) || !centre.is_unbroken() {
            return Enclosure { value: plain.value, centre, ..Enclosure::UNKNOWN };
        }
        let rise = |axis: usize| {
            plain.slopes[axis].magnitude() * (region[axis].hi - middle[axis]).max(middle[axis] - region[axis].lo)
        };
        let spread = (rise(0) + rise(1)) * (1.0 + 1e-15);
        let value = if spread.is_finite() && centre.magnitude() + spread > 1e-290 {
            plain.value.narrowed(centre.widened(spread))
        } else {
            plain.value
        };
        Enclosure { value, slopes: plain.slopes, centre }
    }

    /// Whether both the value and the gradient are zero within rounding.
    pub fn is_flat_zero(&self, pixel: DVec2) -> bool {
        self.tape.is_flat_zero(self.chart.point(pixel).to_array())
    }

    /// A smooth formula that is flat and zero at unrelated places is zero all over the cell.
    pub fn is_identity(&self, cell: Cell, enclosure: &Enclosure) -> bool {
        enclosure.centre.contains(0.0)
            && enclosure.is_smooth()
            && enclosure.least_slope() == 0.0
            && GENERIC.iter().all(|&share| self.is_flat_zero(cell.min + share * (cell.max - cell.min)))
    }

    /// Whether the value with its rounding error passes a `test` at places all over the cell.
    pub fn is_everywhere(&self, cell: Cell, test: impl Fn(Interval) -> bool) -> bool {
        let inside = GENERIC.map(|share| cell.min + share * (cell.max - cell.min));
        inside.into_iter().chain(cell.corners()).all(|place| test(self.bracket(place)))
    }

    /// The states that the function may take within `radius` of a place.
    pub fn near(&self, pixel: DVec2, radius: f64) -> Interval {
        self.enclose(Cell::at(pixel).grown(radius.max(2.0 * self.chart.grain(pixel)))).value
    }

    /// Whether a place found by closing in on a minimum is a zero.
    pub fn vanishes_at(&self, pixel: DVec2) -> bool {
        let value = self.near(pixel, 1e-9);
        // Beside a pole that cancels, intervals hold zero however large the value is.
        let is_dip = || {
            let beside = [DVec2::new(0.47, 0.17), DVec2::new(-0.38, 0.32), DVec2::new(-0.09, -0.49)]
                .map(|step| self.bracket(pixel + step));
            let ceiling = beside
                .iter()
                .filter(|value| value.is_unbroken())
                .map(|value| 0.2 * value.magnitude() + 4.0 * value.width());
            value.is_partial() || self.bracket(pixel).magnitude() <= ceiling.fold(1e-290, f64::max)
        };
        value.contains(0.0) && !value.jumps() && !value.is_lost() && value.is_bounded() && is_dip()
    }

    /// The first change of sign that ever longer steps from `start` show, up to `reach`.
    pub fn zero_along(&self, start: DVec2, reach: DVec2) -> Option<DVec2> {
        let (at, first) = (|share: f64| self.value(start + share * reach), self.value(start));
        let mut steps = (0..=6).rev().map(|halvings| 0.5f64.powi(halvings)).map(|share| (share, at(share)));
        let beyond = steps.find(|(_, value)| value.signum() == -first.signum())?;
        Some(start + reach * root_between((0.0, first), beyond, 1e-10, at))
    }

    /// The nearest zero by Newton's method, if one is within `reach` pixels.
    pub fn project(&self, start: DVec2, reach: f64) -> Option<DVec2> {
        let (mut place, enough) = (start, 1e-10 + self.chart.grain(start));
        for _ in 0..48 {
            let (value, gradient) = self.dual(place);
            let (normal, slope) = direction(gradient);
            if value == 0.0 {
                return Some(place);
            }
            place -= normal * (value / slope);
            if (value / slope).abs() <= enough {
                return Some(place);
            }
            if !place.is_finite() || place.distance(start) > reach {
                return None;
            }
        }
        self.bracket(place).contains(0.0).then_some(place)
    }
}
