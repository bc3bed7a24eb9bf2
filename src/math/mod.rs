//! Arithmetic: the op table, the expression graph, its derivatives and its evaluators.
//! Knows nothing of text, pixels or rows.

mod batch;
mod dual;
mod functions;
mod graph;
mod hole;
mod interval;
mod leap;
mod machine;
mod op;
mod parts;
mod quadrature;
mod ranges;
mod rewrite;
mod roots;
mod series;
mod special;
mod tape;
mod taylor;
mod unroll;

pub use functions::{FUNCTIONS, Function};
pub use graph::{Fold, Graph, Id, Node, Sym, Var};
pub use interval::Interval;
pub use op::Op;
pub use parts::{Branches, Break, Envelope, OnJump};
pub use roots::{Approach, approach, root_between, split};
pub use tape::{Dual, Loop, MAX_TERMS, Number, Step, Tape};
pub use taylor::Taylor;
