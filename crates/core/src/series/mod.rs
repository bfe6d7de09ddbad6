//! Finds the series in a list of paths. `docs/series.md` states the rules; the stages are:
//!
//! 1. `occurrence`, `consensus`: every date and number that a name could mean, less those that similar names rule out.
//! 2. `name_part`, `variables`, `template`: the template around each of them.
//! 3. `grouping`, `titles`: groups of files with equal templates. `pattern` replaces this with the caller's templates.
//! 4. `cadence`: the cadence of each group.
//! 5. `selection`, `sparse`: one group for each file.
//! 6. `copies`, `optional`, `renames`, `formats`, `assembly`: the series and diagnostics.

mod assembly;
mod cadence;
mod consensus;
mod copies;
mod formats;
mod group;
mod grouping;
mod name_part;
mod occurrence;
mod optional;
mod pattern;
mod renames;
mod selection;
mod sparse;
mod template;
mod titles;
mod variables;

use rayon::prelude::*;

pub use assembly::{MAX_COVERED_PERIODS, TooManyPeriods};
pub use cadence::{CadenceFit, infer_cadence};
pub use template::{MissingPlaceholder, Template};

use crate::calendar::{Cadence, Recurrence, Sequence};
use crate::filename::{DateOptions, DateOrder, FileKind, FileRole, NamedPeriod, ParsedFilename};
use crate::interval::Interval;
use crate::range::{PeriodAxis, PeriodRange, Requirement, Skip};
use occurrence::Occurrence;

/// The number of periods in the shortest inferred series.
pub const MIN_PERIODS: usize = 3;

/// What the caller has declared.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetectionOptions<'a> {
    pub date_options: DateOptions,
    pub sequence: Option<Sequence>,
    pub range: Option<&'a PeriodRange>,
    /// One template for each series. If there are any, no template is inferred.
    pub patterns: &'a [Template],
    /// The current hour.
    pub now: i64,
}

/// Files are identified by their index in the paths that were passed to [`detect_series`].
#[derive(Debug)]
pub struct Detection {
    /// Ordered by the path of the first member.
    pub series: Vec<Series>,
    /// Each of these prevents an all-clear.
    pub diagnostics: Vec<Diagnostic>,
    /// Files in no series, ordered by path. Markers, checksums and empty directories are not listed.
    pub unmatched: Vec<usize>,
}

#[derive(Debug)]
pub struct Series {
    /// The printed [`Template`]: `report_{month}.csv`.
    pub pattern: String,
    pub axis: PeriodAxis,
    /// From the first named period to the last, without outliers.
    pub span: Interval,
    /// The order of day and month, if the names could be written in another.
    pub order: Option<DateOrder>,
    /// Whether the names state `span`, as `N-of-M` does.
    pub has_named_total: bool,
    /// Whether each period is a directory with arbitrary contents.
    pub is_directory_series: bool,
    /// Ordered by period. Those outside `span` are outliers.
    pub members: Vec<Member>,
    /// The hours, weekdays or months that never occur.
    pub schedule: Vec<Recurrence>,
}

/// One file in one period. A file that covers several periods is a member of each.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub file: usize,
    pub period: i64,
    /// `None` in a numbered series.
    pub named_period: Option<NamedPeriod>,
    pub kind: FileKind,
    /// Files of one period with equal `identity` and `part` claim to hold the same data.
    pub identity: u64,
    pub part: Option<Part>,
    /// The number of periods that the file covers.
    pub period_count: u16,
}

/// One of the files into which a period is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub number: u32,
    pub total: Option<u32>,
}

/// A question that the names cannot answer.
#[derive(Debug, PartialEq)]
pub enum Diagnostic {
    /// The names fit several orders of day and month. Their files are in no series.
    AmbiguousOrder { file: usize, options: Vec<(DateOrder, Cadence)> },
    /// The names are business days, or days with one weekend missing. Their files are in no series.
    AmbiguousWeekend { file: usize },
    /// The literal words of a series change from `old` to `new`. `pattern` matches both.
    Renamed { old: String, new: String, pattern: String },
    /// These files have the directory, extension and date format of a series, but are in none.
    SimilarFiles { files: Vec<usize> },
    /// Only some numbers of a series have a further file that matches `pattern`. These files are in no series.
    OptionalSeries { pattern: String },
    /// One of the caller's patterns matches no file.
    UnmatchedPattern { pattern: String },
}

/// The paths in sorted order, which makes the result independent of the caller's order.
struct Input<'a> {
    paths: Vec<&'a str>,
    /// The caller's index of each path.
    original_indexes: Vec<u32>,
    options: DetectionOptions<'a>,
}

