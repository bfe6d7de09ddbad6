//! Text files with one key on each line.

use assurance_core::keys::key_list::{count_comment_lines, resembles_table, split_key_lines, starts_like_json};

#[test]
fn each_line_is_a_key_except_blanks_and_comments() {
    let text = "\u{feff}007\r\n\r\n # done on Monday\n#\n#12\ra b \nlast";
    assert_eq!((split_key_lines(text), count_comment_lines(text)), (vec!["\u{feff}007", "#12", "a b ", "last"], 2));
    assert_eq!((split_key_lines(""), count_comment_lines("a\n")), (vec![], 0));
}

#[test]
fn a_table_is_distinguished_from_a_list() {
    for (extension, text, is_table) in [
        ("csv", "7,1\n8,2", true),
        ("CSV", "order\n007\n008", true),
        ("tsv", "contact\nann@example.org", true),
        ("csv", "Customer Name\nAnn\nBo", true),
        ("csv", "order_id", true),
        ("", "id;amount\n7;1", true),
        ("csv", "# as of Monday, 9:00\n007\n008", false),
        ("csv", "Ann\nBo\nR2", false),
        ("csv", "Ann", false),
        ("csv", "", false),
        ("txt", "Doe, Ann\nRoe, Bo", false),
        ("", "Doe, Ann\nBo", false),
        ("", "Doe, Ann", false),
        ("", "Ann\nBo", false),
    ] {
        assert_eq!(resembles_table(text, extension), is_table, "{extension} {text:?}");
    }
}

#[test]
fn a_list_that_starts_with_a_bracket_is_distinguished_from_json() {
    for text in ["[slug].tsx\nindex.tsx", "{0a-1b}\n{2c-3d}", "12\n13", "[2024] report.pdf"] {
        assert!(!starts_like_json(text), "{text}");
    }
    for text in [r#" ["a"]"#, "[1, 2", "[\n  1,\n  2\n]", "[]", r#"{"id": 1}"#, "[{"] {
        assert!(starts_like_json(text), "{text}");
    }
}
