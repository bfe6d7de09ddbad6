//! Finds the numbered series that are an optional file of another: `test_07-1.txt` beside `test_07-0.txt`.

use super::group::{FreeText, Group};
use super::name_part::Key;
use super::selection::Selection;
use super::{Diagnostic, Input, Template};
use crate::filename::split_extensions;
use crate::grouping::group_by_key;
use crate::ratio::Ratio;

/// A later index is expected for every number if it has this share of the numbers of the first index.
const MIN_EXPECTED_SHARE: Ratio = Ratio::new(4, 5);
const MAX_FIRST_INDEX: u32 = 1;

/// A numbered series whose names end in a constant index.
struct IndexedSeries {
    series_index: usize,
    /// A hash of the template with `trailing_index` removed.
    base_template: Key,
    trailing_index: u32,
}

/// Replaces each optional series with a diagnostic, since the names cannot show whether its gaps are losses.
pub(super) fn remove_optional_series(selection: &mut Selection, input: &Input) {
    let series = &selection.series;
    let has_gaps = |group: &Group| group.is_numeric() && group.observed().is_some_and(|observed| observed.has_gaps());
    if input.options.asks_for_numbers() == Some(true) || !series.iter().any(has_gaps) {
        return;
    }
    let indexed: Vec<_> =
        series.iter().enumerate().filter_map(|(index, group)| IndexedSeries::new(index, group, input)).collect();
    let mut is_optional = vec![false; series.len()];
    for siblings in group_by_key(&indexed, |sibling| sibling.base_template) {
        let first = siblings.iter().min_by_key(|sibling| sibling.trailing_index);
        let Some(first) = first.filter(|first| first.trailing_index <= MAX_FIRST_INDEX) else { continue };
        let first_count = series[first.series_index].count_periods();
        for sibling in &siblings {
            let group = &series[sibling.series_index];
            is_optional[sibling.series_index] =
                has_gaps(group) && !MIN_EXPECTED_SHARE.is_reached_by(group.count_periods(), first_count);
        }
    }
    let mut is_optional = is_optional.into_iter();
    for group in selection.series.extract_if(.., |_| is_optional.next() == Some(true)) {
        let pattern = Template::from_group(&group, input).to_string();
        selection.diagnostics.push(Diagnostic::OptionalSeries { pattern });
    }
}

impl IndexedSeries {
    fn new(series_index: usize, group: &Group, input: &Input) -> Option<Self> {
        if !group.is_numeric() || group.free_text != FreeText::None || group.first().has_total {
            return None;
        }
        let template = Template::from_group(group, input).to_string();
        let stem = split_extensions(&template).0;
        let prefix = stem.trim_end_matches(|character: char| character.is_ascii_digit());
        let trailing_index = stem[prefix.len()..].parse().ok()?;
        Some(Self {
            series_index,
            base_template: Key::default().with((prefix, &template[stem.len()..])),
            trailing_index,
        })
    }
}
