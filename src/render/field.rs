//! A scalar field as a layer of colours and contour lines.

use glam::DVec2;
use rayon::prelude::*;

use super::Pen;
use super::gpu::Purpose;
use super::layer::{Kind, Layer, Patch};
use super::picture::Job;
use super::single;
use crate::analysis::{self, Cell, Coverage, Probe, TILE, Term, Wanted, round_step};
use crate::document::{ColorMap, FieldStyle};
use crate::math::Tape;
use crate::scene::Shape;

/// The grid stays faintly visible through the colours.
const OPACITY: f64 = 0.9;

/// How a field's values become colours and contours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorScale {
    pub range: [f64; 2],
    /// Between contours.
    pub interval: f64,
    pub colors: ColorMap,
    pub has_contours: bool,
}

impl ColorScale {
    /// An automatic range ignores the most extreme values, which poles would make useless, and
    /// has round ends, so that it holds still during a pan.
    pub fn new(probe: &Probe<'_>, mask: &Shape, style: FieldStyle, picture: Cell) -> Self {
        let mut range = style.range.unwrap_or_else(|| {
            let mut values = analysis::sampled(probe.chart, mask, picture, |pixel| probe.value(pixel));
            values.sort_by(f64::total_cmp);
            let ends = [values.len() / 50, values.len() - values.len() / 50]
                .map(|index| values.get(index.min(values.len().max(1) - 1)));
            match ends {
                [Some(&low), Some(&high)] if high - low > 1e-14 * high.abs() && (high - low).is_finite() => [low, high],
                [Some(&only), _] if only.abs() < 1e15 => [only - 1.0, only + 1.0],
                _ => [-1.0, 1.0],
            }
        });
        let has_both_signs = range[0] < -0.05 * range[1] && range[1] > -0.05 * range[0];
        let colors = match style.colors {
            ColorMap::Automatic if has_both_signs => ColorMap::Diverging,
            ColorMap::Automatic => ColorMap::Viridis,
            chosen => chosen,
        };
        if style.range.is_none() {
            if colors == ColorMap::Diverging {
                range = [-1.0, 1.0].map(|sign| sign * range[1].max(-range[0]));
            }
            let step = round_step((range[1] - range[0]) / 10.0);
            range = [(range[0] / step).floor() * step, (range[1] / step).ceil() * step];
        }
        let interval = round_step(0.7 * (range[1] - range[0]) / f64::from(style.contours.max(1)));
        Self { range, interval, colors, has_contours: style.contours > 0 }
    }

    /// Premultiplied RGBA, for a share of the range.
    pub fn color(&self, share: f64) -> [u8; 4] {
        let [low, high] = self.range;
        let (gradient, share) = match self.colors {
            ColorMap::None => return [0; 4],
            // Zero is white whatever the range.
            ColorMap::Diverging => (colorous::RED_BLUE, 0.5 - 0.45 * (low + share * (high - low)) / high.max(-low)),
            ColorMap::Magma => (colorous::MAGMA, share),
            ColorMap::Cividis => (colorous::CIVIDIS, share),
            ColorMap::Viridis | ColorMap::Automatic => (colorous::VIRIDIS, share),
        };
        let [r, g, b] = gradient.eval_continuous(share).into_array();
        [r, g, b, 255].map(|channel| (f64::from(channel) * OPACITY + 0.5) as u8)
    }
}

pub fn layer(tape: &Tape, mask: &Shape, style: FieldStyle, pen: Pen, job: &Job<'_>) -> Layer {
    let (window, setting, probe) = (job.canvas.window, job.setting(), Probe { tape, chart: job.canvas.chart });
    let scale = ColorScale::new(&probe, mask, style, setting.picture);
    let mut layer = Layer::new(window, pen);
    layer.scale = Some(scale);
    let (term, fill) = (Term::new(mask, probe.chart, false, setting), Wanted { outline: false, fill: true });
    let survey = analysis::cull(&term, window, setting, |tile, term| {
        analysis::find(&term, tile, fill, setting, &mut Vec::new())
    });
    let batch = job.add_shader(&mut layer, tape, Purpose::Field);
    let tolerance = (scale.interval * 1e-3).min((scale.range[1] - scale.range[0]) / 1024.0);

    let (mut open, mut baked) = (survey.solids, survey.edges);
    while let Some((cell, share)) = open.pop() {
        match batch {
            _ if !cell.overlaps(window) || probe.range(cell).is_empty() || setting.effort.is_spent() => {}
            Some(batch)
                if share == 1.0
                    && cell.size() <= 128.0
                    && single::is_sharp(&probe, cell, tolerance)
                    && single::ranges(&probe, cell).is_some() =>
            {
                let patch = Patch::new(cell, window, &probe, 0, scale.interval.recip());
                patch.iter().for_each(|patch| layer.shade(batch, patch));
            }
            _ if cell.size() > TILE as f64 => open.extend(cell.quarters().map(|quarter| (quarter, share))),
            _ => baked.push((cell, Box::new([[(share * 255.0 + 0.5) as u8; TILE]; TILE]))),
        }
    }
    let painter = FieldPainter { probe, scale, reach: pen.reach() };
    let tiles: Vec<_> = baked
        .par_iter()
        .filter(|_| !setting.effort.is_spent())
        .map(|(tile, coverage)| (*tile, painter.tile(tile.min, coverage)))
        .collect();
    for (tile, words) in tiles {
        layer.add(Kind::BakedField, tile, [0; 2], &words);
    }
    layer
}

struct FieldPainter<'a> {
    probe: Probe<'a>,
    scale: ColorScale,
    reach: f64,
}

impl FieldPainter<'_> {
    fn tile(&self, corner: DVec2, coverage: &Coverage) -> [u32; TILE * TILE] {
        std::array::from_fn(|index| {
            let (x, y) = (index % TILE, index / TILE);
            let place = corner + DVec2::new(x as f64, y as f64) + 0.5;
            if coverage[y][x] == 0 {
                0
            } else {
                self.pixel(place).map_or(0, |[shade, ink]| u32::from_le_bytes([shade, ink, coverage[y][x], 0]))
            }
        })
    }

    /// The shade and the contour's ink. Crowded contours fade out. Partner: `field` in generated.wgsl.
    fn pixel(&self, place: DVec2) -> Option<[u8; 2]> {
        let ((value, gradient), [low, high]) = (self.probe.dual(place), self.scale.range);
        let (level, density) = (value / self.scale.interval, (gradient / self.scale.interval).length());
        let ink = (self.reach - (level - level.round()).abs() / density).clamp(0.0, 1.0)
            * (2.0 - 4.0 * self.reach * density).clamp(0.0, 1.0);
        let shares = [(value - low) / (high - low), if density > 1e-9 { ink } else { 0.0 }];
        (!value.is_nan()).then(|| shares.map(|share| (share * 255.0 + 0.5) as u8))
    }
}
