//! Keys from a file: its lines, a field of its JSON records, or a column of its table.

use std::io::{self, Read};

use assurance_core::file_format::{FileType, Format, get_extension};
use assurance_core::keys::key_list;
use assurance_core::text::{format_count, format_sample, truncate_text};
use assurance_formats::aggregate::keys::{KeyColumn, KeyColumnError, MAX_KEY_BYTES, MAX_KEY_COUNT, read_key_column};
use assurance_formats::source::Reader;
use assurance_formats::structure::{Parallelism, ScanError, ScanOptions, SkippedRowKind};
use assurance_formats::{ReadOptions, TableError, is_web_page, normalize_name, open_table, open_text};

use super::{KeySource, Keys, Selection, SourceArguments};
use crate::fs::Directory;
use crate::tools::table_source::{describe_scan_error, describe_warning, parse_filter};
use crate::tools::{Context, ToolError};

/// The leading bytes that decide whether a file is JSON or a web page.
const HEAD_BYTES: u64 = 1_024;
/// The fields that hold the key of a JSON record by default, in order of preference.
const DEFAULT_KEY_FIELDS: [&str; 10] =
    ["key", "id", "name", "path", "document", "doc", "source", "document_id", "doc_id", "metadata.source"];

enum KeyFileError {
    Column(KeyColumnError),
    WebPage,
    NotUtf8,
    Binary,
    /// Holds the first line.
    ResemblesTable(String),
    /// Holds the fields of the records.
    NoDefaultField(Vec<String>),
    NoList,
    FilterWithoutColumn,
}

/// An open file of keys, with the options for reading it.
struct KeyFile<'a> {
    path: &'a str,
    reader: Reader<'a>,
    options: ScanOptions<'a>,
    context: &'a Context<'a>,
}

impl SourceArguments<'_> {
    pub(super) fn read_file(
        &self,
        path: &str,
        directory: &Directory,
        context: &Context,
    ) -> Result<KeySource, ToolError> {
        let to_open_error = |error| ToolError::open_failed(&self.side.format_parameter("file"), path, error);
        let filter = parse_filter(self.side.get_filter_parameter(), self.filter)?;
        let read = ReadOptions { sheet: self.sheet, ..self.read_options };
        let options = ScanOptions { read, filter: &filter, parallelism: Parallelism::AUTO, keeps_lone_cells: true };
        let file = directory.open(path).map_err(to_open_error)?;
        let result = KeyFile { path, reader: file.reader(context.task), options, context }.read_keys(self.column);
        file.check_unchanged().map_err(to_open_error)?;
        let (mut source, column_label) = result.map_err(|error| self.to_tool_error(path, error, context))?;

        let mut derivation = format!("{} from ", self.side);
        derivation.extend(column_label.map(|label| format!("{} of ", truncate_text(&label))));
        derivation += &if path == "-" { "standard input".into() } else { truncate_text(path) };
        if !self.filter.is_empty() {
            derivation += &format!(" where {}", truncate_text(&self.filter.join(" and ")));
        }
        source.derivation = Some(derivation);
        let [column, sheet] = [self.column, self.sheet].map(|name| name.map(normalize_name));
        source.selection = Some(Selection { file, column, sheet, filter: self.filter.to_vec() });
        Ok(source)
    }

    /// Blames the parameter that resolves `error`.
    fn to_tool_error(&self, path: &str, error: KeyFileError, context: &Context) -> ToolError {
        let [file, column, sheet] = ["file", "column", "sheet"].map(|suffix| self.side.format_parameter(suffix));
        let name = truncate_text(path);
        let require = |parameter: &str, cause: String| {
            ToolError::unusable_argument(parameter, format!("is required, because {name} {cause}"))
        };
        let reject = |parameter: &str, cause: String| {
            ToolError::unusable_argument(parameter, format!("cannot be used: {cause}"))
        };
        match error {
            KeyFileError::Column(KeyColumnError::Scan(ScanError::Table(TableError::AmbiguousSheet(names)))) => {
                let cause = format!("has several sheets or lists ({})", format_sample(&names, names.len() as u64));
                require(&sheet, cause).with_example(names.first().cloned())
            }
            KeyFileError::Column(KeyColumnError::Scan(error)) => {
                reject(&file, describe_scan_error(path, &error, context))
            }
            KeyFileError::Column(error @ KeyColumnError::NotUtf8(_)) => require("encoding", error.to_string()),
            KeyFileError::Column(error @ KeyColumnError::NoKey(_)) => {
                ToolError::unusable_argument(&column, format!("must name a field of every record: {name} {error}"))
            }
            KeyFileError::Column(error) => reject(&file, format!("{name} {error}")),
            KeyFileError::WebPage => reject(&file, format!("{name} is a web page, such as a sign-in or error page")),
            KeyFileError::NoList => reject(&file, format!("{name} holds no list. Save the keys as a JSON array")),
            KeyFileError::NotUtf8 => require("encoding", "is not UTF-8".into()),
            KeyFileError::Binary => require(&column, "is not text".into()),
            KeyFileError::ResemblesTable(line) => require(
                &column,
                format!("looks like a table, starting {line:?}. In a .txt file each whole line is a key"),
            ),
            KeyFileError::NoDefaultField(fields) => {
                require(&column, format!("has records with the fields {}", truncate_text(&fields.join(", "))))
            }
            KeyFileError::FilterWithoutColumn => {
                ToolError::dependent_argument(self.side.get_filter_parameter(), &column)
            }
        }
    }
}

