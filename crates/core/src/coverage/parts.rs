//! The part numbers of a period that was written as several files.

use super::issue::IssueReason;
use crate::series::Member;

/// Checks the part count that names of the form `N-of-M` state.
pub(super) fn find_incomplete_parts(members: &[Member]) -> Option<IssueReason> {
    let expected_count = members.iter().filter_map(|member| member.part?.total).max()? as usize;
    let part_count = list_part_numbers(members).len();
    (part_count < expected_count).then_some(IssueReason::IncompleteParts { part_count, expected_count })
}

/// Returns the distinct part numbers in order. Beside a `part2`, a file without a number is part 1.
pub(super) fn list_part_numbers(members: &[Member]) -> Vec<u32> {
    let parts = members.iter().filter_map(|member| member.part);
    let mut numbers: Vec<_> = parts.clone().map(|part| part.number).collect();
    if numbers.len() < members.len() && parts.clone().any(|part| part.number == 2 && part.total.is_none()) {
        numbers.push(1);
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
