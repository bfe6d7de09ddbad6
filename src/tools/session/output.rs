//! The result of the session check.

use assurance_core::text::{format_count, format_sample};
use assurance_core::transcript::{self, Finding, UndeterminedReason};
use schemars::JsonSchema;
use serde::Serialize;

use crate::tools::pagination::{Page, Paginated};
use crate::tools::reading::LineRange;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub summary: String,
    pub findings: Vec<FindingEntry>,
    pub findings_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undetermined: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FindingEntry {
    pub kind: FindingKind,
    pub path: String,
    pub unread: Vec<LineRange>,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    TruncatedOutput,
    TruncatedDiff,
    PartialInstructionFile,
    PartialNamedFile,
}

#[derive(Default)]
pub(super) struct SessionReport {
    /// Each with the path of its file.
    pub findings: Vec<(String, Finding)>,
    /// Reads that may be incomplete, of files that the server may not open.
    pub outside_read_count: u64,
    pub undetermined: Vec<UndeterminedReason>,
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl SessionReport {
    pub fn render(&self, page: &mut Page) -> Output {
        let reasons: Vec<String> = self.undetermined.iter().map(UndeterminedReason::to_string).collect();
        let undetermined = (!reasons.is_empty()).then(|| reasons.join(" "));
        Output {
            summary: self.format_summary(undetermined.as_deref()),
            findings: page.select_nested(&self.findings, build_entry),
            findings_count: self.findings.len() as u64,
            undetermined,
            more: None,
        }
    }

    fn format_summary(&self, undetermined: Option<&str>) -> String {
        let finding_count = self.findings.len() as u64;
        let mut clauses = Vec::from_iter(undetermined.map(|reason| format!("undetermined: {reason}")));
        if finding_count > 0 {
            let paths = format_sample(self.findings.iter().map(|(path, _)| path), finding_count);
            clauses.push(format!("{}: {paths}", format_count(finding_count, "incomplete read")));
        } else if clauses.is_empty() {
            clauses.push("No incomplete read was found. Files that were never opened are not checked".into());
        }
        if self.outside_read_count > 0 {
            clauses.push(format!("{} outside the folder not checked", format_count(self.outside_read_count, "read")));
        }
        clauses.join(" — ")
    }
}

fn build_entry(page: &mut Page, (path, finding): &(String, Finding)) -> FindingEntry {
    let (kind, reason) = match finding.kind {
        transcript::FindingKind::TruncatedOutput => (FindingKind::TruncatedOutput, "the client truncated the output"),
        transcript::FindingKind::TruncatedDiff => (FindingKind::TruncatedDiff, "the diff's output was truncated"),
        transcript::FindingKind::PartialInstructionFile => {
            (FindingKind::PartialInstructionFile, "the instruction file was read in part")
        }
        transcript::FindingKind::PartialNamedFile => {
            (FindingKind::PartialNamedFile, "the prompt names the file, and it was read in part")
        }
    };
    let unread = page.select_inner(finding.unread.intervals(), |lines| LineRange { from: lines.first, to: lines.last });
    FindingEntry { kind, path: path.clone(), unread, reason }
}
