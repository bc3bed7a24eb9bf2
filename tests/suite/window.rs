//! The window's features, one at a time.

use std::time::Duration;

use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::DVec2;
use zeroset::document::{Document, View};

use crate::driver::Window;

#[test]
fn typing_draws_and_the_window_then_rests() {
    let mut window = Window::typed(&["x^2+y^2<=25 xor y>tan x"]);
    assert_eq!(
        [(0.3, -2.2), (0.3, 2.2), (0.3, 6.2), (0.3, -5.7)].map(|(x, y)| window.is_inked(x, y)),
        [true, false, true, false]
    );
    window.click("Hide row 1");
    assert!(!window.is_inked(0.3, -2.2));
    window.0.remove_cursor();
    window.0.run_steps(60);
    assert_eq!(window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay, Duration::MAX);
}

#[test]
fn keys_add_move_between_reorder_and_remove_rows() {
    let mut window = Window::typed(&["y=1", "y=2", ""]);
    window.press(Modifiers::NONE, Key::Backspace);
    window.press(Modifiers::NONE, Key::ArrowUp);
    window.send(Event::Text("0".into()));
    window.press(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(window.rows(), ["y=2", "y=10"]);
    let [first, second] = ["Row 1", "Row 2"].map(|name| window.0.get_by_label(name).rect());
    window.drag(second.left_center() - vec2(39.0, 0.0), first.left_top() - vec2(39.0, 8.0), Modifiers::NONE);
    assert_eq!(window.rows(), ["y=10", "y=2"]);
    window.click("Delete row 1");
    assert_eq!(window.rows(), ["y=2"]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.rows(), ["y=10", "y=2"]);
}

#[test]
fn an_error_waits_for_a_pause_and_spares_other_rows() {
    let mut window = Window::typed(&["y<0", "y=1,5x"]);
    assert!(!window.says("decimal point"));
    window.0.run_steps(25);
    assert!(window.says("decimal point") && window.is_inked(3.3, -3.3));
}

#[test]
fn tab_completes_a_name() {
    let mut window = Window::typed(&["y=smoo"]);
    assert!(window.says("smoothstep(from, to, x)"));
    window.press(Modifiers::NONE, Key::Tab);
    window.send(Event::Text("0,1,x)".into()));
    assert_eq!(window.rows(), ["y=smoothstep(0,1,x)"]);
}

#[test]
fn typing_goes_on_after_a_click_on_a_symbol_a_suggestion_or_a_dialog() {
    let mut window = Window::typed(&["y=2"]);
    window.click("Symbols");
    window.click("π");
    window.send(Event::Text("+ta".into()));
    window.click("tanh(x)");
    window.send(Event::Text("x)".into()));
    assert_eq!(window.rows(), ["y=2π+tanh(x)"]);
    window.press(Modifiers::COMMAND, Key::N);
    window.click("Don’t save");
    window.send(Event::Text("y=x".into()));
    assert_eq!(window.rows(), ["y=x"]);
}

#[test]
fn dragging_pans_and_the_wheel_zooms_about_the_pointer() {
    let mut window = Window::typed(&["y=x"]);
    window.drag(window.at(-4.0, 2.0), window.at(-1.0, 4.0), Modifiers::NONE);
    assert!(window.document().view.centre().distance(DVec2::new(-3.0, -2.0)) < 1e-3);
    let (place, width) = (window.at(2.0, 1.0), window.document().view.size().x);
    window.hover(2.0, 1.0);
    window.send(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, 7.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    window.send(Event::Zoom(2.0));
    assert!(window.document().view.size().x < 0.49 * width && window.at(2.0, 1.0).distance(place) < 0.01);
    window.click("Home view");
    assert_eq!(window.document().view, View::default());
}

#[test]
fn an_undefined_name_becomes_a_slider_that_drags_steps_and_plays() {
    let mut window = Window::typed(&["y<a"]);
    window.click("Add slider a");
    window.fill("Maximum of a", "2*3");
    let rail = window.0.get_by_label("Slider a").rect();
    window.drag(rail.center(), rail.right_center(), Modifiers::NONE);
    assert!(window.rows() == ["y<a", "a = 6"] && window.is_inked(1.3, 5.3));
    window.press(Modifiers::NONE, Key::ArrowLeft);
    assert_eq!(window.rows()[1], "a = 5.9");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.rows()[1], "a = 1");
    window.0.get_by_label("Play row 2").click();
    window.0.run_steps(12);
    assert!(window.rows()[1].starts_with("a = 2"), "{:?}", window.rows());
}

#[test]
fn a_point_made_of_sliders_can_be_dragged() {
    let mut window = Window::typed(&["a=1", "(a,a^2)", "P=(-3,-3)"]);
    window.drag(window.at(1.0, 1.0), window.at(2.0, -5.0), Modifiers::NONE);
    window.drag(window.at(-3.0, -3.0), window.at(-5.5, 4.0), Modifiers::NONE);
    assert_eq!(window.rows(), ["a=2", "(a,a^2)", "P=(-5.5,4)"]);
}

#[test]
fn tracing_shows_coordinates_slopes_and_holes() {
    let mut window = Window::typed(&["x^2+y^2=25", "y=(x^2-1)/(x-1)"]);
    window.hover(-2.5, -1.5);
    assert!(window.says("(−2.5, −1.5)"));
    window.hover(1.0, 2.0);
    assert!(window.says("(1, undefined)"));
    window.click_at(3.0, -4.0, Modifiers::NONE);
    window.press(Modifiers::NONE, Key::T);
    assert!(window.says("(3, −4)  slope 0.75"));
    window.press(Modifiers::NONE, Key::ArrowRight);
    (0..9).for_each(|_| window.press(Modifiers::NONE, Key::ArrowUp));
    assert!(window.says("Root  (5, 0)"));
}

#[test]
fn intersections_show_exactly_and_can_be_pinned() {
    let mut window = Window::typed(&["x^2+y^2=4", "y=x"]);
    window.hover(1.4, 1.4);
    assert!(window.says("Intersection  (√2, √2)"));
    window.click_at(1.4, 1.4, Modifiers::NONE);
    window.hover(6.0, -3.0);
    assert!(window.says("(√2, √2)"));
}

#[test]
fn pasted_latex_becomes_readable_rows() {
    let mut window = Window::open(None, None);
    window.send(Event::Paste("y=\\frac{a}{x}\r\na=2\r\n\r\nr=\\sin\\left(2\\theta\\right)\r\n".into()));
    assert_eq!(window.rows(), ["y=a/x", "a=2", "r=sin(2θ)"]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.rows(), [""]);
}

#[test]
fn shapes_combine_by_clicking_with_a_preview_and_follow_a_renaming() {
    let mut window = Window::typed(&["(x+2)^2+y^2<=16", "(x-2)^2+y^2<=16"]);
    window.click_at(-4.3, 1.3, Modifiers::NONE);
    window.click_at(4.3, 1.3, Modifiers::SHIFT);
    window.0.get_by_label("XOR").hover();
    window.settle();
    assert!(!window.is_inked(0.7, 1.3) && window.rows().len() == 2);
    window.click("Subtract");
    assert_eq!(window.rows(), ["A: (x+2)^2+y^2<=16", "B: (x-2)^2+y^2<=16", "A and not B"]);
    assert_eq!([-4.3, 0.7, 4.3].map(|x| window.is_inked(x, 1.3)), [true, false, false]);
    window.click("Row 2");
    window.press(Modifiers::NONE, Key::Home);
    window.press(Modifiers::NONE, Key::Delete);
    "Arc".chars().for_each(|letter| window.send(Event::Text(letter.into())));
    assert_eq!(window.rows()[2], "A and not Arc");
}

#[test]
fn an_inserted_disc_has_handles() {
    let mut window = Window::open(None, None);
    window.click("Insert");
    window.click("Disc");
    window.drag(window.at(2.0, 0.0), window.at(4.0, 1.0), Modifiers::NONE);
    window.drag(window.at(-1.0, 0.0), window.at(1.0, 2.0), Modifiers::NONE);
    assert_eq!(window.rows(), ["A: disc((1, 2), 5)"]);
}

#[test]
fn a_click_in_a_vector_field_adds_a_streamline() {
    let mut window = Window::typed(&["(-y,x)"]);
    window.click_at(3.0, 4.0, Modifiers::NONE);
    assert!(window.is_inked(-4.0, -3.0) && window.is_inked(-4.8, 1.4) && window.says("vector (−4, 3)"));
}

#[test]
fn axes_take_typed_bounds_and_a_logarithmic_scale() {
    let mut window = Window::typed(&["y=x^2"]);
    window.click("Axes and grid");
    window.click("x Log");
    window.fill("x to", "1000");
    assert!(window.document().axes.x.log && window.document().view.x[1] == 3.0);
}

#[test]
fn unsaved_work_comes_back_and_each_window_keeps_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let mut windows = [(); 2].map(|()| Window::open(Some(folder.path()), None));
    for (window, text) in windows.iter_mut().zip(["y=1", "y=("]) {
        window.send(Event::Text(text.into()));
    }
    drop(windows);
    let again = [(); 3].map(|()| Window::open(Some(folder.path()), None));
    let mut rows = again.each_ref().map(|window| window.rows().concat());
    rows.sort();
    assert_eq!(rows, ["", "y=(", "y=1"]);
}

