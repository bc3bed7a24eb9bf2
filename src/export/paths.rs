//! Loose pieces to few, long, compact paths.

use std::fmt::Write;

use glam::{DVec2, IVec2};
use rustc_hash::{FxHashMap, FxHashSet};

/// Ends this close are the same point.
const JOIN: f64 = 0.05;

/// Joins pieces end to end.
pub fn chained(pieces: &[[DVec2; 2]]) -> Vec<Vec<DVec2>> {
    let key = |point: DVec2| (point / JOIN).floor().as_ivec2();
    let mut ends: FxHashMap<IVec2, Vec<(usize, usize)>> = FxHashMap::default();
    for (index, piece) in pieces.iter().enumerate() {
        (0..2).for_each(|end| ends.entry(key(piece[end])).or_default().push((index, end)));
    }
    let mut is_used = vec![false; pieces.len()];
    let mut lines = Vec::new();
    for first in 0..pieces.len() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut line = pieces[first].to_vec();
        for _ in 0..2 {
            while let Some((index, end)) = [4, 1, 3, 5, 7, 0, 2, 6, 8].into_iter().find_map(|cell| {
                let near = ends.get_mut(&(key(line[line.len() - 1]) + IVec2::new(cell % 3, cell / 3) - 1))?;
                near.retain(|(index, _)| !is_used[*index]);
                near.first().copied()
            }) {
                is_used[index] = true;
                line.push(pieces[index][1 - end]);
            }
            line.reverse();
        }
        lines.push(line);
    }
    // Crumbs left where lines meet add nothing, unlike lone points.
    let is_crumb = |line: &Vec<DVec2>| line.iter().all(|point| point.distance(line[0]) < 4.0 * JOIN);
    let joints: FxHashSet<IVec2> =
        lines.iter().filter(|line| !is_crumb(line)).flatten().map(|&point| key(point / 4.0)).collect();
    lines.retain(|line| {
        !is_crumb(line)
            || !(0..9).any(|cell| joints.contains(&(key(line[0] / 4.0) + IVec2::new(cell % 3, cell / 3) - 1)))
    });
    lines
}

pub fn is_closed(line: &[DVec2]) -> bool {
    line.len() > 3 && line[0].distance(line[line.len() - 1]) < 3.0 * JOIN
}

/// Appends a line to an SVG path, in hundredths of a point.
pub fn write_line(data: &mut String, line: &[DVec2], pixels_per_point: f64, closed: bool) {
    for (index, point) in line[..line.len() - usize::from(closed && line.len() > 2)].iter().enumerate() {
        let point = (*point / pixels_per_point * 100.0).round() / 100.0 + 0.0;
        _ = write!(data, "{}{} {}", ["M", "L", " "][index.min(2)], point.x, point.y);
    }
    data.push_str(if closed { "Z" } else { "" });
}
