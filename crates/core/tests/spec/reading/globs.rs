//! Glob matching, one path component at a time.

use assurance_core::keys::KeyNormalizer;
use assurance_core::keys::globs::{GlobError, GlobSet, IgnoreReason, MAX_PATTERNS};

fn compile_globs(globs: &[&str]) -> Result<GlobSet, GlobError> {
    GlobSet::new(globs, &KeyNormalizer::from_base_directories(["/app"]))
}

#[track_caller]
fn assert_matches(globs: &[&str], included: &[&str], not_included: &[&str]) {
    let glob_set = compile_globs(globs).unwrap();
    let paths = included.iter().chain(not_included).copied();
    assert_eq!(paths.filter(|path| glob_set.is_match(path)).collect::<Vec<_>>(), included, "{globs:?}");
    assert_eq!(glob_set.glob_count(), globs.len());
}

/// Returns whether `glob` includes the file `data/{name}`, which is ignored for `reason`.
fn includes_ignored_file(glob: &str, name: &str, reason: IgnoreReason) -> bool {
    let glob_set = compile_globs(&[glob]).unwrap();
    let state = glob_set.match_name(&glob_set.initial_state(), "data", None).child_state;
    !glob_set.match_name(&state, name, Some(reason)).glob_indexes.is_empty()
}

#[test]
fn only_double_star_crosses_a_slash() {
    assert_matches(&["*.rs"], &["a.rs"], &["src/a.rs", "a.rsx", "A.RS", "a.rs/b"]);
    assert_matches(&["src/**/*.rs"], &["src/a.rs", "src/x/y/a.rs"], &["a.rs", "src/a.md", "x/src/a.rs"]);
    assert_matches(&["**.rs", "docs/**.md"], &["a.rs", "x/y/a.rs", "docs/x/a.md"], &["a.md"]);
    assert_matches(&["src/**"], &["src/a", "src/x/a"], &["src", "srcs/a"]);
    assert_matches(&["**/test/**/?[0-9].py"], &["test/a1.py", "x/test/y/b2.py"], &["x/a1.py", "test/ab.py"]);
}

#[test]
fn literal_path_matches_a_file_or_a_directory_tree() {
    assert_matches(&["src", "docs/a.md"], &["src", "src/x/a", "docs/a.md"], &["srcs", "docs", "docs/b.md"]);
    assert_matches(&[r" .\src\*.rs ", "/app/docs/*"], &["src/a.rs", "docs/a"], &["app/docs/a"]);
    assert_matches(&["app/[slug]/é*"], &["app/[slug]/e\u{301}"], &["app/slug/é"]);
}

#[test]
fn braces_can_nest_and_contain_slashes() {
    let included = ["src/x/a.rs", "lib/a.ts", "lib/a.tsx"];
    assert_matches(&["{src/x,lib}/*.{rs,t{s,sx}}"], &included, &["src/a.rs", "lib/a.t"]);
    assert_matches(&["{id}/{a,b}", "{c,d}e}"], &["{id}/a", "ce}"], &["id/a"]);
}

#[test]
fn exclusion_overrides_wildcards_but_not_a_literal_path() {
    assert_matches(&["!**/gen/**", "**/*.rs"], &["a.rs", "x/gen.rs"], &["gen/a.rs", "x/gen/y/a.rs"]);
    assert_matches(&["src", "!src/gen", "!**/*.md"], &["src/a.rs"], &["src/gen/a.rs", "src/a.md"]);
    assert_matches(&["**", "!gen", "gen/x/keep.rs"], &["a", "gen/x/keep.rs"], &["gen/a", "gen/x/a"]);
    assert_matches(&["gen/x", "!gen/x/a", "!gen/*"], &["gen/x"], &["gen/x/a", "gen/x/b", "gen/y"]);
    assert_matches(&["gen/x/*.rs", "!gen"], &[], &["gen/x/a.rs"]);
}

#[test]
fn prunes_directories_that_cannot_contain_a_match() {
    let glob_set = compile_globs(&["src/*.rs", "l*/a", "!docs/x"]).unwrap();
    for (name, is_pruned, is_literal_path) in [("src", false, true), ("lib", false, false), ("docs", true, false)] {
        let name_match = glob_set.match_name(&glob_set.initial_state(), name, None);
        assert_eq!((name_match.child_state.is_empty(), name_match.is_literal_path), (is_pruned, is_literal_path));
    }
}

#[test]
fn includes_an_ignored_name_only_if_the_glob_is_specific() {
    for (glob, is_included) in [("data/.env", true), ("data/.e*", true), ("data/*", false), ("data/**", false)] {
        assert_eq!(includes_ignored_file(glob, ".env", IgnoreReason::Hidden), is_included, "{glob}");
    }
    let reason = IgnoreReason::Gitignore { rule: "**/*.csv" };
    for (glob, is_included) in
        [("data/a.csv", true), ("data/*.csv", true), ("data/*", false), ("**/*.csv", false), ("*/*.csv", false)]
    {
        assert_eq!(includes_ignored_file(glob, "a.csv", reason), is_included, "{glob}");
    }
    let glob_set = compile_globs(&["*.csv"]).unwrap();
    assert!(glob_set.match_name(&glob_set.initial_state(), "a.csv", Some(reason)).glob_indexes.is_empty());
}

#[test]
fn rejects_invalid_globs_with_the_cause() {
    let (longest_glob, longest_list) = ("a".repeat(4_096), vec!["a"; MAX_PATTERNS]);
    assert!(compile_globs(&[&longest_glob]).is_ok() && compile_globs(&longest_list).is_ok());
    for (globs, cause) in [
        (vec!["../*"], "outside the folder"),
        (vec!["/etc/*"], "outside the folder"),
        (vec!["[z-a]"], "is not a valid glob"),
        (vec!["!*.rs"], "only excludes"),
        (vec![&format!("{longest_glob}a")], "4096 bytes"),
        ([&longest_list[..], &["a"]].concat(), "1000 patterns"),
        (vec![&"{a,b}".repeat(40)], "1000 patterns"),
    ] {
        assert!(compile_globs(&globs).err().unwrap().to_string().contains(cause), "{cause}");
    }
}
