//! The band that a wave makes where it turns in every pixel: all between the function at its crests and at its troughs.

use std::borrow::Cow;
use std::f64::consts::TAU;

use glam::DVec2;

use super::band::{Pixels, all_pixels};
use super::sweep::{Content, Sweep};
use super::{Cell, Enclosure, Probe, TILE, Term, Test};
use crate::math::{Envelope, Interval, Tape};
use crate::scene::Signs;

/// An envelope must vary by fewer radians than this in a pixel.
pub const SLOW: f64 = 0.5;

/// The envelope of a wave that runs one way across a cell.
struct Swing<'a> {
    extremes: [Cow<'a, Tape>; 2],
    /// The radians for each pixel, and how much they may differ from that.
    rates: DVec2,
    leeway: DVec2,
}

impl<'a> Swing<'a> {
    fn of(probe: &Probe<'a>, cell: Cell) -> Option<Self> {
        let region = probe.chart.region(cell);
        let Envelope { phase, extremes } = probe.tape.envelope(region)?;
        let slopes = Some(phase.dual(region).slopes).filter(|slopes| slopes.iter().all(|slope| slope.is_unbroken()))?;
        let slopes = probe.chart.slopes(cell, slopes);
        let (rates, leeway) = (slopes.map(Interval::mid).into(), slopes.map(|slope| 0.5 * slope.width()).into());
        Some(Self { extremes, rates, leeway }).filter(|swing| swing.turns() > 0.0)
    }

    fn turns(&self) -> f64 {
        self.turns_along(self.rates)
    }

    /// Whether the curves reach an edge once in each pixel along it, or else stop within half a pixel of it.
    /// The edge runs one `way`, give or take so many radians.
    fn reaches(&self, way: DVec2, wobble: f64) -> bool {
        let is_crossed = |angle: f64| self.turns_along(way.rotate_angle(angle)) > 1.0;
        self.turns() > 2.0 || (wobble < 0.5 && is_crossed(wobble) && is_crossed(-wobble))
    }

    /// The fewest turns in a pixel's length.
    fn turns_along(&self, way: DVec2) -> f64 {
        (self.rates.dot(way).abs() - self.leeway.dot(way.abs())) / (TAU * way.length())
    }
}

/// A cell in which one extreme of a wave keeps its sign, so that the other alone says where there are zeros.
pub struct Band<'a> {
    /// That other extreme.
    pub edge: &'a Tape,
    /// Its sign in the band. Beyond that, the function has the opposite one.
    pub inside: Signs,
    /// In pixels, at most.
    pub wavelength: f64,
    pub is_everywhere: bool,
    /// Whether the curves reach the edge closely enough for it to stand in for them.
    pub has_even_edge: bool,
}

impl<'a> Band<'a> {
    /// Whether the function is one wave in a slow envelope, so that smaller cells may well be bands.
    pub fn is_likely(probe: &Probe<'_>, cell: Cell) -> bool {
        let is_slow = |tape: &Tape| Probe { tape, ..*probe }.taylor(cell).is_some_and(|bounds| bounds.pace() < SLOW);
        probe
            .tape
            .envelope(probe.chart.region(cell))
            .is_some_and(|envelope| envelope.extremes.iter().any(|tape| is_slow(tape)))
    }

    pub fn of(probe: &Probe<'a>, cell: Cell) -> Option<Self> {
        let swing = Swing::of(probe, cell)?;
        let enclosures = swing.extremes.each_ref().map(|tape| Probe { tape, ..*probe }.enclose(cell));
        enclosures.iter().all(|enclosure| enclosure.value.is_unbroken()).then_some(())?;
        let [crest, trough] = enclosures.map(|enclosure| enclosure.value.clearance());
        let steady = (crest.max(trough) > 0.0).then_some(usize::from(trough > crest))?;
        let (inside, Enclosure { value, slopes, .. }) =
            (Signs::within(enclosures[steady].value).mirrored(), enclosures[1 - steady]);
        let Cow::Borrowed(edge) = swing.extremes[1 - steady] else { return None };
        let way = DVec2::new(-slopes[1].mid(), slopes[0].mid());
        let wobble = (0.5 * slopes[0].width().hypot(slopes[1].width()) / way.length()).min(1.0).asin();
        Some(Self {
            inside,
            wavelength: swing.turns().recip(),
            is_everywhere: Signs::within(value) == inside,
            has_even_edge: swing.reaches(way, wobble),
            edge,
        })
    }
}

/// Where a wave takes the function through zero and back in every pixel: the band's edges, and the pixels inside it.
pub fn swung_through(probe: &Probe<'_>, cell: Cell) -> Option<(Vec<[DVec2; 2]>, Pixels)> {
    let (swing, size) = (Swing::of(probe, cell).filter(|swing| swing.turns() > 1.0)?, cell.size());
    let (mut edges, mut inside) = (Vec::new(), [0; TILE]);
    for tape in &swing.extremes {
        // Where an extreme only just reaches zero, the wave may be elsewhere in its swing.
        let (extreme, edge_count, mut is_plain) = (Probe { tape, ..*probe }, edges.len(), true);
        let enclosure = extreme.enclose(cell);
        let mut is_negative = enclosure.value.hi < 0.0;
        if enclosure.value.contains(0.0) {
            let term = Term::Test(Test { probe: extreme, holds: Signs::NEGATIVE, outlined: true, enclosure });
            Sweep::plan(&term, cell).filter(|sweep| sweep.pace() < SLOW)?.run(|_, content| match content {
                Content::Even(truth) => is_negative = truth,
                Content::Arc(arc, ..) => edges.extend(arc.pieces()),
                _ => is_plain = false,
            });
            is_plain.then_some(())?;
        }
        if edges.len() > edge_count {
            let side = size as usize;
            let centre = |index: usize| cell.min + DVec2::new((index % side) as f64, (index / side) as f64) + 0.5;
            extreme.values(side * side, centre, |index, value| {
                inside[index / side] ^= u32::from(value < 0.0) << (index % side)
            });
        } else if is_negative {
            inside.iter_mut().zip(all_pixels(cell)).for_each(|(row, all)| *row ^= all);
        }
    }
    edges.iter().all(|[from, to]| swing.reaches(to - from, 0.0)).then_some((edges, inside))
}
