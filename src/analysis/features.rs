//! Points of interest on a curve: roots, extrema, holes and meetings with other curves.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::curve::{LONGEST, Segment, Stretch, hole};
use super::{Cell, Curve, Effort, Spot};
use crate::document::RowId;
use crate::math::{Approach, Interval, approach, root_between, split};
use crate::scene::{Path, Plot};

/// More than this would hide the curve.
const MAX_FEATURES: usize = 150;
/// Places this many pixels apart count as one.
const TOUCH: f64 = 1e-7;

/// Of two at one place, the earlier kind is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Hole,
    Intersection(RowId),
    Maximum,
    Minimum,
    Root,
    Intercept,
    Corner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub kind: Kind,
    pub point: DVec2,
}

/// The features of the curves of one row.
pub fn features(row: RowId, curves: &[Curve], effort: &Effort) -> Vec<Feature> {
    let mut found: Vec<(Kind, Spot)> = Vec::new();
    let Some(chart) = curves.first().map(|curve| curve.chart) else { return Vec::new() };
    let bin = |pixel: DVec2| (pixel / (2.0 * LONGEST)).floor().as_ivec2();
    let mut bins: FxHashMap<IVec2, Vec<(usize, usize)>> = FxHashMap::default();
    for (which, curve) in curves.iter().enumerate() {
        curve
            .segments
            .iter()
            .enumerate()
            .for_each(|(index, segment)| bins.entry(bin(segment.ends[0])).or_default().push((which, index)));
    }

    for (own, curve) in
        curves.iter().enumerate().filter(|(_, curve)| curve.row == row && !matches!(curve.plot(), Plot::Point(_)))
    {
        if let Plot::Path(path) = curve.plot() {
            found.extend(holes(path, curve).map(|spot| (Kind::Hole, spot)));
        }
        for (index, &segment) in curve.segments.iter().enumerate() {
            if found.len() > 20 * MAX_FEATURES || effort.is_spent() {
                break;
            }
            let Some(stretch) = curve.stretch(segment) else { continue };
            found.extend(landmarks(&stretch, curve));
            let around =
                (0..9).filter_map(|cell| bins.get(&(bin(segment.ends[0]) + IVec2::new(cell % 3, cell / 3) - 1)));
            for &(which, other_index) in
                around.flatten().filter(|&&other| curves[other.0].row != row || other > (own, index))
            {
                let other = curves[which].segments[other_index];
                let is_crossing_itself = which == own;
                if !are_close(segment, other) || (is_crossing_itself && !is_sharp_turn(curve, segment, other)) {
                    continue;
                }
                let kind = if is_crossing_itself { Kind::Corner } else { Kind::Intersection(curves[which].row) };
                found.extend(
                    curves[which].stretch(other).and_then(|other| meeting(&stretch, &other)).map(|spot| (kind, spot)),
                );
            }
        }
    }

    found.sort_by_key(|(kind, _)| *kind);
    let mut kept: Vec<(Kind, Spot)> = Vec::new();
    for (kind, spot) in found {
        if (kind == Kind::Hole || !spot.is_hole)
            && kept.iter().all(|(_, other)| other.pixel.distance(spot.pixel) > 0.02)
        {
            kept.push((kind, spot));
        }
    }
    let origin = chart.pixel(DVec2::ZERO);
    let tidied =
        |spot: Spot| DVec2::select((spot.pixel - origin).abs().cmplt(DVec2::splat(1e-9)), DVec2::ZERO, spot.point);
    let is_too_many = |kind: Kind| kept.iter().filter(|(other, _)| *other == kind).count() > MAX_FEATURES;
    kept.iter()
        .filter(|(kind, _)| !is_too_many(*kind))
        .map(|&(kind, spot)| Feature { kind, point: tidied(spot) })
        .collect()
}

fn are_close(a: Segment, b: Segment) -> bool {
    let around = |Segment { ends: [from, to], .. }: Segment| Cell { min: from.min(to), max: from.max(to) }.grown(0.15);
    around(a).overlaps(around(b))
}

/// Whether two segments of a shape's outline are at an angle, as at a corner.
fn is_sharp_turn(curve: &Curve, a: Segment, b: Segment) -> bool {
    let [a, b] = [a, b].map(|segment| (segment.ends[1] - segment.ends[0]).normalize_or_zero());
    matches!(curve.plot(), Plot::Shape(_)) && a.perp_dot(b).abs() > 0.03
}

