//! The directories in `corpus/folders`. `corpus/README.md` describes the notation.

use assurance_core::calendar::Sequence;
use assurance_core::filename::{DateOptions, DateOrder, FileRole};
use assurance_core::interval::Interval;
use assurance_core::range::{PeriodRange, RangeParser};
use assurance_core::series::{
    Detection, DetectionOptions, Diagnostic, Member, Series, Template, TooManyPeriods, detect_series,
};
use jiff::ToSpan;
use jiff::civil::{DateTime, Weekday};
use jiff::tz::TimeZone;

use super::{assert_no_failures, find_gaps, get_now, resolve_project_path};

#[test]
fn dates_are_found_in_every_supported_format() {
    check_corpus_file("spellings");
}

#[test]
fn cadence_is_inferred_from_the_spacing_of_dates() {
    check_corpus_file("cadences");
}

#[test]
fn numbered_series_are_found_among_titles_and_other_numbers() {
    check_corpus_file("numbers");
}

#[test]
fn templates_ignore_spelling_and_distinguish_literal_words() {
    check_corpus_file("templates");
}

#[test]
fn directories_and_parts_form_periods() {
    check_corpus_file("layouts");
}

#[test]
fn date_ranges_and_lists_cover_each_of_their_periods() {
    check_corpus_file("date-ranges");
}

#[test]
fn irregular_names_form_no_series() {
    check_corpus_file("no-series");
}

#[test]
fn declared_arguments_resolve_what_names_cannot() {
    check_corpus_file("declared");
}

#[test]
fn patterns_replace_inference() {
    check_corpus_file("patterns");
}

#[test]
fn diagnostic_names_the_callers_index_of_the_first_file() {
    let paths = ["z 13-03-24", "z 14-03-24", "z 15-03-24", "b 2024-03-12", "b 2024-03-11", "b 2024-03-08", "a"];
    let date_options = DateOptions { date_order: Some(DateOrder::Dmy), ..DateOptions::default() };
    let detection =
        detect_series(&paths, &DetectionOptions { date_options, now: get_now(), ..Default::default() }).unwrap();
    assert_eq!(detection.diagnostics, [Diagnostic::AmbiguousWeekend { file: 5 }]);
    assert_eq!(detection.series[0].order, Some(DateOrder::Dmy));
}

#[test]
fn date_ranges_that_cover_too_many_days_are_refused() {
    let ranges = ["19000102_19500101", "19500102_20000105", "20000106_20500101"];
    let paths: Vec<_> =
        (0..40).flat_map(|index| ranges.map(|range| format!("{}/{range}.csv", create_word(index)))).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    assert_eq!(detect_series(&paths, &DetectionOptions::default()).unwrap_err(), TooManyPeriods);
}

fn check_corpus_file(name: &str) {
    let text = std::fs::read_to_string(resolve_project_path(&format!("corpus/folders/{name}.txt"))).unwrap();
    let cases: Vec<_> = text.split("\n\n").map(Case).collect();
    assert_no_failures(cases.iter().filter_map(Case::find_failure).collect(), cases.len());
}

struct Case<'a>(&'a str);

