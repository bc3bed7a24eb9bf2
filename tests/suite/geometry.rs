//! Pictures against known geometry. The truths are parametric, and meval evaluates them.

use glam::DVec2;
use zeroset::analysis::Doubt;
use zeroset::document::{Document, View};

use crate::support::{Ink, LINE, around, document, doubt};

/// A truth is `x(t), y(t), from, to`, with ` | ` between pieces. A piece that uses `k` repeats for k = -12..12.
fn distances(ink: &Ink, truth: &str) -> Vec<f64> {
    let mut distances = vec![9.0f64; ink.values.len()];
    let size = DVec2::new(ink.width as f64, ink.height as f64);
    for piece in truth.split(" | ").filter(|piece| !piece.is_empty()) {
        let parts: Vec<_> =
            piece.split(", ").map(|part| part.parse::<meval::Expr>().unwrap().bind2("t", "k").unwrap()).collect();
        for k in if piece.contains('k') { -12..=12 } else { 0..=0 }.map(f64::from) {
            let at = |t: f64| (t, ink.chart.pixel(DVec2::new(parts[0](t, k), parts[1](t, k))));
            let (from, to) = (parts[2](0.0, k), parts[3](0.0, k));
            let mut spans: Vec<_> =
                (0..997).map(|i| [i, i + 1].map(|i| at(from + (to - from) * f64::from(i) / 997.0))).collect();
            while let Some([(s, a), (t, b)]) = spans.pop() {
                assert!(!(a + b).is_nan(), "{piece} at {s}");
                if a.max(b).cmplt(DVec2::splat(-9.0)).any() || a.min(b).cmpgt(size + 9.0).any() {
                    continue;
                } else if a.distance(b) > 1.0 && s.midpoint(t) != s && s.midpoint(t) != t {
                    spans.extend([[(s, a), at(s.midpoint(t))], [at(s.midpoint(t)), (t, b)]]);
                    continue;
                }
                let (min, max) = ((a - 5.0).as_usizevec2(), (a + 6.0).min(size).as_usizevec2());
                for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
                    let centre = DVec2::new(x as f64, y as f64) + 0.5;
                    let share = ((centre - a).dot(b - a) / (b - a).length_squared().max(1e-30)).clamp(0.0, 1.0);
                    distances[y * ink.width + x] = distances[y * ink.width + x].min(centre.distance(a.lerp(b, share)));
                }
            }
        }
    }
    distances
}

/// The view itself, where things fall on pixel edges, and two nearby.
fn nearby(view: View) -> [View; 3] {
    let nudged =
        |shift: DVec2, zoom: f64| View::around(view.centre() + view.size() * shift, view.size() * zoom, view.stretch);
    [view, nudged(DVec2::new(0.0137, -0.0071), 0.931), nudged(DVec2::new(-0.0213, 0.0177), 1.073)]
}

fn check_curve(document: &Document, truth: &str) {
    for view in nearby(document.view) {
        let ink = Ink::of(&Document { view, ..document.clone() }, 480);
        let (mut wrong, mut error, mut edges) = (Vec::new(), 0.0, 1);
        for ((pixel, ink), distance) in ink.pixels().zip(distances(&ink, truth)) {
            if (distance < 0.7 && ink < 0.3) || (distance > 0.5 * LINE + 1.6 && ink > 0.08) {
                wrong.push((pixel, ink));
            } else if distance < 0.5 * LINE + 1.0 {
                (error, edges) = (error + (ink - (0.5 * LINE + 0.5 - distance).clamp(0.0, 1.0)).abs(), edges + 1);
            }
        }
        assert!(
            wrong.is_empty(),
            "{} wrong pixels in {view:?}, such as {:?}",
            wrong.len(),
            &wrong[..wrong.len().min(4)]
        );
        assert!(error / f64::from(edges) < 0.06, "mean edge error {} in {view:?}", error / f64::from(edges));
    }
}

fn check_area(document: &Document, inside: fn(f64, f64) -> bool) {
    for view in nearby(document.view) {
        let ink = Ink::of(&Document { view, ..document.clone() }, 320);
        for (pixel, shade) in ink.pixels() {
            let samples = (0..55).map(|k| {
                ink.chart.point(pixel - 0.5 + (DVec2::new(f64::from(k), f64::from(k * 34 % 55)) + 0.5) / 55.0)
            });
            let share = samples.filter(|point| inside(point.x, point.y)).count() as f64 / 55.0;
            assert!((shade - share).abs() < 0.2, "{shade} for {share} at {pixel} in {view:?}");
        }
    }
}

macro_rules! cases {
    ($check:ident, $filled:literal; $($name:ident: $rows:literal $(in $view:expr)? => $truth:expr;)*) => {$(
        #[test]
        fn $name() {
            $check(&document($rows, [View::default(), $($view)?].into_iter().last().unwrap(), $filled), $truth);
        }
    )*};
}

