//! What is known of one file beyond its name.

use super::table_summary::TableSummary;

/// Has no `Default`, so that a file that was not inspected is never taken for a valid one.
#[derive(Clone, Debug, PartialEq)]
pub enum Inspection {
    NotInspected(SkipReason),
    Valid(ContentSummary),
    Invalid(Defect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    /// `open_files` is false, or the paths come from `listing_file`.
    NamesOnly,
    Cancelled,
}

/// Each message follows "The file".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Defect {
    #[error("is empty")]
    Empty,
    #[error("holds a header and no rows")]
    NoRecords,
    #[error("is an unfinished download")]
    UnfinishedDownload,
    #[error("{0}")]
    ErrorResponse(String),
    #[error("{0}")]
    Corrupt(String),
    /// It could not be opened, changed during the read, or exceeds a limit.
    #[error("{0}")]
    Inaccessible(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ContentSummary {
    pub byte_count: u64,
    pub digest: Digest,
    pub content: Content,
}

/// Equal for a file and its copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Digest {
    /// Covers every row, in any order.
    Rows(u64),
    /// Covers the size and both ends, so a match must be confirmed by [`InspectedFiles::have_equal_contents`].
    Sample(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Only a JSON document can be valid with no rows.
    Table(TableSummary),
    /// A text or log file in which no table was found. Only its neighbours can show that there should be one.
    Text { is_verified: bool },
    /// A document or an archive whose structure was verified.
    Verified,
    /// A format for which there is no check.
    Unknown,
}

/// How far a file was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InspectionDepth {
    Rows,
    Integrity,
    NameOnly,
}

/// The inspections of the files of one series, by file index.
pub trait InspectedFiles {
    fn get_inspection(&self, file: usize) -> &Inspection;
    /// Whether two files have equal bytes or equal rows, or `None` if they cannot be opened.
    fn have_equal_contents(&self, file: usize, other_file: usize) -> Option<bool>;
    /// Whether a result may contain dates and column names from the files.
    fn may_quote_contents(&self) -> bool;
}

impl Inspection {
    pub fn summary(&self) -> Option<&ContentSummary> {
        match self {
            Self::Valid(summary) => Some(summary),
            Self::NotInspected(_) | Self::Invalid(_) => None,
        }
    }

    pub fn table(&self) -> Option<&TableSummary> {
        match &self.summary()?.content {
            Content::Table(table) => Some(table),
            Content::Text { .. } | Content::Verified | Content::Unknown => None,
        }
    }

    pub fn depth(&self) -> InspectionDepth {
        match self {
            Self::NotInspected(_) | Self::Invalid(Defect::UnfinishedDownload | Defect::Inaccessible(_)) => {
                InspectionDepth::NameOnly
            }
            Self::Invalid(_) => InspectionDepth::Integrity,
            Self::Valid(summary) => match summary.content {
                Content::Table(_) => InspectionDepth::Rows,
                Content::Verified | Content::Text { is_verified: true } => InspectionDepth::Integrity,
                Content::Unknown | Content::Text { is_verified: false } => InspectionDepth::NameOnly,
            },
        }
    }
}
