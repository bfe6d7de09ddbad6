//! Applies the structure rules to a stream of batches, and passes the data rows on.
//!
//! Reading every row's label would triple the time to sum a large file. So the rules that need a label are applied to
//! the head ([`Layout::count_head_rows`]) and to the footer. If those have a total or a section label, they are applied
//! to every row.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::body::{is_second_header, is_section_label};
use super::cell::is_number;
use super::filter::{RowFilter, UndecodableCell};
use super::footer::{self, FooterPosition, MAX_FOOTER_ROWS};
use super::label::{Label, LabelKind};
use super::layout::{Layout, may_repeat_header};
use super::report::{RowDefect, ScanReport, SkippedRowKind, StructureWarning};
use super::row_width::{RowWidths, is_beside_table};
use super::scan::{RowVisitor, ScanOptions};
use super::summary::{self, GroupTracker, RowPosition, RowsAbove, SummaryDecision};
use crate::aggregate::TableSums;
use crate::integrity::is_web_page;
use crate::{Batch, Row, RowSpan};

/// What a scan does for the rows after the head.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum ScanDepth {
    /// It checks their cell counts.
    Widths,
    /// It also sums their columns, which a total row is compared with.
    Sums,
    /// It also reads their labels.
    Labels,
}

pub struct Scanner<'a, V> {
    layout: &'a Layout,
    filter: RowFilter<'a>,
    options: &'a ScanOptions<'a>,
    depth: ScanDepth,
    /// The number of data rows that are still to come in the head.
    remaining_head_rows: usize,
    pub visitor: V,
    pub is_stopped: bool,
    pub report: ScanReport,
    pub widths: RowWidths,
    /// The sums of all data rows, before the filter. `None` after the head at [`ScanDepth::Widths`].
    pub sums: Option<TableSums>,
    groups: GroupTracker,
    /// The last rows so far, each of which may belong to the footer.
    footer_candidates: VecDeque<Batch>,
    /// A total row directly below the header, which may cover the rows that follow it.
    leading_total: Option<Batch>,
    last_data_row: Option<Batch>,
    /// The number of the last row that was classified.
    last_row_number: u64,
    accepted_rows: Vec<RowSpan>,
}

impl<'a, V: RowVisitor> Scanner<'a, V> {
    pub fn new(
        layout: &'a Layout,
        filter: RowFilter<'a>,
        options: &'a ScanOptions<'a>,
        depth: ScanDepth,
        visitor: V,
    ) -> Self {
        let last_skipped_row = layout.skipped_rows.last().map(|skipped| skipped.row);
        Self {
            layout,
            filter,
            options,
            depth,
            remaining_head_rows: layout.count_head_rows(),
            visitor,
            is_stopped: false,
            report: ScanReport {
                skipped_rows: layout.skipped_rows.clone(),
                warnings: layout.warnings.clone(),
                ..ScanReport::default()
            },
            widths: RowWidths::new(layout),
            sums: (!layout.has_schema || depth >= ScanDepth::Sums).then(TableSums::default),
            groups: GroupTracker::default(),
            footer_candidates: VecDeque::new(),
            leading_total: None,
            last_data_row: None,
            last_row_number: last_skipped_row.max(layout.header.as_ref().map(|header| header.row)).unwrap_or(0),
            accepted_rows: Vec::new(),
        }
    }

    /// Returns a scanner for a later part of the file.
    pub fn fork(&self, visitor: V) -> Self {
        Self {
            remaining_head_rows: 0,
            report: ScanReport::default(),
            sums: (self.depth >= ScanDepth::Sums).then(TableSums::default),
            ..Self::new(self.layout, self.filter.clone(), self.options, self.depth, visitor)
        }
    }

    /// Returns whether the remaining rows can be classified without the rows above them.
    pub fn can_fork(&self) -> bool {
        !self.is_reading_labels() && !self.is_stopped
    }

    /// Takes over the state of the next part of the file, whose row numbers are `row_offset` too low, and returns
    /// that part's visitor. Call [`Self::flush_footer_candidates`] on every part but the last one first.
    pub fn merge(&mut self, later: Self, row_offset: u64) -> V {
        let renumber = |mut batch: Batch| {
            batch.rows[0].number += row_offset;
            batch
        };
        self.report.merge(later.report, row_offset);
        self.widths.merge(&later.widths, row_offset);
        if let (Some(sums), Some(later_sums)) = (&mut self.sums, later.sums) {
            sums.merge(later_sums, row_offset);
        }
        self.is_stopped = later.is_stopped;
        self.footer_candidates = later.footer_candidates.into_iter().map(renumber).collect();
        self.last_data_row = later.last_data_row.map(renumber);
        self.last_row_number = later.last_row_number + row_offset;
        later.visitor
    }

