//! A row's text: typeset at rest; a text field with a live preview while it has the caret.

use egui::text::{LayoutJob, TextFormat};
use egui::{
    Align2, Area, Color32, Event, FontId, Id, Key, Modifiers, Rect, RichText, Sense, Stroke, TextEdit, Ui, vec2,
};

use super::completion::{self, Entry};
use super::state::{Shown, State};
use super::theme::Tones;
use super::typeset::typeset;
use super::widgets::{self, card};
use crate::document::{Edit, MAX_ROWS, Row, RowId};
use crate::scene::Reading;
use crate::syntax::{self, Heading, Span};

const TEXT_SIZE: f32 = 15.5;
const MATH_SIZE: f32 = 18.0;
const SMALLER_MATH_SIZE: f32 = 16.0;
/// Longer rows are left as text.
const MAX_TYPESET_BYTES: usize = 600;
/// After this many seconds without a key, a row's error shows and an undo step ends.
pub const PAUSE: f64 = 0.9;

/// The state of whichever row has the caret.
#[derive(Default)]
pub struct Editor {
    pub row: Option<RowId>,
    pub last_key: f64,
    /// The suggestion that the arrow keys have reached.
    chosen: Option<usize>,
    suggests: bool,
    /// What other rows call this shape.
    shape_name: Option<String>,
    /// Text from the symbol palette.
    pub to_insert: Option<&'static str>,
}

pub fn field_id(row: RowId) -> Id {
    Id::unique(("row text", row))
}

fn byte_at(text: &str, character: usize) -> usize {
    text.char_indices().nth(character).map_or(text.len(), |(index, _)| index)
}

