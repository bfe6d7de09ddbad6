//! `check_table_coverage_tool`: missing periods, missing numbers and broken balances inside a table.

mod findings;
mod input;
mod output;
mod scan;
mod summary;

use assurance_core::column::{AmountFormat, KeyFormat, ScanPlan, SeriesOptions};
use findings::Findings;
pub use input::Input;
pub use output::{BalanceBreakEntry, DuplicateEntry, GroupSeries, InvalidRow, Output, UnreadableFile};
use scan::TableScanner;

use super::directory::periods::{PeriodOptions, missing_fiscal_year_start};
use super::pagination::paginate;
use super::{Context, Tool, ToolDefinition, ToolError};

pub(super) const TOOLS: &[ToolDefinition] = &[ToolDefinition::new::<TableCoverageTool>()];

pub struct TableCoverageTool;

impl Tool for TableCoverageTool {
    const NAME: &str = "check_table_coverage_tool";
    const COMMAND: &str = "table";
    const TITLE: &str = "Check a table for missing dates, missing numbers and broken balances";
    const DESCRIPTION: &str = "Finds gaps in the rows of a table (CSV, workbook, JSON, Parquet; one file or a glob): missing \
periods in a date column, missing or duplicate numbers, a group that stops reporting, or breaks in the running balance of \
statements. Call it before you analyse such rows. Give period_range if the question has one. If complete is false, tell \
the user the summary.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        input.check_combination()?;
        let directory = input.directory.open(context)?;
        let mut periods = PeriodOptions::from_arguments(&input.periods, &directory, context)?;
        if periods.has_fiscal_period() && periods.parser.date_options.fiscal_year_start.is_none() {
            return Err(missing_fiscal_year_start());
        }
        let scanner = TableScanner::new(&input, &directory, context)?;
        let decimal_separator = scanner.get_decimal_separator();
        let amount_format =
            input.balance_column.is_some().then(|| AmountFormat { decimal_separator, ..AmountFormat::default() });
        let plan = ScanPlan::new(scanner.read_sample().as_ref(), &to_series_options(&periods), amount_format);
        if matches!(plan.key_format, Some(KeyFormat::Numbers { .. })) {
            periods = periods.to_numeric().unwrap_or(periods);
        }
        let mut scan = scanner.scan_files(plan)?;
        if let Some(revised_plan) = scan.table.revise_plan() {
            drop(scan);
            scan = scanner.scan_files(revised_plan)?;
        }
        let findings = Findings::new(&input, &periods, &scanner.files, &scan, plan.checks_periods)?;
        let summary = summary::Summary::new(&findings, context.output_mode);
        paginate(input.page, context.output_mode, |page| Output::new(&findings, &summary, page, context.output_mode))
    }
}

fn to_series_options(periods: &PeriodOptions) -> SeriesOptions<'_> {
    SeriesOptions {
        sequence: periods.sequence,
        range: periods.range.as_ref(),
        skips: &periods.skips,
        date_options: periods.parser.date_options,
    }
}
