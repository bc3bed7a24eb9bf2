//! The search on the GPU, which these tests turn on for any adapter and any number of tiles.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use zeroset::document::{Document, View};
use zeroset::render::{Compile, Picture, Studio};

use crate::support::{EVERY_OP, GPU, LINE, around, cases, document, pixels, random_expression, sized_picture};

const SIZE: IVec2 = IVec2::new(200, 150);

fn studio(least_crowd: Option<usize>) -> Studio {
    let mut studio = Studio::new(GPU.clone(), if least_crowd.is_some() { Compile::Now } else { Compile::Never });
    studio.least_crowd = least_crowd;
    studio
}

/// The centres of the pixels.
fn places() -> impl Iterator<Item = DVec2> {
    (0..SIZE.element_product()).map(|index| IVec2::new(index % SIZE.x, index / SIZE.x).as_dvec2() + 0.5)
}

fn opacities(picture: &Picture) -> Vec<f64> {
    pixels(picture).chunks(4).map(|pixel| f64::from(pixel[3]) / 255.0).collect()
}

/// The opacities, and whether the GPU found any of them.
fn drawn(document: &Document, least_crowd: Option<usize>) -> (Vec<f64>, bool) {
    let picture = sized_picture(&mut studio(least_crowd), document, SIZE.as_dvec2());
    (opacities(&picture), picture.rows.iter().any(|(_, drawing)| drawing.found_quads() > 0))
}

/// Panics if a pixel is far from the CPU's. Returns whether the GPU found any.
fn agrees(document: &Document) -> bool {
    let ((on_gpu, was_used), (on_cpu, _)) = (drawn(document, Some(0)), drawn(document, None));
    let errors: Vec<f64> = on_gpu.iter().zip(on_cpu).map(|(a, b)| (a - b).abs()).collect();
    let (worst, mean) = (errors.iter().copied().fold(0.0, f64::max), errors.iter().sum::<f64>() / errors.len() as f64);
    let (row, view) = (&document.rows.last().unwrap().text, document.view);
    assert!(worst < 0.6 && mean < 0.05, "{row} in {view:?}: worst {worst}, mean {mean}");
    was_used
}

#[test]
fn rings_are_where_they_should_be_at_any_spacing_and_width() {
    for (centre, width) in [(0.0, LINE), (30.0, 1.0), (30.0, 6.0), (45.0, LINE)] {
        let mut document = document("sin(x^2+y^2)=0", around(centre, 0.3, 5.0), false);
        Arc::make_mut(&mut document.rows[0]).style.width = width;
        let picture = sized_picture(&mut studio(Some(0)), &document, SIZE.as_dvec2());
        assert!(picture.rows[0].1.found_quads() > 0 || width > LINE);
        for (pixel, ink) in places().zip(opacities(&picture)) {
            let (radius, pi) = (picture.canvas.chart.point(pixel).length(), std::f64::consts::PI);
            let ring = (radius * radius / pi).floor();
            let gap = (radius - (ring * pi).sqrt()).min(((ring + 1.0) * pi).sqrt() - radius);
            let expected = (0.5 * width + 0.5 - gap / picture.canvas.chart.step().x).clamp(0.0, 1.0);
            assert!((ink - expected).abs() < 0.12, "{ink} for {expected} at {pixel}, {centre} out, {width} wide");
        }
    }
}

#[test]
fn thin_loops_end_at_their_tips() {
    for pace in [11.0, 37.0, 86.0] {
        let document = document(&format!("sin({pace}x)=1-y/5-y^3/900"), around(0.123, 0.0, 3.0), false);
        let picture = sized_picture(&mut studio(Some(0)), &document, SIZE.as_dvec2());
        assert!(picture.rows[0].1.found_quads() > 0);
        let (chart, period) = (picture.canvas.chart, std::f64::consts::TAU / pace);
        // Below the middle, the nearest solution is the tip at a crest.
        for (pixel, ink) in places().zip(opacities(&picture)).filter(|(pixel, _)| pixel.y > 76.0) {
            let crest = ((chart.point(pixel).x / period - 0.25).round() + 0.25) * period;
            let expected = (0.5 * LINE + 0.5 - chart.pixel(DVec2::new(crest, 0.0)).distance(pixel)).clamp(0.0, 1.0);
            assert!((ink - expected).abs() < 0.25, "{ink} for {expected} at {pixel}, pace {pace}");
        }
    }
}