cases! { check_curve, false;
    circle: "x^2+y^2=25" => "5*cos(t), 5*sin(t), 0, 7";
    tan_has_no_line_at_its_poles: "y=tan x" => "k*pi+atan(t), t, -9, 9";
    implicit_tan_has_no_line_at_its_poles: "y^3=tan(x)^3" => "k*pi+atan(t), t, -9, 9";
    slanted_poles: "tan(x+y)=40" => "t, k*pi+atan(40)-t, -12, 12";
    curve_hugging_a_pole: "1/(x+2y)=10000" => "1e-4-2*t, t, -9, 9";
    curve_hugging_a_domain_edge: "ln(x-y)=-25" => "t, t, -9, 9";
    implicit_logarithm_runs_off_the_view: "y^3=ln(x)^3" in around(0.0, 0.0, 400.0) => "exp(t), t, -170, 6";
    implicit_stairs_have_no_risers: "y^3=floor(x)^3" => "k+t, k, 0, 1";
    implicit_semicircle_reaches_the_axis: "y+y^3=sqrt(25-x^2)+sqrt(25-x^2)^3" => "5*cos(t), 5*sin(t), 0, pi";
    zero_on_the_edge_of_a_domain: "sqrt(16-x^2-y^2)+sqrt(16-x^2-y^2)^3=0" => "4*cos(t), 4*sin(t), 0, 7";
    parabola_of_roots_touches_both_axes: "sqrt(x)+sqrt(y)=2.5" => "t^2, (2.5-t)^2, 0, 2.5";
    lone_point_at_a_domain_corner: "sqrt(x-1.1)+sqrt(y-0.7)=0" => "1.1, 0.7, 0, 1";
    lone_point_of_a_graph: "y=sqrt(-(x-2)^2)+1" => "2, 1, 0, 1";
    lone_point_of_kinks: "|x+y-1.3|+|x-2y|=0" => "2.6/3, 1.3/3, 0, 1";
    lone_point_multiplied_out: "3x^2+4xy+2y^2-10x-8y+9=0" => "1, 1, 0, 1";
    lone_point_of_a_narrow_valley: "(1-x)^2+100(y-x^2)^2=0" => "1, 1, 0, 1";
    lone_points_at_irrational_places: "(x^2-2)^2+(y^2-3)^2=0" => "2^0.5, 3^0.5, 0, 1 | -2^0.5, 3^0.5, 0, 1 | 2^0.5, -3^0.5, 0, 1 | -2^0.5, -3^0.5, 0, 1";
    lone_point_that_underflows_around_it: "x^200+y^200=0" => "0, 0, 0, 1";
    squared_circle_multiplied_out: "x^4+2x^2y^2+y^4-50x^2-50y^2+625=0" => "5*cos(t), 5*sin(t), 0, 7";
    squared_circle_multiplied_out_close_up: "x^4+2x^2y^2+y^4-50x^2-50y^2+625=0" in around(3.0, 4.0, 1e-5) => "5*cos(t), 5*sin(t), 0.9272, 0.9274";
    near_miss_multiplied_out: "x^4+2x^2y^2+y^4-50x^2-50y^2+625.000001=0" => "";
    fourth_power_multiplied_out: "x^4-4x^3y+6x^2y^2-4xy^3+y^4=0" => "t, t, -12, 12";
    touching_rings: "cos(hypot(x,y))=-1" => "(2*k+1)*pi*cos(t), (2*k+1)*pi*sin(t), 0, 7";
    touching_along_pixel_edges: "1-cos(y)=0*x" => "t, 2*k*pi, -12, 12";
    crossing_along_pixel_edges: "sin(pi x/2)(y+0.5)=1e-30" => "2*k, t, -9, 9 | t, -0.5, -12, 12";
    touching_at_a_kink: "max(x-2y,2y-x)=0" => "2*t, t, -9, 9";
    saturation_is_not_a_zero: "tanh(9x)+0y^2=1" => "";
    underflow_is_not_a_zero: "exp(-9x^2)+exp(-99y^2)=0" in around(0.0, 0.0, 60.0) => "";
    exponentials_beyond_f64: "exp(x^2)=exp(y^2)" in around(0.0, 0.0, 200.0) => "t, t, -99, 99 | t, -t, -99, 99";
    overflow_is_not_a_zero: "x^1000+y^1000=1" in around(0.0, 0.0, 8.0) => "t, 0.9998, -1, 1 | t, -0.9998, -1, 1 | 0.9998, t, -1, 1 | -0.9998, t, -1, 1";
    narrow_bump: "exp(-1e7((x-1.23)^2+(y+2.34)^2))=0.5" => "1.23, -2.34, 0, 1";
    narrow_ridge: "exp(-1e7(x-2y-0.1)^2)=0.5" => "2*t+0.1, t, -9, 9";
    twins_multiplied_out: "x^2-2xy+y^2=1e-8" => "t, t, -12, 12";
    dense_implicit_band: "sin(300x)=y^3/27" => "t, 3*sin(300*t), -12, 12";
    band_between_curved_crests: "sin(900x+700y)=(x^2+y^2)/9-2" => "(4.098+1.098*sin(701*t))*cos(t), (4.098+1.098*sin(701*t))*sin(t), 0, 2*pi";
    crest_that_just_misses: "sin(300x)=1.0001+(x-1)^2+0y^2" => "";
    crest_that_touches_out_of_step: "sin(400x)=1+9(x-1)^2+0y^2" => "";
    band_of_two_waves: "sin(300x+170y)+sin(410y-130x)=0" => "t, 9*sin(90*t), -12, 12";
    families_that_cross_at_small_angles: "sin(x^2+y^2/2)=sin(x^2/2+y^2)" in around(0.0, 0.0, 8.0) => "((2*k+25)*pi/1.5)^0.5*cos(t), ((2*k+25)*pi/1.5)^0.5*sin(t), 0, 7 | t, (t^2+4*pi*abs(k))^0.5, -5, 5 | t, -(t^2+4*pi*abs(k))^0.5, -5, 5 | (t^2+4*pi*abs(k))^0.5, t, -5, 5 | -(t^2+4*pi*abs(k))^0.5, t, -5, 5";
    rings_between_poles: "tan(x^2+y^2)=1" in around(0.0, 0.0, 12.0) => "((k+12.25)*pi)^0.5*cos(t), ((k+12.25)*pi)^0.5*sin(t), 0, 7";
    band_of_poles: "tan(200x+30y^2)=x" => "t, 9*sin(90*t), -12, 12";
    band_of_jumps: "mod(200x+70y,1)=0.5+y/40" => "t, 9*sin(90*t), -12, 12";
    band_of_logic: "(sin(300x+170y)<=0 xor cos(410y)<=0) and x^2+y^2<=25" => "(2.5+2.5*sin(701*t))*cos(t), (2.5+2.5*sin(701*t))*sin(t), 0, 2*pi";
    dense_jumps_across_zero_are_no_band: "mod(200x,1)+9floor(fract(200x)+0.5)=5+y/9 {|x|<0.5}" => "";
    dense_zeros_that_logic_hides_are_no_band: "sin(300x+y)=0 and sin(300x+y+0.3)>0.5 and |x|<0.5" => "";
    logic_keeps_one_side_of_a_sliver: "(x-y/3)^2+0y=2.5e-5 and 3x>y+0.01" => "t/3+0.005, t, -9, 9";
    logic_hides_both_sides_of_a_sliver: "(x-y/3)^2+0y=1e-4 and (3x-y)^2<4e-4" => "";
    logic_hides_zeros_that_crowd_in_a_pixel: "sin(9xy)=0.45 and sin(9xy+0.3)>=0.85 and x>7 and y>5" => "";
    curve_chopped_by_a_fast_wave: "x^2+y^2=25 and sin(170x+290y)>=0.3 and |y|<=2" => "5*cos(t), 5*sin(t), -0.4115, 0.4115 | -5*cos(t), 5*sin(t), -0.4115, 0.4115";
    logic_keeps_one_side_of_each_kink: "|sin(12x)|=0.39+0y and |sin(12x+0.3)|>=0.49 and |x|<3.2" in around(0.0, 0.0, 64.0) => "(asin(0.39)+k*pi)/12, t, -30, 30";
    cancelled_poles_are_no_solutions: "cos(9x+y)tan(9x+y)=2" => "";
    curves_hugging_the_poles_of_gamma: "gamma(x+y/9)=1e9 {x+y/9<0.5}" => "-abs(k)-t/9, t, -9, 9";
    rings_between_jumps: "mod(x^2+y^2,3)=0.2" in around(0.0, 0.0, 12.0) => "(3*k+36.2)^0.5*cos(t), (3*k+36.2)^0.5*sin(t), 0, 7";
    rings_on_the_jumps: "mod(x^2+y^2,9)=0" => "3*abs(k)^0.5*cos(t), 3*abs(k)^0.5*sin(t), 0, 7 | 3*(k+25)^0.5*cos(t), 3*(k+25)^0.5*sin(t), 0, 7";
    lines_on_the_jumps: "x=floor(x) or y=ceil(y/2)*2" => "k, t, -9, 9 | t, 2*k, -12, 12";
    points_where_jumps_cross: "mod(x,2)+fract(y/9-0.1)=0" => "2*k, 0.9, 0, 1";
    jumps_meet_in_logic: "mod(x,2)=0 and mod(y-1,9)=0" => "2*k, 1, 0, 1";
    ray_on_the_jump_of_an_angle: "atan2(y-1,x)=pi or atan2(y+1,x)=-pi" => "-t, 1, 0, 12";
    rays_of_a_repeating_angle: "sin(3atan2(y,x))=0" => "t*cos(k*pi/3), t*sin(k*pi/3), 0, 15";
    lines_where_three_jumps_meet: "sum(n,1,3,mod(x-1,n))=0y" => "6*k+1, t, -9, 9";
    rings_on_jumps_inside_a_formula: "tanh(mod(x^2+y^2,9))=0" => "3*abs(k)^0.5*cos(t), 3*abs(k)^0.5*sin(t), 0, 7 | 3*(k+25)^0.5*cos(t), 3*(k+25)^0.5*sin(t), 0, 7";
    remainder_has_the_sign_of_its_divisor: "2mod(x+y,-4)+1=-1 or mod(x-y,-4)=1" => "t, 4*k-1-t, -12, 12";
    remainder_never_reaches_its_divisor: "mod(x,2)+0.3=2.3 or 3mod(y,0.1)=0.3 or mod(x+y,inf)=0" => "";
    edge_of_a_plateau_of_remainders: "mod(min(x,2),9)=2" => "2, t, -9, 9 | -7, t, -9, 9";
    crests_of_each_kind: "2sin(x)+1=3 or 1+cos(y)=0 or sin(x+y)^2=1" => "(2*k+0.5)*pi, t, -9, 9 | t, (2*k+1)*pi, -12, 12 | t, (k+0.5)*pi-t, -12, 12";
    troughs_of_each_kind: "-sin(x)=1 or cos(y)/2=0.5 or |cos(x+y)|=1" => "(2*k-0.5)*pi, t, -9, 9 | t, 2*k*pi, -12, 12 | t, k*pi-t, -12, 12";
    touching_without_a_simple_factor: "exp(cos(hypot(x,y)))=1/e" => "(2*k+1)*pi*cos(t), (2*k+1)*pi*sin(t), 0, 7";
    touching_along_pixel_edges_without_a_simple_factor: "exp(1-cos(y))=1+0*x" => "t, 2*k*pi, -12, 12";
    region_hugging_the_poles_of_gamma: "gamma(x+y/9)>=1e9 and x+y/9<0.5" => "-abs(k)-t/9, t, -9, 9";
    sign_has_a_value_on_its_jump: "sign(x-2y)+x=2y or sign(x^2+y^2-9)=y-1" => "2*t, t, -9, 9 | 8^0.5, 1, 0, 1 | -8^0.5, 1, 0, 1 | t, 0, -3, 3 | t, 2, 5^0.5, 12 | -t, 2, 5^0.5, 12";
    open_ends_are_no_solutions: "mod(x+y/3,2)=2 or fract(xy)=1 or ceil(x)-x=1" => "";
    halves_round_away_from_zero: "round(x+y)-(x+y)=0.5" => "abs(k)+0.5-t, t, -9, 9 | k+12.5-t, t, -9, 9";
    piecewise_edge_is_closed_or_open: "{x<=y:x-y,1}=0 or {x<-y:x+y,1}=0" => "t, t, -12, 12";
    edge_of_an_identity: "max(0,x^2+y^2-9)=0" => "3*cos(t), 3*sin(t), 0, 7";
    treads_along_pixel_edges: "floor(x)<=y" => "k+t, k, 0, 1";
    sharp_tips: "|sin(x)|=y^3/64+y/8" in around(0.0, 0.0, 60.0) => "k*pi+asin(t^3/64+t/8), t, 0, 3.340489 | k*pi-asin(t^3/64+t/8), t, 0, 3.340489";
    dense_graph: "y=2sin(1e7x)" in around(0.0, 0.0, 16.0) => "t, 2*sin(400*t), -9, 9";
    dense_sawtooth: "y=3fract(1000x)" in around(0.0, 0.0, 16.0) => "t, 1.5+1.5*sin(400*t), -9, 9";
    dense_steps: "y=mod(floor(1e6x),2)" => "t, 0, -12, 12 | t, 1, -12, 12";
    dense_steps_at_round_numbers: "y=(-1)^floor(128x)" => "t, -1, -12, 12 | t, 1, -12, 12";
    dense_sawtooth_at_round_numbers: "y=3fract(128x)" in around(0.0, 0.0, 16.0) => "t, 1.5+1.5*sin(400*t), -9, 9";
    steep_stairs_keep_every_step: "y=floor(1e6x)" => "0, k, 0, 1";
    brief_pulse: "y={0.3<x<0.3000001:5,0}" => "t, 0, -12, 12 | 0.3, 5, 0, 1";
    parametric_steps_are_all_there: "(floor(10t)/2-6,mod(floor(10t),3)) {0<=t<2.5}" => "k/2, (k+12)%3, 0, 1";
    graph_has_a_value_on_its_jump: "y=sign(x^2-2)" => "t, 1, 2^0.5, 12 | -t, 1, 2^0.5, 12 | 2^0.5*t, -1, -1, 1 | 2^0.5, 0, 0, 1 | -2^0.5, 0, 0, 1";
    graph_touches_a_jump: "y=floor(sin x)" => "2*k*pi+t, 0, 0, pi | 2*k*pi-t, -1, 0, pi | 2*k*pi+pi/2, 1, 0, 1";
    graph_has_a_jump_on_a_kink: "y=ceil(|sin x|)" => "t, 1, -12, 12 | k*pi, 0, 0, 1";
    domain_of_lone_points: "y=sqrt(sin x-1)+2" => "2*k*pi+pi/2, 2, 0, 1";
    domain_between_numbers: "y=sqrt(-sin^2 x)" => "k*pi, 0, 0, 1";
    implicit_hole_has_no_line: "(x^2-y^2)/(x-y)=4 or sin(3x)/x=4" => "t, 4-t, -12, 12";
    curve_hugging_a_hole: "(x+e^(-y^2))/x=2" => "exp(-t^2), t, -9, 9";
    ramp_is_flat_up_to_its_corner: "y=max(x,0)" => "t, 0, -12, 0 | t, t, 0, 12";
    clamp_is_flat_beyond_its_corners: "x=clamp(4y,-2,4)" => "-2, t, -9, -0.5 | 4*t, t, -0.5, 1 | 4, t, 1, 9";
    scaled_clamp: "y=3clamp(x,0,1)" => "t, 0, -12, 0 | t, 3*t, 0, 1 | t, 3, 1, 12";
    treads_that_sit_on_a_jump: "y=ceil(sqrt(floor(x)))" => "t, 0, 0, 1 | t, 1, 1, 2 | t, 2, 2, 5 | t, 3, 5, 10 | t, 4, 10, 17";
    polar_curve_that_sits_on_a_jump: "r={max(1,θ)>θ:2,4} {0<=θ<=3}" => "2*cos(t), 2*sin(t), 0, 1 | 4*cos(t), 4*sin(t), 1, 3";
    underflow_takes_no_step: "y=sin(x)+sign(e^(-x^4))" => "t, sin(t)+1, -12, 12";
    derivative_has_no_value_on_a_jump: "y=d/dx (x sign(x-1.3))" => "t, -1, -12, 1.3 | t, 1, 1.3, 12";
    spiral_from_a_singular_start: "(5cos(ln t)+t,5sin(ln t)) {0<t<10000}" => "5*cos(t)+exp(t), 5*sin(t), -20, 4";
    hole_through_the_corners_of_pixels: "(x^2-y^2)/(x-y)=1+y^3/10" in around(0.0, 0.0, 24.0) => "1+t^3/10-t, t, -9, 9";
    square_wave: "y=(-1)^floor(x)" => "k+t, (-1)^k, 0, 1";
    slope_of_a_corner: "y=d/dx 3|x-1|" => "t, 3, 1, 12 | t, -3, -12, 1";
    integral_beside_its_pole: "y=int(t,1,x,1/t)" => "exp(t), t, -9, 3";
    folium: "x^3+y^3=9xy" => "9*t/(1+t^3), 9*t^2/(1+t^3), -0.9, 1 | 9*t^2/(1+t^3), 9*t/(1+t^3), -0.9, 1";
    lemniscate: "(x^2+y^2)^2=64(x^2-y^2)" => "8*cos(t)/(1+sin(t)^2), 8*sin(t)*cos(t)/(1+sin(t)^2), 0, 7";
    quadrifolium: "(x^2+y^2)^3=196x^2y^2" => "7*sin(2*t)*cos(t), 7*sin(2*t)*sin(t), 0, 7";
    tacnode: "y^2=x^4/16" => "t, t^2/4, -9, 9 | t, -t^2/4, -9, 9";
    ramphoid_cusp: "(y-x^2/4)^2=(x/3)^5" => "3*t^2, 9*t^4/4+t^5, -2.5, 2.5";
    powers_that_commute: "x^y=y^x {x>0}{y>0}" => "t, t, 0, 12 | (1+1/t)^t, (1+1/t)^(t+1), 0.05, 9999 | (1+1/t)^(t+1), (1+1/t)^t, 0.05, 9999";
    shared_factor_is_no_line: "(x^2-y^2)/(x-y)=3" => "t, 3-t, -12, 12";
    quotient_that_is_zero: "(x^2-4)/(x-2)=0y" => "-2, t, -9, 9";
    factor_outside_the_domain: "sqrt(x)(y-1)(x+3)=0" => "0, t, -9, 9 | t, 1, 0, 12";
    implicit_sinc: "y^3=(5sin(x)/x)^3" => "t, 5*sin(t)/t, -12, 12.1";
    sinc_close_up: "y=sin(x)/x" in around(0.0, 1.0, 1e-9) => "t, 1, -1e-9, 1e-9";
    cancellation_close_up: "y=(x^2-1)/(x-1)" in around(1.0, 2.0, 1e-6) => "t, t+1, 0.999999, 1.000001";
    cosine_cancellation: "y=(1-cos x)/x^2" in around(0.0, 0.5, 1e-3) => "t, 0.5-t^2/24, -0.001, 0.001";
    x_ln_x_ends_at_the_origin: "y=x ln x" => "t, t*ln(t), 1e-30, 9";
    deepest_zoom: "x^2+y^2=25" in around(3.0, 4.0, 6e-12) => "3+t, 4-0.75*t, -4e-12, 4e-12";
    smallest_view: "x^2+y^2=1e-201" in around(0.0, 0.0, 1e-100) => "10^-100.5*cos(t), 10^-100.5*sin(t), 0, 7";
    largest_view: "xy=1e198" in around(0.0, 0.0, 1e100) => "1e99*exp(t), 1e99*exp(-t), -3, 3 | -1e99*exp(t), -1e99*exp(-t), -3, 3";
    far_implicit_wave: "sin(x)=y^3/27" in around(1e9, 0.0, 20.0) => "1e9+t, 3*signum(sin(1e9)*cos(t)+cos(1e9)*sin(t))*abs(sin(1e9)*cos(t)+cos(1e9)*sin(t))^(1/3), -12, 12";
    tangent_curves_meet_in_a_point: "x^2+y^2=25 and 3x+4y=25" => "3, 4, 0, 1";
    region_that_is_a_point: "x^2+y^2<=25 and y>=5" => "0, 5, 0, 1";
    region_that_is_a_curve: "(x^2+y^2-9)^2<=0" => "3*cos(t), 3*sin(t), 0, 7";
    shared_edge_has_no_outline: "(x^2+y^2<=25 and y<=x/3) or (x^2+y^2<=25 and 3y>=x)" => "5*cos(t), 5*sin(t), 0, 7";
    a_shape_xor_itself_is_nothing: "A: x^2+y^2<=25;A xor A" => "";
    concave_polygon: "polygon((-4,-3),(4,-3),(4,3),(0,0),(-4,3))" => "t, -3, -4, 4 | 4, t, -3, 3 | -4, t, -3, 3 | t, 0.75*abs(t), -4, 4";
    stretched_shape_keeps_its_width: "rotate(scale(x^2+y^2=1,8,0.5),0.4)" => "8*cos(t)*cos(0.4)-0.5*sin(t)*sin(0.4), 8*cos(t)*sin(0.4)+0.5*sin(t)*cos(0.4), 0, 7";
    parametric_curve_moved: "C: (3cos t,3sin t) {0<=t<=pi};move(scale(C and x>=0,2,1),-1,1)" => "6*cos(t)-1, 3*sin(t)+1, 0, pi/2";
    bare_graph_turned: "rotate(sin x,pi/2)" => "-sin(t), t, -9, 9";
    grid_of_points: "grid((1,1),3,30)" => "1+3*k, 1, 0, 1";
    ring_of_rays: "ring(y=0 {x>=2},5)" => "t*cos(0.4*k*pi), t*sin(0.4*k*pi), 2, 15";
    polar_in_logic: "r=6sin(2θ) and x>=0" => "abs(6*sin(2*t)*cos(t)), 6*sin(2*t)*sin(t), 0, 7";
    polar_sector: "r<=5 {0<=θ<=pi/2}" => "5*cos(t), 5*sin(t), 0, pi/2 | t, 0, 0, 5 | 0, t, 0, 5";
    polar_pole: "r=1/cos(θ-1)" => "cos(1)-t*sin(1), sin(1)+t*cos(1), -20, 20";
    cochleoid: "r=5sin(θ)/θ" => "5*sin(t)*cos(t)/t, 5*sin(t)^2/t, 1e-9, 12*pi";
    quadratrix: "(t cot t,t) {-3<t<3}" => "t/tan(t), t, -3, 3.0001";
    trisectrix: "r=2sin(3θ)/sin(2θ)" => "(3-t^2)/(1+t^2), t*(3-t^2)/(1+t^2), -40, 40";
    parametric_cancellation: "(9(1-cos t)/t^2,t) {-6<t<6}" => "4.5*(sin(t/2)/(t/2))^2, t, -6, 6.0001";
    parametric_hole_of_third_order: "((t^3-3t^2+3t-1)/(t-1)^3,t)" => "1, t, 0, 2*pi";
    parametric_swings_without_end: "(t,3sin(1/t))" => "1/t, 3*sin(t), 0.5/pi, 400";
    peak_far_narrower_than_a_pixel: "y=1e5x/(1+x^2)" in around(0.0, 0.0, 2e5) => "0, t, -5e4, 5e4 | t, 0, -2e5, 2e5";
    peak_in_the_largest_view: "y=1e99x exp(0.5-x^2/2)" in around(0.0, 0.0, 1e100) => "0, t, -1e99, 1e99 | t, 0, -1e100, 1e100";
    upright_curve_with_a_brief_swing: "(2,10t e^(0.5-t^2/2)/2) {-1e6<t<1e6}" => "2, t, -5, 5";
    upright_curve_through_the_poles_of_a_sum: "(2,sum(n,1,2,1/(t-n))) {0<t<3}" in around(0.0, 40.0, 20.0) => "2, t, 30, 50";
    pole_of_a_sum_far_up: "y=sum(n,1,2,n/(x-1/3))" in around(0.0, 1e8, 20.0) => "1/3, 1e8+t, -9, 9";
    integral_of_a_chirp: "y=int(t,-x,x,t^2 cos(t^3/27)/3)" in around(0.0, 0.0, 18.0) => "t, 6*sin(t^3/27), -11, 11";
    integrals_as_coordinates: "(int(s,0,t,3cos s),int(s,t,0,-6sin(2s)))" => "3*sin(t), 3-3*cos(2*t), 0, 7";
    parametric_close_up: "(5cos t,5sin t)" in around(3.0, 4.0, 1e-9) => "3+t, 4-0.75*t, -1e-9, 1e-9";
    derivative_keeps_the_domain: "f(x)=ln x;y=f'(x)" => "t, 1/t, 0.1, 12";
    derivative_inside_an_equation: "f(x)=x^2/2;f'(x)^2+y^2=16" => "4*cos(t), 4*sin(t), 0, 7";
    sum_with_a_varying_limit: "y=sum(n,1,floor(x),1/2) {0<=x<9}" => "min(max(k,0),8)+t, min(max(k,0),8)/2, 0, 1";
    integral_up_to_its_singularity: "y=int(t,0,x,1/sqrt(t))" => "t^2, 2*t, 0, 4";
    family: "y=[1,2]x" => "t, t, -12, 12 | t, 2*t, -12, 12";
}

