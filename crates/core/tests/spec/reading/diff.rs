//! The lines that a unified diff requires. `tests/spec/reading/diff.rs` compares whole diffs with git.

#[path = "../../../../../fuzz/invariants/diff.rs"]
mod invariants;

use assurance_core::diff::{Diff, DiffError, ExclusionReason, LineMismatch, is_lock_file, parse_diff};
use proptest::prelude::*;

const HEADER: &str =
    "diff --git a/src/a.rs b/src/a.rs\nindex 1a2b3c4..5d6e7f8 100644\n--- a/src/a.rs\n+++ b/src/a.rs\n";
const HUNK: &str = "@@ -1,2 +1,3 @@\n a\n+b\n c\n";

fn parse(text: &str) -> Result<Diff, DiffError> {
    parse_diff(text, |path| path == "src/a.rs")
}

fn get_required_lines(diff_text: &str, file_text: &str) -> Result<Vec<i64>, LineMismatch> {
    let diff = parse(diff_text).unwrap();
    assert_eq!(diff.changes.iter().map(|change| &change.path).collect::<Vec<_>>(), ["src/a.rs"], "{diff_text}");
    Ok(diff.changes[0].get_required_lines(file_text)?.iter_from_offset(0).collect())
}

#[test]
fn requires_added_lines_and_the_line_after_a_pure_deletion() {
    for (hunks, file_text, expected) in [
        (HUNK, "a\nb\nc\n", vec![2]),
        ("@@ -1,3 +1,3 @@\n a\n-old\n+b\n c\n", "a\nb\nc\n", vec![2]),
        ("@@ -1,4 +1,2 @@\n a\n-old\n-old\n c\n", "a\nc\n", vec![2]),
        ("@@ -1,4 +1,4 @@\n a\n-old\n b\n+c\n d\n", "a\nb\nc\nd\n", vec![2, 3]),
        ("@@ -1,3 +1,2 @@\n a\n b\n-old\n", "a\nb\n", vec![2]),
        ("@@ -1 +0,0 @@\n-old\n@@ -4 +2,0 @@\n-old\n@@ -6,0 +5 @@\n+e\n", "a\nb\nc\nd\ne\nf\n", vec![1, 3, 5]),
        ("@@ -1 +0,0 @@\n-old\n", "", vec![]),
        ("@@ -1 +1,2 @@\n-a\n\\ No newline at end of file\n+a\n+b\n\\ No newline at end of file\n", "a\nb", vec![1, 2]),
        ("@@ -1,2 +1,2 @@\n--- old\n+++ new\n @@ -1 +1 @@\n", "++ new\n@@ -1 +1 @@\n", vec![1]),
        ("@@ -1,2 +1,3 @@\n\n+b\n c\n", "\nb\nc\n", vec![2]),
    ] {
        assert_eq!(get_required_lines(&format!("{HEADER}{hunks}"), file_text), Ok(expected), "{hunks}");
    }
}

#[test]
fn ignores_line_endings_and_byte_order_mark() {
    let diff_text = format!("{HEADER}{HUNK}");
    let marked_diff = diff_text.replace("\n a\n", "\n \u{feff}a\r\r\n");
    for diff_text in [diff_text.trim_end(), &diff_text.replace('\n', "\r\n"), &marked_diff] {
        for file_text in ["a\nb\nc", "a\r\nb\r\nc\r\n"] {
            assert_eq!(get_required_lines(diff_text, file_text), Ok(vec![2]));
        }
    }
}

