//! A line counts only if the text that was shown equals its present text.

use super::*;

#[test]
fn a_numbered_page_counts_with_every_separator() {
    for separator in ["\t", "→", ":", "-", ". ", ": ", " | "] {
        let page = prefix_lines("   ", &generate_page(3, 60).replace('\t', separator));
        assert_eq!(match_records(&build_read(page)), "3-60", "{separator:?}");
    }
    let with_reminders =
        format!("<system-reminder>\nNote\n</system-reminder>\n{}\n<system-reminder>", generate_page(3, 60));
    assert_eq!(match_records(&build_read(json!([{"type": "text", "text": with_reminders}]))), "3-60");
    assert_eq!(match_records(&build_read(prefix_lines("L", &generate_page(3, 60).replace('\t', ": ")))), "3-60");
    assert_eq!(match_records(&build_read(generate_page(1, 100) + "101\t")), "1-100");
    assert_eq!(match_records(&build_read(number_lines(0, &generate_code(1, 60)))), "1-60");
}

#[test]
fn a_truncated_line_does_not_count_and_is_no_change() {
    let (head, tail) = (generate_page(1, 20), generate_page(22, 30));
    assert_eq!(match_records(&build_read(format!("<persisted-output>\nPreview:\n{head}21\tlet val\n..."))), "1-20");
    assert_eq!(match_records(&build_read(format!("{head}21\tlet val… [truncated]\n{tail}"))), "1-20,22-30");
    assert_eq!(match_records(&build_read(format!("{head}21\tlet val\n{tail}"))), "1-20,22-30*");
    for marker in ["let va…300 tokens truncated…(80);\n", "let va\n[... omitted 58 of 100 lines ...]\n(80);\n"] {
        let output = generate_code(1, 20) + marker + &generate_code(81, 100);
        assert_eq!(match_records(&build_shell("cat a.rs", &output)), "1-20,81-100");
    }
}

#[test]
fn a_result_without_the_text_gives_no_credit() {
    for output in ["Wasted call: file unchanged since your last Read", "<tool_use_error>Too large</tool_use_error>", ""]
    {
        assert_eq!(match_records(&build_read(output)), "");
    }
    assert_eq!(match_records(&build_read(generate_page(1, 100))[..1]), "");
    assert_eq!(match_records(&build_read(generate_page(1, 100))[1..]), "");
}

#[test]
fn shell_output_is_located_by_its_text_and_not_by_the_request() {
    let code = generate_code;
    for (command, output, expected) in [
        ("sed -n '1,100p' a.rs", code(41, 50), "41-50"),
        ("nl -ba a.rs | tail", generate_page(91, 100), "91-100"),
        ("tail a.rs | nl", number_lines(1, &code(91, 100)), "91-100"),
        ("grep -A1 value a.rs", code(3, 4) + "--\n" + &code(6, 7), "3-4,6-7"),
        ("grep -nA1 value a.rs", format!("3:{}4-{}9:{}", code(3, 3), code(4, 4), code(9, 9)), "3-4,9-9"),
        ("tail -50 a.rs; echo ==; head -50 a.rs", code(51, 100) + "==\n" + &code(1, 50), "1-100"),
    ] {
        assert_eq!(match_records(&build_shell(command, &output)), expected, "{command}");
    }
}

#[test]
fn search_results_name_their_own_file() {
    let code = generate_code;
    let files = [("my dir/a-1.rs", &*code(1, 9))];
    let results = format!(
        "my dir/a-1.rs:7:{}/app/my dir/a-1.rs-8-{}my dir/a-1.rs:9:old\nb.rs:1:{}",
        code(7, 7),
        code(8, 8),
        code(1, 1)
    );
    assert_eq!(match_files(&files, &build_shell("rg -n value", &results)), "7-8");
    assert_eq!(match_files(&files, &build_shell("cd ../other && rg -n value", &results)), "8-8");
    assert_eq!(match_files(&files, &build_shell("grep -r value .", &format!("./my dir/a-1.rs:{}", code(4, 4)))), "4-4");
    let grouped = format!("File: my dir/a-1.rs\nL2: {}", code(2, 2));
    assert_eq!(
        match_files(&files, &build_claude_call("/app", "grep_search", json!({"pattern": "value"}), grouped)),
        "2-2"
    );
}

#[test]
fn moved_lines_count_and_new_lines_do_not() {
    let code = generate_code;
    for (present_text, expected) in [
        (code(1, 49) + "launch();\n" + &code(51, 100), "1-49,51-100*"),
        (code(1, 101), "1-100"),
        (code(1, 50) + "launch();\n" + &code(51, 100), "1-50,52-101"),
        (code(1, 50) + &code(50, 100), "1-50,52-101"),
        (code(1, 49) + &code(51, 100), "1-99*"),
        (code(51, 100) + &code(1, 50), "1-100"),
        (code(1, 100) + &code(1, 10), "1-100"),
    ] {
        assert_eq!(match_files(&[("a.rs", &present_text)], &build_read(generate_page(1, 100))), expected);
        assert_eq!(match_files(&[("a.rs", &present_text)], &build_shell("cat a.rs", &code(1, 100))), expected);
    }
    assert_eq!(match_files(&[("a.rs", &prefix_lines("  ", &code(1, 100)))], &build_read(generate_page(1, 100))), "*");
}

