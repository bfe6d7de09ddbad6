//! The files and lines that a reader is required to read.

mod diff;
mod globs;
mod line_ranges;
