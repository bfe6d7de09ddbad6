//! Selects the files of each series by the caller's templates.
//!
//! Names and templates are compared in a normal form that ignores case, accents and separators:
//! `Sales_2024-03` becomes `[sales]@`, and `sales_*{period}` becomes `[sales]*@`.

use rayon::prelude::*;

use super::group::{FreeText, Group};
use super::grouping::{fit_frequent_dates, split_by_order};
use super::name_part::{NamePart, NameParts, VariableKind};
use super::occurrence::Occurrence;
use super::selection::Selection;
use super::template::Placeholder;
use super::{DetectionOptions, Diagnostic, Input, Template};
use crate::calendar::Sequence;
use crate::filename::{ParsedFilename, split_extensions};
use crate::grouping::group_by_key;

const PERIOD_MARK: char = '@';

/// A template in normal form.
struct Matcher {
    /// The text between wildcards.
    fragments: Vec<String>,
    placeholder: Placeholder,
    /// `None` if any extension matches.
    format: Option<u32>,
}

pub(super) fn select_by_patterns<'a>(occurrences: &[&'a Occurrence], input: &Input) -> Selection<'a> {
    let mut patterns: Vec<&Template> = Vec::new();
    for pattern in input.options.patterns {
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    let matchers: Vec<_> = patterns.iter().map(|pattern| Matcher::new(pattern)).collect();
    let matches: Vec<_> = occurrences
        .par_chunk_by(|left, right| left.file == right.file)
        .map_init(ParsedFilename::default, |name, of_file| match_file(of_file, &matchers, name, input))
        .flatten_iter()
        .collect();
    let mut by_pattern = vec![Vec::new(); patterns.len()];
    for (index, occurrence) in matches {
        by_pattern[index].push(occurrence);
    }
    let mut selection = Selection::new(input);
    for (pattern, matched) in patterns.into_iter().zip(by_pattern) {
        // Patterns do not compete: a file belongs to each one that it matches.
        let mut own = Selection::new(input);
        own.add_best_groups(build_groups(matched, pattern, &input.options), input);
        own.remove_unrelated_interpretations();
        if own.series.is_empty() && own.diagnostics.is_empty() {
            own.diagnostics.push(Diagnostic::UnmatchedPattern { pattern: pattern.to_string() });
        }
        own.series
            .iter()
            .flat_map(|group| &group.occurrences)
            .for_each(|occurrence| selection.claim_file(occurrence.file));
        selection.series.extend(own.series);
        selection.diagnostics.extend(own.diagnostics);
    }
    selection
}

impl Selection<'_> {
    /// A pattern is one series. Keeps the best group, and the other slots of its cadence.
    fn remove_unrelated_interpretations(&mut self) {
        let get_class = |group: &Group| (group.sequence(), group.first().get_class());
        let best_class = self.series.first().map(get_class);
        let has_slots = self.series.first().is_some_and(|group| !group.is_numeric());
        self.series.retain(|group| Some(get_class(group)) == best_class);
        if !has_slots {
            self.series.truncate(1);
        }
    }
}

/// Returns the index of each matcher with each occurrence that it matches.
fn match_file<'a>(
    occurrences: &[&'a Occurrence],
    matchers: &[Matcher],
    name: &mut ParsedFilename,
    input: &Input,
) -> Vec<(usize, &'a Occurrence)> {
    input.parse_name(occurrences[0].file, name);
    let mut matches = Vec::new();
    for &occurrence in occurrences {
        let forms = normalize_name(name, occurrence);
        let indexes = (0..matchers.len()).filter(|&index| matchers[index].matches(occurrence, &forms));
        matches.extend(indexes.map(|index| (index, occurrence)));
    }
    matches
}

/// Returns one group for each way to read the period. `*` may leave several, such as the date and the export date.
fn build_groups<'a>(matched: Vec<&'a Occurrence>, pattern: &Template, options: &DetectionOptions) -> Vec<Group<'a>> {
    let is_any_file = pattern.texts.last().is_some_and(|text| text.ends_with("/*"));
    let free_text = if is_any_file { FreeText::DirectoryContents } else { FreeText::None };
    let classes = group_by_key(matched, |occurrence| occurrence.get_class());
    let mut groups = Vec::new();
    for (order, occurrences) in classes.into_iter().flat_map(split_by_order) {
        for group in fit_frequent_dates(Group::new(occurrences, free_text, options), options) {
            let group = if group.fit.is_some() { Some(group) } else { fit_at_any_density(&group, options) };
            groups.extend(group.map(|group| Group { order, template: Some(Box::new(pattern.clone())), ..group }));
        }
    }
    groups
}

