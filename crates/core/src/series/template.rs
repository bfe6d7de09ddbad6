//! The printable template of a series, such as `sales_{month}_*.csv`.

use std::fmt;
use std::ops::Range;

use super::Input;
use super::group::{FreeText, Group};
use super::name_part::{NamePart, NameParts};
use super::occurrence::Occurrence;
use super::variables::MAX_VARIABLES;
use crate::calendar::DatePrecision;
use crate::filename::{Candidate, ParsedFilename, PeriodValue, TokenKind, get_extension_suffix, is_source_label};
use crate::grouping::group_by_key;

/// Separates a printed template from the example that distinguishes it from an equal one.
pub(super) const EXAMPLE_SEPARATOR: &str = " like ";
const PLACEHOLDERS: [(&str, Placeholder); 9] = [
    ("{period}", Placeholder::Any),
    ("{number}", Placeholder::Number),
    ("{time}", Placeholder::Date(DatePrecision::Hour)),
    ("{date}", Placeholder::Date(DatePrecision::Day)),
    ("{week}", Placeholder::Date(DatePrecision::Week)),
    ("{month}", Placeholder::Date(DatePrecision::Month)),
    ("{quarter}", Placeholder::Date(DatePrecision::Quarter)),
    ("{half-year}", Placeholder::Date(DatePrecision::HalfYear)),
    ("{year}", Placeholder::Date(DatePrecision::Year)),
];

/// A path with a placeholder for its period, and `*` for any text.
///
/// ```
/// use assurance_core::series::Template;
///
/// assert_eq!(Template::parse("./sales_*{period}.csv").unwrap().to_string(), "sales_*{period}.csv");
/// assert!(Template::parse("sales_*.csv").is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// The text before, between and after the placeholders. A date that is spread over several
    /// directories has one placeholder for each piece.
    pub(super) texts: Vec<String>,
    pub(super) placeholder: Placeholder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Placeholder {
    Any,
    Number,
    Date(DatePrecision),
}

/// A template has no `{period}` or other placeholder.
#[derive(Debug, PartialEq)]
pub struct MissingPlaceholder;

/// A word or an identifier of a template, in lower case.
pub(super) struct Literal {
    pub text: String,
    pub is_identifier: bool,
    pub is_in_file_name: bool,
}

/// How a part of a name is printed.
#[derive(Clone, Copy, PartialEq)]
enum Rendering {
    Literal,
    Placeholder,
    Wildcard,
    Omitted,
}

impl Template {
    /// Parses a caller's pattern, or the `pattern` of a result.
    ///
    /// # Errors
    /// If `text` has no placeholder.
    pub fn parse(text: &str) -> Result<Self, MissingPlaceholder> {
        let text = text.trim_start_matches("./").trim_start_matches('/');
        let &(name, placeholder) =
            PLACEHOLDERS.iter().find(|(name, _)| text.contains(name)).ok_or(MissingPlaceholder)?;
        let text = match text.rsplit_once(EXAMPLE_SEPARATOR) {
            Some((template, example)) if template.contains(name) && example.contains(char::is_numeric) => template,
            _ => text,
        };
        Ok(Self { texts: text.split(name).map(str::to_owned).collect(), placeholder })
    }

    pub(super) fn from_group(group: &Group, input: &Input) -> Self {
        if let Some(template) = &group.template {
            return Self::clone(template);
        }
        let inliers = group
            .occurrences
            .iter()
            .filter(|occurrence| group.fit.as_ref().is_none_or(|fit| fit.is_in_span(occurrence.value)));
        // Of the names with the usual variables, the shortest has the fewest tags.
        let usual_wildcards = find_usual_wildcards(group);
        let example = inliers
            .min_by_key(|occurrence| (occurrence.wildcards != usual_wildcards, input.get_path(occurrence.file).len()))
            .copied()
            .unwrap_or(group.first());
        let has_one_format = group.occurrences.iter().all(|occurrence| occurrence.kind.format == example.kind.format);
        let are_variables_constant =
            group.occurrences.iter().all(|occurrence| occurrence.variable_values == example.variable_values);
        let example = &Occurrence { wildcards: if are_variables_constant { 0 } else { example.wildcards }, ..*example };
        let mut template = Self::from_stem(example, group.free_text, input);
        let extensions = get_extension_suffix(input.get_path(example.file));
        let ends_in_any_file =
            group.free_text != FreeText::None && example.is_in_directory && template.ends_with_wildcard();
        if !ends_in_any_file {
            template.push_text(if has_one_format { extensions } else { ".*" });
        }
        template
    }

