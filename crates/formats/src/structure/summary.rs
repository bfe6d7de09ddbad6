//! Decides whether a row is a subtotal or a total: its label says so, and its additive cells equal the rows it covers.

use std::sync::Arc;

use assurance_core::number::{BigDecimal, ColumnSum, DecimalSeparator, ParsedNumber, Tolerance, Unit};

use super::cell::{CellType, is_number};
use super::footer::has_text_in_date_column;
use super::label::{Label, LabelKind};
use super::layout::{Layout, parse_approximate_number};
use super::report::StructureWarning;
use super::vocabulary::is_amount_column_name;
use crate::Row;

/// Subtotals may be nested this deep.
const MAX_SUBTOTAL_LEVELS: usize = 8;
/// Two records with one amount are common, so weaker evidence needs a sum of this many rows.
const MIN_SUMMED_ROWS: u64 = 2;
/// A label such as `All regions`, with no other evidence, needs a sum of this many rows.
const MIN_SUMMARY_SUMMED_ROWS: u64 = 3;
/// Sums in this many columns of one row are no coincidence.
const MIN_CONCLUSIVE_MATCHES: usize = 2;
/// A row without a label is a total only if it leaves this many of the previous row's text and date cells blank.
const MIN_UNLABELLED_BLANK_CELLS: usize = 2;

/// The column sums at one row of the table.
#[derive(Default)]
struct Checkpoint {
    row_count: u64,
    /// For each column, the sum under each [`DecimalSeparator`].
    sums: Vec<[BigDecimal; 2]>,
}

/// Remembers where each open group of rows starts.
#[derive(Default)]
pub struct GroupTracker {
    /// The checkpoint at the last total of each nesting level, innermost first.
    group_starts: Vec<Arc<Checkpoint>>,
    /// The checkpoint at the last section label.
    section_start: Option<Checkpoint>,
    section_label: Vec<u8>,
}

/// The table as it stands above a row.
#[derive(Clone, Copy)]
pub struct RowsAbove<'a> {
    pub layout: &'a Layout,
    pub columns: &'a [ColumnSum],
    pub row_count: u64,
    pub declared_separator: Option<DecimalSeparator>,
    pub previous_row: Option<Row<'a>>,
}

#[derive(Clone, Copy)]
pub struct RowPosition {
    pub is_after_gap: bool,
    pub is_in_footer: bool,
}

pub enum SummaryDecision {
    /// A total of all the rows above it or, if `is_subtotal`, of some.
    Total {
        is_subtotal: bool,
        warning: Option<StructureWarning>,
    },
    Data(Option<StructureWarning>),
    /// It has the numbers of a total, and a label that could not be decoded.
    Undecodable,
}

/// The rows whose sums a row holds.
struct Coverage {
    /// `None` for a section.
    level: Option<usize>,
    row_count: u64,
    /// The cells that equal their column's sum and are not zero.
    match_count: usize,
}

impl GroupTracker {
    pub fn start_section(&mut self, label: Row, above: RowsAbove) {
        self.section_start = Some(Checkpoint::new(above));
        self.section_label = label.cells().find(|cell| !cell.is_empty()).unwrap_or_default().into_owned();
    }

