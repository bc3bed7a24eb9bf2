//! The bar along the top, and messages over the graph.

use egui::{Align2, Area, Button, Id, Popup, RadioButton, RichText, ThemePreference, Ui, vec2};

use super::autosave::Autosave;
use super::commands::Command;
use super::files::Files;
use super::state::{Opening, State};
use super::theme::{Tones, icon};
use super::widgets::{card, icon_button, menu_entry, tool_button};
use crate::document::History;
use crate::figure::bold_font;

pub fn show(ui: &mut Ui, history: &History, files: &mut Files, state: &mut State) {
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        Popup::menu(&icon_button(ui, icon::MENU, "Menu").on_hover_text("Menu")).show(|ui| menu(ui, files, state));
        // An area can stand at the right and yet be laid out from the left, which is the order that Tab takes.
        let area = Area::new(Id::unique("tools")).pivot(Align2::RIGHT_CENTER).fixed_pos(ui.max_rect().right_center());
        let tools = area.fade_in(false).show(ui.ctx(), |ui| ui.horizontal(|ui| tools(ui, history, state))).response;
        let between = ui.available_rect_before_wrap();
        let between = between.with_max_x(tools.rect.left().max(between.left()));
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(between));
        ui.add_space(6.0);
        ui.add(egui::Label::new(RichText::new(files.name()).font(bold_font(14.0))).truncate());
        if files.is_modified(history.document()) && ui.available_width() > 50.0 {
            ui.add_space(6.0);
            ui.label(RichText::new("Edited").weak().size(12.5));
        }
    });
}

fn tools(ui: &mut Ui, history: &History, state: &mut State) {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.add_enabled_ui(history.can_undo(), |ui| Command::Undo.icon_button(ui, icon::UNDO, state));
    ui.add_enabled_ui(history.can_redo(), |ui| Command::Redo.icon_button(ui, icon::REDO, state));
    ui.add_space(12.0);
    for (command, icon, name) in [
        (Command::Gallery, icon::GALLERY, "Examples"),
        (Command::Export, icon::EXPORT, "Export"),
        (Command::Help, icon::HELP, "Help"),
    ] {
        let keys = command.described(ui.ctx()).1;
        state.commands.extend(tool_button(ui, icon, name).on_hover_text(keys).clicked().then_some(command));
    }
}

fn menu(ui: &mut Ui, files: &mut Files, state: &mut State) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().button_padding.x = 8.0;
    [Command::New, Command::Open].into_iter().for_each(|command| command.menu_item(ui, state));
    ui.add_enabled_ui(!files.storage.recent().is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in files.storage.recent() {
                if menu_entry(ui, Button::new(path.file_name().unwrap_or_default().to_string_lossy()))
                    .on_hover_text(path.to_string_lossy())
                    .clicked()
                {
                    state.to_open = Some(Opening::File(path.clone()));
                }
            }
        })
    });
    for group in [[Command::Save, Command::SaveAs], [Command::Export, Command::CopyPicture]] {
        ui.separator();
        group.into_iter().for_each(|command| command.menu_item(ui, state));
    }
    ui.separator();
    ui.menu_button("Theme", |ui| {
        let chosen = ui.options(|options| options.theme_preference);
        for (theme, name) in [
            (ThemePreference::System, "As the system"),
            (ThemePreference::Light, "Light"),
            (ThemePreference::Dark, "Dark"),
        ] {
            if menu_entry(ui, RadioButton::new(chosen == theme, name)).clicked() {
                files.storage.set_theme(ui.ctx(), theme);
            }
        }
    });
    Command::Quit.menu_item(ui, state);
}

pub fn notices(ui: &Ui, autosave: &Autosave, state: &mut State) {
    let now = std::time::Instant::now();
    state.notice.take_if(|(_, end)| end.is_some_and(|end| end <= now));
    if state.notice.is_none() && !autosave.is_drawing_paused() {
        return;
    }
    let (graph, tones) = (ui.max_rect(), Tones::of(ui));
    Area::new(Id::unique("notice")).pivot(Align2::CENTER_TOP).fixed_pos(graph.center_top() + vec2(0.0, 12.0)).show(
        ui.ctx(),
        |ui| {
            card(ui).inner_margin(egui::Margin::symmetric(12, 6)).show(ui, |ui| {
                ui.horizontal(|ui| {
                    let text = |ui: &mut Ui, message: &str| {
                        let font = egui::TextStyle::Body.resolve(ui.style());
                        ui.label(ui.painter().layout(
                            message.into(),
                            font,
                            tones.text,
                            (graph.width() - 240.0).clamp(120.0, 460.0),
                        ));
                    };
                    match state.notice.clone().filter(|(_, end)| end.is_none() || !autosave.is_drawing_paused()) {
                        Some((message, Some(end))) => {
                            text(ui, &message);
                            ui.ctx().request_repaint_after(end - now);
                        }
                        Some((message, None)) => {
                            ui.colored_label(tones.error, icon::WARNING);
                            text(ui, &message);
                            state.notice.take_if(|_| icon_button(ui, icon::CLOSE, "Dismiss").clicked());
                        }
                        None => {
                            text(ui, "The graphics device failed on this document, so drawing is paused. Your rows are safe.");
                            if ui.button("Draw anyway").clicked() {
                                autosave.resume_drawing();
                            }
                        }
                    }
                });
            });
        },
    );
}
