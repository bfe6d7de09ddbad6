//! The decisions of assurance-mcp. Nothing here does I/O or reads a clock.

pub mod calendar;
pub mod column;
pub mod coverage;
pub mod diff;
pub mod file_format;
pub mod filename;
pub mod grouping;
pub mod interval;
pub mod keys;
pub mod line_ranges;
pub mod number;
pub mod range;
pub mod ratio;
pub mod series;
pub mod task;
pub mod text;
pub mod transcript;
