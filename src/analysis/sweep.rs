//! All the zeros in a cell where a function is smooth, however often they cross, from batches of samples.
//! Squares are split until the samples at their corners prove what is in them.

use arrayvec::ArrayVec;
use glam::{DVec2, U8Vec2, Vec2, Vec4};

use super::patch::{Leeway, Patch, Tilt};
use super::smooth::{Arc, SAG};
use super::{Cell, Probe, TILE};
use crate::math::Taylor;

/// Two curves this near to a place between them are drawn through it.
const KNOT: f32 = 0.15;

/// What a square of the cell holds.
pub enum Content<'a> {
    Arc(Arc<'a>),
    /// Pieces in a smallest square, where the function turns.
    Knot(&'a [[DVec2; 2]]),
    /// A smallest square that needs a closer look.
    Unsure,
}

/// A square with zeros on its sides, which waits for one more sample between them.
struct Crossed {
    corner: U8Vec2,
    /// From the cell's top left.
    zeros: ArrayVec<Vec2, 4>,
    between: Vec2,
    tilt: Option<Tilt>,
    starts_negative: bool,
    curvature: f32,
}

pub struct Sweep<'a> {
    probe: &'a Probe<'a>,
    cell: Cell,
    bounds: Taylor,
    /// The side of the smallest squares in pixels, at most one. Lengths below are in this unit.
    pub unit: f64,
    /// It makes every slope at most one, so that f32 can hold the samples.
    scale: f64,
    first_size: u8,
}

impl<'a> Sweep<'a> {
    /// Nothing, if the function is not smooth, or too fine for 16 squares across the cell.
    pub fn plan(probe: &'a Probe<'a>, cell: Cell) -> Option<Self> {
        let bounds = probe.taylor(cell)?;
        let steepest = Some(bounds.derivatives(1).max_element()).filter(|slope| (1e-290..1e290).contains(slope))?;
        [1.0, 2.0, 4.0, 8.0, 16.0].into_iter().find_map(|count: f64| {
            let unit = (cell.size() / count).min(1.0);
            let (scale, size) = ((steepest * unit).recip(), cell.size() / count / unit);
            let suits = Leeway::new(&bounds, scale, unit, size).suits(0.25);
            suits.then_some(Self { probe, cell, bounds, unit, scale, first_size: size as u8 })
        })
    }

    /// Roughly the radians for each pixel of the fastest wave in the function.
    pub fn pace(&self) -> f64 {
        self.bounds.derivatives(2).max_element() * self.scale * self.unit
    }

    #[inline]
    fn place(&self, point: Vec2) -> DVec2 {
        self.cell.min + point.as_dvec2() * self.unit
    }

    /// Hands `take` the scaled value and slopes at each of `count` points.
    #[inline]
    fn sample(&self, count: usize, point: impl Fn(usize) -> Vec2, mut take: impl FnMut(usize, Vec4)) {
        self.probe.duals(
            count,
            |index| self.place(point(index)),
            |index, value, gradient| {
                let slopes = (gradient * (self.scale * self.unit)).as_vec2();
                take(index, Vec4::new((value * self.scale) as f32, slopes.x, slopes.y, 0.0))
            },
        );
    }