cases! { check_area, true;
    zero_equals_zero: "0=0" => |_, _| true;
    identity_through_a_slider: "a=0;a*x=a*y" => |_, _| true;
    pythagorean_identity: "sin^2 x+cos^2 x=1" => |_, _| true;
    identity_on_a_half_plane: "sqrt(x^2)=x" => |x, _| x >= 0.0;
    identity_on_a_quadrant: "ln(xy)=ln x+ln y" => |x, y| x > 0.0 && y > 0.0;
    identity_between_kinks: "|x-3|+|x+2|=5" => |x, _| (-2.0..=3.0).contains(&x);
    identity_in_an_inequality: "sin^2 x+cos^2 x<=1 and x^2+y^2<20" => |x, y| x.hypot(y).powi(2) < 20.0;
    equal_floors: "floor(x)=floor(y)" => |x, y| x.floor() == y.floor();
    plateaus_that_sit_on_a_jump: "floor(sqrt(floor(x)^2+floor(y)^2))=5" => |x, y| x.floor().hypot(y.floor()).floor() == 5.0;
    underflow_is_positive: "exp(-99x^2-99y^2)>0" => |_, _| true;
    complement_includes_the_undefined: "not y<sqrt(x)" => |x, y| x < 0.0 || y >= x.sqrt();
    disc_xor_tangent: "x^2+y^2<=25 xor y>tan x" => |x, y| (x.hypot(y) <= 5.0) != (y > x.tan());
    crossed_polygon: "polygon((-4,-3),(4,3),(4,-3),(-4,3))" => |x, y| x.abs() <= 4.0 && y.abs() <= 0.75 * x.abs();
    polar_rose_has_all_its_petals: "r<=6sin(2θ)" => |x, y| x.hypot(y) <= 6.0 * (2.0 * y.atan2(x)).sin().abs();
    restricted_polar_region_in_xor: "r<=θ {0<=θ<=pi} xor x>0" => |x, y| (y >= 0.0 && x.hypot(y) <= y.atan2(x)) != (x > 0.0);
    perforated_disc: "D: x^2+y^2<=0.09;x^2+y^2<=25 and not grid(D,1,1)" => |x, y| x.hypot(y) <= 5.0 && (x - x.round()).hypot(y - y.round()) > 0.3;
    crossing_waves: "sin(x^2+y^2)<0 xor cos(xy)<0" => |x, y| ((x * x + y * y).sin() < 0.0) != ((x * y).cos() < 0.0);
    across_poles_and_kinks: "tan(xy/3)<|sin x|+y" => |x, y| (x * y / 3.0).tan() < x.sin().abs() + y;
    across_jumps: "round(xy/4)+ceil(x)<max(x,y)-mod(x+y,3)" => |x, y| (x * y / 4.0).round() + x.ceil() < x.max(y) - (x + y).rem_euclid(3.0);
    across_a_hole: "sin(x)/x>y^3" => |x, y| x.sin() / x > y.powi(3);
    stripes: "grid(|x|<0.4,2,2)" => |x, _| (x - 2.0 * (x / 2.0).round()).abs() < 0.4;
    nested_patterns: "grid(ring(disc((1,0),0.4),4),5,5)" => |x, y| {
        let [x, y] = [x, y].map(|n| (n - 5.0 * (n / 5.0).round()).abs());
        (x - 1.0).hypot(y).min(x.hypot(y - 1.0)) <= 0.4
    };
    spiral_through_the_origin: "spiral(disc((0.3,0),0.5),40,6,-0.3,1)" => |x, y| {
        (0..40).map(f64::from).any(|i| (x - 0.3 - (6.0 - 0.3 * i) * i.cos()).hypot(y - (6.0 - 0.3 * i) * i.sin()) <= 0.5)
    };
}