#[test]
fn what_f32_cannot_decide_goes_to_the_cpu() {
    let view = around(9.0, 7.0, 3.0);
    for row in ["sin(xy)=1.00000001", "sin(xy)=-1.00000001", "sin(4x)+cos(5y)+2.0000001=0"] {
        assert!(drawn(&document(row, view, false), Some(0)).0.iter().all(|&ink| ink == 0.0), "{row}");
    }
    for row in ["sin(xy)=1", "sin(xy)=0.99999999", "sin(4x)+cos(5y)+2=0", "sin(xy)^2+cos(xy)^2=1"] {
        agrees(&document(row, view, false));
    }
    // The curves cross at small angles, or only just fail to.
    for row in ["sin(x^2+y^2)=cos(xy)", "sin(x^2+y^2)=cos(xy)+0.00002", "sin(xy)=1+(x-9)/1e5"] {
        agrees(&document(row, around(9.0, 9.0, 2.0), false));
    }
}

#[test]
fn bands_have_the_edges_that_their_waves_reach() {
    let foam = "exp(sin(x)+cos(y))=sin(exp(x+y))";
    for (row, view) in [
        (foam, around(4.8, 0.2, 2.0)),
        (foam, around(11.0, 0.3, 8.0)),
        ("sin(1e6x)=x^2+y^2-2", around(0.1, 0.2, 6.0)),
        ("y/2<=cos(400x)", around(0.1, 0.2, 7.0)),
    ] {
        assert!(agrees(&document(row, view, false)), "{row}");
    }
    // No crest falls in the thin strip where one would reach zero.
    let missed = document("sin(1000y)=1+y^2-1e-7", around(0.0, 0.01, 9.0), false);
    assert!(drawn(&missed, Some(0)).0.iter().all(|&ink| ink == 0.0));
}

#[test]
fn two_fast_waves_are_solid_only_where_every_pixel_has_a_zero() {
    for (row, view) in
        [("sin(x^2+y^2)=cos(xy)", around(20.0, 10.0, 40.0)), ("sin(900x)+sin(700y+x^2)=x", around(1.0, 0.0, 5.0))]
    {
        assert!(agrees(&document(row, view, false)), "{row}");
    }
}

#[test]
fn a_tile_that_is_handed_back_gets_the_ink_that_reaches_in_from_all_sides() {
    // Touching zeros run across the picture and out of it, among plain ones.
    for shift in [0.0, 0.31, 0.77] {
        assert!(agrees(&document("(sin(x+2y)+1)sin(9x-7y)+1e-12=1e-12cos(0x)", around(shift, 0.2, 9.0), false)));
    }
}

#[test]
fn regions_are_filled_and_dashed_as_on_the_cpu() {
    for row in ["sin(x^2+y^2)<cos(xy)", "sin(xy)>=cos(x)+sin(y)"] {
        assert!(agrees(&document(row, around(3.0, 2.0, 9.0), true)), "{row}");
    }
    for row in ["sin(9x+y^2/3)<0.3", "cos(x^2/4+7y)>=0.2"] {
        assert!(agrees(&Document { view: around(0.4, 0.1, 6.0), ..Document::of([row]) }), "{row}");
    }
}

#[test]
fn every_op_is_searched_as_on_the_cpu() {
    let is_left = |text: &&str| !agrees(&document(&format!("sin(5({text})+9y)=0.3"), around(1.7, 1.3, 2.4), false));
    // A modulus that varies has no Taylor bounds.
    assert_eq!(EVERY_OP.split(' ').chain(["mod(x+y,9)"]).filter(is_left).collect::<Vec<_>>(), ["mod(x,y+4)"]);
}

#[test]
fn random_waves_are_searched_as_on_the_cpu() {
    let is_used = |seed: &u64| {
        let mut rng = fastrand::Rng::with_seed(*seed);
        let [phase, level] = [2, 2].map(|depth| random_expression(&mut rng, depth));
        let (pace, is_region) = (10f64.powf(2.5 * rng.f64()), rng.u8(0..4) == 0);
        let row = format!("sin({pace:.1}({phase}+x/3)){}({level})/2", if is_region { "<" } else { "=" });
        agrees(&document(&row, around(4.0 * rng.f64() - 2.0, 4.0 * rng.f64() - 2.0, 1.0 + 4.0 * rng.f64()), is_region))
    };
    assert!(cases(16).filter(is_used).count() >= 8);
}

#[test]
fn a_kept_row_is_not_drawn_over_by_later_searches() {
    let mut document =
        Document { view: View::around(DVec2::ZERO, DVec2::splat(12.0), 1.0), ..Document::of(["sin(xy)=0.5", "y=x"]) };
    let mut kept = studio(Some(0));
    for level in ["0.1", "0.4", "-0.3", "0.8"] {
        document.rows[1] = document.rows[1].with_text(format!("cos(x^2-y)={level}")).into();
        let [again, afresh] =
            [&mut kept, &mut studio(Some(0))].map(|studio| pixels(&sized_picture(studio, &document, SIZE.as_dvec2())));
        assert!(again == afresh, "at {level}");
    }
}
