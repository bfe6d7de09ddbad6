//! A table that exceeds a limit is refused with the limit and a workaround. The server has a memory limit.

use serde_json::Value;

use super::{TOOL, claim_amount};
use crate::builders::{build_ods, build_ods_row, build_rows, build_xlsx, compress_gzip};
use crate::read_only::start_limited_server;
use crate::support::Fixture;

fn check_with_memory_limit(name: &str, contents: impl AsRef<[u8]>) -> Value {
    let fixture = Fixture::new();
    fixture.write(name, contents);
    let mut arguments = claim_amount(30);
    arguments["source"] = format!("reports/{name}").into();
    start_limited_server(&fixture).call(TOOL, arguments)["structuredContent"].take()
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, limit: &str) {
    let result = check_with_memory_limit(name, contents);
    let why = result["unchecked"][0]["why"].to_string();
    assert!(
        result["verdict"] == "uncheckable" && why.contains(limit) && why.contains("which is the limit"),
        "{result}"
    );
}

#[test]
fn one_far_cell_in_a_workbook_costs_nothing() {
    let table = build_rows(&[&["item", "amount"], &["a", "30"]]);
    let build_workbook = |reference: &str| {
        build_xlsx(&[("Data", &format!(r#"{table}<row r="1048576"><c r="{reference}"><v>5</v></c></row>"#))])
    };
    assert_eq!(check_with_memory_limit("s.xlsx", build_workbook("XFD1048576"))["verdict"], "current");
    assert_eq!(check_with_memory_limit("s.xlsx", build_workbook("B1048576"))["divergences"][0]["current"], 35);
    assert_refused("s.xlsx", build_workbook("ZZZ1048576"), "16384 columns");
}

#[test]
fn a_workbook_that_spans_too_many_cells_is_refused() {
    let far: String = (2..2_000).map(|row| format!(r#"<row r="{row}"><c r="XFD{row}"><v>5</v></c></row>"#)).collect();
    assert_refused("s.xlsx", build_xlsx(&[("Data", &(build_rows(&[&["amount"]]) + &far))]), "10000000 cells");
    assert_refused("s.ods", build_ods(&build_ods_row(30.0, 4_000_000_000)), "10000000 cells");
}

#[test]
fn a_line_of_fifty_megabytes_is_refused() {
    assert_refused("s.csv", format!("item,amount\na,30\n{},0\n", "x".repeat(50_000_000)), "16 MiB");
}

#[test]
fn a_table_may_be_as_wide_as_a_spreadsheet_and_no_wider() {
    let build_table = |columns: usize| format!("{}amount\n{}30\n", "x,".repeat(columns - 1), "y,".repeat(columns - 1));
    assert_eq!(check_with_memory_limit("s.csv", build_table(16_384))["verdict"], "current");
    assert_refused("s.csv", build_table(16_385), "16384 columns");
}

#[test]
fn a_file_that_inflates_enormously_is_refused() {
    let padding = compress_gzip(format!("{},0\n", "x".repeat(50_000)).repeat(20));
    assert_refused(
        "s.csv.gz",
        [compress_gzip("item,amount\na,30\n"), padding.repeat(10_000)].concat(),
        "200 times its size",
    );

    // The sheet is the first member, and the directory at the end gives its size.
    let mut workbook = build_xlsx(&[("Data", &build_rows(&[&["amount"], &["30"]]))]);
    let entry = memchr::memmem::find(&workbook, b"PK\x01\x02").unwrap();
    workbook[entry + 24..entry + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    assert_refused("s.xlsx", &workbook, "200 times its size");
    // A size that is too small would otherwise get any amount past the limit.
    workbook[entry + 24..entry + 28].copy_from_slice(&40_u32.to_le_bytes());
    assert_eq!(check_with_memory_limit("s.xlsx", &workbook)["verdict"], "uncheckable");
}
