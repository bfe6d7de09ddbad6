//! Why a period that has files is not counted as read.

use super::inspection::Defect;
use crate::calendar::hour_to_date;
use crate::interval::Interval;
use crate::text::{format_count, format_sample};

use super::cell_dates::{SECONDS_PER_DAY, SECONDS_PER_HOUR};

#[derive(Debug)]
pub struct PeriodIssue {
    pub period: i64,
    pub files: Vec<usize>,
    pub reason: IssueReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IssueKind {
    Unreadable,
    Ambiguous,
    Suspect,
}

/// Intervals are in seconds since 1970. `Option` fields hold values from a file's rows, and are `None` if the
/// file is hidden.
#[derive(Clone, Debug, PartialEq)]
pub enum IssueReason {
    Defect(Defect),
    /// A JSON document whose list of records is empty, where the neighbours' lists are not.
    EmptyRecordList,
    /// Names of the form `N-of-M` state `expected_count`.
    IncompleteParts {
        part_count: usize,
        expected_count: usize,
    },
    ConflictingContents,
    ConflictWithUnreadable,
    ConflictNotCompared,
    MissingPart {
        number: u32,
    },
    FewerParts {
        part_count: usize,
        usual_count: usize,
    },
    /// Text without the table that the neighbours hold.
    ErrorResponse,
    WrongPeriod {
        extent: Option<Interval>,
    },
    Copy {
        original_label: String,
    },
    MissingColumns {
        count: usize,
        names: Option<Vec<String>>,
    },
    PartialPeriod {
        extent: Option<Interval>,
    },
    MissingDays {
        day_count: u64,
        longest_gap: Option<Interval>,
    },
    MissingHours {
        hour_count: usize,
    },
    RepeatedRows {
        percentage: u64,
    },
    RepeatedPart,
    CollapsedRowCount {
        row_count: u64,
        usual_count: u64,
    },
}

impl IssueKind {
    pub const ALL: [Self; 3] = [Self::Unreadable, Self::Ambiguous, Self::Suspect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::Ambiguous => "ambiguous",
            Self::Suspect => "suspect",
        }
    }
}

impl IssueReason {
    pub fn kind(&self) -> IssueKind {
        match self {
            Self::Defect(_) | Self::EmptyRecordList | Self::IncompleteParts { .. } => IssueKind::Unreadable,
            Self::ConflictingContents | Self::ConflictWithUnreadable | Self::ConflictNotCompared => {
                IssueKind::Ambiguous
            }
            Self::MissingPart { .. }
            | Self::FewerParts { .. }
            | Self::ErrorResponse
            | Self::WrongPeriod { .. }
            | Self::Copy { .. }
            | Self::MissingColumns { .. }
            | Self::PartialPeriod { .. }
            | Self::MissingDays { .. }
            | Self::MissingHours { .. }
            | Self::RepeatedRows { .. }
            | Self::RepeatedPart
            | Self::CollapsedRowCount { .. } => IssueKind::Suspect,
        }
    }

    /// The stable identifier in a result's `reason` field.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Defect(Defect::Empty | Defect::NoRecords) | Self::EmptyRecordList => "no_records",
            Self::Defect(Defect::ErrorResponse(_)) | Self::ErrorResponse => "error_response",
            Self::Defect(Defect::UnfinishedDownload | Defect::Corrupt(_)) => "corrupt",
            Self::Defect(Defect::Inaccessible(_)) => "inaccessible",
            Self::IncompleteParts { .. } | Self::MissingPart { .. } | Self::FewerParts { .. } => "missing_part",
            Self::ConflictingContents | Self::ConflictWithUnreadable | Self::ConflictNotCompared => "conflict",
            Self::WrongPeriod { .. } => "wrong_period",
            Self::Copy { .. } => "copy",
            Self::MissingColumns { .. } => "missing_columns",
            Self::PartialPeriod { .. } | Self::MissingHours { .. } => "partial_period",
            Self::MissingDays { .. } => "missing_days",
            Self::RepeatedRows { .. } | Self::RepeatedPart => "repeated_rows",
            Self::CollapsedRowCount { .. } => "collapsed_row_count",
        }
    }

    /// The sentence in a result's `why` field.
    pub fn describe(&self) -> String {
        match self {
            Self::Defect(defect) => format!("The file {defect}."),
            Self::EmptyRecordList => "The file has no records, while its neighbours have.".into(),
            Self::IncompleteParts { part_count, expected_count } => {
                format!("Only {part_count} of its {expected_count} parts are present.")
            }
            Self::ConflictingContents => "These files claim one period and differ.".into(),
            Self::ConflictWithUnreadable => "These files claim one period, and only some can be read.".into(),
            Self::ConflictNotCompared => "These files claim one period, and were not opened to compare them.".into(),
            Self::MissingPart { number } => format!("Part {number} is missing."),
            Self::FewerParts { part_count, usual_count } => {
                format!("It has {part_count} of the {usual_count} parts that its neighbours have.")
            }
            Self::ErrorResponse => "It cannot be read as the table that its neighbours hold.".into(),
            Self::WrongPeriod { extent } => format!("Its rows are dated in another period{}.", format_extent(*extent)),
            Self::Copy { original_label } => format!("It is a copy of the file for {original_label}."),
            Self::MissingColumns { count, names } => {
                let count = *count as u64;
                let names = names.as_ref().map_or(String::new(), |names| format!(": {}", format_sample(names, count)));
                format!("It lacks {} that its neighbours have{names}.", format_count(count, "column"))
            }
            Self::PartialPeriod { extent } => {
                format!("Its rows cover only part of the period{}.", format_extent(*extent))
            }
            Self::MissingDays { day_count, longest_gap } => {
                let gap = longest_gap.map_or(String::new(), |gap| format!(" (longest gap: {})", format_bounds(gap)));
                format!(
                    "It has no rows for {}{gap}, while its neighbours have no such gap.",
                    format_count(*day_count, "day")
                )
            }
            Self::MissingHours { hour_count } => {
                format!("It has no rows for {hour_count} consecutive hours in which its neighbours have rows.")
            }
            Self::RepeatedRows { percentage } => {
                format!(
                    "About {percentage}% of its distinct rows occur more than once, while its neighbours' rows do not."
                )
            }
            Self::RepeatedPart => "Two of its files hold the same rows.".into(),
            Self::CollapsedRowCount { row_count, usual_count } => {
                format!("It has {}, while its neighbours have about {usual_count}.", format_count(*row_count, "row"))
            }
        }
    }
}

fn format_extent(extent: Option<Interval>) -> String {
    extent.map_or(String::new(), |extent| format!(" ({})", format_bounds(extent)))
}

/// Formats whole days as dates, and any other interval to the minute.
fn format_bounds(seconds: Interval) -> String {
    let is_whole_days = seconds.first.rem_euclid(SECONDS_PER_DAY) == 0 && (seconds.last + 1) % SECONDS_PER_DAY == 0;
    let [first, last] = [seconds.first, seconds.last].map(|second| {
        let date = hour_to_date(second.div_euclid(SECONDS_PER_HOUR));
        let minute = second.rem_euclid(SECONDS_PER_DAY) / 60;
        if is_whole_days { date.to_string() } else { format!("{date} {:02}:{:02}", minute / 60, minute % 60) }
    });
    if first == last { first } else { format!("{first} to {last}") }
}
