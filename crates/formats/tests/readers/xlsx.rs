//! The xlsx reader, compared with calamine over the ways in which writers spell a workbook.

use std::io::{Cursor, Read};

use assurance_formats::readers::UNCALCULATED_FORMULA;
use assurance_formats::{ReadOptions, TableError};
use calamine::{Data, Reader as _, Xlsx};
use proptest::prelude::*;
use proptest::sample::select;

use crate::builders::{NUMBER_FORMATS, build_rows, build_xlsx, build_zip, encode_utf16};
use crate::invariants::read_table;
use crate::{create_config, format_table, format_table_with};

/// The text after `<c` and its reference.
const CELLS: &[&str] = &[
    "/>",
    " s=\"1\"/>",
    "></c>",
    "><v>12</v></c>",
    "><v>-1.25E-3</v></c>",
    "><v> 7 </v></c>",
    "><v>1&#50;</v></c>",
    "><v/></c>",
    " s=\"\" t=\"n\"><v>0.5</v></c>",
    " t='n' s='1'><v>45356</v></c>",
    " s=\"1\" cm=\"1\"><v>45356.25</v></c>",
    " t=\"s\"><v>1</v></c>",
    " t=\"s\"><v>2</v></c>",
    " t=\"s\"><v>3</v></c>",
    " t=\"s\"><v>4</v></c>",
    " t=\"s\"><v></v></c>",
    " t=\"b\"><v>0</v></c>",
    " t=\"b\"><v>true</v></c>",
    " t=\"e\"><v>#N/A</v></c>",
    " t=\"d\"><v>2024-03-05T14:00:00</v></c>",
    " t=\"str\"><f>A1&amp;\"x\"</f><v>a &lt; b_x000D_c</v></c>",
    " t=\"str\"><f>\"\"</f><v></v></c>",
    "><f t=\"shared\" si=\"0\"/><v>3</v></c>",
    "><f t=\"shared\" ref=\"A1:A9\" si=\"0\">IF(B1>2,1,0)</f><v>4</v></c>",
    ">\n  <!-- a remark -->\n  <v>5</v>\n</c>\n",
    " t=\"inlineStr\"><is><t>Müller</t></is></c>",
    " t=\"inlineStr\"><is><t>a_b _x005F_x0041_</t></is></c>",
    " t=\"inlineStr\"><v>9</v><is><t><![CDATA[</c> & 5]]></t></is></c>",
    " t=\"inlineStr\"><is><r><t>one</t></r><r><rPr><b/></rPr><t xml:space=\"preserve\"> two</t></r></is></c>",
];

/// Asserts that the rows under the header, which is row 1, have the cells that calamine finds.
#[track_caller]
fn assert_matches_calamine(workbook: &[u8]) {
    let expected = Xlsx::new(Cursor::new(workbook)).unwrap().worksheet_range("Data").unwrap();
    let table = read_table("a.xlsx", workbook, &ReadOptions { header_row: Some(1), ..ReadOptions::default() }).unwrap();
    for (row_number, cells) in table.row_numbers.iter().zip(&table.rows) {
        for column_index in 0..expected.width().max(cells.len()) {
            let cell = cells.get(column_index).map_or("", String::as_str);
            let data = expected.get_value((*row_number as u32 - 1, column_index as u32)).unwrap_or(&Data::Empty);
            assert!(is_text_of(data, cell), "row {row_number}, column {column_index}: {cell:?} for {data:?}");
        }
    }
    let non_blank_rows = expected.rows().filter(|row| row.iter().any(|data| !is_text_of(data, "")));
    assert_eq!(table.rows.len() + 1, non_blank_rows.count());
}

fn is_text_of(data: &Data, text: &str) -> bool {
    match data {
        Data::Float(number) => text.parse().is_ok_and(|parsed: f64| (parsed - number).abs() <= number.abs() * 1e-14),
        Data::DateTime(date_time) if date_time.is_duration() => text.starts_with("PT"),
        Data::DateTime(date_time) => {
            let (year, month, day, ..) = date_time.to_ymd_hms_milli();
            text.starts_with(&format!("{year:04}-{month:02}-{day:02}"))
        }
        Data::Bool(value) => text.eq_ignore_ascii_case(&value.to_string()),
        other => other.to_string().trim_ascii() == text,
    }
}

