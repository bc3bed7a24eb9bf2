//! The window. Widgets queue edits and commands, and `App` alone carries them out.

mod app;
mod autosave;
mod axes_menu;
mod chooser;
mod combine;
mod commands;
mod completion;
mod editor;
mod engine;
mod export_dialog;
mod files;
mod focus;
mod gallery;
mod glyphs;
mod graph;
mod heap;
mod help;
mod row;
mod rows;
mod sliders;
mod state;
mod storage;
mod style_menu;
mod theme;
mod toolbar;
mod trace;
mod typeset;
mod widgets;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};

pub use app::App;
pub use gallery::EXAMPLES;
pub use help::TOPICS;

use crate::render::{NoAdapter, device_descriptor};

pub fn wgpu_setup() -> WgpuSetup {
    WgpuSetupCreateNew {
        device_descriptor: Arc::new(device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    }
    .into()
}

pub fn run(file: Option<PathBuf>) -> Result<(), String> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default();
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_app_id("zeroset")
            .with_icon(icon)
            .with_inner_size([1240.0, 780.0])
            .with_min_inner_size([480.0, 320.0]),
        wgpu_options: WgpuConfiguration { wgpu_setup: wgpu_setup(), ..Default::default() },
        ..Default::default()
    };
    let folder = directories::ProjectDirs::from("", "", "zeroset").map(|folders| folders.data_local_dir().to_owned());
    let create = |creation: &eframe::CreationContext<'_>| {
        theme::follow_desktop(&creation.egui_ctx);
        Ok(Box::new(App::new(creation, folder, file)) as Box<dyn eframe::App>)
    };
    // eframe cannot replace a lost device, and panics in its next paint.
    let message = match catch_unwind(AssertUnwindSafe(|| eframe::run_native("zeroset", options, Box::new(create)))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(eframe::Error::Wgpu(error))) => NoAdapter(error.to_string()).to_string(),
        Ok(Err(other)) => return Err(format!("The window could not be opened: {other}")),
        Err(_) => "zeroset had to close. Start it again, and your unsaved work will be back.".into(),
    };
    // Someone who clicked a launcher sees no terminal.
    if !std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        rfd::MessageDialog::new()
            .set_level(rfd::MessageLevel::Error)
            .set_title("zeroset")
            .set_description(&message)
            .show();
    }
    Err(message)
}
