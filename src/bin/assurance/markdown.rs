//! Users' text in Markdown, where it must not become a link, an image, HTML or a table cell.

use assurance_core::text::escape_controls;

/// One line of `text` with every ASCII punctuation character that Markdown or GitHub interprets escaped.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in escape_controls(text).chars() {
        if r"\`*_[]()<>!&|~#$@:".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A fenced code block whose fence is longer than any run of backticks in `text`.
pub fn format_code_block(text: &str) -> String {
    const MIN_FENCE_LENGTH: usize = 3;
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(MIN_FENCE_LENGTH.max(longest_run + 1));
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}
