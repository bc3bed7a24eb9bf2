//! A cell full of one smooth function's curves, and what a compute shader needs to know to search it.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::{Pen, Rule, single};
use crate::analysis::{Band, Cell, Probe, TILE, Test};
use crate::math::{Tape, Taylor};
use crate::scene::Signs;

/// In radians for each pixel. The CPU's samples are quicker for a faster wave.
const MAX_PACE: f64 = 8.0;
/// The crests of a faster wave are dear to follow where they miss zero.
const FENCED_PACE: f64 = 0.7;
/// A cell that a wave crosses in more radians than this is split, which tightens its bounds.
const MAX_PHASE: f64 = 80.0;
/// Partner: `APRON` in crowd.wgsl.
const MAX_REACH: f64 = 8.0;
/// How far f32 may move a sample, in pixels.
const MAX_BLUR: f64 = 0.01;

/// The steps that a square takes apart from its function's.
const OVERHEAD: f64 = 25.0;
/// The steps that one tile may take. They run one after another, however large the GPU.
const MAX_TILE_STEPS: f64 = 4e7;
/// A search's steps are counted in these.
pub const STEP_UNIT: f64 = 1024.0;

pub struct Crowd<'a> {
    pub cell: Cell,
    pub test: Test<'a>,
    /// The function to search and perhaps its fence, unless the cell is all ink.
    pub search: Option<(ArrayVec<&'a Tape, 2>, Bounds)>,
}

/// Partner: `Bounds` in crowd.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    steps: [f32; 4],
    origin: [f32; 2],
    corner: [f32; 2],
    scale: f32,
    bend: f32,
    blur: f32,
    wavelength: f32,
    fence_scale: f32,
    solid_depth: f32,
    rule: u32,
    pub allowance: u32,
    cost: f32,
    padding: [u32; 3],
}

impl<'a> Crowd<'a> {
    /// Nothing, if the cell had better be split, or left to the CPU. The Taylor bounds include the pen's reach.
    pub fn new(cell: Cell, test: &Test<'a>, taylor: &Taylor, rule: Rule, pen: Pen, window: Cell) -> Option<Self> {
        let (around, probe) = (cell.grown(pen.reach()), &test.probe);
        let bounds = |probe: &Probe<'_>, taylor: &Taylor, rule: Rule| {
            let corner = (cell.min - window.min).as_vec2().into();
            Some(Bounds { corner, ..Bounds::new(probe, cell, pen.reach(), taylor, rule)? })
        };
        let searched = |tapes: &[&'a Tape], bounds: Bounds| {
            let steps = 4.0 * (OVERHEAD + tapes.iter().map(|tape| tape.cost()).sum::<f64>());
            let (allowance, cost) = (bounds.allowance.min((MAX_TILE_STEPS / steps) as u32), (steps / STEP_UNIT) as f32);
            Some(Self {
                cell,
                test: test.clone(),
                search: Some((tapes.try_into().ok()?, Bounds { allowance, cost, ..bounds })),
            })
        };
        let unfenced = || searched(&[probe.tape], bounds(probe, taylor, rule)?);
        let Some(band) = (taylor.pace() > FENCED_PACE).then(|| Band::of(probe, around)).flatten() else {
            return unfenced();
        };

        // Lines that overlap fully hide the fill. Below a pixel apart they are solid even if dashed.
        let overlap = if rule.is_dashed { 1.0 } else { (2.0 * pen.reach() - 2.0).max(1.0) };
        let is_solid = rule.is_outlined && pen.strength() == 1.0 && band.wavelength < overlap;
        let edge = || {
            let probe = Probe { tape: band.edge, ..*probe };
            let slow = probe.taylor(around).filter(|taylor| taylor.pace() < 0.5)?;
            bounds(&probe, &slow, Rule { fills: band.inside, is_dashed: false, ..rule })
        };
        if is_solid && band.is_everywhere {
            return Some(Self { cell, test: test.clone(), search: None });
        } else if is_solid && band.has_even_edge && !rule.fills.meets(band.inside.mirrored()) {
            return searched(&[band.edge], Bounds { wavelength: band.wavelength.max(1e-9) as f32, ..edge()? });
        }
        let own = bounds(probe, taylor, rule)?;
        let Some(edge) = edge() else { return searched(&[probe.tape], own) };
        let fence_scale = edge.scale * if band.inside == Signs::NEGATIVE { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
        let solid_depth = if is_solid { 0.5 * band.wavelength as f32 } else { own.solid_depth };
        searched(&[probe.tape, band.edge], Bounds { fence_scale, solid_depth, ..own })
    }
}

impl Bounds {
    /// For each tile.
    pub fn allowed_steps(&self) -> f64 {
        f64::from(self.allowance) * f64::from(self.cost) * STEP_UNIT
    }

    fn new(probe: &Probe<'_>, cell: Cell, reach: f64, taylor: &Taylor, rule: Rule) -> Option<Self> {
        let (around, pace, steepest) = (cell.grown(reach), taylor.pace(), taylor.steepest());
        let most = if cell.size() > TILE as f64 { MAX_PHASE / cell.size() } else { MAX_PACE };
        (pace < most && reach <= MAX_REACH).then_some(())?;
        let steps = probe.chart.jacobian(cell.min);
        let sizes = DVec2::from_array(probe.chart.region(around).map(|side| side.magnitude() + side.width()));
        let blur = (steps.inverse().abs() * sizes).max_element() * 2.0 * single::ULP;
        (blur < MAX_BLUR && single::is_sharp(probe, around, 0.25 * steepest)).then_some(())?;
        // Rounding must take no sample across a jump or a kink.
        single::ranges(probe, around)?.iter().all(|range| range.is_unbroken()).then(|| Self {
            steps: steps.as_mat2().to_cols_array(),
            origin: probe.chart.point(cell.min).as_vec2().into(),
            scale: steepest.recip() as f32,
            bend: (0.5 * taylor.bend().element_sum() / steepest) as f32,
            blur: blur as f32,
            solid_depth: 1e9,
            rule: rule.bits().into(),
            // Several times what a tile usually takes.
            allowance: ((TILE as f64 + 2.0 * reach).powi(2) * (8.0 + 40.0 * pace)) as u32,
            ..Self::zeroed()
        })
    }
}
