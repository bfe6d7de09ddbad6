use assurance_core::number::{Tolerance, Verdict};

use super::parse_decimal;

fn is_match(tolerance: &Tolerance, claim: &str, total: &str) -> bool {
    tolerance.is_match(&parse_decimal(claim).into(), &parse_decimal(total).into())
}

#[test]
fn a_claim_may_differ_by_its_own_rounding_and_never_by_half_a_cent() {
    for (claim, matching_total, divergent_total) in [
        ("30", "30.004999", "30.005"),
        ("30.25", "30.245001", "30.245"),
        ("0", "0.004999", "0.005"),
        ("0.0021", "0.0021499", "0.00215"),
        // The last digit of a short claim counts, however large the total is.
        ("1234567.891", "1234567.8914", "1234567.892"),
        ("12.34567891", "12.34567891", "12.34567890"),
        // Summed in floating point, and printed in full or to more decimals than the cells have.
        ("200.00000000000003", "200.0000009", "200.0000011"),
        ("-200.00000000000000", "-200.000000999", "-200.000001"),
        ("9000000.010001", "9000000.01", "9000000.02"),
    ] {
        assert!(is_match(&Tolerance::Rounding, claim, matching_total), "{claim}");
        assert!(!is_match(&Tolerance::Rounding, claim, divergent_total), "{claim}");
    }
}

#[test]
fn an_absolute_tolerance_includes_its_bound() {
    let half = Tolerance::Absolute(parse_decimal("0.5").into());
    assert!(is_match(&half, "30", "29.50") && !is_match(&half, "30", "29.49"));
    assert!(is_match(&Tolerance::exact(), "30", "30.00") && !is_match(&Tolerance::exact(), "30", "30.0001"));
}

#[test]
fn current_requires_a_claim_and_every_claim_to_match() {
    for ((matched, divergent, unchecked), expected) in
        [((0, 0, 0), "uncheckable"), ((2, 0, 0), "current"), ((1, 0, 1), "uncheckable"), ((1, 1, 1), "contradicted")]
    {
        assert_eq!(Verdict::from_counts(matched, divergent, unchecked).as_str(), expected);
    }
}