impl KeyFile<'_> {
    /// Also returns the column or field that held the keys, as in `column id`.
    fn read_keys(&self, column: Option<&str>) -> Result<(KeySource, Option<String>), KeyFileError> {
        let head = self.read_head();
        // A list of tags starts like a page, but closes none.
        if is_web_page(head.as_bytes()) && head.contains("</") {
            return Err(KeyFileError::WebPage);
        }
        let has_json_name = matches!(FileType::from_file_name(self.path).format, Format::Json | Format::JsonLines);
        let result = match column {
            _ if has_json_name || key_list::starts_like_json(&head) => self.read_json(column, &head),
            Some(column) => {
                self.read_column(column, false).map(|keys| (self.to_source(keys), Some(format!("column {column}"))))
            }
            None => self.read_lines().map(|source| (source, None)),
        };
        match result {
            Err(KeyFileError::Column(KeyColumnError::Scan(ScanError::Table(TableError::Empty)))) => {
                Ok((KeySource::new(Keys::Listed(Vec::new()), None), None))
            }
            result => result,
        }
    }

    /// Returns the start of the text. An error recurs, and is reported, when the keys are read.
    fn read_head(&self) -> String {
        let mut head = Vec::new();
        if let Ok(text) = open_text(self.reader.clone(), self.path, self.options.read.encoding) {
            let _ = text.take(HEAD_BYTES).read_to_end(&mut head);
        }
        String::from_utf8_lossy(&head).into_owned()
    }

    fn read_json(&self, field: Option<&str>, head: &str) -> Result<(KeySource, Option<String>), KeyFileError> {
        // With an empty projection, only the first records are read for their fields.
        let options = ReadOptions { columns: Some(&[]), ..self.options.read };
        let layout = open_table(self.reader.clone(), self.path, &options)?.get_layout().clone();
        let names = layout.get_names();
        let default_field = DEFAULT_KEY_FIELDS.into_iter().find(|field| names.iter().any(|name| name == field));
        let field = field.or(default_field);
        let column = match (field, names) {
            (Some(field), _) => field,
            // An array of strings or integers.
            (None, [name]) => name,
            (None, _) => return Err(KeyFileError::NoDefaultField(names.to_vec())),
        };
        let keys = self.read_column(column, true)?;
        // The name of a single object would pass for the only key, whatever else it holds.
        let is_single_object =
            head.trim_start().starts_with('{') && layout.sheet.is_none() && keys.report.row_count == 1;
        if is_single_object && FileType::from_file_name(self.path).format == Format::Json {
            return Err(KeyFileError::NoList);
        }
        Ok((self.to_source(keys), field.map(|field| format!("field {field}"))))
    }

    fn read_column(&self, column: &str, requires_key: bool) -> Result<KeyColumn, KeyFileError> {
        read_key_column(self.reader.clone(), self.path, &self.options, column, requires_key)
            .map_err(KeyFileError::Column)
    }

    fn to_source(&self, column: KeyColumn) -> KeySource {
        use SkippedRowKind::{Note, SectionLabel, Subtotal, Summary, Total};
        let name = truncate_text(self.path);
        let mut notes = Vec::new();
        for (kinds, noun) in
            [(&[Total, Subtotal, Summary][..], "total"), (&[Note], "note"), (&[SectionLabel], "section label")]
        {
            let skipped = column.report.skipped_rows.iter().filter(|skipped| kinds.contains(&skipped.kind));
            let rows: Vec<_> = skipped.map(|skipped| format!("row {}", skipped.row)).collect();
            if !rows.is_empty() {
                let count = rows.len() as u64;
                notes.push(format!("{name}: skipped {} ({})", format_count(count, noun), format_sample(rows, count)));
            }
        }
        notes.extend(
            column
                .report
                .warnings
                .first()
                .map(|&warning| format!("{name}: {}", describe_warning(warning, self.context))),
        );
        if column.blank_count > 0 {
            notes.push(format!("{name}: {} with no key", format_count(column.blank_count, "row")));
        }
        KeySource { notes, ..KeySource::new(Keys::Cells(column.keys), None) }
    }

    fn read_lines(&self) -> Result<KeySource, KeyFileError> {
        if !self.options.filter.is_empty() {
            return Err(KeyFileError::FilterWithoutColumn);
        }
        let text = self.read_text()?;
        if key_list::resembles_table(&text, get_extension(self.path)) {
            return Err(KeyFileError::ResemblesTable(truncate_text(
                text.trim_start().lines().next().unwrap_or_default(),
            )));
        }
        let comment_count = key_list::count_comment_lines(&text) as u64;
        let note = (comment_count > 0)
            .then(|| format!("skipped {} starting \"# \"", format_count(comment_count, "comment line")));
        Ok(KeySource { notes: Vec::from_iter(note), ..KeySource::new(Keys::Lines(text), None) })
    }

    fn read_text(&self) -> Result<String, KeyFileError> {
        let encoding = self.options.read.encoding;
        let reader = match open_text(self.reader.clone(), self.path, encoding) {
            Err(TableError::NotATable) => return Err(KeyFileError::Binary),
            result => result?,
        };
        // Room for the byte that shows an excess, which would otherwise double the buffer.
        let mut bytes = Vec::with_capacity((self.reader.size() as usize).min(MAX_KEY_BYTES) + 1);
        reader.take(MAX_KEY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_KEY_BYTES
            || b"\n\r".iter().any(|&end| memchr::memchr_iter(end, &bytes).count() > MAX_KEY_COUNT)
        {
            return Err(KeyFileError::Column(KeyColumnError::TooManyKeys));
        }
        if bytes.contains(&0) {
            return Err(KeyFileError::Binary);
        }
        // A decoder replaces invalid bytes, which could merge two keys.
        let is_intact = |text: &String| encoding.is_none() || !text.contains(char::REPLACEMENT_CHARACTER);
        String::from_utf8(bytes).ok().filter(is_intact).ok_or(KeyFileError::NotUtf8)
    }
}

impl From<TableError> for KeyFileError {
    fn from(error: TableError) -> Self {
        Self::Column(ScanError::from(error).into())
    }
}

impl From<io::Error> for KeyFileError {
    fn from(error: io::Error) -> Self {
        TableError::from(error).into()
    }
}
