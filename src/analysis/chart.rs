//! Pixel space, and its mapping to the plane of a plot or of one placed shape.

use std::f64::consts::LN_10;

use glam::{DAffine2, DMat2, DVec2, IVec2};

use super::TILE;
use crate::document::View;
use crate::math::{Interval, Op};
use crate::scene::{Region, transformed};

/// A box in pixel space. The top left pixel spans 0..1 on both axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub min: DVec2,
    pub max: DVec2,
}

impl Cell {
    pub fn square(min: DVec2, size: f64) -> Self {
        Self { min, max: min + size }
    }

    /// By its top left pixel.
    pub fn tile(corner: IVec2) -> Self {
        Self::square(corner.as_dvec2(), TILE as f64)
    }

    pub fn at(point: DVec2) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest that holds both points.
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn size(self) -> f64 {
        (self.max - self.min).max_element()
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// How many tiles cover it, across and down.
    pub fn tiles(self) -> IVec2 {
        ((self.max - self.min) / TILE as f64).ceil().as_ivec2()
    }

    pub fn each_tile(self) -> impl Iterator<Item = Self> {
        let count = self.tiles();
        let tile = move |index: i32| {
            Self::tile(self.min.as_ivec2() + IVec2::new(index % count.x, index / count.x) * TILE as i32)
        };
        (0..count.element_product()).map(tile)
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    /// The part inside another cell. It has no area if they do not overlap.
    pub fn inside(self, other: Self) -> Self {
        Self { min: self.min.clamp(other.min, other.max), max: self.max.clamp(other.min, other.max) }
    }

    /// Clockwise from the top left.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }

    pub fn quarters(self) -> [Self; 4] {
        let centre = self.centre();
        self.corners().map(|corner| Self::between(corner, centre))
    }

    /// The part of a segment inside this cell.
    #[inline]
    pub fn clip(self, from: DVec2, to: DVec2) -> Option<[DVec2; 2]> {
        if self.contains(from) && self.contains(to) { Some([from, to]) } else { self.cut([from, to]) }
    }

    fn cut(self, mut ends: [DVec2; 2]) -> Option<[DVec2; 2]> {
        for (axis, limit, outward) in
            [(0, self.min.x, -1.0), (0, self.max.x, 1.0), (1, self.min.y, -1.0), (1, self.max.y, 1.0)]
        {
            match ends.map(|end| (end[axis] - limit) * outward > 0.0) {
                [true, true] => return None,
                [false, false] => {}
                [first_is_out, _] => {
                    let (outside, inside) = (ends[usize::from(!first_is_out)], ends[usize::from(first_is_out)]);
                    let mut cut =
                        inside + (outside - inside) * ((limit - inside[axis]) / (outside[axis] - inside[axis]));
                    cut[axis] = limit;
                    ends[usize::from(!first_is_out)] = cut;
                }
            }
        }
        Some(ends).filter(|ends| ends[0].is_finite() && ends[1].is_finite())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
    /// What the axes measure: coordinates, or their logarithms.
    pub axes_from_pixel: DAffine2,
    pub log: [bool; 2],
    own_from_plot: Option<DAffine2>,
}

impl Chart {
    /// `view` fills a picture of `size` pixels exactly.
    pub fn new(view: View, log: [bool; 2], size: DVec2) -> Self {
        let step = view.size() / size * DVec2::new(1.0, -1.0);
        let axes_from_pixel =
            DAffine2::from_mat2_translation(DMat2::from_diagonal(step), DVec2::new(view.x[0], view.y[1]));
        Self { axes_from_pixel, log, own_from_plot: None }
    }

    /// The chart of a shape that sits in this one's plane.
    pub fn placed(&self, own_from_outer: &DAffine2) -> Self {
        Self {
            own_from_plot: Some(self.own_from_plot.map_or(*own_from_outer, |outer| *own_from_outer * outer)),
            ..*self
        }
    }

    /// Axis units for each pixel. The second is negative, as pixels count downwards.
    #[inline]
    pub fn step(&self) -> DVec2 {
        DVec2::new(self.axes_from_pixel.matrix2.x_axis.x, self.axes_from_pixel.matrix2.y_axis.y)
    }

    pub fn is_linear(&self) -> bool {
        self.log == [false; 2]
    }

    #[inline]
    fn plot_point(&self, pixel: DVec2) -> DVec2 {
        let place = self.axes_from_pixel.translation + self.step() * pixel;
        if self.is_linear() { place } else { self.on_log_axes(place, |exponent| 10f64.powf(exponent)) }
    }

    fn on_log_axes(&self, point: DVec2, change: impl Fn(f64) -> f64) -> DVec2 {
        DVec2::from_array([0, 1].map(|axis| if self.log[axis] { change(point[axis]) } else { point[axis] }))
    }

    #[inline]
    pub fn point(&self, pixel: DVec2) -> DVec2 {
        let point = self.plot_point(pixel);
        self.own_from_plot.as_ref().map_or(point, |own| own.transform_point2(point))
    }

    /// Where a point of the plot is drawn; NaN if nowhere.
    pub fn pixel(&self, point: DVec2) -> DVec2 {
        (self.on_log_axes(point, f64::log10) - self.axes_from_pixel.translation) / self.step()
    }

    /// Like `pixel`, for a range of one coordinate.
    pub fn pixels(&self, axis: usize, range: Interval) -> Interval {
        let place = if self.log[axis] { Op::Ln.range(range, range) * LN_10.recip() } else { range };
        let [a, b] = [place.lo, place.hi].map(|end| (end - self.axes_from_pixel.translation[axis]) / self.step()[axis]);
        Interval::between(a, b).with_flaws_of(place)
    }

    /// How fast a plot coordinate with this range grows, for each pixel.
    #[inline]
    pub fn rate(&self, axis: usize, range: Interval) -> Interval {
        if self.log[axis] { range * (LN_10 * self.step()[axis]) } else { Interval::point(self.step()[axis]) }
    }

    #[inline]
    fn plot_region(&self, cell: Cell) -> Region {
        let (a, b) = (self.plot_point(cell.min), self.plot_point(cell.max));
        [Interval::new(a.x, b.x), Interval::new(b.y, a.y)]
    }

    #[inline]
    pub fn region(&self, cell: Cell) -> Region {
        let region = self.plot_region(cell);
        self.own_from_plot.as_ref().map_or(region, |own| transformed(own, region))
    }

    /// The step in the shape's plane for a step of one pixel.
    #[inline]
    pub fn jacobian(&self, pixel: DVec2) -> DMat2 {
        let mut step = self.step();
        if !self.is_linear() {
            step *= DVec2::select(self.log.into(), self.plot_point(pixel) * LN_10, DVec2::ONE);
        }
        self.own_from_plot.as_ref().map_or(DMat2::from_diagonal(step), |own| own.matrix2 * DMat2::from_diagonal(step))
    }

    /// Slopes in the shape's plane as slopes for each pixel, across a cell.
    #[inline]
    pub fn slopes(&self, cell: Cell, [by_x, by_y]: [Interval; 2]) -> [Interval; 2] {
        let in_plot =
            self.own_from_plot.as_ref().filter(|own| own.matrix2 != DMat2::IDENTITY).map_or([by_x, by_y], |own| {
                [own.matrix2.x_axis, own.matrix2.y_axis].map(|column| by_x * column.x + by_y * column.y)
            });
        if self.is_linear() {
            return [in_plot[0] * self.step().x, in_plot[1] * self.step().y];
        }
        let region = self.plot_region(cell);
        [0, 1].map(|axis| in_plot[axis] * self.rate(axis, region[axis]))
    }

    /// The distance in pixels between neighbouring f64 values around here.
    pub fn grain(&self, pixel: DVec2) -> f64 {
        (self.axes_from_pixel.translation / self.step() + pixel).abs().max_element() * f64::EPSILON
    }
}
