//! The findings of a table check in words.

use std::sync::Arc;

use assurance_core::column::{BalanceBreak, InvalidCell, InvalidReason, MAX_LISTED_BREAKS, Reconciliation};
use assurance_core::number::Decimal;
use assurance_core::text::{CLAUSE_SEPARATOR, format_count, format_sample, truncate_text, truncate_text_to};

use super::findings::{Findings, Uncertainty};
use crate::tools::OutputMode;
use crate::tools::directory::report::{format_ratio, list_fault_clauses};

/// Bytes of one file's error that the summary repeats.
const MAX_ERROR_BYTES: usize = 400;

pub(super) struct Summary {
    pub text: String,
    /// The first clause of `text`.
    pub headline: String,
    pub derivation: String,
    pub undetermined: Option<String>,
    /// The sentences of `text` that follow its clauses.
    pub notes: Vec<String>,
}

impl Summary {
    pub fn new(findings: &Findings, mode: OutputMode) -> Self {
        let headline = format_headline(findings);
        let derivation = format_derivation(findings);
        let mut reasons: Vec<_> = findings
            .files
            .problems
            .iter()
            .map(|problem| format!("Files may be missing: {}.", problem.trim_end_matches('.')))
            .collect();
        reasons.extend(describe_unreadable_files(findings));
        reasons
            .extend(findings.uncertainties.iter().map(|uncertainty| describe_uncertainty(uncertainty, findings, mode)));
        let undetermined = (!reasons.is_empty()).then(|| reasons.join(" "));
        let mut notes = reasons;
        notes.extend(list_hints(findings, mode));
        notes.push(derivation.clone());

        let mut clauses = vec![headline.clone()];
        clauses.extend(list_fault_clauses(&findings.list_series_reports(), "no rows for"));
        clauses.extend(list_row_clauses(findings));
        clauses.push(notes.join(" "));
        Self { text: clauses.join(CLAUSE_SEPARATOR), headline, derivation, undetermined, notes }
    }
}

/// `row 7 of bank.csv`
pub(super) fn format_location(path: &str, row: u64) -> String {
    format!("row {row} of {}", truncate_text(path))
}

/// The actual balance minus the expected one: the sum of the missing rows.
pub(super) fn get_unexplained_amount(balance_break: &BalanceBreak) -> Decimal {
    balance_break.actual.checked_sub(balance_break.expected).unwrap_or_default()
}

/// `Date "pending" is not a date`
pub(super) fn describe_invalid_cell(cell: &InvalidCell, findings: &Findings) -> String {
    let column = truncate_text(findings.input.get_column_name(cell.role));
    if cell.text.is_empty() {
        format!("{column} {}", cell.reason)
    } else {
        format!("{column} \"{}\" {}", cell.text, cell.reason)
    }
}

fn format_headline(findings: &Findings) -> String {
    let source = match findings.files.paths.as_slice() {
        [path] if path == "-" => "standard input".into(),
        [path] => truncate_text(path),
        paths => format_count(paths.len() as u64, "file"),
    };
    let series = findings.list_series_reports();
    let mut ratios = Vec::from_iter((!series.is_empty()).then(|| format_ratio(&series)));
    if let Some(Reconciliation { checked_count: count @ 1.., break_count, .. }) = findings.balance {
        ratios.push(format!("{} of {} reconciled", count - break_count, format_count(count, "balance")));
    }
    if ratios.is_empty() {
        format!("Nothing was checked in {source}")
    } else {
        format!("{} in {source}", ratios.join(" and "))
    }
}

fn list_row_clauses(findings: &Findings) -> Vec<String> {
    let mut clauses = Vec::new();
    if let Some(balance) = findings.balance.as_ref().filter(|balance| balance.break_count > 0) {
        let breaks = balance.breaks.iter().map(|entry| {
            format!(
                "{} ({} unexplained)",
                format_location(findings.get_path(entry.file_index), entry.row),
                get_unexplained_amount(entry)
            )
        });
        clauses.push(format!("the balance breaks at {}", format_sample(breaks, balance.break_count)));
    }
    let table = &findings.scan.table;
    if let Some(first) = table.invalid_cells.first() {
        let location = format_location(findings.get_path(first.file_index), first.row);
        let count = format_count(table.invalid_row_count, "invalid row");
        clauses.push(format!("{count}, starting at {location}: {}", describe_invalid_cell(first, findings)));
    }
    let duplicates = &findings.series_set.duplicates;
    if !duplicates.is_empty() {
        let keys = duplicates.iter().map(|duplicate| format!("{} ({} times)", duplicate.key, duplicate.count));
        clauses.push(format!("duplicates: {}", format_sample(keys, duplicates.len() as u64)));
    }
    clauses
}

