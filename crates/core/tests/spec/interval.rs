//! Interval sets against `BTreeSet` as the reference.

use std::collections::BTreeSet;

use assurance_core::interval::{Interval, IntervalSet};
use proptest::prelude::*;

use crate::seeded::create_seeded_config;

fn generate_intervals() -> impl Strategy<Value = Vec<Interval>> {
    prop::collection::vec(
        (-20..20_i64, -2..6_i64).prop_map(|(first, length)| Interval::new(first, first + length)),
        0..6,
    )
}

fn collect_numbers(intervals: &[Interval]) -> BTreeSet<i64> {
    intervals.iter().flat_map(|interval| interval.first..=interval.last).collect()
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn intervals_agree_with_sets_of_numbers(kept in generate_intervals(), removed in generate_intervals(), offset in 0..12_u64) {
        let difference = IntervalSet::from_iter(kept.clone()).subtract(&IntervalSet::from_iter(removed.clone()));
        let expected = &collect_numbers(&kept) - &collect_numbers(&removed);
        prop_assert_eq!(collect_numbers(difference.intervals()), expected.clone());
        prop_assert_eq!(difference.count(), expected.len() as u64);
        prop_assert!(difference.intervals().windows(2).all(|pair| pair[0].last + 1 < pair[1].first));
        prop_assert!(difference.intervals().iter().all(|interval| interval.first <= interval.last));
        prop_assert!((-25..30).all(|number| difference.contains(number) == expected.contains(&number)));
        prop_assert!(difference.iter_from_offset(offset).eq(expected.into_iter().skip(offset as usize)));
    }
}

#[test]
fn the_ends_of_the_integers_do_not_overflow() {
    let all = IntervalSet::from_iter([Interval::new(i64::MIN, i64::MAX)]);
    let ends = IntervalSet::from_iter([Interval::from_point(i64::MIN), Interval::from_point(i64::MAX)]);
    assert_eq!(all.subtract(&ends).intervals(), [Interval::new(i64::MIN + 1, i64::MAX - 1)]);
}

#[test]
fn an_intersection_contains_the_numbers_of_both() {
    assert_eq!(Interval::new(1, 5).intersect(Interval::new(4, 9)), Interval::new(4, 5));
    assert_eq!(Interval::new(1, 3).intersect(Interval::new(4, 9)).count(), 0);
}
