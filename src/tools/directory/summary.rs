//! The text fields of a directory check's result.

use assurance_core::text::{CLAUSE_SEPARATOR, format_count, format_sample, truncate_text};

use super::advice;
use super::derivation::describe_derivation;
use super::findings::Findings;
use super::report::{format_ratio, list_fault_clauses};
use crate::tools::OutputMode;

pub struct Summary {
    /// `headline`, one clause for each kind of fault, and `notes`.
    pub text: String,
    pub headline: String,
    /// The sentences of `undetermined`, `derivation` and the hints.
    pub notes: Vec<String>,
    pub derivation: String,
    pub undetermined: Option<String>,
}

impl Summary {
    pub fn from_findings(findings: &Findings, output_mode: OutputMode) -> Self {
        let mut uncertainties = findings.scan.describe_uncertainties(output_mode);
        uncertainties.extend(advice::describe_uncertainties(findings, output_mode));
        uncertainties.extend(describe_finer_rows(findings, output_mode));
        let undetermined = (!uncertainties.is_empty()).then(|| uncertainties.join(" "));

        let derivation = describe_derivation(findings);
        let mut notes = uncertainties;
        notes.extend((!derivation.is_empty()).then(|| derivation.clone()));
        notes.extend(advice::describe_hints(findings, output_mode));
        notes.extend(describe_name_only_files(findings));
        notes.extend(describe_unmatched_files(findings));

        let reports = findings.list_reports();
        let ratio = if reports.is_empty() { "Nothing was checked".into() } else { format_ratio(&reports) };
        let headline = format!("{ratio} in {}", truncate_text(&findings.scan.directory.name()));
        let mut clauses = vec![headline.clone()];
        clauses.extend(list_fault_clauses(&reports, "not in this folder"));
        clauses.push(notes.join(" "));
        Self { text: clauses.join(CLAUSE_SEPARATOR), headline, notes, derivation, undetermined }
    }
}

/// Files named March, June, September and December may be quarters, or four of twelve months.
fn describe_finer_rows(findings: &Findings, output_mode: OutputMode) -> Option<String> {
    if findings.scan.periods.sequence.is_some() {
        return None;
    }
    let series = findings.checked.iter().find(|checked| checked.has_finer_rows)?.series;
    let (inferred, finer) =
        (series.axis.calendar()?.cadence, series.members.first()?.named_period?.precision.cadence());
    Some(format!(
        "The names of {} are one {} apart, but each file's rows fill only the {} that it names. Set {} or {}.",
        truncate_text(&series.pattern),
        inferred.unit_name(),
        finer.unit_name(),
        output_mode.format_argument("cadence", finer.name()),
        output_mode.format_argument("cadence", inferred.name()),
    ))
}

fn describe_name_only_files(findings: &Findings) -> Option<String> {
    if !findings.are_files_opened {
        return Some("Only names and sizes were checked: no file was opened (name_only).".into());
    }
    let file_count = findings.count_inspected().name_only;
    (file_count > 0)
        .then(|| format!("The contents of {} could not be verified (name_only).", format_count(file_count, "file")))
}

fn describe_unmatched_files(findings: &Findings) -> Option<String> {
    let files = &findings.scan.detection.unmatched;
    if files.is_empty() || findings.checked.is_empty() {
        return None;
    }
    let paths = format_sample(files.iter().map(|&file| findings.scan.get_path(file)), files.len() as u64);
    Some(format!("In no series, and not checked: {paths}."))
}
