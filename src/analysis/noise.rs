//! Points of a path that cancellation has blurred, as beside a hole.

use glam::DVec2;

use super::path::Sample;
use super::{Doubt, Effort};
use crate::math::Interval;

/// A point whose rounding error may exceed this many pixels is noise.
pub const NOISE: f64 = 0.6;
/// How many chords on either side may account for noise.
const NEIGHBOURS: usize = 64;

/// What is met along a path.
pub enum Event {
    Chord([Sample; 2]),
    Noise(Box<Blur>),
}

pub struct Blur {
    pub sample: Sample,
    /// The pixels that the point may truly be at.
    pub place: [Interval; 2],
}

impl Blur {
    /// Whether the point may be within `margin` of the box between two pixels.
    fn meets(&self, [a, b]: [DVec2; 2], margin: f64) -> bool {
        let common = |axis: usize| self.place[axis].widened(margin).narrowed(Interval::between(a[axis], b[axis]));
        common(0).width() >= 0.0 && common(1).width() >= 0.0
    }
}

/// The chords, and across each stretch of noise another one, if that agrees with all that is known there.
/// `up` is the axis of a graph's values. Samples count as neighbours if their `place`s differ by less than 1.
pub fn bridged(
    parts: Vec<Vec<Event>>,
    up: Option<usize>,
    place: impl Fn(Sample) -> f64,
    effort: &Effort,
) -> Vec<[Sample; 2]> {
    let mut chords = Vec::<[Sample; 2]>::with_capacity(parts.iter().map(Vec::len).sum());
    let (mut noise, mut dropped) = (Vec::new(), Vec::new());
    let mut keep_the_best = |noise: &mut Vec<Blur>, chords: &mut Vec<[Sample; 2]>| {
        for blur in noise.drain(..) {
            let is_slight = blur.place.iter().all(|range| range.width() < 10.0 * NOISE);
            if is_slight { chords.push([blur.sample; 2]) } else { dropped.push((blur, chords.len())) }
        }
    };
    for event in parts.into_iter().flatten() {
        match event {
            Event::Noise(blur) => noise.push(*blur),
            Event::Chord(chord) if noise.is_empty() => chords.push(chord),
            Event::Chord(chord) => {
                match chords.last().map(|last| [last[1], chord[0]]).filter(|&bridge| fits(bridge, &noise, up)) {
                    Some(bridge) => chords.push(bridge),
                    None => keep_the_best(&mut noise, &mut chords),
                }
                noise.clear();
                chords.push(chord);
            }
        }
    }
    keep_the_best(&mut noise, &mut chords);
    if !(0..dropped.len()).all(|index| is_harmless(&dropped, index, &chords, &place)) {
        effort.note(Doubt::Precision);
    }
    chords
}

/// Whether a dropped point may well lie on ink that is drawn, or is a lone hole in a stretch that is out of sight.
/// Each comes with the index of the chord after it.
fn is_harmless(dropped: &[(Blur, usize)], index: usize, chords: &[[Sample; 2]], place: impl Fn(Sample) -> f64) -> bool {
    let ((blur, next), here) = (&dropped[index], place(dropped[index].0.sample));
    let around = chords[*next..].iter().take(NEIGHBOURS).chain(chords[..*next].iter().rev().take(NEIGHBOURS));
    let mut near =
        around.filter(|[a, b]| Interval::between(place(*a), place(*b)).widened(1.0).contains(here)).peekable();
    if near.peek().is_some() {
        return near.any(|[a, b]| blur.meets([a.pixel, b.pixel], 1.0));
    }
    let mut gaps = dropped[index..].iter().map(|(later, _)| (place(later.sample) - here).abs());
    gaps.find(|&gap| gap > 0.1).is_none_or(|gap| gap > 1.0)
}

fn fits([from, to]: [Sample; 2], noise: &[Blur], up: Option<usize>) -> bool {
    let (gap, first, last) = ((to.pixel - from.pixel).abs(), &noise[0], &noise[noise.len() - 1]);
    // Noise from a jump within rounding hides steps, which no slope joins.
    let steepest = if noise.iter().flat_map(|blur| blur.place).any(|range| range.jumps() && !range.is_partial()) {
        0.0
    } else {
        20.0
    };
    let is_unbroken = up.map_or(gap.length() < 1.5, |up| {
        let is_flanked = |blur: &Blur, end: Sample| (blur.sample.pixel - end.pixel)[1 - up].abs() < 1.0;
        is_flanked(first, from) && is_flanked(last, to) && gap[up] <= 1.5 + steepest * gap[1 - up]
    });
    let on_bridge = |t: f64| from.pixel.lerp(to.pixel, (t - from.t) / (to.t - from.t));
    is_unbroken && noise.iter().all(|blur| blur.meets([on_bridge(blur.sample.t); 2], NOISE))
}
