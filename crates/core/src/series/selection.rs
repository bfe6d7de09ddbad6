//! Selects one group for each file. Groups are taken in the order of [`Rank`], while their files are free.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::group::{Fit, FreeText, Group};
use super::occurrence::{Occurrence, Scope};
use super::{DetectionOptions, Diagnostic, Input, sparse};
use crate::calendar::{Cadence, DatePrecision, Sequence, hour_to_date};
use crate::filename::{Confidence, DateOrder, DateRole, MIN_YEAR};
use crate::interval::Interval;
use crate::ratio::Ratio;

/// Names may be dated this many years ahead. Later years are more likely numbers.
const MAX_YEARS_AHEAD: i64 = 5;
/// A group is dropped unless this share of its files is free, since lost files would look like gaps.
const MIN_FREE_FILES: Ratio = Ratio::new(2, 3);
/// Another date order also fits if it has as many periods, at this share of the density.
const MIN_RELATIVE_DENSITY: Ratio = Ratio::new(4, 5);
/// A numbered series of fewer numbers must have [`MIN_SHARE_OF_DIRECTORY`].
const MIN_NUMBERS_IN_MIXED_DIRECTORY: usize = 10;
const MIN_SHARE_OF_DIRECTORY: Ratio = Ratio::new(1, 4);
/// If all series are numbered and have fewer numbers, they must have [`MIN_SHARE_OF_TREE`].
const MIN_NUMBERS_IN_LARGE_TREE: usize = 30;
const MIN_SHARE_OF_TREE: Ratio = Ratio::new(1, 10);
/// Fewer names that are nothing but a number from 100 up, with gaps, are codes such as `404.html`.
const MIN_BARE_NUMBERS: usize = 5;

pub(super) struct Selection<'a> {
    pub series: Vec<Group<'a>>,
    /// The groups that have no cadence of their own.
    pub unfitted: Vec<Group<'a>>,
    pub diagnostics: Vec<Diagnostic>,
    claims: Vec<Claim>,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Free,
    /// The file is in a series by a number in its own name.
    NumberedFile,
    Other,
}

/// The priority of a group. Earlier fields decide first, and less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The caller asked about dates and the group has numbers, or the reverse.
    is_other_kind: bool,
    /// A counter that restarts with each date, or adds little to it.
    is_subordinate_counter: bool,
    /// The end of a date range, whose start accounts for the same files.
    is_range_end: bool,
    period_count: Reverse<usize>,
    plausibility: Plausibility,
    is_secondary_date: bool,
    has_directory_contents: bool,
    span_length: u64,
    is_more_precise_than_cadence: bool,
    /// Of two equal numbers in a name, the later one counts: the episode, not the season.
    counter_position: Reverse<u8>,
    order: Option<DateOrder>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Plausibility {
    Date,
    Number,
    /// Digits that are rarely a date, or years that have two digits or are far ahead.
    UnlikelyDate,
    /// One of several numbers that change from file to file.
    NumberBesideSerial,
}

pub(super) fn select_groups<'a>(groups: Vec<Group<'a>>, input: &Input) -> Selection<'a> {
    let (mut fitted, unfitted): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.fit.is_some());
    let mut selection = Selection { unfitted, ..Selection::new(input) };
    let asks_for_numbers = input.options.asks_for_numbers() == Some(true);
    if !asks_for_numbers {
        let years = get_plausible_years(&input.options);
        fitted.retain(|group| !is_false_counter(group, years));
    }
    if input.options.asks_for_numbers().is_none() {
        remove_irregular_issue_dates(&mut fitted);
    }
    selection.add_best_groups(fitted, input);
    if !asks_for_numbers {
        selection.remove_coincidental_numbers(input);
    }
    if selection.diagnostics.is_empty() {
        let declared = sparse::find_declared_groups(&selection, &input.options);
        selection.add_best_groups(declared, input);
    }
    selection
}

impl<'a> Selection<'a> {
    pub fn new(input: &Input) -> Self {
        Self {
            series: Vec::new(),
            unfitted: Vec::new(),
            diagnostics: Vec::new(),
            claims: vec![Claim::Free; input.paths.len()],
        }
    }

    pub fn is_free(&self, file: u32) -> bool {
        self.claims[file as usize] == Claim::Free
    }

    pub fn claim_file(&mut self, file: u32) {
        self.claims[file as usize] = Claim::Other;
    }

