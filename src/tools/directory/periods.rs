//! The arguments that declare periods, which the directory check and the table check share.

use std::io::Read;

use assurance_core::calendar::{Cadence, DatePrecision, PeriodCalendar, Sequence, get_first_hour};
use assurance_core::filename::{DateOptions, DateOrder};
use assurance_core::interval::Interval;
use assurance_core::range::{PeriodAxis, PeriodRange, RangeError, RangeParser, Skip, split_range};
use assurance_core::text::{strip_byte_order_mark, truncate_text};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::Directory;
use crate::tools::{Context, ToolError};

/// The most entries in `skip` and `skip_file` together. Each is applied to every series.
const MAX_SKIPS: usize = 10_000;
const MAX_SKIP_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct PeriodArguments {
    #[serde(flatten)]
    pub range: RangeArguments,
    /// Periods not expected: keys, ranges, Sunday, 03:00.
    #[schemars(example = ["2024-07-04"], extend("x-placeholder" = "PERIOD"))]
    pub skip: Option<Vec<String>>,
    /// File of skip values, one a line.
    #[schemars(example = &"holidays.txt")]
    pub skip_file: Option<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct RangeArguments {
    /// Expected periods: 2024, Q1 2024, last 6 months, INV-1..INV-50.
    #[schemars(example = &"2024-01..2024-06")]
    pub period_range: Option<String>,
    /// Today, for a relative range.
    #[schemars(example = &"2025-03-15", extend("x-placeholder" = "DATE"))]
    pub as_of: Option<String>,
    /// Default: inferred.
    #[schemars(example = &"monthly", extend("enum" = Sequence::ALL.map(Sequence::name)))]
    pub cadence: Option<String>,
    /// For ambiguous dates.
    #[schemars(example = &"dmy", extend("enum" = DateOrder::ALL.map(DateOrder::name)))]
    pub date_order: Option<String>,
    /// First month. FY2024 ends in 2024.
    #[schemars(example = 4, range(min = 1, max = 12), extend("x-placeholder" = "MONTH"))]
    pub fiscal_year_start: Option<i64>,
}

/// Parsed [`PeriodArguments`].
#[derive(Clone)]
pub struct PeriodOptions {
    pub parser: RangeParser,
    pub sequence: Option<Sequence>,
    pub range: Option<PeriodRange>,
    pub range_text: Option<String>,
    pub skips: Vec<Skip>,
    /// The source of each of `skips`.
    skip_entries: Vec<SkipEntry>,
}

#[derive(Clone)]
struct SkipEntry {
    text: String,
    /// Set for an entry of `skip_file`.
    line_number: Option<usize>,
}

impl PeriodOptions {
    /// `skip_file` is opened in `directory`.
    ///
    /// # Errors
    /// If a value is invalid, or the arguments contradict each other.
    pub fn from_arguments(
        arguments: &PeriodArguments,
        directory: &Directory,
        context: &Context,
    ) -> Result<Self, ToolError> {
        let RangeArguments { period_range, as_of, cadence, date_order, fiscal_year_start } = &arguments.range;
        let sequence = parse_choice("cadence", cadence.as_deref(), Sequence::from_name)?;
        let date_order = parse_choice("date_order", date_order.as_deref(), DateOrder::from_name)?;
        if let Some(month) = fiscal_year_start.filter(|month| !(1..=12).contains(month)) {
            return Err(ToolError::invalid_argument("fiscal_year_start", month, "is not a month from 1 to 12"));
        }
        let date_options = DateOptions { date_order, fiscal_year_start: *fiscal_year_start, default_period: None };
        let mut parser = RangeParser { date_options, now: get_current_hour(context), is_numeric: false };
        if let Some(text) = as_of {
            parser.now = parse_day(&parser, text).map_err(|error| convert_error("as_of", text, error))?;
            if period_range.is_none() {
                return Err(ToolError::dependent_argument("as_of", "period_range"));
            }
        }
        parser.is_numeric = sequence == Some(Sequence::Numeric);
        Self::parse(parser, sequence, period_range.clone(), &list_skip_entries(arguments, directory, context)?)
    }

    /// Returns the same options with a range such as `1990..2020` as numbers, if it was parsed as years.
    pub fn to_numeric(&self) -> Option<Self> {
        let (first, last) = split_range(self.range_text.as_deref()?)?;
        let has_plain_numbers = [first, last].iter().all(|bound| bound.parse::<u64>().is_ok());
        if !has_plain_numbers || self.sequence.is_some() || self.range.as_ref()?.is_numeric() {
            return None;
        }
        Self::parse(RangeParser { is_numeric: true, ..self.parser }, None, self.range_text.clone(), &self.skip_entries)
            .ok()
    }

    /// The day that relative ranges count from.
    pub fn format_today(&self) -> String {
        let days = PeriodCalendar::new(Cadence::Daily);
        days.format_key(days.get_index(self.parser.now))
    }

    /// Whether the range or a skip is written with a fiscal year.
    pub fn has_fiscal_period(&self) -> bool {
        self.range.as_ref().is_some_and(PeriodRange::is_fiscal) || self.skips.iter().any(Skip::is_fiscal)
    }

    /// Rejects a cadence, range or skip that applies to none of `series`, each given by its axis and observed span.
    ///
    /// # Errors
    /// Names the argument, with a value that fits the first series.
    pub fn reject_unused(&self, series: &[(&PeriodAxis, Interval)]) -> Result<(), ToolError> {
        let Some(&(example_axis, example_span)) = series.first() else { return Ok(()) };
        let axes = || series.iter().map(|(axis, _)| axis);
        let [first, last] =
            [example_span.first, example_span.last].map(|period| truncate_text(&example_axis.format_key(period)));
        let reason =
            format!("fits no series here, such as the {} one from {first} to {last}", example_axis.sequence().name());
        if let Some(sequence) = self.sequence.filter(|&sequence| axes().all(|axis| axis.sequence() != sequence)) {
            return Err(ToolError::invalid_argument("cadence", sequence.name(), reason)
                .with_example(example_axis.sequence().name()));
        }
        if let (Some(range), Some(text)) = (&self.range, &self.range_text)
            && !axes().any(|axis| axis.is_selected_by(range))
        {
            return Err(
                ToolError::invalid_argument("period_range", text, reason).with_example(format!("{first}..{last}"))
            );
        }
        match self.skips.iter().zip(&self.skip_entries).find(|(skip, _)| !axes().any(|axis| axis.accepts_skip(skip))) {
            Some((_, entry @ SkipEntry { line_number: None, .. })) => {
                Err(entry.create_error(&reason).with_example(vec![first]))
            }
            Some((_, entry)) => Err(entry.create_error(&reason)),
            None => Ok(()),
        }
    }

    fn parse(
        parser: RangeParser,
        sequence: Option<Sequence>,
        range_text: Option<String>,
        entries: &[SkipEntry],
    ) -> Result<Self, ToolError> {
        let parse_range =
            |text: &str| parser.parse_range(text).map_err(|error| convert_error("period_range", text, error));
        let range = range_text.as_deref().map(parse_range).transpose()?;
        if let (Some(sequence), Some(range)) = (sequence, &range)
            && (sequence == Sequence::Numeric) != range.is_numeric()
        {
            let example = if range.is_numeric() { "2024-01..2024-06" } else { "INV-0001..INV-0500" };
            let reason = format!("does not fit the cadence {}, which needs a range of its own kind", sequence.name());
            return Err(ToolError::unusable_argument("period_range", reason).with_example(example));
        }
        let mut options = Self { parser, sequence, range, range_text, skips: Vec::new(), skip_entries: Vec::new() };
        for entry in entries {
            options.add_skips(entry)?;
        }
        if options.skips.len() > MAX_SKIPS {
            return Err(create_skip_limit_error());
        }
        Ok(options)
    }

    /// An entry is one value, which may contain a comma (`March 5, 2024`), or else a comma-separated list.
    fn add_skips(&mut self, entry: &SkipEntry) -> Result<(), ToolError> {
        let parse =
            |text: &str| Ok((self.parser.parse_skip(text)?, SkipEntry { text: text.trim().to_owned(), ..*entry }));
        let skips: Vec<_> = match parse(&entry.text) {
            Ok(skip) => vec![skip],
            Err(error) => (entry.text.split(',').map(parse).collect::<Result<_, RangeError>>())
                .map_err(|_| entry.create_error(describe_error(error)))?,
        };
        for (skip, entry) in skips {
            self.skips.push(skip);
            self.skip_entries.push(entry);
        }
        Ok(())
    }
}

impl SkipEntry {
    /// An error gives the line of `skip_file` and not its text, since results never repeat the contents of files.
    fn create_error(&self, reason: &str) -> ToolError {
        match self.line_number {
            None => ToolError::invalid_argument("skip", &self.text, reason),
            Some(number) => ToolError::unusable_argument("skip_file", format!("line {number} {reason}")),
        }
    }
}

/// The error for a fiscal period that cannot be converted to calendar months.
pub fn missing_fiscal_year_start() -> ToolError {
    ToolError::missing_argument(&["fiscal_year_start"])
}

fn parse_choice<T>(parameter: &str, text: Option<&str>, parse: fn(&str) -> Option<T>) -> Result<Option<T>, ToolError> {
    text.map(|text| parse(text).ok_or_else(|| ToolError::invalid_argument(parameter, text, "is not one of its values")))
        .transpose()
}

fn parse_day(parser: &RangeParser, text: &str) -> Result<i64, RangeError> {
    let period = parser.parse_period(text.trim())?;
    if period.precision <= DatePrecision::Day { Ok(period.start) } else { Err(RangeError::Invalid) }
}

fn list_skip_entries(
    arguments: &PeriodArguments,
    directory: &Directory,
    context: &Context,
) -> Result<Vec<SkipEntry>, ToolError> {
    let mut entries: Vec<_> =
        arguments.skip.iter().flatten().map(|text| SkipEntry { text: text.clone(), line_number: None }).collect();
    if let Some(path) = &arguments.skip_file {
        let text = read_skip_file(path, directory, context)?;
        let lines = text.lines().map(remove_comment).zip(1..).filter(|(line, _)| !line.is_empty());
        entries.extend(lines.map(|(line, number)| SkipEntry { text: line.to_owned(), line_number: Some(number) }));
    }
    if entries.len() > MAX_SKIPS { Err(create_skip_limit_error()) } else { Ok(entries) }
}

fn read_skip_file(path: &str, directory: &Directory, context: &Context) -> Result<String, ToolError> {
    let open_failed = |error| ToolError::open_failed("skip_file", path, error);
    let file = directory.open(path).map_err(open_failed)?;
    let mut bytes = Vec::new();
    if let Err(error) = file.reader(context.task).take(MAX_SKIP_FILE_BYTES + 1).read_to_end(&mut bytes) {
        return Err(ToolError::invalid_argument("skip_file", path, format!("could not be read ({error})")));
    }
    file.check_unchanged().map_err(open_failed)?;
    if bytes.len() as u64 > MAX_SKIP_FILE_BYTES {
        return Err(ToolError::invalid_argument(
            "skip_file",
            path,
            format!("is over the limit of {MAX_SKIP_FILE_BYTES} bytes"),
        ));
    }
    // Invalid bytes in a comment are harmless, and in a value they fail to parse.
    Ok(String::from_utf8_lossy(strip_byte_order_mark(&bytes)).into_owned())
}

fn remove_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(value, _)| value).trim()
}