fn describe_unreadable_files(findings: &Findings) -> Option<String> {
    let files = &findings.scan.unreadable_files;
    let first = truncate_text_to(files.first()?.1.trim_end_matches('.'), MAX_ERROR_BYTES);
    Some(match files.len() as u64 {
        1 => format!("{first}."),
        count => format!("{count} files could not be read in full. The first: {first}."),
    })
}

fn describe_uncertainty(uncertainty: &Uncertainty, findings: &Findings, mode: OutputMode) -> String {
    let column = truncate_text(findings.input.column.as_deref().unwrap_or_default());
    let format_argument = |parameter: &str, value: &str| mode.format_argument(parameter, value);
    match uncertainty {
        Uncertainty::NoRows if findings.scan.filtered_row_count > 0 => {
            format!("No row satisfies {}.", mode.format_parameter("filter"))
        }
        Uncertainty::NoRows => "No data rows were read.".into(),
        Uncertainty::NoValues => {
            format!(
                "The column {column} has no usable date or number. Name another with {}.",
                mode.format_parameter("column")
            )
        }
        Uncertainty::NoCadence => format!(
            "The dates in {column} show no regular cadence. Say how often a row is due, for example with {}.",
            format_argument("cadence", "monthly")
        ),
        Uncertainty::NoSequence => format!(
            "The values in {column} form no sequence. Declare one, for example with {}.",
            format_argument("period_range", "INV-0001..INV-0500")
        ),
        Uncertainty::DateOrder { cell } => format!(
            "{:?} could have its day or its month first, and no other date in {column} decides it. Add {} or {}.",
            truncate_text(cell),
            format_argument("date_order", "dmy"),
            format_argument("date_order", "mdy")
        ),
        Uncertainty::Weekends => format!(
            "The dates do not show whether weekends are due. Add {} or {}.",
            format_argument("cadence", "daily"),
            format_argument("cadence", "business_daily")
        ),
        Uncertainty::UnconfirmedSkips => {
            let skips = &findings.series_set.unconfirmed;
            format!(
                "No row has {}. If none is expected, add {}; otherwise set {}.",
                format_sample(skips, skips.len() as u64),
                mode.format_argument("skip", skips.clone()),
                mode.format_parameter("cadence")
            )
        }
        Uncertainty::EmptyRange => format!(
            "No period is required, so nothing was checked. Change {} or {}.",
            mode.format_parameter("period_range"),
            mode.format_parameter("skip")
        ),
        Uncertainty::DecimalSeparator { cell } => format!(
            "The separator in {:?} was read as grouping thousands. If it marks decimals, set {}.",
            truncate_text(cell),
            mode.format_parameter("decimal")
        ),
        Uncertainty::NoBalancePair => "No account has two balances to compare.".into(),
        Uncertainty::RowsAfterLastBalance(count) => {
            let condition = format!("{}!=", findings.input.balance_column.as_deref().unwrap_or_default());
            let filter = mode.format_argument("filter", vec![condition]);
            format!(
                "{} after the last balance could not be checked. To leave out pending rows, add {filter}.",
                format_count(*count, "row")
            )
        }
        Uncertainty::BalanceOverflow => "A sum has more than the 38 digits that can be computed exactly.".into(),
    }
}

