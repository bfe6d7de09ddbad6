//! Reads the source: its table and, if it is needed, its digest.

use assurance_core::file_format::{FileType, Format};
use assurance_core::text::{format_sample, truncate_text};
use assurance_formats::aggregate::{TableProfile, profile_table};
use assurance_formats::structure::{ScanError, ScanOptions};
use assurance_formats::{TableError, compute_sha256};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::table::{FileProfile, Table};
use crate::fs::{Directory, OpenError, OpenFile};
use crate::tools::table_source::{SourceInput, TableInput, describe_scan_error, read_open_file};
use crate::tools::{Context, ToolError};

/// The files of `source` or `source_glob`, before they are read.
pub struct Source {
    /// The path or the globs, for messages.
    pub name: String,
    paths: Vec<String>,
    is_glob: bool,
    /// The open file of `source`, unless it does not exist.
    file: Option<OpenFile>,
    /// Why the files that the globs match may be incomplete.
    problems: Vec<String>,
}

/// What was read. Each error is a message for the caller.
pub struct SourceContents {
    pub table: Result<Table, String>,
    /// `Ok(None)` if it was not requested.
    pub sha256: Result<Option<String>, String>,
}

struct FileContents {
    profile: Result<TableProfile, ScanError>,
    sha256: Option<String>,
}

impl Source {
    /// # Errors
    /// As [`SourceInput::resolve`], or `source` is a directory, a glob, or outside the directory.
    pub fn resolve(input: &SourceInput, directory: &Directory, context: &Context) -> Result<Self, ToolError> {
        let files = input.resolve(directory, context)?;
        let (name, file) = match &input.source {
            Some(path) => (truncate_text(path), open_source(path, directory, context)?),
            None => (format_sample(&input.source_glob, input.source_glob.len() as u64), None),
        };
        Ok(Self { name, paths: files.paths, is_glob: input.source.is_none(), problems: files.problems, file })
    }

    pub fn is_gone(&self) -> bool {
        !self.is_glob && self.file.is_none()
    }

    pub fn may_have_sheets(&self) -> bool {
        let has_sheets = |format| matches!(format, Format::Xlsx | Format::Xls | Format::Ods | Format::Json);
        self.paths.iter().any(|path| has_sheets(FileType::from_file_name(path).format))
    }

    pub fn includes_file(&self, file: &OpenFile, directory: &Directory) -> bool {
        match &self.file {
            Some(source) => source.is_same_file(file),
            None => self.paths.iter().any(|path| directory.open(path).is_ok_and(|source| source.is_same_file(file))),
        }
    }

