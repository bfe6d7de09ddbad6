//! The files of a directory, and the series that their names form.

use assurance_core::calendar::{Cadence, DatePrecision, Sequence};
use assurance_core::filename::{Confidence, DateOptions, NamedPeriod, ParsedFilename};
use assurance_core::keys::globs::MAX_PATTERNS;
use assurance_core::range::PeriodAxis;
use assurance_core::series::{
    Detection, DetectionOptions, Diagnostic, MAX_COVERED_PERIODS, Series, Template, detect_series,
};
use assurance_core::text::{format_count, format_sample, truncate_text, truncate_text_to};
use schemars::JsonSchema;
use serde::Deserialize;

use super::periods::{PeriodArguments, PeriodOptions};
use crate::fs::{Directory, FileInventory, FileSize, Listing, ListingFile};
use crate::tools::{Context, DirectoryInput, OutputMode, ToolError};

/// The most entries in `pattern`. Each is matched against every name.
const MAX_TEMPLATES: usize = 1_000;
/// The most periods over which recurring exclusions are expanded, counted for each series and exclusion.
const MAX_RECURRENCE_PERIODS: u64 = 50_000_000;
const MAX_DESCRIBED_DIAGNOSTICS: usize = 3;
/// The longest path or template that advice repeats in full, in bytes.
const MAX_ARGUMENT_LENGTH: usize = 400;

#[derive(Default, Deserialize, JsonSchema)]
pub struct SelectionArguments {
    /// Only these files. ! excludes.
    #[schemars(example = ["checking_*.csv"])]
    pub glob: Option<Vec<String>>,
    /// One path template per series. * is any text.
    #[schemars(example = ["sales_{period}.csv"])]
    pub pattern: Option<Vec<String>>,
    /// Paths, or aws/gsutil/rclone ls output, to check instead.
    #[schemars(example = &"listing.txt")]
    pub listing_file: Option<String>,
}

/// Files are identified by their index in `listing.entries`.
pub struct DirectoryScan {
    pub directory: Directory,
    pub listing: Listing,
    /// Empty unless sizes were requested.
    pub sizes: Vec<FileSize>,
    pub periods: PeriodOptions,
    /// The options with which the names were parsed.
    pub date_options: DateOptions,
    /// Includes the declared series if none of its files exists.
    pub detection: Detection,
    /// The entries of `glob` that match no file.
    unmatched_globs: Vec<String>,
}

impl DirectoryScan {
    /// # Errors
    /// If an argument is invalid, or the files cannot be listed.
    pub fn from_arguments(
        directory: &DirectoryInput,
        selection: &SelectionArguments,
        periods: &PeriodArguments,
        with_sizes: bool,
        context: &Context,
    ) -> Result<Self, ToolError> {
        let directory = open_directory(directory, context)?;
        let periods = PeriodOptions::from_arguments(periods, &directory, context)?;
        let patterns = parse_patterns(selection.pattern.as_deref().unwrap_or_default())?;
        let open_listing_file = |path: &str| {
            ListingFile::open(&directory, path).map_err(|error| ToolError::open_failed("listing_file", path, error))
        };
        let listing_file = selection.listing_file.as_deref().map(open_listing_file).transpose()?;
        let (inventory, default_period): (&dyn FileInventory, _) = match &listing_file {
            Some(listing_file) => (listing_file, None),
            None => (&directory, find_directory_period(&directory)),
        };
        let mut listing = inventory.list_files(context.task)?;
        let unmatched_globs = apply_globs(&mut listing, selection.glob.as_deref().unwrap_or_default())?;

        // Reading sizes keeps the other cores busy during the sequential stages of detection.
        let sized_entries: Vec<_> = listing.entries.iter().filter(|_| with_sizes).collect();
        let (detected, sizes) = rayon::join(
            || detect_in_listing(&listing, periods, &patterns, default_period),
            || inventory.get_file_sizes(&sized_entries, context.task),
        );
        context.task.check_cancelled()?;
        let (mut detection, periods) = detected?;
        if detection.series.is_empty() && !detection.has_ambiguous_names() {
            detection.series.extend(create_declared_series(&periods));
        }
        check_recurrence_limit(&detection, &periods)?;
        let date_options = create_options(&periods, &patterns, default_period).get_name_options();
        Ok(Self { directory, listing, sizes, periods, date_options, detection, unmatched_globs })
    }

    pub fn get_path(&self, file: usize) -> &str {
        &self.listing.entries[file].path
    }