#[test]
fn finds_the_path_in_each_header_style() {
    for header in [
        "diff --git src/a.rs src/a.rs\n--- src/a.rs\n+++ src/a.rs\n",
        "diff --git c/src/a.rs w/src/a.rs\n--- c/src/a.rs\n+++ w/src/a.rs\n",
        "diff --git a/b.rs b/src/a.rs\nsimilarity index 80%\nrename from b.rs\nrename to src/a.rs\n--- a/b.rs\n+++ b/src/a.rs\n",
        "diff --git a/b.rs b/src/a.rs\nsimilarity index 80%\ncopy from b.rs\ncopy to src/a.rs\n--- a/b.rs\n+++ b/src/a.rs\n",
        "--- a/src/a.rs\n+++ \"b/src/\\141.rs\"\n",
        "diff -ru old/src/a.rs new/src/a.rs\n--- old/src/a.rs\t2024-01-01 10:00:00\n+++ new/src/a.rs\t2024-01-02 10:00:00\n",
        "Index: src/a.rs\n=====\n--- src/a.rs\t(revision 7)\n+++ src/a.rs\t(working copy)\n",
        &format!("From 1a2b Mon Sep 17 00:00:00 2001\nSubject: Add b\n\n+ a bullet\n---\n src/a.rs | 1 +\n\n{HEADER}"),
    ] {
        assert_eq!(get_required_lines(&format!("{header}{HUNK}-- \n2.50.0\n"), "a\nb\nc\n"), Ok(vec![2]));
    }
}

