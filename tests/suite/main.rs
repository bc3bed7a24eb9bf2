//! One test binary, since each would link the whole app again.

mod command_line;
mod crowds;
mod documents;
mod driver;
mod evaluators;
mod exploring;
mod exports;
mod faults;
mod geometry;
mod keyboard;
mod language;
mod limits;
mod manual;
mod random_relations;
mod soak;
mod support;
mod window;
