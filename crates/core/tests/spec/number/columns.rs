use assurance_core::number::DecimalSeparator::{Comma, Point};
use assurance_core::number::{ColumnSum, DecimalSeparator, NumberValue, SumError, Unit};
use proptest::prelude::*;

use super::parse_decimal;
use crate::seeded::create_seeded_config;

/// Rows are numbered from 1.
fn build_column(cells: &[&str]) -> ColumnSum {
    let mut column = ColumnSum::default();
    (1..).zip(cells).for_each(|(row, cell)| _ = column.add_cell(row, cell.as_bytes()));
    column
}

/// Returns the total or the error message.
fn format_total(column: &ColumnSum, declared: Option<DecimalSeparator>, inferred: Option<DecimalSeparator>) -> String {
    column.get_total(declared, inferred).map_or_else(|error| error.to_string(), |total| total.to_plain_string())
}

fn sum_cells(cells: &[&str]) -> String {
    format_total(&build_column(cells), None, None)
}

#[test]
fn blank_cells_and_null_markers_add_nothing_and_null_markers_are_counted() {
    let cells = ["10.50", "", "-", "NA", "null", "19.5"];
    assert_eq!((sum_cells(&cells).as_str(), build_column(&cells).get_null_count()), ("30.00", 2));
    assert_eq!(sum_cells(&[""]), "0");
}

#[test]
fn the_last_cell_can_decide_the_separator_of_the_first() {
    assert_eq!(sum_cells(&["1.234", "2,000", "0.5"]), "2001.734");
    assert_eq!(sum_cells(&["1.234", "2,000", "0,5"]), "1236.500");
    let message = r#"row 2 holds "1.234", and no cell shows whether that separator is for decimals or thousands"#;
    assert_eq!(sum_cells(&["7", "1.234", "2.000"]), message);
}

#[test]
fn a_declared_separator_overrides_the_inferred_one_and_cannot_contradict_a_cell() {
    let (ambiguous, proven) = (build_column(&["1.234"]), build_column(&["1.234", "0.5"]));
    assert_eq!(format_total(&ambiguous, None, Some(Comma)), "1234");
    assert_eq!(format_total(&ambiguous, Some(Point), Some(Comma)), "1.234");
    assert_eq!(format_total(&proven, None, Some(Comma)), "1.734");
    assert!(matches!(proven.get_total(Some(Comma), None), Err(SumError::ConflictingSeparator(cell)) if cell.row == 2));
}

#[test]
fn numbers_of_any_magnitude_are_summed_exactly() {
    assert_eq!(sum_cells(&["12345678.5", "5.551115123125783e-17"]), "12345678.50000000000000005551115123125783");
    assert_eq!(sum_cells(&["1e40", "-1"]), "9".repeat(40));
    assert_eq!(sum_cells(&[&format!("0.{}", "9".repeat(50)), "1e-50"]), format!("1.{}", "0".repeat(50)));
    assert!(sum_cells(&["1e401"]).contains("limit of 400 digits"));
    assert!(sum_cells(&["1e-401"]).contains("limit of 400 digits"));
}

#[test]
fn the_error_names_the_first_cell_that_is_not_a_number() {
    assert_eq!(sum_cells(&["1", "about 5", "tbd"]), r#"row 2 holds "about 5", which is not a number"#);
    let message = r#"row 3 holds "1.5" and row 1 holds "2,5", which do not have the same decimal separator"#;
    assert_eq!(sum_cells(&["2,5", "3,5", "1.5"]), message);
    assert!(sum_cells(&[&"long\n".repeat(1000)]).len() < 120);
}

#[test]
fn a_cell_that_was_not_decoded_has_its_own_error() {
    for cell in [&b"\xa35"[..], "\u{fffd}5".as_bytes()] {
        let mut column = ColumnSum::default();
        column.add_cell(7, cell);
        assert_eq!(column.get_total(None, None), Err(SumError::InvalidEncoding { row: 7 }));
    }
}

#[test]
fn a_currency_may_appear_once_but_units_may_not_be_mixed() {
    assert_eq!(sum_cells(&["$1", "2", "$3"]), "6");
    assert_eq!(sum_cells(&["1%", "2%"]), "3");
    let message = r#"row 2 holds "$1" and row 4 holds "€3", which are not in one currency or unit"#;
    assert_eq!(sum_cells(&["5", "$1", "$2", "€3", "£4"]), message);
    assert!(sum_cells(&["5%", "0.05"]).ends_with("not in one currency or unit"));
    assert_eq!(build_column(&["1", "2 €", "EUR 3"]).get_unit(), Unit::parse("EUR"));
    assert_eq!(build_column(&["1"]).get_unit(), None);
}

#[test]
fn a_typed_number_has_a_decimal_point_whatever_the_text_cells_have() {
    let mut column = build_column(&["0,5"]);
    assert_eq!(column.add_typed_cell(2, b"1.234"), Some(NumberValue::Plain(parse_decimal("1.234"))));
    column.add_typed_cell(3, b"1.5e-40");
    assert_eq!(format_total(&column, None, None), format!("1.734{}15", "0".repeat(36)));
    column.add_typed_cell(4, b"inf");
    assert!(column.has_failed());
}

#[test]
fn only_a_column_of_amounts_proves_the_separator_for_its_file() {
    for label in ["31.12", "9.05", "4.2", "00.30"] {
        let column = build_column(&[label, "100"]);
        assert_eq!((column.get_separator(), column.get_separator_for_file()), (Some(Point), None), "{label}");
    }
    for amount in ["100.5", "01.125", "0.5", "-4.2", "$4.2", "1,000,000"] {
        for cells in [["4.2", amount], [amount, "4.2"]] {
            assert_eq!(build_column(&cells).get_separator_for_file(), Some(Point), "{amount}");
        }
    }
    assert_eq!(build_column(&["4,2"]).get_separator_for_file(), Some(Comma));
}

#[test]
fn a_partial_sum_counts_as_its_cells_would() {
    let mut column = build_column(&["1.000"]);
    column.add_value(NumberValue::Ambiguous(Point, parse_decimal("2.500")));
    column.add_value(NumberValue::Plain(parse_decimal("7")));
    assert_eq!([Point, Comma].map(|separator| format_total(&column, Some(separator), None)), ["10.500", "3507"]);
}

const CELLS: &[&str] =
    &["", "NA", "7", "-2", "1.5", "0.5", "1,5", "1.234", "2,000", "$1", "€1", "1%", "x", "\u{fffd}", "1e40", "1e999"];

proptest! {
    #![proptest_config(create_seeded_config(400))]

    #[test]
    fn two_merged_halves_equal_the_whole_column(cells in prop::collection::vec(prop::sample::select(CELLS), 0..5), split in 0..5_usize) {
        let split = split.min(cells.len());
        let (mut merged, whole) = (build_column(&cells[..split]), build_column(&cells));
        merged.merge(build_column(&cells[split..]), split as u64);
        for declared in [None, Some(Point), Some(Comma)] {
            prop_assert_eq!(format_total(&merged, declared, None), format_total(&whole, declared, None));
        }
        let summarize = |column: &ColumnSum| (column.has_numbers(), column.get_separator_for_file(), column.get_null_count());
        prop_assert!(whole.has_failed() || summarize(&merged) == summarize(&whole));
    }
}
