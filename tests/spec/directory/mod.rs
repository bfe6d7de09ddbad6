//! `check_coverage_tool` on real files. Which names form a series is specified in `series`.

mod command;
mod conflicts;
mod content_checks;
mod encoders;
mod formats;
mod helpers;
mod limits;
mod properties;
mod result;
mod transcripts;

pub use helpers::*;
