//! A fixed-size exact decimal. An operation that overflows returns `None`; none rounds.

use std::fmt;

use bigdecimal::BigDecimal;

/// `mantissa` × 10<sup>−`scale`</sup>. Equality includes the scale, so 1.50 is not `==` 1.5.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Decimal {
    pub mantissa: i128,
    pub scale: u32,
}

impl Decimal {
    pub const fn new(mantissa: i128, scale: u32) -> Self {
        Self { mantissa, scale }
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        Some(Self::new(self.rescale_mantissa(scale)?.checked_add(other.rescale_mantissa(scale)?)?, scale))
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(Self::new(other.mantissa.checked_neg()?, other.scale))
    }

    /// Returns the same value without trailing zeros in its fraction.
    pub fn normalize(mut self) -> Self {
        while self.scale > 0 && self.mantissa % 10 == 0 {
            self = Self::new(self.mantissa / 10, self.scale - 1);
        }
        self
    }

    /// Returns the mantissa at `scale`, which is at least `self.scale`.
    fn rescale_mantissa(self, scale: u32) -> Option<i128> {
        if scale == self.scale || self.mantissa == 0 {
            return Some(self.mantissa);
        }
        self.mantissa.checked_mul(10i128.checked_pow(scale - self.scale)?)
    }
}

impl From<Decimal> for BigDecimal {
    fn from(decimal: Decimal) -> Self {
        Self::new(decimal.mantissa.into(), decimal.scale.into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let digits = format!("{:0width$}", self.mantissa.unsigned_abs(), width = self.scale as usize + 1);
        let (integer, fraction) = digits.split_at(digits.len() - self.scale as usize);
        let sign = if self.mantissa < 0 { "-" } else { "" };
        write!(formatter, "{sign}{integer}{}{fraction}", if fraction.is_empty() { "" } else { "." })
    }
}
