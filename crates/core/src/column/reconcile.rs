//! Orders the statements of each account, and checks the balance from each one to the next.

use foldhash::HashMap;

use super::balance::{AmountRun, BalanceRow, Direction, PairChecks, Segment};
use crate::number::Decimal;

/// The dates decide the direction of a file, unless the other direction has at least this many fewer breaks.
const MIN_BREAKS_TO_OVERRULE_DATES: u64 = 2;

#[derive(Debug)]
pub struct BalanceBreak<'a> {
    pub file_index: usize,
    pub group: Option<&'a str>,
    pub row: u64,
    pub expected: Decimal,
    pub actual: Decimal,
}

#[derive(Debug, Default)]
pub struct Reconciliation<'a> {
    /// Pairs of consecutive balances that were compared.
    pub checked_count: u64,
    /// Pairs with an invalid amount between them, or whose sum overflows.
    pub unchecked_count: u64,
    pub break_count: u64,
    /// By account, oldest first. It has fewer than `break_count` entries if a file exceeds the limit for listing.
    pub breaks: Vec<BalanceBreak<'a>>,
    /// Breaks at the first balance of a file.
    pub boundary_break_count: u64,
    /// Breaks that disappear if the amounts have the opposite sign.
    pub opposite_sign_count: u64,
    /// Rows with an amount that follow the last balance of their account.
    pub unbalanced_row_count: u64,
    /// The indexes of the first two files that have a break between them and overlapping dates.
    pub overlapping_files: Option<(usize, usize)>,
}

/// The rows of one account in one file.
pub(super) struct Statement {
    pub file_index: usize,
    pub segment: Segment,
}

impl<'a> Reconciliation<'a> {
    /// `statements` are in the order of their file names, which decides where their dates do not.
    /// `file_closings` has, by file index, the closing balances that name no account.
    pub(super) fn add_account(
        &mut self,
        group: Option<&'a str>,
        statements: &[Statement],
        file_closings: &HashMap<usize, BalanceRow>,
    ) {
        let default_direction = find_common_direction(statements);
        let mut statements: Vec<_> = statements.iter().collect();
        statements.sort_by_key(|statement| statement.get_key_bounds());
        let mut previous: Option<(&Statement, Decimal)> = None;
        let mut pending = AmountRun::default();
        for statement in statements {
            let direction = statement.find_direction().unwrap_or(default_direction);
            let Some((before, oldest, newest, after)) = statement.orient(direction) else {
                pending = pending.concat(statement.segment.leading);
                continue;
            };
            let reordered = statement.segment.join_reversed_days();
            let (oldest, newest) = reordered.map_or((oldest, newest), |run| (run.oldest, run.newest));
            if let Some((earlier, closing_balance)) = previous {
                let mut boundary = PairChecks::default();
                boundary.check_pair(closing_balance, pending.concat(before).add_to(oldest.amount), oldest, true);
                self.add_checks(&boundary, Direction::OldestFirst, statement.file_index, group);
                self.boundary_break_count += boundary.break_count;
                if boundary.break_count > 0 && earlier.overlaps(statement) {
                    self.overlapping_files.get_or_insert((earlier.file_index, statement.file_index));
                }
            }
            let checks = &statement.segment.checks[direction as usize];
            if reordered.is_some() {
                self.checked_count += checks.checked_count + checks.unchecked_count;
            } else {
                self.add_checks(checks, direction, statement.file_index, group);
            }
            (previous, pending) = (Some((statement, newest.balance)), after);
            if let Some(closing) = statement.segment.closing.or(file_closings.get(&statement.file_index).copied()) {
                let mut checks = PairChecks::default();
                checks.check_pair(newest.balance, after.sum, closing, true);
                self.add_checks(&checks, Direction::OldestFirst, statement.file_index, group);
                (previous, pending) = (Some((statement, closing.balance)), AmountRun::default());
            }
        }
        // Accounting formats write a balance of zero as a dash or a blank.
        let final_balance = previous.and_then(|(_, balance)| pending.add_to(Some(balance)));
        if final_balance.is_none_or(|balance| balance.mantissa != 0) {
            self.unbalanced_row_count += pending.row_count;
        }
    }

    fn add_checks(&mut self, checks: &PairChecks, direction: Direction, file_index: usize, group: Option<&'a str>) {
        self.checked_count += checks.checked_count;
        self.unchecked_count += checks.unchecked_count;
        self.break_count += checks.break_count;
        self.opposite_sign_count += checks.opposite_sign_count;
        let start = self.breaks.len();
        self.breaks.extend(checks.breaks.iter().map(|mismatch| BalanceBreak {
            file_index,
            group,
            row: mismatch.row,
            expected: mismatch.expected,
            actual: mismatch.actual,
        }));
        if direction == Direction::NewestFirst {
            self.breaks[start..].reverse();
        }
    }
}

/// The direction of most statements, for those that show none, such as a statement with one row.
fn find_common_direction(statements: &[Statement]) -> Direction {
    let count = |direction| statements.iter().filter(|statement| statement.find_direction() == Some(direction)).count();
    if count(Direction::NewestFirst) > count(Direction::OldestFirst) {
        Direction::NewestFirst
    } else {
        Direction::OldestFirst
    }
}

impl Statement {
    fn find_direction(&self) -> Option<Direction> {
        let [oldest_first_breaks, newest_first_breaks] =
            self.segment.checks.each_ref().map(|checks| checks.break_count);
        let dates = self.segment.keys.filter(|(first, last)| first != last);
        let is_oldest_first = match (dates, oldest_first_breaks.abs_diff(newest_first_breaks)) {
            (Some((first, last)), ..MIN_BREAKS_TO_OVERRULE_DATES) => first < last,
            (None, 0) => return None,
            _ => oldest_first_breaks < newest_first_breaks,
        };
        Some(if is_oldest_first { Direction::OldestFirst } else { Direction::NewestFirst })
    }

    /// Returns, in order of time: the rows before the oldest balance, that balance, the newest, and the rows after it.
    fn orient(&self, direction: Direction) -> Option<(AmountRun, BalanceRow, BalanceRow, AmountRun)> {
        let Segment { leading, ends, trailing, .. } = self.segment;
        let (first, last) = ends?;
        Some(match direction {
            Direction::OldestFirst => (leading, first, last, trailing),
            Direction::NewestFirst => (trailing, last, first, leading),
        })
    }

    fn get_key_bounds(&self) -> Option<(i64, i64)> {
        self.segment.keys.map(|(first, last)| (first.min(last), first.max(last)))
    }

    fn overlaps(&self, later: &Self) -> bool {
        self.get_key_bounds().zip(later.get_key_bounds()).is_some_and(|((_, end), (start, _))| start < end)
    }
}
