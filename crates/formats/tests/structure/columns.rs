//! Column names, and which columns hold amounts.

use assurance_formats::aggregate::ColumnContent;
use assurance_formats::structure::{ScanError, ScanOptions};

use super::{assert_standard, assert_summaries, profile_text};

#[test]
fn unnamed_and_repeated_columns_get_unique_names() {
    assert_summaries([
        ("change,,balance,\nEUR,1,EUR,2\n", "1 rows; column 2=1; column 4=2; AmbiguousHeader { row: 0 }"),
        ("control,,treated,\nX,Y,X,Y\n1,2,3,4\n", "1 rows; X (1)=1; Y (1)=2; X (2)=3; Y (2)=4"),
        ("X,x,X (1)\n1,2,3\n", "1 rows; X (1) (1)=1; x (2)=2; X (1) (2)=3"),
    ]);
    assert_summaries([(format!("item,amount,\n{}a,1,7\n", "a,1,\n".repeat(100)), "101 rows; amount=101; column 3=7")]);
}

#[test]
fn a_name_matches_in_any_case_spacing_and_unicode_form() {
    let layout =
        profile_text("\u{feff}\u{feff} Net  AMOUNT\u{200b},De\u{301}bit,x,x\n1,2,3,4\n", &ScanOptions::default())
            .unwrap()
            .layout;
    assert_eq!(["net amount", "débit", "X (2)"].map(|name| layout.find_column(name)), [Ok(0), Ok(1), Ok(3)]);
    assert_eq!(layout.find_column("x"), Err(ScanError::DuplicateColumn("x".into())));
}

#[test]
fn amounts_are_summed_in_every_notation() {
    assert_standard([
        "item,amount\na,\" $1,234.50 \"\nb,($40.00)\n",
        "item;amount\na;1\u{202f}234,50 €\nb;\u{2212}40,00 €\n",
        "item;amount\na;CHF 1’234.50\nb;-40.–\n",
        "item,amount\na,\"1234,50\"\nb,\"40,00-\"\n",
        "item,amount\na,=\"1234.50\"\nb,'-40\n",
        "item,amount\na,１２３４．５\nb,-4.0e1\n",
    ]);
    assert_summaries([("item,amount\na,NULL\nb,NULL\nc,１０\nd,１０\ne,NaN\n", "5 rows; amount=20")]);
}

#[test]
fn the_decimal_separator_is_decided_by_any_row_or_column() {
    let rows = "a;1.000\n".repeat(20_000);
    assert_summaries([
        (format!("item;amount\n{rows}b;0,5"), "20001 rows; amount=20000000.5"),
        (format!("item;amount\n{rows}b;0.5"), "20001 rows; amount=20000.5"),
        ("rate;amount\n0,5;1.000\n".into(), "1 rows; rate=0.5; amount=1000"),
    ]);
}

#[test]
fn a_column_that_cannot_be_summed_is_classified_by_its_numbers() {
    let classify = |name: &str, cells: &[&str]| {
        let rows: String = cells.iter().map(|cell| format!("2024-01-01;{cell}\n")).collect();
        profile_text(format!("day;{name}\n{rows}"), &ScanOptions::default()).unwrap().columns[1].content
    };
    for cell in ["5 lb", "5,00 DR", "<5", "\\7,000", "0.5 ETH", "1.5kg", "USDT 10.25", "1200円(税込)"] {
        assert_eq!(classify("x", &[cell, cell]), ColumnContent::Amounts, "{cell}");
    }
    for cell in ["14C", "3M", "1st", "1 Jan", "9 Mill Lane", "2024-05-01", "INV-5", "#12", "12:30"] {
        assert_eq!(classify("x", &[cell, cell]), ColumnContent::NoNumbers, "{cell}");
    }
    assert_eq!(classify("x", &["a", "b", "1001"]), ColumnContent::SomeNumbers);
    assert_eq!(classify("x", &["a", "b", "10.50"]), ColumnContent::Amounts);
    assert_eq!(classify("Amount (EUR)", &[&["pending"; 1_500][..], &["5"]].concat()), ColumnContent::Amounts);
}
