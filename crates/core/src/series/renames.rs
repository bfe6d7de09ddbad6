//! Joins series that follow one another under similar names, and reports any change of words.

use foldhash::HashMap;
use rayon::prelude::*;

use super::group::{FreeText, Group};
use super::name_part::Key;
use super::occurrence::Occurrence;
use super::selection::Selection;
use super::template::{Literal, find_source_number, list_literals};
use super::{Diagnostic, Input, Template};
use crate::calendar::Sequence;
use crate::interval::Interval;
use crate::ratio::Ratio;

/// The most consecutive words that a rename adds, removes or replaces.
const MAX_CHANGED_WORDS: usize = 2;
/// The share of the combined span that the spans of the joined series must cover.
const MIN_COMBINED_COVERAGE: Ratio = Ratio::new(1, 2);

pub(super) fn join_renamed_series(selection: &mut Selection, input: &Input) {
    let series = &selection.series;
    let spans: Vec<_> =
        series.iter().map(|group| group.observed().map_or(Interval::new(0, -1), |observed| observed.span())).collect();
    // If all series have a period in common, none follows another.
    if spans.iter().copied().reduce(Interval::intersect).is_none_or(|common| common.count() > 0) {
        return;
    }
    let literals: Vec<_> = series.par_iter().map(|group| list_literals(group.first(), input)).collect();
    let mut is_joined = vec![false; series.len()];
    let mut joined_series = Vec::new();
    for mut indexes in list_similar_series(series, &literals) {
        indexes.sort_by_key(|&index| spans[index]);
        if indexes.iter().any(|&index| is_joined[index]) || !are_consecutive(&indexes, &spans) {
            continue;
        }
        let Some(mut joined) = join_groups(&indexes, series, input) else { continue };
        let get_template = |index: usize| Template::from_group(&series[index], input);
        let template = indexes.iter().map(|&index| get_template(index)).reduce(|left, right| left.generalize(&right));
        let renamed =
            indexes.iter().find(|&&index| hash_literals(&literals[index]) != hash_literals(&literals[indexes[0]]));
        if let (Some(&renamed), Some(template)) = (renamed, &template) {
            let [old, new] = [indexes[0], renamed].map(|index| get_template(index).to_string());
            selection.diagnostics.push(Diagnostic::Renamed { old, new, pattern: template.to_string() });
        }
        joined.template = template.map(Box::new);
        joined_series.push(joined);
        indexes.iter().for_each(|&index| is_joined[index] = true);
    }
    let mut is_joined = is_joined.into_iter();
    selection.series.retain(|_| is_joined.next() == Some(false));
    selection.series.extend(joined_series);
}

/// Reports each dated series in which `*` stands for the numbers of different sources, such as stores.
pub(super) fn report_changing_sources(selection: &mut Selection, input: &Input) {
    let find_change = |group: &Group| {
        let first = group.occurrences.iter().copied().find(|occurrence| occurrence.has_serial_number)?;
        let source = find_source_number(first, input)?;
        let has_other_source =
            |other: &&Occurrence| find_source_number(other, input).is_some_and(|number| number != source);
        let changed = group.occurrences.iter().copied().find(has_other_source)?;
        let [old, new] = [first, changed].map(|occurrence| {
            Template::from_group(&Group::new(vec![occurrence], FreeText::None, &input.options), input).to_string()
        });
        Some(Diagnostic::Renamed { old, new, pattern: Template::from_group(group, input).to_string() })
    };
    selection.diagnostics.extend(selection.series.iter().filter(|group| !group.is_numeric()).filter_map(find_change));
}

/// Returns the sets of series that have one cadence, and equal words once a few are removed. The most
/// similar come first.
fn list_similar_series(series: &[Group], literals: &[Vec<Literal>]) -> Vec<Vec<usize>> {
    let mut sets: HashMap<(Key, Option<Sequence>), (usize, Vec<usize>)> = HashMap::default();
    for (index, words) in literals.iter().enumerate().filter(|&(index, _)| series[index].free_text == FreeText::None) {
        let removals = (1..=MAX_CHANGED_WORDS).flat_map(|count| (count..=words.len()).map(move |end| end - count..end));
        for removed in std::iter::once(0..0).chain(removals) {
            let key = hash_literals(words[..removed.start].iter().chain(&words[removed.end..]));
            let (_, indexes) =
                sets.entry((key, series[index].sequence())).or_insert((words.len() - removed.len(), Vec::new()));
            if indexes.last() != Some(&index) {
                indexes.push(index);
            }
        }
    }
    let mut sets: Vec<_> = sets.into_values().filter(|(_, indexes)| indexes.len() > 1).collect();
    sets.sort_unstable_by(|left, right| right.0.cmp(&left.0).then_with(|| left.1.cmp(&right.1)));
    sets.into_iter().map(|(_, indexes)| indexes).collect()
}

fn hash_literals<'a>(literals: impl IntoIterator<Item = &'a Literal>) -> Key {
    literals.into_iter().fold(Key::default().with(0_u8), |key, literal| key.with_text(&literal.text))
}

/// `indexes` are ordered by span.
fn are_consecutive(indexes: &[usize], spans: &[Interval]) -> bool {
    let covered_count: u64 = indexes.iter().map(|&index| spans[index].count()).sum();
    let combined_span = spans[indexes[0]].hull(spans[indexes[indexes.len() - 1]]);
    indexes.array_windows().all(|&[index, next]| spans[index].last < spans[next].first)
        && MIN_COMBINED_COVERAGE.is_reached_by(covered_count as usize, combined_span.count())
}

fn join_groups<'a>(indexes: &[usize], series: &[Group<'a>], input: &Input) -> Option<Group<'a>> {
    let occurrences = indexes.iter().flat_map(|&index| series[index].occurrences.iter().copied()).collect();
    let order = indexes.iter().find_map(|&index| series[index].order);
    let joined = Group { order, ..Group::new(occurrences, FreeText::None, &input.options) };
    let sequence = series[indexes[0]].sequence()?;
    if joined.sequence() == Some(sequence) { Some(joined) } else { joined.with_sequence(sequence, 1, &input.options) }
}
