//! Text counts only for a file that the call printed.

use super::*;

fn is_credited(path: &str, records: &[Value]) -> bool {
    match_files(&[(path, &generate_code(1, 5))], records) == "1-5"
}

fn is_credited_after(command: &str, path: &str) -> bool {
    is_credited(path, &build_shell(command, &generate_code(1, 5)))
}

#[test]
fn a_file_is_found_however_a_command_names_it() {
    for command in [
        "cat ./src/a.rs",
        "cat</app/src/a.rs|head",
        "cd src && cat a.rs 2>/dev/null",
        "cd docs; cd ../src; cat a.rs",
        "cd docs; cd -; cat src/a.rs",
        "(cd docs && ls); cat src/a.rs",
        "cd ~/app && cat src/a.rs",
        "cat \"$HOME/app/src/a.rs\"",
        "cat \"$PWD/src/a.rs\"",
        "root=/app/src; cd \"${root}\" && cat a.rs",
        "for name in a b; do cat src/$name.rs; done",
        "find src -name '*.rs' | while read -r path; do cat \"$path\"; done",
        "find src -type f -exec cat {} \\;",
        "git ls-files | xargs -n 1 cat",
        "cat $(git diff --name-only)",
        "git show HEAD:src/a.rs",
        "env -C src cat a.rs",
        "timeout 5 cat src/a.rs",
        "git -C src show HEAD:./a.rs",
        "bash -lc 'cat src/a.rs'",
        "python -c 'print(open(\"src/a.rs\").read())'",
        "cat <<'END' > notes\nit's (open\nEND\ncat src/a.rs # it's short",
        "cat src/*.rs",
        "cd src; cat ?.rs",
        "cat src/{a,b}.rs",
        r"type src\a.rs",
        r"cat src/a\.rs",
    ] {
        assert!(is_credited_after(command, "src/a.rs"), "{command}");
    }
    for command in ["cat 'my docs/a.rs'", r"cat my\ docs/a.rs", r#"cd "my docs" && cat a.rs"#, r"cd my\ docs; cat *"] {
        assert!(is_credited_after(command, "my docs/a.rs"), "{command}");
    }
    assert!(is_credited_after("cat 'pages/[id].tsx'", "pages/[id].tsx"));
}

#[test]
fn the_same_text_from_another_file_gives_no_credit() {
    for command in [
        "cat a.rs",
        "cat src/a.rs.bak",
        "cd old && cat src/a.rs",
        "cat /old/src/a.rs",
        "cat old/*.rs",
        "cd \"$scratch\" && cat src/a.rs",
        "cd $(mktemp -d); cat src/a.rs",
        "cd; cat src/a.rs",
        "cat $other/src/a.rs",
        "git -C ../other show HEAD:src/a.rs",
        "ssh host cat src/a.rs",
        "timeout 5 ssh host cat src/a.rs",
        "env -C ../other cat src/a.rs",
        "env --chdir=../other cat src/a.rs",
        "uv run --directory \"$scratch\" cat src/a.rs",
        "tar -xOf old.tar src/a.rs",
        "unzip -p old.zip src/a.rs",
        "find ../other/src -type f -exec cat {} +",
        "find ../other | xargs cat",
        "cat $(ls /other/src/*)",
        "cat copy.rs; wc -l src/a.rs",
        "cat copy.rs; cat src/a.rs > /dev/null",
        "cat copy.rs; sed -i s/x/y/ src/a.rs",
        "cat copy.rs; grep -n deprecated src/a.rs",
        "cat copy.rs; cat src/a.rs | wc -l",
        "cat copy.rs # not src/a.rs",
        "echo src/a.rs; cat copy.rs",
        "cat <<END\ncat src/a.rs\nEND",
    ] {
        assert!(!is_credited_after(command, "src/a.rs"), "{command}");
    }
    assert!(!is_credited("a.rs", &build_codex_call("/other", "cat a.rs", &generate_code(1, 5))));
    assert!(!is_credited("b.rs", &build_read(generate_page(1, 5))));
}

