//! OpenDocument spreadsheets.

use std::io::Cursor;

use assurance_formats::readers::UNCALCULATED_FORMULA;
use assurance_formats::{Limit, ReadOptions, TableError};
use calamine::{Data, Ods, Reader as _};
use proptest::prelude::*;
use proptest::sample::select;

use crate::builders::{build_ods, build_ods_document, build_ods_row};
use crate::invariants::read_table;
use crate::{create_config, format_table};

/// The attributes and the children of a cell.
const CELLS: &[(&str, &str)] = &[
    ("", ""),
    (r#"office:value-type="float" office:value="-12.5""#, "<text:p>-12,50</text:p>"),
    (r#"office:value-type="percentage" office:value="0.25""#, "<text:p>25%</text:p>"),
    (r#"office:value-type="date" office:date-value="2024-03-05""#, "<text:p>5 Mar</text:p>"),
    (r#"office:value-type="boolean" office:boolean-value="true""#, ""),
    (r#"office:value-type="string" office:string-value="a &amp; b""#, ""),
    (
        r#"office:value-type="string""#,
        r#"<text:p>a<text:s text:c="2"/><text:span>&lt;b</text:span></text:p><text:p>c</text:p>"#,
    ),
    (r#"office:value-type="string""#, "<office:annotation><text:p>note</text:p></office:annotation><text:p>é</text:p>"),
];

fn build_row(attributes: &str, children: &str) -> String {
    format!(
        "<table:table-row><table:table-cell/><table:table-cell {attributes}>{children}</table:table-cell></table:table-row>"
    )
}

#[test]
fn a_formula_without_a_displayed_result_is_unknown() {
    for (attributes, children, expected) in [
        ("", "", UNCALCULATED_FORMULA),
        (r#"office:value-type="float" office:value="0""#, "", UNCALCULATED_FORMULA),
        (r#"office:value-type="float" office:value="0""#, "<text:p>0</text:p>", "0"),
        (r#"office:value="0" calcext:value-type="error""#, "<text:p>#DIV/0!</text:p>", "#DIV/0!"),
    ] {
        let rows = build_ods_row(1.0, 1) + &build_row(&format!(r#"table:formula="of:=1" {attributes}"#), children);
        assert_eq!(format_table("a.ods", build_ods(&rows)).unwrap(), format!("item|amount / |1 / |{expected}"));
    }
}

#[test]
fn a_hidden_sheet_is_not_selected() {
    let style = r#"<style:style style:name="ta2"><style:table-properties table:display="false"/></style:style>"#;
    let [old, new] = [("Old", "ta2", 1.0), ("New", "ta1", 2.0)].map(|(name, style_name, amount)| {
        format!(
            r#"<table:table table:name="{name}" table:style-name="{style_name}">{}</table:table>"#,
            build_ods_row(amount, 1)
        )
    });
    let workbook = build_ods_document(&format!("{style}<office:spreadsheet>{old}{new}</office:spreadsheet>"));
    assert_eq!(read_table("a.ods", &workbook, &ReadOptions::default()).unwrap().rows, [["", "2"]]);
    let text_document = build_ods_document(&format!("<office:text>{new}</office:text>"));
    assert_eq!(format_table("a.ods", text_document), Err(TableError::NotATable));
}

#[test]
fn blank_repeats_are_free_and_other_repeats_are_limited() {
    let padding = r#"<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>"#;
    assert_eq!(format_table("a.ods", build_ods(&(build_ods_row(1.0, 2) + padding))).unwrap(), "item|amount / |1 / |1");
    for (rows, limit) in [
        (build_ods_row(1.0, 10_000_001), Limit::Cells),
        (build_ods_row(1.0, u64::MAX), Limit::Cells),
        (
            build_row(r#"table:number-columns-repeated="9000""#, r#"<text:p>a<text:s text:c="9000"/></text:p>"#),
            Limit::Inflation,
        ),
        (build_row(r#"office:value="1" table:number-columns-repeated="16384""#, ""), Limit::Columns),
        (build_row("", r#"<text:p><text:s text:c="4000000000"/></text:p>"#), Limit::RowBytes),
    ] {
        assert_eq!(format_table("a.ods", build_ods(&rows)), Err(limit.into()));
    }
}

proptest! {
    #![proptest_config(create_config(30))]

    #[test]
    fn cells_equal_those_of_calamine(
        rows in prop::collection::vec((select(&[1, 1, 3, 900][..]), prop::collection::vec((1..3, select(CELLS)), 1..4)), 1..6),
    ) {
        let mut xml = build_ods_row(1.0, 50);
        for (row_repeats, cells) in rows {
            xml += &format!(r#"<table:table-row table:number-rows-repeated="{row_repeats}">"#);
            for (repeats, (attributes, children)) in cells {
                xml += &format!(r#"<table:table-cell table:number-columns-repeated="{repeats}" {attributes}>{children}</table:table-cell>"#);
            }
            xml += "</table:table-row>";
        }
        let workbook = build_ods(&xml);
        let expected = Ods::new(Cursor::new(&workbook)).unwrap().worksheet_range("Data").unwrap();
        let table = read_table("a.ods", &workbook, &ReadOptions::default()).unwrap();
        let last_row_number = expected.end().unwrap().0 + 1;
        prop_assert_eq!(table.row_numbers.last(), Some(&last_row_number.into()));
        for (row_index, column_index, data) in expected.cells().filter(|(row_index, ..)| *row_index as u64 + 1 >= table.row_numbers[0]) {
            let row = table.row_numbers.binary_search(&(row_index as u64 + 1)).ok().map(|index| &table.rows[index]);
            let cell = row.and_then(|row| row.get(column_index)).map_or("", String::as_str);
            prop_assert_eq!(cell, if *data == Data::Bool(true) { "TRUE".into() } else { data.to_string() });
        }
    }
}