#[test]
fn saving_asks_before_losing_anything() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zeroset");
    Document::of([""]).save(&path).unwrap();
    let mut window = Window::open(None, Some(&path));
    window.send(Event::Text("y=1".into()));
    window.press(Modifiers::COMMAND, Key::S);
    assert!(!window.says("Edited") && Document::open(&path).unwrap().rows[0].text == "y=1");

    Document::of(["y=9"]).save(&path).unwrap();
    window.send(Event::Text("2".into()));
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Cancel");
    assert_eq!(Document::open(&path).unwrap().rows[0].text, "y=9");

    drop(folder);
    window.press(Modifiers::COMMAND, Key::N);
    window.click("Save");
    assert!(window.says("could not be saved") && window.rows() == ["y=12"]);
}

#[test]
fn dialogs_and_the_row_being_typed_stay_inside_a_small_window() {
    let mut window = Window::typed(&["y=1", "y=2", "y=3", "y=4", "y=5", ""]);
    window.0.set_size(vec2(480.0, 320.0));
    window.send(Event::Text("y=a/x".into()));
    window.0.run_steps(20);
    let is_inside =
        |window: &Window, name| window.0.ctx.content_rect().contains_rect(window.0.get_by_label(name).rect());
    assert!(is_inside(&window, "Add slider a"));
    window.press(Modifiers::COMMAND, Key::E);
    assert!(["Close export", "APNG", "Save picture…"].into_iter().all(|name| is_inside(&window, name)));
}

#[test]
fn tiny_windows_and_resizing_during_an_export_are_harmless() {
    let mut window = Window::typed(&["x^2+y^2<25"]);
    window.click("Export");
    window.0.get_by_label("Copy to clipboard").click();
    window.0.step();
    for size in [vec2(1.0, 1.0), vec2(203.0, 47.0), vec2(1100.0, 700.0)] {
        window.0.set_size(size).step();
        window.0.render().unwrap();
    }
    window.settle();
    assert!(window.says("Copied the picture") && window.document().view == View::default());
}
