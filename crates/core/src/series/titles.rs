//! Merges groups whose text is a title: it differs from file to file, and the files take turns.

use foldhash::HashSet;

use super::group::{FreeText, Group, count_distinct_values};
use super::occurrence::{Occurrence, Scope};
use super::{DetectionOptions, Input};
use crate::grouping::group_by_key;
use crate::ratio::Ratio;

/// The length of the shortest hexadecimal id.
const MIN_ID_LENGTH: usize = 7;
/// The length from which a numbered series with titles accepts its next number under any text.
const MIN_OPEN_SERIES_LENGTH: usize = 10;
/// The share of the periods of several series that must not coincide.
const MIN_DISJOINT_PERIODS: Ratio = Ratio::new(9, 10);
/// Titled files beside a series are its attachments unless they number this share of its files.
const MIN_INDEPENDENT_SIZE: Ratio = Ratio::new(1, 2);

/// Below this share, a merge mixes different numbers of the same names.
const MIN_FILES_PER_OCCURRENCE: Ratio = Ratio::new(3, 4);

#[derive(Clone, Copy)]
struct TitleRule {
    free_text: FreeText,
    /// The number of different texts that are titles rather than different series.
    min_titles: usize,
    /// Whether a title may recur, as a customer's name after an invoice number does.
    allows_repeats: bool,
    min_periods_per_file: Ratio,
    min_density: Ratio,
}

const AFTER_NUMBER: TitleRule = TitleRule {
    free_text: FreeText::TitleAfter,
    min_titles: 3,
    allows_repeats: true,
    min_periods_per_file: Ratio::new(1, 3),
    min_density: Ratio::new(0, 1),
};
const AFTER_DATE: TitleRule =
    TitleRule { min_titles: 5, allows_repeats: false, min_periods_per_file: Ratio::new(2, 3), ..AFTER_NUMBER };
const BEFORE_PERIOD: TitleRule = TitleRule {
    free_text: FreeText::TitleAround,
    min_titles: 6,
    allows_repeats: false,
    min_periods_per_file: Ratio::new(9, 10),
    min_density: Ratio::new(4, 5),
};

/// `groups` have the same [`Scope::Directory`] key.
pub(super) fn merge_titles<'a>(groups: Vec<Group<'a>>, input: &Input) -> Vec<Group<'a>> {
    let (mut occasional, groups): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|group| group.free_text == FreeText::DirectoryFile);
    let mut merged = Vec::new();
    for mut same_prefix in group_by_key(groups, |group| group.first().keys.get(Scope::Prefix)) {
        adopt_hexadecimal_ids(&mut same_prefix, input);
        let rule = if same_prefix[0].is_numeric() { AFTER_NUMBER } else { AFTER_DATE };
        merged.extend(rule.apply(same_prefix, &input.options));
    }
    adopt_next_numbers(&mut merged, &input.options);
    occasional.extend(BEFORE_PERIOD.apply(merged, &input.options));
    occasional
}