    /// Returns a template that matches both, with `*` where their texts differ.
    pub(super) fn generalize(&self, other: &Self) -> Self {
        let placeholder = if self.placeholder == other.placeholder { self.placeholder } else { Placeholder::Any };
        if self.texts.len() != other.texts.len() {
            return Self { texts: vec!["*".into(); 2], placeholder };
        }
        Self {
            texts: self.texts.iter().zip(&other.texts).map(|(left, right)| generalize_text(left, right)).collect(),
            placeholder,
        }
    }

    /// Returns the template of one name, without its extensions.
    fn from_stem(occurrence: &Occurrence, free_text: FreeText, input: &Input) -> Self {
        let (path, (name, candidate)) = (input.get_path(occurrence.file), reparse(occurrence, input));
        let placeholder = occurrence.get_precision().map_or(Placeholder::Number, Placeholder::Date);
        let mut template = Self { texts: vec![String::new()], placeholder };
        let (mut copied_end, mut previous) = (0, Rendering::Literal);
        for (rendering, tokens) in list_renderings(occurrence, &name, &candidate, free_text) {
            let (start, end) = (
                name.tokens[tokens.start].source_range.0 as usize,
                name.tokens[tokens.end - 1].source_range.1 as usize,
            );
            let separator = &path[copied_end..start];
            match rendering {
                Rendering::Literal => template.push_text(&path[copied_end..end]),
                Rendering::Omitted => {}
                Rendering::Placeholder if previous == rendering => {}
                Rendering::Wildcard if previous == rendering => {}
                Rendering::Placeholder => {
                    template.push_text(separator);
                    template.texts.push(String::new());
                }
                Rendering::Wildcard => template.push_text(&format!("{separator}*")),
            }
            (copied_end, previous) = (end, rendering);
        }
        let stem_end = path.len() - get_extension_suffix(path).len();
        if matches!(previous, Rendering::Literal | Rendering::Placeholder) {
            template.push_text(path.get(copied_end..stem_end).unwrap_or_default());
        }
        if free_text >= FreeText::TitleAfter && !template.ends_with_wildcard() {
            template.push_text("*");
        }
        template
    }

    fn push_text(&mut self, text: &str) {
        if let Some(last) = self.texts.last_mut() {
            last.push_str(text);
        }
    }

    fn ends_with_wildcard(&self) -> bool {
        self.texts.last().is_some_and(|text| text.ends_with('*'))
    }
}

impl fmt::Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name =
            PLACEHOLDERS.iter().find(|(_, placeholder)| *placeholder == self.placeholder).map_or("", |(name, _)| name);
        formatter.write_str(&self.texts.join(name))
    }
}

impl Placeholder {
    pub fn accepts(self, value: PeriodValue) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Number, PeriodValue::Number(_)) => true,
            (Self::Date(DatePrecision::Day), PeriodValue::Date(date)) => date.precision <= DatePrecision::Day,
            (Self::Date(precision), PeriodValue::Date(date)) => precision == date.precision,
            (Self::Number, PeriodValue::Date(_)) | (Self::Date(_), PeriodValue::Number(_)) => false,
        }
    }
}

fn find_usual_wildcards(group: &Group) -> u8 {
    let by_wildcards = group_by_key(&group.occurrences, |occurrence| occurrence.wildcards);
    by_wildcards.iter().max_by_key(|occurrences| occurrences.len()).map_or(0, |occurrences| occurrences[0].wildcards)
}

/// Parses the name of `occurrence` again. Only a few names of each group need their text.
pub(super) fn reparse(occurrence: &Occurrence, input: &Input) -> (ParsedFilename, Candidate) {
    let mut name = ParsedFilename::default();
    input.parse_name(occurrence.file, &mut name);
    let candidate = name.get_candidate(occurrence.candidate_index.into());
    (name, candidate)
}

