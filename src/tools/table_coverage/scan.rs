//! Streams the rows of the source files into the accumulators of `assurance_core::column`.

use std::ops::ControlFlow;

use assurance_core::column::{
    Cell, ColumnRole, ColumnSample, LimitError, PartAccumulator, RowCells, SAMPLE_CELL_COUNT, ScanPlan,
    TableAccumulator,
};
use assurance_core::number::{DecimalSeparator, is_null_marker};
use assurance_core::text::truncate_text;
use assurance_formats::source::Reader;
use assurance_formats::structure::{
    Condition, Layout, Parallelism, RowScan, RowVisitor, ScanError, ScanOptions, SkippedRowKind, StructureWarning,
    scan_rows,
};
use assurance_formats::{ReadOptions, Row};
use rayon::prelude::*;

use super::input::{Input, NamedColumn};
use crate::fs::{Directory, OpenError, OpenFile};
use crate::tools::table_source::{SourceFiles, describe_scan_error, describe_warning, read_file, read_open_file};
use crate::tools::{Context, ToolError};

/// Files that are scanned in parallel before their accumulators are merged and freed.
const FILES_PER_BATCH: usize = 16;
/// Each part of a file has its own copy of every group, so more parts cost memory and time to merge.
const MAX_PARTS_PER_BATCH: u64 = 16;
const MIN_PART_BYTES: u64 = 1 << 20;
const CLOSING_BALANCE_LABELS: [&str; 16] = [
    "closing balance",
    "ending balance",
    "end balance",
    "final balance",
    "new balance",
    "balance carried forward",
    "carried forward",
    "endsaldo",
    "endbestand",
    "neuer saldo",
    "neuer kontostand",
    "solde final",
    "nouveau solde",
    "saldo final",
    "eindsaldo",
    "utgående saldo",
];
/// Files from which a sample is taken, once it has any cell.
const MAX_SAMPLE_FILES: usize = 8;

pub(super) struct TableScanner<'a> {
    pub files: SourceFiles,
    /// The file of `source`. It is opened once, because a pipe cannot be opened again.
    single_file: Option<OpenFile>,
    directory: &'a Directory,
    columns: Vec<NamedColumn<'a>>,
    read_options: ReadOptions<'a>,
    filter: Vec<Condition>,
    context: &'a Context<'a>,
}

pub(super) struct TableScan {
    pub table: TableAccumulator,
    /// Each file that could not be read in full, with a sentence that starts with its path.
    pub unreadable_files: Vec<(usize, String)>,
    pub filtered_row_count: u64,
    /// Totals, section labels and notes.
    pub skipped_row_count: u64,
    /// A file's index and a row number.
    pub first_skipped_row: Option<(usize, u64)>,
    /// The first uncertainty about the structure of a file, as a sentence.
    pub warning: Option<String>,
}

enum FileError {
    Open(OpenError),
    Scan(ScanError),
}

impl<'a> TableScanner<'a> {
    pub fn new(input: &'a Input, directory: &'a Directory, context: &'a Context) -> Result<Self, ToolError> {
        let (read_options, filter) = (input.table.to_read_options()?, input.table.parse_filter()?);
        let mut files = input.source.resolve(directory, context)?;
        if input.source.source.is_none() {
            files.paths.retain(|path| !is_job_marker(path));
        }
        files.paths.sort_by_cached_key(|path| pad_numbers(path));
        let open_source =
            |path: &String| directory.open(path).map_err(|error| ToolError::open_failed("source", path, error));
        let single_file = input.source.source.as_ref().map(open_source).transpose()?;
        Ok(Self { files, single_file, directory, columns: input.list_columns(), read_options, filter, context })
    }

    pub fn get_decimal_separator(&self) -> Option<DecimalSeparator> {
        self.read_options.decimal
    }