/// Rebuilds the workbook with `edit` applied to the name and text of each entry.
fn edit_entries<T: AsRef<[u8]>>(workbook: &[u8], edit: impl Fn(String, String) -> (String, T)) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    build_zip((0..archive.len()).map(|index| {
        let mut entry = archive.by_index(index).unwrap();
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        edit(String::from_utf8_lossy(entry.name_raw()).into(), text)
    }))
}

fn replace_text(workbook: &[u8], from: &str, to: &str) -> Vec<u8> {
    edit_entries(workbook, |name, text| (name, text.replace(from, to)))
}

fn build_sales() -> Vec<u8> {
    build_xlsx(&[("Data", &build_rows(&[&["item", r#" t="s"><v>1</v>"#], &["a", "1234.5"], &["b", "-40"]]))])
}

fn request_calculation_on_load(workbook: &[u8]) -> Vec<u8> {
    replace_text(workbook, "</sheets>", r#"</sheets><calcPr calcId="124519" fullCalcOnLoad="1"/>"#)
}

fn build_generated_row(row_number: usize, cells: &[&str], has_references: bool) -> String {
    let format_reference =
        |reference: String| if has_references { format!(" r=\"{reference}\"") } else { String::new() };
    let mut xml = format!("<row{} spans=\"1:4\"", format_reference(row_number.to_string()));
    if cells.is_empty() {
        return xml + "/>";
    }
    xml += ">";
    for (cell, column) in cells.iter().zip("ACDZ".chars()) {
        xml += &format!("<c{}{cell}", format_reference(format!("{column}{row_number}")));
    }
    xml + "</row>"
}

proptest! {
    #![proptest_config(create_config(30))]

    /// The longest sheets span several buffers and batches, whose ends then fall inside any kind of tag.
    #[test]
    fn cells_equal_those_of_calamine(
        pattern in prop::collection::vec(prop::collection::vec(select(CELLS), 0..6), 1..8),
        row_count in select(&[8, 8, 8, 2_500][..]),
        has_references: bool,
    ) {
        let mut xml = build_rows(&[&["a", "b", "c", "d"]]);
        for (row_number, cells) in (3..).step_by(2).zip(pattern.iter().cycle()).take(row_count) {
            xml += &build_generated_row(row_number, cells, has_references);
        }
        assert_matches_calamine(&build_xlsx(&[("Data", &xml)]));
    }
}

#[test]
fn number_formats_mark_the_same_dates_as_in_calamine_in_either_epoch() {
    let mut xml = build_rows(&[&["value"]]);
    for style in 0..NUMBER_FORMATS.len() + 2 {
        xml += &build_rows(&[&[&format!(" s=\"{style}\"><v>45356</v>")]]);
    }
    let workbook = build_xlsx(&[("Data", &xml)]);
    assert_matches_calamine(&workbook);
    assert_matches_calamine(&replace_text(&workbook, "<sheets>", "<workbookPr date1904=\"1\"/><sheets>"));
}

#[test]
fn a_cell_has_the_text_that_a_spreadsheet_shows() {
    let cells =
        [r#" s="1"><v>45356</v>"#, r#" s="1"><v>45356.5</v>"#, "7.0", "0.30000000000000004", r#" t="b"><v>1</v>"#];
    let workbook = build_xlsx(&[("Data", &build_rows(&[&["a", "b", "c", "d", "e"], &cells]))]);
    assert_eq!(format_table("a.xlsx", workbook).unwrap(), "a|b|c|d|e / 2024-03-05|2024-03-05T12:00:00|7|0.3|TRUE");
}

#[test]
fn a_placeholder_result_of_a_formula_is_unknown() {
    const UNKNOWN: &str = UNCALCULATED_FORMULA;
    // The cell, its text in a calculated workbook, and its text in one that asks to be calculated on load.
    for (cell, calculated, uncalculated) in [
        (" ><f>A1</f><v>0</v>", "0", UNKNOWN),
        (" ><f>A1</f><v>0.0</v>", "0", UNKNOWN),
        (r#" t="str"><f>A1</f><v></v>"#, "", UNKNOWN),
        (" ><f>A1</f><v>60</v>", "60", "60"),
        ("0", "0", "0"),
        (" ><f>A1</f>", UNKNOWN, UNKNOWN),
        (" ><f>A1</f><v/>", UNKNOWN, UNKNOWN),
        (r#" t="str"><f>A1</f>"#, UNKNOWN, UNKNOWN),
    ] {
        let workbook = build_xlsx(&[("Data", &build_rows(&[&["amount", "n"], &["5", "1"], &[cell, "2"]]))]);
        for (workbook, expected) in [(request_calculation_on_load(&workbook), uncalculated), (workbook, calculated)] {
            assert_eq!(format_table("a.xlsx", workbook).unwrap(), format!("amount|n / 5|1 / {expected}|2"), "{cell}");
        }
    }
}

#[test]
fn each_placeholder_of_an_array_formula_is_unknown() {
    let formula = r#" ><f t="array" ref="A3:B4">X</f><v>0</v>"#;
    let rows = build_rows(&[&["a", "b"], &["1", "2"], &[formula, "0"], &["0", "0"], &["0", "0"]]);
    let table = format_table("a.xlsx", request_calculation_on_load(&build_xlsx(&[("Data", &rows)]))).unwrap();
    assert_eq!(table.replace(UNCALCULATED_FORMULA, "?"), "a|b / 1|2 / ?|? / ?|? / 0|0");
}

#[test]
fn parts_are_found_under_any_name_and_spelling() {
    let workbook = build_sales();
    for variant in [
        edit_entries(&workbook, |name, text| (name, text.replace('<', "<x:").replace("<x:/", "</x:"))),
        edit_entries(&workbook, |name, text| (name, encode_utf16(&text, u16::to_le_bytes))),
        edit_entries(&workbook, |name, text| (name, format!("\u{feff}<?xml version=\"1.0\"?>\r\n{text}"))),
        edit_entries(&workbook, |name, text| (name.to_uppercase().replace('/', "\\"), text)),
        edit_entries(&workbook, |name, text| (name.replace("workbook.", "b."), text.replace("workbook.", "b."))),
        replace_text(&workbook, "><", ">\r\n<"),
        replace_text(&workbook, "\"worksheets/", "\"/xl/worksheets/"),
        replace_text(&workbook, "\"worksheets/", "\"../xl/./worksheets/"),
    ] {
        assert_eq!(format_table("a.xlsx", variant).unwrap(), "item|amount / a|1234.5 / b|-40");
    }
}

#[test]
fn a_missing_part_or_a_wrong_checksum_is_corruption() {
    let rename = |part| edit_entries(&build_sales(), |name, text| (name.replace(part, "other"), text));
    // The sheet is the first entry of the central directory.
    let mut wrong_checksum = build_sales();
    let entry_index = memchr::memmem::find(&wrong_checksum, b"PK\x01\x02").unwrap();
    wrong_checksum[entry_index + 16] ^= 1;
    let unordered = replace_text(&build_sales(), "</sheetData>", r#"<row r="1"><c><v>1</v></c></row></sheetData>"#);
    for workbook in [rename("sheet1"), rename("sharedStrings"), wrong_checksum, unordered] {
        assert!(matches!(format_table("a.xlsx", workbook), Err(TableError::Corrupt(_))));
    }
}

#[test]
fn a_cover_sheet_is_skipped_only_on_request() {
    let cover = build_rows(&[&["Sales"], &["Prepared by finance"]]);
    let data = build_rows(&[&["item", "n"], &["a", "1"]]);
    let workbook = build_xlsx(&[("Cover", &cover), ("Blank", ""), ("_Old", &data), ("Data", &data)]);
    assert_eq!(format_table("a.xlsx", &workbook), Err(TableError::AmbiguousSheet(vec!["Cover".into(), "Data".into()])));
    let options = ReadOptions { skip_cover_sheets: true, ..ReadOptions::default() };
    assert_eq!(format_table_with("a.xlsx", &workbook, &options).unwrap(), "item|n / a|1");
}
