//! Search results that name their own file: `src/a.rs:12:text`, `src/a.rs-13-text` and `src/a.rs:text`. Gemini CLI
//! prints `File: src/a.rs` and then `L12: text`.

use super::numbered::parse_numbered_line;
use super::{Block, normalize_line};

/// Colons and hyphens of one line that are tried as the end of its path.
const MAX_SEPARATOR_ATTEMPTS: usize = 16;

struct SearchResult<'a> {
    file_index: usize,
    number: Option<usize>,
    text: &'a str,
}

/// Blocks with the index of their file. `find_file` gives the index for a path, if the file is expected.
pub fn split_search_blocks<'a>(
    lines: &[&'a str],
    mut find_file: impl FnMut(&'a str) -> Option<usize>,
) -> Vec<(usize, Block<'a>)> {
    let mut blocks: Vec<(usize, Block)> = Vec::new();
    let mut heading_file = None;
    for (index, line) in lines.iter().enumerate() {
        if let Some(path) = line.strip_prefix("File: ") {
            heading_file = find_file(path);
        }
        let result = heading_file.and_then(|file_index| parse_result_under_heading(line, file_index));
        let Some(result) = result.or_else(|| parse_result(line, &mut find_file)) else { continue };
        let continues_block = blocks.last().is_some_and(|(file_index, block)| {
            *file_index == result.file_index
                && block.get_next_number() == result.number
                && block.output_index + block.lines.len() == index
        });
        if !continues_block {
            blocks.push((result.file_index, Block::new(result.number, index)));
        }
        if let Some((_, block)) = blocks.last_mut() {
            block.lines.push(normalize_line(result.text));
        }
    }
    blocks
}

fn parse_result<'a>(line: &'a str, find_file: &mut impl FnMut(&'a str) -> Option<usize>) -> Option<SearchResult<'a>> {
    if line.starts_with([' ', '\t']) {
        return None;
    }
    let mut offsets = memchr::memchr2_iter(b':', b'-', line.as_bytes()).take(MAX_SEPARATOR_ATTEMPTS);
    offsets.find_map(|offset| {
        let (file_index, rest) = (find_file(&line[..offset])?, &line[offset + 1..]);
        let separator = &line[offset..=offset];
        let is_numbered = rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with(separator);
        Some(match parse_numbered_line(rest).filter(|_| is_numbered) {
            Some((number, text)) => SearchResult { file_index, number: Some(number), text },
            None => SearchResult { file_index, number: None, text: rest },
        })
    })
}

fn parse_result_under_heading(line: &str, file_index: usize) -> Option<SearchResult<'_>> {
    let (number, text) = parse_numbered_line(line)?;
    Some(SearchResult { file_index, number: Some(number), text: text.strip_prefix(' ').unwrap_or(text) })
}
