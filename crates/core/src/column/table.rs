//! Merges the parts of all files.

use foldhash::HashMap;

use super::amounts::AmountEvidence;
use super::balance::{BalanceRow, Segment};
use super::dates::DateEvidence;
use super::limits::{MAX_INVALID_CELLS, MAX_STATEMENTS, check_limits};
use super::numbers::Template;
use super::presence::{Presence, SeriesId};
use super::reconcile::Statement;
use super::{InvalidCell, KeyFormat, LimitError, PartAccumulator, Reconciliation, ScanPlan};
use crate::filename::DateOrder;
use crate::range::normalize_prefix;

pub struct TableAccumulator {
    pub(super) plan: ScanPlan,
    group_ids: HashMap<String, u32>,
    pub(super) groups: Vec<String>,
    /// Keyed by the normalized prefix and suffix, so `INV-7` and `inv 8` are one series.
    template_ids: HashMap<(String, String), u32>,
    pub(super) templates: Vec<Template>,
    pub(super) presence: Presence,
    /// Indexed by group id.
    accounts: Vec<Vec<Statement>>,
    statement_count: usize,
    /// By file index, the closing balances that name no account.
    file_closings: HashMap<usize, BalanceRow>,
    pub(super) date_evidence: DateEvidence,
    amount_evidence: AmountEvidence,
    pub row_count: u64,
    pub invalid_row_count: u64,
    /// The first `MAX_INVALID_CELLS`.
    pub invalid_cells: Vec<InvalidCell>,
}

impl TableAccumulator {
    pub fn new(plan: ScanPlan) -> Self {
        Self {
            plan,
            group_ids: HashMap::default(),
            groups: Vec::new(),
            template_ids: HashMap::default(),
            templates: Vec::new(),
            presence: Presence::default(),
            accounts: Vec::new(),
            statement_count: 0,
            file_closings: HashMap::default(),
            date_evidence: DateEvidence::default(),
            amount_evidence: AmountEvidence::default(),
            row_count: 0,
            invalid_row_count: 0,
            invalid_cells: Vec::new(),
        }
    }

    /// Adds the next part of a file, whose row numbers are `row_offset` too low. Files are added in name order.
    ///
    /// # Errors
    /// If the table exceeds a limit.
    pub fn add_part(&mut self, file_index: usize, part: PartAccumulator, row_offset: u64) -> Result<(), LimitError> {
        part.check_limits()?;
        let group_ids: Vec<_> = part.groups.into_iter().map(|group| self.intern_group(group)).collect();
        let template_ids: Vec<_> = part.templates.into_iter().map(|template| self.intern_template(template)).collect();
        // Without groups or templates, the ids are constants.
        let translate = |ids: &[u32], id: u32| ids.get(id as usize).copied().unwrap_or(id);
        self.presence.merge(part.presence, part.date_reader.is_none(), |series| SeriesId {
            group: translate(&group_ids, series.group),
            template: translate(&template_ids, series.template),
        });
        for (group, segment) in (0..).zip(part.segments) {
            self.add_segment(translate(&group_ids, group), file_index, segment, row_offset);
        }
        if let Some(closing) = part.file_closing {
            self.file_closings.insert(file_index, BalanceRow { row: closing.row + row_offset, ..closing });
        }
        self.date_evidence.merge(part.date_reader.map(|reader| reader.evidence).unwrap_or_default());
        self.amount_evidence.merge(part.amount_reader.evidence);
        self.row_count += part.row_count;
        self.invalid_row_count += part.invalid_row_count;
        let cells = part.invalid_cells.into_iter().take(MAX_INVALID_CELLS - self.invalid_cells.len());
        self.invalid_cells.extend(cells.map(|cell| InvalidCell { file_index, row: cell.row + row_offset, ..cell }));
        if self.statement_count > MAX_STATEMENTS {
            return Err(LimitError::Statements);
        }
        check_limits(self.groups.len(), self.templates.len(), &self.presence)
    }

