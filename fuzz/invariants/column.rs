//! Invariants of the column check. The input is lines of `key|group|amount|balance`.

use assurance_core::column::{
    AmountFormat, Cell, ColumnSample, PartAccumulator, RowCells, ScanPlan, SeriesOptions, TableAccumulator,
    build_series,
};

pub fn check(data: &[u8]) {
    let rows: Vec<Vec<&[u8]>> =
        data.split(|&byte| byte == b'\n').map(|line| line.split(|&byte| byte == b'|').collect()).collect();
    let cells = rows.iter().map(|row| row[0].to_vec()).filter(|cell| !cell.is_empty()).collect();
    let sample = ColumnSample { column_name: "key", cells };
    for amount_format in [None, Some(AmountFormat::default())] {
        let plan = ScanPlan::new(Some(&sample), &SeriesOptions::default(), amount_format);
        let plan = accumulate(&rows, plan, rows.len()).revise_plan().unwrap_or(plan);
        let whole = accumulate(&rows, plan, rows.len());
        assert_eq!(whole.revise_plan(), None, "a second scan is the last");
        assert!(whole.invalid_row_count <= whole.row_count);
        assert_eq!(
            describe_table(&whole),
            describe_table(&accumulate(&rows, plan, 2)),
            "parts do not change the result"
        );
    }
}

fn accumulate(rows: &[Vec<&[u8]>], plan: ScanPlan, rows_per_part: usize) -> TableAccumulator {
    let mut table = TableAccumulator::new(plan);
    for (part_index, part_rows) in rows.chunks(rows_per_part).enumerate() {
        let mut part = PartAccumulator::new(plan);
        for (row, cells) in (1..).zip(part_rows) {
            let get_text = |index: usize| cells.get(index).copied().unwrap_or_default().into();
            let get_amount = |index| plan.amount_format.map(|_| Cell { text: get_text(index), is_typed_number: false });
            let (key, group) = (Some(get_text(0)), Some(get_text(1)));
            part.add_row(&RowCells { row, key, group, credit: get_amount(2), balance: get_amount(3), debit: None });
        }
        table.add_part(0, part, (part_index * rows_per_part) as u64).unwrap();
    }
    table
}

/// Lists the counts and keys that a result would show.
fn describe_table(table: &TableAccumulator) -> Vec<String> {
    let mut facts: Vec<_> = table.invalid_cells.iter().map(|cell| format!("{cell:?}")).collect();
    if let Ok(set) = build_series(table, &SeriesOptions::default()) {
        for series in &set.series {
            assert!(series.report.required().count() <= series.span.count());
            facts.push(format!(
                "{:?} {} {:?}",
                series.group,
                series.axis.format_key(series.span.last),
                series.report.missing()
            ));
        }
        facts.extend(set.duplicates.iter().map(|duplicate| format!("{} {}", duplicate.key, duplicate.count)));
    }
    // Whether a sum overflows depends on the order of its terms.
    if let Some(balance) = table.reconcile_balances() {
        assert!(balance.breaks.len() as u64 <= balance.break_count && balance.break_count <= balance.checked_count);
        facts.push(format!("{} pairs", balance.checked_count + balance.unchecked_count));
    }
    facts
}