#[test]
fn a_short_line_between_two_edits_counts() {
    let shown = generate_code(1, 3) + "old one\n}\nold two\n" + &generate_code(4, 6);
    let present = generate_code(1, 3) + "new\nnew one\n}\nnew two\n" + &generate_code(4, 6);
    assert_eq!(match_files(&[("a.rs", &present)], &build_read(number_lines(1, &shown))), "1-3,6-6,8-10*");
}

#[test]
fn a_common_line_alone_gives_no_credit() {
    let files = [("a.rs", "import os\nfifteen letters x\nsixteen letters xy\nimport re\n}\n")];
    let match_output = |output: &str| match_files(&files, &build_shell("./report a.rs", output));
    assert_eq!(["}", "import os", "import re\n}", "fifteen letters x"].map(match_output), [""; 4]);
    assert_eq!(["sixteen letters xy", "import os\nfifteen letters x"].map(match_output), ["3-3", "1-2"]);
}

#[test]
fn a_short_line_counts_under_its_number_or_as_the_whole_request() {
    let files = [("a.rs", "a\n}\nb\n  }\n}\n\n"), ("b.json", "{}")];
    assert_eq!(match_files(&files, &build_read("2\t}")), "2-2|");
    for (command, output, expected) in [
        ("cat *.json", "{}", "|1-1"),
        ("sed -n '4,240p' a.rs", "  }\n}\n", "4-6|"),
        ("tail -n +5 a.rs", "}\n\n", "5-6|"),
        ("sed -n 2,2p a.rs", "}\n", "2-2|"),
        ("sed -n 4,9p a.rs", "}\n", "|"),
        ("grep -m 1 } a.rs", "}\n", "|"),
    ] {
        assert_eq!(match_files(&files, &build_shell(command, output)), expected, "{command}");
    }
}

#[test]
fn repeated_text_counts_only_where_its_position_is_known() {
    let text = generate_code(1, 5) + "middle\n" + &generate_code(1, 5);
    let match_output = |command: &str, output: &str| match_files(&[("a.rs", &text)], &build_shell(command, output));
    assert_eq!(match_output("./report a.rs", &generate_code(1, 5)), "");
    assert_eq!(match_output("head -5 a.rs", &generate_code(1, 5)), "1-5");
    assert_eq!(match_output("tail -5 a.rs", &generate_code(1, 5)), "7-11");
    assert_eq!(match_output("./report a.rs", &format!("middle\n{}", generate_code(1, 5))), "6-11");
    assert_eq!(match_output("grep -n value_2 a.rs", &format!("8:{}", generate_code(2, 2))), "8-8");

    let zeros = "0,0\n".repeat(40);
    assert_eq!(match_files(&[("a.rs", &zeros)], &build_shell("cat a.rs", &zeros)), "1-40");
    assert_eq!(match_files(&[("a.rs", &zeros)], &build_shell("cat a.rs", &zeros[4..])), "1-39");
}

#[test]
fn each_of_several_identical_files_needs_its_own_copy() {
    let text = generate_code(1, 5);
    let files = [("a.rs", &*text), ("b.rs", &*text)];
    assert_eq!(match_files(&files, &build_shell("wc b.rs; cat a.rs", &text)), "1-5|");
    assert_eq!(match_files(&files, &build_shell("cat a.rs b.rs | head -5", &text)), "1-5|");
    for output in [text.repeat(2), generate_page(1, 5).repeat(2), number_lines(1, &text.repeat(2))] {
        assert_eq!(match_files(&files, &build_shell("cat a.rs b.rs", &output)), "1-5|1-5");
    }
    let names: Vec<String> = (0..40).map(|index| format!("{index}.rs")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), text.as_str())).collect();
    assert_eq!(match_files(&files, &build_shell("cat *", &text.repeat(39))).matches("1-5").count(), 39);
}

#[test]
fn line_endings_trailing_whitespace_and_blank_lines_are_ignored() {
    let text = format!("\n{} \n\n{}\n", generate_code(1, 2), generate_code(3, 4)).replace('\n', " \r\n");
    let files = [("a.rs", &*text)];
    assert_eq!(match_files(&files, &build_shell("cat a.rs", &format!("\u{feff}{}", text.trim()))), "1-8");
    assert_eq!(match_files(&files, &build_shell("grep . a.rs", &generate_code(1, 4))), "1-8");
}

#[test]
fn rows_that_start_with_a_number_count_as_plain_text() {
    let text = "1\tapples and pears\n2\tplums and figs\n3. limes\n";
    assert_eq!(match_files(&[("a.rs", text)], &build_shell("cat a.rs", text)), "1-3");
    assert_eq!(match_files(&[("a.rs", text)], &build_read(number_lines(1, text))), "1-3");
}
