//! The outline in a pixel where several comparisons are undecided. A zero is part of
//! it only where the combined truth changes.

use glam::DVec2;

use super::judge::{self, change};
use super::rough::{self, ENOUGH_FINDS, Find};
use super::{Cell, Effort, Piece, Term, Test};
use crate::scene::Signs;
use crate::syntax::Connective;

/// Beyond this many comparisons, it is cheaper to search the combined truth directly.
const CROWD: usize = 10;

pub fn outline(term: &Term<'_>, pixel: Cell, effort: &Effort, pieces: &mut Vec<Piece>) {
    let tests = term.tests();
    if tests.len() > CROWD && tests.iter().all(|test| test.holds != Signs::ZERO && test.outlined) {
        let dashed = !tests[0].holds.meets(Signs::ZERO) && !tests[0].holds.meets(Signs::UNDEFINED);
        return pieces.extend(crowded_edge(term, pixel).map(|ends| Piece { ends, dashed }));
    }
    let mut finds = Vec::new();
    let judged = !matches!(term, Term::Test(_)) && !is_union_of_curves(term);
    for own in tests.iter().filter(|test| test.has_edge() && !test.borders_identity(pixel)) {
        rough::hunt(&own.probe, pixel, &own.enclosure, effort, &mut finds);
        // Fast waves give many finds, of which a few fill the pixel.
        let enough = if own.enclosure.may_oscillate(0.5) { pieces.len() + ENOUGH_FINDS } else { usize::MAX };
        for find in finds.drain(..) {
            match judged {
                true if pieces.len() >= enough => break,
                true => judge::keep_edges(term, &tests, own, find, pieces),
                false => pieces.extend(own.piece(find)),
            }
        }
    }
}

fn is_union_of_curves(term: &Term<'_>) -> bool {
    match term {
        Term::Test(test) => test.holds == Signs::ZERO && test.enclosure.is_smooth(),
        Term::Logic(Connective::Or, parts) => parts.iter().all(is_union_of_curves),
        _ => false,
    }
}

impl Test<'_> {
    /// Whether a zero with these states beside it is dashed, if it is an edge at all.
    pub fn edge(&self, sides: Signs) -> Option<bool> {
        self.edge_where(self.holds, sides).filter(|_| self.has_edge())
    }

    /// The same, in a term that is true where this function has the signs `holds`.
    #[inline]
    pub fn edge_where(&self, holds: Signs, sides: Signs) -> Option<bool> {
        (self.outlined && holds.decide(sides | Signs::ZERO).is_none()).then(|| !holds.meets(Signs::ZERO))
    }

    /// The piece of outline that a zero makes when nothing else is undecided.
    pub fn piece(&self, find: Find) -> Option<Piece> {
        self.edge(find.sides).map(|dashed| Piece { ends: find.ends, dashed })
    }
}

fn crowded_edge(term: &Term<'_>, pixel: Cell) -> Option<[DVec2; 2]> {
    let is_in = |place: DVec2| term.holds(false, |test| Signs::of(test.probe.value(place)));
    let corners = pixel.corners().map(|corner| (corner, is_in(corner)));
    let mut crossings =
        (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).filter(|[a, b]| a.1 != b.1).map(|[a, b]| {
            let share = change(0.0, 1.0, |share| is_in(a.0.lerp(b.0, share)) == a.1);
            a.0.lerp(b.0, share)
        });
    Some([crossings.next()?, crossings.next_back()?])
}
