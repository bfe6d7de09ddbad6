//! Statements whose days are in one order, and whose rows within each day are in the opposite order.

use super::balance::{BalanceRow, Direction, PairChecks};

/// The first day, the days between, and the last day. An adjacent part of the file can continue the outer two.
const MAX_RUNS: usize = 3;

/// Rows whose balances are continuous.
#[derive(Clone, Copy)]
pub(super) struct BalanceRun {
    /// The date of the run's last row in the file.
    pub key: i64,
    pub oldest: BalanceRow,
    pub newest: BalanceRow,
}

/// Tests one order of days. It stops at the first row that contradicts that order.
#[derive(Clone, Default)]
pub(super) struct DayOrderCheck {
    runs: Vec<BalanceRun>,
    is_rejected: bool,
}

impl DayOrderCheck {
    pub fn reject(&mut self) {
        *self = Self { runs: Vec::new(), is_rejected: true };
    }

    #[inline]
    pub fn add_run(&mut self, run: BalanceRun, day_order: Direction) {
        if !self.is_rejected && self.try_add_run(run, day_order).is_none() {
            self.reject();
        }
    }

    /// Appends the rows of `later`, whose row numbers are `row_offset` too low.
    pub fn append(&mut self, later: Self, row_offset: u64, day_order: Direction) {
        if later.is_rejected {
            return self.reject();
        }
        for mut run in later.runs {
            run.oldest.row += row_offset;
            run.newest.row += row_offset;
            self.add_run(run, day_order);
        }
    }

    /// Returns all rows as one run, if their balances are continuous with the days in `day_order`.
    pub fn join_all_runs(&self, day_order: Direction) -> Option<BalanceRun> {
        let (&first, others) = self.runs.split_first()?;
        others.iter().try_fold(first, |joined, &run| join_runs(joined, run, day_order))
    }

    fn try_add_run(&mut self, run: BalanceRun, day_order: Direction) -> Option<()> {
        let is_ascending = day_order == Direction::OldestFirst;
        match &mut self.runs[..] {
            [.., last] if last.key == run.key => {
                let row_order = if is_ascending { Direction::NewestFirst } else { Direction::OldestFirst };
                *last = join_runs(*last, run, row_order)?;
            }
            [.., last] if (last.key < run.key) != is_ascending => return None,
            [_, middle, last] => (*middle, *last) = (join_runs(*middle, *last, day_order)?, run),
            _ => {
                self.runs.reserve_exact(MAX_RUNS - self.runs.len());
                self.runs.push(run);
            }
        }
        Some(())
    }
}

/// Returns `None` if the balance is not continuous between `above` and `below`, which are in `order`.
fn join_runs(above: BalanceRun, below: BalanceRun, order: Direction) -> Option<BalanceRun> {
    let (older, newer) = if order == Direction::OldestFirst { (above, below) } else { (below, above) };
    let mut checks = PairChecks::default();
    checks.check_pair(older.newest.balance, newer.oldest.amount, newer.oldest, false);
    let is_continuous = checks.checked_count > checks.break_count;
    is_continuous.then_some(BalanceRun { key: below.key, oldest: older.oldest, newest: newer.newest })
}
