//! Work on the CPU in f64: where curves and regions lie, and what is notable about them.
//! docs/method.md explains the searches.

mod band;
mod breaks;
mod chart;
mod column;
mod copies;
mod coverage;
mod crossing;
mod curve;
mod effort;
mod exact;
mod features;
mod fit;
mod flow;
mod follower;
mod judge;
mod noise;
mod outline;
mod patch;
mod path;
mod polyline;
mod probe;
mod rough;
mod search;
mod smooth;
mod spline;
mod survey;
mod sweep;
mod swing;
mod tally;
mod term;
mod thicket;
mod truth;

use glam::DVec2;

pub use chart::{Cell, Chart};
pub use copies::Copies;
pub use coverage::Coverage;
pub use curve::{Curve, Spot};
pub use effort::{Doubt, Effort, TIME_LIMIT};
pub use exact::exact_form;
pub use features::{Feature, Kind as FeatureKind, features};
pub use fit::fit;
pub use flow::{Flow, round_step, sampled};
pub use path::{follow, follow_strip};
pub use polyline::{nearest_on, simplified};
pub use probe::{Enclosure, Probe, direction};
pub use search::{Wanted, find};
pub use survey::{Culler, TILE, Taker, cull, outline_of};
pub use swing::{Band, SLOW};
pub use tally::Tally;
pub use term::{Setting, Term, Test};

/// The places of a number's set bits, lowest first.
#[inline]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

/// A straight piece of a curve in pixel space, or a point if its ends are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub ends: [DVec2; 2],
    /// It bounds the set without belonging to it.
    pub dashed: bool,
}
