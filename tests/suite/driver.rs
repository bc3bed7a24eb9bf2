//! The whole window, driven through its accessible names.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui_wgpu::WgpuSetupCreateNew;
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::DVec2;
use zeroset::document::Document;
use zeroset::ui::App;

pub struct Window(pub Harness<'static, App>, pub wgpu::Device);

impl Window {
    pub fn open(folder: Option<&Path>, file: Option<&Path>) -> Self {
        Self::limited(folder, file, |_| {})
    }

    /// On a device of its own, with its limits changed.
    pub fn limited(folder: Option<&Path>, file: Option<&Path>, change: fn(&mut wgpu::Limits)) -> Self {
        let device_descriptor = Arc::new(move |adapter: &wgpu::Adapter| {
            let mut descriptor = zeroset::render::device_descriptor(adapter);
            change(&mut descriptor.required_limits);
            descriptor
        });
        let setup = WgpuSetupCreateNew { device_descriptor, ..WgpuSetupCreateNew::without_display_handle() };
        let builder = Harness::builder()
            .with_size([1100.0, 700.0])
            .with_step_dt(0.05)
            .with_theme(egui::Theme::Light)
            .allow_missing_glyphs();
        let mut device = None;
        let harness = builder.wgpu_setup(setup.into()).build_eframe(|creation| {
            device = creation.wgpu_render_state.as_ref().map(|render| render.device.clone());
            App::new(creation, folder.map(Path::to_owned), file.map(Path::to_owned))
        });
        let mut window = Self(harness, device.unwrap());
        window.settle();
        window
    }

    pub fn typed(rows: &[&str]) -> Self {
        let mut window = Self::open(None, None);
        for (index, row) in rows.iter().enumerate() {
            if index > 0 {
                window.press(Modifiers::NONE, Key::Enter);
            }
            window.send(Event::Text((*row).into()));
        }
        window
    }

    /// Steps until the other threads have nothing left to say.
    pub fn settle(&mut self) {
        let mut calm = 0;
        while calm < 4 {
            // The window's clock stands still meanwhile, so that a slow machine sees the same.
            self.0.input_mut().time = Some(self.0.ctx.input(|input| input.time) + if calm > 0 { 0.05 } else { 1e-6 });
            self.0.step();
            self.0.input_mut().time = None;
            calm = if self.0.state().is_busy() { 0 } else { calm + 1 };
            std::thread::sleep(Duration::from_millis(u64::from(calm == 0)));
        }
    }

    pub fn send(&mut self, event: Event) {
        self.0.event(event);
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn click(&mut self, name: &str) {
        self.0.get_by_label(name).click();
        self.settle();
    }

    pub fn fill(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn at(&self, x: f64, y: f64) -> Pos2 {
        let rect = self.0.get_by_label("Graph").rect();
        let frame = zeroset::figure::Frame {
            rect,
            view: self.document().view.fitted(zeroset::figure::size_of(rect)),
            log: self.document().axes.log(),
        };
        frame.sighted(DVec2::new(x, y)).unwrap()
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) {
        let button =
            |pos: Pos2, pressed: bool| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        for event in [
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(from.lerp(to, 0.5)),
            Event::PointerMoved(to),
            button(to, false),
        ] {
            self.0.event_modifiers(event, modifiers);
        }
        self.settle();
    }

    pub fn click_at(&mut self, x: f64, y: f64, modifiers: Modifiers) {
        self.drag(self.at(x, y), self.at(x, y), modifiers);
    }

    pub fn hover(&mut self, x: f64, y: f64) {
        self.send(Event::PointerMoved(self.at(x, y)));
    }

    pub fn is_inked(&mut self, x: f64, y: f64) -> bool {
        let place = self.at(x, y);
        let [red, _, blue, _] = self.0.render().unwrap().get_pixel(place.x as u32, place.y as u32).0;
        red.abs_diff(blue) > 25
    }

    pub fn document(&self) -> &Document {
        self.0.state().document()
    }

    pub fn rows(&self) -> Vec<&str> {
        self.document().rows.iter().map(|row| row.text.as_str()).collect()
    }

    pub fn says(&self, words: &str) -> bool {
        self.0.query_all_by_label_contains(words).next().is_some()
    }
}
