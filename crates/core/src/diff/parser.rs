//! Parses a unified diff, in git's format or that of `diff -u`.
//!
//! `diffy` parses the headers and hunks. Like `patch`, it skips text that it does not recognize, so this module also
//! verifies that no change was skipped.

use std::collections::BTreeMap;

use diffy::Line;
use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet, PatchSetParseError};

use super::file_change::{Hunk, iter_new_lines};
use super::{ExcludedFile, ExclusionReason, FileChange, is_lock_file};

const GIT_HEADER: &str = "diff --git ";
/// Header lines that explain a section without an `index` line or hunks.
const HEADERS_WITHOUT_HUNKS: [&str; 4] = ["rename to ", "copy to ", "new mode ", "new file mode "];
const SYMBOLIC_LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// The shortest abbreviations of the null id, and of the empty blob in SHA-1 and SHA-256.
const EMPTY_OBJECT_ID_PREFIXES: [&str; 3] = ["0000", "e69d", "473a"];

/// The files of a diff, each once and in the order of their paths.
#[derive(Debug, Default)]
pub struct Diff {
    pub changes: Vec<FileChange>,
    pub excluded: Vec<ExcludedFile>,
}

/// Why the changed lines cannot be derived from a diff. No variant holds text of the diff.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DiffError {
    #[error("has no file headers: expected the output of `git diff --no-color` or `diff -u`")]
    NotUnifiedDiff,
    #[error("is truncated or corrupt in the section that starts at line {line_number}")]
    InvalidSection { line_number: usize },
    #[error("is a combined diff of a merge (line {line_number}): compare with one base commit")]
    CombinedDiff { line_number: usize },
    #[error("names a file without its contents (line {line_number}): use `diff -N`")]
    OmittedFile { line_number: usize },
}

/// A `diff --git` header with all text up to the next one, or the text before the first.
struct Section<'a> {
    text: &'a str,
    line_number: usize,
}

struct DiffBuilder<F> {
    hunks_by_path: BTreeMap<String, Vec<Hunk>>,
    excluded: BTreeMap<String, ExclusionReason>,
    file_exists: F,
}

/// Parses `text`, whose lines may end in LF or CRLF. A blank `text` is a diff of no files.
///
/// `diff -u` does not say whether a path has a prefix such as `new/`, or whether a file without lines was deleted.
/// `file_exists` decides both.
///
/// # Errors
/// [`DiffError`] if any part of `text` may hold a change that was not parsed.
///
/// ```
/// use assurance_core::diff::parse_diff;
///
/// let diff = parse_diff("--- a.rs.orig\n+++ a.rs\n@@ -1 +1,2 @@\n one\n+two\n", |_| true)?;
/// assert_eq!(diff.changes[0].path, "a.rs");
/// assert!(diff.changes[0].get_required_lines("one\ntwo\n")?.contains(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse_diff(text: &str, file_exists: impl Fn(&str) -> bool) -> Result<Diff, DiffError> {
    let mut builder = DiffBuilder { hunks_by_path: BTreeMap::new(), excluded: BTreeMap::new(), file_exists };
    // `diffy` rejects a CRLF after an empty context line, and a last line without a line ending.
    let text = text.lines().flat_map(|line| [line, "\n"]).collect::<String>();
    for section in split_sections(&text)? {
        if section.text.starts_with(GIT_HEADER) {
            builder.add_git_section(&section)?;
        } else {
            builder.add_plain_section(&section)?;
        }
    }
    let diff = builder.build();
    if diff.changes.is_empty() && diff.excluded.is_empty() && !text.trim().is_empty() {
        return Err(DiffError::NotUnifiedDiff);
    }
    Ok(diff)
}

/// Every line of a hunk starts with a space, `+`, `-` or `\`, so a file's text is never taken for a header.
fn split_sections(text: &str) -> Result<Vec<Section<'_>>, DiffError> {
    let mut sections = Vec::new();
    let (mut section_start, mut section_line_number, mut offset) = (0, 1, 0);
    for (line, line_number) in text.split_inclusive('\n').zip(1..) {
        if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            return Err(DiffError::CombinedDiff { line_number });
        }
        if line.starts_with(GIT_HEADER) {
            sections.push(Section { text: &text[section_start..offset], line_number: section_line_number });
            (section_start, section_line_number) = (offset, line_number);
        }
        offset += line.len();
    }
    sections.push(Section { text: &text[section_start..], line_number: section_line_number });
    Ok(sections)
}

