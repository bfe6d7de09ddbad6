//! An exact running sum that never overflows.

use bigdecimal::{BigDecimal, Zero};

use super::Decimal;

/// Terms are summed in one `i128` for each scale, so that adding one needs no multiplication and no allocation.
#[derive(Clone, Debug, Default)]
pub struct DecimalSum {
    mantissa_by_scale: Vec<i128>,
    /// The terms that do not fit in an `i128`.
    overflow: BigDecimal,
}

impl DecimalSum {
    #[inline]
    pub fn add(&mut self, term: Decimal) {
        let scale = term.scale as usize;
        if scale >= self.mantissa_by_scale.len() {
            self.mantissa_by_scale.resize(scale + 1, 0);
        }
        match self.mantissa_by_scale[scale].checked_add(term.mantissa) {
            Some(mantissa) => self.mantissa_by_scale[scale] = mantissa,
            None => self.add_big(&term.into()),
        }
    }

    #[cold]
    pub fn add_big(&mut self, term: &BigDecimal) {
        let scale = self.overflow.fractional_digit_count().max(term.fractional_digit_count());
        self.overflow = (&self.overflow + term).with_scale(scale);
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter_terms().for_each(|term| self.add(term));
        self.add_big(&other.overflow);
    }

    /// Returns the sum, at the largest scale of any term.
    pub fn get_total(&self) -> BigDecimal {
        let max_scale = self.mantissa_by_scale.len().saturating_sub(1) as i64;
        let terms = self.iter_terms().filter(|term| !term.mantissa.is_zero()).map(BigDecimal::from);
        (terms.sum::<BigDecimal>() + &self.overflow).with_scale(max_scale.max(self.overflow.fractional_digit_count()))
    }

    fn iter_terms(&self) -> impl Iterator<Item = Decimal> {
        self.mantissa_by_scale.iter().zip(0..).map(|(&mantissa, scale)| Decimal::new(mantissa, scale))
    }
}
