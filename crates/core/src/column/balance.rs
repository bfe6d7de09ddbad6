//! The running balance of one account in one file.
//!
//! Whether the rows are oldest first or newest first is known only at the end, so each pair of consecutive balances is
//! checked in both directions. Rows without a balance add their amounts to the next pair.

use super::day_order::{BalanceRun, DayOrderCheck};
use crate::coverage::cell_dates::SECONDS_PER_DAY;
use crate::number::Decimal;

/// Breaks that are kept for one account in one file. Further breaks are only counted.
pub const MAX_LISTED_BREAKS: usize = 10_000;
/// A direction that has this many more breaks than twice the other's is evidently wrong, and its breaks are not kept.
const WRONG_DIRECTION_MARGIN: u64 = 32;
/// A program that adds binary floats prints errors in the last of about 15 significant digits.
const FLOAT_RELATIVE_ERROR: f64 = 1e-14;
const MAX_FLOAT_DIGITS: u32 = 17;
/// A difference with fewer decimal places is money, whatever the size of the balance.
const MIN_FLOAT_ERROR_SCALE: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    OldestFirst,
    NewestFirst,
}

impl Direction {
    pub const ALL: [Self; 2] = [Self::OldestFirst, Self::NewestFirst];
}

/// The sum of the amounts of consecutive rows.
#[derive(Clone, Copy)]
pub(super) struct AmountRun {
    /// `None` if an amount is invalid or the sum overflows.
    pub sum: Option<Decimal>,
    pub row_count: u64,
}

/// A row that has a balance.
#[derive(Clone, Copy)]
pub(super) struct BalanceRow {
    pub row: u64,
    pub balance: Decimal,
    pub amount: Option<Decimal>,
}

/// A balance that does not follow from the previous one.
#[derive(Clone, Copy)]
pub(super) struct Mismatch {
    pub row: u64,
    pub expected: Decimal,
    pub actual: Decimal,
}

/// The outcome of checking pairs of consecutive balances in one direction.
#[derive(Clone, Default)]
pub(super) struct PairChecks {
    pub checked_count: u64,
    /// Pairs with an invalid amount between them, or whose sum overflows.
    pub unchecked_count: u64,
    pub break_count: u64,
    /// Breaks that disappear if the amounts have the opposite sign.
    pub opposite_sign_count: u64,
    pub breaks: Vec<Mismatch>,
}

/// Consecutive rows of one account.
#[derive(Clone, Default)]
pub(super) struct Segment {
    /// The rows before the first balance.
    pub leading: AmountRun,
    /// The first and the last row that have a balance.
    pub ends: Option<(BalanceRow, BalanceRow)>,
    /// The rows after the last balance.
    pub trailing: AmountRun,
    /// The first and the last date or number.
    pub keys: Option<(i64, i64)>,
    /// A closing balance that is stated below the table, whatever the order of the rows.
    pub closing: Option<BalanceRow>,
    /// Indexed by [`Direction`].
    pub checks: [PairChecks; 2],
    /// Indexed by the [`Direction`] of the days.
    pub day_orders: [DayOrderCheck; 2],
}

impl Default for AmountRun {
    fn default() -> Self {
        Self { sum: Some(Decimal::default()), row_count: 0 }
    }
}

impl AmountRun {
    pub fn concat(self, other: Self) -> Self {
        Self { sum: self.add_to(other.sum), row_count: self.row_count + other.row_count }
    }

    #[inline]
    pub fn add_to(self, amount: Option<Decimal>) -> Option<Decimal> {
        if self.row_count == 0 { amount } else { self.sum?.checked_add(amount?) }
    }
}

impl Segment {
    /// `amount` is `None` if it is invalid.
    #[inline]
    pub fn add_row(&mut self, row: u64, key: Option<i64>, amount: Option<Decimal>, balance: Option<Decimal>) {
        if let Some(key) = key {
            self.keys.get_or_insert((key, key)).1 = key;
        }
        match (key, balance) {
            (Some(key), Some(balance)) if key % SECONDS_PER_DAY == 0 => {
                let row = BalanceRow { row, balance, amount };
                for (check, day_order) in self.day_orders.iter_mut().zip(Direction::ALL) {
                    check.add_run(BalanceRun { key, oldest: row, newest: row }, day_order);
                }
            }
            (_, None) if amount.is_some_and(|amount| amount.mantissa == 0) => {}
            _ => self.day_orders.iter_mut().for_each(DayOrderCheck::reject),
        }
        match balance {
            Some(balance) => self.add_balance(BalanceRow { row, balance, amount }),
            None if amount.is_some_and(|amount| amount.mantissa == 0) => {}
            None => self.add_run(AmountRun { sum: amount, row_count: 1 }),
        }
    }

