//! Lines with their numbers, as read tools, `cat -n`, `nl` and `grep -n` print them.

use super::{Block, normalize_line};

/// What follows the number. Where one is a prefix of another, the longer comes first.
const SEPARATORS: [&str; 8] = ["\t", "→", ":", "-", ". ", " | ", " |", "|"];
/// No file has a line number of more digits.
const MAX_NUMBER_DIGITS: usize = 10;

/// The number and the text of `  12→text`, `12<tab>text`, `12:text`, `12-text`, `12. text`, `L12: text` or `12 | text`.
pub fn parse_numbered_line(line: &str) -> Option<(usize, &str)> {
    let line = line.strip_prefix('L').unwrap_or(line).trim_start_matches(' ');
    let digit_count = line.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, rest) = line.split_at(digit_count);
    if !(1..=MAX_NUMBER_DIGITS).contains(&digit_count) {
        return None;
    }
    // A client that trims an empty line may trim its separator too.
    let text = if matches!(rest, "" | ".") {
        ""
    } else {
        SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator))?
    };
    Some((digits.parse().ok()?, text))
}

/// One block for each sequence of consecutively numbered lines.
pub fn split_numbered_blocks<'a>(lines: &[&'a str]) -> Vec<Block<'a>> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut next_number = None;
    for (index, line) in lines.iter().enumerate() {
        let Some((number, text)) = parse_numbered_line(line) else {
            match blocks.last_mut() {
                // By default `nl` prints an empty line as spaces, and does not count it.
                Some(block) if next_number.is_some() && !line.is_empty() && line.trim().is_empty() => {
                    block.lines.push("")
                }
                _ => next_number = None,
            }
            continue;
        };
        if next_number != Some(number) {
            // For `offset: 0`, Claude Code numbers the first line 0.
            blocks.push(Block::new(Some(number.max(1)), index));
        }
        if let Some(block) = blocks.last_mut() {
            block.lines.push(normalize_line(text));
        }
        next_number = Some(number + 1);
    }
    blocks
}

/// `block` for the separator `": "`, which cannot be told from `":"` before an indented line.
pub fn remove_separator_space<'a>(block: &Block<'a>) -> Option<Block<'a>> {
    let lines = block.lines.iter().map(|line| if line.is_empty() { Some(*line) } else { line.strip_prefix(' ') });
    Some(Block { lines: lines.collect::<Option<_>>()?, ..*block })
}

pub fn has_colon_separator(line: &str) -> bool {
    parse_numbered_line(line).is_some_and(|(_, text)| line[..line.len() - text.len()].ends_with(':'))
}
