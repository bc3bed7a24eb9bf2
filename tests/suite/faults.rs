//! Graphics devices that are lost, run out of memory or refuse their work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use eframe::egui_wgpu::{CallbackResources, CallbackTrait, ScreenDescriptor};
use egui::{Event, Key, Modifiers};
use zeroset::document::Document;
use zeroset::figure::{Easel, Plots};
use zeroset::render::{Compile, Studio, Target};

use crate::driver::Window;
use crate::support::{GPU, picture, pixels};

const PAUSED: &str = "drawing is paused";

fn lose_device(window: &Window) {
    window.1.destroy();
    _ = window.1.poll(wgpu::PollType::wait_indefinitely());
}

/// The data folder as a program that died just now would leave it, with no time to tidy up.
fn remains(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    std::fs::create_dir(copy.path().join("unsaved")).unwrap();
    for name in ["unsaved/1.toml", "device-fault"] {
        std::fs::copy(folder.join(name), copy.path().join(name)).unwrap();
    }
    copy
}

#[test]
fn a_lost_device_costs_no_keystroke_and_the_next_start_asks_before_drawing() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(Some(folder.path()), None);
    window.send(Event::Text("y<".into()));
    window.send(Event::Text("-1".into()));
    lose_device(&window);
    let at_the_loss = remains(folder.path());
    window.0.event(Event::Text("+1".into()));
    window.0.step();
    let a_key_later = remains(folder.path());
    assert!(catch_unwind(AssertUnwindSafe(move || window.0.render())).is_err(), "the window now survives a loss");

    for (folder, text) in [(at_the_loss, "y<-1"), (a_key_later, "y<-1+1"), (folder, "y<-1+1")] {
        let mut window = Window::open(Some(folder.path()), None);
        assert!(window.rows() == [text] && window.says(PAUSED) && !window.is_inked(3.3, -3.3));
        window.click("Draw anyway");
        assert!(window.is_inked(3.3, -3.3));
        drop(window);
        assert!(Window::open(Some(folder.path()), None).is_inked(3.3, -3.3));
    }
}

#[test]
fn only_the_document_that_failed_is_held_back_however_late_it_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    let [guilty, innocent] = [("a.zeroset", "y<0"), ("b.zeroset", "y<1")].map(|(name, row)| {
        Document::of([row]).save(&folder.path().join(name)).unwrap();
        folder.path().join(name)
    });
    lose_device(&Window::open(Some(folder.path()), Some(&guilty)));
    assert!(Window::open(Some(folder.path()), Some(&innocent)).is_inked(3.3, -3.3));

    let mut window = Window::open(Some(folder.path()), None);
    assert!(!window.says(PAUSED));
    ["Menu", "Open recent", "a.zeroset"].into_iter().for_each(|name| window.click(name));
    assert!(window.says(PAUSED) && !window.is_inked(3.3, -3.3));
    window.press(Modifiers::COMMAND, Key::N);
    window.send(Event::Text("y<2".into()));
    assert!(window.is_inked(3.3, -3.3));
}

#[test]
fn a_refused_allocation_pauses_drawing_and_the_window_lives_on() {
    let folder = tempfile::tempdir().unwrap();
    // Too small for the texture that holds a picture's tiles.
    let mut window = Window::limited(Some(folder.path()), None, |limits| limits.max_texture_dimension_2d = 4096);
    window.0.event(Event::Text("y<0".into()));
    window.settle();
    window.0.render().unwrap();
    window.send(Event::Text("+1".into()));
    let paper = window.at(3.3, -3.3);
    assert_eq!(window.0.render().unwrap().get_pixel(paper.x as u32, paper.y as u32).0, [255; 4]);
    assert!(window.says(PAUSED));
    drop(window);
    let window = Window::open(Some(folder.path()), None);
    assert!(window.rows() == ["y<0+1"] && window.says(PAUSED));
}

#[test]
fn exhausted_memory_saves_the_work_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(Some(folder.path()), None);
    window.send(Event::Text("y<".into()));
    window.send(Event::Text("0".into()));
    // Within every limit, but a quarter of a terabyte.
    let exhaust = |device: &wgpu::Device| {
        device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 8192, height: 8192, depth_or_array_layers: 256 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    };
    let scope = window.1.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    exhaust(&window.1);
    assert!(pollster::block_on(scope.pop()).is_some());
    exhaust(&window.1);

    let left = remains(folder.path());
    let again = Window::open(Some(left.path()), None);
    assert!(again.rows() == ["y<0"] && again.says(PAUSED));
    window.settle();
    window.click("Draw anyway");
    assert!(window.is_inked(3.3, -3.3));
}

#[test]
fn a_refused_shader_is_an_error_on_its_row_and_the_processor_draws_it() {
    // Enough for egui and for baked tiles, but not for generated shaders.
    let mut window = Window::limited(None, None, |limits| limits.max_inter_stage_shader_variables = 3);
    window.send(Event::Text("sin(x)cos(y)".into()));
    // Shaders compile in the background, and the first picture after that tells.
    let is_told = (0..2000).any(|step| {
        window.press(Modifiers::COMMAND, [Key::Plus, Key::Num0][step % 2]);
        window.says("refused this row’s shader")
    });
    assert!(is_told && window.is_inked(1.5, 0.1) && !window.says(PAUSED));
}

#[test]
fn a_picture_is_whole_after_a_frame_that_the_window_drops() {
    let picture = picture(&mut Studio::new(GPU.clone(), Compile::Never), &Document::of(["y=x"]));
    let (expected, canvas, size) = (pixels(&picture), picture.canvas, picture.canvas.size.as_uvec2().into());
    let plots = Plots { easel: Easel::new(GPU.clone()), picture: picture.into(), dark: false, canvas };
    let prepared = || {
        let (mut encoder, screen) = (GPU.encoder(), ScreenDescriptor { size_in_pixels: size, pixels_per_point: 1.0 });
        plots.prepare(&GPU.device, &GPU.queue, &screen, &mut encoder, &mut CallbackResources::default());
        encoder
    };
    drop(prepared());

    let (target, all, mut drawn) = (Target::new(&GPU, size), egui::Rect::EVERYTHING, Vec::new());
    let info = egui::PaintCallbackInfo { viewport: all, clip_rect: all, pixels_per_point: 1.0, screen_size_px: size };
    target.draw(&GPU, prepared(), |pass| plots.paint(info, pass, &CallbackResources::default()));
    target.read(&GPU, |_, row| drawn.extend_from_slice(row)).unwrap();
    assert!(expected.iter().any(|&byte| byte > 0) && drawn == expected);
}
