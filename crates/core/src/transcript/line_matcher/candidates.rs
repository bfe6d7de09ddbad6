//! The expected files that a block of an output may come from.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::file_index::FileIndex;
use crate::interval::Interval;
use crate::keys::KeySet;
use crate::keys::globs::GlobSet;
use crate::transcript::tool_call::{OutputSources, Selection};

/// Globs of one call that are tried.
const MAX_GLOBS: usize = 16;
/// Up to this many files are searched one by one. More are searched through the index of all files.
const MAX_SEPARATE_FILES: usize = 8;
/// Selections of one file that are kept.
const MAX_SELECTIONS: usize = 32;

#[derive(Default)]
pub struct Candidates<'a> {
    /// In the order in which the call names them.
    named_files: Vec<usize>,
    selections: HashMap<usize, Vec<&'a Selection>>,
    globs: Vec<Glob<'a>>,
    accepts_any_file: bool,
    /// Whether the output may also hold the text of a file that is not expected.
    pub has_other_source: bool,
}

struct Glob<'a> {
    pattern: &'a str,
    selection: &'a Selection,
    expected: &'a KeySet<'a>,
    /// Compiled only when a line leads to a file.
    compiled: OnceCell<Option<GlobSet>>,
}

impl<'a> Candidates<'a> {
    pub fn from_sources(sources: &'a OutputSources, expected: &'a KeySet<'a>) -> Self {
        let mut candidates = Self { has_other_source: sources.has_unknown_file, ..Self::default() };
        for source in &sources.files {
            if let Some(file_index) = expected.position(&source.path) {
                candidates.add_file(file_index, &source.selection);
                continue;
            }
            if is_glob(&source.path) && candidates.globs.len() < MAX_GLOBS {
                let (pattern, selection) = (&source.path, &source.selection);
                candidates.globs.push(Glob { pattern, selection, expected, compiled: OnceCell::new() });
            }
            candidates.has_other_source |= source.is_known_file;
        }
        candidates
    }

    /// For a block that states its own file.
    pub fn from_file(file_index: usize) -> Self {
        Self { named_files: vec![file_index], ..Self::default() }
    }

    pub fn any_file() -> Self {
        Self { accepts_any_file: true, has_other_source: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.named_files.is_empty() && self.globs.is_empty() && !self.accepts_any_file
    }

    /// The file that the text comes from, if there is no alternative.
    pub fn get_only_file(&self) -> Option<usize> {
        match self.list_separate_files()? {
            &[file_index] if !self.has_other_source => Some(file_index),
            _ => None,
        }
    }

    /// All candidates, if they are few enough to be searched one by one.
    pub fn list_separate_files(&self) -> Option<&[usize]> {
        let is_few = self.globs.is_empty() && !self.accepts_any_file && self.named_files.len() <= MAX_SEPARATE_FILES;
        is_few.then_some(&self.named_files)
    }

    /// The first of the files that the call names.
    pub fn list_first_named_files(&self) -> &[usize] {
        &self.named_files[..self.named_files.len().min(MAX_SEPARATE_FILES)]
    }

    pub fn contains(&self, file_index: usize) -> bool {
        self.accepts_any_file || self.list_selections(file_index).next().is_some()
    }

    pub fn list_selections(&self, file_index: usize) -> impl Iterator<Item = &'a Selection> {
        let named = self.selections.get(&file_index).into_iter().flatten().copied();
        named.chain(self.globs.iter().filter(move |glob| glob.is_match(file_index)).map(|glob| glob.selection))
    }

    /// The line numbers that the call asked for.
    pub fn list_requested_ranges(&self, file_index: usize, index: &FileIndex) -> Vec<Interval> {
        let line_count = index.get_lines(file_index).len();
        let selections = self.list_selections(file_index).map(|selection| selection.to_line_numbers(line_count));
        selections.flat_map(|lines| lines.intervals().to_vec()).take(MAX_SELECTIONS).collect()
    }

    fn add_file(&mut self, file_index: usize, selection: &'a Selection) {
        let selections = self.selections.entry(file_index).or_default();
        if selections.is_empty() {
            self.named_files.push(file_index);
        }
        if selections.len() < MAX_SELECTIONS {
            selections.push(selection);
        }
    }
}

impl Glob<'_> {
    fn is_match(&self, file_index: usize) -> bool {
        let normalizer = self.expected.normalizer();
        let compiled = self.compiled.get_or_init(|| GlobSet::new(&[self.pattern], normalizer).ok());
        compiled.as_ref().is_some_and(|glob| glob.is_match(&normalizer.normalize(self.expected.keys()[file_index])))
    }
}

fn is_glob(path: &str) -> bool {
    let has_alternatives = path.split_once('{').is_some_and(|(_, rest)| rest.contains(',') && rest.contains('}'));
    has_alternatives || path.contains(['*', '?', '['])
}
