//! The logic over a few comparisons as a table, so that a square needs no term of its own.

use super::{Term, Test, set_bits};
use crate::scene::Signs;

/// Three signs for each make 81 rows.
pub const MAX_TESTS: usize = 4;

const SIGNS: [Signs; 3] = [Signs::POSITIVE, Signs::NEGATIVE, Signs::ZERO];
/// A row's number has a digit for each function, which indexes `SIGNS`.
const PLACES: [u8; MAX_TESTS] = [1, 3, 9, 27];

/// For each set of functions, the rows in which all the others are positive.
const SPANS: [u128; 1 << MAX_TESTS] = {
    let (mut spans, mut set) = ([1; 1 << MAX_TESTS], 1usize);
    while set < spans.len() {
        let (rest, place) = (spans[set & (set - 1)], PLACES[set.trailing_zeros() as usize]);
        spans[set] = rest | rest << place | rest << (2 * place);
        set += 1;
    }
    spans
};

/// What is known of the functions' signs across a square.
#[derive(Clone, Copy)]
pub struct State {
    /// A bit for each function whose sign is open, and still matters.
    open: u8,
    /// With the open ones positive.
    row: u8,
}

impl State {
    #[inline]
    pub fn is_open(self, function: usize) -> bool {
        self.open >> function & 1 == 1
    }

    #[inline]
    pub fn open(self) -> impl Iterator<Item = usize> {
        set_bits(self.open.into())
    }

    #[inline]
    pub fn with_sign(self, function: usize, is_negative: bool) -> Self {
        Self { open: self.open & !(1 << function), row: self.row + PLACES[function] * u8::from(is_negative) }
    }
}

/// A bit for each row.
#[derive(Clone, Copy)]
pub struct Truth {
    rows: u128,
    count: usize,
}

impl Truth {
    /// The term must be made of tests alone, each with the function of one of `tests`.
    pub fn of(term: &Term<'_>, tests: &[&Test<'_>]) -> Self {
        let count = tests.len();
        let rows = term.bits(&mut |part| {
            let Term::Test(test) = part else { return 0 };
            let function = tests.iter().position(|known| known.probe.is(&test.probe)).unwrap_or(0);
            let others = SPANS[((1 << count) - 1) ^ (1 << function)];
            let digits = (0..3).filter(|&digit| test.holds.meets(SIGNS[usize::from(digit)]));
            digits.fold(0, |rows, digit| rows | others << (digit * PLACES[function]))
        });
        Self { rows, count }
    }

    pub fn unknown(&self) -> State {
        State { open: (1 << self.count) - 1, row: 0 }
    }

    /// The same, without the open functions that make no difference.
    #[inline]
    pub fn narrowed(&self, mut state: State) -> State {
        for (function, place) in PLACES.into_iter().enumerate().take(self.count) {
            let (others, rows) = (state.open & !(1 << function), self.rows >> state.row);
            if state.is_open(function)
                && ((rows ^ rows >> place) | (rows ^ rows >> (2 * place))) & SPANS[usize::from(others)] == 0
            {
                state.open = others;
            }
        }
        state
    }

    /// The truth, once nothing is open.
    #[inline]
    pub fn value(&self, state: State) -> bool {
        self.rows >> state.row & 1 == 1
    }

    /// Whether the term is true anywhere that an open function is zero.
    pub fn may_hold_on_a_curve(&self, state: State) -> bool {
        state.open().any(|function| {
            self.rows >> (state.row + 2 * PLACES[function]) & SPANS[usize::from(state.open ^ (1 << function))] != 0
        })
    }

    /// The signs of the one open function that make the term true.
    #[inline]
    pub fn holds(&self, state: State, function: usize) -> Signs {
        let rows = (self.rows >> state.row) as u64;
        let digits = (0..3).filter(|digit| rows >> (digit * PLACES[function]) & 1 == 1);
        digits.fold(Signs::NONE, |signs, digit| signs | SIGNS[usize::from(digit)])
    }
}
