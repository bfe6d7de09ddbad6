//! Explains a comparison in which no key matched because the two sides have different forms.

use assurance_core::calendar::DatePrecision;
use assurance_core::coverage::cell_dates::CellDateParser;
use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeySet, SetComparison};
use assurance_core::text::truncate_text;

use crate::tools::OutputMode;

/// The keys of each side that are examined.
const SAMPLE_KEY_COUNT: usize = 10_000;

/// Returns a clause that names the argument or the tool to use, if nothing matched and the forms differ.
pub(super) fn describe_form_mismatch(
    comparison: &SetComparison,
    has_near_misses: bool,
    mode: OutputMode,
) -> Option<String> {
    if comparison.matched_count() > 0 {
        return None;
    }
    let expected_keys: Vec<_> = comparison.missing_from(0).take(SAMPLE_KEY_COUNT).collect();
    let expected: Vec<&str> = expected_keys.iter().map(AsRef::as_ref).collect();
    let found: Vec<&str> = comparison.unexpected().iter().copied().take(SAMPLE_KEY_COUNT).collect();
    let (&expected_example, &found_example) = (expected.first()?, found.first()?);

    let paths = KeyNormalizer::Path(Vec::new());
    let advice = if ExpectedSet::Listed(KeySet::new(expected.clone(), &paths)).compare(&found).matched_count() > 0 {
        format!("to compare them as paths, add {}", mode.format_argument("match", "path"))
    } else if resembles_date(expected_example)
        && resembles_date(found_example)
        && get_shape(expected_example) != get_shape(found_example)
    {
        let tool = if mode == OutputMode::Mcp { "check_table_coverage_tool" } else { "`assurance table`" };
        format!("to find the missing periods in a column of dates or timestamps, use {tool}")
    } else if contains_any_key(&found, &expected) {
        format!("to find the expected keys inside the found keys, add {}", mode.format_argument("match", "contains"))
    } else if contains_any_key(&expected, &found) {
        format!(
            "the found keys occur inside the expected keys: swap the sides and add {}",
            mode.format_argument("match", "contains")
        )
    } else if !has_near_misses && have_disjoint_shapes(&expected, &found) {
        format!(
            "check the sources, and {} or {}",
            mode.format_parameter("expected_column"),
            mode.format_parameter("found_column")
        )
    } else {
        return None;
    };
    let [expected_example, found_example] = [expected_example, found_example].map(truncate_text);
    Some(format!("no key matched, and the sides differ in form ({expected_example} and {found_example}): {advice}"))
}

fn contains_any_key(texts: &[&str], keys: &[&str]) -> bool {
    let keys = ExpectedSet::Listed(KeySet::new(keys.to_vec(), &KeyNormalizer::Exact));
    keys.compare_substrings(texts).is_ok_and(|comparison| comparison.matched_count() > 0)
}

fn have_disjoint_shapes(expected: &[&str], found: &[&str]) -> bool {
    let expected_shapes: foldhash::HashSet<_> = expected.iter().map(|key| get_shape(key)).collect();
    found.iter().all(|key| !expected_shapes.contains(&get_shape(key)))
}

/// Replaces each run of digits with `9` and each run of letters with `a`: `INV-0042` has the shape `a-9`.
fn get_shape(key: &str) -> Vec<char> {
    let classify = |character: char| match character {
        _ if character.is_numeric() => '9',
        _ if character.is_alphabetic() => 'a',
        _ => character,
    };
    let mut shape: Vec<_> = key.chars().map(classify).collect();
    shape.dedup();
    shape
}

fn resembles_date(key: &str) -> bool {
    !key.bytes().all(|byte| byte.is_ascii_digit())
        && !CellDateParser::new(DatePrecision::Month).parse(key.as_bytes()).is_empty()
}