    /// Describes what prevents an all-clear for these names, each with the argument that resolves it.
    pub fn describe_uncertainties(&self, mode: OutputMode) -> Vec<String> {
        let mut sentences = Vec::new();
        let unlisted = &self.listing.unlisted_directories;
        if let Some((path, reason)) = unlisted.first() {
            let paths = format_sample(unlisted.iter().map(|(path, _)| path), unlisted.len() as u64);
            sentences.push(format!(
                "{} could not be listed ({reason}): {paths}. Make it readable, or exclude it with {}.",
                format_count(unlisted.len() as u64, "folder"),
                format_exclusion(path, mode)
            ));
        }
        if !self.unmatched_globs.is_empty() {
            let globs = format_sample(&self.unmatched_globs, self.unmatched_globs.len() as u64);
            sentences
                .push(format!("No file matches {globs}. Correct or remove it in {}.", mode.format_parameter("glob")));
        }
        let diagnostics = self.detection.diagnostics.iter().take(MAX_DESCRIBED_DIAGNOSTICS);
        sentences.extend(diagnostics.map(|diagnostic| self.describe_diagnostic(diagnostic, mode)));
        sentences
    }

    fn describe_diagnostic(&self, diagnostic: &Diagnostic, mode: OutputMode) -> String {
        let format_path = |file: usize| truncate_text(self.get_path(file));
        match diagnostic {
            Diagnostic::AmbiguousOrder { file, options } => {
                let options: Vec<_> = options
                    .iter()
                    .map(|(order, cadence)| {
                        format!("{} with {}", cadence.name(), mode.format_argument("date_order", order.name()))
                    })
                    .collect();
                format!(
                    "Names like {} fit several date orders. Choose one: {}.",
                    format_path(*file),
                    options.join(", or ")
                )
            }
            Diagnostic::AmbiguousWeekend { file } => {
                let [business, daily] = [Cadence::BusinessDaily, Cadence::Daily]
                    .map(|cadence| mode.format_argument("cadence", cadence.name()));
                format!(
                    "Names like {} omit one weekend, which may be a gap. Choose {business} or {daily}.",
                    format_path(*file)
                )
            }
            Diagnostic::Renamed { old, new, pattern } => format!(
                "The names change from {} to {}. If they are one series, set {}; if not, give {} each template.",
                truncate_text(old),
                truncate_text(new),
                mode.format_argument("pattern", vec![truncate_text_to(pattern, MAX_ARGUMENT_LENGTH)]),
                mode.format_parameter("pattern")
            ),
            Diagnostic::SimilarFiles { files } => format!(
                "These files are dated like a series but belong to none: {}. Select the series with {}, or exclude files with {}.",
                format_sample(files.iter().map(|&file| self.get_path(file)), files.len() as u64),
                mode.format_parameter("pattern"),
                format_exclusion(self.get_path(files[0]), mode)
            ),
            Diagnostic::OptionalSeries { pattern } => format!(
                "Only some numbers have a file like {}, which the counts omit. Give {} each template that every number should have.",
                truncate_text(pattern),
                mode.format_parameter("pattern")
            ),
            Diagnostic::UnmatchedPattern { pattern } => format!(
                "No file matches {}. A pattern covers the whole path; start it with * to match in subfolders.",
                mode.format_argument("pattern", vec![truncate_text(pattern)])
            ),
        }
    }
}

/// Formats the argument that excludes one file or directory from a check.
pub fn format_exclusion(path: &str, mode: OutputMode) -> String {
    mode.format_argument("glob", vec![format!("!/{}", truncate_text_to(&globset::escape(path), MAX_ARGUMENT_LENGTH))])
}

/// Names the table check in the caller's syntax.
pub fn format_table_tool(mode: OutputMode) -> &'static str {
    if mode == OutputMode::Mcp { "check_table_coverage_tool" } else { "`assurance table`" }
}

fn open_directory(input: &DirectoryInput, context: &Context) -> Result<Directory, ToolError> {
    match (input.open(context), &input.folder) {
        (Err(ToolError::Directory(error)), Some(path)) if error.is_not_a_directory() => {
            let tool = format_table_tool(context.output_mode);
            let reason = format!("is a file, not a folder. To find missing days or numbers in its rows, use {tool}");
            Err(ToolError::invalid_argument("folder", path, reason))
        }
        (result, _) => result,
    }
}

fn parse_patterns(texts: &[String]) -> Result<Vec<Template>, ToolError> {
    if texts.len() > MAX_TEMPLATES {
        return Err(ToolError::unusable_argument(
            "pattern",
            format!("has more than {MAX_TEMPLATES} entries, which is the limit"),
        ));
    }
    let parse = |text: &String| {
        Template::parse(text)
            .map_err(|_| ToolError::invalid_argument("pattern", text, "has no {period} for the date or number"))
    };
    texts.iter().map(parse).collect()
}

