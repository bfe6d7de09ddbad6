use assurance_core::number::{BigDecimal, Decimal, DecimalSum};
use proptest::prelude::*;

use super::parse_decimal;
use crate::seeded::create_seeded_config;

const MAX_DECIMAL: Decimal = Decimal::new(i128::MAX, 0);

fn sum_terms(terms: &[Decimal]) -> DecimalSum {
    let mut sum = DecimalSum::default();
    terms.iter().for_each(|&term| sum.add(term));
    sum
}

/// Converts through text, so that the library's own parser is the reference.
fn to_reference(decimal: Decimal) -> BigDecimal {
    decimal.to_string().parse().unwrap()
}

fn generate_decimal() -> impl Strategy<Value = Decimal> {
    (any::<i128>(), 0..127_u32, 0..=38_u32).prop_map(|(mantissa, shift, scale)| Decimal::new(mantissa >> shift, scale))
}

#[test]
fn sums_and_differences_keep_every_digit() {
    let [tenth, fifth, large, cent] = ["0.1", "0.2", "9007199254740992", "0.01"].map(parse_decimal);
    assert_eq!(tenth.checked_add(fifth), Some(parse_decimal("0.3")));
    assert_eq!(large.checked_add(cent), Some(parse_decimal("9007199254740992.01")));
    assert_eq!(cent.checked_sub(tenth), Some(parse_decimal("-0.09")));
    assert_eq!(Decimal::new(0, 0).checked_add(Decimal::new(1, 45)), Some(Decimal::new(1, 45)));
}

#[test]
fn overflow_returns_none() {
    assert_eq!(MAX_DECIMAL.checked_add(parse_decimal("1")), None);
    assert_eq!(MAX_DECIMAL.checked_add(parse_decimal("0.0")), None);
    assert_eq!(parse_decimal("1").checked_add(Decimal::new(1, 39)), None);
    assert_eq!(parse_decimal("0").checked_sub(Decimal::new(i128::MIN, 0)), None);
}

#[test]
fn formatting_keeps_the_scale_and_normalizing_drops_only_trailing_zeros_of_the_fraction() {
    for (text, normalized) in [("100.00", "100"), ("-1.250", "-1.25"), ("0.000", "0"), ("-0.05", "-0.05")] {
        assert_eq!(parse_decimal(text).to_string(), text);
        assert_eq!(parse_decimal(text).normalize(), parse_decimal(normalized));
    }
}

#[test]
fn a_running_sum_never_overflows() {
    let sum = sum_terms(&[MAX_DECIMAL, MAX_DECIMAL, parse_decimal("0.10")]);
    assert_eq!(sum.get_total().to_plain_string(), "340282366920938463463374607431768211454.10");
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn addition_equals_that_of_the_bigdecimal_library(left in generate_decimal(), right in generate_decimal()) {
        if let Some(sum) = left.checked_add(right) {
            prop_assert_eq!(to_reference(sum), to_reference(left) + to_reference(right));
        }
        if let Some(difference) = left.checked_sub(right) {
            prop_assert_eq!(to_reference(difference), to_reference(left) - to_reference(right));
        }
    }

    #[test]
    fn merged_sums_equal_the_sum_of_the_bigdecimal_library(
        first in prop::collection::vec(generate_decimal(), 0..20),
        second in prop::collection::vec(generate_decimal(), 0..20),
    ) {
        let mut sum = sum_terms(&first);
        sum.merge(&sum_terms(&second));
        prop_assert_eq!(sum.get_total(), first.into_iter().chain(second).map(to_reference).sum::<BigDecimal>());
    }
}