    /// Returns the unfitted groups that have lost no file to a series.
    pub fn list_free_groups(&self) -> impl Iterator<Item = &Group<'a>> {
        self.unfitted.iter().filter(|group| group.occurrences.iter().all(|occurrence| self.is_free(occurrence.file)))
    }

    /// Adds the best of `groups`, which all have a fit, to the series.
    pub fn add_best_groups(&mut self, mut groups: Vec<Group<'a>>, input: &Input) {
        let date_period_counts = count_date_periods(&groups);
        groups.sort_by_cached_key(|group| Rank::new(group, &date_period_counts, &input.options));
        let mut by_first_file: HashMap<u32, Vec<Group>> = HashMap::default();
        for group in groups.iter().filter(|group| group.order.is_some()) {
            by_first_file.entry(group.first().file).or_default().push(group.clone());
        }
        let (mut ties, mut outer_directories) = (Vec::new(), HashSet::default());
        for mut group in groups {
            let alternatives = by_first_file.get(&group.first().file).map_or(&[][..], Vec::as_slice);
            let Some(fit) = &group.fit else { continue };
            group.occurrences.retain(|occurrence| self.is_free(occurrence.file) || fit.is_in_span(occurrence.value));
            if self.is_gapped_series_of_series(&group) {
                self.series.extend(outer_directories.insert(group.first().keys.get(Scope::Segment)).then_some(group));
                continue;
            }
            let free_count = group.occurrences.iter().filter(|occurrence| self.is_free(occurrence.file)).count();
            if free_count == 0 || !MIN_FREE_FILES.is_reached_by(free_count, group.occurrences.len()) {
                continue;
            }
            self.set_claims(&group, true);
            let mut tie: Vec<_> =
                alternatives.iter().filter(|other| is_tied(&group, other, &input.options)).cloned().collect();
            if tie.is_empty() {
                self.series.push(group);
            } else {
                tie.insert(0, group);
                ties.push(tie);
            }
        }
        self.resolve_ties(ties, input);
        self.remove_ambiguous_weekends(input);
    }

    fn set_claims(&mut self, group: &Group, is_claimed: bool) {
        for occurrence in &group.occurrences {
            self.claims[occurrence.file as usize] = match is_claimed {
                false => Claim::Free,
                true if group.is_numeric() && !occurrence.is_in_directory => Claim::NumberedFile,
                true => Claim::Other,
            };
        }
    }

    /// Whether `group` is directories with a gap that each contain a numbered series. No inner series shows that gap.
    fn is_gapped_series_of_series(&self, group: &Group) -> bool {
        group.observed().is_some_and(|observed| observed.has_gaps())
            && group.free_text <= FreeText::DirectoryContents
            && group.has_majority(|occurrence| {
                occurrence.is_in_directory && self.claims[occurrence.file as usize] == Claim::NumberedFile
            })
            && !group.has_majority(|occurrence| occurrence.has_other_date)
    }

    /// Each tie is one group under several date orders. If all other series agree on an order, that one applies.
    fn resolve_ties(&mut self, ties: Vec<Vec<Group<'a>>>, input: &Input) {
        let with_days = self.series.iter().filter(|group| group.first().get_precision() <= Some(DatePrecision::Day));
        let known_orders: HashSet<_> = with_days.filter_map(|group| group.order).collect();
        let is_known =
            |group: &Group| known_orders.len() == 1 && group.order.is_some_and(|order| known_orders.contains(&order));
        for mut tie in ties {
            match tie.iter().position(is_known) {
                Some(index) => self.series.push(tie.swap_remove(index)),
                None => self.diagnostics.push(Diagnostic::AmbiguousOrder {
                    file: input.get_original_index(tie[0].first().file),
                    options: tie.iter().filter_map(|group| group.order.zip(group.sequence()?.cadence())).collect(),
                }),
            }
        }
    }

    fn remove_ambiguous_weekends(&mut self, input: &Input) {
        let is_ambiguous = |group: &mut Group| {
            group.fit.as_ref().and_then(Fit::calendar_fit).is_some_and(|fit| fit.is_weekend_ambiguous)
        };
        for group in self.series.extract_if(.., is_ambiguous) {
            self.diagnostics.push(Diagnostic::AmbiguousWeekend { file: input.get_original_index(group.first().file) });
        }
    }

    /// Removes short numbered series that are a coincidence, as `h1`, `h2` and `h4` are among a hundred icons.
    fn remove_coincidental_numbers(&mut self, input: &Input) {
        if !self.series.iter().any(|group| has_fewer_numbers(group, MIN_NUMBERS_IN_LARGE_TREE)) {
            return;
        }
        let has_clear_series = self.series.iter().any(|group| !has_fewer_numbers(group, MIN_NUMBERS_IN_LARGE_TREE));
        let counts = self.count_numbered_files(input);
        let numbered_count = counts.values().map(|(numbered, _)| numbered).sum();
        let is_lost_in_tree = !has_clear_series && !MIN_SHARE_OF_TREE.is_reached_by(numbered_count, input.paths.len());
        let is_coincidental = |group: &mut Group| {
            let path = input.get_path(group.first().file);
            let (numbered, total) = counts.get(get_parent(path)).copied().unwrap_or_default();
            // Beside a clear series, one without gaps can neither raise an alarm nor be the only evidence.
            let affects_verdict = !has_clear_series || group.observed().is_some_and(|observed| observed.has_gaps());
            let is_lost_in_directory = has_fewer_numbers(group, MIN_NUMBERS_IN_MIXED_DIRECTORY)
                && !MIN_SHARE_OF_DIRECTORY.is_reached_by(numbered, total);
            is_lost_in_tree
                || (is_lost_in_directory && affects_verdict)
                || is_code_list(group, path)
                || is_time_of_day(group)
        };
        for group in self.series.extract_if(.., is_coincidental).collect::<Vec<_>>() {
            self.set_claims(&group, false);
        }
    }

    /// For each directory, counts the files in numbered series, and all files that are in no dated series.
    fn count_numbered_files<'p>(&self, input: &Input<'p>) -> HashMap<&'p str, (usize, usize)> {
        let mut is_numbered = vec![None; input.paths.len()];
        for group in &self.series {
            for occurrence in &group.occurrences {
                is_numbered[occurrence.file as usize] = Some(group.is_numeric());
            }
        }
        let mut counts: HashMap<_, (usize, usize)> = HashMap::default();
        for (path, is_numbered) in
            input.paths.iter().zip(is_numbered).filter(|(_, is_numbered)| *is_numbered != Some(false))
        {
            let (numbered, total) = counts.entry(get_parent(path)).or_default();
            *numbered += usize::from(is_numbered.is_some());
            *total += 1;
        }
        counts
    }
}

