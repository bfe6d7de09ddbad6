//! Excel 97-2003 workbooks.

use assurance_formats::readers::UNCALCULATED_FORMULA;

use crate::format_table;

/// Written by xlwt. Each `amount` is a formula that doubles `quantity`.
const UNCALCULATED_WORKBOOK: &[u8] = include_bytes!("../../../../fuzz/seeds/readers/xls-formulas");

#[test]
fn formulas_whose_results_are_all_empty_are_unknown() {
    let table = format_table("a.xls", UNCALCULATED_WORKBOOK).unwrap();
    assert_eq!(table.replace(UNCALCULATED_FORMULA, "?"), "quantity|amount / 10|? / 20|?");
}
