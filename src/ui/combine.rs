//! Combining the selected shapes by clicking.

use egui::{Align2, Area, Id, Rect, RichText, Ui, vec2};

use super::commands::Command;
use super::state::{Shown, State};
use super::theme::icon;
use super::widgets::{card, icon_button, tool_button};
use crate::document::{Document, Edit, History, Row, RowId};
use crate::figure::top_color_scale;
use crate::scene::{Plot, Reading};
use crate::syntax;

/// Each operation's icon, name, and the words between its operands. Invert has one operand.
const OPERATIONS: [(&str, &str, &str); 5] = [
    (icon::UNION, "Union", " or "),
    (icon::INTERSECT, "Intersect", " and "),
    (icon::SUBTRACT, "Subtract", " and not "),
    (icon::XOR, "XOR", " xor "),
    (icon::INVERT, "Invert", ""),
];

#[derive(Default)]
pub struct Combiner {
    /// The operation under the pointer, and the document as it would leave it.
    preview: Option<(usize, Document)>,
}

impl Combiner {
    pub fn preview(&self) -> Option<&Document> {
        self.preview.as_ref().map(|(_, document)| document)
    }

    pub fn show(&mut self, ui: &Ui, graph: Rect, shown: Shown<'_>, state: &mut State) {
        let operands = state.selected.iter().filter_map(|&id| shown.document.row(id).zip(shown.scene.row(id)));
        let operands: Vec<(&Row, &Reading)> =
            operands.filter(|(_, reading)| reading.is_shape && !reading.plots.is_empty()).collect();
        let is_region = |reading: &Reading| matches!(&reading.plots[0], Plot::Shape(shape) if shape.has_area());
        let mut lit = None;
        if operands.len() > 1 || operands.first().is_some_and(|(_, reading)| is_region(reading)) {
            let has_color_bar = shown.picture.and_then(top_color_scale).is_some();
            let area = Area::new(Id::unique(("combine", operands.len() > 1)))
                .pivot(Align2::CENTER_BOTTOM)
                .fixed_pos(graph.center_bottom() - vec2(0.0, if has_color_bar { 72.0 } else { 34.0 }));
            area.show(ui.ctx(), |ui| {
                card(ui).show(ui, |ui| {
                    ui.horizontal(|ui| lit = buttons(ui, &operands, graph.width() < 470.0, shown, state))
                })
            });
        }
        if lit != self.preview.as_ref().map(|(index, _)| *index) {
            self.preview = lit.map(|index| {
                let mut history = History::new(shown.document.clone());
                history.apply(combined(&operands, OPERATIONS[index].2, shown).0, None);
                (index, history.document().clone())
            });
            ui.ctx().request_repaint();
        }
    }
}

/// The operation to preview.
fn buttons(
    ui: &mut Ui,
    operands: &[(&Row, &Reading)],
    is_narrow: bool,
    shown: Shown<'_>,
    state: &mut State,
) -> Option<usize> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let (is_single, mut lit) = (operands.len() == 1, None);
    for (index, (icon, name, words)) in
        OPERATIONS.into_iter().enumerate().filter(|(_, (.., words))| words.is_empty() || !is_single)
    {
        let response = if is_narrow && !is_single {
            icon_button(ui, icon, name).on_hover_text(name)
        } else {
            tool_button(ui, icon, name)
        };
        if response.clicked() {
            let (edits, result) = combined(operands, words, shown);
            state.edit(edits);
            state.selected = vec![result];
            state.commands.push(Command::FocusGraph);
        } else if response.has_focus()
            || (response.hovered()
                && ui.input(|input| input.pointer.time_since_last_movement() < input.pointer.time_since_last_click()))
        {
            lit = Some(index);
        }
    }
    if is_single {
        ui.add_space(6.0);
        ui.add(egui::Label::new(RichText::new("Shift-click another shape to combine").weak().size(12.0)).extend());
        ui.add_space(10.0);
    }
    lit
}

/// Names and hides the operands, and adds the row that combines them.
fn combined(operands: &[(&Row, &Reading)], words: &str, shown: Shown<'_>) -> (Vec<Edit>, RowId) {
    let (mut free, mut names, mut edits) = (shown.free_names(), Vec::new(), Vec::new());
    for (row, reading) in operands {
        let name = reading.name().map_or_else(|| free.next().unwrap_or_default(), str::to_owned);
        let text = if reading.name().is_some() {
            row.text.clone()
        } else {
            format!("{name}: {}", syntax::readable(&row.text).trim())
        };
        edits.push(Edit::Update(Row { hidden: true, ..row.with_text(text) }));
        names.push(name);
    }
    let text = match (words, names.as_slice()) {
        ("", [only]) => format!("not {only}"),
        ("", _) => format!("not ({})", names.join(" or ")),
        _ => names.join(words),
    };
    let row = Row { style: operands[0].0.style, ..Row::new(text, operands[0].0.style.color) };
    let (id, last) = (row.id, operands.iter().filter_map(|(row, _)| shown.document.position(row.id)).max());
    edits.push(Edit::Insert(last.map_or(0, |last| last + 1), row));
    (edits, id)
}
