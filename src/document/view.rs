//! The framed rectangle of the plane, and the axes.

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The rectangle that is wholly visible on any display. On a logarithmic axis it holds exponents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    pub x: [f64; 2],
    pub y: [f64; 2],
    /// The length on screen of a unit of y, over that of a unit of x.
    pub stretch: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { x: [-10.0, 10.0], y: [-7.5, 7.5], stretch: 1.0 }
    }
}

impl View {
    /// The narrowest view, as a share of its distance from the origin.
    pub const FINEST: f64 = 1e-12;
    pub const SMALLEST: f64 = 1e-100;
    pub const LARGEST: f64 = 1e100;

    pub fn home(log: [bool; 2]) -> Self {
        let plain = Self::default();
        let (min, max) = (
            DVec2::select(log.into(), DVec2::splat(-2.0), plain.min()),
            DVec2::select(log.into(), DVec2::splat(3.0), plain.max()),
        );
        Self::exactly(min, max, plain.size())
    }

    /// The view that shows exactly `min..max` on a display of `size`.
    pub fn exactly(min: DVec2, max: DVec2, size: DVec2) -> Self {
        let scale = size / (max - min);
        Self { x: [min.x, max.x], y: [min.y, max.y], stretch: scale.y / scale.x }
    }

    /// The view with typed bounds, which are coordinates even on a logarithmic axis.
    pub fn bounded(x: [f64; 2], y: [f64; 2], log: [bool; 2], size: DVec2) -> Result<Self, &'static str> {
        let [x, y] = [(x, log[0]), (y, log[1])].map(|(ends, log)| if log { ends.map(f64::log10) } else { ends });
        let view = Self::exactly(DVec2::new(x[0], y[0]), DVec2::new(x[1], y[1]), size);
        match view {
            _ if !(view.min() + view.max()).is_finite() => {
                Err("Bounds must be finite, and above 0 on a logarithmic axis.")
            }
            _ if !view.size().cmpgt(DVec2::ZERO).all() => Err("Each lower bound must be less than its upper bound."),
            _ if !view.is_usable() => {
                Err("A view must be 1e-100 to 1e100 wide, and at least 1e-12 of its distance from 0.")
            }
            _ => Ok(view),
        }
    }

    pub fn around(centre: DVec2, size: DVec2, stretch: f64) -> Self {
        let (min, max) = (centre - 0.5 * size, centre + 0.5 * size);
        Self { x: [min.x, max.x], y: [min.y, max.y], stretch }
    }

    pub fn min(self) -> DVec2 {
        DVec2::new(self.x[0], self.y[0])
    }

    pub fn max(self) -> DVec2 {
        DVec2::new(self.x[1], self.y[1])
    }

    pub fn size(self) -> DVec2 {
        self.max() - self.min()
    }

    pub fn centre(self) -> DVec2 {
        self.min().midpoint(self.max())
    }

    /// What a display of `size` shows: this rectangle, and more on two sides.
    pub fn fitted(self, size: DVec2) -> Self {
        let units = DVec2::new(1.0, self.stretch);
        let scale = (size / (self.size() * units)).min_element();
        let extra = 0.5 * (size / (scale * units) - self.size());
        let extra = DVec2::select(extra.cmpgt(self.size() * 1e-9), extra, DVec2::ZERO);
        let (min, max) = (self.min() - extra, self.max() + extra);
        Self { x: [min.x, max.x], y: [min.y, max.y], ..self }
    }

    pub fn panned(self, by: DVec2) -> Self {
        let moved = Self { x: self.x.map(|x| x + by.x), y: self.y.map(|y| y + by.y), ..self };
        if moved.is_usable() { moved } else { self }
    }

    /// Magnified about `pivot`, as far as the limits allow.
    pub fn zoomed(self, factor: DVec2, pivot: DVec2) -> Self {
        let finest = (self.centre().abs() * Self::FINEST).max(DVec2::splat(Self::SMALLEST));
        let (least, most) = ((self.size() / Self::LARGEST).min(DVec2::ONE), (self.size() / finest).max(DVec2::ONE));
        let factor = match factor.x == factor.y {
            true => DVec2::splat(factor.x.clamp(least.max_element(), most.min_element())),
            false => factor.clamp(least, most),
        };
        let centre = pivot + (self.centre() - pivot) / factor;
        let zoomed = Self::around(centre, self.size() / factor, self.stretch * (factor.y / factor.x));
        if zoomed.is_usable() && !factor.abs_diff_eq(DVec2::ONE, 1e-4) { zoomed } else { self }
    }

    /// Whether f64 can draw it. The margins keep every view that zooming reaches valid.
    pub fn is_usable(self) -> bool {
        let (size, reach) = (self.size(), self.min().abs().max(self.max().abs()));
        size.cmpge(reach * Self::FINEST * 0.1).all()
            && size.cmpge(DVec2::splat(Self::SMALLEST * 1e-50)).all()
            && reach.cmple(DVec2::splat(Self::LARGEST * 1e50)).all()
            && (1e-6..1e6).contains(&(size.y * self.stretch / size.x))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grid {
    #[default]
    Square,
    Polar,
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Axis {
    pub title: String,
    pub log: bool,
    /// Ticks at multiples of π.
    pub pi: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Axes {
    pub grid: Grid,
    pub hidden: bool,
    #[serde(skip_serializing_if = "super::is_default")]
    pub x: Axis,
    #[serde(skip_serializing_if = "super::is_default")]
    pub y: Axis,
}

impl Axes {
    pub fn log(&self) -> [bool; 2] {
        [self.x.log, self.y.log]
    }
}
