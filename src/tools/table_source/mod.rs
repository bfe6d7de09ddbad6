//! The arguments that select tables and say how to read them, for every tool that reads one.

mod advice;
mod files;
mod json_decimal;
mod options;

pub use advice::{describe_scan_error, describe_warning, suggest_decimal, suggest_encoding};
pub use files::{SourceFiles, SourceInput, read_file, read_open_file};
pub use json_decimal::JsonDecimal;
pub use options::{DecimalInput, TableInput, TextInput, parse_filter};
