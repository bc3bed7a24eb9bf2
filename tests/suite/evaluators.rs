//! Every op on every evaluator.

use glam::DVec2;
use zeroset::document::{Document, View};
use zeroset::math::{Fold, Graph, Interval, Op, Sym, Tape, Taylor, Var};
use zeroset::render::{Compile, Studio, search_source, shader_source};

use crate::support::{EVERY_OP, GPU, around, cases, differing, document, picture, pixels, random_expression, read};

fn applied(graph: &Graph, op: Op) -> Sym<'_> {
    let second = if op == Op::Polygamma { graph.number(1.0) } else { graph.var([Var::X, Var::Y][op.arity() - 1]) };
    graph.var(Var::X).with(op, second)
}

fn random_number(rng: &mut fastrand::Rng) -> f64 {
    match rng.u8(0..8) {
        0 => f64::from(rng.i8(-4..5)) / 2.0,
        1 => 10f64.powf(600.0 * rng.f64() - 300.0) * f64::from(rng.i8(-1..=1)),
        2 => 2.0 * rng.f64() - 1.0,
        _ => 16.0 * rng.f64() - 8.0,
    }
}

#[test]
fn intervals_enclose_samples_and_know_their_domain() {
    let mut rng = fastrand::Rng::with_seed(4);
    for &op in Op::ALL {
        let tape = Tape::plain(applied(&Graph::default(), op));
        for _ in 0..20_000 {
            let sides = [(); 2].map(|()| {
                let start = random_number(&mut rng);
                Interval::between(
                    start,
                    [start, start + 1e-10 * rng.f64(), start + rng.f64(), random_number(&mut rng)][rng.usize(0..4)],
                )
            });
            let point = sides
                .map(|side| [side.lo, side.hi, (side.lo + side.width() * rng.f64()).min(side.hi)][rng.usize(0..3)]);
            let (range, value) = (tape.value(sides), tape.value(point));
            // The scattered powers of a negative base make no curve, and are left out.
            let is_scattered = matches!(op, Op::Pow | Op::PowBelow) && point[0] < 0.0 && !sides[1].is_point();
            let is_enclosed = if value.is_nan() {
                range.is_partial() || !range.is_bounded()
            } else {
                range.widened(1e-307).contains(value)
            };
            assert!(is_enclosed || is_scattered, "{op:?}{point:?} = {value:e}, outside {range:?} of {sides:?}");
        }
    }
}

#[test]
fn slopes_agree_with_finite_differences() {
    let mut rng = fastrand::Rng::with_seed(5);
    for &op in Op::ALL {
        let (tape, mut compared) = (Tape::of_plane(applied(&Graph::default(), op)), 0);
        for _ in 0..2000 {
            let point = DVec2::new(rng.f64(), rng.f64()) * 8.0 - 4.0;
            let around = tape.dual(point.to_array().map(|n| Interval::around(n, 0.02)));
            if [around.value, around.slopes[0], around.slopes[1]].iter().all(|range| range.is_unbroken()) {
                for (axis, slope) in tape.dual(point.to_array()).slopes.into_iter().enumerate() {
                    let [before, after] =
                        [-1e-6, 1e-6].map(|step| tape.value((point + DVec2::AXES[axis] * step).to_array()));
                    assert!(
                        ((after - before) / 2e-6 - slope).abs() < 1e-5 * (1.0 + slope.abs()),
                        "{op:?} at {point}: {slope}"
                    );
                    assert!(around.slopes[axis].contains(slope), "{op:?} at {point}");
                }
                compared += 1;
            }
        }
        assert!(compared > 100, "{op:?} was compared {compared} times");
    }
}

