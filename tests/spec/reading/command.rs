//! The inputs and output formats of `assurance reading`.

use super::*;

#[test]
fn takes_reads_as_a_comma_list_or_from_standard_input() {
    let fixture = create_session(0);
    for (reads, input) in [("a.rs:1-9,20-100,b.rs", ""), ("-", "a.rs:1-9,20-100\r\nb.rs\r\n")] {
        let output = fixture.run_with_input(&["reading", "--expected-glob", "*.rs", "--reads", reads], input);
        assert_eq!((output.code, output.stdout.lines().last()), (1, Some("  unread   a.rs:10-19")), "{output:?}");
        assert_contains(output.stdout, "1 of 2 files");
    }
}

#[test]
fn lcov_lists_only_the_required_lines_of_a_diff() {
    let fixture = create_session(0);
    let arguments = ["reading", "--expected-diff", "-", "--reads", "a.rs:1-42", "--lcov"];
    let output = fixture.run_with_input(&arguments, &write_diff(&fixture));
    let line_records: String = (41..=50).map(|line| format!("DA:{line},{}\n", u8::from(line <= 42))).collect();
    assert_eq!((output.code, output.stdout), (1, format!("SF:a.rs\n{line_records}LF:10\nLH:2\nend_of_record\n")));
}

#[cfg(unix)]
#[test]
fn markdown_keeps_paths_as_text() {
    let fixture = create_fixture(&["a|b\n# c.md", "[link](target) <img> `code`.md"]);
    let output = fixture.run(&["reading", "--expected-glob", "*.md", "--reads", "other", "--format", "markdown"]);
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert_eq!((output.code, lines.len(), lines[0]), (1, 8, "### Reading check: incomplete"), "{output:?}");
    assert_contains(lines[2], r"\[link\]\(target\) \<img\>");
    assert_eq!(lines[6], r"| \[link\]\(target\) \<img\> \`code\`.md | not read |  |");
    assert!(lines[7].starts_with(r"| a\|b") && lines[7].ends_with(r"\# c.md | not read |  |"), "{output:?}");
}
