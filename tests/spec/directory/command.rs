//! `assurance check` and `assurance list`.

use super::*;

/// March is missing, and May holds April's rows.
fn create_damaged_year(prefix: &str) -> Fixture {
    let fixture = Fixture::new();
    for month in (1..=12).filter(|month| *month != 3) {
        fixture.write(&format!("{prefix}_2024-{month:02}.csv"), format_month_rows(if month == 5 { 4 } else { month }));
    }
    fixture
}

#[test]
fn the_exit_code_is_the_verdict() {
    let fixture = create_fixture(list_monthly_names("r", [1, 2, 3, 5]));
    let cases: [(&[&str], i32); _] = [
        (&[".", "Q1 2024"], 0),
        (&["--to", "2024-03"], 0),
        (&["--skip", "2024-04"], 0),
        (&["--exit-zero"], 0),
        (&[], 1),
        (&["--fail-on-gap"], 1),
        (&["--from", "2023-12", "--to", "2024-02"], 1),
        (&["--glob", "*-01.csv"], 1),
        (&["nowhere"], 2),
        (&[".", "Easter"], 2),
        (&["--expect", "daily"], 2),
        (&[".", "2024", "--to", "2025"], 2),
        (&["--from", ""], 2),
    ];
    for (arguments, expected_code) in cases {
        assert_eq!(fixture.run(&[&["check"], arguments].concat()).code, expected_code, "{arguments:?}");
    }
    assert_eq!(fixture.run(&["list"]).code, 0);
}

#[test]
fn json_output_is_the_tool_result_with_whole_lists() {
    let fixture = create_fixture(list_monthly_names("r", 1..=3));
    let result = fixture.run(&["check", "--json", ".", "2000..2024", "--expect", "monthly"]).parse_json();
    assert_eq!(result, fixture.call(CHECK, json!({"period_range": "2000..2024", "limit": 10_000})));
    assert_eq!(get_keys(&result, "missing").len(), 297);
}

#[test]
fn advice_names_flags() {
    let fixture = create_fixture(["01-02-2024.csv", "01-03-2024.csv", "01-04-2024.csv"]);
    assert!(fixture.run(&["check"]).stdout.contains("--date-order dmy"));
}

#[test]
fn piped_output_is_the_summary_and_one_line_for_each_fault() {
    let fixture = create_damaged_year("r");
    let summary = run_check(&fixture, json!({}))["summary"].as_str().unwrap().to_owned();
    let fault =
        "  suspect     2024-05: r_2024-05.csv. Its rows are dated in another period (2024-04-01 to 2024-04-28).";
    assert_eq!(fixture.run(&["check"]).stdout, format!("{summary}\n{fault}\n"));
}

#[cfg(unix)]
#[test]
fn markdown_output_has_a_table_of_faults_and_escapes_names() {
    let output = create_damaged_year("[a](b)|<i>").run(&["check", "--format", "markdown"]);
    assert_eq!(output.code, 1);
    let expected = r"### Incomplete: 10 of 12 months from 2024-01 to 2024-12 in reports

| Series | Cadence | First | Last | Read |
|---|---|---|---|--:|
| \[a\]\(b\)\|\<i\>\_{month}.csv | monthly | 2024-01 | 2024-12 | 10 of 12 |

| Series | Period | State | Files | Reason |
|---|---|---|---|---|
| \[a\]\(b\)\|\<i\>\_{month}.csv | 2024-03 | missing |  |  |
";
    assert!(output.stdout.starts_with(expected) && !output.stdout.contains("<i>"), "{}", output.stdout);
}

/// Runs `assurance check` on a pseudo-terminal, without colours.
#[cfg(target_os = "linux")]
fn run_in_terminal(fixture: &Fixture) -> String {
    let command = format!("'{}' check", env!("CARGO_BIN_EXE_assurance"));
    let mut script = std::process::Command::new("script");
    script.args(["--quiet", "--command", &command, "/dev/null"]).env("NO_COLOR", "1").current_dir(&fixture.directory);
    let output = String::from_utf8(script.output().unwrap().stdout).unwrap().replace("\r\n", "\n");
    // A spinner may precede the output.
    output[output.find("Incomplete").unwrap()..].to_owned()
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_each_series_once_with_its_strip_axis_legend_and_faults() {
    let expected = "\
Incomplete: 10 of 12 months from 2024-01 to 2024-12 in reports

r_{month}.csv — monthly, 10 of 12
  ████████████······██████!!!!!!██████████████████████████████████████████
  2024-01                                                          2024-12
  █ read   · missing   ! present but not read
  missing     2024-03
  suspect     2024-05: r_2024-05.csv
              Its rows are dated in another period (2024-04-01 to 2024-04-28).

Range inferred from filenames: earliest 2024-01, latest 2024-12.
";
    assert_eq!(run_in_terminal(&create_damaged_year("r")), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn no_escape_sequence_in_a_name_reaches_the_terminal() {
    let fixture = create_damaged_year("r\x1b[2J");
    assert!(!run_in_terminal(&fixture).contains('\x1b'));
    assert!(!fixture.run(&["check"]).stdout.contains('\x1b'));
}
