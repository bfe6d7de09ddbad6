//! What a visitor receives from `scan_rows`.

use std::ops::ControlFlow;

use assurance_core::task::TaskState;
use assurance_formats::Row;
use assurance_formats::source::Reader;
use assurance_formats::structure::{
    Condition, Parallelism, RowDefect, RowScan, RowVisitor, ScanOptions, SkippedRowKind, scan_rows,
};

use super::summarize;

struct RowNumbers {
    numbers: Vec<u64>,
    limit: usize,
}

impl RowVisitor for RowNumbers {
    fn visit_row(&mut self, row: Row) -> ControlFlow<()> {
        self.numbers.push(row.number());
        if self.numbers.len() < self.limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

fn scan_text(text: impl AsRef<[u8]>, options: &ScanOptions, limit: usize) -> RowScan<RowNumbers> {
    let create_visitor = |_: &_| Ok(RowNumbers { numbers: Vec::new(), limit });
    scan_rows(Reader::new(&text.as_ref(), &TaskState::default()), "table.csv", options, create_visitor).unwrap()
}

#[test]
fn only_data_rows_are_visited_and_the_others_are_reported() {
    use SkippedRowKind::{Note, SectionLabel, Subtotal, Summary, Title, Total, Units};
    let text =
        "Sales\nday,amount\n,(EUR)\n2024-01-01,1\nFees\n2024-01-02,2\nSubtotal,2\nTotal,3\nAverage,1.5\nAll in euros\n";
    let scan = scan_text(text, &ScanOptions::default(), usize::MAX);
    let skipped: Vec<_> = scan.report.skipped_rows.iter().map(|skipped| (skipped.row, skipped.kind)).collect();
    assert_eq!(
        skipped,
        [(1, Title), (3, Units), (5, SectionLabel), (7, Subtotal), (8, Total), (9, Summary), (10, Note)]
    );
    assert_eq!(scan.into_visitor().numbers, [4, 6]);
}

#[test]
fn parallel_parts_visit_every_row_once_and_in_order() {
    let text = format!("item,amount\n{}Total,60000\n", "a,1\n".repeat(60_000));
    let options =
        ScanOptions { parallelism: Parallelism::Parallel { min_part_bytes: 10_000 }, ..ScanOptions::default() };
    let scan = scan_text(text, &options, usize::MAX);
    assert!(scan.parts.len() > 3);
    let numbers = scan.parts.iter().flat_map(|part| part.visitor.numbers.iter().map(|number| number + part.row_offset));
    assert!(numbers.eq(2..60_002));
}

#[test]
fn a_visitor_can_stop_the_scan() {
    let text = format!("item,amount\n{}\"unclosed", "a,1\n".repeat(60_000));
    assert_eq!(scan_text(text, &ScanOptions::default(), 2).into_visitor().numbers, [2, 3]);
}

#[test]
fn a_reader_of_keys_keeps_rows_that_have_only_text() {
    let text = "id,n\n007,1\nSpare key,\n009,2\nKey rotation\n\nFire drill,\n(4 rows)\n";
    let scan =
        |keeps_lone_cells| scan_text(text, &ScanOptions { keeps_lone_cells, ..ScanOptions::default() }, usize::MAX);
    assert_eq!([true, false].map(|keeps| scan(keeps).into_visitor().numbers), [vec![2, 3, 4, 5, 7], vec![2, 4]]);
}

#[test]
fn every_condition_of_a_filter_must_hold() {
    let text = "status,city,amount\nPaid,Köln,1\nPAID,New  York,2\nVoid,KÖLN,4\n,Köln,8\nTotal,,15\n";
    for (conditions, expected) in [
        (&["Status=paid"][..], "2 rows; amount=3"),
        (&["status != Void", "city=köln"], "2 rows; amount=9"),
        (&["city=new york"], "1 rows; amount=2"),
        (&["status="], "1 rows; amount=8"),
        (&["status=Open"], "0 rows; amount=0"),
    ] {
        let filter: Vec<_> = conditions.iter().map(|text| Condition::parse(text).unwrap()).collect();
        assert_eq!(summarize(text, &ScanOptions { filter: &filter, ..ScanOptions::default() }), expected);
    }
    assert_eq!(["status", "=Paid", "amount>=5", "status==Paid"].map(Condition::parse), [None, None, None, None]);
}

#[test]
fn a_filter_cannot_compare_a_cell_that_was_not_decoded() {
    let filter = [Condition::parse("city!=Köln").unwrap()];
    let scan =
        scan_text(b"city,amount\nK\xf6ln,1\n", &ScanOptions { filter: &filter, ..ScanOptions::default() }, usize::MAX);
    assert_eq!(scan.report.defect, Some(RowDefect::UndecodableLabel { row: 2 }));
}