    /// `arguments` are the read options that this call gave itself. One that does not fit the source is an error.
    ///
    /// # Errors
    /// An option in `arguments` cannot be applied.
    pub fn read(
        &self,
        directory: &Directory,
        options: &ScanOptions,
        arguments: &TableInput,
        needs_sha256: bool,
        context: &Context,
    ) -> Result<SourceContents, ToolError> {
        if let Some(problem) = self.problems.first() {
            return Ok(SourceContents::from_error(problem.clone()));
        }
        let read_path = |path: &String| {
            let contents = match &self.file {
                Some(file) => read_contents(file, path, options, needs_sha256, context),
                None => {
                    directory.open(path).and_then(|file| read_contents(&file, path, options, needs_sha256, context))
                }
            };
            contents.map_err(|error| format!("{} {error}", truncate_text(path)))
        };
        let results: Vec<_> = self.paths.par_iter().map(read_path).collect();
        let files = match results.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(files) => files,
            Err(message) => return Ok(SourceContents::from_error(message)),
        };
        self.check_arguments_apply(&files, arguments)?;
        let sha256 = self.combine_digests(&files);
        let to_profile = |(path, file): (&String, FileContents)| match file.profile {
            Ok(profile) => Ok(FileProfile { path: path.clone(), profile }),
            Err(error) => Err(describe_scan_error(path, &error, context)),
        };
        let profiles: Result<Vec<_>, _> = self.paths.iter().zip(files).map(to_profile).collect();
        Ok(SourceContents { table: profiles.map(|profiles| Table::from_files(profiles, context)), sha256: Ok(sha256) })
    }

    /// For globs, it is the digest of what `sha256sum` prints for the sorted paths.
    fn combine_digests(&self, files: &[FileContents]) -> Option<String> {
        if !self.is_glob {
            return files.first()?.sha256.clone();
        }
        let mut digest = Sha256::new();
        for (path, file) in self.paths.iter().zip(files) {
            digest.update(format!("{}  {path}\n", file.sha256.as_ref()?));
        }
        Some(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// Fails if an argument fits none of the files.
    fn check_arguments_apply(&self, files: &[FileContents], arguments: &TableInput) -> Result<(), ToolError> {
        let mut errors =
            self.paths.iter().zip(files).map(|(path, file)| find_unusable_argument(path, &file.profile, arguments));
        match errors.next().flatten() {
            Some(error) if errors.all(|error| error.is_some()) => Err(error),
            _ => Ok(()),
        }
    }
}

impl SourceContents {
    fn from_error(message: String) -> Self {
        Self { table: Err(message.clone()), sha256: Err(message) }
    }
}

/// Returns `None` if the file is gone, which must not be said of a glob or a directory.
fn open_source(path: &str, directory: &Directory, context: &Context) -> Result<Option<OpenFile>, ToolError> {
    let is_glob = path.contains(['*', '?']) || ['{', ',', '}'].iter().all(|&character| path.contains(character));
    let (problem, glob) = match directory.open(path) {
        Ok(file) => return Ok(Some(file)),
        Err(OpenError::NotFound) if !is_glob => return Ok(None),
        Err(OpenError::NotFound) => ("looks like a glob".to_owned(), path.to_owned()),
        Err(error @ OpenError::NotAFile) => (error.to_string(), format!("{}/*.csv", path.trim_end_matches('/'))),
        Err(error) => return Err(ToolError::open_failed("source", path, error)),
    };
    let argument = context.output_mode.format_argument("source_glob", vec![truncate_text(&glob)]);
    Err(ToolError::invalid_argument(
        "source",
        path,
        format!("{problem}. It takes one file; to total several, use {argument}"),
    ))
}

fn read_contents(
    file: &OpenFile,
    path: &str,
    options: &ScanOptions,
    needs_sha256: bool,
    context: &Context,
) -> Result<FileContents, OpenError> {
    let (profile, sha256) = read_open_file(file, context, |reader| {
        rayon::join(
            || profile_table(reader.clone(), path, options),
            || needs_sha256.then(|| compute_sha256(reader.clone())).transpose(),
        )
    })?;
    Ok(FileContents { profile, sha256: sha256? })
}

fn find_unusable_argument(
    path: &str,
    profile: &Result<TableProfile, ScanError>,
    arguments: &TableInput,
) -> Option<ToolError> {
    let path = truncate_text(path);
    let error = match profile {
        Ok(profile) => {
            let parameter = find_inapplicable_option(profile.format, arguments)?;
            return Some(ToolError::unusable_argument(parameter, format!("does not apply to the format of {path}")));
        }
        Err(error) => error,
    };
    let reject = |parameter| ToolError::unusable_argument(parameter, format!("cannot be used: {path} {error}"));
    match error {
        ScanError::Table(TableError::NoSuchSheet(sheets)) if arguments.sheet.is_some() => Some(match sheets.first() {
            Some(sheet) => reject("sheet").with_example(truncate_text(sheet)),
            None => reject("sheet"),
        }),
        ScanError::Table(TableError::NoSuchHeaderRow { .. }) if arguments.text.header_row.is_some() => {
            Some(reject("header_row"))
        }
        ScanError::NoSuchColumn { is_header_decoded: true, .. } | ScanError::DuplicateColumn(_)
            if !arguments.filter.is_empty() =>
        {
            Some(reject("filter"))
        }
        _ => None,
    }
}

fn find_inapplicable_option(format: Format, arguments: &TableInput) -> Option<&'static str> {
    let is_binary = matches!(format, Format::Xlsx | Format::Xls | Format::Ods | Format::Parquet);
    let options = [
        ("delimiter", arguments.text.delimiter.is_some() && format != Format::Delimited),
        ("header_row", arguments.text.header_row.is_some() && format.has_schema()),
        ("encoding", arguments.text.encoding.is_some() && is_binary),
    ];
    options.into_iter().find(|(_, is_inapplicable)| *is_inapplicable).map(|(parameter, _)| parameter)
}
