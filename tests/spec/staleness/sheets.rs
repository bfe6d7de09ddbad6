//! Workbooks: xlsx, xls and ods.

use assurance_core::task::TaskState;
use assurance_formats::source::Reader;
use assurance_formats::{ReadOptions, TableError, open_table};
use serde_json::json;

use super::{TOOL, assert_standard_totals, assert_unchecked, check_file, claim_amount};
use crate::builders::{build_ods, build_ods_row, build_rows, build_xlsx, build_zip};
use crate::support::{Fixture, get_project_path};

/// Returns a sheet with these two cells under `amount`.
fn build_sheet(first: &str, second: &str) -> String {
    build_rows(&[&[r#" t="s"><v>0</v>"#, r#" t="s"><v>1</v>"#], &["a", first], &["b", second]])
}

fn read_cells(workbook: &[u8]) -> Result<Vec<String>, TableError> {
    let mut cells = Vec::new();
    let task = TaskState::default();
    let mut table = open_table(Reader::new(&workbook, &task), "s.xlsx", &ReadOptions::default())?;
    while let Some(batch) = table.read_batch()? {
        cells.extend(batch.rows().flat_map(|row| row.cells()).map(|cell| String::from_utf8_lossy(&cell).into_owned()));
    }
    Ok(cells)
}

#[test]
fn each_kind_of_workbook_is_read_whatever_its_name() {
    let old = std::fs::read(get_project_path("fuzz/seeds/table/xls")).unwrap();
    for workbook in [
        build_xlsx(&[("Data", &build_sheet("1234.5", "-40"))]),
        build_ods(&(build_ods_row(1234.5, 1) + &build_ods_row(-40.0, 1))),
        old,
    ] {
        assert_standard_totals("s.xlsx", &workbook);
        assert_standard_totals("s.csv", &workbook);
    }
}

#[test]
fn a_cell_counts_as_the_spreadsheet_shows_it() {
    for (first, second) in [
        ("1234.4999999999998", "-40"),
        ("1.234,50 €", "-40"),
        (" ><f>2469/2</f><v>1234.5</v>", "(40.00)"),
        ("1193.266", "1.234"),
    ] {
        assert_standard_totals("s.xlsx", build_xlsx(&[("Data", &build_sheet(first, second))]));
    }
    let row =
        [r#" s="1"><v>45356</v>"#, r#" s="1"><v>45356.5</v>"#, "7.0", "0.30000000000000004", r#" t="b"><v>1</v>"#];
    let workbook = build_xlsx(&[("Data", &build_rows(&[&["a", "b", "c", "d", "e"], &row]))]);
    assert_eq!(read_cells(&workbook).unwrap(), ["2024-03-05", "2024-03-05T12:00:00", "7", "0.3", "TRUE"]);
}

#[test]
fn a_stored_number_and_text_that_looks_the_same_are_told_apart() {
    let sheet = build_rows(&[&["amount"], &["1.234"], &[r#" t="str"><v>1.234</v>"#], &["0,5"]]);
    assert_eq!(check_file("s.xlsx", build_xlsx(&[("Data", &sheet)]), claim_amount(1235.734))["verdict"], "current");
}

#[test]
fn titles_margins_totals_and_remarks_beside_the_table_are_left_out() {
    let sheet = build_rows(&[
        &["", "Sales report"],
        &[],
        &["", "item", "amount"],
        &["", "a", "1234.5", "", "check this"],
        &["", "", "", "", "and this"],
        &["", "b", "-40"],
        &["", "Total", " ><f>SUM(C4:C6)</f><v>1194.5</v>"],
    ]);
    assert_standard_totals("s.xlsx", build_xlsx(&[("Data", &sheet)]));
}

#[test]
fn an_error_a_date_or_a_formula_with_no_result_is_no_number() {
    for (cell, expected_reason) in [
        (r#" t="e"><v>#DIV/0!</v>"#, "#DIV/0!"),
        (r#" s="1"><v>45356</v>"#, "2024-03-05"),
        (" ><f>B2*2</f>", "never calculated"),
        (" ><f>B2*2</f><v/>", "never calculated"),
    ] {
        assert_unchecked("s.xlsx", build_xlsx(&[("Data", &build_sheet("30", cell))]), expected_reason);
    }
}

#[test]
fn the_one_sheet_with_data_is_found_among_covers_and_empty_or_hidden_sheets() {
    let (cover, data) = (build_rows(&[&["Sales"], &["Prepared by finance"]]), build_sheet("1234.5", "-40"));
    let workbook = build_xlsx(&[("Cover", &cover), ("Blank", ""), ("_Old", &build_sheet("1", "2")), ("Data", &data)]);
    assert_standard_totals("s.xlsx", &workbook);
    assert_eq!(check_file("s.xlsx", &workbook, json!({}))["read_as"]["sheet"], "Data");
    // To a reader of keys, the cover could be a list of names.
    assert_eq!(read_cells(&workbook), Err(TableError::AmbiguousSheet(vec!["Cover".into(), "Data".into()])));
}

#[test]
fn among_several_tables_the_caller_chooses() {
    for new in [build_sheet("10", "25"), build_rows(&[&["amount"]]), build_rows(&[&["amount in all"], &["35"]])] {
        assert_unchecked(
            "s.xlsx",
            build_xlsx(&[("Old", &build_sheet("10", "20")), ("New", &new)]),
            "several sheets (Old, New): choose one, as in sheet",
        );
    }
    let fixture = Fixture::new();
    fixture.write("s.xlsx", build_xlsx(&[("Old", &build_sheet("10", "20")), ("New", &build_sheet("10", "25"))]));
    let claim_on_sheet =
        |sheet| json!({"source": "s.xlsx", "sheet": sheet, "recorded_facts": claim_amount(35)["recorded_facts"]});
    assert_eq!(fixture.call(TOOL, claim_on_sheet(" new"))["verdict"], "current");
    assert_eq!(fixture.call(TOOL, claim_on_sheet("Old"))["verdict"], "contradicted");
    assert!(fixture.call_expecting_error(TOOL, claim_on_sheet("Newer")).contains("it has Old, New"));
}

#[test]
fn a_corrupt_workbook_or_another_zip_file_is_not_a_table() {
    let sheet = build_sheet("10", "20");
    let workbook = build_xlsx(&[("Data", &sheet)]);
    assert_unchecked("s.xlsx", &workbook[..workbook.len() - 30], "truncated");
    assert_unchecked("s.xlsx", build_xlsx(&[("Data", &format!("{sheet}<row><c><v>5"))]), "truncated");
    assert_unchecked(
        "s.xlsx",
        build_xlsx(&[("Data", &format!(r#"{sheet}<row r="2"><c r="B2"><v>0</v></c></row>"#))]),
        "out of order",
    );
    assert_unchecked("s.xlsx", build_zip(["a.txt", "b.txt"].map(|name| (name.into(), "amount\n30\n"))), "not a table");
}

#[test]
fn facts_record_their_sheet_if_other_sheets_have_data() {
    let workbook = build_xlsx(&[("_Old", &build_sheet("1", "2")), ("Blank", ""), ("Data", &build_sheet("10", "20"))]);
    for (sheet, expected_sheet) in [(Some("_Old"), "_Old"), (None, "Data")] {
        let mut result = check_file("s.xlsx", &workbook, json!({"sheet": sheet}));
        assert!(result["sentence"].to_string().contains("only the sheet"), "{result}");
        let facts = result["facts"].take();
        assert_eq!(facts["read_options"], json!({"sheet": expected_sheet}));
        assert_eq!(check_file("s.xlsx", &workbook, json!({"recorded_facts": facts}))["verdict"], "current");
        let renamed = build_xlsx(&[("New", &build_sheet("10", "20"))]);
        let facts = json!({"rows": 2, "read_options": facts["read_options"]});
        assert_eq!(check_file("s.xlsx", renamed, json!({"recorded_facts": facts}))["verdict"], "uncheckable");
    }
    let result = check_file("s.xlsx", build_xlsx(&[("Data", &build_sheet("10", "20")), ("Blank", "")]), json!({}));
    assert!(
        !result["sentence"].as_str().unwrap().contains("sheet") && result["facts"]["read_options"].is_null(),
        "{result}"
    );
}
