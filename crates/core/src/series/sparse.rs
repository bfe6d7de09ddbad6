//! Groups that are too sparse to have a cadence of their own, and take one from the caller or from a similar series.

use foldhash::{HashMap, HashSet};

use super::group::{Fit, FreeText, Group, count_distinct_values};
use super::name_part::Key;
use super::occurrence::{Occurrence, Scope};
use super::selection::{Selection, get_parent};
use super::template::list_literals;
use super::{DetectionOptions, Diagnostic, Input, MIN_PERIODS};
use crate::calendar::{Cadence, DatePrecision, Sequence};
use crate::filename::DateOrder;
use crate::range::RangeKind;
use crate::ratio::Ratio;

/// Under a declared range, this many files are enough for a close match with a series.
const MIN_FILES_UNDER_RANGE: usize = 2;
/// Without a declared range, a sparse group must have about one date in each period.
const MIN_PERIODS_PER_DATE: Ratio = Ratio::new(4, 5);

/// The extension and the date format of a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NameFormat {
    extension: u32,
    precision: Option<DatePrecision>,
    token_count: u8,
    order: Option<DateOrder>,
}

/// The fits of the series, indexed by what a sparse group can have in common with them.
#[derive(Default)]
struct SeriesIndex<'s> {
    by_file_name: HashMap<(Key, NameFormat), &'s Fit>,
    by_directory: HashMap<(Key, NameFormat), &'s Fit>,
    by_parent_directory: HashMap<(&'s str, NameFormat), &'s Fit>,
}

/// Returns the groups at the caller's cadence, if the caller also gave a range and no series has that cadence.
pub(super) fn find_declared_groups<'a>(selection: &Selection<'a>, options: &DetectionOptions) -> Vec<Group<'a>> {
    let Some(range) = options.range else { return Vec::new() };
    let Some(sequence) = options.sequence.or(range.is_numeric().then_some(Sequence::Numeric)) else {
        return Vec::new();
    };
    if selection.series.iter().any(|group| group.sequence() == Some(sequence)) {
        return Vec::new();
    }
    let plausible = selection.list_free_groups().filter(|group| !group.has_low_confidence());
    let mut groups: Vec<_> = plausible.filter_map(|group| group.with_sequence(sequence, 1, options)).collect();
    let max_period_count = groups.iter().map(Group::count_periods).max().unwrap_or(0);
    groups.retain(|group| group.count_periods() >= max_period_count.min(MIN_FILES_UNDER_RANGE));
    groups
}

/// Selects the sparse groups that resemble a series, at that series' cadence.
pub(super) fn select_sparse_groups(selection: &mut Selection, input: &Input) {
    // A numeric range with a prefix says nothing about other series.
    let is_numeric = input
        .options
        .range
        .is_some_and(|range| matches!(&range.kind, RangeKind::Numbers { prefix, .. } if prefix.is_empty()));
    let has_range = is_numeric || input.options.has_date_range();
    let min_files = if has_range { MIN_FILES_UNDER_RANGE } else { MIN_PERIODS };
    let is_eligible = |group: &&Group| {
        group.occurrences.len() >= min_files
            && group.is_numeric() == is_numeric
            && (has_range || group.free_text != FreeText::DirectoryFile)
    };
    let eligible: Vec<_> = selection.list_free_groups().filter(is_eligible).collect();
    if eligible.is_empty() {
        return;
    }
    let index = SeriesIndex::new(&selection.series, input);
    let fit_group = |group: &Group<'_>| -> Option<Sequence> {
        let loose_match =
            || index.find_loose_match(group, input).filter(|_| has_range && group.occurrences.len() >= MIN_PERIODS);
        Some(index.find_close_match(group, input).or_else(loose_match)?.sequence())
    };
    let mut groups: Vec<_> = eligible
        .into_iter()
        .filter_map(|group| {
            group.with_sequence(fit_group(group)?, if has_range { 1 } else { MIN_PERIODS }, &input.options)
        })
        .collect();
    groups.retain(|group| {
        has_range
            || MIN_PERIODS_PER_DATE.is_reached_by(group.count_periods(), count_distinct_values(&group.occurrences))
    });
    selection.add_best_groups(groups, input);
}

