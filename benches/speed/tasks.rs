//! What a user waits for, at its usual size and at ten times that. The window is the real one, without a display.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::Event;
use egui_kittest::Harness;
use glam::DVec2;
use zeroset::analysis::{Chart, Curve, Effort, TIME_LIMIT, features};
use zeroset::document::Document;
use zeroset::export::{Export, Format, Options, Progress};
use zeroset::render::Canvas;
use zeroset::scene::Scene;
use zeroset::ui::{App, wgpu_setup};

use crate::frames::everyday_rows;
use crate::{median, milliseconds};

struct Window {
    harness: Harness<'static, App>,
    /// The time that each frame held the UI thread.
    frames: Vec<f64>,
}

impl Window {
    fn open(file: Option<PathBuf>) -> Self {
        let builder = Harness::builder()
            .with_size([1240.0, 780.0])
            .with_step_dt(1.0 / 60.0)
            .with_accessibility_check(false)
            .wgpu_setup(wgpu_setup());
        Self { harness: builder.build_eframe(|creation| App::new(creation, None, file)), frames: Vec::new() }
    }

    /// Sends the event, and runs frames until `is_done`.
    fn time(&mut self, event: Option<Event>, is_done: impl Fn(&App) -> bool) -> f64 {
        let start = Instant::now();
        event.into_iter().for_each(|event| self.harness.event(event));
        loop {
            self.frames.push(milliseconds(|| self.harness.step()));
            if is_done(self.harness.state()) {
                return start.elapsed().as_secs_f64() * 1e3;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Until the picture has been drawn and read back.
    fn time_picture(&mut self, event: Option<Event>) -> f64 {
        self.time(event, App::has_drawn) + milliseconds(|| drop(self.harness.render()))
    }

    fn settle(&mut self) -> f64 {
        (0..3).map(|_| self.time(None, |app| !app.is_busy())).sum()
    }
}

/// Follows every row, and finds where a line among them meets the others.
fn intersections(count: usize) -> f64 {
    let (document, size, effort) =
        (Document::of(everyday_rows(count)), DVec2::new(868.0, 736.0), Effort::lasting(TIME_LIMIT));
    let (scene, canvas) =
        (Scene::of(&document), Canvas::new(Chart::new(document.view.fitted(size), [false; 2], size), size, 1.0));
    milliseconds(|| {
        let curves: Vec<Curve> = scene
            .rows
            .iter()
            .map(|row| Curve::new(row.id, &row.plots, 0, canvas.chart, canvas.setting(&effort)))
            .collect();
        std::hint::black_box(features(scene.rows[2].id, &curves, &effort));
    })
}

fn report(task: &str, size: impl std::fmt::Display, time: f64) {
    println!("{task}\t{size}\t{time:.1}");
}

pub fn run() -> Result<(), Box<dyn Error>> {
    println!("task\tsize\tms");
    let start = Instant::now();
    let mut window = Window::open(None);
    window.time_picture(None);
    report("start-up", "-", start.elapsed().as_secs_f64() * 1e3);

    let mut keys = Vec::new();
    window.frames.clear();
    for row in ["x^2+y^2<=25 xor y>tan x", "y=x^3/9-2x", "x^2/9+xy+y^2/2=7"] {
        keys.extend(row.chars().map(|key| (window.time_picture(Some(Event::Text(key.into()))), window.settle()).0));
        window.harness.key_press(egui::Key::Enter);
        window.settle();
    }
    report("keystroke to picture, median", keys.len(), median(keys.iter().copied()));
    report("keystroke to picture, worst", keys.len(), keys.iter().copied().fold(0.0, f64::max));
    report("longest UI frame while typing", window.frames.len(), window.frames.iter().copied().fold(0.0, f64::max));

    window.time_picture(Some(Event::Text("sin(x^2+y^2)=cos(xy)".into())));
    window.settle();
    let (pos, button, modifiers) = (egui::pos2(700.0, 400.0), egui::PointerButton::Primary, egui::Modifiers::NONE);
    window.time(Some(Event::PointerMoved(pos)), |_| true);
    window.time(Some(Event::PointerButton { pos, button, pressed: true, modifiers }), |_| true);
    window.frames.clear();
    let steps = (1..=100u8)
        .map(|step| window.time(Some(Event::PointerMoved(pos + egui::vec2(f32::from(step), 9.0))), App::has_drawn));
    report("dragging ripples, move to picture", 100, median(steps));
    report("longest UI frame while dragging", window.frames.len(), window.frames.iter().copied().fold(0.0, f64::max));
    drop(window);

    let folder = tempfile::tempdir()?;
    for count in [50, 500, 5000] {
        let path = folder.path().join("rows.zeroset");
        Document::of(everyday_rows(count).into_iter().chain([String::new()])).save(&path)?;
        let start = Instant::now();
        let mut window = Window::open(Some(path));
        window.time_picture(None);
        report("start-up with rows", count, start.elapsed().as_secs_f64() * 1e3);
        window.settle();
        if count <= 500 {
            window.frames.clear();
            report("keystroke to picture among rows", count, window.time_picture(Some(Event::Text("y=x/2".into()))));
            window.settle();
            report("intersections with all rows", count, intersections(count));
            let hovers = (0..40u8).map(|step| {
                window.time(Some(Event::PointerMoved(egui::pos2(600.0 + 9.0 * f32::from(step), 400.0))), |_| true)
            });
            report("trace, one frame", count, median(hovers));
            report("longest UI frame among rows", count, window.frames.iter().copied().fold(0.0, f64::max));
        }
    }

    let document = Document::of(everyday_rows(12));
    let scene = Scene::of(&document);
    for (format, side) in
        [(Format::Png, 1.0), (Format::Png, 10f64.sqrt()), (Format::Svg, 1.0), (Format::Svg, 10f64.sqrt())]
    {
        let options = Options { size: (DVec2::new(1600.0, 1200.0) * side).round(), ..Options::default() };
        let export = Export { document: &document, scene: &scene, options, progress: &Progress::default() };
        let times =
            (0..3).map(|_| milliseconds(|| export.write(format, &mut std::io::sink()).expect("the export succeeds")));
        report(
            &format!("export {}", format.extension()),
            format!("{}x{}", options.size.x, options.size.y),
            median(times),
        );
    }
    Ok(())
}
