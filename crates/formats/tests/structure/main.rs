//! The rules of table structure. Each case is a file and a summary of how it must be read.

mod columns;
mod dialects;
mod footers;
mod headers;
#[path = "../../../../fuzz/invariants/table.rs"]
mod invariants;
mod properties;
#[path = "../../../../tests/spec/support/seeded.rs"]
mod seeded;
mod totals;
mod visitors;

use assurance_core::task::TaskState;
use assurance_formats::aggregate::{ColumnContent, TableProfile, profile_table};
use assurance_formats::source::Reader;
use assurance_formats::structure::{Parallelism, ScanError, ScanOptions};

fn profile_text(text: impl AsRef<[u8]>, options: &ScanOptions) -> Result<TableProfile, ScanError> {
    profile_table(Reader::new(&text.as_ref(), &TaskState::default()), "table.csv", options)
}

/// Returns the row count, each column of amounts with its total or `?`, the shifted row and the warnings:
/// `3 rows; amount=61; MismatchedTotal { row: 4 }`. An error is returned in its debug format.
fn summarize(text: impl AsRef<[u8]>, options: &ScanOptions) -> String {
    let profile = match profile_text(text, options) {
        Ok(profile) => profile,
        Err(error) => return format!("{error:?}"),
    };
    if let Some(defect) = profile.shifted_row {
        return format!("{defect:?}");
    }
    let mut parts = vec![format!("{} rows", profile.count_rows())];
    for column in profile.columns.iter().filter(|column| column.content == ColumnContent::Amounts) {
        let total = column.total.as_ref().map_or("?".into(), |total| total.normalized().to_plain_string());
        parts.push(format!("{}={total}", column.name));
    }
    parts.extend(profile.report.warnings.iter().map(|warning| format!("{warning:?}")));
    parts.join("; ")
}

/// Reports every case that fails, not only the first.
#[track_caller]
fn assert_summaries<Text: AsRef<[u8]>>(cases: impl IntoIterator<Item = (Text, &'static str)>) {
    let options =
        ScanOptions { parallelism: Parallelism::Parallel { min_part_bytes: 10_000 }, ..ScanOptions::default() };
    let mut failures = Vec::new();
    for (text, expected) in cases {
        let actual = summarize(&text, &options);
        if actual != expected {
            let text = String::from_utf8_lossy(text.as_ref()).escape_debug().to_string();
            failures.push(format!("{text:.200}\n  expected {expected}\n  actual   {actual}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

const STANDARD_TABLE: &str = "item,amount\na,1234.50\nb,-40\n";

/// Asserts that each file is read as [`STANDARD_TABLE`] is, without a warning.
#[track_caller]
fn assert_standard<Text: AsRef<[u8]>>(files: impl IntoIterator<Item = Text>) {
    assert_summaries(files.into_iter().map(|text| (text, "2 rows; amount=1194.5")));
}
