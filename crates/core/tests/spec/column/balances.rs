//! Running balances over generated statements.

use assurance_core::column::{
    AmountFormat, Cell, ColumnSample, PartAccumulator, RowCells, ScanPlan, SeriesOptions, TableAccumulator,
};
use assurance_core::number::Decimal;
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

#[derive(Clone, Debug)]
struct Transaction {
    number: usize,
    amount_cents: i64,
    balance_cents: i64,
}

/// How the transactions are divided into files and parts.
#[derive(Clone, Copy, Debug)]
struct Layout {
    rows_per_file: usize,
    rows_per_part: usize,
    /// Bit `n` says whether file `n` is newest first.
    reversed_files: u32,
}

fn build_transactions(amounts: &[i64]) -> Vec<Transaction> {
    let mut balance_cents = 0;
    let to_transaction = |(number, &amount_cents)| {
        balance_cents += amount_cents;
        Transaction { number, amount_cents, balance_cents }
    };
    amounts.iter().enumerate().map(to_transaction).collect()
}

/// Returns the unexplained amount of each break, in cents.
fn list_unexplained_amounts(transactions: &[Transaction], layout: Layout) -> Vec<i128> {
    let sample = ColumnSample { column_name: "number", cells: vec![b"1".to_vec()] };
    let plan = ScanPlan::new(Some(&sample), &SeriesOptions::default(), Some(AmountFormat::default()));
    let to_cell = |cents: i64| {
        Some(Cell { text: Decimal::new(cents.into(), 2).to_string().into_bytes().into(), is_typed_number: false })
    };
    let mut table = TableAccumulator::new(plan);
    // The names of the files are in the opposite order to their rows.
    for (file_index, rows) in transactions.chunks(layout.rows_per_file).rev().enumerate() {
        let mut rows = rows.to_vec();
        if layout.reversed_files >> file_index & 1 == 1 {
            rows.reverse();
        }
        for part_rows in rows.chunks(layout.rows_per_part) {
            let mut part = PartAccumulator::new(plan);
            for row in part_rows {
                let key = Some(row.number.to_string().into_bytes().into());
                part.add_row(&RowCells {
                    key,
                    credit: to_cell(row.amount_cents),
                    balance: to_cell(row.balance_cents),
                    ..RowCells::default()
                });
            }
            table.add_part(file_index, part, 0).unwrap();
        }
    }
    let breaks = table.reconcile_balances().unwrap().breaks;
    breaks.iter().map(|entry| entry.actual.checked_sub(entry.expected).unwrap().mantissa).collect()
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    /// Small amounts make it likely that the wrong direction also fits some rows.
    #[test]
    fn removing_any_interior_row_with_an_amount_breaks_the_balance_by_that_amount(
        amounts in prop::collection::vec(prop_oneof![-2..=2_i64, -100_000..100_000_i64], 3..16),
        (rows_per_file, rows_per_part, reversed_files) in (1..16_usize, 1..6_usize, any::<u32>()),
    ) {
        let (transactions, layout) = (build_transactions(&amounts), Layout { rows_per_file, rows_per_part, reversed_files });
        prop_assert_eq!(list_unexplained_amounts(&transactions, layout), []);
        for index in (1..amounts.len() - 1).filter(|&index| amounts[index] != 0) {
            let mut remaining = transactions.clone();
            remaining.remove(index);
            prop_assert_eq!(list_unexplained_amounts(&remaining, layout), [i128::from(amounts[index])], "without row {}", index);
        }
    }
}