pub struct Line<'a> {
    pub row: &'a Row,
    pub index: usize,
    /// The latest reading, perhaps of older text.
    pub reading: Option<&'a Reading>,
    pub error: Option<(Span, Color32)>,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, line: Line<'_>, shown: Shown<'_>, state: &mut State) {
        let (row, id, tones) = (line.row, field_id(line.row.id), Tones::of(ui));
        let (has_focus, mut text) = (ui.memory(|memory| memory.has_focus(id)), row.text.clone());
        let range = TextEdit::load_state(ui.ctx(), id).and_then(|field| field.cursor.char_range());
        let caret = byte_at(&text, range.map_or(usize::MAX, |range| range.primary.index.0));
        let note = syntax::note(&row.text);
        let (mut word, mut suggestions) = (0, Vec::new());
        if has_focus {
            if self.row.replace(row.id) != Some(row.id) {
                self.begin(row, shown, state);
            }
            if self.suggests && note.is_none() {
                (word, suggestions) = completion::suggestions(&text[..caret], shown.scene);
            }
            self.take_keys(ui, &line, suggestions.len(), shown, state);
        } else {
            self.row.take_if(|own| *own == row.id);
        }

        let statement = line
            .reading
            .and_then(|reading| reading.statement.as_ref())
            .filter(|_| text.len() <= MAX_TYPESET_BYTES && !text.is_empty());
        let block = statement.map(|statement| {
            let (room, full) = (ui.available_width(), typeset(ui.painter(), statement, MATH_SIZE));
            if full.width > room { typeset(ui.painter(), statement, SMALLER_MATH_SIZE).wrapped(room) } else { full }
        });
        let note_galley = note
            .filter(|_| !has_focus)
            .map(|note| ui.painter().layout(note.into(), FontId::proportional(14.0), tones.text, ui.available_width()));
        let resting = block.as_ref().filter(|_| !has_focus && line.error.is_none());
        let resting_height = resting.map(|block| block.height()).or(note_galley.as_ref().map(|galley| galley.size().y));
        let mut layouter = |ui: &Ui, buffer: &dyn egui::TextBuffer, _: f32| {
            let text = if resting_height.is_some() { "" } else { buffer.as_str() };
            let brackets = completion::matching_brackets(text, caret).filter(|_| has_focus && note.is_none());
            ui.fonts_mut(|fonts| {
                fonts.layout_job(highlighted(text, line.error.clone().filter(|_| text == row.text), brackets, &tones))
            })
        };
        let field = TextEdit::singleline(&mut text)
            .id(id)
            .frame(egui::Frame::NONE)
            .desired_width(f32::INFINITY)
            .min_size(vec2(0.0, resting_height.unwrap_or(0.0).max(24.0)))
            .align(Align2::LEFT_CENTER)
            .event_filter(egui::EventFilter {
                tab: !suggestions.is_empty(),
                escape: !suggestions.is_empty(),
                horizontal_arrows: true,
                vertical_arrows: true,
            })
            .hint_text(
                RichText::new(if line.index == 0 && shown.document.rows.len() == 1 { "Type an equation" } else { "" })
                    .size(TEXT_SIZE),
            )
            .layouter(&mut layouter);
        let takes_tab = !suggestions.is_empty()
            && ui.input_mut(|input| {
                input.consume_key(Modifiers::NONE, Key::Tab)
                    | (self.chosen.is_some() && input.consume_key(Modifiers::NONE, Key::Enter))
            });
        let response = ui.add(field).accessible_name(format!("Row {}", line.index + 1));
        if response.gained_focus() && resting_height.is_some() {
            state.focus = Some(row.id);
        }

        let rect = response.rect;
        match (resting, note_galley, &block) {
            (Some(block), ..) => block.paint(
                &ui.painter_at(rect.expand2(vec2(2.0, 6.0))),
                rect.left_center() - vec2(0.0, 0.5 * block.height()),
                tones.text,
            ),
            (_, Some(galley), _) => {
                ui.painter().galley(rect.left_center() - vec2(0.0, 0.5 * galley.size().y), galley, tones.text)
            }
            (.., Some(block)) if has_focus && line.reading.is_some_and(|reading| reading.slider.is_none()) => {
                let (rect, _) =
                    ui.allocate_exact_size(vec2(ui.available_width(), block.height().max(22.0)), Sense::hover());
                block.paint(
                    &ui.painter_at(rect.expand(2.0)),
                    rect.left_center() - vec2(0.0, 0.5 * block.height()),
                    tones.weak,
                );
            }
            _ => {}
        }
        if !has_focus {
            return;
        }
        let hint =
            completion::enclosing_call(&row.text[..caret], shown.scene).filter(|_| self.suggests && note.is_none());
        let clicked = self.popup(ui, ui.min_rect(), &suggestions, hint);
        if clicked.is_some() {
            state.refocus(Some(row.id));
        }
        let accepted = clicked.or(takes_tab.then(|| self.chosen.unwrap_or(0))).and_then(|index| suggestions.get(index));
        let insertion =
            accepted.map(|entry| (word, entry.name.clone() + if entry.parameters.is_some() { "(" } else { "" }));
        if let Some((replaced, new)) =
            insertion.or(self.to_insert.take().map(|symbol| (0, symbol.to_owned()))).filter(|_| text == row.text)
        {
            text.replace_range(caret - replaced..caret, &new);
            let caret = text[..caret - replaced + new.len()].chars().count();
            widgets::select(ui.ctx(), id, caret, caret);
        }
        if text != row.text {
            self.changed(ui, row, text, shown, state);
        }
    }

    fn begin(&mut self, row: &Row, shown: Shown<'_>, state: &mut State) {
        (self.chosen, self.suggests, self.last_key) = (None, false, f64::NEG_INFINITY);
        self.shape_name = shape_name(&row.text, shown);
        state.selected = vec![row.id];
        state.playing.remove(&row.id);
        state.epoch += 1;
    }

    fn changed(&mut self, ui: &Ui, row: &Row, text: String, shown: Shown<'_>, state: &mut State) {
        let now = ui.input(|input| input.time);
        let ends_word = ui.input(|input| {
            input.events.iter().any(|event| {
                matches!(event, Event::Text(typed) if typed == " ") || matches!(event, Event::Paste(_) | Event::Cut)
            })
        });
        state.epoch += u64::from(ends_word || now - self.last_key > 2.0 * PAUSE);
        (self.last_key, self.chosen, self.suggests) = (now, None, true);
        let mut edits = self.renamings(row.id, &text, shown);
        edits.push(Edit::Update(row.with_text(text)));
        state.continue_edit(("typing", row.id), edits);
    }

    /// Keeps other rows pointing at this shape while its name is retyped.
    fn renamings(&mut self, own: RowId, text: &str, shown: Shown<'_>) -> Vec<Edit> {
        let others = || shown.document.rows.iter().filter(|row| row.id != own);
        let is_taken = |name: &str| shown.scene.rows.iter().any(|other| other.id != own && other.name() == Some(name));
        let Some(new) = shape_name(text, shown).filter(|name| !is_taken(name)) else { return Vec::new() };
        let Some(old) = self.shape_name.replace(new.clone()).filter(|old| *old != new && !is_taken(old)) else {
            return Vec::new();
        };
        let mut names = shown.scene.names.clone();
        names.insert(&old, false);
        let rename = |row: &Row| {
            let (spans, mut text) = (syntax::uses_of(&old, &row.text, &names), row.text.clone());
            spans.iter().rev().for_each(|span| text.replace_range(span.clone(), &new));
            (!spans.is_empty()).then(|| Edit::Update(row.with_text(text)))
        };
        others().filter_map(|row| rename(row)).collect()
    }

    /// The keys and pastes that concern the list rather than the text.
    fn take_keys(&mut self, ui: &Ui, line: &Line<'_>, suggestions: usize, shown: Shown<'_>, state: &mut State) {
        let (rows, row, index) = (&shown.document.rows, line.row, line.index);
        let pressed = |modifiers: Modifiers, key: Key| {
            ui.input_mut(|input| input.modifiers.matches_exact(modifiers) && input.consume_key(modifiers, key))
        };
        let neighbour = |index: usize| rows.get(index).map(|row| row.id);
        if suggestions > 0 && pressed(Modifiers::NONE, Key::ArrowDown) {
            self.chosen = Some(self.chosen.map_or(0, |chosen| (chosen + 1) % suggestions));
        } else if self.chosen.is_some() && pressed(Modifiers::NONE, Key::ArrowUp) {
            self.chosen = self.chosen.and_then(|chosen| chosen.checked_sub(1));
        } else if suggestions > 0 && pressed(Modifiers::NONE, Key::Escape) {
            (self.suggests, self.chosen) = (false, None);
        } else if pressed(Modifiers::ALT, Key::ArrowUp) {
            state.edit([Edit::Move(row.id, index.saturating_sub(1))]);
        } else if pressed(Modifiers::ALT, Key::ArrowDown) {
            state.edit([Edit::Move(row.id, index + 2)]);
        } else if let Some((key, other)) = [(Key::ArrowUp, index.wrapping_sub(1)), (Key::ArrowDown, index + 1)]
            .into_iter()
            .find(|(key, _)| ui.input(|input| input.key_pressed(*key)))
        {
            // With Shift, the selection grows instead of the caret moving.
            if pressed(Modifiers::SHIFT, key) {
                let last = state.selected.last().and_then(|&id| shown.document.position(id)).unwrap_or(index);
                neighbour(last.wrapping_add(other.wrapping_sub(index)))
                    .into_iter()
                    .for_each(|id| state.select(id, true));
            } else if pressed(Modifiers::NONE, key) {
                state.focus = neighbour(other);
            }
        } else if self.chosen.is_none() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
            let blank = rows.get(index + 1).filter(|next| next.text.is_empty()).map(|next| next.id);
            let new = Row::new("", shown.next_color());
            state.focus = blank.or(Some(new.id));
            state.edit(blank.is_none().then_some(Edit::Insert(index + 1, new)));
        } else if row.text.is_empty() && rows.len() > 1 && pressed(Modifiers::NONE, Key::Backspace) {
            state.focus = neighbour(index.wrapping_sub(1)).or(neighbour(1));
            state.edit([Edit::Remove(row.id)]);
        }
        ui.input_mut(|input| {
            input
                .events
                .retain_mut(|event| if let Event::Paste(text) = event { paste(text, line, shown, state) } else { true })
        });
    }

    /// The suggestion that was clicked.
    fn popup(&self, ui: &Ui, below: Rect, suggestions: &[Entry], hint: Option<Entry>) -> Option<usize> {
        let entries = if suggestions.is_empty() { hint.as_slice() } else { suggestions };
        entries.first()?;
        let area = Area::new(Id::unique(("suggestions", entries.len(), &entries[0].name)))
            .order(egui::Order::Foreground)
            .fade_in(false);
        let area = area
            .pivot(Align2::LEFT_TOP)
            .fixed_pos(below.left_bottom() + vec2(-8.0, 8.0))
            .interactable(!suggestions.is_empty());
        let list = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut item = |(index, entry): (usize, &Entry)| {
                let is_next = !suggestions.is_empty() && index == self.chosen.unwrap_or(0);
                let atoms = (
                    entry.signature(),
                    RichText::new(entry.help).weak().size(12.0),
                    RichText::new(if is_next { "Tab" } else { "" }).size(11.0),
                );
                let button = egui::Button::selectable(is_next, atoms)
                    .gap(10.0)
                    .wrap_mode(egui::TextWrapMode::Extend)
                    .sense(Sense::CLICK);
                ui.add(button).accessible_name(entry.signature()).clicked().then_some(index)
            };
            entries.iter().enumerate().filter_map(&mut item).last()
        };
        area.show(ui.ctx(), |ui| card(ui).show(ui, list).inner).inner.filter(|_| !suggestions.is_empty())
    }
}