    pub fn add_batch(&mut self, batch: &Batch) {
        if self.layout.has_schema {
            return self.add_data_rows(batch, &batch.rows);
        }
        let candidate_count = footer::count_footer_candidates(self.layout, batch);
        let body_count = batch.rows.len() - candidate_count;
        self.flush_footer_candidates(if body_count > 0 { 0 } else { MAX_FOOTER_ROWS - candidate_count });
        self.add_body_rows(batch, &batch.rows[..body_count]);
        self.footer_candidates.extend(batch.rows().skip(body_count).map(Row::to_batch));
    }

    /// Treats all footer candidates but the last `retained_count` as rows of the body.
    pub fn flush_footer_candidates(&mut self, retained_count: usize) {
        while self.footer_candidates.len() > retained_count
            && let Some(batch) = self.footer_candidates.pop_front()
        {
            self.add_body_rows(&batch, &batch.rows);
        }
    }

    /// Classifies the footer. Returns the depth of a new scan, if this one cannot decide a total row.
    pub fn finish(&mut self) -> Result<(), ScanDepth> {
        if !self.is_stopped {
            let candidates = Vec::from(std::mem::take(&mut self.footer_candidates));
            self.add_footer_rows(&candidates.iter().flat_map(Batch::rows).collect::<Vec<_>>())?;
            self.resolve_leading_total();
        }
        if let Some(defect) = self.widths.find_shifted_row(self.layout) {
            self.report.add_defect(defect);
        }
        self.report.skipped_rows.sort_by_key(|skipped| skipped.row);
        Ok(())
    }

    fn is_reading_labels(&self) -> bool {
        self.depth == ScanDepth::Labels || self.remaining_head_rows > 0
    }

    fn add_body_rows(&mut self, batch: &Batch, spans: &[RowSpan]) {
        let usual_cell_counts = self.layout.min_cell_count..=self.layout.max_cell_count;
        let first_header_cell = self.layout.get_first_header_cell();
        let mut is_reading_labels = self.is_reading_labels();
        // Data rows are passed on in runs, so that each column is summed in one tight loop.
        let mut run_start = 0;
        for (index, &span) in spans.iter().enumerate() {
            let row = Row { batch, span };
            let needs_classification = is_reading_labels
                || !usual_cell_counts.contains(&row.cell_count())
                || first_header_cell.is_some_and(|cell| may_repeat_header(row, cell));
            if needs_classification {
                run_start += self.classify_body_row(row, &spans[run_start..index]);
                is_reading_labels = self.is_reading_labels();
            }
        }
        self.add_data_rows(batch, &spans[run_start..]);
        if let Some(last) = spans.last() {
            self.last_row_number = last.number;
        }
    }

    /// Classifies `row`, which follows the data rows `run`. Returns 0 if the row extends that run. Otherwise it
    /// consumes the run and the row, and returns their number.
    #[inline(never)]
    fn classify_body_row(&mut self, row: Row, run: &[RowSpan]) -> usize {
        let layout = self.layout;
        let previous_number = run.last().map_or(self.last_row_number, |span| span.number);
        let is_after_gap = row.number() > previous_number + layout.row_step;
        self.check_web_page(row);
        let is_ignored = layout.is_repeated_header(row) || is_beside_table(layout, row);
        let is_section = !is_ignored && is_section_label(layout, row) && !self.is_kept_as_key(row, is_after_gap);
        let is_labelled = self.is_reading_labels() && layout.column_count > 1;
        let label = if is_labelled { Label::find(row) } else { None };
        let may_be_total = label.is_some() || is_labelled && summary::is_unlabelled_numbers(layout, row);
        if !is_ignored && !is_section && !may_be_total {
            if is_labelled && is_second_header(layout, row, is_after_gap) {
                self.report.add_defect(RowDefect::SecondTable { row: row.number() });
            }
            self.count_data_row(row);
            return 0;
        }
        self.add_data_rows(row.batch, run);
        self.last_row_number = row.number();
        if is_ignored {
            self.report.ignored_row_count += 1;
        } else if is_section {
            self.start_section(row);
        } else {
            self.add_possible_total(row, label.as_ref(), is_after_gap);
        }
        run.len() + 1
    }