pub(super) fn list_literals(occurrence: &Occurrence, input: &Input) -> Vec<Literal> {
    let (name, candidate) = reparse(occurrence, input);
    let file_name_start = NameParts::new(&name, &candidate).file_name_start;
    let renderings = list_renderings(occurrence, &name, &candidate, FreeText::None).into_iter();
    let indexes = renderings.filter(|(rendering, _)| *rendering == Rendering::Literal).flat_map(|(_, tokens)| tokens);
    let to_literal = |index: usize| Literal {
        text: name.get_text(index).to_owned(),
        is_identifier: name.tokens[index].kind != TokenKind::Word,
        is_in_file_name: index >= file_name_start,
    };
    indexes.map(to_literal).collect()
}

/// Returns the first number that is `*` in the template and directly follows a word such as `store`.
pub(super) fn find_source_number(occurrence: &Occurrence, input: &Input) -> Option<i64> {
    let (name, candidate) = reparse(occurrence, input);
    let has_label =
        |&index: &usize| index > 0 && name.is_in_same_segment(index) && is_source_label(name.get_text(index - 1));
    let renderings = list_renderings(occurrence, &name, &candidate, FreeText::None).into_iter();
    let wildcards = renderings.filter(|(rendering, _)| *rendering == Rendering::Wildcard);
    wildcards.map(|(_, tokens)| tokens.start).filter(has_label).find_map(|index| name.get_number(index))
}

fn list_renderings(
    occurrence: &Occurrence,
    name: &ParsedFilename,
    candidate: &Candidate,
    free_text: FreeText,
) -> Vec<(Rendering, Range<usize>)> {
    let parts = NameParts::new(name, candidate);
    let segment = parts.period_segment.clone();
    let free_tokens_start = match free_text {
        FreeText::None | FreeText::DirectoryFile => name.tokens.len(),
        FreeText::DirectoryContents => segment.end,
        FreeText::TitleAfter => candidate.tokens.last(),
        FreeText::TitleAround => segment.start,
    };
    let mut variable_count = 0;
    let mut render = |part: NamePart, index: usize| match part {
        // The total of `N-of-M` is a literal.
        NamePart::Period if candidate.total.is_some() && index > candidate.tokens.first() => Rendering::Literal,
        NamePart::Period => Rendering::Placeholder,
        _ if index >= free_tokens_start => Rendering::Wildcard,
        NamePart::Word => Rendering::Literal,
        NamePart::Variable(..) => {
            variable_count += 1;
            let is_wildcard = occurrence.wildcards >> (variable_count.min(MAX_VARIABLES) - 1) & 1 == 1;
            if is_wildcard { Rendering::Wildcard } else { Rendering::Literal }
        }
        NamePart::Part(_) | NamePart::JobPart(..) => Rendering::Wildcard,
        NamePart::Ignored if index < segment.start => Rendering::Wildcard,
        NamePart::Ignored => Rendering::Omitted,
    };
    parts.map(|(part, tokens)| (render(part, tokens.start), tokens)).collect()
}

/// Keeps the words that both texts start and end with, and puts `*` between them.
fn generalize_text(left: &str, right: &str) -> String {
    if left == right {
        return left.to_owned();
    }
    let (left, right) = (split_words(left), split_words(right));
    let prefix_length = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let (left_rest, right_rest) = (&left[prefix_length..], &right[prefix_length..]);
    let suffix_length =
        left_rest.iter().rev().zip(right_rest.iter().rev()).take_while(|(left, right)| left == right).count();
    let (prefix, suffix) = (left[..prefix_length].concat(), left[left.len() - suffix_length..].concat());
    format!("{}*{}", prefix.trim_end_matches('*'), suffix.trim_start_matches('*'))
}

/// Splits text into runs of letters, runs of digits and single separators.
fn split_words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let continues =
            |next: char| (first.is_alphabetic() && next.is_alphabetic()) || (first.is_numeric() && next.is_numeric());
        let length = rest.find(|next| !continues(next)).unwrap_or(rest.len()).max(first.len_utf8());
        let (word, tail) = rest.split_at(length);
        words.push(word);
        rest = tail;
    }
    words
}
