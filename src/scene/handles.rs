//! The numbers in a row that a slider or a drag on the graph can change.

use glam::DVec2;

use super::lower::{Lowering, Scope};
use crate::document::{Document, RowId};
use crate::syntax::{Expr, Heading, Kind, Span, Statement, number_text, rounded_text};

const MAX_HANDLES: usize = 200;

/// A plain number in a row's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub row: RowId,
    pub span: Span,
    pub value: f64,
}

/// A point that can be dragged. Moving it along an axis adds to that axis's literal.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub position: DVec2,
    pub literals: [Option<Literal>; 2],
}

impl Literal {
    /// The row's `text` with this number changed, and no finer than `resolution` if that is above 0.
    pub fn set_in(&self, text: &str, value: f64, resolution: f64) -> String {
        let digits = if resolution > 0.0 { rounded_text(value, resolution) } else { number_text(value, 12) };
        let parts = text.get(..self.span.start).zip(text.get(self.span.end..));
        parts.map_or(text.to_owned(), |(before, after)| format!("{before}{digits}{after}"))
    }
}

fn literal(expr: &Expr, row: RowId) -> Option<Literal> {
    expr.literal().map(|value| Literal { row, span: expr.span.clone(), value })
}

pub fn slider(lowering: &Lowering<'_>, document: &Document, index: usize) -> Option<Literal> {
    match &lowering.sources[index].statement {
        Ok(Statement { heading: Heading::Value(_), body }) => literal(body, document.rows[index].id),
        _ => None,
    }
}

pub fn handles(lowering: &mut Lowering<'_>, document: &Document, index: usize) -> Vec<Handle> {
    let Ok(Statement { heading, body }) = &lowering.sources[index].statement else { return Vec::new() };
    let mut finder = Finder { lowering, document, row: document.rows[index].id, handles: Vec::new() };
    match heading {
        Heading::Function(..) => {}
        // Unnamed numbers are data, which a stray drag should not change.
        _ => finder.search(body, *heading != Heading::None && matches!(body.kind, Kind::Point(..))),
    }
    finder.handles
}

struct Finder<'a, 'g> {
    lowering: &'a mut Lowering<'g>,
    document: &'a Document,
    row: RowId,
    handles: Vec<Handle>,
}

impl<'g> Finder<'_, 'g> {
    fn search(&mut self, expr: &'g Expr, takes_numbers: bool) {
        match &expr.kind {
            _ if self.handles.len() >= MAX_HANDLES => {}
            Kind::Point(x, y) => self.add(expr, 0.0, [Some(x), Some(y)], takes_numbers),
            Kind::Call { name, arguments, .. }
                if matches!(name.as_str(), "disc" | "rectangle" | "polygon" | "halfplane") =>
            {
                arguments.iter().for_each(|argument| self.search(argument, true));
                if let ("disc", [centre, radius]) = (name.as_str(), arguments.as_slice())
                    && let Some(length) = self.source(radius, true)
                {
                    self.add(centre, length.value, [Some(radius), None], true);
                }
            }
            Kind::Brackets(_) | Kind::Logic(..) | Kind::Not(_) | Kind::List(_) => {
                expr.children().into_iter().for_each(|child| self.search(child, takes_numbers));
            }
            _ => {}
        }
    }

    fn source(&self, expr: &Expr, takes_numbers: bool) -> Option<Literal> {
        let named = expr.name().and_then(|name| self.lowering.definition(name));
        named
            .and_then(|index| slider(self.lowering, self.document, index))
            .or(literal(expr, self.row).filter(|_| takes_numbers))
    }

    /// Adds a handle `shift` to the right of `point`.
    fn add(&mut self, point: &'g Expr, shift: f64, parts: [Option<&Expr>; 2], takes_numbers: bool) {
        let mut literals = parts.map(|part| self.source(part?, takes_numbers));
        if literals[0] == literals[1] {
            literals[1] = None;
        }
        if literals.iter().any(Option::is_some)
            && let Ok(Ok([x, y])) = self.lowering.lower(point, &Scope::default()).map(|value| value.point())
            && let Some((x, y)) = x.constant().zip(y.constant()).filter(|(x, y)| (x + y).is_finite())
        {
            self.handles.push(Handle { position: DVec2::new(x + shift, y), literals });
        }
    }
}