#[test]
fn batches_agree_with_single_points() {
    let (mut rng, graph) = (fastrand::Rng::with_seed(6), Graph::default());
    let [x, y, n] = [Var::X, Var::Y, Var::FIRST_BOUND].map(|var| graph.var(var));
    let loops = [(Fold::Sum, x.number(7.0)), (Fold::Product, x.number(3.0)), (Fold::Sum, y.then(Op::Atan) * 9.0)]
        .map(|(fold, last)| (n + x.then(Op::Atan)).fold(fold, Var::FIRST_BOUND, x.number(1.0), last));
    for function in Op::ALL.iter().map(|&op| applied(&graph, op)).chain(loops).chain([x.with(Op::Less, y).select(x, y)])
    {
        let tape = Tape::of_plane(function);
        for (count, largest) in [(1, 9.0), (37, 9.0), (150, 9.0), (150, 600.0), (150, 1e6), (70, 0.0)] {
            let mut number = || if largest > 0.0 { largest * (2.0 * rng.f64() - 1.0) } else { random_number(&mut rng) };
            let (points, mut seen) = (Vec::from_iter((0..count).map(|_| [number(), number()])), 0);
            tape.duals(
                count,
                |index| points[index],
                |index, dual| {
                    let single = tape.dual(points[index]);
                    for (a, b) in [dual.value, dual.slopes[0], dual.slopes[1]].into_iter().zip([
                        single.value,
                        single.slopes[0],
                        single.slopes[1],
                    ]) {
                        let agrees = a.to_string() == b.to_string() || (a - b).abs() < 4e-15 * b.abs();
                        assert!(agrees, "{:?} at {:?}: {a:e} for {b:e}", function.node(), points[index]);
                    }
                    seen += 1;
                },
            );
            assert_eq!(seen, count);
        }
    }
}

#[test]
fn unrolled_loops_agree_with_rolled_ones() {
    let graph = Graph::default();
    let [x, y, n, k] = [Var::X, Var::Y, Var::FIRST_BOUND, Var(6)].map(|var| graph.var(var));
    let over = |body, fold, counter, last| Sym::fold(body, fold, counter, x.number(0.6), last);
    let inner = over(x * k + y / n, Fold::Product, Var(6), n);
    for (body, last) in [((n * x).then(Op::Sin) / n.then(Op::Gamma) * y, 9.4), (inner, 4.0), (x * n, -3.0)] {
        let tape = Tape::of_plane(over(body, Fold::Sum, Var::FIRST_BOUND, x.number(last)));
        assert!(!tape.unrolled().has_loops() && tape.unrolled().rolled().steps == tape.steps);
        let [a, b] = [&tape, tape.unrolled()].map(|tape| tape.dual([0.3, -1.7]));
        let gaps = [a.value - b.value, a.slopes[0] - b.slopes[0], a.slopes[1] - b.slopes[1]];
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-12), "{a:?} and {b:?}");
    }
    // Too many terms, and terms that overflow or underflow.
    for (body, last) in [(x * n, 5000.0), (x * (n * 99.0).then(Op::Exp), 9.0), (x * (n * -99.0).then(Op::Exp), 9.0)] {
        assert!(Tape::of_plane(over(body, Fold::Sum, Var::FIRST_BOUND, x.number(last))).unrolled().has_loops());
    }
}

#[test]
fn polygamma_keeps_its_recurrence_far_below_zero() {
    for (x, order, step) in
        [(-20.3f64, 0.0, 1.0 / -20.3), (-20.75, 1.0, -1.0 / 20.75f64.powi(2)), (-4000.5, 0.0, -1.0 / 4000.5)]
    {
        let gap = Op::Polygamma.value(x + 1.0, order) - Op::Polygamma.value(x, order);
        assert!((gap - step).abs() < 1e-12, "{gap} for {step} at {x}");
    }
}

#[test]
fn taylor_bounds_hold_for_finite_differences() {
    const STEP: f64 = 0.02;
    let (mut rng, graph) = (fastrand::Rng::with_seed(7), Graph::default());
    let [x, y] = [Var::X, Var::Y].map(|var| graph.var(var));
    let (u, v) = (x + 0.3 * y.square(), y - 0.2 * x * y);
    for &op in Op::ALL {
        let operands =
            if op.arity() == 1 { vec![(u, u)] } else { vec![(u, v), (u, x.number(2.0)), (x.number(1.5), v)] };
        let mut compared = 0;
        for (a, b) in operands.into_iter().filter(|(_, b)| op != Op::Polygamma || b.constant().is_some()) {
            let tape = Tape::plain(a.with(op, b));
            for _ in 0..200 {
                let centre = DVec2::new(rng.f64(), rng.f64()) * 6.0 - 3.0;
                let inputs = [0, 1].map(|axis| {
                    Taylor::linear(Interval::around(centre[axis], 2.0 * STEP), STEP * DVec2::AXES[axis], 0.0)
                });
                let bounds = tape.value(inputs);
                if !bounds.is_smooth() {
                    continue;
                }
                // A difference is an average of the derivative.
                let difference = |orders: [usize; 2]| {
                    let weights = orders.map(|order| {
                        [
                            [0.0, 0.0, 1.0, 0.0, 0.0],
                            [0.0, 0.0, -1.0, 1.0, 0.0],
                            [0.0, 1.0, -2.0, 1.0, 0.0],
                            [0.0, -1.0, 3.0, -3.0, 1.0],
                            [1.0, -4.0, 6.0, -4.0, 1.0],
                        ][order]
                    });
                    let term = |i: usize, j: usize| {
                        weights[0][i]
                            * weights[1][j]
                            * tape.value((centre + (DVec2::new(i as f64, j as f64) - 2.0) * STEP).to_array())
                    };
                    (0..25).map(|k| term(k % 5, k / 5)).sum::<f64>().abs()
                        - 16.0 * bounds.error
                        - 1e-12 * bounds.value.magnitude()
                };
                for order in 1..=4 {
                    let found = DVec2::new(difference([order, 0]), difference([0, order]));
                    assert!(found.cmple(bounds.derivatives(order)).all(), "{op:?} at {centre}, order {order}");
                }
                assert!(difference([2, 2]) <= bounds.mixed_derivative(), "{op:?} at {centre}");
                assert!(difference([2, 0]) + difference([1, 1]) <= bounds.bend().x, "{op:?} at {centre}");
                compared += 1;
            }
        }
        assert!(compared > 20, "{op:?} was compared {compared} times");
    }
}

