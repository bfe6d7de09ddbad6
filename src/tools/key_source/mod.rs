//! The keys of one side of a comparison, from a list, globs, a file or a range.

mod file;
mod glob;
mod input;

use std::fmt;

use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeyRange, KeySet, key_list};
use assurance_core::range::split_range;
use assurance_core::text::truncate_text;
use assurance_formats::ReadOptions;
use assurance_formats::aggregate::keys::KeyBuffer;
pub use input::{ExpectedFileInput, ExpectedInput};

use crate::fs::{Directory, OpenFile};
use crate::tools::{Context, DirectoryInput, ToolError};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Side {
    #[default]
    Expected,
    Found,
}

/// The arguments that can give the keys of one side.
#[derive(Default)]
pub struct SourceArguments<'a> {
    pub side: Side,
    /// The tool's parameters that each give this side's keys. The first is `list`.
    pub source_parameters: &'static [&'static str],
    pub list: Option<&'a [String]>,
    pub globs: &'a [String],
    pub range: Option<&'a str>,
    pub file: Option<&'a str>,
    pub column: Option<&'a str>,
    pub sheet: Option<&'a str>,
    pub filter: &'a [String],
    pub read_options: ReadOptions<'a>,
    /// Whether `globs` leave out empty files.
    pub skips_empty_files: bool,
}

pub struct KeySource {
    keys: Keys,
    /// Where the keys came from, unless the caller listed them.
    pub derivation: Option<String>,
    /// Clauses for the summary, on what was skipped.
    pub notes: Vec<String>,
    /// A sentence that says why keys may be absent from this source.
    pub undetermined: Option<String>,
    selection: Option<Selection>,
    /// The directory in which to look up two spellings of one path, to see whether they are two files.
    directory: Option<Directory>,
}

enum Keys {
    Listed(Vec<String>),
    /// The paths of distinct files.
    FilePaths(Vec<String>),
    /// Text with one key on each line.
    Lines(String),
    Cells(KeyBuffer),
    Range(KeyRange),
}

/// The cells of a file from which keys were read.
struct Selection {
    file: OpenFile,
    column: Option<String>,
    sheet: Option<String>,
    filter: Vec<String>,
}

/// Compares keys as paths relative to `directory`.
pub fn build_path_normalizer(directory: &Directory) -> KeyNormalizer {
    KeyNormalizer::from_base_directories(directory.list_absolute_paths().map(|path| path.to_string_lossy()))
}

/// Returns the normalizer for a tool that can work without a directory.
///
/// # Errors
/// Fails if the caller named a directory that cannot be opened, even if no argument needs it.
pub fn build_normalizer(
    are_keys_paths: bool,
    directory: &DirectoryInput,
    context: &Context,
) -> Result<KeyNormalizer, ToolError> {
    match directory.open(context) {
        Err(error) if directory.folder.is_some() => Err(error),
        _ if !are_keys_paths => Ok(KeyNormalizer::Exact),
        Ok(directory) => Ok(build_path_normalizer(&directory)),
        Err(_) => Ok(KeyNormalizer::Path(Vec::new())),
    }
}

impl Side {
    /// The name of one of this side's parameters, such as `expected_file`.
    fn format_parameter(self, suffix: &str) -> String {
        format!("{self}_{suffix}")
    }

    fn get_filter_parameter(self) -> &'static str {
        if self == Self::Expected { "expected_filter" } else { "found_filter" }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Expected { "expected" } else { "found" })
    }
}

/// Rejects read options that would apply to none of `sides`.
///
/// # Errors
/// Fails if `encoding` is given without a file, or `delimiter` or `header_row` without a column.
pub fn check_read_options(sides: &[&SourceArguments]) -> Result<(), ToolError> {
    let Some(ReadOptions { encoding, delimiter, header_row, .. }) = sides.first().map(|side| side.read_options) else {
        return Ok(());
    };
    if encoding.is_some() && sides.iter().all(|side| side.file.is_none()) {
        return Err(ToolError::dependent_argument("encoding", "expected_file"));
    }
    if (delimiter.is_some() || header_row.is_some()) && sides.iter().all(|side| side.column.is_none()) {
        let parameter = if delimiter.is_some() { "delimiter" } else { "header_row" };
        return Err(ToolError::dependent_argument(parameter, "expected_column"));
    }
    Ok(())
}

