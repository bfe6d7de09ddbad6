//! Users' text inside our messages.

/// Separates the clauses of a summary.
pub const CLAUSE_SEPARATOR: &str = " — ";
/// Bytes of a key or name that a message quotes.
const MAX_QUOTED_BYTES: usize = 160;
/// Names that [`format_sample`] shows.
const SAMPLE_LENGTH: usize = 3;

/// Escapes the characters that would move a terminal's cursor, break the line or reorder it.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// A key or name for a message: escaped, and with its middle replaced by `…` if it is long.
pub fn truncate_text(text: &str) -> String {
    truncate_text_to(text, MAX_QUOTED_BYTES)
}

/// [`truncate_text`] with a limit of about `max_bytes`.
pub fn truncate_text_to(text: &str, max_bytes: usize) -> String {
    let text = escape_controls(text);
    if text.len() <= max_bytes {
        return text;
    }
    let head = &text[..text.floor_char_boundary(max_bytes / 2)];
    let tail = &text[text.floor_char_boundary(text.len() - max_bytes / 2)..];
    format!("{head}…{tail}")
}

/// Lists the first three of `total_count` names, and counts the rest.
///
/// ```
/// use assurance_core::text::format_sample;
///
/// assert_eq!(format_sample(["a", "b", "c", "d", "e"], 5), "a, b, c and 2 more");
/// ```
pub fn format_sample(names: impl IntoIterator<Item = impl AsRef<str>>, total_count: u64) -> String {
    let sample: Vec<String> = names.into_iter().take(SAMPLE_LENGTH).map(|name| truncate_text(name.as_ref())).collect();
    match total_count.saturating_sub(sample.len() as u64) {
        0 => sample.join(", "),
        remaining_count => format!("{} and {remaining_count} more", sample.join(", ")),
    }
}

/// `1 file`, `2 files`.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// For UTF-8 that is already in memory. A stream is decoded by `assurance_formats::source`.
pub fn strip_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
