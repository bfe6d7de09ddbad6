//! Periods that lack a numbered part that their neighbours have.

use super::baseline::find_mode;
use super::check_each_group;
use crate::coverage::group::SeriesContents;
use crate::coverage::issue::IssueReason;
use crate::coverage::parts::list_part_numbers;
use crate::ratio::Ratio;

/// Part numbers are consecutive if this share of the other periods has no hole. Spark skips numbers at random.
const MIN_CONSECUTIVE_SHARE: Ratio = Ratio::new(2, 3);
/// The part count is steady if this share of the other periods has it.
const MIN_STEADY_COUNT_SHARE: Ratio = Ratio::new(3, 5);
const MIN_BASELINE_PERIODS: usize = 2;

pub(super) fn find_missing_parts(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let part_numbers: Vec<_> = contents.groups.iter().map(|group| list_part_numbers(group.members)).collect();
    let Some((usual_first_number, _)) = find_mode(part_numbers.iter().filter_map(|numbers| numbers.first())) else {
        return Vec::new();
    };
    let first_number = (*usual_first_number).min(1);
    let holes: Vec<_> = part_numbers.iter().map(|numbers| find_hole(numbers, first_number)).collect();
    let other_count = part_numbers.len() - 1;
    let consecutive_count = holes.iter().filter(|hole| hole.is_none()).count();
    // One period that has every number shows what the others lack, however many they are.
    let max_number = part_numbers.iter().filter_map(|numbers| numbers.last()).max();
    let has_full_period =
        part_numbers.iter().zip(&holes).any(|(numbers, hole)| hole.is_none() && numbers.last() == max_number);
    let are_consecutive = has_full_period
        || (consecutive_count >= MIN_BASELINE_PERIODS
            && MIN_CONSECUTIVE_SHARE.is_reached_by(consecutive_count, other_count));
    let (usual_count, agreement_count) = find_mode(part_numbers.iter().map(Vec::len)).unwrap_or_default();
    let is_count_steady =
        agreement_count >= MIN_BASELINE_PERIODS && MIN_STEADY_COUNT_SHARE.is_reached_by(agreement_count, other_count);
    // "Part 1" and "Part 2" in the titles of consecutive issues number the issues, not the files of one.
    let has_split_period = part_numbers.iter().any(|numbers| numbers.len() > 1);
    let is_sequel = |index: usize| {
        let previous_number = part_numbers[index][0].checked_sub(1);
        !has_split_period
            && contents.list_neighbours(index).any(|other| part_numbers[other].first().copied() == previous_number)
    };
    check_each_group(contents, |index| {
        let part_count = part_numbers[index].len();
        match holes[index] {
            Some(number) if are_consecutive && !is_sequel(index) => Some(IssueReason::MissingPart { number }),
            _ if is_count_steady && (1..usual_count).contains(&part_count) => {
                Some(IssueReason::FewerParts { part_count, usual_count })
            }
            _ => None,
        }
    })
}

/// Returns the first number from `first_number` on that is absent below the last of the sorted `numbers`.
fn find_hole(numbers: &[u32], first_number: u32) -> Option<u32> {
    let start = first_number.min(*numbers.first()?);
    numbers.iter().zip(start..).find_map(|(number, expected)| (*number != expected).then_some(expected))
}
