//! Points of interest and fitted views.

use std::f64::consts::{E, FRAC_PI_2, PI, SQRT_2};

use glam::DVec2;
use zeroset::analysis::{Chart, Curve, Effort, FeatureKind, TIME_LIMIT, features, fit};
use zeroset::document::{Document, View};
use zeroset::render::Canvas;

use crate::support::{around, read};

const SIZE: DVec2 = DVec2::new(800.0, 600.0);

/// The first row's features of one kind must be exactly these, in two different views.
fn check(rows: &str, kind: &str, expected: &[[f64; 2]]) {
    for view in [around(0.0, 0.0, 32.0), around(0.3171, 0.2713, 33.7)] {
        let (scene, effort) = (read(&Document::of(rows.split(';'))), Effort::lasting(TIME_LIMIT));
        let canvas = Canvas::new(Chart::new(view, [false; 2], SIZE), SIZE, 1.0);
        let curves: Vec<Curve> = scene
            .rows
            .iter()
            .map(|row| Curve::new(row.id, &row.plots, 0, canvas.chart, canvas.setting(&effort)))
            .collect();
        let is_kind = |found: FeatureKind| format!("{found:?}").starts_with(kind);
        let found: Vec<DVec2> = features(scene.rows[0].id, &curves, &effort)
            .iter()
            .filter(|feature| is_kind(feature.kind))
            .map(|feature| feature.point)
            .collect();
        let tolerance = if kind == "Hole" { 1e-5 } else { 1e-10 };
        let is_found = |point: &[f64; 2]| found.iter().any(|other| other.distance((*point).into()) < tolerance);
        assert!(found.len() == expected.len() && expected.iter().all(is_found), "{rows}: {kind} {found:?}");
    }
}

#[test]
fn intersections() {
    check("x^2+y^2+6x-14y=-38;y=-2x+9", "Intersection", &[[-1.0, 11.0], [1.4, 6.2]]);
    check("y=-2x+9;x^2+y^2+6x-14y=-38", "Intersection", &[[-1.0, 11.0], [1.4, 6.2]]);
    check("(2cos t,2sin t);y=x", "Intersection", &[[SQRT_2, SQRT_2], [-SQRT_2, -SQRT_2]]);
    check("y=x;y=x", "Intersection", &[]);
    check("y=1/x;x=0", "Intersection", &[]);
    check("y=x {x>2};y=1", "Intersection", &[]);
}

#[test]
fn tangencies() {
    check("x^2+y^2=25;3x+4y=25", "Intersection", &[[3.0, 4.0]]);
    check("y=e^x;y=ex", "Intersection", &[[1.0, E]]);
    check("y=x^2;y=2x-1", "Intersection", &[[1.0, 1.0]]);
    check("x^2+y^2=25;(x-6)^2+(y-8)^2=25", "Intersection", &[[3.0, 4.0]]);
    check("y=x^2;y=2x-1.0001", "Intersection", &[]);
}

#[test]
fn roots_extrema_and_intercepts() {
    check("y=x^2-2", "Root", &[[SQRT_2, 0.0], [-SQRT_2, 0.0]]);
    check("y=sqrt(x+3)", "Root", &[[-3.0, 0.0]]);
    check("y=1/x", "Root", &[]);
    check("y=e^-x^2", "Root", &[]);
    check("y=e^-x^2", "Maximum", &[[0.0, 1.0]]);
    check("y=sin x {0<x<7}", "Maximum", &[[FRAC_PI_2, 1.0]]);
    check("y=x e^x {x>-9}", "Minimum", &[[-1.0, -1.0 / E]]);
    check("y=|x-pi|+1", "Minimum", &[[PI, 1.0]]);
    check("y=-x^3", "M", &[]);
    check("y=tan x", "M", &[]);
    check("(x-1)^2+(y-1)^2=5", "Intercept", &[[0.0, 3.0], [0.0, -1.0]]);
    check("(x-1)^2+(y-1)^2=4", "Maximum", &[[1.0, 3.0]]);
}

#[test]
fn holes_and_corners() {
    check("y=(x^2-1)/(x-1)", "Hole", &[[1.0, 2.0]]);
    check("y=sin(x-0.3)/(x-0.3)", "Hole", &[[0.3, 1.0]]);
    check("y=1/(x-1)", "Hole", &[]);
    check(
        "x>=1 and y>=1 and x+2y<=11 and 3x+y<=18",
        "Corner",
        &[[1.0, 1.0], [17.0 / 3.0, 1.0], [5.0, 3.0], [1.0, 5.0]],
    );
}

#[test]
fn fitting_frames_what_has_an_end() {
    let fitted = |row: &str| fit(read(&Document::of([row])).rows[0].plots.iter(), View::default(), [false; 2], SIZE);
    for (row, centre, width) in [
        ("(x-300)^2+(y+40)^2=4", [300.0, -40.0], 4.0),
        ("x^2+y^2<1e-8", [0.0; 2], 2e-4),
        ("(50+cos t,sin t)", [50.0, 0.0], 2.0),
    ] {
        let view = fitted(row).unwrap();
        assert!(
            view.centre().distance(centre.into()) < 0.1 * width && (1.0..1.6).contains(&(view.size().x / width)),
            "{row}: {view:?}"
        );
    }
    let wave = fitted("y=500+0.1sin x").unwrap();
    assert!(wave.y[0] < 499.9 && wave.y[1] > 500.1 && wave.size().y < 0.3, "{wave:?}");
    assert_eq!(fitted("y<x"), None);
}
