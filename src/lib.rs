//! zeroset draws the set of points that satisfy what the user typed. docs/architecture.md is the map.

pub mod analysis;
pub mod cli;
pub mod document;
pub mod export;
pub mod figure;
pub mod math;
pub mod render;
pub mod scene;
pub mod syntax;
pub mod ui;
