//! The window with no pointer at all.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, Rect};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::driver::Window;

impl Window {
    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// The name, role and place of the widget that has the keyboard.
    fn focused(&self) -> (String, Role, Rect) {
        let node =
            self.0.query_by(|node| node.is_focused() && node.role() != Role::Window).expect("nothing has the keyboard");
        (node.accesskit_node().label().expect("a stop has a name"), node.accesskit_node().role(), node.rect())
    }

    fn tab_to(&mut self, name: &str) {
        let arrives = (0..80).any(|_| {
            self.key(Key::Tab);
            self.focused().0 == name
        });
        assert!(arrives, "Tab never reaches {name}");
    }

    fn enter(&mut self, name: &str) {
        self.tab_to(name);
        self.key(Key::Enter);
    }

    /// Goes once round, and checks that the picture shows each stop: a ring beside it, or a caret within.
    fn tour(&mut self, modifiers: Modifiers) -> Vec<String> {
        let mut stops = Vec::new();
        loop {
            self.press(modifiers, Key::Tab);
            let (name, role, rect) = self.focused();
            if stops.contains(&name) {
                assert_eq!(name, stops[0], "Tab is trapped after {stops:?}");
                return stops;
            }
            let picture = self.0.render().unwrap();
            let is_accent = |x: f32| {
                let pixel = picture.get_pixel_checked(x as u32, rect.center().y as u32);
                pixel.is_some_and(|pixel| pixel[2] > 200 && pixel[0] < 150)
            };
            let reach = if role == Role::TextInput { rect.right() } else { rect.left() - 1.0 };
            assert!((rect.left() as i32 - 3..=reach as i32).any(|x| is_accent(x as f32)), "{name} shows no focus");
            stops.push(name);
        }
    }
}

fn assert_has(stops: &[String], names: &[&str]) {
    names.iter().for_each(|name| assert!(stops.iter().any(|stop| stop == name), "no {name} in {stops:?}"));
}

#[test]
fn tab_goes_round_the_whole_window_both_ways_and_every_stop_shows() {
    let mut window = Window::typed(&["a=2", "y=b x", "P=(1,2)", "y=1", "y=2", "y=3", "y=4", "y=5", "y=6"]);
    window.0.set_size(egui::vec2(800.0, 500.0));
    let stops = window.tour(Modifiers::NONE);
    let row = ["Play row 1", "Row 1", "Slider a", "Step of a", "Add slider b", "Delete row 2", "Style row 9"];
    assert_has(&stops, &row);
    assert_has(&stops, &["Menu", "Insert", "Symbols", "Graph", "Handle 1 of row 3", "Axes and grid", "Home view"]);
    assert!(stops.join(" ").contains("Menu Undo Examples Export Help"), "{stops:?}");
    assert_has(&window.tour(Modifiers::SHIFT), &["Menu", "Row 1", "Row 9", "Graph"]);
}

#[test]
fn dialogs_take_the_keyboard_keep_it_and_give_it_back() {
    let mut window = Window::typed(&["y=x"]);
    window.0.set_size(egui::vec2(800.0, 500.0));
    for (modifiers, key, first, count) in [
        (Modifiers::COMMAND, Key::E, "Save picture…", 14),
        (Modifiers::COMMAND, Key::N, "Save", 3),
        (Modifiers::NONE, Key::F2, "Venn diagram", 13),
    ] {
        window.press(modifiers, key);
        assert_eq!(window.focused().0, first);
        assert_eq!([Modifiers::NONE, Modifiers::SHIFT].map(|way| window.tour(way).len()), [count; 2]);
        window.key(Key::Escape);
        assert_eq!(window.focused().0, "Row 1");
    }
    window.key(Key::F1);
    window.key(Key::Escape);
    window.send(Event::Text("+1".into()));
    assert_eq!(window.rows(), ["y=x+1"]);
}

#[test]
fn menus_close_when_they_are_used_or_left() {
    let mut window = Window::typed(&["y=x"]);
    window.enter("Style row 1");
    window.enter("Green");
    window.tab_to("Width value");
    window.send(Event::Text("4".into()));
    window.key(Key::Enter);
    assert!(window.focused().0 == "Width value" && window.document().rows[0].style.width == 4.0);
    window.key(Key::Escape);
    assert!(window.focused().0 == "Style row 1" && !window.says("Green"));

    window.enter("Axes and grid");
    window.enter("Polar");
    window.tab_to("Zoom in");
    assert!(window.document().axes.grid == zeroset::document::Grid::Polar && !window.says("Polar"));

    window.click("Axes and grid");
    window.key(Key::Tab);
    assert_eq!(window.focused().0, "x from");
    window.key(Key::Escape);

    window.enter("Insert");
    window.key(Key::ArrowDown);
    window.key(Key::Enter);
    assert!(window.rows()[1].starts_with("A: disc") && window.focused().0 == "Insert" && !window.says("Polygon"));

    window.enter("Menu");
    [Key::ArrowUp, Key::ArrowUp, Key::ArrowRight, Key::ArrowUp, Key::Enter].into_iter().for_each(|key| window.key(key));
    assert!(window.0.ctx.theme() == egui::Theme::Dark && window.focused().0 == "Menu" && !window.says("Quit"));
}

#[test]
fn sliders_shapes_and_streamlines_need_no_pointer() {
    let mut window = Window::typed(&["y<a"]);
    window.enter("Add slider a");
    window.tab_to("Slider a");
    window.key(Key::ArrowRight);
    assert_eq!(window.rows(), ["y<a", "a = 1.1"]);

    let mut window = Window::typed(&["x>0", "y>0"]);
    window.press(Modifiers::SHIFT, Key::ArrowUp);
    window.press(Modifiers::COMMAND, Key::G);
    window.enter("XOR");
    assert!(window.rows()[2] == "A xor B" && window.focused().0 == "Graph");

    let mut window = Window::typed(&["(-y,x)"]);
    window.press(Modifiers::COMMAND, Key::G);
    window.key(Key::ArrowRight);
    window.key(Key::Enter);
    let (seeds, middle) = (&window.document().rows[0].streamlines, window.document().view.centre());
    assert!(seeds.len() == 1 && middle.x > 0.5 && middle.distance(seeds[0].into()) < 1e-6, "{seeds:?}");
}
