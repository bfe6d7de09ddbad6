//! Users' text inside our messages.

use assurance_core::text::{escape_controls, format_count, format_sample, truncate_text, truncate_text_to};

#[test]
fn control_characters_are_escaped() {
    assert_eq!(escape_controls("a\n\u{1b}[2J\u{9b}é"), r"a\n\u{1b}[2J\u{9b}é");
    assert_eq!(escape_controls("\u{2028}\u{202e}\u{2066}\u{2069}"), r"\u{2028}\u{202e}\u{2066}\u{2069}");
    assert_eq!(escape_controls("\u{2027}\u{202f}"), "\u{2027}\u{202f}");
}

#[test]
fn long_text_is_truncated_in_the_middle_at_character_boundaries() {
    assert_eq!(truncate_text_to("abcdefgh", 8), "abcdefgh");
    assert_eq!(truncate_text_to("abcdefghi", 8), "abcd…fghi");
    assert_eq!(truncate_text_to("aéééééz", 8), "aé…ééz");
    assert_eq!(truncate_text(&"x".repeat(161)), format!("{0}…{0}", "x".repeat(80)));
}

#[test]
fn a_sample_lists_three_names_and_counts_the_rest() {
    assert_eq!(format_sample(["a", "b", "c"], 3), "a, b, c");
    assert_eq!(format_sample(["a", "b", "c", "d"], 4), "a, b, c and 1 more");
    assert_eq!([0, 1, 2].map(|count| format_count(count, "file")), ["0 files", "1 file", "2 files"]);
}
