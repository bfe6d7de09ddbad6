//! A unified diff inside an output. Unlike a diff file, it may start, stop and resume at any line, so a diff parser
//! would reject it.

use std::borrow::Cow;
use std::ops::Range;

use super::{Block, normalize_line};
use crate::transcript::truncation::has_inline_marker;

/// The context and added lines of one hunk, or of the part of one that the output holds.
pub struct HunkBlock<'a> {
    pub file: DiffFile<'a>,
    pub block: Block<'a>,
    /// Present if the output stops before the end that the hunk's header states.
    pub remainder: Option<HunkRemainder>,
}

#[derive(Clone, PartialEq)]
pub enum DiffFile<'a> {
    /// The path in the `+++` header, with its prefix.
    Named(Cow<'a, str>),
    /// The header is on an earlier page, or was truncated away.
    Unknown,
    /// Lines here belong to no file that exists after the change.
    None,
}

#[derive(Clone)]
pub struct HunkRemainder {
    /// In the new file.
    pub line_numbers: Range<usize>,
    pub old_line_count: usize,
}

struct DiffScanner<'a> {
    hunks: Vec<HunkBlock<'a>>,
    file: DiffFile<'a>,
    block: Option<Block<'a>>,
    /// What the current hunk's header still announces.
    remainder: Option<HunkRemainder>,
    /// Whether the output is known to hold all of the current hunk.
    is_hunk_complete: bool,
}

/// If `may_start_in_hunk`, lines before the first header are taken for the rest of a hunk.
pub fn split_hunk_blocks<'a>(lines: &[&'a str], may_start_in_hunk: bool) -> Vec<HunkBlock<'a>> {
    let file = if may_start_in_hunk { DiffFile::Unknown } else { DiffFile::None };
    let mut scanner = DiffScanner { hunks: Vec::new(), file, block: None, remainder: None, is_hunk_complete: false };
    for index in 0..lines.len() {
        scanner.scan_line(lines, index);
    }
    scanner.end_block();
    scanner.hunks
}

pub fn has_hunk_header(output: &str) -> bool {
    memchr::memmem::find(output.as_bytes(), b"@@ -").is_some()
}

/// The paths that a header may mean: without git's prefix, such as `b/`, if it has one.
pub fn strip_path_prefix(path: &str) -> &str {
    ["b/", "w/", "i/", "2/"].iter().find_map(|prefix| path.strip_prefix(prefix)).unwrap_or(path)
}

impl<'a> DiffScanner<'a> {
    fn scan_line(&mut self, lines: &[&'a str], index: usize) {
        let (line, previous_line) = (lines[index], lines[..index].last().copied().unwrap_or_default());
        if let Some(path) =
            line.strip_prefix("+++ ").filter(|_| self.remainder.is_none() || previous_line.starts_with("--- "))
        {
            self.end_block();
            self.file = parse_header_path(path);
        } else if let Some(remainder) = parse_hunk_header(line) {
            self.end_block();
            self.block = Some(Block::new(Some(remainder.line_numbers.start), index + 1));
            self.remainder = Some(remainder);
        } else if has_inline_marker(line) && !self.check_hunk_complete(&lines[index..]) {
            self.end_block();
            self.file = DiffFile::Unknown;
        } else if line.starts_with("diff ") {
            self.end_block();
            self.file = DiffFile::None;
        } else {
            self.scan_hunk_line(index, line);
        }
    }

    fn scan_hunk_line(&mut self, index: usize, line: &'a str) {
        let Some((is_old, is_new, text)) = parse_hunk_line(line) else { return self.end_block() };
        if is_new {
            self.block.get_or_insert_with(|| Block::new(None, index)).lines.push(normalize_line(text));
        }
        let Some(remainder) = &mut self.remainder else { return };
        remainder.consume_line(is_old, is_new);
        if remainder.is_empty() {
            self.remainder = None;
            self.end_block();
        }
    }

    /// In a hunk that has as many lines as its header states, a truncation marker is the file's own text.
    fn check_hunk_complete(&mut self, remaining_lines: &[&str]) -> bool {
        if !self.is_hunk_complete {
            self.is_hunk_complete =
                self.remainder.clone().is_some_and(|remainder| remainder.matches_remaining_lines(remaining_lines));
        }
        self.is_hunk_complete
    }

    fn end_block(&mut self) {
        self.is_hunk_complete = false;
        let remainder = self.remainder.take();
        if let Some(block) = self.block.take()
            && self.file != DiffFile::None
        {
            self.hunks.push(HunkBlock { file: self.file.clone(), block, remainder });
        }
    }
}

/// Whether a line of a hunk is in the old file and in the new one, and its text.
fn parse_hunk_line(line: &str) -> Option<(bool, bool, &str)> {
    // A client that trims trailing whitespace leaves nothing of an empty context line.
    let (prefix, text) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1)? };
    match prefix {
        " " => Some((true, true, text)),
        "+" => Some((false, true, text)),
        "-" => Some((true, false, text)),
        // `\ No newline at end of file`
        "\\" => Some((false, false, text)),
        _ => None,
    }
}

impl HunkRemainder {
    fn consume_line(&mut self, is_old: bool, is_new: bool) {
        self.old_line_count = self.old_line_count.saturating_sub(usize::from(is_old));
        self.line_numbers.start += usize::from(is_new);
    }

    fn is_empty(&self) -> bool {
        self.old_line_count == 0 && self.line_numbers.is_empty()
    }

    /// Whether `lines` start with exactly the lines that remain.
    fn matches_remaining_lines(mut self, lines: &[&str]) -> bool {
        for (index, line) in lines.iter().enumerate() {
            let Some((is_old, is_new, _)) = parse_hunk_line(line) else { return false };
            self.consume_line(is_old, is_new);
            if self.is_empty() {
                return !lines.get(index + 1).is_some_and(|next| next.starts_with([' ', '+']));
            }
        }
        false
    }
}

/// Parses `@@ -7,3 +7,4 @@`.
fn parse_hunk_header(line: &str) -> Option<HunkRemainder> {
    let (ranges, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old_range, new_range) = ranges.split_once(" +")?;
    Some(HunkRemainder { line_numbers: parse_range(new_range)?, old_line_count: parse_range(old_range)?.len() })
}

fn parse_range(range: &str) -> Option<Range<usize>> {
    let (start, count) = range.split_once(',').unwrap_or((range, "1"));
    let (start, count) = (start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize);
    Some(start..start + count)
}

fn parse_header_path(text: &str) -> DiffFile<'_> {
    // A timestamp may follow a tab.
    let path = text.split('\t').next().unwrap_or_default().trim_end();
    match path.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')) {
        Some(quoted) => DiffFile::Named(unescape_path(quoted).into()),
        None if path == "/dev/null" => DiffFile::None,
        None => DiffFile::Named(path.into()),
    }
}

/// Decodes git's C-style escapes, such as `caf\303\251`.
fn unescape_path(quoted: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    while let [first, tail @ ..] = rest {
        let (byte, tail) = match (first, tail) {
            (b'\\', [high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', tail @ ..]) => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), tail)
            }
            (b'\\', [b't', tail @ ..]) => (b'\t', tail),
            (b'\\', [b'n', tail @ ..]) => (b'\n', tail),
            (b'\\', [escaped, tail @ ..]) => (*escaped, tail),
            _ => (*first, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
