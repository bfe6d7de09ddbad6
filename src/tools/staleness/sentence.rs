//! The `sentence` of a result.

use assurance_core::number::Verdict;
use assurance_core::text::{CLAUSE_SEPARATOR, format_count, format_sample, truncate_text};

use super::comparison::{Comparison, Divergence};
use super::table::Table;
use crate::tools::Context;
use crate::tools::table_source::JsonDecimal;

/// The warnings that a sentence quotes. `read_as.warnings` has all.
const MAX_QUOTED_WARNINGS: usize = 3;

pub struct Sentence {
    clauses: Vec<String>,
}

impl Sentence {
    /// Starts the sentence for a call with claims. `document` names what made them.
    pub fn from_comparison(verdict: Verdict, comparison: &Comparison, source: &str, document: Option<&str>) -> Self {
        let Comparison { matched, divergences, unchecked } = comparison;
        let claims = document.map_or_else(|| "what was recorded".to_owned(), truncate_text);
        let matched_measures = format_sample(matched.iter().map(ToString::to_string), matched.len() as u64);
        let mut clauses = vec![match verdict {
            Verdict::SourceGone => format!("{source} does not exist, so {claims} cannot be checked against it"),
            Verdict::Current => format!("{source} still matches {claims}: {matched_measures}"),
            Verdict::Uncheckable => format!("Cannot tell whether {source} still matches {claims}"),
            Verdict::Contradicted => {
                let changes = format_sample(divergences.iter().map(ToString::to_string), divergences.len() as u64);
                format!("{source} no longer matches {claims}: {changes}")
            }
        }];
        if !matched.is_empty() && matches!(divergences[..], [Divergence::Digest { .. }]) {
            clauses.push(format!("these still hold: {matched_measures}"));
        }
        if let Some(first) = unchecked.first().filter(|_| verdict != Verdict::SourceGone) {
            let claim_count = format_count(comparison.count_claims() as u64, "claim");
            let example = if unchecked.len() > 1 { "among them " } else { "" };
            clauses.push(format!(
                "{} of {claim_count} not checked, {example}{}: {}",
                unchecked.len(),
                first.measure,
                first.why
            ));
        }
        if divergences.iter().any(Divergence::is_doubled_total) {
            clauses.push("a total is twice its claim: look for subtotals, or a total row under another label".into());
        }
        Self { clauses }
    }

    /// Starts the sentence for a call without claims, which asks for the totals.
    pub fn from_totals(
        table: Result<&Table, &String>,
        source: &str,
        absence_reason: Option<&str>,
        context: &Context,
    ) -> Self {
        let mut clauses = match table {
            Ok(table) => describe_totals(table, source),
            Err(why) => vec![format!("No rows or totals were read, because {why}")],
        };
        let reason = absence_reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        let parameter = context.output_mode.format_parameter("recorded_facts");
        clauses
            .push(format!("nothing was checked{reason}: to check later, store `facts` and give them as {parameter}"));
        Self { clauses }
    }

    pub fn add_clause(&mut self, clause: String) {
        self.clauses.push(clause);
    }

    pub fn add_warnings(&mut self, warnings: &[String]) {
        self.clauses.extend(warnings.iter().take(MAX_QUOTED_WARNINGS).cloned());
        if warnings.len() > MAX_QUOTED_WARNINGS {
            self.clauses.push(format!("read_as.warnings has {} more", warnings.len() - MAX_QUOTED_WARNINGS));
        }
    }

    pub fn finish(self) -> String {
        self.clauses.join(CLAUSE_SEPARATOR) + "."
    }
}

fn describe_totals(table: &Table, source: &str) -> Vec<String> {
    let (mut totals, mut failures) = (Vec::new(), Vec::new());
    for column in table.iter_amount_columns() {
        match &column.total {
            Ok(total) => totals.push(format!("{} {}", truncate_text(&column.name), JsonDecimal(total.clone()))),
            Err(why) => failures.push((truncate_text(&column.name), why)),
        }
    }
    let mut headline = format!("{source} has {}", format_count(table.count_rows(), "row"));
    if table.files.len() > 1 {
        headline += &format!(" in {} files", table.files.len());
    }
    if !totals.is_empty() {
        headline += &format!(", and these exact totals: {}", format_sample(&totals, totals.len() as u64));
    }
    let failure = failures.first().map(|(name, why)| match failures.len() {
        1 => format!("no total for {name}: {why}"),
        count => format!("no total for {count} columns, among them {name}: {why}"),
    });
    [headline].into_iter().chain(failure).collect()
}
