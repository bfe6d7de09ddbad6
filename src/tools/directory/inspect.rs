//! Opens and inspects the files of the periods that are being checked.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use assurance_core::coverage::{
    Defect, Digest, InspectedFiles, Inspection, InspectionDepth, SkipReason, get_claimed_hours,
};
use assurance_core::file_format::FileType;
use assurance_core::filename::FileRole;
use assurance_core::series::{Member, Series};
use assurance_core::task::TaskState;
use assurance_formats::source::Source;
use assurance_formats::{Inspector, compute_row_digest, have_equal_bytes, is_read_whole};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::scan::DirectoryScan;
use crate::fs::{Directory, EntryKind, FileInventory, FileSize, OpenError, OpenFile};
use crate::limits;
use crate::tools::ToolError;

/// A file this small is read in one system call, so it cannot change during the read.
const MAX_SINGLE_READ_BYTES: u64 = 4_096;
/// Files whose sizes are read to estimate the total. Reading every size would add a tenth to a check of small files.
const SIZE_SAMPLE_COUNT: usize = 2_000;
static NOT_OPENED: Inspection = Inspection::NotInspected(SkipReason::NamesOnly);

/// The files of the required periods, counted by how far they were checked.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct InspectedCounts {
    pub rows: u64,
    pub integrity: u64,
    pub name_only: u64,
}

/// The inspections of the files of one series.
pub struct SeriesFiles<'a> {
    scan: &'a DirectoryScan,
    /// `None` if only names and sizes are checked.
    directory: Option<&'a Directory>,
    task: &'a TaskState,
    /// Sorted. Files that were not opened and have no defect are left out.
    files: Vec<usize>,
    /// Parallel to `files`.
    inspections: Vec<Inspection>,
    has_hidden_file: AtomicBool,
}

/// Refuses a call that would read more than [`limits::MAX_INSPECTED_BYTES`], before any of it is read.
pub fn check_total_size(
    scan: &DirectoryScan,
    directory: &Directory,
    selections: &[(&Series, &[Member])],
    task: &TaskState,
) -> Result<(), ToolError> {
    let mut files: Vec<_> = selections
        .par_iter()
        .flat_map(|(series, members)| {
            let is_dated = series.axis.calendar().is_some();
            let data_members = members.par_iter().filter(|member| member.kind.role == FileRole::Data);
            data_members.map(|member| member.file).filter(move |&file| is_read_whole(scan.get_path(file), is_dated))
        })
        .collect();
    files.dedup();
    let step = files.len() / SIZE_SAMPLE_COUNT + 1;
    let sample: Vec<_> = files.into_iter().step_by(step).map(|file| &scan.listing.entries[file]).collect();
    let mut sample_bytes: u64 = 0;
    for size in directory.get_file_sizes(&sample, task) {
        if let FileSize::Bytes(byte_count) = size {
            sample_bytes = sample_bytes.saturating_add(byte_count);
        }
    }
    if sample_bytes <= limits::MAX_INSPECTED_BYTES / step as u64 {
        return Ok(());
    }
    let limit = limits::MAX_INSPECTED_BYTES >> 30;
    Err(ToolError::LimitExceeded {
        description: format!("The files to be read hold more than {limit} GiB, which is the limit for one call."),
        remedies: vec!["period_range", "glob", "open_files"],
    })
}

impl<'a> SeriesFiles<'a> {
    /// Inspects each file of `members` once. Without `directory`, uses only the sizes in `scan`.
    pub fn inspect(
        scan: &'a DirectoryScan,
        directory: Option<&'a Directory>,
        series: &Series,
        members: &[Member],
        task: &'a TaskState,
    ) -> Self {
        let has_hidden_file = AtomicBool::new(false);
        let mut series_files =
            Self { scan, directory, task, files: Vec::new(), inspections: Vec::new(), has_hidden_file };
        let mut members: Vec<_> = members
            .iter()
            .filter(|member| directory.is_some() || series_files.find_listed_defect(member).is_some())
            .collect();
        members.par_sort_unstable_by_key(|member| (member.file, member.period));
        members.dedup_by_key(|member| member.file);
        let inspect_member =
            |inspector: &mut Inspector, member: &&Member| series_files.inspect_member(inspector, series, member);
        series_files.inspections = members.par_iter().map_init(Inspector::default, inspect_member).collect();
        series_files.files = members.iter().map(|member| member.file).collect();
        series_files
    }