impl Rank {
    fn new(group: &Group, date_period_counts: &HashMap<u32, usize>, options: &DetectionOptions) -> Self {
        let typical = group.occurrences[group.occurrences.len() / 2];
        let get_range_days = |occurrence: &Occurrence| occurrence.value.date().map_or(0, |date| date.range_days);
        let has_ranges = group.has_majority(|occurrence| get_range_days(occurrence) > 0);
        // A range counts once, or else the date order with the longest ranges would win.
        let period_count = group.count_periods().min(if has_ranges { group.occurrences.len() } else { usize::MAX });
        let adds_little_to_date = |occurrence: &Occurrence| {
            let date_period_count = date_period_counts.get(&occurrence.file).copied().unwrap_or(0);
            let restarts = occurrence.restarts_with_date || 2 * period_count < group.occurrences.len();
            occurrence.has_other_date && (restarts || period_count < 2 * date_period_count)
        };
        let cadence = group.sequence().and_then(Sequence::cadence);
        Self {
            is_other_kind: !is_requested_kind(group, options),
            is_subordinate_counter: group.has_majority(adds_little_to_date),
            is_range_end: group.has_majority(|occurrence| get_range_days(occurrence) < 0),
            period_count: Reverse(period_count),
            plausibility: get_plausibility(group, options),
            is_secondary_date: typical.format.role != DateRole::Primary,
            has_directory_contents: group.free_text == FreeText::DirectoryContents,
            span_length: group.observed().map_or(0, |observed| observed.span().count()),
            is_more_precise_than_cadence: typical.get_precision().map(DatePrecision::cadence) != cadence,
            counter_position: Reverse(if group.is_numeric() { typical.format.last_token } else { 0 }),
            order: group.order,
        }
    }
}

/// For each file that also has a counter, the most periods of any dated group that contains it.
fn count_date_periods(groups: &[Group]) -> HashMap<u32, usize> {
    let counters = groups.iter().flat_map(|group| &group.occurrences).filter(|occurrence| occurrence.has_other_date);
    let mut counts: HashMap<_, _> = counters.map(|occurrence| (occurrence.file, 0)).collect();
    for group in groups.iter().filter(|group| !group.is_numeric() && !group.has_low_confidence()) {
        for occurrence in &group.occurrences {
            counts.entry(occurrence.file).and_modify(|count| *count = group.count_periods().max(*count));
        }
    }
    counts
}