impl<F: Fn(&str) -> bool> DiffBuilder<F> {
    fn add_git_section(&mut self, section: &Section) -> Result<(), DiffError> {
        for patch in section.parse_patches(ParseOptions::gitdiff())? {
            let operation = patch.operation();
            let is_moved = operation.is_rename() || operation.is_copy();
            let path = get_path(operation);
            let path = if is_moved || !section.has_path_prefixes() { &path } else { strip_first_component(&path) };
            let needs_hunks = !operation.is_delete() && !patch.patch().is_binary() && section.announces_hunks();
            if needs_hunks && get_hunks(&patch).is_empty() {
                return Err(section.to_error());
            }
            match section.find_special_file_type().filter(|_| !operation.is_delete()) {
                Some(reason) => self.exclude_file(path, reason),
                None => self.add_patch(path, &patch),
            }
        }
        Ok(())
    }

    fn add_plain_section(&mut self, section: &Section) -> Result<(), DiffError> {
        for (line, line_number) in section.text.lines().zip(section.line_number..) {
            if line.starts_with("Only in ") && line.contains(": ") {
                return Err(DiffError::OmittedFile { line_number });
            }
            if let Some(path) = parse_binary_notice(line) {
                let path = self.resolve_plain_path(path);
                self.exclude_file(path, ExclusionReason::Binary);
            }
        }
        // Without a hunk, this is the commit message before a git diff.
        if !section.text.lines().any(is_hunk_header) {
            return Ok(());
        }
        for patch in section.parse_patches(ParseOptions::unidiff())? {
            let path = get_path(patch.operation());
            let path = self.resolve_plain_path(&path);
            let hunks = get_hunks(&patch);
            match hunks {
                [] => return Err(section.to_error()),
                [hunk] if hunk.new_range().is_empty() && !(self.file_exists)(path) => {
                    self.exclude_file(path, ExclusionReason::Deleted);
                }
                _ => self.add_patch(path, &patch),
            }
        }
        Ok(())
    }

    fn resolve_plain_path<'p>(&self, path: &'p str) -> &'p str {
        if (self.file_exists)(path) { path } else { strip_first_component(path) }
    }

    fn add_patch(&mut self, path: &str, patch: &FilePatch<[u8]>) {
        if let Some(reason) = find_exclusion_reason(path, patch) {
            return self.exclude_file(path, reason);
        }
        let hunks = get_hunks(patch).iter().map(|hunk| Hunk::new(hunk, patch.operation().is_create()));
        self.hunks_by_path.entry(path.to_owned()).or_default().extend(hunks);
    }

    fn exclude_file(&mut self, path: &str, reason: ExclusionReason) {
        self.excluded.insert(path.to_owned(), reason);
    }

    fn build(mut self) -> Diff {
        // Git shows a link that became a file as a deletion and a creation of one path.
        self.excluded.retain(|path, _| !self.hunks_by_path.contains_key(path));
        let excluded = self.excluded.into_iter().map(|(path, reason)| ExcludedFile { path, reason }).collect();
        let changes = self.hunks_by_path.into_iter().map(|(path, hunks)| FileChange { path, hunks }).collect();
        Diff { changes, excluded }
    }
}

