//! The context and added lines of a diff count.

use super::*;

fn build_hunk(header: &str, first: usize) -> String {
    let context = |first, last| prefix_lines(" ", &generate_code(first, last));
    let added = generate_code(first + 3, first + 3);
    format!("{header}\n{}-removed();\n+{added}{}", context(first, first + 2), context(first + 4, first + 6))
}

#[test]
fn a_hunk_counts_at_its_present_position() {
    for header in ["@@ -7,7 +7,7 @@", "@@ -50,7 +60,7 @@ fn main() {"] {
        let diff = format!("--- a/a.rs\n+++ b/a.rs\n{}", build_hunk(header, 7));
        assert_eq!(match_records(&build_shell("git diff", &diff)), "7-13");
    }
}

#[test]
fn removed_lines_and_other_files_give_no_credit() {
    let removal = format!("--- a/a.rs\n+++ b/a.rs\n@@ -1,9 +0,0 @@\n{}", prefix_lines("-", &generate_code(1, 9)));
    assert_eq!(match_records(&build_shell("git diff", &removal)), "");
    assert_eq!(match_records(&build_shell("git diff", &build_new_file_diff("b.rs", &generate_code(1, 100)))), "");
    let diff = build_new_file_diff("a.rs", &generate_code(1, 100));
    for command in ["git -C ../other diff", "cd $other && git diff", "cd .claude/worktrees/x && git diff"] {
        assert_eq!(match_records(&build_shell(command, &diff)), "", "{command}");
        assert_eq!(match_records(&build_shell(command, &select_lines(&diff, 9, 99))), "", "{command}");
    }
}

#[test]
fn a_header_may_quote_its_path_or_omit_the_prefix() {
    let text = generate_code(1, 2);
    for path in [r#""b/src/caf\303\251 1.rs""#, "b/src/café 1.rs\t", "src/café 1.rs\t2024-01-01", "w/src/café 1.rs"]
    {
        let diff = format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1,2 @@\n{}", prefix_lines("+", &text));
        assert_eq!(
            match_files(&[("src/café 1.rs", &text)], &build_shell("cd src && git diff", &diff)),
            "1-2",
            "{path}"
        );
    }
}

#[test]
fn a_diff_counts_in_pages_and_from_a_file() {
    let diff = build_new_file_diff("a.rs", &generate_code(1, 100));
    let page = select_lines(&diff, 55, 64);
    assert_eq!(match_records(&build_shell("gh pr diff 7 | sed -n 55,64p", &page)), "51-60");
    let read = |output: String| build_claude_call("/app", "Read", json!({"file_path": "/tmp/change.diff"}), output);
    assert_eq!(match_records(&read(number_lines(1, &diff))), "1-100");
    assert_eq!(match_records(&read(number_lines(55, &page))), "51-60");
}

#[test]
fn lines_after_a_truncation_count_for_the_file_that_holds_them() {
    let (first, second) = (generate_code(1, 20), generate_code(21, 40));
    let diff = build_new_file_diff("a.rs", &first) + &build_new_file_diff("b.rs", &second);
    let output = select_lines(&diff, 1, 12) + "+let…99 tokens truncated…(34);\n" + &select_lines(&diff, 43, 48);
    assert_eq!(match_files(&[("a.rs", &first), ("b.rs", &second)], &build_shell("git diff", &output)), "1-8|15-20");
}

#[test]
fn blank_context_and_lines_that_resemble_headers_count() {
    let text = "one\n\n++ two\n@@ -1 +1 @@\nthree\n\nfour\n";
    let diff = "--- a/a.rs\n+++ b/a.rs\n@@ -2,3 +2,5 @@\n\n+++ two\n+@@ -1 +1 @@\n three\n \n";
    assert_eq!(match_files(&[("a.rs", text)], &build_shell("git diff", diff)), "2-6");
}

#[test]
fn a_truncation_marker_in_a_complete_hunk_is_the_files_own_text() {
    let text = "one\nlet marker = \"…300 tokens truncated…\";\n}\n";
    assert_eq!(match_files(&[("a.rs", text)], &build_shell("git diff", &build_new_file_diff("a.rs", text))), "1-3");
}
