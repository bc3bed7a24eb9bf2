//! Straight segments and chains of them.

use glam::DVec2;

/// How far along a segment its nearest point to `point` is, and the squared distance to that.
#[inline]
pub fn nearest_on([from, to]: [DVec2; 2], point: DVec2) -> (f64, f64) {
    let share = ((point - from).dot(to - from) / (to - from).length_squared().max(1e-30)).clamp(0.0, 1.0);
    (share, point.distance_squared(from + (to - from) * share))
}

/// Drops the points that move a line by less than `tolerance`, after Douglas and Peucker.
pub fn simplified(line: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    // Long lines are cut first, which keeps the worst case linear.
    let mut spans: Vec<(usize, usize)> =
        (0..line.len() - 1).step_by(8192).map(|from| (from, (from + 8192).min(line.len() - 1))).rev().collect();
    let mut kept = vec![line[0]];
    while let Some((from, to)) = spans.pop() {
        let offsets = (from + 1..to).map(|index| (index, nearest_on([line[from], line[to]], line[index]).1));
        match offsets.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, offset)) if offset > tolerance * tolerance => spans.extend([(index, to), (from, index)]),
            _ => kept.push(line[to]),
        }
    }
    kept
}