#[test]
fn logarithmic_axes_straighten_powers() {
    for row in ["y=x^2", "y^2=x^4", "(e^t,e^(2t)) {-9<t<9}"] {
        let mut document = document(row, View::home([true; 2]), false);
        (document.axes.x.log, document.axes.y.log) = (true, true);
        check_curve(&document, "exp(t), exp(2*t), -9, 9");
    }
}

#[test]
fn holes_and_jumps_leave_no_doubt() {
    let rows = "y=(1-cos(x))/x^2 y=(x-sin(x))/x^3 y=x/(e^x-1) y=sin(5x)^2/sin(x)^2 y=|x|/x y=atan(tan(x)) y=(1+1/x)^x r=θ/sin(θ)";
    for row in rows.split(' ') {
        for view in [View::default(), around(0.0, -90.0, 20.0)] {
            assert_eq!(doubt(&document(row, view, false)), None, "{row} in {view:?}");
        }
    }
    assert_eq!(doubt(&document("sin(e^x+y)=0", around(50.0, 0.0, 20.0), false)), Some(Doubt::Precision));
    assert_eq!(doubt(&document("y=(1-cos x)/x^2", around(0.0, 0.5, 1e-9), false)), Some(Doubt::Precision));
}

#[test]
fn endless_swings_on_a_slant_are_drawn_up_to_their_end() {
    let document = document("r=5sin(1/(θ-1)) {0<=θ<=2}", View::default(), false);
    assert_ne!(doubt(&document), Some(Doubt::Unfinished));
    let ink = Ink::of(&document, 480);
    for radius in (-49..50).map(|tenths| f64::from(tenths) / 10.0) {
        let pixel = ink.chart.pixel(DVec2::from_angle(1.0) * radius).as_usizevec2();
        assert!(ink.values[pixel.y * ink.width + pixel.x] > 0.9, "at radius {radius}");
    }
}

