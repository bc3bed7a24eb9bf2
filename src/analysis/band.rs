//! Zeros too close together to tell apart, which make a solid band of ink.

use std::array::from_fn;

use glam::{DVec2, U8Vec2};

use super::{Cell, Enclosure, Probe, TILE, set_bits};

/// A bit for each pixel of a cell, row by row. The rows and columns beyond its size are clear.
pub type Pixels = [u32; TILE];

/// The side of a tile with a ring of neighbours.
pub const SIDE: usize = TILE + 2;

/// The pixels that are set.
pub fn each_pixel(pixels: Pixels, cell: Cell) -> impl Iterator<Item = Cell> {
    places(pixels).map(move |(x, y)| Cell::square(cell.min + DVec2::new(x as f64, y as f64), 1.0))
}

fn places<const N: usize>(rows: [u32; N]) -> impl Iterator<Item = (usize, usize)> {
    rows.into_iter().enumerate().flat_map(|(y, row)| set_bits(row).map(move |x| (x, y)))
}

/// Lines through the centres of the pixels that are set.
pub fn hatching(pixels: Pixels, cell: Cell) -> impl Iterator<Item = [DVec2; 2]> {
    let [starts, ends] = [pixels.map(|row| row & !(row << 1)), pixels.map(|row| row & !(row >> 1))].map(places);
    starts.zip(ends).map(move |ends| [ends.0, ends.1].map(|(x, y)| cell.min + DVec2::new(x as f64, y as f64) + 0.5))
}

pub fn without(pixels: Pixels, others: Pixels) -> Pixels {
    from_fn(|y| pixels[y] & !others[y])
}

pub fn all_pixels(cell: Cell) -> Pixels {
    let size = cell.size() as usize;
    from_fn(|y| if y < size { (1 << size) - 1 } else { 0 })
}

/// What samples prove about a cell with zeros in most of its pixels.
pub struct Sampled {
    /// The pixels that hold a zero.
    pub proven: Pixels,
    /// Those of them whose neighbours all hold one too.
    pub surrounded: Pixels,
}

impl Sampled {
    /// From a bit for each pixel that holds a zero, in the cell and in the ring around it.
    pub fn new(rows: [u32; SIDE], cell: Cell) -> Self {
        let (all, thrice) = (all_pixels(cell), |row: u32| row & row >> 1 & row >> 2);
        Self {
            proven: from_fn(|y| rows[y + 1] >> 1 & all[y]),
            surrounded: from_fn(|y| thrice(rows[y] & rows[y + 1] & rows[y + 2]) & all[y]),
        }
    }
}

/// The pixels of a square with this `side` that are not set.
pub fn missing(rows: [u32; SIDE], side: usize) -> Vec<(usize, usize)> {
    places::<SIDE>(from_fn(|y| if y < side { !rows[y] & ((1 << side) - 1) } else { 0 })).collect()
}

/// Places in a unit square that no frequency matches.
pub fn scattered(index: usize) -> DVec2 {
    let shares = [0xC13F_A9A9u32, 0x91E1_0DA5].map(|step| step.wrapping_mul((index * index + 1) as u32));
    glam::UVec2::from(shares).as_dvec2() / 2f64.powi(32)
}

/// For a function that is continuous, so that both signs in a pixel prove a zero.
pub fn sampled(probe: &Probe<'_>, cell: Cell, enclosure: &Enclosure) -> Sampled {
    let (side, origin) = (cell.size() as usize + 2, cell.min - 1.0);
    let noise = enclosure.centre.width().min(1e-6 * enclosure.value.width());
    let signs_of = |value: f64| [value < -noise, value > noise];
    let mut signs = [[0u32; 2]; SIDE];

    // Each pixel's corners and centre. They are shared, and show the zeros that only clip it.
    let mut corners = [[0u32; 2]; SIDE + 1];
    for (rows, count, offset) in [(&mut corners[..], side + 1, 0.0), (&mut signs[..], side, 0.5)] {
        let nodes: Vec<U8Vec2> =
            (0..count as u8).flat_map(|y| (0..count as u8).map(move |x| U8Vec2::new(x, y))).collect();
        probe.values(
            nodes.len(),
            |index| origin + nodes[index].as_dvec2() + offset,
            |index, value| {
                let U8Vec2 { x, y } = nodes[index];
                rows[usize::from(y)]
                    .iter_mut()
                    .zip(signs_of(value))
                    .for_each(|(row, sign)| *row |= u32::from(sign) << x);
            },
        );
    }
    for (y, sign) in (0..side).flat_map(|y| [(y, 0), (y, 1)]) {
        let around = corners[y][sign] | corners[y + 1][sign];
        signs[y][sign] |= around | around >> 1;
    }

    // Then ever more places off that lattice, which a frequency could match, while they go on proving pixels.
    let both = |signs: &[[u32; 2]; SIDE]| signs.map(|[below, above]| below & above);
    let mut before = usize::MAX;
    for shift in 2..6 {
        let open = missing(both(&signs), side);
        if open.len() > std::mem::replace(&mut before, open.len()) / 4 * 3 {
            break;
        }
        let place = |index: usize| {
            let (x, y) = open[index >> shift];
            origin + DVec2::new(x as f64, y as f64) + scattered(index + 4099 * shift)
        };
        probe.values(open.len() << shift, place, |index, value| {
            let (x, y) = open[index >> shift];
            signs[y].iter_mut().zip(signs_of(value)).for_each(|(row, sign)| *row |= u32::from(sign) << x);
        });
    }
    Sampled::new(both(&signs), cell)
}

/// The share of a cell's pixels that are set.
pub fn share(pixels: Pixels, cell: Cell) -> f64 {
    f64::from(pixels.iter().map(|row| row.count_ones()).sum::<u32>()) / cell.size().powi(2)
}
