//! Expected keys inside found keys.

use assurance_core::keys::{ExpectedSet, KeyNormalizer, KeyRange, KeySet, MAX_CONTAINED_KEY_BYTES};
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

fn list_missing(expected: &[&str], found: &[&str]) -> Vec<String> {
    let expected = ExpectedSet::Listed(KeySet::new(expected.to_vec(), &KeyNormalizer::Exact));
    expected.compare_substrings(found).unwrap().missing_from(0).map(String::from).collect()
}

#[test]
fn a_key_matches_only_at_token_boundaries() {
    for (key, text, is_match) in [
        ("INV-12", "receipts/INV-12_acme.pdf", true),
        ("INV-12", "scan INV-12.pdf", true),
        ("INV-12", "INV-12", true),
        ("INV-12", "請求書INV-12.pdf", true),
        ("#12", "order#12", true),
        ("Caf\u{e9} Rio", "2024 Cafe\u{301} Rio.pdf", true),
        ("INV-12", "INV-123.pdf", false),
        ("INV-12", "INV-12a.pdf", false),
        ("INV-12", "XINV-12.pdf", false),
        ("INV-12", "éINV-12.pdf", false),
        ("INV-12", "inv-12.pdf", false),
        ("INV-1", "INV-1.5.pdf", false),
        ("2024-1", "2024-1-5.pdf", false),
        ("INV-1.5", "INV-1.5.pdf", true),
        ("INV-1", "INV-1.7z", true),
        ("INV-12", "INV-12_2024-03-01.pdf", true),
        ("INV-12", "INV-12.01.03.2024.pdf", true),
        ("INV-12", "INV-12-acme.pdf", true),
        ("2024-1", "2024-1-2024-03-01.pdf", true),
        ("12", "2012.pdf", false),
        ("12", "2024-12-01_INV-77.pdf", false),
        ("2024", "scan 01.12.2024 77.pdf", false),
        ("12", "2024-12-01_12.pdf", true),
        ("1001", "1001-2024-03-05.pdf", true),
        ("2024-03", "2024-03-05.pdf", true),
    ] {
        assert_eq!(list_missing(&[key], &[text]).is_empty(), is_match, "{key} in {text}");
    }
}

#[test]
fn one_found_key_can_contain_several_expected_keys() {
    assert_eq!(list_missing(&["INV-1", "INV-2", "INV-3"], &["INV-1+INV-3.pdf"]), ["INV-2"]);
}

#[test]
fn a_key_inside_a_longer_expected_key_does_not_match() {
    assert_eq!(list_missing(&["INV-12", "INV-12-A", "12-A"], &["INV-12-A.pdf"]), ["INV-12", "12-A"]);
}

#[test]
fn the_keys_of_a_range_are_found_without_listing_them() {
    let range = KeyRange::parse("INV-1", "INV-9000000000").unwrap();
    let expected = ExpectedSet::Range(&range, &KeyNormalizer::Exact);
    let comparison = expected.compare_substrings(&["a/INV-2_x.pdf", "INV-8999999999.pdf", "INV-03.pdf"]).unwrap();
    assert_eq!((comparison.matched_count(), comparison.unexpected()), (2, &["INV-03.pdf"][..]));
}

#[test]
fn another_spelling_inside_a_found_key_is_a_near_miss() {
    let expected =
        ExpectedSet::Listed(KeySet::new(vec!["INV-12", "INV-13", "INV-0014", "INV-15"], &KeyNormalizer::Exact));
    let comparison =
        expected.compare_substrings(&["a/inv-12.pdf", "INV13_x.pdf", "INV-14.pdf", "INV-150.pdf"]).unwrap();
    let differences: Vec<_> =
        comparison.find_near_misses().iter().map(|hint| (hint.found, hint.difference.as_str())).collect();
    assert_eq!(
        differences,
        [("a/inv-12.pdf", "case"), ("INV13_x.pdf", "punctuation"), ("INV-14.pdf", "number format")]
    );
}

#[test]
fn a_key_over_the_length_limit_is_rejected() {
    let key = "k".repeat(MAX_CONTAINED_KEY_BYTES + 1);
    let expected = ExpectedSet::Listed(KeySet::new(vec![&key], &KeyNormalizer::Exact));
    assert!(expected.compare_substrings(&[&key]).is_err());
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn single_token_keys_agree_with_splitting_the_text(
        keys in prop::collection::btree_set("[ab1é]{1,3}", 1..8),
        text in "[ab1é _./-]{0,24}",
    ) {
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        let tokens: Vec<_> = text.split(|character: char| !character.is_alphanumeric()).collect();
        let absent: Vec<_> = keys.iter().copied().filter(|key| !tokens.contains(key)).collect();
        prop_assert_eq!(list_missing(&keys, &[&text]), absent);
    }
}