    /// Classifies a row that has `label` or, if that is `None`, has only numbers or has text in place of its date.
    pub fn classify(
        &mut self,
        row: Row,
        label: Option<&Label>,
        position: RowPosition,
        above: RowsAbove,
    ) -> SummaryDecision {
        let number = row.number();
        let blank_count = count_new_blank_cells(above.layout, row, above.previous_row);
        let names_group = label.is_some_and(|label| self.is_named_by(label, above));
        let has_total_shape = blank_count > 0 || names_group;
        let kind = label.map(|label| label.kind);
        let current = Checkpoint::new(above);
        let Some(coverage) = self.find_coverage(row, &current, above) else {
            let is_labelled = label.is_some_and(|label| {
                label.is_total() || label.kind == LabelKind::PossibleTotal && has_total_shape && !label.is_dated
            });
            let has_numbers = row.cells().any(|cell| is_number(&cell));
            return SummaryDecision::Data(
                (is_labelled && has_numbers).then_some(StructureWarning::MismatchedTotal { row: number }),
            );
        };
        let is_real_sum = coverage.row_count >= MIN_SUMMED_ROWS;
        let is_between_groups =
            label.is_some_and(|label| !label.is_dated) && (!position.is_in_footer || !self.group_starts.is_empty());
        let lacks_date = has_text_in_date_column(above.layout, row);
        let has_several_sums = is_real_sum && coverage.match_count >= MIN_CONCLUSIVE_MATCHES;
        let is_total = match kind {
            Some(_)
                if has_several_sums
                    && position.is_in_footer
                    && !names_group
                    && label.is_some_and(|label| !label.is_dated) =>
            {
                true
            }
            Some(LabelKind::Total) => true,
            Some(LabelKind::QualifiedTotal) => is_real_sum || has_total_shape || !self.group_starts.is_empty(),
            Some(LabelKind::Undecodable) => is_real_sum || has_total_shape,
            Some(LabelKind::PossibleTotal) => {
                names_group || is_real_sum && (has_total_shape || lacks_date || is_between_groups)
            }
            Some(LabelKind::Summary) => {
                let ends_long_group = position.is_in_footer && coverage.row_count >= MIN_SUMMARY_SUMMED_ROWS;
                is_real_sum && !names_group && (blank_count > 0 || lacks_date || ends_long_group)
            }
            None if lacks_date => is_real_sum && has_total_shape,
            None => is_real_sum && (blank_count >= MIN_UNLABELLED_BLANK_CELLS || position.is_after_gap),
        };
        if !is_total {
            return SummaryDecision::Data(is_real_sum.then_some(StructureWarning::PossibleTotal { row: number }));
        }
        if kind == Some(LabelKind::Undecodable) {
            return SummaryDecision::Undecodable;
        }
        self.close_groups(coverage.level.unwrap_or(0), current);
        let is_certain = kind == Some(LabelKind::Total) || kind.is_some() && has_total_shape;
        SummaryDecision::Total {
            is_subtotal: coverage.row_count < above.row_count,
            warning: (!is_certain).then_some(StructureWarning::AssumedTotal { row: number }),
        }
    }

    /// Starts a new innermost group, after a total row that was counted as data.
    pub fn restart_group(&mut self, above: RowsAbove) {
        self.close_groups(0, Checkpoint::new(above));
    }

    fn is_named_by(&self, label: &Label, above: RowsAbove) -> bool {
        label.names(&self.section_label)
            || above.previous_row.is_some_and(|previous| label.names(&previous.cell(label.column_index)))
    }

    /// Returns the smallest open group whose sums `row` holds. The outermost group is the whole table.
    fn find_coverage(&self, row: Row, current: &Checkpoint, above: RowsAbove) -> Option<Coverage> {
        let table_start = Checkpoint::default();
        let groups = self.group_starts.iter().map(|start| &**start).chain([&table_start]);
        let sections = self.section_start.iter().map(|start| (None, start));
        let mut starts = groups.enumerate().map(|(level, start)| (Some(level), start)).chain(sections);
        starts.find_map(|(level, start)| {
            let row_count = current.row_count - start.row_count;
            if row_count == 0 && current.row_count > 0 {
                return None;
            }
            Some(Coverage { level, row_count, match_count: count_matching_sums(row, start, current, above)? })
        })
    }

    /// Ends the groups at `level` and inside it.
    fn close_groups(&mut self, level: usize, current: Checkpoint) {
        let closed_count = (level + 1).min(MAX_SUBTOTAL_LEVELS);
        let replaced = ..closed_count.min(self.group_starts.len());
        self.group_starts.splice(replaced, std::iter::repeat_n(Arc::new(current), closed_count));
    }
}

impl Checkpoint {
    fn new(above: RowsAbove) -> Self {
        let sum_column = |column: &ColumnSum| match column.has_only_numbers() {
            true => DecimalSeparator::ALL.map(|separator| column.sum_with_separator(separator)),
            false => Default::default(),
        };
        Self { row_count: above.row_count, sums: above.columns.iter().map(sum_column).collect() }
    }

    fn get_sum(&self, index: usize, separator: DecimalSeparator) -> BigDecimal {
        self.sums.get(index).map(|sums| sums[separator as usize].clone()).unwrap_or_default()
    }
}

/// Returns whether `row` holds the sums of the whole table.
pub fn is_grand_total(row: Row, above: RowsAbove) -> bool {
    above.row_count > 0 && count_matching_sums(row, &Checkpoint::default(), &Checkpoint::new(above), above).is_some()
}

/// Classifies a last row that has a trailer's record type. Returns `None` if nothing else marks it as a trailer.
pub fn classify_trailer(row: Row, above: RowsAbove) -> Option<SummaryDecision> {
    // The count may include the header and the trailer.
    let record_counts = above.row_count as f64..=(above.row_count + 2) as f64;
    let is_count = |value: &f64| value.fract() == 0.0 && record_counts.contains(value);
    let numbers: Vec<_> = row.cells().filter_map(|cell| parse_approximate_number(&cell)).collect();
    let code = row.cell(0);
    let is_certain = above.layout.has_record_type_column || matches!(&*code, b"TRAILER" | b"TRL");
    let has_sums = is_grand_total(row, above);
    if is_certain && (has_sums || matches!(&numbers[..], [count] if is_count(count))) {
        Some(SummaryDecision::Total { is_subtotal: false, warning: None })
    } else if is_certain {
        Some(SummaryDecision::Data(Some(StructureWarning::MismatchedTotal { row: row.number() })))
    } else if has_sums && above.row_count >= MIN_SUMMED_ROWS && numbers.len() > 1 && numbers.iter().any(is_count) {
        let warning = Some(StructureWarning::AssumedTotal { row: row.number() });
        Some(SummaryDecision::Total { is_subtotal: false, warning })
    } else {
        None
    }
}