#[test]
fn a_step_that_rounding_hides_is_not_drawn_at_a_false_height() {
    let ink = Ink::of(&document("y=3ceil((x/8)^20+1)", View::default(), false), 480);
    let is_false = |pixel: DVec2| ink.chart.point(pixel).y < 5.0 && ink.chart.point(pixel).x.abs() > 0.2;
    assert!(ink.pixels().all(|(pixel, shade)| shade == 0.0 || !is_false(pixel)));
    assert!(ink.values.iter().sum::<f64>() > 400.0);
}

#[test]
fn curves_along_the_edges_of_pixels_leave_no_doubt() {
    for row in ["sin(pi x)cos(y)<0", "sin(pi x)y=1e-30", "gamma(x)=gamma(y)"] {
        assert_eq!(doubt(&document(row, View::default(), false)), None, "{row}");
    }
}

#[test]
fn a_weierstrass_sum_reaches_its_extremes() {
    let ink = Ink::of(&document("y=sum(n,0,50,cos(3^n x)/2^n)", around(1.0, 0.0, 6.0), false), 240);
    let height = |x: f64| (0..12).map(|n| (3f64.powi(n) * x).cos() / 2f64.powi(n)).sum::<f64>();
    let curve: Vec<DVec2> = (-6000..=726_000)
        .map(|step| ink.chart.point(DVec2::splat(f64::from(step) / 3000.0)).x)
        .map(|x| ink.chart.pixel(DVec2::new(x, height(x))))
        .collect();
    for (pixel, shade) in ink.pixels() {
        let near = &curve[(pixel.x * 3000.0) as usize..][..12_000];
        // Only the rows that the curve comes near are worth measuring.
        let distance = if (near[6000].y - pixel.y).abs() > 30.0 {
            9.0
        } else {
            near.iter().map(|point| point.distance_squared(pixel)).fold(81.0, f64::min).sqrt()
        };
        assert!(
            (shade - (0.5 * LINE + 0.5 - distance).clamp(0.0, 1.0)).abs() < 0.3,
            "{shade} at {pixel}, {distance} away"
        );
    }
}

#[test]
fn copies_below_a_pixel_average_to_an_even_tone() {
    let share = |radius: f64, cell: f64| std::f64::consts::PI * radius * radius / cell;
    let sunflower =
        ("sunflower(disc((0,0),0.008),2000000,0.0125)", share(0.008, std::f64::consts::PI * 0.0125 * 0.0125));
    for (row, tone) in [("grid(disc((0,0),0.01),0.033,0.031)", share(0.01, 0.033 * 0.031)), sunflower] {
        let ink = Ink::of(&document(row, View::default(), true), 480);
        assert!(ink.values.iter().all(|ink| (ink - tone).abs() < 0.03), "{row}: {:?} for {tone}", &ink.values[..9]);
    }
}

#[test]
fn strict_edges_are_dashed() {
    let ink = |row: &str| Ink::of(&document(row, View::default(), false), 480).values.iter().sum::<f64>();
    let share = ink("x^2+y^2<25") / ink("x^2+y^2<=25");
    assert!((0.5..0.7).contains(&share), "{share}");
}
