//! Set comparison and key equality.

use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeyRange, KeySet};
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

#[derive(Debug, PartialEq)]
struct Outcome {
    read: u64,
    required: u64,
    missing: Vec<String>,
    unexpected: Vec<String>,
}

fn compare_sets(expected: &ExpectedSet, found: &[impl AsRef<str>]) -> Outcome {
    let found: Vec<_> = found.iter().map(AsRef::as_ref).collect();
    let comparison = expected.compare(&found);
    let missing: Vec<_> = comparison.missing_from(0).map(String::from).collect();
    assert_eq!(comparison.missing_count(), missing.len() as u64);
    assert!(comparison.missing_from(2).eq(missing.iter().skip(2).map(String::as_str)));
    let unexpected = comparison.unexpected().iter().map(|key| key.to_string()).collect();
    Outcome { read: comparison.matched_count(), required: comparison.required_count(), missing, unexpected }
}

fn compare(expected: &[impl AsRef<str>], found: &[impl AsRef<str>]) -> Outcome {
    compare_sets(
        &ExpectedSet::Listed(KeySet::new(expected.iter().map(AsRef::as_ref).collect(), &KeyNormalizer::Exact)),
        found,
    )
}

fn generate_keys() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((0..16).prop_map(|number| format!("k{number}")), 0..14)
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn a_comparison_agrees_with_a_linear_search(expected in generate_keys(), found in generate_keys()) {
        let distinct = |keys: &[String]| -> Vec<String> {
            keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key)).map(|(_, key)| key.clone()).collect()
        };
        let (read, missing): (Vec<_>, Vec<_>) = distinct(&expected).into_iter().partition(|key| found.contains(key));
        let mut unexpected: Vec<_> = distinct(&found).into_iter().filter(|key| !expected.contains(key)).collect();
        unexpected.sort();
        let required = (read.len() + missing.len()) as u64;
        prop_assert_eq!(compare(&expected, &found), Outcome { read: read.len() as u64, required, missing, unexpected });
    }

    #[test]
    fn order_and_repeats_change_nothing(
        expected in generate_keys(),
        (found, shuffled) in generate_keys().prop_flat_map(|keys| (Just(keys.clone()), Just([keys.clone(), keys].concat()).prop_shuffle())),
    ) {
        let reference = compare(&expected, &found);
        prop_assert_eq!(&compare(&[expected.clone(), expected.clone()].concat(), &shuffled), &reference);
        let reversed = compare(&expected.into_iter().rev().collect::<Vec<_>>(), &found);
        prop_assert_eq!((reversed.read, reversed.required), (reference.read, reference.required));
    }

    #[test]
    fn unexpected_keys_never_improve_coverage(expected in generate_keys(), found in generate_keys()) {
        let similar_keys = expected.iter().flat_map(|key| [key.to_uppercase(), format!("./{key}"), format!("{key}.md")]);
        let padded = compare(&expected, &found.iter().cloned().chain(similar_keys).collect::<Vec<_>>());
        let reference = compare(&expected, &found);
        prop_assert_eq!((padded.read, padded.missing), (reference.read, reference.missing));
    }

    #[test]
    fn removing_a_found_key_never_improves_coverage(expected in generate_keys(), found in generate_keys(), removed_index in 0..14_usize) {
        let remaining: Vec<_> = found.iter().enumerate().filter(|(index, _)| *index != removed_index).map(|(_, key)| key).collect();
        prop_assert!(compare(&expected, &remaining).read <= compare(&expected, &found).read);
    }

    #[test]
    fn a_range_is_equivalent_to_the_list_of_its_keys(first in 0..8, last in 8..16, found in generate_keys()) {
        let range = KeyRange::parse(&format!("k{first}"), &format!("k{last}")).unwrap();
        let listed_keys: Vec<_> = (first..=last).map(|number| format!("k{number}")).collect();
        prop_assert_eq!(compare_sets(&ExpectedSet::Range(&range, &KeyNormalizer::Exact), &found), compare(&listed_keys, &found));
    }
}

#[test]
fn keys_are_trimmed_and_blank_keys_are_dropped() {
    let outcome = compare(&[" a\t", "", "\u{feff}b", "\u{a0}", "c d"], &["a", "b\r", " ", "c  d"]);
    assert_eq!(outcome, Outcome { read: 2, required: 3, missing: vec!["c d".into()], unexpected: vec!["c  d".into()] });
}

#[test]
fn canonically_equivalent_keys_are_equal_and_compatibility_forms_are_not() {
    let outcome = compare(
        &["Cafe\u{301}", "Café", "한", "ﬁle", "straße"],
        &["Café", "\u{1112}\u{1161}\u{11ab}", "file", "strasse"],
    );
    assert_eq!((outcome.read, outcome.missing), (2, vec!["ﬁle".to_owned(), "straße".into()]));
}