    /// Returns the first cells of `column`, if the caller named it. Errors are left for the scan to report.
    pub fn read_sample(&self) -> Option<ColumnSample<'a>> {
        let column_name = self.columns.iter().find(|column| column.role == ColumnRole::Key)?.name;
        let create_sampler =
            |layout: &Layout| Ok(Sampler { column_index: layout.find_column(column_name)?, cells: Vec::new() });
        let mut cells = Vec::new();
        for (index, path) in self.files.paths.iter().enumerate() {
            if cells.len() >= SAMPLE_CELL_COUNT || (index >= MAX_SAMPLE_FILES && !cells.is_empty()) {
                break;
            }
            if let Ok(scan) = self.scan_file(path, 1, create_sampler) {
                cells.extend(scan.into_visitor().cells);
            }
        }
        Some(ColumnSample { column_name, cells })
    }

    /// # Errors
    /// Fails if a limit is exceeded, or if no file has one of the named columns.
    pub fn scan_files(&self, plan: ScanPlan) -> Result<TableScan, ToolError> {
        let mut scan = TableScan {
            table: TableAccumulator::new(plan),
            unreadable_files: Vec::new(),
            filtered_row_count: 0,
            skipped_row_count: 0,
            first_skipped_row: None,
            warning: None,
        };
        let create_visitor = |layout: &Layout| Accumulator::new(layout, &self.columns, plan);
        let (mut has_read_file, mut column_error) = (false, None);
        for (batch_index, paths) in self.files.paths.chunks(FILES_PER_BATCH).enumerate() {
            self.context.task.check_cancelled()?;
            let max_part_count = MAX_PARTS_PER_BATCH / paths.len() as u64;
            let results: Vec<_> =
                paths.par_iter().map(|path| self.scan_file(path, max_part_count, create_visitor)).collect();
            for (file_index, result) in (batch_index * FILES_PER_BATCH..).zip(results) {
                let path = &self.files.paths[file_index];
                has_read_file |= result.is_ok();
                let outcome = match result {
                    Ok(rows) => {
                        scan.warning =
                            scan.warning.take().or_else(|| self.describe_structure(path, &rows.report.warnings));
                        scan.add_file(file_index, rows).map_err(|error| self.describe_limit(error))?
                    }
                    Err(error) => Err(error),
                };
                if let Err(error) = outcome {
                    column_error = column_error.or_else(|| self.to_column_error(path, &error));
                    scan.unreadable_files.push((file_index, self.describe_error(path, &error)));
                }
            }
        }
        match column_error {
            Some(error) if !has_read_file => Err(error),
            _ => Ok(scan),
        }
    }

    fn scan_file<V: RowVisitor>(
        &self,
        path: &str,
        max_part_count: u64,
        create_visitor: impl Fn(&Layout) -> Result<V, ScanError> + Sync,
    ) -> Result<RowScan<V>, FileError> {
        let names: Vec<_> = self.columns.iter().map(|column| column.name).collect();
        let read = ReadOptions { columns: Some(&names), ..self.read_options };
        let scan = |reader: Reader| {
            let parallelism = match max_part_count {
                ..=1 => Parallelism::Sequential,
                _ => Parallelism::Parallel { min_part_bytes: MIN_PART_BYTES.max(reader.size() / max_part_count) },
            };
            let options = ScanOptions { read, filter: &self.filter, parallelism, ..ScanOptions::default() };
            scan_rows(reader, path, &options, create_visitor)
        };
        let result = match &self.single_file {
            Some(file) => read_open_file(file, self.context, scan),
            None => read_file(self.directory, path, self.context, scan),
        };
        result.map_err(FileError::Open)?.map_err(FileError::Scan)
    }

    /// A row that may be a summary counts as data, and is reported only if one of its cells is invalid.
    fn describe_structure(&self, path: &str, warnings: &[StructureWarning]) -> Option<String> {
        use StructureWarning::{AmbiguousHeader, AssumedTotal, PossibleDelimiter};
        let mut warnings = warnings.iter().copied();
        let warning = warnings
            .find(|warning| matches!(warning, AmbiguousHeader { .. } | PossibleDelimiter(_) | AssumedTotal { .. }))?;
        Some(format!("In {}, {}.", truncate_text(path), describe_warning(warning, self.context)))
    }

    fn describe_error(&self, path: &str, error: &FileError) -> String {
        match error {
            FileError::Open(error) => format!("{} {error}", truncate_text(path)),
            FileError::Scan(error) => describe_scan_error(path, error, self.context),
        }
    }

    /// Blames the argument that names a column which the file lacks.
    fn to_column_error(&self, path: &str, error: &FileError) -> Option<ToolError> {
        let FileError::Scan(ScanError::NoSuchColumn { name, .. } | ScanError::DuplicateColumn(name)) = error else {
            return None;
        };
        let parameter =
            self.columns.iter().find(|column| column.name == name).map_or("filter", |column| column.parameter);
        let mut reason = format!("cannot be used: {}", self.describe_error(path, error));
        if self.read_options.header_row.is_none() && matches!(error, FileError::Scan(ScanError::NoSuchColumn { .. })) {
            reason += &format!(
                ". If another row is the header, set {}",
                self.context.output_mode.format_parameter("header_row")
            );
        }
        Some(ToolError::unusable_argument(parameter, reason))
    }

    fn describe_limit(&self, error: LimitError) -> ToolError {
        let role = if error == LimitError::Groups || error == LimitError::Statements {
            ColumnRole::Group
        } else {
            ColumnRole::Key
        };
        let column = self.columns.iter().find(|column| column.role == role).map_or("", |column| column.name);
        let description = format!("The column {:?} has {error}, which is the limit.", truncate_text(column));
        ToolError::LimitExceeded { description, remedies: vec!["filter"] }
    }
}