    fn is_kept_as_key(&self, row: Row, is_after_gap: bool) -> bool {
        self.options.keeps_lone_cells && footer::may_be_key(row, is_after_gap)
    }

    /// Returns whether a total or summary row was skipped after the last data row.
    fn follows_summary(&self) -> bool {
        let last_data_number = get_only_row(self.last_data_row.as_ref()).map_or(0, Row::number);
        let mut skipped_since =
            self.report.skipped_rows.iter().rev().take_while(|skipped| skipped.row > last_data_number);
        skipped_since.any(|skipped| matches!(skipped.kind, SkippedRowKind::Summary | SkippedRowKind::Total))
    }

    fn check_web_page(&mut self, row: Row) {
        if row.batch.is_delimited && row.cell_count() < self.layout.min_cell_count && is_web_page(row.raw_cell(0)) {
            self.report.add_defect(RowDefect::WebPage { row: row.number() });
        }
    }

    fn start_section(&mut self, label: Row) {
        self.report.skip_row(label.number(), SkippedRowKind::SectionLabel);
        if self.is_reading_labels() {
            self.depth = ScanDepth::Labels;
            self.with_rows_above(|groups, above| groups.start_section(label, above));
        }
    }

    /// Handles a row of the body that has a label, or only numbers.
    fn add_possible_total(&mut self, row: Row, label: Option<&Label>, is_after_gap: bool) {
        if label.is_some_and(Label::is_total) {
            self.depth = ScanDepth::Labels;
        }
        let is_first_row = self.report.row_count == 0 && self.leading_total.is_none();
        if is_first_row && label.is_some_and(|label| label.kind == LabelKind::Total) {
            self.leading_total = Some(row.to_batch());
            return;
        }
        if is_second_header(self.layout, row, is_after_gap) {
            self.report.add_defect(RowDefect::SecondTable { row: row.number() });
        }
        let position = RowPosition { is_after_gap, is_in_footer: false };
        let decision = self.with_rows_above(|groups, above| groups.classify(row, label, position, above));
        let decision = match decision.unwrap_or(SummaryDecision::Data(None)) {
            // A row of numbers inside the body equals the sum above it by chance too often to warn.
            SummaryDecision::Data(Some(StructureWarning::PossibleTotal { .. })) if label.is_none() => {
                SummaryDecision::Data(None)
            }
            SummaryDecision::Data(None) if label.is_some_and(|label| self.is_undated_summary(row, label)) => {
                SummaryDecision::Data(Some(StructureWarning::PossibleSummary { row: row.number() }))
            }
            decision => decision,
        };
        if let SummaryDecision::Total { .. } = decision {
            self.depth = ScanDepth::Labels;
        }
        self.apply_decision(row, decision);
    }

    /// Returns whether a row such as `Opening balance,,100.00` has a label and, unlike the records, no date.
    fn is_undated_summary(&self, row: Row, label: &Label) -> bool {
        label.kind != LabelKind::Undecodable && footer::has_text_in_date_column(self.layout, row)
            || label.kind == LabelKind::Summary && summary::is_undated_number_row(self.layout, row)
    }

    fn apply_decision(&mut self, row: Row, decision: SummaryDecision) {
        match decision {
            SummaryDecision::Total { is_subtotal, warning } => {
                let kind = if is_subtotal { SkippedRowKind::Subtotal } else { SkippedRowKind::Total };
                self.report.skip_row(row.number(), kind);
                self.report.warnings.extend(warning);
            }
            SummaryDecision::Undecodable => self.report.add_defect(RowDefect::UndecodableLabel { row: row.number() }),
            SummaryDecision::Data(warning) => {
                self.report.warnings.extend(warning);
                self.count_data_row(row);
                self.add_data_rows(row.batch, &[row.span]);
                if let Some(StructureWarning::MismatchedTotal { .. }) = warning {
                    self.with_rows_above(GroupTracker::restart_group);
                }
            }
        }
    }