fn list_hints(findings: &Findings, mode: OutputMode) -> Vec<String> {
    let mut hints = Vec::from_iter(findings.scan.warning.clone());
    let parameter = match findings.scan.table.invalid_cells.first().map(|cell| cell.reason) {
        Some(InvalidReason::NotUtf8) => Some("encoding"),
        Some(InvalidReason::OtherDateOrder(_)) => Some("date_order"),
        Some(InvalidReason::TooCoarse(_)) => Some("cadence"),
        Some(_) => Some("filter"),
        None => None,
    };
    hints.extend(
        parameter.map(|parameter| format!("Correct the invalid rows, or set {}.", mode.format_parameter(parameter))),
    );
    let Some(balance) = findings.balance.as_ref().filter(|balance| balance.break_count > 0) else { return hints };
    let input = findings.input;
    if 2 * balance.opposite_sign_count > balance.breaks.len() as u64 && 2 * balance.break_count > balance.checked_count
    {
        let advice = match (&input.amount_column, &input.credit_column) {
            (Some(name), _) => format!("use {} instead", mode.format_argument("debit_column", name.as_str())),
            (None, Some(_)) => "swap the debit and credit columns".into(),
            (None, None) => format!("use {} instead", mode.format_parameter("amount_column")),
        };
        hints.push(format!("The balance moves against the amounts, as on a card statement: {advice}."));
    } else if let Some((earlier, later)) = balance.overlapping_files {
        let [earlier, later] = [earlier, later].map(|file_index| truncate_text(findings.get_path(file_index)));
        hints.push(format!(
            "{earlier} and {later} overlap in time. If they are two accounts, check each separately or set {}.",
            mode.format_parameter("group_by")
        ));
    } else if balance.boundary_break_count > 0 && input.column.is_none() {
        hints.push(format!("To order the files by date, set {}.", mode.format_parameter("column")));
    } else if 2 * balance.break_count > balance.checked_count && input.group_by.is_none() {
        hints.push(format!("If the rows belong to several accounts, set {}.", mode.format_parameter("group_by")));
    }
    if (balance.breaks.len() as u64) < balance.break_count {
        hints.push(format!(
            "Only {} breaks are listed, because a file changes its row order or has more than {MAX_LISTED_BREAKS}.",
            balance.breaks.len()
        ));
    }
    hints
}

/// Says how the denominator was obtained.
fn format_derivation(findings: &Findings) -> String {
    let mut sentences = vec![describe_rows(findings)];
    sentences.extend(describe_range(findings));
    let series = &findings.series_set.series;
    if !findings.periods.skips.is_empty() && !series.is_empty() {
        let skipped_counts = series.iter().map(|series| series.span.count() - series.report.required().count());
        sentences.push(format!(
            "{} skipped as not expected.",
            format_count(skipped_counts.fold(0, u64::saturating_add), "period")
        ));
    }
    let table = &findings.scan.table;
    if let Some(order) = table.get_date_order().filter(|_| table.find_ambiguous_date().is_none()) {
        sentences.push(format!("Dates were read in the order {}.", order.name()));
    }
    if findings.balance.as_ref().is_some_and(|balance| balance.checked_count > 0) {
        let order = match &findings.input.column {
            _ if findings.files.paths.len() == 1 => String::new(),
            Some(column) => format!(", with the files ordered by {}", truncate_text(column)),
            None => ", with the files ordered by name".into(),
        };
        sentences.push(format!("Each balance was compared with the previous one{order}."));
    }
    sentences.join(" ")
}

fn describe_rows(findings: &Findings) -> String {
    let scan = findings.scan;
    let mut parts = vec![format!("{} read", format_count(scan.table.row_count, "row"))];
    if scan.filtered_row_count > 0 {
        parts.push(format!("{} filtered out", scan.filtered_row_count));
    }
    if let Some(&(file_index, row)) = scan.first_skipped_row.as_ref() {
        let location = format_location(findings.get_path(file_index), row);
        parts.push(format!("{} skipped as a total, label or note (the first is {location})", scan.skipped_row_count));
    }
    parts.join(", ") + "."
}

fn describe_range(findings: &Findings) -> Option<String> {
    let series = &findings.series_set.series;
    let first = series.first()?;
    let column = truncate_text(findings.input.column.as_deref().unwrap_or_default());
    let declared_text = findings.periods.range_text.as_deref().map(truncate_text);
    let mut sentence = match (declared_text, series.iter().filter(|series| !series.is_declared).count()) {
        (Some(text), 0) => format!("Range declared: {text}."),
        (Some(text), count) => format!("Range declared: {text}; inferred for {count} series with another prefix."),
        (None, _) if series.iter().all(|other| Arc::ptr_eq(&other.axis, &first.axis)) => {
            let [earliest, latest] =
                [first.span.first, first.span.last].map(|period| truncate_text(&first.axis.format_key(period)));
            format!("Range inferred from {column}: earliest {earliest}, latest {latest}.")
        }
        (None, _) => {
            format!("Ranges inferred from {column}: each prefix from its own lowest to its own highest number.")
        }
    };
    if findings.periods.sequence.is_none() && first.axis.calendar().is_some() {
        sentence += &format!(" Cadence inferred: {}.", first.axis.sequence().name());
    }
    Some(sentence)
}
