//! Finds the periods whose files are unreadable or in conflict.

use foldhash::{HashMap, HashSet};

use super::inspection::{Defect, InspectedFiles, Inspection};
use super::issue::{IssueKind, IssueReason, PeriodIssue};
use super::parts::find_incomplete_parts;
use crate::filename::FileRole;
use crate::grouping::group_by_key;
use crate::ratio::Ratio;
use crate::series::{Member, Series};

/// Tables in different formats are companions, not conflicts, if this share of periods has several formats.
const MIN_MULTI_FORMAT_SHARE: Ratio = Ratio::new(1, 3);

/// Files with equal claims should hold the same data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Claim {
    identity: u64,
    part_number: u32,
    /// `None` for tables that stand in for each other. A PDF beside a table makes another claim.
    format: Option<u32>,
}

struct PeriodResolver<'a> {
    series: &'a Series,
    files: &'a dyn InspectedFiles,
    has_companion_formats: bool,
    /// Files that cover several periods would otherwise be compared once for each.
    comparisons: HashMap<(usize, usize), Option<bool>>,
}

/// Returns the members of the periods that have no issue, with one file for each set of equal copies.
/// Appends the other periods to `issues`.
pub(super) fn select_readable_members(
    series: &Series,
    members: &[Member],
    files: &dyn InspectedFiles,
    issues: &mut Vec<PeriodIssue>,
) -> Vec<Member> {
    let has_companion_formats = has_companion_formats(members, files);
    let mut resolver = PeriodResolver { series, files, has_companion_formats, comparisons: HashMap::default() };
    let mut readable_members = Vec::with_capacity(members.len());
    for period_members in members.chunk_by(|a, b| a.period == b.period) {
        let previous_length = readable_members.len();
        if let Err(issue) = resolver.resolve_period(period_members, &mut readable_members) {
            readable_members.truncate(previous_length);
            issues.push(issue);
        }
    }
    readable_members
}

impl PeriodResolver<'_> {
    fn resolve_period(&mut self, members: &[Member], readable_members: &mut Vec<Member>) -> Result<(), PeriodIssue> {
        if self.series.is_directory_series || members.len() == 1 {
            self.check_directory(members)?;
            readable_members.extend(members);
        } else {
            self.resolve_claims(members, readable_members)?;
        }
        match find_incomplete_parts(members) {
            Some(reason) => Err(create_issue(members, reason)),
            None => Ok(()),
        }
    }

    /// A period's directory may hold an empty note or log, as long as it holds something else.
    fn check_directory(&self, members: &[Member]) -> Result<(), PeriodIssue> {
        let is_empty_note = |member: &Member| {
            let is_empty = *self.files.get_inspection(member.file) == Inspection::Invalid(Defect::Empty);
            is_empty && !member.kind.is_table && member.part.is_none()
        };
        let has_data = !members.iter().all(is_empty_note);
        let mut required_members = members.iter().filter(|member| !(has_data && is_empty_note(member)));
        required_members.find_map(|member| self.find_defect(member)).map_or(Ok(()), Err)
    }

    fn resolve_claims(&mut self, members: &[Member], readable_members: &mut Vec<Member>) -> Result<(), PeriodIssue> {
        let mut issues = Vec::new();
        for claimants in group_by_key(drop_superseded_downloads(members), |member| self.get_claim(member)) {
            issues.extend(self.find_conflict(&claimants));
            readable_members.push(claimants[0]);
        }
        issues.into_iter().min_by_key(|issue| issue.reason.kind() != IssueKind::Unreadable).map_or(Ok(()), Err)
    }

    fn get_claim(&self, member: &Member) -> Claim {
        let is_interchangeable = !self.has_companion_formats && is_table(member, self.files);
        Claim {
            identity: member.identity,
            // A file without a number conflicts with `part1` and accompanies `part2`.
            part_number: member.part.map_or(1, |part| part.number),
            format: (!is_interchangeable).then_some(member.kind.format),
        }
    }

    fn find_conflict(&mut self, claimants: &[Member]) -> Option<PeriodIssue> {
        let mut defects: Vec<_> = claimants.iter().filter_map(|member| self.find_defect(member)).collect();
        if defects.len() == claimants.len() {
            return defects.pop();
        }
        if !defects.is_empty() {
            return Some(create_issue(claimants, IssueReason::ConflictWithUnreadable));
        }
        for other in &claimants[1..] {
            let pair = (claimants[0].file, other.file);
            match self.comparisons.entry(pair).or_insert_with(|| self.files.have_equal_contents(pair.0, pair.1)) {
                Some(true) => {}
                Some(false) => return Some(create_issue(claimants, IssueReason::ConflictingContents)),
                None => return Some(create_issue(claimants, IssueReason::ConflictNotCompared)),
            }
        }
        None
    }

    fn find_defect(&self, member: &Member) -> Option<PeriodIssue> {
        match self.files.get_inspection(member.file) {
            Inspection::Invalid(defect) => Some(create_issue(&[*member], IssueReason::Defect(defect.clone()))),
            Inspection::Valid(_) | Inspection::NotInspected(_) => None,
        }
    }
}

/// An unfinished download is harmless once the same part has arrived.
fn drop_superseded_downloads(members: &[Member]) -> Vec<Member> {
    let is_finished = |member: &Member| member.kind.role == FileRole::Data;
    let finished_parts: HashSet<_> =
        members.iter().filter(|member| is_finished(member)).map(|member| member.part).collect();
    members.iter().filter(|member| is_finished(member) || !finished_parts.contains(&member.part)).copied().collect()
}

fn is_table(member: &Member, files: &dyn InspectedFiles) -> bool {
    let table = files.get_inspection(member.file).table();
    // JSON beside a spreadsheet is more often its metadata than another export of its rows.
    member.kind.is_table
        || table.is_some_and(|table| {
            !table.date_columns.is_empty() && !table.schema.has_optional_columns && !member.kind.is_auxiliary
        })
}

fn has_companion_formats(members: &[Member], files: &dyn InspectedFiles) -> bool {
    let (mut period_count, mut multi_format_count) = (0_usize, 0);
    for period_members in members.chunk_by(|a, b| a.period == b.period) {
        period_count += 1;
        if period_members.len() == 1 {
            continue;
        }
        let mut formats =
            period_members.iter().filter(|member| is_table(member, files)).map(|member| member.kind.format);
        let first_format = formats.next();
        multi_format_count += usize::from(formats.any(|format| Some(format) != first_format));
    }
    multi_format_count >= period_count.min(2) && MIN_MULTI_FORMAT_SHARE.is_reached_by(multi_format_count, period_count)
}

fn create_issue(members: &[Member], reason: IssueReason) -> PeriodIssue {
    PeriodIssue { period: members[0].period, files: members.iter().map(|member| member.file).collect(), reason }
}
