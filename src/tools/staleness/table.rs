//! One or more files as one table: its row count, and each column's total or the reason that it has none.

use assurance_core::number::{BigDecimal, SumError, Unit};
use assurance_core::text::{format_sample, truncate_text};
use assurance_formats::aggregate::{ColumnContent, ColumnTotal, TableProfile};
use assurance_formats::structure::{ScanError, normalize_name};
use foldhash::HashMap;

use crate::tools::Context;
use crate::tools::table_source::{describe_scan_error, describe_warning, suggest_decimal, suggest_encoding};

pub struct FileProfile {
    pub path: String,
    pub profile: TableProfile,
}

pub struct Table {
    /// There is at least one.
    pub files: Vec<FileProfile>,
    pub columns: Vec<Column>,
    /// Indexes into `columns`, by [`normalize_name`].
    index_by_name: HashMap<String, usize>,
}

pub struct Column {
    pub name: String,
    /// The error is a message for the caller.
    pub total: Result<BigDecimal, String>,
    pub content: ColumnContent,
    pub unit: Option<Unit>,
    pub null_count: u64,
    /// The number of files that have rows and this column.
    file_count: usize,
}

impl Table {
    /// Matches the columns of `files` by name.
    pub fn from_files(files: Vec<FileProfile>, context: &Context) -> Self {
        let mut columns: Vec<Column> = Vec::new();
        let mut index_by_name = HashMap::default();
        for file in &files {
            for (index, total) in file.profile.columns.iter().enumerate() {
                let merged_index = *index_by_name.entry(normalize_name(&total.name)).or_insert(columns.len());
                if merged_index == columns.len() {
                    columns.push(Column::new(&total.name));
                }
                columns[merged_index].add_file(file, index, context);
            }
        }
        // A column that a file lacks may have been renamed there, so its total would be too low.
        let files_with_rows: Vec<_> = files.iter().filter(|file| file.profile.count_rows() > 0).collect();
        for column in columns.iter_mut().filter(|column| column.file_count < files_with_rows.len()) {
            if let Some(file) =
                files_with_rows.iter().find(|file| file.profile.layout.find_column(&column.name).is_err())
            {
                column.total = Err(file.describe_missing_column(&column.name, context));
            }
        }
        Self { files, columns, index_by_name }
    }

    /// Returns the number of data rows that satisfy the filter.
    pub fn count_rows(&self) -> u64 {
        self.files.iter().map(|file| file.profile.count_rows()).sum()
    }

    pub fn find_column(&self, name: &str) -> Option<&Column> {
        self.index_by_name.get(&normalize_name(name)).map(|&index| &self.columns[index])
    }

    pub fn describe_missing_column(&self, name: &str, context: &Context) -> String {
        self.files[0].describe_missing_column(name, context)
    }

    pub fn iter_amount_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.content == ColumnContent::Amounts)
    }

    pub fn shares_column_with(&self, other: &Self) -> bool {
        self.index_by_name.keys().any(|name| other.index_by_name.contains_key(name))
    }

    /// Lists each decision that was made on weak evidence, and each header that could not be decoded.
    pub fn list_warnings(&self, context: &Context) -> Vec<String> {
        let mut warnings = Vec::new();
        for FileProfile { path, profile } in &self.files {
            let prefix = if self.files.len() > 1 { format!("in {}, ", truncate_text(path)) } else { String::new() };
            if !profile.layout.is_header_decoded() {
                warnings.push(format!("{prefix}the header could not be decoded: {}", suggest_encoding(context)));
            }
            warnings.extend(
                profile.report.warnings.iter().map(|&warning| prefix.clone() + &describe_warning(warning, context)),
            );
        }
        if self.count_rows() == 0 && self.files.iter().any(|file| file.profile.report.filtered_row_count > 0) {
            warnings.push(format!("no row satisfies {}", context.output_mode.format_parameter("filter")));
        }
        warnings
    }

    /// Returns the sheet that was read and the others that have data, for the first file that has such.
    pub fn find_unread_sheets(&self) -> Option<(&str, &[String])> {
        let profile = self.files.iter().map(|file| &file.profile).find(|profile| !profile.other_sheets.is_empty())?;
        Some((profile.layout.sheet.as_deref()?, &profile.other_sheets))
    }

    pub fn describe_unread_sheets(&self, context: &Context) -> Option<String> {
        let (sheet, other_sheets) = self.find_unread_sheets()?;
        Some(format!(
            "only the sheet {:?} was read, and not {}: to read another, add {}",
            truncate_text(sheet),
            format_sample(other_sheets, other_sheets.len() as u64),
            context.output_mode.format_argument("sheet", truncate_text(&other_sheets[0]))
        ))
    }
}

impl FileProfile {
    fn describe_missing_column(&self, name: &str, context: &Context) -> String {
        describe_scan_error(&self.path, &self.profile.layout.describe_missing_column(name), context)
    }

    fn get_total(&self, index: usize, context: &Context) -> Result<&BigDecimal, String> {
        let path = truncate_text(&self.path);
        if let Some(defect) = self.profile.shifted_row {
            return Err(describe_scan_error(&self.path, &ScanError::Defect(defect), context));
        }
        if !self.profile.layout.is_name_decoded(index) {
            return Err(format!("in {path}, the column's name could not be decoded: {}", suggest_encoding(context)));
        }
        self.profile.columns[index].total.as_ref().map_err(|error| match error {
            SumError::AmbiguousSeparator(_) => format!("in {path}, {error}: {}", suggest_decimal(context)),
            SumError::InvalidEncoding { .. } => format!("in {path}, {error}: {}", suggest_encoding(context)),
            _ => format!("in {path}, {error}"),
        })
    }
}

impl Column {
    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            total: Ok(BigDecimal::default()),
            content: ColumnContent::NoNumbers,
            unit: None,
            null_count: 0,
            file_count: 0,
        }
    }

    fn add_file(&mut self, file: &FileProfile, index: usize, context: &Context) {
        let ColumnTotal { content, unit, null_count, .. } = file.profile.columns[index];
        self.content = self.content.max(content);
        self.null_count += null_count;
        self.file_count += usize::from(file.profile.count_rows() > 0);
        let Ok(sum) = &self.total else { return };
        self.total = match (self.unit, unit) {
            (Some(earlier), Some(unit)) if earlier != unit => {
                Err(format!("{} has it in {unit}, and an earlier file in {earlier}", truncate_text(&file.path)))
            }
            _ => file.get_total(index, context).map(|total| {
                (sum + total).with_scale(sum.fractional_digit_count().max(total.fractional_digit_count()))
            }),
        };
        self.unit = self.unit.or(unit);
    }
}
