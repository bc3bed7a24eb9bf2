//! What menus, buttons and keys can ask for, each with its name and shortcut.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::state::State;
use super::widgets::{icon_button, menu_entry};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    SaveAs,
    Save,
    Export,
    CopyPicture,
    Redo,
    Undo,
    AddRow,
    ZoomIn,
    ZoomOut,
    Home,
    Fit,
    FocusGraph,
    FocusRows,
    Gallery,
    Help,
    Quit,
}

const PLAIN: Modifiers = Modifiers::COMMAND;
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A command's first entry is the one shown. Shifted keys come before their plain twins.
pub const KEYS: &[(Command, &str, Modifiers, Key)] = &[
    (Command::New, "New", PLAIN, Key::N),
    (Command::Open, "Open…", PLAIN, Key::O),
    (Command::SaveAs, "Save as…", SHIFTED, Key::S),
    (Command::Save, "Save", PLAIN, Key::S),
    (Command::CopyPicture, "Copy picture", SHIFTED, Key::E),
    (Command::Export, "Export…", PLAIN, Key::E),
    (Command::Redo, "Redo", SHIFTED, Key::Z),
    (Command::Redo, "", PLAIN, Key::Y),
    (Command::Undo, "Undo", PLAIN, Key::Z),
    (Command::AddRow, "Add row", PLAIN, Key::Enter),
    (Command::ZoomIn, "Zoom in", PLAIN, Key::Plus),
    (Command::ZoomIn, "", PLAIN, Key::Equals),
    (Command::ZoomOut, "Zoom out", PLAIN, Key::Minus),
    (Command::Home, "Home view", PLAIN, Key::Num0),
    (Command::Fit, "Fit view", PLAIN, Key::Num9),
    (Command::FocusGraph, "Go to the graph", PLAIN, Key::G),
    (Command::FocusRows, "Go to the rows", PLAIN, Key::L),
    (Command::Gallery, "Examples", Modifiers::NONE, Key::F2),
    (Command::Help, "Help", Modifiers::NONE, Key::F1),
    (Command::Quit, "Quit", PLAIN, Key::Q),
];

impl Command {
    pub fn pressed(context: &egui::Context) -> Vec<Self> {
        let presses = |&(command, _, modifiers, key): &(Self, &str, Modifiers, Key)| {
            std::iter::repeat_n(command, context.input_mut(|input| input.count_and_consume_key(modifiers, key)))
        };
        KEYS.iter().flat_map(presses).collect()
    }

    /// The name, and the keys as this system writes them.
    pub fn described(self, context: &egui::Context) -> (&'static str, String) {
        let entry = KEYS.iter().find(|entry| entry.0 == self);
        entry.map_or(("", String::new()), |&(_, name, modifiers, key)| {
            (
                name,
                context
                    .format_shortcut(&KeyboardShortcut::new(modifiers, key))
                    .replace("Plus", "+")
                    .replace("Minus", "−"),
            )
        })
    }

    pub fn menu_item(self, ui: &mut Ui, state: &mut State) {
        let (name, keys) = self.described(ui.ctx());
        state.commands.extend(
            menu_entry(ui, Button::new(name).shortcut_text(keys)).accessible_name(name).clicked().then_some(self),
        );
    }

    pub fn icon_button(self, ui: &mut Ui, icon: &str, state: &mut State) {
        let (name, keys) = self.described(ui.ctx());
        state
            .commands
            .extend(icon_button(ui, icon, name).on_hover_text(format!("{name}   {keys}")).clicked().then_some(self));
    }
}
