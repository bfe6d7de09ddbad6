//! Fractions that are compared without rounding.

#[derive(Clone, Copy)]
pub struct Ratio {
    numerator: u64,
    denominator: u64,
}

impl Ratio {
    pub const fn new(numerator: u64, denominator: u64) -> Self {
        Self { numerator, denominator }
    }

    /// Whether `part / whole` is at least this ratio.
    pub fn is_reached_by(self, part: usize, whole: impl TryInto<u64>) -> bool {
        let whole = u128::from(whole.try_into().unwrap_or(u64::MAX));
        part as u128 * u128::from(self.denominator) >= whole * u128::from(self.numerator)
    }
}
