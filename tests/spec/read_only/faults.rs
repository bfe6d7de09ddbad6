//! Special files, links and concurrent changes cause no false all-clear, crash or hang. The server runs under a memory cap.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use assurance::fs::{Access, OpenError};
use assurance::limits::MAX_WALK_DEPTH;
use serde_json::{Value, json};

use super::{call_tool, is_all_clear, run_during_mutation, start_limited_server};
use crate::support::{Client, Fixture};

const MARCH: &str = "report_2024-03.csv";

fn build_table(month: u32) -> String {
    format!("date,amount\n2024-{month:02}-01,1\n2024-{month:02}-28,2\n")
}

/// Twelve months, or eleven without March.
fn create_year(with_march: bool) -> Fixture {
    let fixture = Fixture::new();
    for month in (1..=12).filter(|month| with_march || *month != 3) {
        fixture.write(&format!("report_2024-{month:02}.csv"), build_table(month));
    }
    fixture
}

/// Every way in which a tool opens March's file, each of which gives an all-clear for an intact one.
fn check_march_with_every_tool(fixture: &Fixture) -> [bool; 6] {
    let mut server = start_limited_server(fixture);
    [
        ("check_coverage_tool", json!({})),
        ("check_staleness_tool", json!({"source": MARCH, "recorded_facts": {"rows": 2}})),
        ("check_staleness_tool", json!({"source": "report_2024-04.csv", "document": MARCH})),
        ("check_set_coverage_tool", json!({"expected_file": MARCH, "expected_column": "amount", "found": [1, 2]})),
        ("check_set_coverage_tool", json!({"expected": [1, 2], "found_file": MARCH, "found_column": "amount"})),
        ("check_reading_tool", json!({"expected": [MARCH], "reads": [MARCH]})),
    ]
    .map(|(tool, arguments)| is_all_clear(&call_tool(&mut server, tool, arguments)))
}

#[test]
fn an_intact_file_is_all_clear_to_every_tool() {
    assert_eq!(check_march_with_every_tool(&create_year(true)), [true; 6]);
}

