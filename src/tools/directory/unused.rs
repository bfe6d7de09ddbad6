//! Rejects an argument that had no effect, which the caller would assume had been applied.

use assurance_core::series::Series;

use super::periods::missing_fiscal_year_start;
use super::scan::DirectoryScan;
use crate::tools::ToolError;

pub fn reject_unused_arguments(scan: &DirectoryScan) -> Result<(), ToolError> {
    let series = &scan.detection.series;
    // Without a series, or with ambiguous names, the result is undetermined and gives the reason.
    if series.is_empty() || scan.detection.has_ambiguous_names() {
        return Ok(());
    }
    let axes: Vec<_> = series.iter().map(|series| (&series.axis, series.span)).collect();
    scan.periods.reject_unused(&axes)?;
    reject_unused_date_order(scan)?;
    check_fiscal_year_start(scan)
}

fn reject_unused_date_order(scan: &DirectoryScan) -> Result<(), ToolError> {
    let orders: Vec<_> = scan.detection.series.iter().filter_map(|series| series.order).collect();
    match (scan.date_options.date_order, orders.first()) {
        (Some(declared), Some(found)) if !orders.contains(&declared) => {
            Err(ToolError::invalid_argument("date_order", declared.name(), "fits no series here")
                .with_example(found.name()))
        }
        _ => Ok(()),
    }
}

fn check_fiscal_year_start(scan: &DirectoryScan) -> Result<(), ToolError> {
    let has_fiscal_period = scan.periods.has_fiscal_period();
    let mut dated_series = scan.detection.series.iter().filter(|series| series.axis.calendar().is_some());
    match scan.date_options.fiscal_year_start {
        None if has_fiscal_period && !dated_series.all(has_fiscal_names) => Err(missing_fiscal_year_start()),
        Some(2..) if !has_fiscal_period && !dated_series.any(has_fiscal_names) => Err(ToolError::unusable_argument(
            "fiscal_year_start",
            "applies only to ranges and names that are written with FY, such as FY2024, and there are none",
        )),
        _ => Ok(()),
    }
}

fn has_fiscal_names(series: &Series) -> bool {
    series.members.first().and_then(|member| member.named_period).is_some_and(|period| period.is_fiscal)
}