    /// Appends the rows of `later`, whose row numbers are `row_offset` too low.
    pub fn append(&mut self, later: Self, row_offset: u64) {
        if let Some((first, last)) = later.keys {
            self.keys.get_or_insert((first, last)).1 = last;
        }
        self.closing =
            later.closing.map(|closing| BalanceRow { row: closing.row + row_offset, ..closing }).or(self.closing);
        for ((own, later), day_order) in self.day_orders.iter_mut().zip(later.day_orders).zip(Direction::ALL) {
            own.append(later, row_offset, day_order);
        }
        self.add_run(later.leading);
        let Some((first, last)) = later.ends else { return };
        self.add_balance(BalanceRow { row: first.row + row_offset, ..first });
        if let Some((_, own_last)) = &mut self.ends {
            *own_last = BalanceRow { row: last.row + row_offset, ..last };
        }
        self.trailing = later.trailing;
        for (own, later) in self.checks.iter_mut().zip(later.checks) {
            own.append(later, row_offset);
        }
    }

    /// Returns all rows as one run, if only reversing the rows of each day makes their balances continuous.
    pub fn join_reversed_days(&self) -> Option<BalanceRun> {
        if self.checks.iter().any(|checks| checks.break_count == 0) {
            return None;
        }
        self.day_orders.iter().zip(Direction::ALL).find_map(|(check, day_order)| check.join_all_runs(day_order))
    }

    fn add_run(&mut self, run: AmountRun) {
        let own = if self.ends.is_some() { &mut self.trailing } else { &mut self.leading };
        *own = own.concat(run);
    }

    #[inline]
    fn add_balance(&mut self, next: BalanceRow) {
        let Some((_, last)) = &mut self.ends else {
            self.ends = Some((next, next));
            return;
        };
        let (previous, between) = (std::mem::replace(last, next), std::mem::take(&mut self.trailing));
        let [oldest_first, newest_first] = &mut self.checks;
        let keeps_breaks =
            |own: &PairChecks, other: &PairChecks| own.break_count < 2 * other.break_count + WRONG_DIRECTION_MARGIN;
        oldest_first.check_pair(
            previous.balance,
            between.add_to(next.amount),
            next,
            keeps_breaks(oldest_first, newest_first),
        );
        newest_first.check_pair(
            next.balance,
            between.add_to(previous.amount),
            previous,
            keeps_breaks(newest_first, oldest_first),
        );
    }
}

impl PairChecks {
    /// Checks that `newer.balance` is `older_balance` plus `amount`.
    #[inline]
    pub fn check_pair(
        &mut self,
        older_balance: Decimal,
        amount: Option<Decimal>,
        newer: BalanceRow,
        keeps_break: bool,
    ) {
        let expected = amount.and_then(|amount| older_balance.checked_add(amount));
        let difference = expected.and_then(|expected| newer.balance.checked_sub(expected));
        let (Some(amount), Some(expected), Some(difference)) = (amount, expected, difference) else {
            self.unchecked_count += 1;
            return;
        };
        self.checked_count += 1;
        if difference.mantissa == 0 || is_float_error(difference, older_balance, newer.balance) {
            return;
        }
        self.break_count += 1;
        if !keeps_break {
            return;
        }
        if older_balance.checked_sub(amount).is_some_and(|negated| negated.normalize() == newer.balance.normalize()) {
            self.opposite_sign_count += 1;
        }
        if self.breaks.len() < MAX_LISTED_BREAKS {
            self.breaks.push(Mismatch { row: newer.row, expected, actual: newer.balance });
        }
    }

    fn append(&mut self, later: Self, row_offset: u64) {
        self.checked_count += later.checked_count;
        self.unchecked_count += later.unchecked_count;
        self.break_count += later.break_count;
        self.opposite_sign_count += later.opposite_sign_count;
        let breaks = later.breaks.into_iter().take(MAX_LISTED_BREAKS - self.breaks.len());
        self.breaks.extend(breaks.map(|mismatch| Mismatch { row: mismatch.row + row_offset, ..mismatch }));
    }
}

/// Whether `difference` is the rounding error of balances that were computed as binary floats: 0.1 + 0.2 is written as
/// 0.30000000000000004.
#[inline]
fn is_float_error(difference: Decimal, older_balance: Decimal, newer_balance: Decimal) -> bool {
    if difference.scale < MIN_FLOAT_ERROR_SCALE || difference.normalize().scale < MIN_FLOAT_ERROR_SCALE {
        return false;
    }
    let fits_float = |value: Decimal| value.mantissa.unsigned_abs() < 10_u128.pow(MAX_FLOAT_DIGITS);
    let get_magnitude = |value: Decimal| value.mantissa.unsigned_abs() as f64 / 10_f64.powi(value.scale as i32);
    fits_float(older_balance)
        && fits_float(newer_balance)
        && get_magnitude(difference)
            <= FLOAT_RELATIVE_ERROR * get_magnitude(older_balance).max(get_magnitude(newer_balance))
}