#[test]
fn excludes_files_without_lines_to_review() {
    use ExclusionReason::*;
    for (text, path, reason) in [
        ("diff --git a/x b/x\ndeleted file mode 100644\n--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "x", Deleted),
        ("--- old/x\t2024-01-01\n+++ new/x\t1970-01-01\n@@ -1 +0,0 @@\n-a\n", "x", Deleted),
        ("diff --git a/x b/x\nindex 1a2b..3c4d 100644\nBinary files a/x and b/x differ\n", "x", Binary),
        ("diff --git a/x b/x\ndeleted file mode 100644\nindex 1a2b3c4..0000000\n", "x", Deleted),
        (
            "--- /dev/null\n+++ b/x\n@@ -0,0 +1,3 @@\n+version https://git-lfs.github.com/spec/v1\n+oid sha256:1a\n+size 9\n",
            "x",
            Binary,
        ),
        ("Binary files old/x and new/x differ\n", "x", Binary),
        ("--- a/web/yarn.lock\n+++ b/web/yarn.lock\n@@ -1 +1 @@\n-a\n+b\n", "web/yarn.lock", LockFile),
        ("diff --git a/x b/x\nindex 1a2b..3c4d 120000\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n", "x", SymbolicLink),
        ("diff --git a/x b/x\nindex 1a2b..3c4d 160000\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n", "x", Submodule),
        ("diff --git a/x b/y z\nsimilarity index 100%\nrename from x\nrename to y z\n", "y z", NoChangedLines),
        ("diff --git a/x b/x\nold mode 100644\nnew mode 100755\n", "x", NoChangedLines),
        ("diff --git a/x b/x\nnew file mode 100644\nindex 0000000..e69de29\n", "x", NoChangedLines),
    ] {
        let diff = parse(text).unwrap();
        let excluded: Vec<_> = diff.excluded.iter().map(|file| (file.path.as_str(), file.reason)).collect();
        assert_eq!((diff.changes.len(), excluded), (0, vec![(path, reason)]), "{text}");
    }
}

#[test]
fn does_not_take_source_files_for_lock_files() {
    for path in ["src/lock.rs", "Cargo.lock/notes.md", "my-package-lock.json", "clock", "file.lock.ts"] {
        assert!(!is_lock_file(path), "{path}");
    }
}

#[test]
fn rejects_text_that_may_hide_a_change() {
    let invalid_section = || DiffError::InvalidSection { line_number: 1 };
    for (text, error) in [
        ("fatal: bad revision 'main'\n".to_owned(), DiffError::NotUnifiedDiff),
        (" src/a.rs | 1 +\n 1 file changed\n".to_owned(), DiffError::NotUnifiedDiff),
        (format!("{HEADER}{HUNK}... 20 lines omitted ...\n@@ -30 +31 @@\n-x\n+y\n"), invalid_section()),
        (format!("{HEADER}{HUNK}+one more line than the header counts\n"), invalid_section()),
        (format!("{HEADER}{HUNK}--- b.rs\n+++ b.rs\n{HUNK}"), invalid_section()),
        (format!("{HEADER}{HUNK}diff --cc b.rs\n"), DiffError::CombinedDiff { line_number: 9 }),
        ("diff --git a/x b/y\nsimilarity index 90%\nrename from x\nrename to y\n".to_owned(), invalid_section()),
        ("Only in new: b.rs\n".to_owned(), DiffError::OmittedFile { line_number: 1 }),
    ] {
        assert_eq!(parse(&text).unwrap_err(), error, "{text}");
    }
}

#[test]
fn rejects_a_diff_that_ends_inside_a_section() {
    let section = format!("{HEADER}{HUNK}");
    let lines: Vec<&str> = section.split_inclusive('\n').collect();
    for line_count in 1..lines.len() {
        let text = format!("{}{}", section.replace("a.rs", "b.rs"), lines[..line_count].concat());
        assert_eq!(parse(&text).unwrap_err(), DiffError::InvalidSection { line_number: 9 }, "{text}");
    }
}

#[test]
fn reports_the_first_line_that_differs_from_the_diff() {
    let new_file = "--- /dev/null\n+++ b/src/a.rs\n@@ -0,0 +1 @@\n+a\n";
    for (diff_text, file_text, line_number) in [
        (format!("{HEADER}{HUNK}"), "a\nB\nc\n", 2),
        (format!("{HEADER}{HUNK}"), "inserted\na\nb\nc\n", 1),
        (format!("{HEADER}{HUNK}"), "a\nb\n", 3),
        (format!("{HEADER}@@ -1 +1,2 @@\n a\n+b\n"), "a\nb\nappended\n", 3),
        (format!("{HEADER}@@ -1,2 +1 @@\n a\n-not deleted\n"), "a\nnot deleted\n", 2),
        (format!("{HEADER}@@ -9 +8,0 @@\n-old\n"), "a\n", 2),
        (new_file.to_owned(), "a\nappended\n", 2),
    ] {
        assert_eq!(get_required_lines(&diff_text, file_text), Err(LineMismatch { line_number }), "{diff_text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded::create_seeded_config(300))]

    #[test]
    fn damaged_diffs_keep_the_invariants(
        seed in prop::sample::select(vec![
            include_str!("../../../../../fuzz/seeds/diff/git"),
            include_str!("../../../../../fuzz/seeds/diff/plain"),
        ]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[-+@ 0,\n\"\\\\é]{0,2}|18446744073709551614"), 0..3),
    ) {
        let mut bytes = seed.as_bytes().to_vec();
        for (position, replacement) in edits {
            let index = position.index(bytes.len());
            bytes.splice(index..=index, replacement.bytes());
        }
        invariants::check(&bytes);
    }

    #[test]
    fn editing_a_required_line_always_outdates_the_diff(
        old_lines in prop::collection::vec("[-+ @a]{0,2}\n", 0..20),
        new_lines in prop::collection::vec("[-+ @a]{0,2}\n", 1..20),
    ) {
        prop_assume!(old_lines != new_lines);
        let mut options = diffy::DiffOptions::new();
        let diff_text = options.set_modified_filename("src/a.rs").create_patch(&old_lines.concat(), &new_lines.concat()).to_string();
        let required_lines = get_required_lines(&diff_text, &new_lines.concat()).unwrap();
        prop_assert!(!required_lines.is_empty());
        for line_number in required_lines {
            let mut edited_lines = new_lines.clone();
            edited_lines[line_number as usize - 1] = "edited\n".into();
            prop_assert_eq!(get_required_lines(&diff_text, &edited_lines.concat()), Err(LineMismatch { line_number: line_number as usize }));
        }
    }
}
