//! The readers, decompressors and integrity checks, on files that the tests generate.

mod builders;
mod compression;
mod detection;
mod integrity;
mod json;
mod log_lines;
mod ods;
mod parquet;
mod xls;
mod xlsx;

#[path = "../../../../fuzz/invariants/readers.rs"]
mod invariants;

use assurance_core::task::TaskState;
use assurance_formats::integrity::{Validation, check_signature, validate_file};
use assurance_formats::source::Reader;
use assurance_formats::{ReadOptions, TableError};
use invariants::read_table;
use proptest::test_runner::{Config, RngSeed};

/// Seeded, unless `PROPTEST_RNG_SEED` is set.
fn create_config(case_count: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::with_cases(case_count) };
    if config.rng_seed == RngSeed::Random { Config { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

/// Reads a table as text: `|` between cells, and ` / ` after the column names and between rows.
fn format_table_with(file_name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<String, TableError> {
    let table = read_table(file_name, bytes.as_ref(), options)?;
    let lines: Vec<_> = [&table.names].into_iter().chain(&table.rows).map(|cells| cells.join("|")).collect();
    Ok(lines.join(" / "))
}

fn format_table(file_name: &str, bytes: impl AsRef<[u8]>) -> Result<String, TableError> {
    format_table_with(file_name, bytes, &ReadOptions::default())
}

fn validate(file_name: &str, bytes: impl AsRef<[u8]>) -> Result<Validation, TableError> {
    validate_file(Reader::new(&bytes.as_ref(), &TaskState::default()), file_name)
}

/// Checks the signature and then reads the table, as the directory check does.
fn check_and_format_table(file_name: &str, bytes: impl AsRef<[u8]>) -> Result<String, TableError> {
    check_signature(&Reader::new(&bytes.as_ref(), &TaskState::default()), file_name)?;
    format_table(file_name, bytes)
}

/// Splits ` / `-separated rows of `|`-separated cells.
fn parse_rows(text: &str) -> Vec<Vec<String>> {
    text.split(" / ").map(|row| row.split('|').map(String::from).collect()).collect()
}