#[test]
fn a_path_has_one_normalized_spelling() {
    let paths = KeyNormalizer::from_base_directories(["/work/app", r"C:\app\"]);
    for (key, reference) in [
        ("src/a.rs", "src/a.rs"),
        ("./src//a.rs", "src/a.rs"),
        (r"src\a.rs", "src/a.rs"),
        ("src/deep/../a.rs", "src/a.rs"),
        ("src/", "src"),
        ("/work/app/src/a.rs", "src/a.rs"),
        ("file:///work/app/src/a.rs", "src/a.rs"),
        ("C:/app/src/a.rs", "src/a.rs"),
        ("/work/apple/a.rs", "/work/apple/a.rs"),
        ("/work/app/../a.rs", "/work/a.rs"),
        ("/src/a.rs", "/src/a.rs"),
        ("../../a.rs", "../../a.rs"),
        ("SRC/A.rs", "SRC/A.rs"),
    ] {
        assert_eq!(paths.normalize(key), reference);
    }
}

#[test]
fn a_key_is_reported_as_it_was_first_written() {
    let paths = KeyNormalizer::from_base_directories(["/app"]);
    let expected = ExpectedSet::Listed(KeySet::new(vec!["./a", "a", "b"], &paths));
    let outcome = compare_sets(&expected, &["/app/b", "c", "./c"]);
    assert_eq!(outcome, Outcome { read: 1, required: 2, missing: vec!["./a".into()], unexpected: vec!["./c".into()] });
}

/// Keys are joined by a 32-bit hash. Among this many keys, a few pairs collide.
#[test]
fn keys_with_equal_hashes_stay_distinct() {
    const COUNT: usize = 150_000;
    let text: String = (100_000..100_000 + 2 * COUNT).map(|number| number.to_string()).collect();
    let keys: Vec<_> = (0..2 * COUNT).map(|index| &text[index * 6..][..6]).collect();
    let positions = KeySet::new(keys[..COUNT].to_vec(), &KeyNormalizer::Exact).find_positions(&keys);
    assert!(positions.iter().enumerate().all(|(number, index)| *index == (number < COUNT).then_some(number as u32)));
}

#[test]
fn a_normalized_path_is_not_copied() {
    assert!(matches!(
        KeyNormalizer::from_base_directories(["/app"]).normalize("src/a.rs"),
        std::borrow::Cow::Borrowed(_)
    ));
}

#[test]
fn a_normalized_key_is_not_copied() {
    assert!(matches!(KeyNormalizer::Exact.normalize("été"), std::borrow::Cow::Borrowed("été")));
}

#[test]
fn repeated_keys_are_counted_in_declared_order() {
    let set = KeySet::new(vec!["b", "a", " b", "c", "a", "b"], &KeyNormalizer::Exact);
    assert_eq!((set.keys(), set.duplicates()), (&["b", "a", "c"][..], &[("b", 3), ("a", 2)][..]));
}

const SIMILAR_PATHS: [[&str; 2]; 4] =
    [["a.txt", "a.txt "], ["a.txt", "\ta.txt"], ["\u{e9}.txt", "e\u{301}.txt"], ["a/b.txt", r"a\b.txt"]];

#[test]
fn files_with_similar_names_are_matched_only_by_their_literal_spelling() {
    let normalizer = KeyNormalizer::from_base_directories(["/app"]);
    for paths in SIMILAR_PATHS {
        let listed = KeySet::with_distinct_files(paths.to_vec(), &normalizer, |_, _| true);
        for set in [KeySet::from_file_paths(paths.to_vec(), &normalizer), listed] {
            let expected = ExpectedSet::Listed(set);
            for (found, other) in [(paths[0], paths[1]), (paths[1], paths[0])] {
                for spelling in [found.to_owned(), format!("/app/{found}")] {
                    let outcome = compare_sets(&expected, &[spelling]);
                    assert!(outcome.read <= 1 && outcome.missing.contains(&other.to_owned()), "{outcome:?}");
                }
                assert_eq!(compare_sets(&expected, &[found]).missing, [other]);
            }
            assert_eq!(compare_sets(&expected, &paths).read, 2);
        }
    }
}

#[test]
fn a_file_without_a_similar_sibling_is_matched_by_any_spelling() {
    let normalizer = KeyNormalizer::from_base_directories(["/app"]);
    for [path, spelling] in SIMILAR_PATHS {
        let expected = ExpectedSet::Listed(KeySet::from_file_paths(vec![path], &normalizer));
        assert_eq!(compare_sets(&expected, &[spelling]).read, 1, "{spelling:?}");
    }
}