#[test]
fn lines_shared_with_an_unexpected_file_give_no_credit() {
    let other_text = generate_code(1, 3) + &generate_code(201, 205) + &generate_code(7, 9) + "end\n";
    for command in [
        "cat b.rs && grep deprecated a.rs",
        "cat b.rs && cat a.rs | grep deprecated",
        "cat b.rs; false && cat a.rs",
        "cat b.rs a.rs | head -12",
        "cat b.rs; ./lint a.rs",
        "cat \"$other\"; ./lint a.rs",
    ] {
        assert_eq!(match_records(&build_shell(command, &other_text)), "", "{command}");
    }
    assert_eq!(match_records(&build_shell("nl b.rs; grep -n deprecated a.rs", &number_lines(1, &other_text))), "");
}

#[test]
fn a_file_printed_beside_an_unexpected_file_counts() {
    let other_text = generate_code(201, 205);
    for (command, output, expected) in [
        ("cat b.rs a.rs", generate_code(1, 100), "1-100"),
        ("cat b.rs; sed -n '4,6p;9p' a.rs", generate_code(4, 6) + &generate_code(9, 9), "4-6,9-9"),
        ("cat b.rs; grep value_12 a.rs", generate_code(12, 12), "12-12"),
        ("cat b.rs a.rs", generate_code(1, 4) + "let…9 tokens truncated…\n", "1-4"),
    ] {
        assert_eq!(match_records(&build_shell(command, &(other_text.clone() + &output))), expected, "{command}");
    }
}

#[test]
fn a_tool_that_repeats_a_plan_or_a_report_gives_no_credit() {
    for (tool, input) in
        [("ExitPlanMode", json!({"plan": "Create a.rs"})), ("Agent", json!({"prompt": "Quote /app/a.rs"}))]
    {
        assert!(!is_credited("a.rs", &build_claude_call("/app", tool, input, generate_code(1, 5))));
    }
}

#[test]
fn a_call_may_state_its_working_directory() {
    let build_call = |input: Value| build_claude_call("/app", "mcp__files__run", input, generate_code(1, 5));
    assert!(is_credited("src/a.rs", &build_call(json!({"command": ["cat", "a.rs"], "workdir": "src"}))));
    assert!(!is_credited("a.rs", &build_call(json!({"command": ["cat", "a.rs"], "workdir": "/app/src"}))));
    assert!(is_credited("src/a.rs", &build_call(json!({"paths": ["file:///app/src/a.rs"]}))));
    for script in [
        r#"run({cmd: "cat a.rs", workdir: "/app/src"})"#,
        r#"run({"cmd": "ls", "workdir": "/tmp"}); run({"workdir": "src", "cmd": 'cat a.rs'})"#,
        "const workdir = `src`; for (const cmd of ['cat a.rs']) run({cmd, workdir})",
    ] {
        assert!(is_credited("src/a.rs", &build_call(json!(script))), "{script}");
    }
    assert!(!is_credited("a.rs", &build_call(json!(r#"run({cmd: "cat a.rs", workdir: scratch})"#))));
}

#[test]
fn saved_output_counts_when_a_later_call_reads_it() {
    let build_bash =
        |command: &str, output: String| build_claude_call("/app", "Bash", json!({"command": command}), output);
    let read_saved = |output: String| build_claude_call("/app", "Read", json!({"file_path": "/tmp/t1.txt"}), output);
    let preview = build_bash("cat -n a.rs", "Output too large. Full output saved to: /tmp/t1.txt\n".into());
    for later in
        [read_saved(number_lines(5, &generate_page(5, 9))), build_bash("tail /tmp/t1.txt", generate_page(5, 9))]
    {
        assert_eq!(match_records(&[preview.clone(), later.clone()].concat()), "5-9");
        assert_eq!(match_records(&later), "");
    }
    let redirected = build_bash("cat a.rs > /tmp/t1.txt", String::new());
    assert_eq!(match_records(&[redirected, read_saved(generate_page(5, 9))].concat()), "5-9");
}

#[test]
fn a_call_may_be_logged_with_the_directory_that_it_changed_to() {
    let records = build_codex_call("/app/src/cli", "cd src/cli && cat a.rs", &generate_code(1, 5));
    assert!(is_credited("src/cli/a.rs", &records));
    assert!(is_credited("app/a.rs", &build_shell("cd app && cat a.rs", &generate_code(1, 5))));
}
