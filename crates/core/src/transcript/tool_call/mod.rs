//! What a call may have printed and written, from its input alone. This only selects the files to compare: the text
//! of the output decides which lines count.

mod arguments;
mod patch;
mod programs;
mod script;
mod shell;
mod shell_syntax;

use serde_json::Value;

use crate::interval::{Interval, IntervalSet};

/// Directories of one call that are kept. Each path in its output is tried in each of them.
const MAX_DIRECTORIES: usize = 8;
/// Literal parts of one search pattern that are kept.
const MAX_SEARCH_TERMS: usize = 64;
/// A longer string is not a path. This is `PATH_MAX` on Linux.
const MAX_PATH_BYTES: usize = 4_096;

#[derive(Clone, Debug, Default)]
pub struct ToolCall {
    pub output: OutputSources,
    pub writes: Vec<FileWrite>,
    /// Whether a command edits, stages or commits files in a way that `writes` cannot describe.
    pub modifies_repository: bool,
    /// What a script that writes files may name as one. The text that it writes is unknown.
    pub edited_paths: Vec<String>,
    /// Files to which a shell command redirected its output.
    pub redirections: Vec<(String, OutputSources)>,
    /// Ids of running commands whose further output this call fetches.
    pub continued_ids: Vec<String>,
}

/// Where the text of an output may come from.
#[derive(Clone, Debug, Default)]
pub struct OutputSources {
    pub files: Vec<FileSource>,
    /// Whether a file is printed whose path is unknown, as after `cd "$scratch"`.
    pub has_unknown_file: bool,
    /// The directories from which the paths inside the output, in search results and diffs, are resolved.
    pub directories: Vec<String>,
    pub is_search: bool,
    /// Whether the output may be a page of a diff, with no header.
    pub is_diff: bool,
    /// Whether this is another call's output, read back. It may then have a second column of line numbers.
    pub is_saved_output: bool,
}

#[derive(Clone, Debug)]
pub struct FileSource {
    /// A path or a glob: absolute, or relative to the checked directory if the log states no working directory.
    pub path: String,
    pub selection: Selection,
    /// False for an argument that may be anything else, such as a directory, a revision or a pattern.
    pub is_known_file: bool,
}

/// The lines of a file that a call asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    Lines(IntervalSet),
    LastLines(u64),
    /// `terms` are the literal parts of the pattern, in lower case.
    Search {
        terms: Vec<String>,
        is_numbered: bool,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub struct FileWrite {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// The file's whole text.
    Create(String),
    Replace {
        old_text: String,
        new_text: String,
        replaces_all: bool,
    },
}

/// What relative paths in a call are resolved against.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub working_directory: &'a str,
    pub home_directory: Option<&'a str>,
}

impl ToolCall {
    pub fn from_input(tool: &str, input: &Value, environment: Environment) -> Self {
        let mut call = Self::default();
        arguments::interpret_input(tool, input, environment, &mut call);
        call
    }

    /// Whether the call is to an edit tool, whose only file is the one that it writes.
    pub fn is_edit(&self) -> bool {
        matches!((&self.output.files[..], self.writes.first()), ([file], Some(write)) if file.path == write.path && file.selection == Selection::Unknown)
    }

    /// Stands for the call that an attachment lacks.
    pub fn from_attachment(path: &str, environment: Environment) -> Self {
        let mut call = Self::default();
        call.output.add_file(environment.resolve_path(path), Selection::Unknown, true);
        call
    }
}

impl OutputSources {
    pub fn merge(&mut self, other: &Self) {
        self.files.extend_from_slice(&other.files);
        self.has_unknown_file |= other.has_unknown_file;
        self.is_search |= other.is_search;
        self.is_diff |= other.is_diff;
        self.is_saved_output |= other.is_saved_output;
        for directory in &other.directories {
            self.add_directory(directory);
        }
    }

    fn add_file(&mut self, path: String, selection: Selection, is_known_file: bool) {
        if path.len() <= MAX_PATH_BYTES {
            self.is_diff |= path.ends_with(".diff") || path.ends_with(".patch");
            self.files.push(FileSource { path, selection, is_known_file });
        }
    }

    fn add_directory(&mut self, directory: &str) {
        if self.directories.len() < MAX_DIRECTORIES && !self.directories.iter().any(|known| known == directory) {
            self.directories.push(directory.to_owned());
        }
    }
}

impl Selection {
    pub fn from_range(first: i64, last: i64) -> Self {
        Self::Lines(IntervalSet::from_iter([Interval::new(first, last)]))
    }

    pub fn whole_file() -> Self {
        Self::from_range(1, i64::MAX)
    }

    /// The numbers of the selected lines in a file of `line_count` lines. Empty if they are not known.
    pub fn to_line_numbers(&self, line_count: usize) -> IntervalSet {
        let file = Interval::new(1, line_count as i64);
        match self {
            Self::Lines(lines) => lines.intervals().iter().map(|lines| lines.intersect(file)).collect(),
            Self::LastLines(count) => {
                let first = file.last.saturating_sub_unsigned(*count).saturating_add(1);
                IntervalSet::from_iter([file.intersect(Interval::new(first, file.last))])
            }
            Self::Search { .. } | Self::Unknown => IntervalSet::default(),
        }
    }

    pub fn is_search(&self) -> bool {
        matches!(self, Self::Search { .. })
    }

    pub fn is_numbered_search(&self) -> bool {
        matches!(self, Self::Search { is_numbered: true, .. })
    }

    /// Whether the selected lines are known to be consecutive.
    pub fn is_contiguous(&self) -> bool {
        matches!(self, Self::LastLines(_)) || matches!(self, Self::Lines(lines) if lines.intervals().len() == 1)
    }

    /// Whether this is a search, and one of `lines` contains one of its terms.
    pub fn matches_any_line(&self, lines: &[&str]) -> bool {
        let Self::Search { terms, .. } = self else { return false };
        lines.iter().map(|line| line.to_lowercase()).any(|line| terms.iter().any(|term| line.contains(term)))
    }

    /// The selection of a search for the regular expression `pattern`.
    fn from_pattern(pattern: &str, is_numbered: bool) -> Self {
        let mut literals = pattern.to_lowercase();
        for class in [r"\b", r"\d", r"\s", r"\w"] {
            literals = literals.replace(class, "|");
        }
        let parts = literals.split(|character| r"\|()[]{}*+?.^$".contains(character)).map(str::trim);
        let terms: Vec<String> =
            parts.filter(|part| !part.is_empty()).take(MAX_SEARCH_TERMS).map(str::to_owned).collect();
        if terms.is_empty() { Self::Unknown } else { Self::Search { terms, is_numbered } }
    }
}

impl Environment<'_> {
    fn resolve_path(&self, path: &str) -> String {
        match (path.strip_prefix("~/"), self.home_directory) {
            (Some(relative_path), Some(home_directory)) => join_path(home_directory, relative_path),
            _ => join_path(self.working_directory, path),
        }
    }
}

/// Joins paths of any operating system, because a log may come from another one.
pub fn join_path(directory: &str, path: &str) -> String {
    if is_absolute_path(path) { path.to_owned() } else { format!("{directory}/{path}") }
}

pub fn is_absolute_path(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with("file://") || matches!(path.get(1..3), Some(":\\" | ":/"))
}

pub fn get_file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
