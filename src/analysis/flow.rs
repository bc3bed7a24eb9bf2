//! Vector fields: arrows and streamlines.

use glam::DVec2;

use super::{Cell, Chart, Setting, direction};
use crate::math::Tape;
use crate::scene::Shape;

/// The least distance between arrows, in points.
const SPACING: f64 = 34.0;
const MAX_STEPS: usize = 6000;

pub struct Flow<'a> {
    pub tapes: &'a [Tape; 2],
    pub mask: &'a Shape,
    pub chart: Chart,
    pub setting: Setting<'a>,
}

/// Finite results of `measure` at evenly spread pixels inside `mask`.
pub fn sampled(chart: Chart, mask: &Shape, picture: Cell, measure: impl Fn(DVec2) -> f64) -> Vec<f64> {
    let share = |index: u32| DVec2::new((f64::from(index) + 0.5) / 610.0, (f64::from(index * 377 % 610) + 0.5) / 610.0);
    let pixels = (0..610).map(|index| picture.min + share(index) * (picture.max - picture.min));
    pixels.filter(|&pixel| mask.contains(chart.point(pixel))).map(measure).filter(|value| value.is_finite()).collect()
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}

impl Flow<'_> {
    fn vector(&self, pixel: DVec2) -> DVec2 {
        let point = self.chart.point(pixel).to_array();
        DVec2::from_array(self.tapes.each_ref().map(|tape| tape.value(point)))
    }

    /// The direction on screen; NaN where there is none.
    fn heading(&self, pixel: DVec2) -> DVec2 {
        direction(self.vector(pixel) / self.chart.jacobian(pixel).diagonal()).0
    }

    /// One arrow in each cell of a grid that is tied to the plane. As with a pattern, the cells come from the window.
    pub fn arrows(&self, window: Cell) -> Vec<[DVec2; 2]> {
        let (point, step) = (self.setting.pixels_per_point, self.chart.step().abs());
        let spacing = (step * SPACING * point).map(|least| (0.5 * (2.0 * least.log2()).ceil()).exp2()) / step;
        let phase = (-self.chart.axes_from_pixel.translation / self.chart.step()).rem_euclid(spacing) + 0.5 * spacing;
        let mut speeds = sampled(self.chart, self.mask, self.setting.picture, |pixel| direction(self.vector(pixel)).1);
        speeds.sort_by(f64::total_cmp);
        let brisk = speeds.get(speeds.len() * 9 / 10).map_or(1.0, |speed| speed.log2().ceil().exp2());

        let [first, last] =
            [window.min - spacing, window.max + spacing].map(|corner| ((corner - phase) / spacing).round().as_ivec2());
        let cells = (first.y..=last.y)
            .flat_map(|row| (first.x..=last.x).map(move |column| DVec2::new(column.into(), row.into())));
        let mut lines = Vec::new();
        for centre in cells.map(|cell| phase + cell * spacing).take_while(|_| !self.setting.effort.is_spent()) {
            let (heading, speed) = (self.heading(centre), direction(self.vector(centre)).1);
            if heading.is_finite() && self.mask.contains(self.chart.point(centre)) {
                let length = 0.8 * spacing.min_element() * (speed / brisk).sqrt().clamp(0.15, 1.0);
                let (tip, barb) = (centre + 0.5 * length * heading, heading * (0.4 * length).min(6.0 * point));
                lines.extend(
                    [tip - length * heading, tip - barb + 0.45 * barb.perp(), tip - barb - 0.45 * barb.perp()]
                        .map(|end| [end, tip]),
                );
            }
        }
        lines
    }

    /// The path through a point, both ways, by Runge–Kutta steps of even length on screen.
    pub fn streamline(&self, seed: DVec2) -> Vec<[DVec2; 2]> {
        let (start, picture, mut lines) = (self.chart.pixel(seed), self.setting.picture, Vec::new());
        for step in [2.0, -2.0].map(|step| step * self.setting.pixels_per_point) {
            let mut place = start;
            for count in (0..MAX_STEPS).take_while(|_| !self.setting.effort.is_spent()) {
                let a = self.heading(place);
                let b = self.heading(place + 0.5 * step * a);
                let c = self.heading(place + 0.5 * step * b);
                let d = self.heading(place + step * c);
                let next = place + step / 6.0 * (a + 2.0 * (b + c) + d);
                let carries_on = a.dot(d) > 0.0 && a.dot(b) > 0.0 && picture.grown(2.0 * picture.size()).contains(next);
                if !carries_on || !self.mask.contains(self.chart.point(next)) {
                    break;
                }
                lines.push([place, next]);
                let (run, back) = (next - place, start - place);
                if count > 4
                    && (0.0..=run.length_squared()).contains(&run.dot(back))
                    && run.normalize().perp_dot(back).abs() < 0.05 * step.abs()
                {
                    return lines;
                }
                place = next;
            }
        }
        lines
    }
}
