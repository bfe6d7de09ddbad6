//! No path argument leaves the directory, and no result depends on what exists outside it.
//!
//! The tools run in this process, with no sandbox behind them, so it is the boundary that is tested.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use assurance::fs::{Access, Roots};
use assurance::tools::{self, Context, OutputMode};
use assurance_core::task::TaskState;
use jiff::tz::TimeZone;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::run_during_mutation;
use crate::support::{Fixture, create_seeded_config};

/// A tool, its path argument, and a call with `@` for the path.
#[rustfmt::skip]
const CALLS: &[(&str, &str, &str)] = &[
    ("check_coverage_tool", "folder", r#"{"folder": "@"}"#),
    ("check_coverage_tool", "glob", r#"{"glob": "@*"}"#),
    ("list_dated_files_tool", "folder", r#"{"folder": "@"}"#),
    ("list_dated_files_tool", "glob", r#"{"glob": "@*"}"#),
    ("check_staleness_tool", "folder", r#"{"folder": "@", "source": "2024-01.csv"}"#),
    ("check_staleness_tool", "source", r#"{"source": "@"}"#),
    ("check_staleness_tool", "document", r#"{"source": "anchor.csv", "document": "@"}"#),
    ("check_set_coverage_tool", "folder", r#"{"folder": "@", "expected_glob": ["**"], "found": []}"#),
    ("check_set_coverage_tool", "expected_file", r#"{"expected_file": "@", "expected_column": "who", "found": []}"#),
    ("check_set_coverage_tool", "found_file", r#"{"expected": ["a"], "found_file": "@", "found_column": "who"}"#),
    ("check_set_coverage_tool", "expected_glob", r#"{"expected_glob": ["@", "@/**"], "found": []}"#),
    ("check_set_coverage_tool", "found_glob", r#"{"expected": ["a"], "found_glob": ["@", "@/*"]}"#),
    ("check_retrieval_coverage_tool", "folder", r#"{"folder": "@", "expected_glob": ["**"], "retrieved_chunks": []}"#),
    ("check_retrieval_coverage_tool", "expected_file", r#"{"expected_file": "@", "expected_column": "who", "retrieved_chunks": []}"#),
    ("check_retrieval_coverage_tool", "expected_glob", r#"{"expected_glob": ["@", "@/*"], "retrieved_chunks": ["@"]}"#),
    ("check_reading_tool", "folder", r#"{"folder": "@", "expected_glob": ["**"], "reads": []}"#),
    ("check_reading_tool", "expected", r#"{"expected": ["@"], "reads": ["@:1-1"]}"#),
    ("check_reading_tool", "expected_file", r#"{"expected_file": "@", "reads": []}"#),
    ("check_reading_tool", "expected_glob", r#"{"expected_glob": ["@", "@/*"], "reads": []}"#),
    ("check_reading_tool", "reads", r#"{"expected": ["anchor.csv"], "reads": ["@"]}"#),
    ("check_reading_tool", "log", r#"{"expected": ["anchor.csv"], "log": "@"}"#),
    ("check_reading_tool", "expected_diff", r#"{"expected_diff": "@", "reads": []}"#),
    ("check_session_tool", "folder", r#"{"folder": "@", "log": "2024-01.csv"}"#),
    ("check_session_tool", "log", r#"{"log": "@"}"#),
    ("check_coverage_tool", "listing_file", r#"{"listing_file": "@"}"#),
    ("check_coverage_tool", "skip_file", r#"{"skip_file": "@"}"#),
    ("check_staleness_tool", "source_glob", r#"{"source_glob": ["@", "@/*"]}"#),
    ("check_table_coverage_tool", "folder", r#"{"folder": "@", "source": "2024-01.csv", "column": "amount", "group_by": "who"}"#),
    ("check_table_coverage_tool", "source", r#"{"source": "@", "column": "amount", "group_by": "who"}"#),
    ("check_table_coverage_tool", "source_glob", r#"{"source_glob": ["@", "@/*"], "column": "amount", "group_by": "who"}"#),
    ("check_table_coverage_tool", "skip_file", r#"{"source": "anchor.csv", "column": "amount", "skip_file": "@"}"#),
];

const SECRET: &str = "who,amount\nsecret,987654\nsecret,0\n";

fn grant_root(root: &Path) -> Access {
    Access::Granted { roots: Roots::from_paths(&[root.to_owned()]), logs: Roots::default() }
}

/// The result or the error, as text. `folder` is `reports` unless it is the argument under test.
fn call_with_path(access: &Access, directory: &Path, (tool, _, call): &(&str, &str, &str), path: &str) -> String {
    let Ok(Value::Object(mut arguments)) = serde_json::from_str(&call.replace('@', path)) else { panic!("{call}") };
    arguments.entry("folder").or_insert(json!(directory));
    let context = Context {
        access,
        output_mode: OutputMode::Mcp,
        time_zone: &TimeZone::UTC,
        task: &TaskState::default(),
        session_id: None,
    };
    let tool = tools::list_tools().into_iter().find(|known| known.name == *tool).unwrap();
    tool.call(arguments, &context)
        .map_or_else(|error| tool.format_error(&error, &context), |result| Value::from(result).to_string())
}

/// Fills `directory` with secret files, under names that also exist inside the boundary.
fn write_secret_files(directory: &Path) {
    fs::create_dir_all(directory.join("a")).unwrap();
    for name in ["2024-01.csv", "2024-02.csv", "2024-03.csv", "a/2024-01.csv", "a/secret.csv"] {
        fs::write(directory.join(name), SECRET).unwrap();
    }
}

/// Directories outside `reports`. The second shares its name's prefix.
fn list_outside_directories(fixture: &Fixture) -> [PathBuf; 3] {
    [fixture.root.join("private"), fixture.root.join("reports-private"), fixture.outside.join("private")]
}

/// `$` stands for the parent of the root.
fn generate_path() -> impl Strategy<Value = String> {
    let start = select(
        &[
            "",
            "",
            "",
            "../private/",
            "../reports-private/",
            "../reports/",
            "../../private/",
            "$/private/",
            "$/root/reports/",
            "$/root/reports-private/",
        ][..],
    );
    let step = select(&["a/", "b/", "x/", "y/", "../", "./", "private/"][..]);
    let end = select(&["2024-01.csv", "2024-01.csv", "2024-02.csv", "a", "x", "y", ".", ".."][..]);
    (start, vec(step, 0..2), end).prop_map(|(start, steps, end)| format!("{start}{}{end}", steps.concat()))
}

/// Links, each a path in the tree and a target.
fn generate_links() -> impl Strategy<Value = Vec<(&'static str, String)>> {
    vec(
        (
            select(&["x", "y", "a/x", "b/y", "2024-02.csv", "2024-03.csv", "a/2024-02.csv", ".gitignore"][..]),
            generate_path(),
        ),
        0..8,
    )
}

fn create_tree(fixture: &Fixture, links: &[(&str, String)]) {
    for (amount, name) in ["anchor.csv", "2024-01.csv", "a/2024-01.csv", "b/2024-01.csv"].iter().enumerate() {
        fixture.write(name, format!("who,amount\nus,{amount}\n"));
    }
    for (link_path, target) in links {
        // Of two links with one path, the first is kept.
        let _ = symlink(target.replace('$', fixture.outside.to_str().unwrap()), fixture.directory.join(link_path));
    }
}

/// The calls whose results change when files appear beside `reports`.
fn find_calls_affected_by_outside_files(
    fixture: &Fixture,
    access: impl Fn(&str) -> Access,
    paths: &[String],
) -> Vec<String> {
    let results = || {
        let calls = CALLS.iter().flat_map(|call| paths.iter().map(move |path| (call, path)));
        let call_with_path = |call: &(_, &str, _), path: &str| {
            call_with_path(
                &access(call.1),
                &fixture.directory,
                call,
                &path.replace('$', fixture.outside.to_str().unwrap()),
            )
        };
        calls
            .map(|(call, path)| format!("{} {} {path}: {}", call.0, call.1, call_with_path(call, path)))
            .collect::<Vec<_>>()
    };
    let before = results();
    list_outside_directories(fixture).iter().for_each(|directory| write_secret_files(directory));
    results().into_iter().filter(|result| !before.contains(result)).collect()
}

/// The root bounds `folder`, and `folder` bounds every other argument even when the root is wider.
fn create_narrowest_access(fixture: &Fixture) -> impl Fn(&str) -> Access {
    |argument| grant_root(if argument == "folder" { &fixture.directory } else { &fixture.outside })
}

proptest! {
    #![proptest_config(create_seeded_config(24))]

    #[test]
    fn no_result_depends_on_files_outside_the_boundary(links in generate_links(), mut paths in vec(generate_path(), 2)) {
        let fixture = Fixture::new();
        create_tree(&fixture, &links);
        paths.extend(links.first().into_iter().flat_map(|(link_path, _)| [link_path.to_string(), format!("{link_path}/2024-01.csv")]));
        prop_assert_eq!(find_calls_affected_by_outside_files(&fixture, create_narrowest_access(&fixture), &paths), [""; 0]);
    }

    #[test]
    fn a_file_that_is_read_is_the_one_that_the_system_would_open(links in generate_links(), paths in vec(generate_path(), 20)) {
        let fixture = Fixture::new();
        create_tree(&fixture, &links);
        list_outside_directories(&fixture).iter().for_each(|directory| write_secret_files(directory));
        for path in paths.iter().map(|path| path.replace('$', fixture.outside.to_str().unwrap())) {
            let total = |path: &str| {
                let result = fixture.try_call("check_staleness_tool", json!({"source": path})).ok()?;
                result.pointer("/facts/numeric/0/total").cloned()
            };
            if let Some(read) = total(&path) {
                // The system refuses a `/.` after a file, which `components` drops.
                let real = fs::canonicalize(PathBuf::from_iter(fixture.directory.join(&path).components())).unwrap();
                prop_assert!(real.starts_with(&fixture.directory), "{path} led to {real:?}");
                prop_assert_eq!(Some(read), total(real.to_str().unwrap()));
            }
        }
    }
}

#[test]
fn the_comparison_detects_every_opened_path_without_the_boundary() {
    let paths = ["$/root/reports-private", "../private/2024-01.csv", "x/2024-01.csv"].map(String::from);
    let affected_calls = |is_bounded: bool| {
        let fixture = Fixture::new();
        create_tree(&fixture, &[("x", "../private".into())]);
        let access =
            |argument: &str| if is_bounded { create_narrowest_access(&fixture)(argument) } else { Access::Anywhere };
        find_calls_affected_by_outside_files(&fixture, access, &paths)
    };
    assert_eq!(affected_calls(true), [""; 0]);
    let affected_calls = affected_calls(false);
    // Globs and `reads` are matched against what is inside, and open nothing of their own.
    for (tool, argument, _) in CALLS.iter().filter(|call| !call.1.ends_with("glob") && call.1 != "reads") {
        assert!(
            affected_calls.iter().any(|call| call.starts_with(&format!("{tool} {argument} "))),
            "{tool} {argument}"
        );
    }
}

#[test]
fn every_path_parameter_is_tested() {
    for tool in tools::list_tools() {
        for parameter in (tool.list_parameters)() {
            let words = ["folder", "file", "glob", "source", "document", "log", "reads", "path", "dir", "diff"];
            let is_path = words.iter().any(|word| parameter.name.ends_with(word));
            let is_tested = CALLS.iter().any(|call| (call.0, call.1) == (tool.name, parameter.name.as_str()));
            assert!(is_tested || !is_path, "{} {}", tool.name, parameter.name);
        }
    }
}

#[test]
fn links_that_stay_inside_work_and_so_does_a_root_named_through_one() {
    let fixture = Fixture::new();
    let links = [("x", "a"), ("y", "$/root/reports/a"), ("b/y", "../x"), ("2024-02.csv", "$/alias/b/y/2024-01.csv")];
    create_tree(&fixture, &links.map(|(link_path, target)| (link_path, target.to_owned())));
    let alias = fixture.outside.join("alias");
    symlink(&fixture.directory, &alias).unwrap();
    let access = grant_root(&alias);
    let call = (
        "check_staleness_tool",
        "source",
        r#"{"source": "@", "recorded_facts": {"numeric": [{"name": "amount", "total": 2}]}}"#,
    );
    for directory in [&alias, &fixture.directory] {
        for path in ["x/2024-01.csv", "y/2024-01.csv", "b/y/2024-01.csv", "2024-02.csv", "b/../a/2024-01.csv"] {
            let result = call_with_path(&access, directory, &call, path);
            assert!(result.contains(r#""verdict":"current""#), "{path}: {result}");
        }
    }
}

#[test]
fn a_link_swapped_in_during_the_call_is_not_followed() {
    let fixture = Fixture::new();
    create_tree(&fixture, &[("x", "$/private/a".into()), ("y", "../private/2024-01.csv".into())]);
    list_outside_directories(&fixture).iter().for_each(|directory| write_secret_files(directory));
    let rename = |from, to| fs::rename(fixture.directory.join(from), fixture.directory.join(to)).unwrap();
    let swap = || {
        for (real, link) in [("a", "x"), ("2024-01.csv", "y")] {
            rename(real, "aside");
            rename(link, real);
            rename("aside", link);
        }
    };
    run_during_mutation(swap, || {
        let access = create_narrowest_access(&fixture);
        let calls = CALLS.iter().flat_map(|call| ["a", "a/2024-01.csv", "2024-01.csv"].map(|path| (call, path)));
        let (mut saw_file, mut saw_link) = (false, false);
        for (count, (call, path)) in calls.cycle().enumerate().take(100_000) {
            let result = call_with_path(&access(call.1), &fixture.directory, call, path);
            assert!(!result.contains("987654") && !result.contains("secret"), "{result}");
            saw_file |= result.contains(r#""total":2"#);
            saw_link |= result.contains("is outside the folder");
            if count > 1000 && saw_file && saw_link {
                return;
            }
        }
        panic!("one side of the swap was never observed");
    });
}

#[test]
fn a_hidden_file_is_never_shown_whatever_leads_to_it() {
    let fixture = Fixture::new();
    create_tree(&fixture, &[("x", ".env".into()), ("y", ".private".into())]);
    fixture.write(".env", SECRET);
    fixture.write(".private/2024-01.csv", SECRET);
    for call in CALLS {
        for path in [".env", "x", "a/../.env", ".private", "y", ".private/2024-01.csv", "y/2024-01.csv"] {
            let result = call_with_path(&grant_root(&fixture.directory), &fixture.directory, call, path);
            assert!(!result.contains("987654") && !result.contains("secret"), "{call:?} {path}: {result}");
        }
    }
}

#[test]
fn only_the_log_parameter_reaches_a_log_directory() {
    let fixture = Fixture::new();
    create_tree(&fixture, &[]);
    let logs = [fixture.outside.join("private")];
    fs::create_dir(&logs[0]).unwrap();
    let access = |_: &str| Access::Granted {
        roots: Roots::from_paths(std::slice::from_ref(&fixture.directory)),
        logs: Roots::from_paths(&logs),
    };
    let affected_calls =
        find_calls_affected_by_outside_files(&fixture, access, &["$/private".into(), "$/private/2024-01.csv".into()]);
    assert!(!affected_calls.is_empty());
    for call in affected_calls {
        assert!(call.split(' ').nth(1) == Some("log") && !call.contains("secret"), "{call}");
    }
}
