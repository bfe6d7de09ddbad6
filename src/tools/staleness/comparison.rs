//! The result of comparing each claim with the source.

use std::fmt;

use assurance_core::number::{BigDecimal, Tolerance, Verdict};
use assurance_core::text::truncate_text;

/// Each claim is in exactly one list.
#[derive(Default)]
pub struct Comparison {
    pub matched: Vec<Measure>,
    pub divergences: Vec<Divergence>,
    pub unchecked: Vec<Unchecked>,
}

#[derive(Clone, PartialEq)]
pub enum Measure {
    Rows,
    /// The total of the column with this name.
    Total(String),
    Sha256,
}

pub enum Divergence {
    Number { measure: Measure, claimed: BigDecimal, current: BigDecimal },
    Digest { claimed: String, current: String },
}

pub struct Unchecked {
    pub measure: Measure,
    pub why: String,
}

impl Comparison {
    /// The error in `current` says why the source has no such number.
    pub fn compare_numbers(
        &mut self,
        measure: Measure,
        claimed: BigDecimal,
        current: Result<BigDecimal, String>,
        tolerance: &Tolerance,
    ) {
        match current {
            Ok(current) if tolerance.is_match(&claimed, &current) => self.matched.push(measure),
            Ok(current) => self.divergences.push(Divergence::Number { measure, claimed, current }),
            Err(why) => self.unchecked.push(Unchecked { measure, why }),
        }
    }

    pub fn compare_digests(&mut self, claimed: String, current: Result<String, String>) {
        match current {
            Ok(current) if current == claimed => self.matched.push(Measure::Sha256),
            Ok(current) => self.divergences.push(Divergence::Digest { claimed, current }),
            Err(why) => self.unchecked.push(Unchecked { measure: Measure::Sha256, why }),
        }
    }

    /// If the digest matches, the file has not changed, and a figure that differs was read from it in another way.
    /// That is no evidence of stale data, so such figures become unchecked.
    pub fn discount_divergences_of_unchanged_file(&mut self, advice: &str) {
        if !self.matched.contains(&Measure::Sha256) {
            return;
        }
        for divergence in self.divergences.drain(..) {
            let why = format!(
                "the file has not changed, yet {divergence}, so it was read with other rules or options: {advice}"
            );
            self.unchecked.push(Unchecked { measure: divergence.get_measure(), why });
        }
    }

    pub fn count_claims(&self) -> usize {
        self.matched.len() + self.divergences.len() + self.unchecked.len()
    }

    pub fn get_verdict(&self) -> Verdict {
        Verdict::from_counts(self.matched.len(), self.divergences.len(), self.unchecked.len())
    }
}

impl Divergence {
    pub fn get_measure(&self) -> Measure {
        match self {
            Self::Number { measure, .. } => measure.clone(),
            Self::Digest { .. } => Measure::Sha256,
        }
    }

    pub fn is_doubled_total(&self) -> bool {
        matches!(self, Self::Number { measure: Measure::Total(_), claimed, current } if claimed.double() == *current)
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rows => formatter.write_str("rows"),
            Self::Total(name) => write!(formatter, "{} total", truncate_text(name)),
            Self::Sha256 => formatter.write_str("sha256"),
        }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number { measure, claimed, current } => {
                let [claimed, current] = [claimed, current].map(|number| number.normalized().to_plain_string());
                write!(formatter, "{measure} was {claimed} and is {current}")
            }
            Self::Digest { .. } => formatter.write_str("its bytes have changed"),
        }
    }
}
