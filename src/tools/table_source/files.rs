//! The files that `source` or `source_glob` selects.

use assurance_core::keys::globs::GlobSet;
use assurance_core::text::truncate_text;
use assurance_formats::source::Reader;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::{Directory, OpenError, OpenFile};
use crate::tools::key_source::build_path_normalizer;
use crate::tools::{Context, ToolError};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct SourceInput {
    /// One file.
    #[schemars(example = &"sales.csv", extend("x-placeholder" = "FILE"))]
    pub source: Option<String>,
    /// Or globs, read as one table.
    #[schemars(example = ["sales/*.csv"])]
    #[serde(default)]
    pub source_glob: Vec<String>,
}

pub struct SourceFiles {
    /// Sorted.
    pub paths: Vec<String>,
    /// Why `paths` may be incomplete. Each one prevents an all-clear.
    pub problems: Vec<String>,
}

impl SourceInput {
    /// # Errors
    /// Fails unless exactly one of `source` and `source_glob` is given, or if a glob is invalid.
    pub fn resolve(&self, directory: &Directory, context: &Context) -> Result<SourceFiles, ToolError> {
        match (&self.source, self.source_glob.is_empty()) {
            (Some(path), true) => Ok(SourceFiles { paths: vec![path.clone()], problems: Vec::new() }),
            (None, false) => expand_globs(&self.source_glob, directory, context),
            (Some(_), false) => Err(ToolError::conflicting_arguments("source", "source_glob")),
            (None, true) => Err(ToolError::missing_argument(&["source", "source_glob"])),
        }
    }
}

fn expand_globs(globs: &[String], directory: &Directory, context: &Context) -> Result<SourceFiles, ToolError> {
    let glob_set = GlobSet::new(globs, &build_path_normalizer(directory))
        .map_err(|error| ToolError::unusable_argument("source_glob", error))?;
    let expansion = directory.expand_globs(&glob_set, context.task)?;
    let mut problems = Vec::new();
    for (glob, &has_match) in globs.iter().zip(&expansion.has_match) {
        if !has_match && !glob.trim_start().starts_with('!') {
            problems.push(format!("no file matches {}", truncate_text(glob)));
        }
    }
    for (path, reason) in &expansion.listing.unlisted_directories {
        problems.push(format!("the directory {} could not be listed ({reason})", truncate_text(path)));
    }
    problems.extend(expansion.problem.map(|problem| problem.to_string()));
    let mut paths: Vec<_> = expansion.listing.entries.into_iter().map(|entry| entry.path).collect();
    paths.sort_unstable();
    if paths.is_empty() && problems.is_empty() {
        problems.push("the globs match no file".into());
    }
    Ok(SourceFiles { paths, problems })
}

/// Opens `path`, passes it to `read`, and then confirms that the file did not change meanwhile.
///
/// # Errors
/// The file cannot be opened, or it changed.
pub fn read_file<T>(
    directory: &Directory,
    path: &str,
    context: &Context,
    read: impl FnOnce(Reader) -> T,
) -> Result<T, OpenError> {
    read_open_file(&directory.open(path)?, context, read)
}

/// Like [`read_file`], for a file that is already open. A pipe can be opened only once.
///
/// # Errors
/// The file changed.
pub fn read_open_file<T>(file: &OpenFile, context: &Context, read: impl FnOnce(Reader) -> T) -> Result<T, OpenError> {
    let result = read(file.reader(context.task));
    file.check_unchanged()?;
    Ok(result)
}