/// Finds the series among `paths`, which are separated by `/`. A path that ends in `/` is an empty directory.
///
/// ```
/// use assurance_core::series::{DetectionOptions, detect_series};
///
/// let paths = ["vat Q3 2023.pdf", "VAT_2023-Q4_final.pdf", "vat Q2 2024.pdf", "notes.txt"];
/// let detection = detect_series(&paths, &DetectionOptions::default()).unwrap();
/// let series = &detection.series[0];
/// assert_eq!(series.pattern, "vat {quarter}.pdf");
/// assert_eq!((series.members.len(), series.span.count(), detection.unmatched), (3, 4, vec![3]));
/// ```
///
/// # Errors
/// If the date ranges in the names cover more than [`MAX_COVERED_PERIODS`] periods.
pub fn detect_series(paths: &[&str], options: &DetectionOptions) -> Result<Detection, TooManyPeriods> {
    let input = Input::new(paths, options);
    let mut parsed = occurrence::parse_paths(&input);
    let is_accepted = consensus::judge_occurrences(&parsed.occurrences, &input);
    parsed.variables.retain(|variable| is_accepted[variable.occurrence as usize]);
    variables::resolve_variables(&mut parsed.occurrences, parsed.variables);
    let accepted = parsed
        .occurrences
        .iter()
        .zip(is_accepted)
        .filter_map(|(occurrence, is_accepted)| is_accepted.then_some(occurrence));
    let (markers, occurrences): (Vec<&Occurrence>, Vec<&Occurrence>) =
        accepted.partition(|occurrence| occurrence.kind.role == FileRole::Marker);

    let is_inferred = options.patterns.is_empty();
    let mut selection = if is_inferred {
        selection::select_groups(grouping::build_groups(&occurrences, &parsed.enclosed_counts, &input), &input)
    } else {
        pattern::select_by_patterns(&occurrences, &input)
    };
    let copies = copies::find_suffix_copies(&mut selection, &occurrences, &input);
    if is_inferred {
        sparse::select_sparse_groups(&mut selection, &input);
        sparse::report_similar_files(&mut selection, &occurrences, &input);
        optional::remove_optional_series(&mut selection, &input);
        renames::join_renamed_series(&mut selection, &input);
        renames::report_changing_sources(&mut selection, &input);
        selection.series =
            selection.series.into_iter().flat_map(|group| formats::split_formats(group, &input)).collect();
    }
    drop(occurrences);
    assembly::assemble_detection(selection, &copies, &markers, &input)
}

impl DetectionOptions<'_> {
    /// The options for parsing names. A name without a year takes `default_period`, or else the year of `range`.
    pub fn get_name_options(&self) -> DateOptions {
        let default_period = self.date_options.default_period.or_else(|| self.range?.get_enclosing_year());
        DateOptions { default_period, ..self.date_options }
    }

    /// Whether the caller asks about numbers rather than dates, if that is known.
    fn asks_for_numbers(&self) -> Option<bool> {
        let by_sequence = self.sequence.map(|sequence| sequence == Sequence::Numeric);
        self.range.map(PeriodRange::is_numeric).or(by_sequence)
    }

    fn has_date_range(&self) -> bool {
        self.range.is_some_and(|range| !range.is_numeric())
    }
}

impl<'a> Input<'a> {
    fn new(paths: &[&'a str], options: &DetectionOptions<'a>) -> Self {
        let mut indexed: Vec<_> = paths.iter().copied().zip(0_u32..).collect();
        indexed.par_sort_unstable();
        let (paths, original_indexes) = indexed.into_iter().unzip();
        Self {
            paths,
            original_indexes,
            options: DetectionOptions { date_options: options.get_name_options(), ..*options },
        }
    }

    fn get_path(&self, file: u32) -> &'a str {
        self.paths[file as usize]
    }

    fn get_original_index(&self, file: u32) -> usize {
        self.original_indexes[file as usize] as usize
    }

    /// Parses a path into `name`. `date_order` is applied later, and only where the names allow it.
    fn parse_name(&self, file: u32, name: &mut ParsedFilename) -> FileKind {
        name.parse(self.get_path(file), &DateOptions { date_order: None, ..self.options.date_options })
    }
}

impl Detection {
    /// Whether some files are in no series only because their dates are ambiguous.
    pub fn has_ambiguous_names(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| {
            matches!(diagnostic, Diagnostic::AmbiguousOrder { .. } | Diagnostic::AmbiguousWeekend { .. })
        })
    }
}

impl Series {
    /// A declared series that has no files.
    pub fn new_empty(axis: PeriodAxis, span: Interval) -> Self {
        Self {
            pattern: "*".into(),
            axis,
            span,
            order: None,
            has_named_total: false,
            is_directory_series: false,
            members: Vec::new(),
            schedule: Vec::new(),
        }
    }

    /// Returns the periods that must have a file.
    pub fn get_requirement(&self, range: Option<&PeriodRange>, skips: &[Skip]) -> Requirement {
        let mut requirement = self.axis.get_requirement(self.span, range, skips);
        if let Some(calendar) = self.axis.calendar() {
            requirement.apply_schedule(calendar, &self.schedule);
        }
        requirement
    }

    /// Returns the members in `span`, and those of the nearest `extra_periods` periods on each side.
    pub fn get_members_around(&self, span: Interval, extra_periods: usize) -> &[Member] {
        let start = self.members.partition_point(|member| member.period < span.first);
        let end = self.members.partition_point(|member| member.period <= span.last).max(start);
        let is_same_period = |left: &Member, right: &Member| left.period == right.period;
        let before: usize =
            self.members[..start].chunk_by(is_same_period).rev().take(extra_periods).map(<[_]>::len).sum();
        let after: usize = self.members[end..].chunk_by(is_same_period).take(extra_periods).map(<[_]>::len).sum();
        &self.members[start - before..end + after]
    }
}