    /// `rows` are the footer candidates at the end of the table.
    fn add_footer_rows(&mut self, rows: &[Row]) -> Result<(), ScanDepth> {
        let mut is_set_off = false;
        for (index, &row) in rows.iter().enumerate() {
            let is_after_gap = row.number() > self.last_row_number + self.layout.row_step;
            self.last_row_number = row.number();
            is_set_off |= is_after_gap;
            self.check_web_page(row);
            let position = FooterPosition { is_set_off, last_data_row: get_only_row(self.last_data_row.as_ref()) };
            if footer::is_truncated(self.layout, row, position, self.widths.min_cell_count) {
                self.report.add_defect(RowDefect::TruncatedRow { row: row.number() });
            } else if self.layout.is_repeated_header(row) || is_beside_table(self.layout, row) {
                self.report.ignored_row_count += 1;
            } else if !self.follows_summary() && self.is_kept_as_key(row, is_after_gap) {
                self.apply_decision(row, SummaryDecision::Data(None));
            } else if footer::is_prose_after_fence(row, &rows[..index])
                || footer::is_note(self.layout, row, position)
                || is_section_label(self.layout, row)
            {
                self.report.skip_row(row.number(), SkippedRowKind::Note);
            } else {
                let row_count = self.report.row_count;
                self.add_footer_values(&rows[index..], is_set_off)?;
                is_set_off = self.report.row_count == row_count;
            }
        }
        Ok(())
    }

    /// Handles `rows[0]`, a row of the footer that is not prose. The other rows follow it.
    fn add_footer_values(&mut self, rows: &[Row], is_set_off: bool) -> Result<(), ScanDepth> {
        let row = rows[0];
        if let Some(decision) = self.classify_trailer(rows)? {
            self.apply_decision(row, decision);
            return Ok(());
        }
        let label = Label::find(row);
        let is_unlabelled = label.is_none() && summary::is_unlabelled_numbers(self.layout, row);
        let position = RowPosition { is_after_gap: is_set_off, is_in_footer: true };
        let decision = match label.is_some() || is_unlabelled || self.is_undated_figure(row) {
            true => self
                .with_rows_above(|groups, above| groups.classify(row, label.as_ref(), position, above))
                .ok_or(ScanDepth::Sums)?,
            false => SummaryDecision::Data(None),
        };
        let SummaryDecision::Data(warning) = decision else {
            // A closing balance can equal the sum of its column by chance.
            if label.is_some_and(|label| label.kind == LabelKind::Summary) {
                self.report_summary_row(row);
            }
            self.apply_decision(row, decision);
            return Ok(());
        };
        // It may be the last of several subtotals that start after the head.
        if matches!(warning, Some(StructureWarning::MismatchedTotal { .. })) && !self.is_reading_labels() {
            return Err(ScanDepth::Labels);
        }
        let previous_row = get_only_row(self.last_data_row.as_ref());
        let has_blank_cells = summary::count_new_blank_cells(self.layout, row, previous_row) > 0;
        let has_numbers = row.cells().any(|cell| is_number(&cell));
        let is_empty_total = !has_numbers && label.as_ref().is_some_and(|label| label.kind == LabelKind::Total);
        if is_set_off && self.is_summary_block(rows, has_blank_cells) || is_empty_total && previous_row.is_some() {
            self.report.skip_row(row.number(), SkippedRowKind::Summary);
            self.report_summary_row(row);
            return Ok(());
        }
        let is_out_of_place = footer::has_text_in_date_column(self.layout, row);
        let kind = label.map(|label| label.kind);
        if kind == Some(LabelKind::Undecodable) && has_numbers && (is_set_off || is_out_of_place) {
            self.apply_decision(row, SummaryDecision::Undecodable);
            return Ok(());
        }
        let is_summary_like = is_unlabelled || kind == Some(LabelKind::Summary);
        let is_suspect = is_out_of_place || has_numbers && is_summary_like && (is_set_off || has_blank_cells);
        let warning = warning.or(is_suspect.then_some(StructureWarning::PossibleSummary { row: row.number() }));
        self.apply_decision(row, SummaryDecision::Data(warning));
        Ok(())
    }

    /// A summary describes the whole table, so the visitor gets it only if the filter removed no row.
    fn report_summary_row(&mut self, row: Row) {
        if self.report.filtered_row_count == 0 {
            self.visitor.visit_summary_row(row);
        }
    }

    /// Classifies `rows[0]` if it is the record that ends a batch file, such as `T,2,35`.
    fn classify_trailer(&mut self, rows: &[Row]) -> Result<Option<SummaryDecision>, ScanDepth> {
        let row = rows[0];
        let previous_row = get_only_row(self.last_data_row.as_ref());
        let has_numbers = |row: &Row| row.cells().any(|cell| is_number(&cell));
        let is_last_record = has_numbers(&row) && !rows[1..].iter().any(has_numbers);
        let has_new_type = previous_row.is_some_and(|previous| previous.cell(0) != row.cell(0));
        if !(is_last_record && has_new_type && footer::has_trailer_code(row)) {
            return Ok(None);
        }
        self.with_rows_above(|_, above| summary::classify_trailer(row, above)).ok_or(ScanDepth::Sums)
    }