/// A sparse series has the caller's cadence, or else the one in which its dates are written.
fn fit_at_any_density<'a>(group: &Group<'a>, options: &DetectionOptions) -> Option<Group<'a>> {
    let natural =
        group.first().get_precision().map_or(Sequence::Numeric, |precision| Sequence::Calendar(precision.cadence()));
    [options.sequence, Some(natural)]
        .into_iter()
        .flatten()
        .find_map(|sequence| group.with_sequence(sequence, 1, options))
}

impl Matcher {
    fn new(template: &Template) -> Self {
        let marked = template.texts.join("\0");
        let (stem, kind) = split_extensions(&marked);
        let stem = stem.strip_suffix(".*").unwrap_or(stem);
        let format = (!marked.ends_with('*')).then_some(kind.format);
        let fragment_count = stem.split('*').count();
        let fragments = stem
            .split('*')
            .enumerate()
            .map(|(index, text)| normalize_fragment(text, index > 0, index + 1 < fragment_count));
        Self { fragments: fragments.collect(), placeholder: template.placeholder, format }
    }

    fn matches(&self, occurrence: &Occurrence, forms: &[String; 2]) -> bool {
        self.placeholder.accepts(occurrence.value)
            && self.format.is_none_or(|format| format == occurrence.kind.format)
            && forms.iter().any(|form| self.matches_text(form))
    }

    fn matches_text(&self, text: &str) -> bool {
        let [first, middle @ .., last] = self.fragments.as_slice() else { return self.fragments[0] == text };
        let rest = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        rest.and_then(|rest| middle.iter().try_fold(rest, |rest, fragment| Some(rest.split_once(fragment)?.1)))
            .is_some()
    }
}

/// Normalizes the text between two wildcards, in which NUL stands for the period. A word that touches
/// a wildcard may be part of a longer word.
fn normalize_fragment(text: &str, follows_wildcard: bool, precedes_wildcard: bool) -> String {
    let mut name = ParsedFilename::default();
    let mut normalized = String::new();
    for piece in text.split_inclusive(['\0', '/']) {
        name.parse_text(piece, &Default::default());
        (0..name.tokens.len()).for_each(|index| push_token(&mut normalized, name.get_text(index)));
        normalized.extend(piece.ends_with('/').then_some('/').or(piece.ends_with('\0').then_some(PERIOD_MARK)));
    }
    if follows_wildcard && text.starts_with(char::is_alphanumeric) {
        normalized.remove(0);
    }
    if precedes_wildcard && text.ends_with(char::is_alphanumeric) {
        normalized.pop();
    }
    // Two placeholders in a row are a start and an end, which count as one period.
    normalized.replace("@@", "@").replace("@[to]@", "@")
}

/// Returns the normal form of a name, and the same without its parts, the end of its range and ignored text.
fn normalize_name(name: &ParsedFilename, occurrence: &Occurrence) -> [String; 2] {
    let candidate = &name.get_candidate(occurrence.candidate_index.into());
    let mut forms = [String::new(), String::new()];
    for (part, tokens) in NameParts::new(name, candidate) {
        let is_optional = match part {
            NamePart::Ignored | NamePart::Part(_) => true,
            NamePart::Variable(VariableKind::TrailingNumber, _) => occurrence.part.is_some(),
            NamePart::Variable(VariableKind::Date, _) => {
                occurrence.value.date().is_some_and(|date| date.range_days > 0)
            }
            NamePart::Period | NamePart::Word | NamePart::Variable(..) | NamePart::JobPart(..) => false,
        };
        for form in &mut forms[..if is_optional { 1 } else { 2 }] {
            for index in tokens.clone() {
                let is_period =
                    part == NamePart::Period && (candidate.total.is_none() || index == candidate.tokens.first());
                if is_period && form.ends_with(PERIOD_MARK) {
                    continue;
                }
                if !form.is_empty() && !name.is_in_same_segment(index) {
                    form.push('/');
                }
                if is_period { form.push(PERIOD_MARK) } else { push_token(form, name.get_text(index)) }
            }
        }
    }
    forms
}

fn push_token(form: &mut String, token: &str) {
    form.extend(["[", token, "]"]);
}
