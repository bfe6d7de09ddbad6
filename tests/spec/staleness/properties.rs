//! Properties of generated exports, in many dialects and with each kind of row that is not data.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{TOOL, check_file};
use crate::builders::{build_rows, build_xlsx, compress_gzip, encode_utf16};
use crate::support::{Fixture, create_seeded_config};

/// A label, and two amounts in units of the last decimal digit.
type Record = (&'static str, [i64; 2]);

#[derive(Clone, Copy, Debug)]
enum Container {
    Text,
    ByteOrderMark,
    Utf16,
    Gzip,
    Xlsx,
}

#[derive(Clone, Debug)]
struct Dialect {
    delimiter: &'static str,
    line_ending: &'static str,
    /// The decimal separator and the group separator.
    separators: (&'static str, &'static str),
    scale: u32,
    /// The format of a positive and of a negative amount, with `#` for the digits.
    formats: [&'static str; 2],
    quotes_all: bool,
    container: Container,
}

#[derive(Clone, Debug)]
struct Structure {
    preamble: &'static [&'static [&'static str]],
    /// The names of the two columns of amounts, or `None` for a table without a header.
    amount_names: Option<[&'static str; 2]>,
    has_units_row: bool,
    has_section_labels: bool,
    group_size: usize,
    has_subtotals: bool,
    has_total: bool,
    footer: &'static [&'static [&'static str]],
}

const PREAMBLES: &[&[&[&str]]] = &[
    &[],
    &[&["Sales report"]],
    &[&["Branch", "Harbour Street", "Opened", "Mondays"]],
    &[&["Account", "12345"], &["Balance", "100"], &[]],
];
const FOOTERS: &[&[&[&str]]] =
    &[&[], &[&["End of report"]], &[&[], &["Total credits", "", "", "1"], &["Total debits", "", "", "2"]]];

fn generate_records() -> impl Strategy<Value = Vec<Record>> {
    let label = select(
        &["a", "b c", "Smith, Jo", "x;y|z", "5\" nail", "two\nlines", "tab\there", "Müller", "Total Energies"][..],
    );
    let amount =
        || (-999_999_999_999..999_999_999_999_i64, 0..12_u32).prop_map(|(amount, shift)| amount / 10_i64.pow(shift));
    prop::collection::vec((label, [amount(), amount()]), 3..25)
}

prop_compose! {
    fn generate_dialect()(
        delimiter in select(&[",", ";", "\t", "|"][..]),
        line_ending in select(&["\n", "\r\n", "\r", "\n\n"][..]),
        separators in select(&[(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " "), (",", "\u{202f}")][..]),
        scale in select(&[2, 2, 8][..]),
        formats in select(&[["#", "-#"], ["+#", "−#"], ["#", "#-"], ["$#", "($#)"], ["# €", "-# €"], ["USD #", "USD -#"]][..]),
        quotes_all: bool,
        container in select(&[Container::Text, Container::ByteOrderMark, Container::Utf16, Container::Gzip, Container::Xlsx][..]),
    ) -> Dialect {
        Dialect { delimiter, line_ending, separators, scale, formats, quotes_all, container }
    }
}

prop_compose! {
    fn generate_structure()(
        preamble in select(PREAMBLES),
        amount_names in select(&[Some(["net", "tax"]), Some(["amount", "amount"]), Some(["", "amount"]), Some(["amount", ""]), None][..]),
        (has_units_row, has_section_labels, has_subtotals, has_total) in any::<(bool, bool, bool, bool)>(),
        group_size in 2..6_usize,
        footer in select(FOOTERS),
    ) -> Structure {
        let preamble = if amount_names.is_some() { preamble } else { &[] };
        Structure { preamble, amount_names, has_units_row, has_section_labels, group_size, has_subtotals, has_total, footer }
    }
}

impl Dialect {
    fn format_amount(&self, amount: i64) -> String {
        let (divisor, scale) = (10_i64.pow(self.scale), self.scale as usize);
        let integer = (amount.abs() / divisor).to_string();
        let groups: Vec<_> = integer.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let digits =
            format!("{}{}{:0scale$}", groups.join(self.separators.1), self.separators.0, amount.abs() % divisor);
        self.formats[usize::from(amount < 0)].replace('#', &digits)
    }

    fn format_text(&self, rows: &[Vec<String>]) -> String {
        let quote = |cell: &String| match self.quotes_all || cell.contains(self.delimiter) || cell.contains(['"', '\n'])
        {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
        rows.iter()
            .map(|row| row.iter().map(quote).collect::<Vec<_>>().join(self.delimiter) + self.line_ending)
            .collect()
    }

    fn build_file(&self, rows: &[Vec<String>]) -> Vec<u8> {
        let text = self.format_text(rows);
        match self.container {
            Container::Text => text.into(),
            Container::ByteOrderMark => format!("\u{feff}{text}").into(),
            Container::Utf16 => encode_utf16(&text, u16::to_le_bytes),
            Container::Gzip => compress_gzip(text),
            Container::Xlsx => {
                let sheet = rows.iter().map(|row| build_rows(&[&row.iter().map(String::as_str).collect::<Vec<_>>()]));
                build_xlsx(&[("Data", &sheet.collect::<String>())])
            }
        }
    }
}

impl Structure {
    /// The total rows are those of `summed_records`, so that they can be left as they were when a record changes.
    fn build_rows(&self, records: &[Record], summed_records: &[Record], dialect: &Dialect) -> Vec<Vec<String>> {
        let to_row = |cells: &[&str]| cells.iter().map(|&cell| cell.to_owned()).collect::<Vec<_>>();
        let format_record = |first_cell: &str, (label, [net, tax]): Record| {
            to_row(&[first_cell, label, &dialect.format_amount(net), &dialect.format_amount(tax)])
        };
        let mut rows: Vec<_> = self.preamble.iter().map(|row| to_row(row)).collect();
        if let Some([net, tax]) = self.amount_names {
            rows.push(to_row(&["date", "item", net, tax]));
            rows.extend(self.has_units_row.then(|| to_row(&["", "", "(EUR)", "(EUR)"])));
        }
        for (group, summed_group) in records.chunks(self.group_size).zip(summed_records.chunks(self.group_size)) {
            rows.extend(self.has_section_labels.then(|| to_row(&["Posted items"])));
            rows.extend(group.iter().map(|&record| format_record("2024-03-01", record)));
            rows.extend(self.has_subtotals.then(|| format_record("Group Total", ("", sum_records(summed_group)))));
        }
        rows.extend(self.has_total.then(|| format_record("Grand Total", ("", sum_records(summed_records)))));
        rows.extend(self.footer.iter().map(|row| to_row(row)));
        rows
    }
}

fn sum_records(records: &[Record]) -> [i64; 2] {
    [0, 1].map(|column| records.iter().map(|(_, amounts)| amounts[column]).sum())
}

/// Replaces one digit of `amount`, which has at least `scale + 1` digits as it is written.
fn change_digit(amount: i64, position: Index, increment: i64, scale: u32) -> i64 {
    let digit_count = amount.abs().to_string().len().max(scale as usize + 1);
    let weight = 10_i64.pow(position.index(digit_count) as u32);
    let digit = amount.abs() / weight % 10;
    (amount.abs() + ((digit + increment) % 10 - digit) * weight) * if amount < 0 { -1 } else { 1 }
}

proptest! {
    #![proptest_config(create_seeded_config(80))]

    #[test]
    fn totals_are_the_same_in_any_dialect_and_structure(
        records in generate_records(),
        dialect in generate_dialect(),
        structure in generate_structure(),
    ) {
        let rows = structure.build_rows(&records, &records, &dialect);
        let mut facts = check_file("s.csv", dialect.build_file(&rows), json!({}))["facts"].take();
        let [net, tax] = sum_records(&records).map(|sum| format!("{sum}e-{}", dialect.scale));
        let names = [0, 1].map(|index| facts["numeric"][index]["name"].take());
        let expected = json!({"rows": records.len(), "numeric": [{"name": names[0], "total": net}, {"name": names[1], "total": tax}]});
        prop_assert!(names[1].is_string(), "{}\n{facts}", dialect.format_text(&rows));
        let result = check_file("s.csv", dialect.build_file(&rows), json!({"recorded_facts": expected, "tolerance": 0}));
        prop_assert!(result["verdict"] == "current", "{}\n{result}", dialect.format_text(&rows));
    }

    #[test]
    fn changing_any_digit_of_any_amount_is_never_current(
        records in generate_records(),
        dialect in generate_dialect(),
        structure in generate_structure(),
        (row, column, position, increment) in (any::<Index>(), 0..2_usize, any::<Index>(), 1..10_i64),
        updates_total_rows: bool,
    ) {
        let mut changed = records.clone();
        let amount = &mut row.get_mut(&mut changed).1[column];
        *amount = change_digit(*amount, position, increment, dialect.scale);
        let changed_rows = structure.build_rows(&changed, if updates_total_rows { &changed } else { &records }, &dialect);

        let fixture = Fixture::new();
        fixture.write("before.csv", dialect.build_file(&structure.build_rows(&records, &records, &dialect)));
        fixture.write("after.csv", dialect.build_file(&changed_rows));
        let facts = fixture.call(TOOL, json!({"source": "before.csv"}))["facts"].take();
        let mut facts_without_sha256 = facts.clone();
        facts_without_sha256["sha256"] = Value::Null;
        for (parameter, claims) in [("recorded_facts", facts), ("recorded_facts", facts_without_sha256), ("document", json!("before.csv"))] {
            let result = fixture.call(TOOL, json!({"source": "after.csv", parameter: claims}));
            prop_assert!(result["verdict"] == "contradicted", "{}\n{result}", dialect.format_text(&changed_rows));
        }
    }

    #[test]
    fn returned_facts_are_current_against_their_own_source(
        contents in "([ab]{1,2}[,;]){0,3}\n([-$ ab\"]?[0-9]{0,20}[.,]?[0-9]{0,3}[,;\n]){0,20}",
    ) {
        let facts = check_file("s.csv", &contents, json!({}))["facts"].take();
        prop_assert_eq!(&check_file("s.csv", &contents, json!({"recorded_facts": facts}))["verdict"], "current");
    }
}