impl SourceArguments<'_> {
    /// # Errors
    /// Fails unless exactly one source is given and can be read.
    pub fn load(
        &self,
        directory: &DirectoryInput,
        normalizer: &KeyNormalizer,
        context: &Context,
    ) -> Result<KeySource, ToolError> {
        self.check_combination()?;
        if !self.globs.is_empty() {
            return self.expand_globs(&directory.open(context)?, context);
        }
        if let Some(text) = self.range {
            return parse_range(text, normalizer);
        }
        let mut source = match (self.file, self.list) {
            (Some(path), _) => self.read_file(path, &directory.open(context)?, context)?,
            (None, Some(list)) => KeySource::new(Keys::Listed(list.to_vec()), None),
            (None, None) => return Err(ToolError::missing_argument(self.source_parameters)),
        };
        if matches!(normalizer, KeyNormalizer::Path(_)) {
            source.directory = directory.open(context).ok();
        }
        Ok(source)
    }

    /// The parameters that give keys. An empty list is not one of them, because models send `[]` for lists that they
    /// do not use.
    fn list_given_sources(&self) -> Vec<String> {
        let sources = [
            (self.list.is_some_and(|list| !list.is_empty()), self.source_parameters[0].to_owned()),
            (!self.globs.is_empty(), self.side.format_parameter("glob")),
            (self.file.is_some(), self.side.format_parameter("file")),
            (self.range.is_some(), self.side.format_parameter("range")),
        ];
        sources.into_iter().filter(|(is_given, _)| *is_given).map(|(_, parameter)| parameter).collect()
    }

    fn check_combination(&self) -> Result<(), ToolError> {
        let dependencies = [
            ("column", self.column.is_some(), "file", self.file.is_some()),
            ("filter", !self.filter.is_empty(), "file", self.file.is_some()),
            ("sheet", self.sheet.is_some(), "column", self.column.is_some()),
        ];
        for (suffix, is_given, required_suffix, is_required_given) in dependencies {
            if is_given && !is_required_given {
                let [parameter, required] = [suffix, required_suffix].map(|suffix| self.side.format_parameter(suffix));
                return Err(ToolError::dependent_argument(&parameter, &required));
            }
        }
        match self.list_given_sources().as_slice() {
            [first, second, ..] => Err(ToolError::conflicting_arguments(first, second)),
            _ => Ok(()),
        }
    }
}

fn parse_range(text: &str, normalizer: &KeyNormalizer) -> Result<KeySource, ToolError> {
    let to_error =
        |reason: &dyn fmt::Display| ToolError::unusable_argument("expected_range", format!("is not a range: {reason}"));
    let (first, last) = split_range(text).ok_or_else(|| to_error(&"it has no `..` between its bounds"))?;
    let range =
        KeyRange::parse(&normalizer.normalize(first), &normalizer.normalize(last)).map_err(|error| to_error(&error))?;
    // `202401..202512` could be months or numbers, so the result names the step.
    let derivation = format!("expected from the range {}, by {}", truncate_text(text), range.unit_name());
    Ok(KeySource::new(Keys::Range(range), Some(derivation)))
}

impl KeySource {
    fn new(keys: Keys, derivation: Option<String>) -> Self {
        Self { keys, derivation, notes: Vec::new(), undetermined: None, selection: None, directory: None }
    }

    /// `paths` name distinct files, and are never trimmed or merged.
    pub fn from_file_paths(paths: Vec<String>, derivation: String) -> Self {
        Self::new(Keys::FilePaths(paths), Some(derivation))
    }

    /// Empty for a range, whose keys only [`Self::to_expected_set`] gives.
    pub fn list_keys(&self) -> Vec<&str> {
        match &self.keys {
            Keys::Listed(keys) | Keys::FilePaths(keys) => keys.iter().map(String::as_str).collect(),
            Keys::Lines(text) => key_list::split_key_lines(text),
            Keys::Cells(cells) => cells.iter().collect(),
            Keys::Range(_) => Vec::new(),
        }
    }

    pub fn to_expected_set<'a>(&'a self, normalizer: &'a KeyNormalizer) -> ExpectedSet<'a> {
        match &self.keys {
            Keys::Range(range) => ExpectedSet::Range(range, normalizer),
            Keys::FilePaths(_) => ExpectedSet::Listed(KeySet::from_file_paths(self.list_keys(), normalizer)),
            _ => {
                let are_distinct_files = |a: &str, b: &str| self.are_distinct_files(a, b);
                ExpectedSet::Listed(KeySet::with_distinct_files(self.list_keys(), normalizer, are_distinct_files))
            }
        }
    }

    /// Whether both sources are the same cells of one file, which always cover themselves.
    pub fn is_same_selection(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (&self.selection, &other.selection) else { return false };
        a.file.is_same_file(&b.file) && (&a.column, &a.sheet, &a.filter) == (&b.column, &b.sheet, &b.filter)
    }

    fn are_distinct_files(&self, a: &str, b: &str) -> bool {
        let Some(directory) = &self.directory else { return false };
        // After `./`, neither `-` nor `~` has a special meaning.
        let open = |path: &str| directory.open_allowing_hidden(&std::path::Path::new(".").join(path).to_string_lossy());
        matches!((open(a), open(b)), (Ok(a), Ok(b)) if !a.is_same_file(&b))
    }
}