    pub fn count_by_depth<'m>(&self, members: impl Iterator<Item = &'m Member>) -> InspectedCounts {
        let mut files: Vec<_> = members.map(|member| member.file).collect();
        files.sort_unstable();
        files.dedup();
        let mut counts = InspectedCounts::default();
        for file in files {
            match self.directory.map(|_| self.get_inspection(file).depth()) {
                Some(InspectionDepth::Rows) => counts.rows += 1,
                Some(InspectionDepth::Integrity) => counts.integrity += 1,
                Some(InspectionDepth::NameOnly) | None => counts.name_only += 1,
            }
        }
        counts
    }

    fn inspect_member(&self, inspector: &mut Inspector, series: &Series, member: &Member) -> Inspection {
        if let Some(defect) = self.find_listed_defect(member) {
            return Inspection::Invalid(defect);
        }
        let Some(directory) = self.directory else { return NOT_OPENED.clone() };
        if self.task.check_cancelled().is_err() {
            return Inspection::NotInspected(SkipReason::Cancelled);
        }
        self.open_and_inspect(directory, inspector, series, member)
            .unwrap_or_else(|error| Inspection::Invalid(Defect::Inaccessible(error.to_string())))
    }

    /// Returns a defect that the name, the kind of entry or the listed size shows.
    fn find_listed_defect(&self, member: &Member) -> Option<Defect> {
        if member.kind.role == FileRole::Unfinished {
            return Some(Defect::UnfinishedDownload);
        }
        let description = match (self.scan.listing.entries[member.file].kind, self.scan.sizes.get(member.file)) {
            (EntryKind::File, Some(FileSize::Bytes(0))) => return Some(Defect::Empty),
            (EntryKind::File, Some(FileSize::Unavailable)) => "was deleted during the check",
            (EntryKind::File, _) => return None,
            (EntryKind::Special, _) => "is a pipe, socket or device",
            (EntryKind::BrokenLink, _) => "is a broken link",
            (EntryKind::ExternalLink, _) => "is a link that leaves the folder",
        };
        Some(Defect::Inaccessible(description.into()))
    }

    fn open_and_inspect(
        &self,
        directory: &Directory,
        inspector: &mut Inspector,
        series: &Series,
        member: &Member,
    ) -> Result<Inspection, OpenError> {
        let entry = &self.scan.listing.entries[member.file];
        let file = directory.open_entry(entry)?;
        let named_hours = series.axis.calendar().map(|calendar| get_claimed_hours(calendar, member));
        let inspection = inspector.inspect_file(&file.reader(self.task), &entry.path, named_hours);
        if file.size() > MAX_SINGLE_READ_BYTES {
            file.check_unchanged()?;
        }
        if !file.is_hidden() {
            return Ok(inspection);
        }
        self.has_hidden_file.store(true, Relaxed);
        // A parser's message may quote the file.
        Ok(match inspection {
            Inspection::Invalid(Defect::Corrupt(_) | Defect::ErrorResponse(_)) => {
                Inspection::Invalid(Defect::Corrupt("holds no data that can be read".into()))
            }
            inspection => inspection,
        })
    }

    fn open_file(&self, file: usize) -> Option<OpenFile> {
        self.directory?.open_entry(&self.scan.listing.entries[file]).ok()
    }

    /// Whether the file's rows are all of its data. The title of a text file may be what matters in it.
    fn is_only_a_table(&self, file: usize) -> bool {
        let Some(summary) = self.get_inspection(file).summary() else { return false };
        let is_dated = self.get_inspection(file).table().is_some_and(|table| !table.date_columns.is_empty());
        let has_records = FileType::from_file_name(self.scan.get_path(file)).format.has_records();
        matches!(summary.digest, Digest::Rows(_)) && (has_records || is_dated)
    }
}

impl InspectedFiles for SeriesFiles<'_> {
    fn get_inspection(&self, file: usize) -> &Inspection {
        match self.files.binary_search(&file) {
            Ok(index) => &self.inspections[index],
            Err(_) => &NOT_OPENED,
        }
    }

    fn have_equal_contents(&self, file: usize, other_file: usize) -> Option<bool> {
        let (first, second) = (self.open_file(file)?, self.open_file(other_file)?);
        if have_equal_bytes(first.reader(self.task), second.reader(self.task)) {
            return Some(true);
        }
        if !self.is_only_a_table(file) || !self.is_only_a_table(other_file) {
            return Some(false);
        }
        let first_digest = compute_row_digest(first.reader(self.task), self.scan.get_path(file));
        let second_digest = compute_row_digest(second.reader(self.task), self.scan.get_path(other_file));
        Some(first_digest.is_some() && first_digest == second_digest)
    }

    fn may_quote_contents(&self) -> bool {
        !self.has_hidden_file.load(Relaxed)
    }
}

impl std::iter::Sum for InspectedCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, counts| Self {
            rows: sum.rows + counts.rows,
            integrity: sum.integrity + counts.integrity,
            name_only: sum.name_only + counts.name_only,
        })
    }
}