/// Under a declared range, reports the remaining files that have the directory and name format of a series.
pub(super) fn report_similar_files(selection: &mut Selection, occurrences: &[&Occurrence], input: &Input) {
    if !input.options.has_date_range() {
        return;
    }
    let series_formats: HashSet<_> = selection.series.iter().map(|group| get_directory_key(group.first())).collect();
    let is_similar = |occurrence: &&&Occurrence| {
        selection.is_free(occurrence.file)
            && occurrence.is_main_date()
            && !occurrence.is_in_directory
            && series_formats.contains(&get_directory_key(occurrence))
    };
    let mut files: Vec<_> =
        occurrences.iter().filter(is_similar).map(|occurrence| input.get_original_index(occurrence.file)).collect();
    files.dedup();
    if files.len() >= MIN_PERIODS {
        selection.diagnostics.push(Diagnostic::SimilarFiles { files });
    }
}

impl<'s> SeriesIndex<'s> {
    fn new(series: &'s [Group], input: &Input<'s>) -> Self {
        let mut index = Self::default();
        for group in series {
            let (example, Some(fit)) = (group.first(), &group.fit) else { continue };
            if group.free_text == FreeText::None {
                index.by_file_name.insert(get_file_name_key(example, input), fit);
            }
            index.by_directory.insert(get_directory_key(example), fit);
            index.by_parent_directory.extend(get_parent_directory_key(example, input).map(|key| (key, fit)));
        }
        index
    }

    /// Finds a series with the same file name in another directory or for another identifier, or one in
    /// the same directory whose names give the same weeks, months or quarters.
    fn find_close_match(&self, group: &Group, input: &Input) -> Option<&'s Fit> {
        let example = group.first();
        if let Some(fit) = self.by_file_name.get(&get_file_name_key(example, input)) {
            return Some(fit);
        }
        let fit = *self.by_directory.get(&get_directory_key(example))?;
        let cadence = fit.sequence().cadence()?;
        let is_close = (Cadence::Weekly..Cadence::Yearly).contains(&cadence)
            && example.get_precision().map(DatePrecision::cadence) == Some(cadence)
            && example.keys.get(Scope::Prefix) == example.keys.get(Scope::Whole)
            && group.occurrences.iter().all(|occurrence| fit.is_in_span(occurrence.value));
        is_close.then_some(fit)
    }

    /// Finds a series in the same directory, or in a sibling directory.
    fn find_loose_match(&self, group: &Group, input: &Input<'s>) -> Option<&'s Fit> {
        let in_same_directory = self.by_directory.get(&get_directory_key(group.first()));
        in_same_directory
            .or_else(|| self.by_parent_directory.get(&get_parent_directory_key(group.first(), input)?))
            .copied()
    }
}

impl NameFormat {
    fn new(occurrence: &Occurrence) -> Self {
        let (extension, format) = (occurrence.kind.format, occurrence.format);
        Self { extension, precision: occurrence.get_precision(), token_count: format.token_count, order: format.order }
    }
}

fn get_directory_key(occurrence: &Occurrence) -> (Key, NameFormat) {
    (occurrence.keys.get(Scope::Directory), NameFormat::new(occurrence))
}

fn get_file_name_key(occurrence: &Occurrence, input: &Input) -> (Key, NameFormat) {
    let literals = list_literals(occurrence, input);
    let words = literals.iter().filter(|literal| literal.is_in_file_name && !literal.is_identifier);
    (
        words.fold(Key::default().with(occurrence.format.ordinal), |key, word| key.with_text(&word.text)),
        NameFormat::new(occurrence),
    )
}

/// Returns `None` for a file at the top level, whose directory has no siblings.
fn get_parent_directory_key<'p>(occurrence: &Occurrence, input: &Input<'p>) -> Option<(&'p str, NameFormat)> {
    let path = input.get_path(occurrence.file);
    let before_digits = path.split(|character: char| character.is_ascii_digit()).next().unwrap_or_default();
    let (directory, _) = before_digits.rsplit_once('/')?;
    Some((get_parent(directory), NameFormat::new(occurrence)))
}
