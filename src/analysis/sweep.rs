//! All the edges in a cell where a few functions are smooth, however often they cross, from batches of samples.
//! Squares are split until the samples at their corners prove what is in them.

use std::cell::Cell as Slot;

use arrayvec::ArrayVec;
use glam::{DVec2, U8Vec2, Vec2, Vec4};

use super::crossing::Crossing;
use super::patch::{Care, Leeway, Patch, Tilt};
use super::smooth::{Arc, SAG};
use super::truth::{MAX_TESTS, State, Truth};
use super::{Cell, Piece, TILE, Term, Test, set_bits};
use crate::math::Taylor;
use crate::scene::Signs;

/// The corners of squares along one side of a cell.
const NODES: usize = TILE + 1;

/// What a square of the cell holds.
pub enum Content<'a> {
    Even(bool),
    /// The zeros of one test's function, with the signs of it that make the whole term true.
    Arc(Arc<'a>, &'a Test<'a>, Signs),
    /// The outline in a smallest square, where curves meet or a function turns.
    Knot(&'a [Piece]),
    /// A smallest square that needs a closer look.
    Unsure,
}

pub struct Sweep<'a> {
    functions: ArrayVec<Function<'a>, MAX_TESTS>,
    truth: Truth,
    cell: Cell,
    /// The side of the smallest squares in pixels, at most one. Lengths below are in this unit.
    pub unit: f64,
    first_size: u8,
}

struct Function<'a> {
    test: &'a Test<'a>,
    bounds: Taylor,
    /// A bound on the slopes. Samples are divided by it, so that f32 can hold them.
    steepest: f64,
}

impl Function<'_> {
    fn leeway(&self, unit: f64, size: f64) -> Leeway {
        Leeway::new(&self.bounds, (self.steepest * unit).recip(), unit, size)
    }
}

struct Square {
    corner: U8Vec2,
    state: State,
    /// For each function, an index into its grid's crossings.
    crossings: [Option<u8>; MAX_TESTS],
}

impl Square {
    fn new(corner: U8Vec2, state: State) -> Self {
        Self { corner, state, crossings: [None; _] }
    }
}

/// What is known of one function.
struct Grid {
    /// The scaled value and slopes at the corners of squares.
    samples: [Vec4; NODES * NODES],
    /// A bit for each column, row by row.
    is_sampled: [u32; NODES],
    crossings: Vec<Crossing>,
}

/// Memory that each thread keeps from one cell to the next.
#[derive(Default)]
struct Scratch {
    squares: Vec<Square>,
    smaller: Vec<Square>,
    grids: Vec<Grid>,
}

thread_local! {
    static SCRATCH: Slot<Scratch> = Slot::default();
}

impl<'a> Sweep<'a> {
    /// Nothing, unless the term is logic over a few smooth functions that 16 squares across the cell can follow.
    pub fn plan(term: &'a Term<'a>, cell: Cell) -> Option<Self> {
        let mut tests = ArrayVec::<&Test<'_>, MAX_TESTS>::new();
        let mut add = |test: &'a Test<'a>| {
            let is_known = tests.iter().any(|known| known.probe.is(&test.probe));
            test.enclosure.is_smooth() && (is_known || tests.try_push(test).is_ok())
        };
        term.all_tests(&mut add).then_some(())?;
        let function = |test: &'a Test<'a>| {
            let bounds = test.probe.taylor(cell)?;
            let steepest = bounds.steepest();
            (1e-290..1e290).contains(&steepest).then_some(Function { test, bounds, steepest })
        };
        let functions: ArrayVec<_, MAX_TESTS> = tests.iter().copied().map(function).collect::<Option<_>>()?;
        let sides = [1.0, 2.0, 4.0, 8.0, 16.0].map(|count| cell.size() / count);
        let side = sides.into_iter().find(|&side| {
            functions.iter().all(|function| function.leeway(side, 1.0).suits(0.25 / side.max(1.0) as f32))
        })?;
        let (truth, unit) = (Truth::of(term, &tests), side.min(1.0));
        Some(Self { functions, truth, cell, unit, first_size: (side / unit) as u8 })
    }

