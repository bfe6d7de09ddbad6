//! Near misses: a missing key that was found under another spelling.

use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeyRange, KeySet};

/// Returns how `found` differs from `expected`, when `unrelated_count` other keys were also found.
fn find_difference(expected: &str, found: &str, unrelated_count: usize) -> Option<&'static str> {
    let unrelated_keys: Vec<_> = (0..unrelated_count).map(|number| format!("zz{number}")).collect();
    let keys: Vec<_> = unrelated_keys.iter().map(String::as_str).chain([found]).collect();
    let declared = ExpectedSet::Listed(KeySet::new(vec![expected], &KeyNormalizer::Exact));
    let comparison = declared.compare(&keys);
    assert_eq!(comparison.matched_count(), 0);
    let hints = comparison.find_near_misses();
    assert!(hints.iter().all(|hint| hint.expected == expected && hint.found == found));
    hints.first().map(|hint| hint.difference.as_str())
}

#[test]
fn a_hint_names_the_difference_in_short_lists_and_in_long_ones() {
    for (expected, found, difference) in [
        ("src/main.rs", "./src/main.rs", "path spelling"),
        ("src/main.rs", r"src\main.rs", "path spelling"),
        ("README.md", "readme.md", "case"),
        ("ÉTÉ", "été", "case"),
        ("CC-6.1", "cc 6.1", "punctuation"),
        ("007", "7", "number format"),
        ("INV-0100", "INV-100", "number format"),
        ("12", "12.0", "number format"),
        ("msa.md", "msa.parquet", "extension"),
        ("msa.md", "msa", "extension"),
        ("msa.md", "msa.md#p2", "fragment"),
        ("src/a.rs:12", "src/a.rs", "fragment"),
        ("msa.md#p2", "msa.pdf#P2", "extension"),
        ("msa.md", "/data/acme/msa.md", "folder"),
        ("é.md", "é/é.md", "folder"),
    ] {
        assert_eq!([0, 2_500].map(|count| find_difference(expected, found, count)), [Some(difference); 2], "{found}");
    }
}

#[test]
fn a_different_key_is_not_a_near_miss() {
    for (expected, found) in [
        ("amendment-1.md", "amendment-2.md"),
        ("acme/msa.md", "globex/msa.md"),
        ("1-11", "11-1"),
        ("100", "10"),
        ("v1.2", "v1.3"),
        ("msa", "msa.original"),
        ("msa", "msa.a-b"),
        ("abcd.md", "abce.md"),
        ("docs/abcd.md", "docs/abce.md"),
        ("msa.md#p2", "msa.md#p3"),
        ("contract", "contrary"),
        ("été", "ôtô"),
        ("-", "+"),
    ] {
        assert_eq!(find_difference(expected, found, 0), None, "{found}");
    }
}

#[test]
fn typos_are_searched_only_in_short_lists_of_short_keys() {
    assert_eq!(find_difference("leas1", "laes1", 2_499), Some("one letter"));
    assert_eq!(find_difference("leas1", "laes1", 2_500), None);
    let build_paths = |bytes: usize| ["lease", "laese"].map(|name| format!("{}/{name}", "f".repeat(bytes - 6)));
    assert_eq!([200, 201].map(build_paths).map(|[a, b]| find_difference(&a, &b, 0)), [Some("one letter"), None]);
}

#[test]
fn a_very_long_range_is_searched_only_near_its_start() {
    let range = KeyRange::parse("INV-00001", "INV-99999999999").unwrap();
    let expected = ExpectedSet::Range(&range, &KeyNormalizer::Exact);
    let hints = expected.compare(&["inv-10002", "inv-10003"]).find_near_misses();
    assert_eq!(hints.iter().map(|hint| hint.found).collect::<Vec<_>>(), ["inv-10002"]);
}
