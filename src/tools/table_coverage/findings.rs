//! What a scan found: series, balance breaks, and the reasons why a check could not be made.

use assurance_core::column::{ColumnSeries, MAX_ENTRIES, Reconciliation, SeriesError, SeriesSet, build_series};
use assurance_core::range::PeriodAxis;
use foldhash::HashSet;

use super::input::Input;
use super::scan::TableScan;
use super::to_series_options;
use crate::tools::ToolError;
use crate::tools::directory::periods::PeriodOptions;
use crate::tools::directory::report::SeriesReport;
use crate::tools::table_source::SourceFiles;

pub(super) struct Findings<'a> {
    pub input: &'a Input,
    pub periods: &'a PeriodOptions,
    pub files: &'a SourceFiles,
    pub scan: &'a TableScan,
    /// Empty if only the balance is checked, or if the periods are undetermined.
    pub series_set: SeriesSet<'a>,
    /// The name of each series in a result.
    series_names: Vec<String>,
    pub balance: Option<Reconciliation<'a>>,
    pub uncertainties: Vec<Uncertainty<'a>>,
}

/// Why a check could not be made.
pub(super) enum Uncertainty<'a> {
    NoRows,
    NoValues,
    NoCadence,
    NoSequence,
    DateOrder { cell: &'a str },
    Weekends,
    UnconfirmedSkips,
    EmptyRange,
    DecimalSeparator { cell: &'a str },
    NoBalancePair,
    RowsAfterLastBalance(u64),
    BalanceOverflow,
}

impl<'a> Findings<'a> {
    /// # Errors
    /// Fails if the range or a skip applies to no series.
    pub fn new(
        input: &'a Input,
        periods: &'a PeriodOptions,
        files: &'a SourceFiles,
        scan: &'a TableScan,
        checks_periods: bool,
    ) -> Result<Self, ToolError> {
        let mut findings = Self {
            input,
            periods,
            files,
            scan,
            series_set: SeriesSet::default(),
            series_names: Vec::new(),
            balance: scan.table.reconcile_balances(),
            uncertainties: Vec::new(),
        };
        // A balance that is continuous confirms the order of the files, whatever the order of day and month.
        let depends_on_dates =
            checks_periods || findings.balance.as_ref().is_some_and(|balance| balance.boundary_break_count > 0);
        match scan.table.find_ambiguous_date() {
            Some(cell) if depends_on_dates => findings.uncertainties.push(Uncertainty::DateOrder { cell }),
            _ if checks_periods => findings.add_series()?,
            _ => {}
        }
        findings.add_balance_uncertainties();
        if scan.table.row_count == 0 && findings.series_set.series.is_empty() {
            findings.uncertainties = vec![Uncertainty::NoRows];
        }
        Ok(findings)
    }

    pub fn is_complete(&self) -> bool {
        self.uncertainties.is_empty()
            && self.files.problems.is_empty()
            && self.scan.unreadable_files.is_empty()
            && self.scan.table.invalid_row_count == 0
            && self.balance.as_ref().is_none_or(|balance| balance.break_count == 0)
            && self.series_set.series.iter().all(|series| series.report.is_complete())
    }

    pub fn list_series_reports(&self) -> Vec<SeriesReport<'_>> {
        let series = self.series_set.series.iter().zip(&self.series_names);
        series
            .map(|(series, name)| SeriesReport { name, axis: &series.axis, span: series.span, report: &series.report })
            .collect()
    }

    pub fn get_path(&self, file_index: usize) -> &str {
        &self.files.paths[file_index]
    }

    fn add_series(&mut self) -> Result<(), ToolError> {
        let uncertainty = match build_series(&self.scan.table, &to_series_options(self.periods)) {
            Ok(set) => return self.set_series(set),
            Err(SeriesError::NoValues) => Uncertainty::NoValues,
            Err(SeriesError::NoCadence) => Uncertainty::NoCadence,
            Err(SeriesError::NoSequence) => Uncertainty::NoSequence,
            Err(SeriesError::TooManyRuns) => {
                let description =
                    format!("The groups have more than {MAX_ENTRIES} runs of required periods, which is the limit.");
                return Err(ToolError::LimitExceeded { description, remedies: vec!["filter", "period_range"] });
            }
        };
        self.uncertainties.push(uncertainty);
        Ok(())
    }

    fn set_series(&mut self, set: SeriesSet<'a>) -> Result<(), ToolError> {
        let mut axes: Vec<_> = set.series.iter().map(|series| (&*series.axis, series.span)).collect();
        let mut seen_axes = HashSet::default();
        axes.retain(|&(axis, _)| seen_axes.insert(std::ptr::from_ref(axis)));
        self.periods.reject_unused(&axes)?;
        if set.is_weekend_ambiguous {
            self.uncertainties.push(Uncertainty::Weekends);
        }
        if !set.unconfirmed.is_empty() {
            self.uncertainties.push(Uncertainty::UnconfirmedSkips);
        }
        if set.series.iter().all(|series| series.report.required().count() == 0) {
            self.uncertainties.push(Uncertainty::EmptyRange);
        }
        self.series_names = set.series.iter().map(|series| self.format_series_name(series, axes.len() > 1)).collect();
        self.series_set = set;
        Ok(())
    }

    /// The group, the form of the numbers if there are several, or else the column.
    fn format_series_name(&self, series: &ColumnSeries, has_several_axes: bool) -> String {
        let template = match &*series.axis {
            PeriodAxis::Numeric(format) if has_several_axes => {
                let prefix = format.prefixes.first().map_or("", |(_, prefix)| prefix);
                Some(format!("{prefix}{{number}}{}", format.suffix))
            }
            _ => None,
        };
        match (series.group, template) {
            (Some(group), Some(template)) => format!("{group} ({template})"),
            (Some(group), None) => group.to_owned(),
            (None, template) => template.or_else(|| self.input.column.clone()).unwrap_or_default(),
        }
    }

    fn add_balance_uncertainties(&mut self) {
        let Some(balance) = &self.balance else { return };
        let table = &self.scan.table;
        // As with dates, a balance without breaks confirms the assumed separator.
        if let Some(cell) = table.find_ambiguous_amount().filter(|_| balance.break_count > 0) {
            self.uncertainties.push(Uncertainty::DecimalSeparator { cell });
        }
        if balance.checked_count == 0 {
            self.uncertainties.push(Uncertainty::NoBalancePair);
        } else if balance.unbalanced_row_count > 0 && table.invalid_row_count == 0 {
            self.uncertainties.push(Uncertainty::RowsAfterLastBalance(balance.unbalanced_row_count));
        }
        if balance.unchecked_count > 0 && table.invalid_row_count == 0 {
            self.uncertainties.push(Uncertainty::BalanceOverflow);
        }
    }
}