    /// Roughly the radians for each pixel of the fastest wave in the functions.
    pub fn pace(&self) -> f64 {
        self.functions.iter().map(|function| function.bounds.pace()).fold(0.0, f64::max)
    }

    /// Hands over every part of the cell.
    pub fn run(&self, mut take: impl FnMut(Cell, Content<'_>)) {
        let (mut scratch, mut size) = (SCRATCH.take(), self.first_size);
        let Scratch { squares, smaller, grids } = &mut scratch;
        let (count, state) = ((self.cell.size() / self.unit) as u8 / size, self.truth.unknown());
        (0..count).for_each(|y| squares.extend((0..count).map(|x| Square::new(U8Vec2::new(x, y) * size, state))));
        grids.resize_with(MAX_TESTS, || Grid { samples: [Vec4::ZERO; _], is_sampled: [0; _], crossings: Vec::new() });
        grids.iter_mut().take(self.functions.len()).for_each(|grid| grid.is_sampled = [0; _]);
        while !squares.is_empty() {
            (0..self.functions.len()).for_each(|index| self.examine(index, &mut grids[index], squares, size));
            for square in squares.drain(..) {
                let cell = Cell::square(self.place(square.corner.as_vec2()), f64::from(size) * self.unit);
                match self.settle(&square, grids, size, |content| take(cell, content)) {
                    Some(()) => {}
                    None if size == 1 => take(cell, Content::Unsure),
                    None => {
                        smaller.extend(corners(square.corner, size / 2).map(|corner| Square::new(corner, square.state)))
                    }
                }
            }
            std::mem::swap(squares, smaller);
            size /= 2;
        }
        SCRATCH.set(scratch);
    }

    #[inline]
    fn care(&self, size: u8) -> Care {
        match size {
            1 if self.unit < 1.0 => Care::Tiny,
            1 => Care::Patient,
            _ => Care::Quick,
        }
    }

    #[inline]
    fn place(&self, point: Vec2) -> DVec2 {
        self.cell.min + point.as_dvec2() * self.unit
    }

    /// Hands `take` a function's scaled value and slopes at each of `count` points.
    #[inline]
    fn sample(
        &self,
        function: &Function<'_>,
        count: usize,
        point: impl Fn(usize) -> Vec2,
        mut take: impl FnMut(usize, Vec4),
    ) {
        let (for_slopes, for_value) = (function.steepest.recip(), (function.steepest * self.unit).recip());
        function.test.probe.duals(
            count,
            |index| self.place(point(index)),
            |index, value, gradient| {
                let slopes = (gradient * for_slopes).as_vec2();
                take(index, Vec4::new((value * for_value) as f32, slopes.x, slopes.y, 0.0))
            },
        );
    }

    /// Settles one function's sign in the squares where it has no zeros, and finds its crossings in the others.
    fn examine(&self, index: usize, grid: &mut Grid, squares: &mut [Square], size: u8) {
        let (function, Grid { samples, is_sampled, crossings }) = (&self.functions[index], grid);
        let nodes = new_nodes(is_sampled, squares.iter().filter(|square| square.state.is_open(index)), size);
        self.sample(
            function,
            nodes.len(),
            |node| nodes[node].as_vec2(),
            |node, sample| samples[slot(nodes[node])] = sample,
        );
        let (leeway, mut betweens) =
            (function.leeway(self.unit, size.into()), ArrayVec::<Vec2, { TILE * TILE }>::new());
        crossings.clear();
        let care = self.care(size);
        for square in squares.iter_mut().filter(|square| square.state.is_open(index)) {
            let patch = Patch::new(corners(square.corner, size).map(|node| samples[slot(node)]), &leeway);
            if !patch.is_clear() {
                let tilt = patch.tilt();
                let Some(zeros) = (tilt.is_some() || size == 1).then(|| patch.zeros(care)).flatten() else {
                    continue;
                };
                if zeros.len() == 2 || zeros.len() == 4 {
                    let crossing = Crossing::new(square.corner.as_vec2(), &zeros, tilt, &patch);
                    square.crossings[index] = Some(crossings.len() as u8);
                    betweens.push(crossing.between);
                    crossings.push(crossing);
                }
                if !zeros.is_empty() || tilt.is_none() {
                    continue;
                }
            }
            square.state = self.truth.narrowed(square.state.with_sign(index, patch.starts_negative()));
        }
        self.sample(
            function,
            betweens.len(),
            |index| betweens[index],
            |index, sample| crossings[index].sample = sample,
        );
    }

    /// Hands over what is in a square, if its samples prove that.
    #[inline]
    fn settle(&self, square: &Square, grids: &[Grid], size: u8, take: impl FnOnce(Content<'_>)) -> Option<()> {
        let (state, mut open) = (square.state, square.state.open());
        let crossing = |index: usize| Some(&grids[index].crossings[usize::from(square.crossings[index]?)]);
        let piece = |ends: [Vec2; 2], index: usize, state: State| {
            let dashed = self.functions[index].test.edge_where(self.truth.holds(state, index), Signs::CROSSING)?;
            Some(Piece { ends: ends.map(|end| self.place(end)), dashed })
        };
        let mut knot = ArrayVec::<Piece, { MAX_TESTS << (MAX_TESTS - 1) }>::new();
        match (open.next(), open.next()) {
            (None, _) => {
                take(Content::Even(self.truth.value(state)));
                return Some(());
            }
            (Some(only), None) => {
                let crossing = crossing(only)?;
                if let Some((Tilt { axis, rises }, [from, middle, to])) = crossing.tilt.zip(crossing.arc()) {
                    let [from, to] =
                        if from[1 - axis] < to[1 - axis] { [from, to] } else { [to, from] }.map(|end| self.place(end));
                    let is_straight = middle.distance_squared(crossing.between) < (0.5 * SAG as f32).powi(2);
                    let points: &[DVec2] = if is_straight { &[from, to] } else { &[from, self.place(middle), to] };
                    let arc = Arc { axis, rises, points, is_negative: false };
                    take(Content::Arc(arc, self.functions[only].test, self.truth.holds(state, only)));
                    return Some(());
                }
                knot.extend(crossing.pieces(self.care(size))?.into_iter().filter_map(|ends| piece(ends, only, state)));
            }
            _ if size == 1 => {
                let mut may_meet = false;
                for own in state.open().filter(|&own| self.functions[own].test.outlined) {
                    let (ends, sag) = crossing(own)?.chord()?;
                    let mut stretches = ArrayVec::<_, MAX_TESTS>::from_iter([(ends, state)]);
                    while let Some((ends, state)) = stretches.pop() {
                        match state.open().find(|&other| other != own) {
                            _ if !state.is_open(own) => {}
                            None => knot.extend(piece(ends, own, state)),
                            Some(other) => {
                                let cut = crossing(other)?.cut(crossing(own)?, ends, sag)?;
                                may_meet |= cut.may_meet;
                                stretches.extend(cut.stretches.into_iter().map(|(ends, is_negative)| {
                                    (ends, self.truth.narrowed(state.with_sign(other, is_negative)))
                                }))
                            }
                        }
                    }
                }
                // Curves may have only their meeting point in common.
                if knot.is_empty() && may_meet && self.truth.may_hold_on_a_curve(state) {
                    return None;
                }
            }
            _ => return None,
        }
        take(Content::Knot(&knot));
        Some(())
    }
}

#[inline]
fn corners(corner: U8Vec2, size: u8) -> [U8Vec2; 4] {
    [corner, corner + U8Vec2::new(size, 0), corner + U8Vec2::new(0, size), corner + size]
}

#[inline]
fn slot(node: U8Vec2) -> usize {
    usize::from(node.y) * NODES + usize::from(node.x)
}

/// The corners of these squares that have no sample yet, which now count as having one.
fn new_nodes<'s>(
    is_sampled: &mut [u32; NODES],
    squares: impl Iterator<Item = &'s Square>,
    size: u8,
) -> ArrayVec<U8Vec2, { NODES * NODES }> {
    let before = *is_sampled;
    for Square { corner, .. } in squares {
        [corner.y, corner.y + size].into_iter().for_each(|y| is_sampled[usize::from(y)] |= (1 | 1 << size) << corner.x);
    }
    let mut nodes = ArrayVec::new();
    for y in 0..NODES {
        set_bits(is_sampled[y] & !before[y]).for_each(|x| nodes.push(U8Vec2::new(x as u8, y as u8)));
    }
    nodes
}