    /// Returns the plan for a second scan, if the whole table contradicts an assumption of this one.
    pub fn revise_plan(&self) -> Option<ScanPlan> {
        let mut plan = self.plan;
        if let Some(KeyFormat::Dates(format)) = &mut plan.key_format {
            *format = self.date_evidence.revise_format(*format);
        }
        plan.amount_format = plan.amount_format.map(|format| self.amount_evidence.revise_format(format));
        (plan != self.plan).then_some(plan)
    }

    /// The order in which dates such as `05/03/2024` were read, if the column has any.
    pub fn get_date_order(&self) -> Option<DateOrder> {
        match self.plan.key_format? {
            KeyFormat::Dates(format) if self.date_evidence.depends_on_order() => Some(format.order),
            _ => None,
        }
    }

    /// Returns a cell such as `05/03/2024`, if neither the caller nor the column decides the order of day and month.
    pub fn find_ambiguous_date(&self) -> Option<&str> {
        match self.plan.key_format? {
            KeyFormat::Dates(format) if !format.is_order_declared => self.date_evidence.find_ambiguous_cell(),
            _ => None,
        }
    }

    /// Returns a cell such as `1.234`, if neither the caller nor the columns decide the decimal separator.
    pub fn find_ambiguous_amount(&self) -> Option<&str> {
        let is_decided = self.plan.amount_format?.decimal_separator.is_some();
        self.amount_evidence.find_ambiguous_cell().filter(|_| !is_decided)
    }

    /// Returns `None` if the plan has no balance.
    pub fn reconcile_balances(&self) -> Option<Reconciliation<'_>> {
        self.plan.amount_format?;
        let mut accounts: Vec<_> = (0..).map(|id| self.get_group(id)).zip(&self.accounts).collect();
        accounts.sort_by_key(|&(group, _)| group);
        let mut reconciliation = Reconciliation::default();
        let file_closings = self.find_single_account_closings();
        for (group, statements) in accounts {
            reconciliation.add_account(group, statements, &file_closings);
        }
        Some(reconciliation)
    }

    pub(super) fn get_group(&self, id: u32) -> Option<&str> {
        self.groups.get(id as usize).map(String::as_str)
    }

    /// A closing balance that names no account can be attributed only in a file with one account.
    fn find_single_account_closings(&self) -> HashMap<usize, BalanceRow> {
        let mut account_counts: HashMap<usize, usize> = HashMap::default();
        for statement in self.accounts.iter().flatten() {
            *account_counts.entry(statement.file_index).or_default() += 1;
        }
        let mut closings = self.file_closings.clone();
        closings.retain(|file_index, _| account_counts.get(file_index) == Some(&1));
        closings
    }

    fn add_segment(&mut self, group: u32, file_index: usize, segment: Segment, row_offset: u64) {
        if self.accounts.len() <= group as usize {
            self.accounts.resize_with(group as usize + 1, Vec::new);
        }
        let statements = &mut self.accounts[group as usize];
        match statements.last_mut() {
            Some(statement) if statement.file_index == file_index => statement.segment.append(segment, row_offset),
            _ => {
                let mut statement = Statement { file_index, segment: Segment::default() };
                statement.segment.append(segment, row_offset);
                statements.push(statement);
                self.statement_count += 1;
            }
        }
    }

    fn intern_group(&mut self, group: String) -> u32 {
        *self.group_ids.entry(group).or_insert_with_key(|group| {
            self.groups.push(group.clone());
            self.groups.len() as u32 - 1
        })
    }

    fn intern_template(&mut self, template: Template) -> u32 {
        let width = template.width;
        let key = (normalize_prefix(&template.prefix), normalize_prefix(&template.suffix));
        let id = *self.template_ids.entry(key).or_insert_with(|| {
            self.templates.push(template);
            self.templates.len() as u32 - 1
        });
        let known = &mut self.templates[id as usize];
        known.width = known.width.min(width);
        id
    }
}
