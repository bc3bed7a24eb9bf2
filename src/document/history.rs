//! Edits to a document, and undo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Axes, Document, MAX_ROWS, Row, RowId, View};

const MAX_STEPS: usize = 10_000;
/// Steps share their rows, but each lists them all. This bounds the length of those lists together.
const MAX_LISTED_ROWS: usize = 4_000_000;

#[derive(Clone, Debug)]
pub enum Edit {
    Insert(usize, Row),
    /// Replaces the row that has the same id.
    Update(Row),
    Remove(RowId),
    /// Puts a row before the one now at this index.
    Move(RowId, usize),
    Axes(Axes),
    Degrees(bool),
    /// A view that was typed or chosen. Panning and zooming are not edits.
    Frame(View),
}

#[derive(Default)]
pub struct History {
    document: Document,
    past: VecDeque<Step>,
    future: Vec<Step>,
    gesture: Option<u64>,
}

struct Step {
    document: Document,
    moves_view: bool,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { document, ..Self::default() }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn look_at(&mut self, view: View) {
        self.document.view = view;
    }

    /// Makes the edits one undo step, or part of the last step if it had the same `gesture`.
    pub fn apply(&mut self, edits: Vec<Edit>, gesture: Option<u64>) {
        let before = self.document.clone();
        let frames = edits.iter().any(|edit| matches!(edit, Edit::Frame(_)));
        edits.into_iter().for_each(|edit| self.carry_out(edit));
        if self.document == before {
            return;
        }
        match self.past.back_mut() {
            Some(last) if gesture.is_some() && gesture == self.gesture => last.moves_view |= frames,
            _ => self.past.push_back(Step { document: before, moves_view: frames }),
        }
        self.forget_oldest();
        self.future.clear();
        self.gesture = gesture;
    }

    fn forget_oldest(&mut self) {
        let mut listed = 0;
        let fits = |step: &&Step| {
            listed += step.document.rows.len();
            listed <= MAX_LISTED_ROWS
        };
        let kept = self.past.iter().rev().take(MAX_STEPS).take_while(fits).count();
        self.past.drain(..self.past.len() - kept);
    }

    fn carry_out(&mut self, edit: Edit) {
        let document = &mut self.document;
        match edit {
            Edit::Insert(index, row) if document.rows.len() < MAX_ROWS => {
                document.rows.insert(index.min(document.rows.len()), Arc::new(row));
            }
            Edit::Update(row) => {
                if let Some(index) = document.position(row.id) {
                    document.rows[index] = Arc::new(row);
                }
            }
            Edit::Remove(id) => document.rows.retain(|row| row.id != id),
            Edit::Move(id, to) => {
                if let Some(from) = document.position(id) {
                    let row = document.rows.remove(from);
                    document.rows.insert((to - usize::from(to > from)).min(document.rows.len()), row);
                }
            }
            Edit::Axes(axes) => document.axes = axes,
            Edit::Degrees(degrees) => document.degrees = degrees,
            Edit::Frame(view) if view.is_usable() => document.view = view,
            Edit::Insert(..) | Edit::Frame(_) => {}
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.past.pop_back() {
            let undone = self.switch_to(step);
            self.future.push(undone);
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.future.pop() {
            let redone = self.switch_to(step);
            self.past.push_back(redone);
        }
    }

    fn switch_to(&mut self, mut step: Step) -> Step {
        self.gesture = None;
        if !step.moves_view {
            step.document.view = self.document.view;
        }
        std::mem::swap(&mut self.document, &mut step.document);
        step
    }
}
