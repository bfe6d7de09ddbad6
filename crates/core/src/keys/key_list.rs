//! Text files with one key on each line.

use super::trim_key;

/// Lines that are examined to distinguish a table from a list.
const SAMPLE_LINE_COUNT: usize = 20;
/// The last words of common column names.
const HEADER_WORDS: [&str; 8] = ["id", "key", "name", "path", "file", "filename", "code", "number"];

/// Returns each line that is neither blank nor a comment. `# 12` is a comment, and `#12` is a key. The lines are not
/// trimmed, because outer whitespace can distinguish two file names.
pub fn split_key_lines(text: &str) -> Vec<&str> {
    iterate_lines(text).filter(|line| !is_comment(line)).collect()
}

pub fn count_comment_lines(text: &str) -> usize {
    if text.contains('#') { iterate_lines(text).filter(|line| is_comment(line)).count() } else { 0 }
}

/// Whether the lines are delimited rows or have a header, so that reading each line as a key would be a guess.
pub fn resembles_table(text: &str, extension: &str) -> bool {
    let sample: Vec<_> =
        iterate_lines(text).filter_map(trim_key).filter(|line| !is_comment(line)).take(SAMPLE_LINE_COUNT).collect();
    let Some((first, rest)) = sample.split_first() else { return false };
    match extension.to_ascii_lowercase().as_str() {
        "txt" => false,
        "csv" | "tsv" => sample.iter().any(|line| line.contains([',', ';', '\t', '|', '"'])) || is_header(first, rest),
        _ => !rest.is_empty() && [',', ';', '\t'].into_iter().any(|delimiter| is_delimited_by(delimiter, first, rest)),
    }
}

/// Whether text that starts with a bracket is JSON. A list of paths can start with `[slug].tsx`, and a list of GUIDs
/// with a brace.
pub fn starts_like_json(text: &str) -> bool {
    let text = text.trim_start();
    if let Some(members) = text.strip_prefix('{') {
        return members.trim_start().starts_with(['"', '}']);
    }
    let Some(elements) = text.strip_prefix('[').map(str::trim_start) else { return false };
    if elements.is_empty() || elements.starts_with(['"', '{', '[']) {
        return true;
    }
    // The first line of an array of numbers holds nothing else, unlike `[2024] report.pdf`.
    let first_line = elements.lines().next().unwrap_or_default();
    first_line.chars().all(|character| character.is_ascii_digit() || " \t,.-]".contains(character))
}

/// Yields the lines that are not blank. A line ends at CR or LF.
fn iterate_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]).filter(|line| trim_key(line).is_some())
}

fn is_comment(line: &str) -> bool {
    trim_key(line).is_some_and(|line| line == "#" || line.starts_with("# "))
}

fn is_delimited_by(delimiter: char, first: &str, rest: &[&str]) -> bool {
    let count = first.matches(delimiter).count();
    count > 0 && rest.iter().all(|line| line.matches(delimiter).count() == count)
}

/// A header ends in one of [`HEADER_WORDS`], or lacks a class of characters that every line below it has.
fn is_header(first: &str, rest: &[&str]) -> bool {
    let last_word = first.rsplit(['_', ' ']).next().unwrap_or(first).to_lowercase();
    if HEADER_WORDS.contains(&last_word.as_str()) {
        return true;
    }
    let classes: [fn(char) -> bool; 2] = [|c| c.is_ascii_digit(), |c| matches!(c, '@' | '.' | '/')];
    !rest.is_empty()
        && classes.iter().any(|&class| !first.contains(class) && rest.iter().all(|line| line.contains(class)))
}
