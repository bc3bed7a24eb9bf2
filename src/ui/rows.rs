//! The panel of rows: its tools, the scrolling list, and the symbol palette.

use egui::text_edit::TextEditState;
use egui::{Button, Panel, Popup, RichText, ScrollArea, Sense, Stroke, Ui, vec2};
use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::Command;
use super::editor::{Editor, field_id};
use super::state::{Shown, State};
use super::theme::{Tones, icon};
use super::widgets::{icon_button, menu_entry, select, tool_button};
use super::{focus, row};
use crate::analysis::round_step;
use crate::document::{Edit, RowId};
use crate::syntax::{self, rounded_text};

const STARTERS: [&str; 5] =
    ["y = sin x", "x^2 + y^2 <= 25 xor y > tan x", "sin(x^2 + y^2) = cos(xy)", "r = 6cos(4θ)", "sin(x)cos(y)"];

/// What each key shows and what it types.
const SYMBOLS: [(&str, &str); 21] = [
    ("π", "π"),
    ("θ", "θ"),
    ("x²", "^2"),
    ("xⁿ", "^"),
    ("√", "sqrt("),
    ("|x|", "abs("),
    ("°", "°"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∑", "sum(n, 1, 10, "),
    ("∏", "prod(n, 1, 10, "),
    ("∫", "int(t, 0, x, "),
    ("d/dx", "d/dx "),
    ("and", " and "),
    ("or", " or "),
    ("xor", " xor "),
    ("not", " not "),
    ("{", " {"),
    ("}", "}"),
    ("∞", "∞"),
];

#[derive(Default)]
pub struct Rows {
    editor: Editor,
    /// As last drawn, so that rows out of sight need no layout.
    heights: FxHashMap<RowId, f32>,
    shows_symbols: bool,
    last_selected: Option<RowId>,
}

impl Rows {
    pub fn show(&mut self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        let bar = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(6, 4));
        Panel::top("row tools").frame(bar).show(ui, |ui| self.tools(ui, shown, state));
        if self.shows_symbols {
            Panel::bottom("symbols").frame(bar.inner_margin(8)).show(ui, |ui| self.symbols(ui, shown, state));
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            focus::followed(ui, |ui| {
                self.list(ui, shown, state);
                if shown.document.rows.iter().all(|row| syntax::is_blank(&row.text)) {
                    starters(ui, shown, state);
                }
            });
            let rest = vec2(ui.available_width(), (ui.clip_rect().bottom() - ui.cursor().top()).max(60.0));
            if ui.allocate_exact_size(rest, Sense::CLICK).1.on_hover_cursor(egui::CursorIcon::Text).clicked() {
                state.commands.push(Command::AddRow);
            }
        });
    }

    fn tools(&mut self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            state.commands.extend(
                tool_button(ui, icon::PLUS, "Row").accessible_name("Add row").clicked().then_some(Command::AddRow),
            );
            Popup::menu(&tool_button(ui, icon::SHAPES, "Insert")).show(|ui| insert_menu(ui, shown, state));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let back = ui.painter().add(egui::Shape::Noop);
                let toggle = icon_button(ui, icon::KEYBOARD, "Symbols").on_hover_text("Symbols");
                if self.shows_symbols {
                    ui.painter().set(back, egui::Shape::rect_filled(toggle.rect, 6.0, ui.visuals().selection.bg_fill));
                }
                if toggle.clicked() {
                    self.shows_symbols ^= true;
                    state.refocus(self.editor.row);
                }
            });
        });
    }

    fn symbols(&mut self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        ui.spacing_mut().button_padding.x = 0.0;
        let size = vec2(((ui.available_width() - 24.0) / 7.0).floor(), 30.0);
        for keys in SYMBOLS.chunks(7) {
            ui.horizontal(|ui| {
                for (face, text) in keys {
                    if ui.add(Button::new(*face).min_size(size)).clicked() {
                        let row = state.selected.last().copied().unwrap_or_else(|| state.append(shown, ""));
                        state.refocus(Some(row));
                        self.editor.to_insert = Some(text);
                    }
                }
            });
        }
    }

    fn list(&mut self, ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
        let (rows, sight) = (&shown.document.rows, ui.clip_rect().expand(80.0).y_range());
        // Before any row is shown, so that this frame's keys reach only one. A click or a dialog would take the focus back.
        let is_free =
            !ui.input(|input| input.pointer.any_click()) && ui.memory(|memory| memory.top_modal_layer().is_none());
        let focused = state.focus.filter(|_| is_free).and_then(|id| shown.document.row(id)).map(|row| {
            ui.memory_mut(|memory| memory.request_focus(field_id(row.id)));
            if !std::mem::take(&mut state.keeps_caret) {
                let end = row.text.chars().count();
                select(ui.ctx(), field_id(row.id), end, end);
            }
            state.focus = None;
            row.id
        });
        let newly_selected = state.selected.last().copied().filter(|id| self.last_selected.replace(*id) != Some(*id));
        let (mut skipped, mut tops, mut dragged) = (0.0, Vec::with_capacity(rows.len() + 1), None);
        for (index, row) in rows.iter().enumerate() {
            let (top, height) =
                (ui.cursor().top() + skipped, self.heights.get(&row.id).copied().unwrap_or(row::LEAST_HEIGHT));
            tops.push(top);
            let is_needed = [focused, self.editor.row, newly_selected].contains(&Some(row.id))
                || ui.ctx().is_being_dragged(row::grip_id(row.id));
            if !is_needed && (top > sight.max || top + height < sight.min) {
                skipped += height;
                continue;
            }
            ui.add_space(std::mem::take(&mut skipped));
            let (rect, grip) = row::show(ui, row, index, &mut self.editor, shown, state);
            self.heights.insert(row.id, rect.height());
            let has_grown = self.editor.row == Some(row.id) && rect.height() > height + 1.0;
            if has_grown || [focused, newly_selected].contains(&Some(row.id)) {
                ui.scroll_to_rect(rect, None);
            }
            dragged = dragged.or((grip.dragged() || grip.drag_stopped()).then_some((row.id, grip)));
        }
        ui.add_space(skipped);
        tops.push(ui.cursor().top());
        self.forget_removed(ui, shown);

        let Some(((id, grip), pointer)) = dragged.zip(ui.ctx().pointer_interact_pos()) else { return };
        let gap = (0..tops.len())
            .min_by(|&a, &b| (tops[a] - pointer.y).abs().total_cmp(&(tops[b] - pointer.y).abs()))
            .unwrap_or(0);
        ui.painter().hline(ui.max_rect().x_range(), tops[gap], Stroke::new(2.5, Tones::of(ui).accent));
        if !ui.clip_rect().shrink(12.0).y_range().contains(pointer.y) {
            ui.scroll_with_delta(vec2(0.0, 8.0 * (ui.clip_rect().center().y - pointer.y).signum()));
        }
        if grip.drag_stopped() {
            state.edit([Edit::Move(id, gap)]);
        }
    }

    /// egui would keep the state of every text field that it has ever shown.
    fn forget_removed(&mut self, ui: &Ui, shown: Shown<'_>) {
        if self.heights.len() > shown.document.rows.len() {
            let present: FxHashSet<RowId> = shown.document.rows.iter().map(|row| row.id).collect();
            for (id, _) in self.heights.extract_if(|id, _| !present.contains(id)) {
                ui.data_mut(|data| data.remove::<TextEditState>(field_id(id)));
            }
        }
    }
}

