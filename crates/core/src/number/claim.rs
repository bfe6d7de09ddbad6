//! Whether a claimed total matches, and the verdict on a set of claims.

use bigdecimal::BigDecimal;

/// A sum in binary floating point prints with at least this many significant digits when it is inexact.
const MIN_FLOAT_SUM_DIGITS: u64 = f64::DIGITS as u64;

/// How far a total may differ from its claim.
#[derive(Clone, Debug)]
pub enum Tolerance {
    /// Less than 0.005, and less than half of the claim's last decimal digit. A claim that may have been summed in
    /// floating point may instead differ by `claim × 5e-9`, still under 0.005.
    Rounding,
    /// At most this much, inclusive. Zero requires equality.
    Absolute(BigDecimal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Current,
    Contradicted,
    Uncheckable,
    SourceGone,
}

impl Tolerance {
    pub fn exact() -> Self {
        Self::Absolute(BigDecimal::default())
    }

    /// Returns whether `claim` matches `total`, whose scale is the largest scale of its terms.
    pub fn is_match(&self, claim: &BigDecimal, total: &BigDecimal) -> bool {
        let difference = (total - claim).abs();
        if let Self::Absolute(max_difference) = self {
            return difference <= *max_difference;
        }
        let claim_scale = claim.fractional_digit_count().max(0);
        let half_last_digit = BigDecimal::new(5.into(), claim_scale + 1);
        let may_be_float_sum = claim.digits() >= MIN_FLOAT_SUM_DIGITS || claim_scale > total.fractional_digit_count();
        let max_float_error = claim.abs() * BigDecimal::new(5.into(), 9);
        difference < BigDecimal::new(5.into(), 3)
            && (difference < half_last_digit || may_be_float_sum && difference < max_float_error)
    }
}

impl Verdict {
    /// Returns the verdict on a source that exists, from the number of claims in each state.
    pub fn from_counts(matched_count: usize, divergent_count: usize, unchecked_count: usize) -> Self {
        if divergent_count > 0 {
            Self::Contradicted
        } else if matched_count == 0 || unchecked_count > 0 {
            Self::Uncheckable
        } else {
            Self::Current
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::Contradicted => "contradicted",
            Self::Uncheckable => "uncheckable",
            Self::SourceGone => "source_gone",
        }
    }
}