impl TableScan {
    /// The inner error is a defect of the file, whose other rows still count.
    fn add_file(&mut self, file_index: usize, rows: RowScan<Accumulator>) -> Result<Result<(), FileError>, LimitError> {
        for part in rows.parts {
            self.table.add_part(file_index, part.visitor.part, part.row_offset)?;
        }
        self.filtered_row_count += rows.report.filtered_row_count;
        for skipped in rows.report.skipped_rows.iter().filter(|skipped| skipped.kind != SkippedRowKind::Title) {
            self.skipped_row_count += 1;
            self.first_skipped_row.get_or_insert((file_index, skipped.row));
        }
        Ok(rows.report.verify().map_err(FileError::Scan))
    }
}

/// Whether `path` is a file such as `_SUCCESS`, which Spark and Hadoop write beside the data.
fn is_job_marker(path: &str) -> bool {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    matches!(file_name, "_SUCCESS" | "_metadata" | "_common_metadata")
}

/// Returns a sort key under which `page 2` precedes `page 10`.
fn pad_numbers(path: &str) -> Vec<u8> {
    const NUMBER_WIDTH: usize = 20;
    let mut key = Vec::new();
    for run in path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + NUMBER_WIDTH.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}

struct Sampler {
    column_index: usize,
    cells: Vec<Vec<u8>>,
}

impl RowVisitor for Sampler {
    fn visit_row(&mut self, row: Row<'_>) -> ControlFlow<()> {
        const MAX_SAMPLE_CELL_BYTES: usize = 256;
        let cell = row.cell(self.column_index);
        if !cell.is_empty() && !is_null_marker(&cell) {
            self.cells.push(cell[..cell.len().min(MAX_SAMPLE_CELL_BYTES)].to_vec());
        }
        if self.cells.len() < SAMPLE_CELL_COUNT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Passes the named cells of each row to a [`PartAccumulator`].
struct Accumulator {
    /// Indexed by [`ColumnRole`].
    column_indexes: [Option<usize>; 5],
    part: PartAccumulator,
}

impl Accumulator {
    fn new(layout: &Layout, columns: &[NamedColumn], plan: ScanPlan) -> Result<Self, ScanError> {
        let mut column_indexes = [None; 5];
        for column in columns {
            column_indexes[column.role as usize] = Some(layout.find_column(column.name)?);
        }
        Ok(Self { column_indexes, part: PartAccumulator::new(plan) })
    }
}

impl RowVisitor for Accumulator {
    fn visit_summary_row(&mut self, row: Row<'_>) {
        let Some(index) = self.column_indexes[ColumnRole::Balance as usize] else { return };
        let is_closing_label = |cell: &[u8]| {
            let label = String::from_utf8_lossy(cell).to_lowercase();
            CLOSING_BALANCE_LABELS.iter().any(|known| label.contains(known))
        };
        if row.cells().any(|cell| is_closing_label(&cell)) {
            let cell = Cell { text: row.cell(index), is_typed_number: row.is_typed_number(index) };
            let group = self.column_indexes[ColumnRole::Group as usize].map(|index| row.cell(index));
            let group = group.filter(|name| !name.is_empty() && !is_closing_label(name));
            self.part.add_closing_balance(row.number(), &cell, group.as_deref());
        }
    }

    #[inline]
    fn visit_row(&mut self, row: Row<'_>) -> ControlFlow<()> {
        let get_text = |role: ColumnRole| self.column_indexes[role as usize].map(|index| row.cell(index));
        let get_amount = |role: ColumnRole| {
            self.column_indexes[role as usize]
                .map(|index| Cell { text: row.cell(index), is_typed_number: row.is_typed_number(index) })
        };
        let cells = RowCells {
            row: row.number(),
            key: get_text(ColumnRole::Key),
            group: get_text(ColumnRole::Group),
            balance: get_amount(ColumnRole::Balance),
            credit: get_amount(ColumnRole::Credit),
            debit: get_amount(ColumnRole::Debit),
        };
        self.part.add_row(&cells);
        // The error is reported when the part is merged.
        if self.part.check_limits().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