    /// Returns whether all of `rows`, which end the table, are notes or are labelled as summaries.
    fn is_summary_block(&self, rows: &[Row], has_blank_cells: bool) -> bool {
        let position = FooterPosition { is_set_off: true, last_data_row: get_only_row(self.last_data_row.as_ref()) };
        let label_count = rows.iter().filter(|&&row| Label::find(row).is_some()).count();
        let has_summary_shape = has_blank_cells || self.follows_summary() || label_count > 1;
        // Records that await their date share one placeholder, such as `Pending`.
        let has_distinct_labels =
            rows.iter().any(|row| row.cell(0) != rows[0].cell(0) && row.cells().any(|cell| is_number(&cell)));
        let accepts_unknown_labels = has_distinct_labels || self.follows_summary();
        rows.iter().all(|&row| {
            footer::is_summary_row(self.layout, row, has_summary_shape)
                || footer::is_note(self.layout, row, position)
                || accepts_unknown_labels && self.is_undated_figure(row)
        })
    }

    /// Returns whether a row such as `Money in,,900` has text in place of its date, a number, and a blank text cell.
    fn is_undated_figure(&self, row: Row) -> bool {
        footer::has_text_in_date_column(self.layout, row)
            && summary::is_undated_number_row(self.layout, row)
            && summary::count_new_blank_cells(self.layout, row, get_only_row(self.last_data_row.as_ref())) > 0
    }

    fn resolve_leading_total(&mut self) {
        let Some(batch) = self.leading_total.take() else { return };
        let row = Row { batch: &batch, span: batch.rows[0] };
        let decision = match self.with_rows_above(|_, rows| summary::is_grand_total(row, rows)) {
            Some(true) => SummaryDecision::Total { is_subtotal: false, warning: None },
            _ => SummaryDecision::Data(Some(StructureWarning::MismatchedTotal { row: row.number() })),
        };
        self.apply_decision(row, decision);
    }

    /// Calls `visit` with the sums of the data rows so far. Returns `None` if they are not being computed.
    fn with_rows_above<T>(&mut self, visit: impl FnOnce(&mut GroupTracker, RowsAbove) -> T) -> Option<T> {
        let sums = self.sums.as_mut()?;
        sums.flush();
        let above = RowsAbove {
            layout: self.layout,
            columns: sums.get_columns(),
            row_count: self.report.row_count,
            declared_separator: self.options.read.decimal,
            previous_row: get_only_row(self.last_data_row.as_ref()),
        };
        Some(visit(&mut self.groups, above))
    }

    fn count_data_row(&mut self, row: Row) {
        self.widths.add_data_row(self.layout, row);
        self.remaining_head_rows = self.remaining_head_rows.saturating_sub(1);
    }

    fn add_data_rows(&mut self, batch: &Batch, spans: &[RowSpan]) {
        let Some(&last_span) = spans.last().filter(|_| !self.is_stopped) else { return };
        self.report.row_count += spans.len() as u64;
        self.last_data_row = Some(Row { batch, span: last_span }.to_batch());
        if self.depth == ScanDepth::Widths && !self.is_reading_labels() {
            self.sums = None;
        }
        if let Some(sums) = &mut self.sums {
            sums.add_rows(self.layout, batch, spans);
        }
        let flow = if self.filter.is_empty() {
            self.visitor.visit_rows(batch, spans)
        } else {
            self.visit_filtered_rows(batch, spans)
        };
        self.is_stopped = flow.is_break();
    }

    fn visit_filtered_rows(&mut self, batch: &Batch, spans: &[RowSpan]) -> ControlFlow<()> {
        self.accepted_rows.clear();
        for &span in spans {
            match self.filter.accepts(Row { batch, span }) {
                Ok(true) => self.accepted_rows.push(span),
                Ok(false) => self.report.filtered_row_count += 1,
                Err(UndecodableCell) => self.report.add_defect(RowDefect::UndecodableLabel { row: span.number }),
            }
        }
        self.visitor.visit_rows(batch, &self.accepted_rows)
    }
}

fn get_only_row(batch: Option<&Batch>) -> Option<Row<'_>> {
    batch?.rows().next()
}