/// Returns whether a row has only numbers, in a table whose rows also have text or dates.
pub fn is_unlabelled_numbers(layout: &Layout, row: Row) -> bool {
    let Some(key_column) =
        layout.column_types.iter().position(|column| matches!(column, CellType::Text | CellType::Date))
    else {
        return false;
    };
    row.cell(key_column).is_empty()
        && row.cells().all(|cell| matches!(CellType::detect(&cell), CellType::Number | CellType::Blank))
}

/// Returns whether a row has a number and no date, in a table whose rows have dates.
pub fn is_undated_number_row(layout: &Layout, row: Row) -> bool {
    let has_type = |cell_type| row.cells().any(|cell| CellType::detect(&cell) == cell_type);
    layout.column_types.contains(&CellType::Date) && has_type(CellType::Number) && !has_type(CellType::Date)
}

/// Returns how many cells of text and date columns are blank in `row` and not in the row above it.
pub fn count_new_blank_cells(layout: &Layout, row: Row, previous_row: Option<Row>) -> usize {
    let Some(previous) = previous_row else { return 0 };
    let key_columns = (0..layout.column_count).filter(|&index| layout.get_column_type(index) != CellType::Number);
    key_columns.filter(|&index| row.cell(index).is_empty() && !previous.cell(index).is_empty()).count()
}

/// Counts the non-zero numbers of `row` that are their column's sum from `start` to `end`.
/// Returns `None` if no number is such a sum, or if an additive one differs.
fn count_matching_sums(row: Row, start: &Checkpoint, end: &Checkpoint, above: RowsAbove) -> Option<usize> {
    let covered_row_count = end.row_count - start.row_count;
    let (mut has_match, mut has_non_additive_cell) = (false, false);
    let (mut nonzero_match_count, mut unexplained_count) = (0, 0);
    for (index, cell) in row.cells().enumerate() {
        let Ok(number) = ParsedNumber::parse_big(&cell) else { continue };
        let column = above.columns.get(index);
        // A column with text in it has no sum to compare with, and no total that this row could change.
        if column.is_some_and(ColumnSum::has_failed) {
            continue;
        }
        let known_separator = above.declared_separator.or(column.and_then(ColumnSum::get_separator));
        let is_sum_under = |separator: DecimalSeparator| {
            let cell_separator = if row.is_typed_number(index) { DecimalSeparator::Point } else { separator };
            let sum = end.get_sum(index, separator) - start.get_sum(index, separator);
            known_separator.is_none_or(|known| known == separator)
                && Tolerance::Rounding.is_match(&number.value.clone().resolve(cell_separator), &sum)
        };
        if DecimalSeparator::ALL.into_iter().any(is_sum_under) {
            has_match = true;
            nonzero_match_count += usize::from(cell.iter().any(|byte| matches!(byte, b'1'..=b'9')));
        } else if number.unit == Some(Unit::PERCENT) || is_non_additive(&cell, index, covered_row_count, above) {
            has_non_additive_cell = true;
        } else if covered_row_count >= MIN_SUMMED_ROWS && !is_amount_column_name(&above.layout.get_name(index)) {
            unexplained_count += 1;
        } else {
            return None;
        }
    }
    if unexplained_count > 0 {
        // A ratio of two totals can lie outside its column's range.
        return (nonzero_match_count > unexplained_count).then_some(nonzero_match_count);
    }
    // Zero equals the sum of an empty column, which is no evidence beside a cell that differs.
    (nonzero_match_count > 0 || has_match && !has_non_additive_cell).then_some(nonzero_match_count)
}

/// Returns whether a number that is not its column's sum is an average, a closing balance or a row count.
fn is_non_additive(cell: &[u8], index: usize, covered_row_count: u64, above: RowsAbove) -> bool {
    let Some(value) = parse_approximate_number(cell) else { return false };
    let range = above.layout.value_ranges.get(index).and_then(Option::as_ref);
    range.is_some_and(|range| range.contains(&value))
        || value == covered_row_count as f64
        || above.previous_row.is_some_and(|previous| *previous.cell(index) == *cell)
}