fn create_skip_limit_error() -> ToolError {
    ToolError::unusable_argument("skip", format!("has more than {MAX_SKIPS} entries, which is the limit. Use ranges"))
        .with_example(vec!["2024-12-24..2024-12-31", "Sunday"])
}

/// Today is the local day. Hourly names are as often in UTC, so within that day the earlier clock counts.
fn get_current_hour(context: &Context) -> i64 {
    let now = Timestamp::now();
    let local = context.time_zone.to_datetime(now);
    let midnight = get_first_hour(local.date());
    (now.as_second() / 3600).clamp(midnight, midnight + i64::from(local.hour()))
}

fn convert_error(parameter: &str, text: &str, error: RangeError) -> ToolError {
    const RANGE_FORMS: &str = "was not understood as a whole. Forms that work: 2024, Q1 2024, H1 2024, FY2024, March 2024, \
        2024-W09, January to June 2024, since March 2024, last 6 months, INV-0001..INV-0500";
    let is_invalid_range = parameter == "period_range" && error == RangeError::Invalid;
    ToolError::invalid_argument(parameter, text, if is_invalid_range { RANGE_FORMS } else { describe_error(error) })
}

fn describe_error(error: RangeError) -> &'static str {
    match error {
        RangeError::AmbiguousOrder => "could have its day or its month first. Set date_order, or write the year first",
        RangeError::Reversed => "ends before it starts",
        RangeError::Invalid => "was not understood",
    }
}
