//! What a generated shader draws on each side of its function's zeros, and along them.

use super::Pen;
use crate::analysis::{Test, Wanted};
use crate::scene::Signs;

#[derive(Clone, Copy)]
pub struct Rule {
    pub fills: Signs,
    pub is_outlined: bool,
    pub is_dashed: bool,
}

impl Rule {
    pub fn of(test: &Test<'_>, wanted: Wanted, pen: Pen) -> Self {
        let edge = test.edge(Signs::CROSSING).filter(|_| wanted.outline);
        Self {
            fills: if wanted.fill { test.holds } else { Signs::NONE },
            is_outlined: edge.is_some(),
            is_dashed: edge.is_some_and(|is_strict| is_strict || pen.breaks_all),
        }
    }

    /// Partner: `FILLS_BELOW` in common.wgsl.
    pub fn bits(self) -> u16 {
        let flags =
            [self.fills.meets(Signs::NEGATIVE), self.fills.meets(Signs::POSITIVE), self.is_outlined, self.is_dashed];
        flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u16::from(flag))
    }
}