fn starters(ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
    egui::Frame::NONE.inner_margin(egui::Margin { left: 44, right: 12, top: 22, bottom: 0 }).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.weak("Or try one of these");
        for text in STARTERS {
            if ui.add(Button::new(text).truncate().min_size(vec2(0.0, 28.0))).clicked() {
                state.focus = Some(state.append(shown, text));
            }
        }
        let more = Button::new(RichText::new("More examples…").color(Tones::of(ui).accent)).frame_when_inactive(false);
        state.commands.extend(ui.add(more).clicked().then_some(Command::Gallery));
    });
}

/// New shapes are sized to the view, and each lands a little beside the last.
fn insert_menu(ui: &mut Ui, shown: Shown<'_>, state: &mut State) {
    ui.set_min_width(140.0);
    ui.spacing_mut().button_padding.x = 8.0;
    let (view, log) = (shown.document.view, shown.document.axes.log());
    let unit = (view.size() / 20.0).map(round_step);
    let count = shown.scene.rows.iter().filter(|reading| reading.is_shape && !reading.handles.is_empty()).count() % 4;
    let centre = (view.centre() / unit).round()
        + [DVec2::new(-1.0, 0.0), DVec2::new(2.0, 1.0), DVec2::new(0.0, -2.0), DVec2::new(-2.0, 2.0)][count];
    let points = |offsets: &[[f64; 2]]| {
        let coordinate = |offset: [f64; 2], axis: usize| match (centre[axis] + offset[axis]) * unit[axis] {
            exponent if log[axis] => syntax::number_text(10f64.powf(exponent), 3),
            value => rounded_text(value, unit[axis]),
        };
        offsets
            .iter()
            .map(|&offset| format!("({}, {})", coordinate(offset, 0), coordinate(offset, 1)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let shapes = [
        ("Disc", format!("disc({}, {})", points(&[[0.0, 0.0]]), rounded_text(3.0 * unit.x, unit.x))),
        ("Rectangle", format!("rectangle({})", points(&[[-3.0, -2.0], [3.0, 2.0]]))),
        ("Polygon", format!("polygon({})", points(&[[-2.0, -3.0], [2.0, -3.0], [3.0, 1.0], [0.0, 3.0], [-3.0, 1.0]]))),
        ("Half-plane", format!("halfplane({})", points(&[[-3.0, -1.0], [3.0, 1.0]]))),
    ];
    let name = shown.free_names().next().unwrap_or_default();
    for (label, shape) in shapes {
        if menu_entry(ui, Button::new(label)).clicked() {
            state.append(shown, format!("{name}: {shape}"));
        }
    }
    ui.separator();
    if menu_entry(ui, Button::new("Point")).clicked() {
        state.append(shown, format!("{name} = {}", points(&[[2.0, 2.0]])));
    }
    if menu_entry(ui, Button::new("Note")).clicked() {
        state.focus = Some(state.append(shown, "# "));
    }
}