fn is_requested_kind(group: &Group, options: &DetectionOptions) -> bool {
    if options.asks_for_numbers() != Some(group.is_numeric()) {
        return false;
    }
    // Asking about 2024 does not turn `INV-0001` into January 2000.
    let is_in_range =
        |hours: Interval| group.occurrences.iter().any(|occurrence| hours.contains(occurrence.value.position()));
    !group.has_low_confidence() || options.range.and_then(|range| range.get_hours()).is_none_or(is_in_range)
}

fn get_plausibility(group: &Group, options: &DetectionOptions) -> Plausibility {
    if group.is_numeric() {
        return if group.first().has_serial_number { Plausibility::NumberBesideSerial } else { Plausibility::Number };
    }
    let format = group.first().format;
    let is_unlikely_year = group.sequence() == Some(Sequence::Calendar(Cadence::Yearly))
        && ((format.has_short_year && format.confidence != Confidence::High)
            || group.observed().is_some_and(|observed| !get_plausible_years(options).contains(observed.span().last)));
    if is_unlikely_year || group.has_low_confidence() { Plausibility::UnlikelyDate } else { Plausibility::Date }
}

fn get_plausible_years(options: &DetectionOptions) -> Interval {
    Interval::new(MIN_YEAR, i64::from(hour_to_date(options.now).year()) + MAX_YEARS_AHEAD)
}

/// Whether `other` is the same files in another date order, and fits as well as `best`.
fn is_tied(best: &Group, other: &Group, options: &DetectionOptions) -> bool {
    let (Some(best_periods), Some(other_periods)) = (best.observed(), other.observed()) else { return false };
    best.order.is_some()
        && other.order != best.order
        && other_periods.count() == best_periods.count()
        && other_periods != best_periods
        && get_plausibility(other, options) <= get_plausibility(best, options)
        && MIN_RELATIVE_DENSITY.is_reached_by(best_periods.span().count() as usize, other_periods.span().count())
}

/// Whether the numbers are years, or copy counters such as `transactions (3).csv`.
fn is_false_counter(group: &Group, years: Interval) -> bool {
    let are_years = group.observed().is_some_and(|observed| years.hull(observed.span()) == years);
    group.is_numeric() && (are_years || group.has_low_confidence())
}

/// `N-of-M` is a series at any length.
fn has_fewer_numbers(group: &Group, count: usize) -> bool {
    group.is_numeric() && !group.first().has_total && group.count_periods() < count
}

/// Removes dated groups with gaps whose files are also numbered consecutively, since no issue is missing.
fn remove_irregular_issue_dates(groups: &mut Vec<Group>) {
    let get_files = |group: &Group| group.occurrences.iter().map(|occurrence| occurrence.file).collect::<Vec<_>>();
    let has_gaps = |group: &Group| group.observed().is_some_and(|observed| observed.has_gaps());
    let is_consecutive = |group: &&Group| {
        group.first().has_other_date && !has_gaps(group) && group.count_periods() == group.occurrences.len()
    };
    let consecutive: HashSet<_> = groups.iter().filter(is_consecutive).map(get_files).collect();
    groups.retain(|group| group.is_numeric() || !has_gaps(group) || !consecutive.contains(&get_files(group)));
}

/// Whether a few numbers beside a date are all valid as `HHMM`, from 01:00 on.
fn is_time_of_day(group: &Group) -> bool {
    let is_time = |occurrence: &&Occurrence| {
        let number = occurrence.value.position();
        occurrence.has_other_date
            && occurrence.format.first_token_length == 4
            && (100..2400).contains(&number)
            && number % 100 < 60
    };
    has_fewer_numbers(group, MIN_NUMBERS_IN_MIXED_DIRECTORY) && group.occurrences.iter().all(is_time)
}

fn is_code_list(group: &Group, path: &str) -> bool {
    let stem = path.rsplit('/').next().and_then(|file_name| file_name.split('.').next()).unwrap_or_default();
    has_fewer_numbers(group, MIN_BARE_NUMBERS)
        && stem.parse::<i64>().is_ok_and(|number| number >= 100)
        && group.observed().is_some_and(|observed| observed.has_gaps())
}

pub(super) fn get_parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