impl Case<'_> {
    fn find_failure(&self) -> Option<String> {
        let title = self.0.lines().next().unwrap();
        let patterns: Vec<_> = self.list_arguments("pattern").map(|text| Template::parse(text).unwrap()).collect();
        let (detection, range) = self.detect(&patterns);
        let mut expected: Vec<_> = self.list_lines("= ").filter(|line| *line != "none").map(str::to_owned).collect();
        let with_patterns = expected.iter().any(|line| line.contains(" as "));
        let mut actual = describe_detection(&detection, range.as_ref(), with_patterns);
        actual.sort();
        expected.sort();
        if actual != expected {
            return Some(format!("{title}\n    expected {expected:?}\n    actual   {actual:?}"));
        }
        self.find_round_trip_failure(&detection, range.as_ref()).map(|failure| format!("{title}\n    {failure}"))
    }

    /// The patterns of a result must select the same series.
    fn find_round_trip_failure(&self, detection: &Detection, range: Option<&PeriodRange>) -> Option<String> {
        if detection.series.is_empty() || self.list_lines("! ").any(|line| line == "no round trip") {
            return None;
        }
        let describe = |detection: &Detection| -> Vec<_> {
            let mut descriptions: Vec<_> =
                detection.series.iter().map(|series| describe_series(series, range)).collect();
            descriptions.sort();
            descriptions
        };
        let patterns: Vec<_> =
            detection.series.iter().map(|series| Template::parse(&series.pattern).unwrap()).collect();
        let (inferred, selected) = (describe(detection), describe(&self.detect(&patterns).0));
        let patterns: Vec<_> = patterns.iter().map(Template::to_string).collect();
        (inferred != selected).then(|| format!("{patterns:?} select {selected:?}, not {inferred:?}"))
    }

    fn detect(&self, patterns: &[Template]) -> (Detection, Option<PeriodRange>) {
        let paths: Vec<_> = self.list_lines("+ ").flat_map(expand_paths).collect();
        let date_options = DateOptions {
            date_order: self.list_arguments("order").next().and_then(DateOrder::from_name),
            fiscal_year_start: self.list_arguments("fiscal").next().map(|month| month.parse().unwrap()),
            default_period: None,
        };
        let sequence = self.list_arguments("cadence").next().map(|name| Sequence::from_name(name).unwrap());
        let parser = RangeParser { date_options, now: get_now(), is_numeric: sequence == Some(Sequence::Numeric) };
        let range = self.list_arguments("range").next().map(|text| parser.parse_range(text).unwrap());
        let options = DetectionOptions { date_options, sequence, range: range.as_ref(), patterns, now: get_now() };
        (detect_series(&paths.iter().map(String::as_str).collect::<Vec<_>>(), &options).unwrap(), range)
    }

    fn list_lines(&self, marker: &'static str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(marker))
    }

    fn list_arguments(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let arguments = self.list_lines("? ").flat_map(|line| line.split(" ; "));
        arguments.filter_map(move |argument| argument.strip_prefix(name)).map(str::trim)
    }
}

fn describe_detection(detection: &Detection, range: Option<&PeriodRange>, with_patterns: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for series in &detection.series {
        let pattern = if with_patterns { format!(" as {}", series.pattern) } else { String::new() };
        lines.push(describe_series(series, range) + &pattern);
    }
    lines.extend(detection.diagnostics.iter().map(|diagnostic| match diagnostic {
        Diagnostic::AmbiguousOrder { .. } => "ambiguous order".to_owned(),
        Diagnostic::AmbiguousWeekend { .. } => "ambiguous weekend".to_owned(),
        Diagnostic::Renamed { old, new, .. } => format!("renamed {old} to {new}"),
        Diagnostic::SimilarFiles { files } => format!("similar files {}", files.len()),
        Diagnostic::OptionalSeries { pattern } => format!("optional {pattern}"),
        Diagnostic::UnmatchedPattern { pattern } => format!("no match for {pattern}"),
    }));
    if !detection.series.is_empty() && !detection.unmatched.is_empty() {
        lines.push(format!("unmatched {}", detection.unmatched.len()));
    }
    lines
}

fn describe_series(series: &Series, range: Option<&PeriodRange>) -> String {
    let requirement = series.get_requirement(range, &[]);
    let format_key = |period: i64| series.axis.format_key(period);
    let format_span = |span: Interval| match span.count() {
        1 => format_key(span.first),
        _ => format!("{}..{}", format_key(span.first), format_key(span.last)),
    };
    let mut words = vec![series.axis.sequence().name().to_owned(), format_span(requirement.span)];
    words.extend(find_gaps(series, range).intervals().iter().map(|&gap| format!("-{}", format_span(gap))));
    words.extend(requirement.unconfirmed.iter().map(|value| format!("never:{value}")));
    for members in series.members.chunk_by(|left, right| left.period == right.period) {
        let key = format_key(members[0].period);
        words.extend(has_conflict(members).then(|| format!("conflict:{key}")));
        words.extend(
            (!requirement.is_declared && !series.span.contains(members[0].period)).then(|| format!("outlier:{key}")),
        );
    }
    words.join(" ")
}

