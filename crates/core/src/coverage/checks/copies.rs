//! Files that are copies of an earlier period's, where no date in their rows says which is right.

use foldhash::HashMap;

use super::baseline::clear_weekly_failures;
use super::check_each_group;
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::inspection::{Content, Digest};
use crate::coverage::issue::IssueReason;
use crate::ratio::Ratio;

/// Smaller tables, and smaller files of other kinds, can be equal by chance.
const MIN_COPY_CELLS: u64 = 4;
const MIN_COPY_BYTES: u64 = 16;
/// Repeats are frequent if this many versions, and this share of all versions, occur more than once. Counting
/// versions, not files, keeps a feed that has stalled for a long time from looking like one that often repeats.
const MIN_REPEATED_VERSIONS: usize = 3;
const MIN_REPEATED_SHARE: Ratio = Ratio::new(1, 5);
/// This many versions that occur once show that the files usually differ.
const MIN_UNIQUE_VERSIONS: usize = 3;
/// Dates that span at most this many periods look like the data of one period.
const MAX_EXTENT_PERIODS: u64 = 2;

/// The distinct contents among some groups.
pub(in crate::coverage) struct Versions {
    group_counts: HashMap<u64, usize>,
    repeated_count: usize,
}

impl Versions {
    pub fn from_groups<'a>(groups: impl Iterator<Item = &'a FileGroup<'a>>) -> Self {
        let mut group_counts = HashMap::<u64, usize>::default();
        for digest in groups.filter_map(|group| group.digest) {
            *group_counts.entry(digest).or_default() += 1;
        }
        let repeated_count = group_counts.values().filter(|count| **count > 1).count();
        Self { group_counts, repeated_count }
    }

    pub fn is_repeated(&self, group: &FileGroup) -> bool {
        group.digest.and_then(|digest| self.group_counts.get(&digest)).is_some_and(|count| *count > 1)
    }

    pub fn are_repeats_frequent(&self) -> bool {
        self.repeated_count >= MIN_REPEATED_VERSIONS
            && MIN_REPEATED_SHARE.is_reached_by(self.repeated_count, self.group_counts.len())
    }

    fn do_files_usually_differ(&self) -> bool {
        self.group_counts.len() - self.repeated_count >= MIN_UNIQUE_VERSIONS && !self.are_repeats_frequent()
    }
}

pub(super) fn find_copies(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let mut first_indexes = HashMap::<u64, usize>::default();
    let mut original_indexes = vec![None; contents.groups.len()];
    for (index, group) in contents.groups.iter().enumerate() {
        let Some(digest) = group.digest.filter(|_| is_comparable(contents, group)) else { continue };
        let first_index = *first_indexes.entry(digest).or_insert(index);
        original_indexes[index] = (first_index != index).then_some(first_index);
    }
    if original_indexes.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut reasons = check_each_group(contents, |index| {
        let original = &contents.groups[original_indexes[index]?];
        Some(IssueReason::Copy { original_label: contents.series.axis.format_label(original.periods.first) })
    });
    clear_weekly_failures(contents, &mut reasons);
    let is_weekly_repeat: Vec<_> = original_indexes
        .iter()
        .zip(&reasons)
        .map(|(original, reason)| original.is_some() && reason.is_none())
        .collect();
    let are_all_equal = first_indexes.len() == 1;
    for (index, reason) in reasons.iter_mut().enumerate() {
        let (Some(original_index), Some(_)) = (original_indexes[index], &reason) else { continue };
        let (group, original) = (&contents.groups[index], &contents.groups[original_index]);
        let should_differ = holds_one_period(group, are_all_equal)
            || (!are_all_equal && should_snapshot_differ(contents, original_index, &is_weekly_repeat));
        if !should_differ || !is_confirmed_copy(contents, group, original) {
            *reason = None;
        }
    }
    reasons
}

/// Files that each hold many periods and passed the check of their dates may be equal. Numbered text files, such as test fixtures,
/// are often equal.
fn is_comparable(contents: &SeriesContents, group: &FileGroup) -> bool {
    (group.dates.is_none() || holds_one_period(group, false))
        && contents.list_summaries(group).any(|summary| match &summary.content {
            Content::Table(table) if table.row_count == 0 => false,
            // This digest covers the rest of a JSON document too.
            Content::Table(_) if matches!(summary.digest, Digest::Sample(_)) => summary.byte_count >= MIN_COPY_BYTES,
            Content::Table(table) => table.row_count * table.schema.column_count() as u64 >= MIN_COPY_CELLS,
            Content::Text { .. } | Content::Unknown if contents.calendar.is_none() => false,
            Content::Text { .. } | Content::Unknown | Content::Verified => summary.byte_count >= MIN_COPY_BYTES,
        })
}

/// Whether the rows look like the data of one period, which no other period can share. A single date, such as
/// "valid from", counts only if it never changes.
fn holds_one_period(group: &FileGroup, are_all_equal: bool) -> bool {
    let mut columns = group.tables.iter().flat_map(|table| &table.date_columns);
    columns.any(|column| {
        let dates = &column.dates;
        dates.extent.count() <= MAX_EXTENT_PERIODS * group.seconds.count()
            && (dates.is_varying || (are_all_equal && dates.row_count > 1))
    })
}

/// Files for a month or longer should always differ. More frequent snapshots should if those near the original
/// usually do.
fn should_snapshot_differ(contents: &SeriesContents, index: usize, is_weekly_repeat: &[bool]) -> bool {
    if contents.cadence().is_some_and(|cadence| cadence.month_count().is_some()) {
        return true;
    }
    let nearby = contents.list_neighbours(index).chain([index]).filter(|&other| !is_weekly_repeat[other]);
    Versions::from_groups(nearby.map(|other| &contents.groups[other])).do_files_usually_differ()
}

fn is_confirmed_copy(contents: &SeriesContents, group: &FileGroup, original: &FileGroup) -> bool {
    let get_digest = |file: usize| contents.files.get_inspection(file).summary().map(|summary| summary.digest);
    let mut original_files = HashMap::default();
    original_files.extend(original.members.iter().map(|member| (get_digest(member.file), member.file)));
    group.members.iter().all(|member| match (get_digest(member.file), original_files.get(&get_digest(member.file))) {
        // A file that covers several periods is no copy of itself.
        (_, Some(&original_file)) if original_file == member.file => false,
        (Some(Digest::Sample(_)), Some(&original_file)) => {
            contents.files.have_equal_contents(member.file, original_file) != Some(false)
        }
        (_, original_file) => original_file.is_some(),
    })
}
