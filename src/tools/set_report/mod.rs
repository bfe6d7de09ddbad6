//! The result that the set, retrieval and reading tools share.

use assurance_core::keys::{NearMiss, SetComparison};
use assurance_core::text::{CLAUSE_SEPARATOR, format_sample, truncate_text, truncate_text_to};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::key_source::KeySource;
use super::pagination::Page;

/// Bytes of the caller's `derivation` that a result repeats. It appears twice.
const MAX_DERIVATION_BYTES: usize = 800;

/// The caller's wording for the summary.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct SummaryInput {
    /// Plural noun for the summary.
    #[schemars(example = &"invoices of 2024", extend("x-placeholder" = "NOUN"))]
    pub scope: Option<String>,
    /// How the expected set was chosen.
    #[schemars(example = &"metadata filter tenant=acme", extend("x-placeholder" = "SENTENCE"))]
    pub derivation: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SetOutput {
    pub complete: bool,
    pub summary: String,
    pub read: u64,
    pub required: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undetermined: Option<String>,
    pub missing: Vec<MissingKey>,
    pub missing_count: u64,
    pub unexpected: Vec<String>,
    pub unexpected_count: u64,
    pub near_misses: Vec<NearMissEntry>,
    pub near_misses_count: u64,
    pub scope: String,
    #[serde(rename = "where")]
    pub location: String,
    pub derivation: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MissingKey {
    pub key: String,
    pub label: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NearMissEntry {
    pub expected: String,
    pub found: String,
    pub differs_by: &'static str,
}

/// A comparison and its explanation, before pagination.
pub struct SetReport<'a> {
    comparison: &'a SetComparison<'a>,
    near_misses: Vec<NearMiss<'a>>,
    scope: String,
    location: String,
    derivation: String,
    notes: Vec<String>,
    /// Sentences that say why the check could not be made.
    pub undetermined: Vec<String>,
    /// The tool's own clauses, which follow the missing keys in the summary.
    pub clauses: Vec<String>,
    /// Keys that were matched but do not count as read, such as files that were read in part.
    pub incomplete_count: u64,
}

impl<'a> SetReport<'a> {
    /// `default_scope` names the expected keys unless `input` does. `location` says where keys are found.
    pub fn new(
        comparison: &'a SetComparison<'a>,
        sources: &[&KeySource],
        input: &SummaryInput,
        default_scope: &str,
        location: &str,
    ) -> Self {
        let mut undetermined: Vec<_> = sources.iter().filter_map(|source| source.undetermined.clone()).collect();
        if comparison.required_count() == 0 {
            undetermined
                .push("The expected set is empty, so nothing was checked. Declare what should be there.".into());
        }
        let mut derivations =
            Vec::from_iter(input.derivation.as_ref().map(|text| truncate_text_to(text, MAX_DERIVATION_BYTES)));
        derivations.extend(sources.iter().filter_map(|source| source.derivation.clone()));
        Self {
            comparison,
            near_misses: comparison.find_near_misses(),
            scope: truncate_text(input.scope.as_deref().unwrap_or(default_scope)),
            location: truncate_text(location),
            derivation: derivations.join("; "),
            notes: sources.iter().flat_map(|source| source.notes.clone()).collect(),
            undetermined,
            clauses: Vec::new(),
            incomplete_count: 0,
        }
    }

    pub fn has_near_misses(&self) -> bool {
        !self.near_misses.is_empty()
    }

    pub fn to_output(&self, page: &mut Page) -> SetOutput {
        let comparison = self.comparison;
        let missing =
            comparison.missing_from(page.offset()).map(|key| MissingKey { label: key.to_string(), key: key.into() });
        SetOutput {
            complete: self.count_read() == comparison.required_count() && self.undetermined.is_empty(),
            summary: self.format_summary(),
            read: self.count_read(),
            required: comparison.required_count(),
            undetermined: (!self.undetermined.is_empty()).then(|| self.undetermined.join(" ")),
            missing: page.select_from_offset(comparison.missing_count(), missing),
            missing_count: comparison.missing_count(),
            unexpected: page.select(comparison.unexpected(), |&key| key.to_owned()),
            unexpected_count: comparison.unexpected().len() as u64,
            near_misses: page.select(&self.near_misses, |near_miss| NearMissEntry {
                expected: near_miss.expected.to_string(),
                found: near_miss.found.to_owned(),
                differs_by: near_miss.difference.as_str(),
            }),
            near_misses_count: self.near_misses.len() as u64,
            scope: self.scope.clone(),
            location: self.location.clone(),
            derivation: self.derivation.clone(),
        }
    }

    fn count_read(&self) -> u64 {
        self.comparison.matched_count() - self.incomplete_count
    }

    fn format_summary(&self) -> String {
        let comparison = self.comparison;
        let ratio = format!("{} of {} {}", self.count_read(), comparison.required_count(), self.scope);
        let mut clauses = vec![ratio, self.undetermined.join(" ")];
        if comparison.missing_count() > 0 {
            let keys = format_sample(comparison.missing_from(0), comparison.missing_count());
            clauses.push(format!("not in {}: {keys}", self.location));
        }
        clauses.extend_from_slice(&self.clauses);
        if let Some(NearMiss { expected, found, difference }) = self.near_misses.first() {
            let (found, expected) = (truncate_text(found), truncate_text(expected));
            clauses
                .push(format!("{found} may be {expected}, but differs by {} and is not counted", difference.as_str()));
        }
        clauses.extend_from_slice(&self.notes);
        clauses.push(self.derivation.clone());
        clauses.retain(|clause| !clause.is_empty());
        clauses.join(CLAUSE_SEPARATOR)
    }
}