impl<'a> Section<'a> {
    fn parse_patches(&self, options: ParseOptions) -> Result<Vec<FilePatch<'a, [u8]>>, DiffError> {
        // As bytes, since a quoted path need not be UTF-8.
        let patches: Result<Vec<_>, PatchSetParseError> =
            PatchSet::parse_bytes(self.text.as_bytes(), options).collect();
        match patches {
            Ok(patches) if self.is_fully_parsed(&patches) => Ok(patches),
            _ => Err(self.to_error()),
        }
    }

    /// Whether `patches` account for every hunk header and added line, up to the signature of an emailed patch.
    fn is_fully_parsed(&self, patches: &[FilePatch<[u8]>]) -> bool {
        let hunks = || patches.iter().flat_map(get_hunks);
        let added_line_count =
            hunks().flat_map(diffy::Hunk::lines).filter(|line| matches!(line, Line::Insert(_))).count();
        let file_header_count = patches.iter().filter(|patch| !get_hunks(patch).is_empty()).count();
        let lines = self.text.lines().take_while(|line| !line.starts_with("From "));
        let plus_line_count = lines.filter(|line| line.starts_with('+')).count();
        self.text.lines().filter(|line| is_hunk_header(line)).count() == hunks().count()
            && plus_line_count <= added_line_count + file_header_count
    }

    /// `git diff --no-prefix` writes the same path twice.
    fn has_path_prefixes(&self) -> bool {
        let paths = self.text.lines().next().unwrap_or_default().trim_start_matches(GIT_HEADER);
        let halves = paths.split_at_checked(paths.len() / 2);
        halves.is_none_or(|(old_path, new_path)| new_path.strip_prefix(' ') != Some(old_path))
    }

    /// Whether the header implies changed contents. Without hunks, such a section was truncated.
    fn announces_hunks(&self) -> bool {
        if let Some(object_ids) = self.find_header("index ") {
            return !object_ids.split("..").all(is_empty_object);
        }
        let is_explained = HEADERS_WITHOUT_HUNKS.iter().any(|key| self.find_header(key).is_some());
        !is_explained || self.find_header("similarity index ").is_some_and(|similarity| similarity != "100%")
    }

    /// `diffy` does not return the mode on an `index` line, which is where git puts a mode that is unchanged.
    fn find_special_file_type(&self) -> Option<ExclusionReason> {
        let header = ["new mode ", "new file mode ", "index "].iter().find_map(|key| self.find_header(key))?;
        match header.rsplit(' ').next()? {
            SYMBOLIC_LINK_MODE => Some(ExclusionReason::SymbolicLink),
            SUBMODULE_MODE => Some(ExclusionReason::Submodule),
            _ => None,
        }
    }

    /// Returns the rest of the header line that starts with `key`.
    fn find_header(&self, key: &str) -> Option<&'a str> {
        let mut header_lines = self.text.lines().take_while(|line| !line.is_empty() && !is_hunk_header(line));
        header_lines.find_map(|line| line.strip_prefix(key))
    }

    fn to_error(&self) -> DiffError {
        DiffError::InvalidSection { line_number: self.line_number }
    }
}

fn find_exclusion_reason(path: &str, patch: &FilePatch<[u8]>) -> Option<ExclusionReason> {
    if patch.operation().is_delete() {
        Some(ExclusionReason::Deleted)
    } else if patch.patch().is_binary() || is_lfs_pointer(get_hunks(patch)) {
        Some(ExclusionReason::Binary)
    } else if is_lock_file(path) {
        Some(ExclusionReason::LockFile)
    } else if get_hunks(patch).is_empty() {
        Some(ExclusionReason::NoChangedLines)
    } else {
        None
    }
}

/// Git LFS diffs a pointer of three lines, while the work tree holds the file itself.
fn is_lfs_pointer(hunks: &[diffy::Hunk<[u8]>]) -> bool {
    let [hunk] = hunks else { return false };
    let pointer_keys: [&[u8]; 3] = [b"version https://git-lfs.", b"oid sha256:", b"size "];
    hunk.new_range().len() == pointer_keys.len()
        && iter_new_lines(hunk).zip(pointer_keys).all(|(line, key)| line.starts_with(key))
}

fn is_empty_object(object_id: &str) -> bool {
    EMPTY_OBJECT_ID_PREFIXES.iter().any(|prefix| object_id.starts_with(prefix))
}

fn get_hunks<'a>(patch: &'a FilePatch<[u8]>) -> &'a [diffy::Hunk<'a, [u8]>] {
    patch.patch().as_text().map_or(&[], |text_patch| text_patch.hunks())
}

/// Returns the path after the change, or that of a deleted file.
fn get_path(operation: &FileOperation<[u8]>) -> String {
    let (FileOperation::Delete(path)
    | FileOperation::Create(path)
    | FileOperation::Modify { modified: path, .. }
    | FileOperation::Rename { to: path, .. }
    | FileOperation::Copy { to: path, .. }) = operation;
    String::from_utf8_lossy(path).into_owned()
}

fn strip_first_component(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

/// Returns the new path of `Binary files OLD and NEW differ`.
fn parse_binary_notice(line: &str) -> Option<&str> {
    let (_, new_path) = line.strip_prefix("Binary files ")?.strip_suffix(" differ")?.rsplit_once(" and ")?;
    Some(new_path)
}

fn is_hunk_header(line: &str) -> bool {
    line.starts_with("@@ -")
}