/// Restricts `listing` to `globs`, and returns those that match no file.
fn apply_globs(listing: &mut Listing, globs: &[String]) -> Result<Vec<String>, ToolError> {
    if globs.is_empty() {
        return Ok(Vec::new());
    }
    let example_path = listing.entries.iter().map(|entry| &entry.path).min().cloned();
    let first_word =
        example_path.iter().flat_map(|path| path.split(|character: char| !character.is_alphabetic())).next();
    let example_glob = format!("{}*", truncate_text(first_word.unwrap_or_default()));
    let reject = |reason: String| ToolError::unusable_argument("glob", reason).with_example(vec![example_glob.clone()]);
    if globs.len() > MAX_PATTERNS {
        return Err(reject(format!("has more than {MAX_PATTERNS} entries, which is the limit")));
    }
    let globs: Vec<_> = globs.iter().map(String::as_str).collect();
    let unmatched = listing
        .retain_matching(&globs)
        .map_err(|error| reject(format!("is not valid ({})", truncate_text(&error.to_string()))))?;
    match example_path.filter(|_| listing.entries.is_empty()) {
        Some(path) => Err(reject(format!(
            "{} matches none of the files, which have paths like {:?}",
            format_sample(&globs, globs.len() as u64),
            truncate_text(&path)
        ))),
        None => Ok(unmatched.into_iter().map(str::to_owned).collect()),
    }
}

/// Returns the detection, and the options that gave it: `1990..2020` means numbers if all series are numbered.
fn detect_in_listing(
    listing: &Listing,
    periods: PeriodOptions,
    patterns: &[Template],
    default_period: Option<NamedPeriod>,
) -> Result<(Detection, PeriodOptions), ToolError> {
    let empty_directories: Vec<_> = listing.empty_directories.iter().map(|path| format!("{path}/")).collect();
    let paths: Vec<_> =
        listing.entries.iter().map(|entry| &entry.path).chain(&empty_directories).map(String::as_str).collect();
    let detect = |periods: &PeriodOptions| {
        detect_series(&paths, &create_options(periods, patterns, default_period)).map_err(|_| {
            ToolError::LimitExceeded {
                description: format!(
                    "The date ranges in the names cover more than {MAX_COVERED_PERIODS} periods, which is the limit."
                ),
                remedies: vec!["glob"],
            }
        })
    };
    let detection = detect(&periods)?;
    let is_numbered = !detection.series.is_empty()
        && detection.series.iter().all(|series| series.axis.sequence() == Sequence::Numeric);
    match periods.to_numeric().filter(|_| is_numbered) {
        Some(numeric) => Ok((detect(&numeric)?, numeric)),
        None => Ok((detection, periods)),
    }
}

fn create_options<'a>(
    periods: &'a PeriodOptions,
    patterns: &'a [Template],
    default_period: Option<NamedPeriod>,
) -> DetectionOptions<'a> {
    let date_options = DateOptions { default_period, ..periods.parser.date_options };
    DetectionOptions {
        date_options,
        sequence: periods.sequence,
        range: periods.range.as_ref(),
        patterns,
        now: periods.parser.now,
    }
}

fn check_recurrence_limit(detection: &Detection, periods: &PeriodOptions) -> Result<(), ToolError> {
    let recurring_skip_count = periods.skips.iter().filter(|skip| skip.is_recurring()).count();
    let mut total = 0;
    for series in detection.series.iter().filter(|series| series.axis.calendar().is_some()) {
        let declared = periods.range.as_ref().and_then(|range| series.axis.resolve_range(range, Some(series.span)));
        total += declared.unwrap_or(series.span).count() * (recurring_skip_count + series.schedule.len()) as u64;
    }
    if total <= MAX_RECURRENCE_PERIODS {
        return Ok(());
    }
    Err(ToolError::LimitExceeded {
        description: format!(
            "Excluded weekdays, hours or months would be applied to {total} periods, and the limit is {MAX_RECURRENCE_PERIODS}."
        ),
        remedies: vec!["period_range", "glob"],
    })
}

/// Returns the series that the range and the cadence determine without any file.
fn create_declared_series(periods: &PeriodOptions) -> Option<Series> {
    let range = periods.range.as_ref()?;
    let axis = PeriodAxis::from_range(range, periods.sequence, periods.parser.date_options.fiscal_year_start)?;
    let span = axis.resolve_range(range, None)?;
    Some(Series::new_empty(axis, span))
}

/// Returns the year or month after which the directory itself is named, as `2024` and `2024/03` are.
fn find_directory_period(directory: &Directory) -> Option<NamedPeriod> {
    let parent = directory.path().parent().and_then(|parent| parent.file_name()).unwrap_or_default();
    let name = ParsedFilename::from_path(
        &format!("{}/{}/", parent.to_string_lossy(), directory.name()),
        &DateOptions::default(),
    );
    let own_start = name.tokens.iter().rposition(|token| token.separator == b'/')?;
    let own_dates = name
        .dates
        .iter()
        .filter(|date| date.confidence > Confidence::Low && !date.has_short_year && date.tokens.last() >= own_start);
    let most_precise = own_dates.map(|date| date.period).min_by_key(|period| period.precision)?;
    matches!(most_precise.precision, DatePrecision::Month | DatePrecision::Year).then_some(most_precise)
}