/// The pixels, and how many quads generated shaders drew.
fn drawn(document: &Document, compile: Compile) -> (Vec<u8>, usize) {
    let mut studio = Studio::new(GPU.clone(), compile);
    studio.least_crowd = None;
    let picture = picture(&mut studio, document);
    (pixels(&picture), picture.rows.iter().map(|(_, drawing)| drawing.shaded_quads()).sum())
}

#[test]
fn shaders_draw_every_op_as_the_cpu_does() {
    let mut seen = String::new();
    for text in EVERY_OP.split(' ') {
        for row in [format!("{text}+y/3"), format!("{text}+3y<1.1")] {
            let document = Document { view: around(0.1234, 0.0567, 8.0), ..Document::of([&row]) };
            let ((on_gpu, shaded), (on_cpu, _)) = (drawn(&document, Compile::Now), drawn(&document, Compile::Never));
            assert!(shaded >= 3, "{row}: {shaded} quads were shaded");
            assert!(differing(&on_gpu, &on_cpu, 0.12) < 5e-4, "{row}: {}", differing(&on_gpu, &on_cpu, 0.12));
            seen += &format!("{:?}", read(&document).rows[0].plots);
        }
    }
    let untested: Vec<_> =
        Op::ALL.iter().filter(|op| op.wgsl().is_some() && !seen.contains(&format!("Apply({op:?},"))).collect();
    assert!(untested.is_empty(), "{untested:?}");
}

#[test]
fn a_circle_is_drawn_by_its_shader_until_f32_runs_out() {
    let shaded = |view: View| drawn(&document("x^2+y^2=25", view, false), Compile::Now).1;
    assert!(shaded(View::default()) > 80);
    assert_eq!(shaded(around(3.0, 4.0, 1e-6)), 0);
}

#[test]
fn changing_a_number_compiles_nothing_and_redraws_only_what_uses_it() {
    let gpu = zeroset::render::Gpu::headless().unwrap();
    let (mut studio, mut document) =
        (Studio::new(gpu.clone(), Compile::Now), Document::of(["a=2", "(x-a)^2+a y^2<9+a", "y=x"]));
    let first = picture(&mut studio, &document);
    for value in ["1", "0", "-1", "0.37", "9"] {
        document.rows[0] = document.rows[0].with_text(format!("a={value}")).into();
        let next = picture(&mut studio, &document);
        assert_eq!([0, 1].map(|row| std::sync::Arc::ptr_eq(&first.rows[row].1, &next.rows[row].1)), [false, true]);
        assert_eq!(gpu.shader_count(), 1, "a={value}");
    }
}

#[test]
fn generated_shaders_are_valid() {
    use wgpu::naga::{front::wgsl::parse_str, valid};
    let mut validated = 0;
    for seed in cases(300) {
        let row = format!("{}<y", random_expression(&mut fastrand::Rng::with_seed(seed), 4));
        let zeroset::scene::Plot::Shape(shape) = &read(&Document::of([&row])).rows[0].plots[0] else {
            panic!("{row} is a shape")
        };
        shape.any_atom(&mut |atom| {
            for source in [shader_source(&atom.tape), search_source(&atom.tape, Some(&atom.tape))].into_iter().flatten()
            {
                valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty())
                    .validate(&parse_str(&source).unwrap())
                    .unwrap();
                validated += 1;
            }
            false
        });
    }
    assert!(validated > 400);
}
