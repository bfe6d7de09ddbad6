//! The present text of the expected files, and where a line occurs in them.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::transcript::output_layout::normalize_line;

/// A line with more occurrences cannot start a match. This bounds the work for each line of a log.
pub const MAX_OCCURRENCES: usize = 16;

/// The occurrences of each line, sorted. Built on first use, which a log of numbered reads never makes.
type LineIndex = OnceLock<Vec<Occurrence>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    hash: u64,
    file_index: u32,
    line_index: u32,
}

pub struct FileIndex<'a> {
    files: Vec<IndexedFile<'a>>,
    occurrences: LineIndex,
}

struct IndexedFile<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    occurrences: LineIndex,
}

impl Occurrence {
    pub fn file_index(self) -> usize {
        self.file_index as usize
    }

    pub fn line_index(self) -> usize {
        self.line_index as usize
    }
}

impl<'a> FileIndex<'a> {
    pub fn new(texts: &[&'a str]) -> Self {
        let index_file = |&text: &&'a str| IndexedFile {
            text,
            lines: text.lines().map(normalize_line).collect(),
            occurrences: LineIndex::new(),
        };
        Self { files: texts.par_iter().map(index_file).collect(), occurrences: LineIndex::new() }
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn get_text(&self, file_index: usize) -> &'a str {
        self.files[file_index].text
    }

    /// Normalized by [`normalize_line`].
    pub fn get_lines(&self, file_index: usize) -> &[&'a str] {
        &self.files[file_index].lines
    }

    /// Occurrences of lines with the hash of `line`, in order. The caller compares the text.
    pub fn find_in_file(&self, file_index: usize, line: &str) -> &[Occurrence] {
        find_occurrences(
            self.files[file_index].occurrences.get_or_init(|| self.build_index(file_index..file_index + 1)),
            line,
        )
    }

    /// As [`Self::find_in_file`], in the order of the files.
    pub fn find_in_all_files(&self, line: &str) -> &[Occurrence] {
        find_occurrences(self.occurrences.get_or_init(|| self.build_index(0..self.files.len())), line)
    }

    /// Not parallel: a thread that waited for a parallel sort could steal a task that needs the same index.
    fn build_index(&self, file_indices: std::ops::Range<usize>) -> Vec<Occurrence> {
        let mut occurrences = Vec::new();
        for file_index in file_indices {
            let lines = self.files[file_index].lines.iter().zip(0..).filter(|(line, _)| !line.is_empty());
            let file_index = file_index as u32;
            occurrences.extend(lines.map(|(line, line_index)| Occurrence {
                hash: hash_line(line),
                file_index,
                line_index,
            }));
        }
        occurrences.sort_unstable();
        occurrences
    }
}

pub fn hash_line(line: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(line)
}

fn find_occurrences<'a>(index: &'a [Occurrence], line: &str) -> &'a [Occurrence] {
    let hash = hash_line(line);
    let rest = &index[index.partition_point(|occurrence| occurrence.hash < hash)..];
    // Most lines occur once or never, which a second binary search would take long to find.
    let nearby_count = rest.iter().take(MAX_OCCURRENCES).take_while(|occurrence| occurrence.hash == hash).count();
    if nearby_count < MAX_OCCURRENCES {
        return &rest[..nearby_count];
    }
    &rest[..rest.partition_point(|occurrence| occurrence.hash == hash)]
}