    /// Hands over every part of the cell.
    pub fn run(&self, mut take: impl FnMut(Cell, Content<'_>)) {
        let mut size = self.first_size;
        let count = (self.cell.size() / self.unit) as u8 / size;
        let mut squares: Vec<U8Vec2> = Vec::with_capacity(TILE * TILE);
        (0..count).for_each(|y| squares.extend((0..count).map(|x| U8Vec2::new(x, y) * size)));
        let mut grid = Grid { samples: [Vec4::ZERO; _], is_sampled: [0; _] };
        let (mut open, mut crossed) = (Vec::with_capacity(TILE * TILE), Vec::with_capacity(32));
        while !squares.is_empty() {
            grid.sample(self, &squares, size);
            let leeway = Leeway::new(&self.bounds, self.scale, self.unit, size.into());
            let square = |corner: U8Vec2| Cell::square(self.place(corner.as_vec2()), f64::from(size) * self.unit);
            for &corner in &squares {
                let patch = Patch::new(corners(corner, size).map(|node| grid.samples[index(node)]), &leeway);
                let even =
                    || Content::Arc(Arc { axis: 0, rises: true, points: &[], is_negative: patch.starts_negative() });
                if patch.is_clear() {
                    take(square(corner), even());
                    continue;
                }
                let tilt = patch.tilt();
                match (tilt.is_some() || size == 1).then(|| patch.zeros(size == 1)).flatten() {
                    Some(zeros) if zeros.is_empty() && tilt.is_some() => take(square(corner), even()),
                    Some(zeros) if zeros.len() == 2 || (zeros.len() == 4 && size == 1) => {
                        crossed.push(Crossed::new(corner, &zeros, tilt, &patch))
                    }
                    _ => open.push(corner),
                }
            }
            self.sample(
                crossed.len(),
                |index| crossed[index].between,
                |index, sample| {
                    let Crossed { corner, .. } = crossed[index];
                    if crossed[index].join(self, sample, size, |content| take(square(corner), content)).is_none() {
                        open.push(corner);
                    }
                },
            );
            crossed.clear();
            squares.clear();
            if size == 1 {
                open.drain(..).for_each(|corner| take(square(corner), Content::Unsure));
            }
            size /= 2;
            open.drain(..).for_each(|corner| squares.extend(corners(corner, size)));
        }
    }
}

#[inline]
fn corners(corner: U8Vec2, size: u8) -> [U8Vec2; 4] {
    [U8Vec2::ZERO, U8Vec2::X, U8Vec2::Y, U8Vec2::ONE].map(|offset| corner + offset * size)
}

#[inline]
fn index(node: U8Vec2) -> usize {
    usize::from(node.y) * (TILE + 1) + usize::from(node.x)
}

/// The scaled value and slopes at the corners of squares, as far as they are needed.
struct Grid {
    samples: [Vec4; (TILE + 1) * (TILE + 1)],
    /// A bit for each column, row by row.
    is_sampled: [u32; TILE + 1],
}

impl Grid {
    fn sample(&mut self, sweep: &Sweep<'_>, squares: &[U8Vec2], size: u8) {
        let mut needed = [0u32; TILE + 1];
        for corner in squares {
            let columns = (1 | 1 << size) << corner.x;
            needed[usize::from(corner.y)] |= columns;
            needed[usize::from(corner.y + size)] |= columns;
        }
        let mut nodes = ArrayVec::<U8Vec2, { (TILE + 1) * (TILE + 1) }>::new();
        for ((needed, is_sampled), y) in needed.into_iter().zip(&mut self.is_sampled).zip(0..) {
            let mut columns = needed & !*is_sampled;
            *is_sampled |= needed;
            while columns != 0 {
                nodes.push(U8Vec2::new(columns.trailing_zeros() as u8, y));
                columns &= columns - 1;
            }
        }
        sweep.sample(
            nodes.len(),
            |node| nodes[node].as_vec2(),
            |node, sample| self.samples[index(nodes[node])] = sample,
        );
    }
}

impl Crossed {
    #[inline]
    fn new(corner: U8Vec2, zeros: &[Vec2], tilt: Option<Tilt>, patch: &Patch<'_>) -> Self {
        let zeros: ArrayVec<Vec2, 4> = zeros.iter().map(|zero| corner.as_vec2() + zero).collect();
        let (between, curvature) = match zeros[..] {
            [a, b, c, d] => {
                let share = (b - a).perp_dot(d - b) / (c - a).perp_dot(d - b);
                (a.lerp(c, if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }), patch.curvature())
            }
            _ => (zeros[0].midpoint(zeros[1]), 0.0),
        };
        Self { corner, zeros, between, tilt, starts_negative: patch.starts_negative(), curvature }
    }

    /// Joins the zeros, given the function between them. Fails if the curve strays from its chord.
    #[inline]
    fn join(&self, sweep: &Sweep<'_>, sample: Vec4, size: u8, take: impl FnOnce(Content<'_>)) -> Option<()> {
        let (value, gradient, placed) = (sample.x, Vec2::new(sample.y, sample.z), |point: Vec2| sweep.place(point));
        if let [a, b, c, d] = self.zeros[..] {
            let [a, b, c, d, hub] = [a, b, c, d, self.between].map(placed);
            // The chords cut off the stretches of the sides that have the other sign.
            match value {
                _ if value.abs() < 0.5 * self.curvature * KNOT * KNOT => {
                    take(Content::Knot(&[[a, hub], [hub, c], [b, hub], [hub, d]]))
                }
                _ if (value < 0.0) == self.starts_negative => take(Content::Knot(&[[a, b], [c, d]])),
                _ => take(Content::Knot(&[[b, c], [d, a]])),
            }
            return Some(());
        }
        let ([mut from, mut to], sag) = ([self.zeros[0], self.zeros[1]], SAG as f32);
        let steepness = gradient.length_squared();
        let step = gradient * (value / steepness);
        // An S-bend passes through the chord's middle, but not along the chord.
        let twist = gradient.dot(to - from) / 8.0;
        (step.length_squared() < (4.0 * sag).powi(2) && twist * twist < sag * sag * steepness).then_some(())?;
        let corner = self.corner.as_vec2();
        let middle = (self.between - step).clamp(corner, corner + f32::from(size));
        let Some(Tilt { axis, rises }) = self.tilt else {
            let [from, middle, to] = [from, middle, to].map(placed);
            take(Content::Knot(&[[from, middle], [middle, to]]));
            return Some(());
        };
        if from[1 - axis] > to[1 - axis] {
            (from, to) = (to, from);
        }
        let points: &[DVec2] = if step.length_squared() < (0.5 * sag).powi(2) {
            &[from, to].map(placed)
        } else {
            &[from, middle, to].map(placed)
        };
        take(Content::Arc(Arc { axis, rises, points, is_negative: self.starts_negative }));
        Some(())
    }
}
