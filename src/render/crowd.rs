//! A cell full of one smooth function's curves, and what a compute shader needs to know to search it.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use super::picture::Job;
use super::{Pen, Rule, single};
use crate::analysis::{Band, Cell, Probe, SLOW, TILE, Term, Test};
use crate::math::{Op, Tape, Taylor};
use crate::scene::Signs;

// Paces are in radians for each pixel.
/// The crests of a faster wave are dear to follow where they miss zero.
const FENCED_PACE: f64 = 0.7;
/// A faster wave may put a zero in every pixel.
const SAMPLED_PACE: f64 = 2.0;
const SAMPLES: u32 = 32;
/// A faster wave cannot be followed at all.
const MAX_PACE: f64 = 8.0;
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

/// Waves are counted in squares of this side.
const SURVEYED: f64 = 256.0;

/// Whether crowds would hold roughly `least` tiles of a square, or more.
pub fn has_wavy_tiles(least: usize, term: &Term<'_>, square: Cell, job: &Job<'_>) -> bool {
    // A costly function is worth the GPU's while with slower waves.
    let is_costly = |test: &Test<'_>| test.probe.tape.rolled().cost() > 100.0;
    let mut is_calm = |test: &Test<'_>| !test.probe.tape.has_op(&[Op::Sin, Op::Cos]) && !is_costly(test);
    let (window, mut pending, mut count) = (job.canvas.window, vec![(square, term.clone())], 0);
    while let Some((cell, term)) = pending.pop().filter(|_| count < least && !job.setting().effort.is_spent()) {
        if !cell.overlaps(window) || term.all_tests(&mut is_calm) {
            continue;
        }
        match term.within(cell, job.setting()) {
            Term::Known(_) | Term::Tone(_) => {}
            term if cell.size() > SURVEYED => pending.extend(cell.quarters().map(|quarter| (quarter, term.clone()))),
            Term::Test(test)
                if test.enclosure.may_oscillate(if is_costly(&test) { 1.0 } else { 0.5 } * cell.size()) =>
            {
                count += cell.inside(window).tiles().element_product() as usize
            }
            _ => {}
        }
    }
    count >= least
}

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
    samples: u32,
    rule: u32,
    pub allowance: u32,
    cost: f32,
    padding: [u32; 3],
}

impl<'a> Crowd<'a> {
    /// Nothing, if the cell had better be split, or left to the CPU. The Taylor bounds include the pen's reach.
    pub fn new(cell: Cell, test: &Test<'a>, taylor: &Taylor, rule: Rule, pen: Pen, window: Cell) -> Option<Self> {
        // A piece gets at most one dash.
        (!rule.is_dashed || pen.dash_period > 2.0).then_some(())?;
        let (around, probe, pace) = (cell.grown(pen.reach()), &test.probe, taylor.pace());
        // Lines that overlap fully hide the fill. Below a pixel apart they are solid even if dashed.
        let is_opaque = rule.is_outlined && pen.strength() == 1.0;
        let overlap = if rule.is_dashed { 1.0 } else { (2.0 * pen.reach() - 2.0).max(1.0) };
        let bounds = |probe: &Probe<'_>, taylor: &Taylor, rule: Rule| {
            Bounds::new(probe, taylor, rule, cell, pen.reach(), window)
        };
        let own = || {
            // Where only some pixels hold a zero, solid ones would be blots among dashes.
            let is_sampled = is_opaque && pace > if rule.is_dashed { 2.0 * SAMPLED_PACE } else { SAMPLED_PACE };
            Some(Bounds { samples: if is_sampled { SAMPLES } else { 0 }, ..bounds(probe, taylor, rule)? })
        };
        let can_follow = pace < if cell.size() > TILE as f64 { MAX_PHASE / cell.size() } else { MAX_PACE };
        let Some(band) = (pace > FENCED_PACE).then(|| Band::of(probe, around)).flatten() else {
            let can_sample =
                is_opaque && pace > MAX_PACE * cell.size() / TILE as f64 && !Band::is_likely(probe, around);
            return Self::searched(cell, test, &[probe.tape], (can_follow || can_sample).then(own)??);
        };

        let edge = || {
            let probe = Probe { tape: band.edge, ..*probe };
            let slow = probe.taylor(around).filter(|taylor| taylor.pace() < SLOW)?;
            bounds(&probe, &slow, Rule { fills: band.inside, is_dashed: false, ..rule })
        };
        let is_solid = is_opaque && band.wavelength < overlap;
        if is_solid && band.is_everywhere {
            return Some(Self { cell, test: test.clone(), search: None });
        } else if is_solid && band.has_even_edge && !rule.fills.meets(band.inside.mirrored()) {
            return Self::searched(
                cell,
                test,
                &[band.edge],
                Bounds { wavelength: band.wavelength.max(1e-9) as f32, ..edge()? },
            );
        }
        let own = can_follow.then(own)??;
        let Some(edge) = edge() else { return Self::searched(cell, test, &[probe.tape], own) };
        let fence_scale = edge.scale * if band.inside == Signs::NEGATIVE { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 };
        Self::searched(cell, test, &[probe.tape, band.edge], Bounds { fence_scale, ..own })
    }

    fn searched(cell: Cell, test: &Test<'a>, tapes: &[&'a Tape], bounds: Bounds) -> Option<Self> {
        let steps = 4.0 * (OVERHEAD + tapes.iter().map(|tape| tape.rolled().cost()).sum::<f64>());
        let (allowance, cost) = (bounds.allowance.min((MAX_TILE_STEPS / steps) as u32), (steps / STEP_UNIT) as f32);
        let search = (tapes.try_into().ok()?, Bounds { allowance, cost, ..bounds });
        Some(Self { cell, test: test.clone(), search: Some(search) })
    }
}

impl Bounds {
    /// Nothing, if f32 is not enough.
    fn new(probe: &Probe<'_>, taylor: &Taylor, rule: Rule, cell: Cell, reach: f64, window: Cell) -> Option<Self> {
        let (around, steps, steepest) = (cell.grown(reach), probe.chart.jacobian(cell.min), taylor.steepest());
        let sizes = DVec2::from_array(probe.chart.region(around).map(|side| side.magnitude() + side.width()));
        let blur = (steps.inverse().abs() * sizes).max_element() * 2.0 * single::ULP;
        let tolerance = (0.25 * steepest).min(0.05 * taylor.value.width());
        (reach <= MAX_REACH && blur < MAX_BLUR && single::is_sharp(probe, around, tolerance)).then_some(())?;
        // Several times what a pixel usually takes.
        let splits = 8.0 + if taylor.pace() < MAX_PACE { 40.0 * taylor.pace() } else { 0.0 };
        // Rounding must take no sample across a jump or a kink.
        single::ranges(probe, around)?.iter().all(|range| range.is_unbroken()).then(|| Self {
            steps: steps.as_mat2().to_cols_array(),
            origin: probe.chart.point(cell.min).as_vec2().into(),
            corner: (cell.min - window.min).as_vec2().into(),
            scale: steepest.recip() as f32,
            bend: (0.5 * taylor.bend().element_sum() / steepest) as f32,
            blur: blur as f32,
            rule: rule.bits().into(),
            allowance: ((TILE as f64 + 2.0 * reach).powi(2) * splits) as u32,
            ..Self::zeroed()
        })
    }
}