impl TitleRule {
    fn apply<'a>(self, mut groups: Vec<Group<'a>>, options: &DetectionOptions) -> Vec<Group<'a>> {
        if groups.len() < self.min_titles {
            return groups;
        }
        groups.sort_by_key(|group| (group.fit.is_none(), std::cmp::Reverse(group.occurrences.len())));
        let series_count = groups.partition_point(|group| group.fit.is_some());
        let (series, others) = groups.split_at(series_count);
        let other_occurrences = list_occurrences(others);
        if !self.allows_repeats
            && (others.len() < self.min_titles || others.len() * 2 < count_distinct_values(&other_occurrences))
        {
            return groups;
        }
        if let Some(merged) = self.merge_with_series(series, others, options) {
            return vec![merged];
        }
        let is_independent = others.len() >= self.min_titles
            && series
                .first()
                .is_none_or(|main| MIN_INDEPENDENT_SIZE.is_reached_by(other_occurrences.len(), main.occurrences.len()));
        if is_independent && let Some(merged) = self.merge(other_occurrences, options) {
            groups.truncate(series_count);
            groups.push(merged);
        }
        groups
    }

    /// Merges `series`, the largest of which is first, with the other files that fall into their gaps.
    fn merge_with_series<'a>(
        self,
        series: &[Group<'a>],
        others: &[Group<'a>],
        options: &DetectionOptions,
    ) -> Option<Group<'a>> {
        let main = series.first()?;
        let fit = main.fit.as_ref()?;
        let get_period = |occurrence: &&Occurrence| fit.get_nearest_period(occurrence.value);
        let mut occurrences = list_occurrences(series);
        let taken_periods: HashSet<_> = occurrences.iter().map(get_period).collect();
        let period_sum: usize =
            series.iter().map(|group| group.occurrences.iter().map(get_period).collect::<HashSet<_>>().len()).sum();
        let formats: HashSet<_> = occurrences.iter().map(|occurrence| occurrence.kind.format).collect();
        let (fillers, attachments): (Vec<&Occurrence>, Vec<&Occurrence>) =
            list_occurrences(others).into_iter().partition(|occurrence| {
                !taken_periods.contains(&get_period(occurrence))
                    && (occurrence.is_in_directory || formats.contains(&occurrence.kind.format))
            });
        // The text of a series that has most of the files is its name, and does not count as a title.
        let is_dominant =
            main.free_text == FreeText::None && 2 * main.occurrences.len() > occurrences.len() + fillers.len();
        let filler_titles: HashSet<_> = fillers.iter().map(|occurrence| occurrence.keys.get(Scope::Whole)).collect();
        if series.len() + filler_titles.len() < self.min_titles + usize::from(is_dominant)
            || fillers.len() < attachments.len()
            || !MIN_DISJOINT_PERIODS.is_reached_by(taken_periods.len(), period_sum)
        {
            return None;
        }
        occurrences.extend(fillers);
        let mut merged = self.merge(occurrences, options)?;
        // A distant file with another title is unrelated, not an outlier.
        let merged_fit = merged.fit.as_ref()?;
        let main_template = main.first().keys.get(Scope::Whole);
        merged.occurrences.retain(|occurrence| {
            merged_fit.is_in_span(occurrence.value) || occurrence.keys.get(Scope::Whole) == main_template
        });
        Some(merged)
    }

    fn merge<'a>(self, occurrences: Vec<&'a Occurrence>, options: &DetectionOptions) -> Option<Group<'a>> {
        let occurrence_count = occurrences.len();
        let group = Group::new(occurrences, self.free_text, options);
        let observed = group
            .observed()
            .filter(|_| MIN_FILES_PER_OCCURRENCE.is_reached_by(group.occurrences.len(), occurrence_count))?;
        // All files in a titled directory have the directory's title.
        let get_title = |occurrence: &Occurrence| {
            occurrence.keys.get(if occurrence.is_in_directory { Scope::Segment } else { Scope::Whole })
        };
        let names: HashSet<_> =
            group.occurrences.iter().map(|occurrence| (occurrence.value.position(), get_title(occurrence))).collect();
        (self.min_periods_per_file.is_reached_by(observed.count(), names.len())
            && observed.has_density(self.min_density))
        .then_some(group)
    }
}

fn list_occurrences<'a>(groups: &[Group<'a>]) -> Vec<&'a Occurrence> {
    groups.iter().flat_map(|group| group.occurrences.iter().copied()).collect()
}

/// A long series with titles has no fixed words, so the next number continues it under any text: `PB 485.md`.
fn adopt_next_numbers(groups: &mut Vec<Group>, options: &DetectionOptions) {
    let is_long = |group: &Group| {
        group.is_numeric() && group.free_text == FreeText::TitleAfter && group.count_periods() >= MIN_OPEN_SERIES_LENGTH
    };
    let Some(main_index) = groups.iter().position(is_long) else { return };
    let main = &groups[main_index];
    let next_number = main.observed().map(|observed| observed.span().last + 1);
    let is_next = |group: &Group| matches!(group.occurrences[..], [only] if Some(only.value.position()) == next_number && only.kind.format == main.first().kind.format);
    if let Some(next_index) = groups.iter().position(is_next) {
        groups[main_index] = Group::new(
            [&main.occurrences[..], &groups[next_index].occurrences].concat(),
            FreeText::TitleAfter,
            options,
        );
        groups.remove(next_index);
    }
}

/// Some hexadecimal ids, such as `12345abc`, are parsed as a number and a word. Moves the files with such an
/// id into the largest group, if that has an id in the same position.
fn adopt_hexadecimal_ids(groups: &mut Vec<Group>, input: &Input) {
    let Some(main_index) = (0..groups.len()).max_by_key(|&index| groups[index].occurrences.len()) else { return };
    let example = groups[main_index].first();
    if groups.len() == 1 || !example.has_serial_number {
        return;
    }
    let mut main = groups.remove(main_index);
    let is_match =
        |group: &mut Group| differ_only_in_ids(input.get_path(example.file), input.get_path(group.first().file));
    let adopted: Vec<_> = groups.extract_if(.., |group| group.occurrences.len() == 1 && is_match(group)).collect();
    if !adopted.is_empty() {
        main = Group::new([main.occurrences, list_occurrences(&adopted)].concat(), main.free_text, &input.options);
    }
    groups.push(main);
}

/// Whether two paths are equal apart from digits and hexadecimal ids of equal length.
fn differ_only_in_ids(left: &str, right: &str) -> bool {
    let is_separator = |character: char| !character.is_alphanumeric();
    let is_id = |text: &str| text.len() >= MIN_ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_digit = |character: char| character.is_ascii_digit();
    left.len() == right.len()
        && left
            .split(is_separator)
            .zip(right.split(is_separator))
            .all(|(left, right)| (is_id(left) && is_id(right)) || left.split(is_digit).eq(right.split(is_digit)))
        && right.split(is_separator).any(|text| is_id(text) && !text.chars().all(is_digit))
}
