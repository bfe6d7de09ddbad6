//! Globs include the files that git tracks, even if a `.gitignore` matches them.

use super::git::{commit_all, run_git};
use super::*;

const TRACKED_FILES: [&str; 6] =
    ["src/app.py", "src/lib/auth.py", "src/lib/x/deep.py", "src/a.gen.py", "node_modules/vendored.py", "trash/é.py"];
const IGNORED_FILES: [&str; 5] =
    ["src/lib/new.py", "src/lib/y/new.py", "src/b.gen.py", "node_modules/new.py", "lib/a.py"];

/// Commits [`TRACKED_FILES`], and adds untracked files of which only `src/new.py` is not ignored.
fn create_repository(init_options: &[&str]) -> Fixture {
    let fixture = create_fixture(&TRACKED_FILES);
    fixture.write(".gitignore", "lib/\nnode_modules\n");
    fixture.write("src/.gitignore", "*.gen.py\n");
    run_git(&fixture, &[&["init", "--quiet"], init_options].concat());
    commit_all(&fixture);
    for name in IGNORED_FILES.iter().chain(&["src/new.py"]) {
        fixture.write(name, "text\n");
    }
    fixture
}

fn list_git_files(fixture: &Fixture, directory: &str) -> Vec<String> {
    let arguments = ["-C", directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py"];
    let mut paths: Vec<String> = run_git(fixture, &arguments).split_terminator('\0').map(String::from).collect();
    paths.sort();
    paths
}

fn list_expected_files_at_command_line(fixture: &Fixture, directory: &str) -> Vec<String> {
    let arguments = ["reading", "--folder", directory, "--expected-glob", "**/*.py", "--reads", "other", "--json"];
    get_keys(&fixture.run(&arguments).parse_json()["missing"]).into_iter().map(String::from).collect()
}

#[test]
fn expansion_equals_git_ls_files_in_every_index_format() {
    for (init_options, index_command) in [
        (&[][..], "update-index --index-version 2"),
        (&[], "add --intent-to-add src/new.py"),
        (&[], "-c index.threads=2 update-index --index-version 4"),
        (&[], "update-index --split-index"),
        (&["--object-format=sha256"], "update-index --index-version 2"),
        (&["--object-format=sha256"], "update-index --index-version 4 --split-index"),
    ] {
        let fixture = create_repository(init_options);
        // Version 4 needs two bytes for the length of a prefix over 127 bytes.
        run_git(&fixture, &["add", fixture.write(&"long".repeat(50), "").to_str().unwrap()]);
        run_git(&fixture, &index_command.split(' ').collect::<Vec<_>>());
        let (paths, result) = expand_globs(&fixture, &["**/*.py"]);
        assert_eq!((paths.len(), result.get("undetermined")), (TRACKED_FILES.len() + 1, None), "{result}");
        assert_eq!(paths, list_git_files(&fixture, "."));
    }
}

#[test]
fn literal_glob_does_not_hide_tracked_files_from_a_wildcard() {
    let (paths, _) = expand_globs(&create_repository(&[]), &["src/lib/new.py", "src/**/*.py", "!src/*.py"]);
    assert_eq!(paths, ["src/lib/auth.py", "src/lib/new.py", "src/lib/x/deep.py"]);
}

#[test]
fn command_finds_the_index_above_the_directory() {
    let fixture = create_repository(&[]);
    assert!(list_expected_files_at_command_line(&fixture, "src").contains(&"a.gen.py".to_owned()));
}

#[test]
fn server_finds_the_index_between_the_directory_and_its_root() {
    let arguments = json!({"folder": "src", "expected_glob": ["*.py"], "found": ["app.py", "new.py"]});
    assert_coverage(&create_repository(&[]).call(SETS, arguments), 2, 3, &["a.gen.py"]);
}

#[test]
fn linked_work_tree_is_never_checked_without_its_index() {
    let fixture = create_repository(&[]);
    run_git(&fixture, &["worktree", "add", "--quiet", "linked"]);
    assert_eq!(list_expected_files_at_command_line(&fixture, "linked"), list_git_files(&fixture, "linked"));
    assert_eq!(expand_globs(&fixture, &["linked/**/*.py"]).0.len(), TRACKED_FILES.len());

    // With only the linked work tree granted, its index is outside the root.
    let mut command = crate::support::Client::create_server_command();
    let mut server =
        crate::support::Client::spawn(command.arg("--root").arg(fixture.directory.join("linked"))).initialize();
    let mut check =
        |globs: Value| server.call(SETS, json!({"expected_glob": globs, "found": []}))["structuredContent"].take();
    assert_undetermined(&check(json!(["src/*.py"])), "Add the glob src/a.gen.py or !src/a.gen.py");
    assert_coverage(&check(json!(["src/*.py", "!src/a.gen.py"])), 0, 1, &["src/app.py"]);
}

#[test]
fn corrupt_index_is_undetermined_only_if_an_ignored_entry_matches() {
    let fixture = create_repository(&[]);
    let index = std::fs::read(fixture.directory.join(".git/index")).unwrap();
    for length in [0, 20, index.len() / 2, index.len() - 1] {
        fixture.write(".git/index", &index[..length]);
        assert_undetermined(&expand_globs(&fixture, &["src/*.py"]).1, "the git index is corrupt");
    }
    assert_eq!(expand_globs(&fixture, &["trash/*.py"]).1.get("undetermined"), None);
}

#[test]
fn rejects_an_index_whose_paths_expand_past_the_limit() {
    let fixture = create_fixture(&["a.py"]);
    fixture.write(".gitignore", "a.py\n");
    // Each version 4 entry repeats the previous path of 1 MiB, and takes 64 bytes itself.
    let make_entry = |suffix: &[u8]| [&[0; 60][..], &[0x0F, 0xFF, 0], suffix, &[0]].concat();
    for (entry_count, is_rejected) in [(2_u32, false), (100_000, true)] {
        let entries = [make_entry(&vec![b'x'; 1 << 20]), make_entry(b"").repeat(entry_count as usize - 1)].concat();
        fixture.write(".git/index", [&b"DIRC\0\0\0\x04"[..], &entry_count.to_be_bytes(), &entries, &[0; 20]].concat());
        let (_, result) = expand_globs(&fixture, &["*.py"]);
        assert_eq!(result["summary"].to_string().contains("the git index is corrupt"), is_rejected, "{result}");
    }
}
