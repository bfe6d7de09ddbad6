//! What the source is compared with: recorded facts, or the figures of a document.

use assurance_core::number::{BigDecimal, Tolerance, Unit};

use super::comparison::{Comparison, Measure, Unchecked};
use super::facts::Facts;
use super::source::SourceContents;
use super::table::Table;
use crate::tools::Context;

#[derive(Default)]
pub struct Claims {
    pub row_count: Option<u64>,
    pub totals: Vec<TotalClaim>,
    pub sha256: Option<String>,
    /// What is claimed and has no value to compare.
    pub unchecked: Vec<Unchecked>,
    /// Why there are no claims, if the call gave a document.
    pub absence_reason: Option<String>,
}

pub struct TotalClaim {
    pub name: String,
    pub total: BigDecimal,
    pub unit: Option<String>,
    /// Whether the total is known not to be rounded.
    pub is_exact: bool,
}

impl Claims {
    pub fn from_facts(facts: &Facts) -> Self {
        let totals = facts.get_totals().iter().map(|recorded| TotalClaim {
            name: recorded.name.clone(),
            total: recorded.total.0.clone(),
            unit: recorded.unit.clone(),
            is_exact: recorded.exact == Some(true),
        });
        let uncovered_columns = facts.get_not_totalled().iter().filter(|_| facts.sha256.is_none());
        let unchecked = uncovered_columns.map(|name| Unchecked {
            measure: Measure::Total(name.clone()),
            why: "the facts have no total for this column and no sha256, so a change in it cannot be detected".into(),
        });
        Self {
            row_count: facts.rows,
            totals: totals.collect(),
            sha256: facts.sha256.clone(),
            unchecked: unchecked.collect(),
            absence_reason: None,
        }
    }

    pub fn from_absence(reason: String) -> Self {
        Self { absence_reason: Some(reason), ..Self::default() }
    }

    /// `tolerance` is the caller's, which applies to every total.
    pub fn compare(self, source: &SourceContents, tolerance: Option<&Tolerance>, context: &Context) -> Comparison {
        let mut comparison = Comparison::default();
        let get_table = || source.table.as_ref().map_err(String::clone);
        if let Some(row_count) = self.row_count {
            let current = get_table().map(|table| table.count_rows().into());
            comparison.compare_numbers(Measure::Rows, row_count.into(), current, &Tolerance::exact());
        }
        for claim in self.totals {
            let current = get_table().and_then(|table| claim.find_current_total(table, context));
            let default_tolerance = if claim.is_exact { Tolerance::exact() } else { Tolerance::Rounding };
            comparison.compare_numbers(
                Measure::Total(claim.name),
                claim.total,
                current,
                tolerance.unwrap_or(&default_tolerance),
            );
        }
        if let Some(sha256) = self.sha256 {
            comparison.compare_digests(sha256, source.sha256.clone().map(Option::unwrap_or_default));
        }
        comparison.unchecked.extend(self.unchecked);
        comparison
    }
}

impl TotalClaim {
    fn find_current_total(&self, table: &Table, context: &Context) -> Result<BigDecimal, String> {
        let column = table.find_column(&self.name).ok_or_else(|| table.describe_missing_column(&self.name, context))?;
        let total = column.total.clone()?;
        // A column without a unit matches any, because saving a file again often drops the currency format.
        match (&self.unit, column.unit) {
            (Some(claimed), Some(unit)) if *claimed != unit.to_string() && Unit::parse(claimed) != Some(unit) => {
                Err(format!(
                    "the claim is in {claimed:.20} and the source is in {unit}: they are not in one currency or unit"
                ))
            }
            _ => Ok(total),
        }
    }
}
