//! Number parsing, exact sums, and the verdict on a claim.

mod claims;
mod columns;
mod decimals;
#[path = "../../../../../fuzz/invariants/number.rs"]
mod invariants;
mod numbers;

use assurance_core::number::Decimal;

/// Parses `-1.50` without the parser under test.
fn parse_decimal(text: &str) -> Decimal {
    let scale = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    Decimal::new(text.replace('.', "").parse().unwrap(), scale as u32)
}