fn shape_name(text: &str, shown: Shown<'_>) -> Option<String> {
    if let Heading::Shape(name) = syntax::heading(text, &shown.scene.names) { Some(name) } else { None }
}

/// Makes LaTeX readable, and several lines into several rows. Returns whether the text field should take what is left.
fn paste(text: &mut String, line: &Line<'_>, shown: Shown<'_>, state: &mut State) -> bool {
    let mut lines: Vec<String> = text
        .split(['\n', '\r'])
        .flat_map(|line| line.split("\\\\"))
        .map(syntax::readable)
        .filter(|line| !syntax::is_blank(line))
        .collect();
    if lines.len() + shown.document.rows.len() > MAX_ROWS
        || lines.iter().any(|line| line.len() > 2 * syntax::MAX_ROW_BYTES)
    {
        state.warn(format!(
            "That is too much to paste. A document holds {MAX_ROWS} rows of {} characters.",
            syntax::MAX_ROW_BYTES
        ));
        return false;
    } else if lines.len() <= 1 {
        *text = lines.pop().unwrap_or_default();
        return true;
    }
    let mut edits = Vec::from_iter(line.row.text.is_empty().then(|| Edit::Update(line.row.with_text(lines.remove(0)))));
    let palette = crate::document::PALETTE.iter().map(|swatch| swatch.light).cycle();
    for ((text, color), index) in lines.into_iter().zip(palette.skip(line.index + 1)).zip(line.index + 1..) {
        let row = Row::new(text, color);
        state.focus = Some(row.id);
        edits.push(Edit::Insert(index, row));
    }
    state.edit(edits);
    false
}

fn highlighted(text: &str, error: Option<(Span, Color32)>, brackets: Option<[usize; 2]>, tones: &Tones) -> LayoutJob {
    let marks = brackets.into_iter().flatten().flat_map(|index| [index, index + 1]);
    let mut cuts: Vec<usize> =
        error.iter().flat_map(|(span, _)| [span.start, span.end]).chain(marks).chain([0, text.len()]).collect();
    cuts.retain(|&cut| text.is_char_boundary(cut));
    cuts.sort_unstable();
    let mut job = LayoutJob { break_on_newline: false, ..LayoutJob::default() };
    for part in cuts.windows(2).filter(|part| part[0] < part[1] || text.is_empty()) {
        let mut format = TextFormat::simple(FontId::proportional(TEXT_SIZE), tones.text);
        if let Some((_, color)) = error.as_ref().filter(|(span, _)| span.contains(&part[0])) {
            format.underline = Stroke::new(2.0, *color);
        }
        if brackets.is_some_and(|pair| pair.contains(&part[0])) {
            format.background = tones.accent.gamma_multiply(0.2);
        }
        job.append(&text[part[0]..part[1]], 0.0, format);
    }
    job
}