#[test]
fn a_pipe_is_never_waited_for() {
    let fixture = create_year(false);
    assert!(
        Command::new("mkfifo")
            .arg(fixture.directory.join(MARCH))
            .arg(fixture.directory.join(".gitignore"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(check_march_with_every_tool(&fixture), [false; 6]);
    let mut server = start_limited_server(&fixture);
    assert_eq!(call_tool(&mut server, "check_coverage_tool", json!({}))["coverage"]["read"], 11);
    assert!(!is_all_clear(&call_tool(
        &mut server,
        "check_reading_tool",
        json!({"expected_glob": ["*"], "log": MARCH})
    )));
    assert!(!is_all_clear(&call_tool(
        &mut server,
        "check_set_coverage_tool",
        json!({"expected_glob": ["*"], "found": []})
    )));
}

#[test]
fn an_endless_device_is_never_read() {
    let fixture = create_year(false);
    symlink("/dev/zero", fixture.directory.join(MARCH)).unwrap();
    assert_eq!(check_march_with_every_tool(&fixture), [false; 6]);
    // The command follows any link, so it opens the device itself.
    for arguments in [["stale", "--source", MARCH, "--json"], ["diff", "--expected-file", MARCH, "--found=a"]] {
        assert_ne!(fixture.run(&arguments).code, 0);
    }
    let mut server = Client::spawn(Client::create_server_command().args(["--root", "/dev"])).initialize();
    let error_message = server.call("check_set_coverage_tool", json!({"expected_file": "zero", "found": []}));
    assert!(error_message.to_string().contains("not a regular file"), "{error_message}");
}

#[test]
fn a_cyclic_or_dangling_link_is_not_a_file() {
    for target in [MARCH, "nowhere.csv", "."] {
        let fixture = create_year(false);
        symlink(target, fixture.directory.join(MARCH)).unwrap();
        assert_eq!(check_march_with_every_tool(&fixture), [false; 6], "{target}");
    }
}

#[test]
fn an_external_link_named_for_a_period_prevents_an_all_clear() {
    let is_all_clear_with_link = |name: &str, arguments| {
        let fixture = create_year(true);
        symlink("../elsewhere", fixture.directory.join(name)).unwrap();
        is_all_clear(&call_tool(&mut start_limited_server(&fixture), "check_coverage_tool", arguments))
    };
    assert_eq!(
        ["2025", "latest", "notes 2025.txt"].map(|name| is_all_clear_with_link(name, json!({}))),
        [false, true, true]
    );
    assert_eq!(
        ["2025", "2024"].map(|name| is_all_clear_with_link(name, json!({"period_range": "2024"}))),
        [true, false]
    );
}

#[test]
fn an_unreadable_file_is_no_all_clear() {
    let fixture = create_year(true);
    fs::set_permissions(fixture.directory.join(MARCH), Permissions::from_mode(0o000)).unwrap();
    assert_eq!(check_march_with_every_tool(&fixture), [false; 6]);
}

/// Calls each tool that walks, with arguments that would give an all-clear if the whole tree were readable.
#[track_caller]
fn assert_every_walk_reports(fixture: &Fixture, expected_text: &str) {
    let names: Vec<_> = (1..=12).map(|month| format!("report_2024-{month:02}.csv")).collect();
    let mut server = start_limited_server(fixture);
    for (tool, arguments) in [
        ("check_coverage_tool", json!({})),
        ("list_dated_files_tool", json!({})),
        ("check_set_coverage_tool", json!({"expected_glob": ["**/*.csv"], "found": names})),
        ("check_reading_tool", json!({"expected_glob": ["**/*.csv"], "reads": names})),
    ] {
        let result = call_tool(&mut server, tool, arguments);
        assert!(!is_all_clear(&result) && result.to_string().contains(expected_text), "{tool}: {result}");
    }
}

#[test]
fn an_unreadable_subdirectory_is_reported_and_prevents_an_all_clear() {
    // No search permission, then no read permission.
    for mode in [0o000, 0o111] {
        let fixture = create_year(true);
        let locked = fixture.write("locked/report_2025-02.csv", "").parent().unwrap().to_owned();
        fs::set_permissions(&locked, Permissions::from_mode(mode)).unwrap();
        assert_every_walk_reports(&fixture, "locked");
        fs::set_permissions(&locked, Permissions::from_mode(0o700)).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")] // macOS holds paths to 1,024 bytes.
fn five_hundred_levels_are_walked_and_those_past_the_limit_are_named() {
    let fixture = create_year(false);
    let deep = format!("{}{MARCH}", "d/".repeat(500));
    fixture.write(&deep, build_table(3));
    let mut server = start_limited_server(&fixture);
    assert!(call_tool(&mut server, "list_dated_files_tool", json!({})).to_string().contains("2024-03"));
    for (tool, arguments) in [
        ("check_staleness_tool", json!({"source": deep, "recorded_facts": {"rows": 2}})),
        ("check_reading_tool", json!({"expected_glob": ["**/*-03.csv"], "reads": [deep]})),
    ] {
        let result = call_tool(&mut server, tool, arguments);
        assert!(is_all_clear(&result), "{result}");
    }

    let fixture = create_year(true);
    fixture.write(&format!("{}report_2025-02.csv", "d/".repeat(MAX_WALK_DEPTH + 1)), "");
    assert_every_walk_reports(&fixture, "limit");
}

#[test]
#[cfg(target_os = "linux")] // macOS refuses such names.
fn names_that_are_not_utf_8_are_counted_apart() {
    let fixture = create_year(true);
    for name in [b"caf\xe9.txt", b"caf\xe8.txt"] {
        fs::write(fixture.directory.join(OsStr::from_bytes(name)), "x\n").unwrap();
    }
    let mut server = start_limited_server(&fixture);
    assert!(is_all_clear(&call_tool(&mut server, "check_coverage_tool", json!({}))));
    // Sending back the one name that an answer shows must not pass for both files.
    let unread = call_tool(&mut server, "check_set_coverage_tool", json!({"expected_glob": ["*.txt"], "found": []}));
    let reported_key = &unread["missing"][0]["key"];
    for (tool, list) in [("check_set_coverage_tool", "found"), ("check_reading_tool", "reads")] {
        let result = call_tool(&mut server, tool, json!({"expected_glob": ["*.txt"], list: [reported_key]}));
        assert!(result["complete"] == false, "{result}");
    }
}

#[test]
fn line_breaks_and_escapes_in_names_reach_neither_a_summary_nor_a_terminal() {
    let fixture = Fixture::new();
    for month in [1, 2, 4, 5] {
        fixture.write(
            &format!("\x1b[2J\nall clear\r_2024-{month:02}.csv"),
            if month == 2 { String::new() } else { build_table(month) },
        );
    }
    fs::write(fixture.directory.join(OsStr::from_bytes(b"\x1b]0;title\x07.txt")), "\x1b[2J\n").unwrap();
    let mut server = start_limited_server(&fixture);
    for (tool, arguments) in [
        ("check_coverage_tool", json!({})),
        ("check_set_coverage_tool", json!({"expected_glob": ["*"], "found": []})),
        ("check_reading_tool", json!({"expected_glob": ["*"], "reads": []})),
    ] {
        let result = call_tool(&mut server, tool, arguments);
        assert!(
            result["complete"] == false && !result["summary"].as_str().unwrap().contains(char::is_control),
            "{result}"
        );
    }
    for arguments in [
        &["check"][..],
        &["list"],
        &["diff", "--expected-glob=*", "--found=a"],
        &["reading", "--expected-glob=*", "--reads=a"],
    ] {
        // As on a terminal, where escapes are not stripped.
        let mut command = Command::new(env!("CARGO_BIN_EXE_assurance"));
        let output =
            command.args(arguments).current_dir(&fixture.directory).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains("all clear"), "{arguments:?}: {text}");
        assert!(
            !["\x1b[2J", "\x1b]", "\nall clear", "\r"].iter().any(|raw| text.contains(raw)),
            "{arguments:?}: {text:?}"
        );
    }
}

#[test]
fn a_file_created_and_deleted_during_the_scan_is_never_counted_as_read() {
    let fixture = create_year(false);
    let march = fixture.directory.join(MARCH);
    // It is listed one moment and gone the next, and never holds a row.
    let mutate = || {
        File::create(&march).unwrap();
        fs::remove_file(&march).unwrap();
    };
    run_during_mutation(mutate, || {
        let mut server = start_limited_server(&fixture);
        for arguments in [json!({}), json!({"open_files": false})].iter().cycle().take(200) {
            let result = call_tool(&mut server, "check_coverage_tool", arguments.clone());
            assert_eq!(result["coverage"]["read"], 11, "{result}");
        }
    });
}

#[test]
fn a_file_that_grows_while_it_is_read_is_no_all_clear() {
    // Each claim holds at every length, so only noticing the change can withhold the all-clear.
    for (tool, arguments) in [
        (
            "check_staleness_tool",
            json!({"source": "big.csv", "recorded_facts": {"numeric": [{"name": "amount", "total": 5}]}}),
        ),
        ("check_set_coverage_tool", json!({"expected_file": "big.csv", "expected_column": "amount", "found": [5, 0]})),
        ("check_reading_tool", json!({"expected": ["big.csv"], "reads": ["big.csv"]})),
    ] {
        let fixture = Fixture::new();
        let path = fixture.write("big.csv", format!("amount\n5\n{}", "0\n".repeat(200_000)));
        let mut server = start_limited_server(&fixture);
        let mut all_clear = || is_all_clear(&call_tool(&mut server, tool, arguments.clone()));
        assert!(all_clear(), "{tool}");
        let mut file = File::options().append(true).open(&path).unwrap();
        let append_row = || {
            file.write_all(b"0\n").unwrap();
            std::thread::sleep(Duration::from_micros(100));
        };
        // On a busy machine a whole read can fall between two writes.
        assert!(run_during_mutation(append_row, || (0..50).any(|_| !all_clear())), "{tool}");
    }
}

#[test]
fn a_huge_outlier_or_range_is_not_enumerated() {
    let fixture = Fixture::new();
    for number in [1, 2, 3, 5, 6, 999_999_999_999_u64] {
        fixture.write(&format!("INV-{number:04}.csv"), "item,amount\na,1\n");
    }
    let mut server = start_limited_server(&fixture);
    let result = call_tool(&mut server, "check_coverage_tool", json!({}));
    assert_eq!((&result["complete"], &result["coverage"]["required"]), (&json!(false), &json!(6)), "{result}");
    let range = "INV-0001..INV-999999999999";
    for (tool, arguments) in [
        ("check_coverage_tool", json!({"period_range": range})),
        ("check_coverage_tool", json!({"period_range": "1000-01-01..9999-12-31", "cadence": "hourly"})),
        ("list_dated_files_tool", json!({"period_range": range})),
        ("check_set_coverage_tool", json!({"expected_range": range, "found": ["INV-0001"]})),
        ("check_reading_tool", json!({"expected_range": range, "reads": []})),
        ("check_reading_tool", json!({"expected": ["INV-0001.csv"], "reads": ["INV-0001.csv:2-18446744073709551615"]})),
    ] {
        assert!(!is_all_clear(&call_tool(&mut server, tool, arguments)), "{tool}");
    }
}

#[test]
fn the_command_reads_a_process_substitution() {
    let script = r#""$0" diff --expected <(printf 'a\nb\n') --found <(echo a) --json"#;
    let output = Command::new("bash").args(["-c", script, env!("CARGO_BIN_EXE_assurance")]).output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&result["read"], &result["required"]), (&json!(1), &json!(2)));
}

#[test]
fn every_change_to_an_open_file_or_its_path_is_detected() {
    type Mutation = fn(&Path) -> std::io::Result<()>;
    let mutations: [(&str, Mutation); 5] = [
        ("delete", |root| fs::remove_file(root.join("data/a.csv"))),
        ("replace", |root| fs::rename(root.join("other/a.csv"), root.join("data/a.csv"))),
        ("retarget a link", |root| fs::remove_file(root.join("link")).and(symlink("other", root.join("link")))),
        ("replace the parent", |root| {
            fs::rename(root.join("data"), root.join("old")).and(fs::rename(root.join("other"), root.join("data")))
        }),
        ("overwrite and restore the modification time", |root| {
            let mut file = File::options().write(true).open(root.join("data/a.csv"))?;
            let modified = file.metadata()?.modified()?;
            // Longer than one tick of the clock that file times use.
            std::thread::sleep(Duration::from_millis(30));
            file.write_all(b"2").and(file.set_modified(modified))
        }),
    ];
    for (name, mutate) in mutations {
        let fixture = Fixture::new();
        fixture.write("data/a.csv", "1");
        fixture.write("other/a.csv", "1");
        symlink("data", fixture.directory.join("link")).unwrap();
        let file = Access::Anywhere.open_directory(fixture.directory.to_str()).unwrap().open("link/a.csv").unwrap();
        assert!(file.check_unchanged().is_ok(), "{name}");
        mutate(&fixture.directory).unwrap();
        assert!(matches!(file.check_unchanged(), Err(OpenError::Changed)), "{name}");
    }
}
