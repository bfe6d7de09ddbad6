//! Sets of files from globs.

use super::*;

#[test]
fn globs_on_either_side_match_as_paths() {
    let fixture = create_fixture(&["src/a.rs", "src/deep/b.rs", "src/notes.md", "src/generated/c.rs"]);
    let globs = ["src/**/*.rs", "!src/generated/**"];
    assert_coverage(
        &fixture.call(SETS, json!({"expected_glob": globs, "found": ["./src/a.rs"]})),
        1,
        2,
        &["src/deep/b.rs"],
    );
    let result = fixture.call(SETS, json!({"expected_glob": globs, "found_glob": "src/*"}));
    assert_coverage(&result, 1, 2, &["src/deep/b.rs"]);
    assert_eq!(
        result["derivation"],
        "expected from src/**/*.rs, !src/generated/** in reports; found from src/* in reports"
    );
}

#[test]
fn wildcards_skip_and_count_hidden_and_ignored_entries() {
    let fixture = create_fixture(&[
        "a.rs",
        ".b.rs",
        "target/c.rs",
        "node_modules/d.rs",
        "x/e.gen.rs",
        "x/keep.gen.rs",
        "x/f.log",
    ]);
    fixture.write(".gitignore", "\u{feff}/target/\r\n*.gen.rs\r\n*.log\r\n");
    fixture.write("x/.gitignore", "!keep.gen.rs\n");
    let (files, result) = expand_globs(&fixture, &["**/*.rs"]);
    assert_eq!(files, ["a.rs", "x/keep.gen.rs"]);
    assert_contains(&result["summary"], "skipped 4 hidden, git-ignored or linked entries");
}

#[test]
fn literal_components_override_ignore_rules() {
    let fixture = create_fixture(&[".github/x/ci.yml", "data/a.csv", "raw/x/b.bin", "out/c.json"]);
    fixture.write(".gitignore", "data/\nraw/*\n*.json\n");
    let (files, _) = expand_globs(&fixture, &[".github/**", "data/*.csv", "raw/**", "out/*.json"]);
    assert_eq!(files, [".github/x/ci.yml", "data/a.csv", "out/c.json", "raw/x/b.bin"]);
}

#[test]
fn does_not_read_rules_above_the_directory() {
    let fixture = create_fixture(&["a.rs"]);
    std::fs::write(fixture.root.join(".gitignore"), "*.rs\n").unwrap();
    assert_eq!(expand_globs(&fixture, &["*.rs"]).0, ["a.rs"]);
}

#[test]
fn names_a_glob_without_matches() {
    assert_contains(
        expand_globs(&create_fixture(&["a.rs"]), &["*.rs", "scr/**", "!gen"]).1,
        "no file matches scr/** —",
    );
}

#[cfg(unix)]
#[test]
fn never_lists_an_external_link_or_finds_a_broken_one() {
    let fixture = create_fixture(&["a.rs"]);
    std::fs::write(fixture.outside.join("secret.rs"), "").unwrap();
    std::os::unix::fs::symlink(&fixture.outside, fixture.directory.join("out")).unwrap();
    std::os::unix::fs::symlink("absent", fixture.directory.join("b.rs")).unwrap();
    assert_coverage(&fixture.call(SETS, json!({"expected_glob": "**/*.rs", "found_glob": "*.rs"})), 1, 2, &["b.rs"]);
    let literal = fixture.call(SETS, json!({"expected_glob": ["a.rs", "out/*.rs"], "found": ["a.rs"]}));
    assert_undetermined(&literal, "could not be listed: out");
    assert_contains(
        fixture.call_expecting_error(SETS, json!({"expected_glob": "../../*.rs", "found": []})),
        "outside the folder",
    );
}

#[test]
fn misspelled_directory_prevents_an_all_clear() {
    let is_complete = |second_glob| {
        create_fixture(&["a.rs"]).call(SETS, json!({"expected_glob": ["*.rs", second_glob], "found": ["a.rs"]}))["complete"]
            .clone()
    };
    assert_eq!(["scr/**", "b.rs", "**/*.py", "!gen"].map(is_complete), [false, false, true, true]);
}

#[test]
fn same_glob_on_both_sides_is_undetermined() {
    let result = create_fixture(&["a.rs"]).call(SETS, json!({"expected_glob": "*.rs", "found_glob": ["*.rs"]}));
    assert_undetermined(&result, "proves nothing");
}

#[test]
fn includes_a_source_directory_named_trash() {
    let fixture = create_fixture(&["src/Trash/index.ts", "src/trash/mod.rs", ".Trash/a.rs", "src/a.rs~"]);
    assert_eq!(expand_globs(&fixture, &["**"]).0, ["src/Trash/index.ts", "src/trash/mod.rs"]);
}

#[test]
fn applies_every_rule_of_a_large_gitignore_in_order() {
    let fixture = create_fixture(&["a.csv", "b.csv", "d2999x/x.tmp"]);
    let rules: String = (0..3_000).map(|number| format!("**/d{number}*/x*.t?p\n")).collect();
    fixture.write(".gitignore", format!("*.csv\n{rules}!b.csv\n"));
    let (files, result) = expand_globs(&fixture, &["**"]);
    assert_eq!((files, result.get("undetermined")), (vec!["b.csv".to_owned()], None));
}

#[test]
fn gitignore_over_the_size_limit_is_undetermined() {
    let fixture = create_fixture(&["src/a.csv"]);
    fixture.write("src/.gitignore", "#".repeat((1 << 20) + 1));
    assert_undetermined(&expand_globs(&fixture, &["**"]).1, "src/.gitignore is over the limit of 1 MiB");
    let result = fixture.call(SETS, json!({"expected": ["src/a.csv"], "found_glob": "**"}));
    assert_undetermined(&result, "its rules were not applied");
}