/// Whether two files of one format claim to hold the same data. A file without a part number is part 1.
fn has_conflict(members: &[Member]) -> bool {
    let data = members.iter().filter(|member| member.kind.role == FileRole::Data);
    let mut claims: Vec<_> =
        data.map(|member| (member.identity, member.kind.format, member.part.map_or(1, |part| part.number))).collect();
    claims.sort_unstable();
    claims.array_windows().any(|[claim, next]| claim == next)
}

fn expand_paths(line: &str) -> Vec<String> {
    let Some((templates, steps)) = line.split_once(" | ") else {
        return line.split(" ; ").map(str::to_owned).collect();
    };
    let (range, omitted) = steps.split_once(' ').unwrap_or((steps, ""));
    let omitted: Vec<_> = omitted.split_whitespace().map(|value| &value[1..]).collect();
    let (first, last) = range.split_once("..").unwrap();
    let mut paths = Vec::new();
    for template in templates.split(" ; ") {
        let expanded = match last.split_once('/') {
            Some((last, step)) => {
                expand_dates(template, list_dates(first.parse().unwrap(), last.parse().unwrap(), step), &omitted)
            }
            None => expand_numbers(template, first.parse().unwrap()..=last.parse().unwrap(), &omitted),
        };
        let present = expanded.into_iter().enumerate().filter_map(|(index, path)| Some((index, path?)));
        paths
            .extend(present.map(|(index, path)| {
                path.replace("{n}", &(index + 1).to_string()).replace("{w}", &create_word(index))
            }));
    }
    paths
}

fn expand_dates(template: &str, dates: impl Iterator<Item = DateTime>, omitted: &[&str]) -> Vec<Option<String>> {
    let is_present = |date: DateTime| !omitted.iter().any(|prefix| date.to_string().starts_with(prefix));
    dates
        .map(|date| {
            is_present(date).then(|| date.to_zoned_datetime(TimeZone::UTC).unwrap().strftime(template).to_string())
        })
        .collect()
}

fn expand_numbers(template: &str, numbers: impl Iterator<Item = usize>, omitted: &[&str]) -> Vec<Option<String>> {
    let format_path = |number: usize| {
        (1..=6).fold(template.to_owned(), |path, width| {
            path.replace(&format!("{{{width}}}"), &format!("{number:0width$}"))
        })
    };
    numbers.map(|number| (!omitted.contains(&number.to_string().as_str())).then(|| format_path(number))).collect()
}

fn list_dates(first: DateTime, last: DateTime, step: &str) -> impl Iterator<Item = DateTime> {
    let (count, unit) = step.split_at(step.len() - 1);
    let count: i64 = count.parse().unwrap();
    let get_date = move |index: i64| match unit {
        "h" => first + (index * count).hours(),
        "d" | "b" => first + (index * count).days(),
        "m" => first + (index * count).months(),
        "e" => (first + (index * count).months()).last_of_month(),
        _ => panic!("unknown step {step}"),
    };
    let dates = (0..).map(get_date).take_while(move |date| *date <= last);
    dates.filter(move |date| unit != "b" || !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday))
}

/// Returns a different word for each index. None is a month or a tag.
fn create_word(index: usize) -> String {
    let syllables = ["ka", "lo", "mu", "ni", "po", "ru", "ti", "zo"];
    [index / 64, index / 8, index].map(|digit| syllables[digit % 8]).concat()
}