/// Where `offset` vanishes along a stretch, whether it changes sign there or only touches zero.
fn zero_along(stretch: &Stretch<'_>, offset: impl Fn(DVec2) -> (f64, DVec2)) -> Option<Spot> {
    let measure = |share: f64| {
        let spot = stretch.at(share);
        let (distance, normal) = offset(spot.pixel);
        (distance, normal.dot(spot.tangent))
    };
    let ends = [measure(0.0), measure(1.0)];
    // Curves that run together have no one meeting point.
    let is_along = |share: f64| measure(share).0.abs() < 1e-11;
    if [0.0, 1.0].into_iter().all(is_along) && stretch.segment.ends[0] != stretch.segment.ends[1] {
        return None;
    }
    // At a touching point rounding decides the sign, so a turn is looked for first.
    let turn = (ends[0].1 * ends[1].1 <= 0.0)
        .then(|| root_between((0.0, ends[0].1), (1.0, ends[1].1), 1e-14, |share| measure(share).1));
    let crossing =
        approach(ends, 1e-14, measure, |_| false).map(|(Approach::Crosses(share) | Approach::Turns(share))| share);
    let at_end = (0..2)
        .filter(|&end| ends[end].0.abs() < 1e-11 && (ends[end].1.abs() > 1e-4 || ends[end].1.is_nan()))
        .map(|end| end as f64);
    let is_noise = |share: f64| {
        turn != Some(share)
            && ends.iter().any(|(distance, slope)| distance.abs() < 1e-11 && slope.abs() < 1e-4 && *slope != 0.0)
    };
    let mut candidates = turn.into_iter().chain(crossing).chain(at_end);
    candidates.find(|&share| measure(share).0.abs() < TOUCH && !is_noise(share)).map(|share| stretch.at(share))
}

fn meeting(own: &Stretch<'_>, other: &Stretch<'_>) -> Option<Spot> {
    // A little beyond its ends, so that a corner, where both stop, is inside.
    let spot = zero_along(&own.extended(), |pixel| other.offset(pixel))?;
    let is_on = |stretch: &Stretch<'_>| are_close(stretch.segment, Segment { ends: [spot.pixel; 2], t: [0.0; 2] });
    (is_on(own) && is_on(other)).then_some(spot)
}

fn landmarks(stretch: &Stretch<'_>, curve: &Curve) -> Vec<(Kind, Spot)> {
    let (origin, [a, b]) = (curve.chart.pixel(DVec2::ZERO), stretch.segment.ends);
    let mut found = Vec::new();
    for (axis, kind) in [(1, Kind::Root), (0, Kind::Intercept)] {
        if Interval::between(a[axis], b[axis]).widened(0.2).contains(origin[axis]) {
            found.extend(
                zero_along(&stretch.extended(), |pixel| (pixel[axis] - origin[axis], DVec2::AXES[axis]))
                    .map(|spot| (kind, spot)),
            );
        }
    }
    let wide = stretch.extended();
    let descent = |share: f64| wide.at(share).tangent.y;
    let (leaving, arriving) = (descent(0.0), descent(1.0));
    if leaving * arriving < 0.0 && leaving.abs().max(arriving.abs()) > 1e-10 {
        let spot = wide.at(root_between((0.0, leaving), (1.0, arriving), 1e-14, descent));
        let is_on = are_close(stretch.segment, Segment { ends: [spot.pixel; 2], t: [0.0; 2] });
        found.extend(is_on.then_some((if leaving < 0.0 { Kind::Maximum } else { Kind::Minimum }, spot)));
    }
    found
}

/// Holes lie in the gaps between a graph's segments, or under a bridge across noise.
fn holes<'a>(path: &'a Path, curve: &'a Curve) -> impl Iterator<Item = Spot> + 'a {
    let is_broken =
        |from: f64, to: f64| path.coordinates.iter().any(|tape| tape.value([Interval::new(from, to); 2]).is_partial());
    let spans = curve
        .segments
        .windows(2)
        .filter(|pair| pair[0].ends[1].distance(pair[1].ends[0]) < 2.0)
        .map(|pair| [pair[0].t[0], pair[1].t[0]]);
    spans.filter(move |&[from, to]| is_broken(from, to)).take(4 * MAX_FEATURES).filter_map(move |[mut from, mut to]| {
        while let Some(t) = split(from, to) {
            if path.at(t).is_nan() {
                return hole(path, &curve.chart, t);
            }
            *(if is_broken(from, t) { &mut to } else { &mut from }) = t;
        }
        None
    })
}
