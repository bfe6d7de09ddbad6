//! The first rows of a table with the type of each cell, from which its layout is inferred.

use super::cell::{CellType, have_same_shape};
use super::label::{Label, LabelKind};
use crate::Row;

/// The header is searched for in this many non-empty rows. Bank statements have up to 25 rows above it.
pub const HEADER_SAMPLE_ROWS: usize = 64;
/// Every sampled cell is parsed, so a table with more than 512 columns has a sample of fewer rows.
const MAX_SAMPLE_CELLS: usize = 32_768;
const MIN_SAMPLE_ROWS: usize = 16;

pub struct SampleRow<'a> {
    pub row: Row<'a>,
    /// The cell types, up to the last cell that is not empty.
    pub types: Vec<CellType>,
    /// The number of cells that are not empty. A null marker counts.
    pub value_count: usize,
    /// Whether more empty rows precede it than precede every row.
    pub is_after_gap: bool,
    /// Whether it has no date, and is labelled as a total or another derived figure.
    pub has_summary_label: bool,
}

pub struct Sample<'a> {
    pub rows: Vec<SampleRow<'a>>,
    /// The smallest difference between adjacent row numbers: 2 if an empty row follows every row.
    pub row_step: u64,
}

impl<'a> Sample<'a> {
    pub fn new(rows: impl Iterator<Item = Row<'a>>) -> Self {
        let mut cell_count = 0;
        let is_within_budget = |&(index, row): &(usize, Row)| {
            cell_count += row.cell_count();
            index < MIN_SAMPLE_ROWS || cell_count <= MAX_SAMPLE_CELLS
        };
        let sampled_rows = rows.take(HEADER_SAMPLE_ROWS).enumerate().take_while(is_within_budget);
        let mut rows: Vec<SampleRow> = Vec::with_capacity(HEADER_SAMPLE_ROWS);
        for (_, row) in sampled_rows {
            rows.push(SampleRow::from_row_below(row, rows.last()));
        }
        let steps: Vec<_> = rows.windows(2).map(|pair| pair[1].row.number() - pair[0].row.number()).collect();
        // A single step is no pattern.
        let row_step = steps.iter().copied().min().filter(|_| steps.len() > 1).unwrap_or(1);
        for (row, step) in rows.iter_mut().skip(1).zip(steps) {
            row.is_after_gap = step > row_step;
        }
        Self { rows, row_step }
    }
}

impl<'a> SampleRow<'a> {
    pub fn new(row: Row<'a>) -> Self {
        Self::from_row_below(row, None)
    }

    /// Most cells differ from the cell above only in their digits, and then have its type without being parsed.
    fn from_row_below(row: Row<'a>, above: Option<&Self>) -> Self {
        let detect_type = |index: usize| match above {
            Some(above)
                if index < above.types.len() && have_same_shape(row.raw_cell(index), above.row.raw_cell(index)) =>
            {
                above.types[index]
            }
            _ => CellType::detect(&row.cell(index)),
        };
        let types = (0..row.trimmed_cell_count()).map(detect_type).collect();
        let has_summary_label =
            Label::find(row).is_some_and(|label| !label.is_dated && label.kind != LabelKind::Undecodable);
        Self { row, types, value_count: row.count_non_blank_cells(), is_after_gap: false, has_summary_label }
    }

    pub fn get_type(&self, index: usize) -> CellType {
        self.types.get(index).copied().unwrap_or_default()
    }

    pub fn has_number_or_date(&self) -> bool {
        self.types.iter().any(|cell_type| cell_type.is_number_or_date())
    }

    /// Returns the indexes of the cells that are text in a column of numbers or dates.
    pub fn find_text_in_typed_columns(&self, column_types: &[CellType]) -> impl Iterator<Item = usize> {
        let pairs = self.types.iter().zip(column_types).enumerate();
        pairs
            .filter(|(_, (cell, column))| **cell == CellType::Text && column.is_number_or_date())
            .map(|(index, _)| index)
    }

    /// Returns whether the row is a comment, a code fence, a `Period:` label, or a sentence that was split at a comma.
    pub fn is_comment(&self) -> bool {
        let first_cell = self.row.cell(0);
        first_cell.starts_with(b"#") && first_cell.len() > 1
            || is_code_fence(self.row)
            || first_cell.ends_with(b":")
            || self.row.batch.is_delimited && self.row.raw_cell(1).starts_with(b" ") && first_cell.contains(&b' ')
    }
}

pub fn is_code_fence(row: Row) -> bool {
    row.cell_count() == 1 && matches!(*row.cell(0), [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..])
}

/// Returns the most frequent type of each column's non-blank cells. A number or a date wins a tie with text.
/// Rows that may be titles, notes or totals count only if all rows are such.
pub fn infer_column_types(rows: &[SampleRow]) -> Vec<CellType> {
    const ASCENDING_PRIORITY: [CellType; 3] = [CellType::Text, CellType::Date, CellType::Number];
    let is_record = |row: &SampleRow| !row.has_summary_label && (row.value_count > 1 || row.has_number_or_date());
    let has_records = rows.iter().any(|row| is_record(row) && row.value_count > 1);
    let mut counts: Vec<[usize; 4]> = Vec::new();
    for row in rows.iter().filter(|row| !has_records || is_record(row)) {
        counts.resize(counts.len().max(row.types.len()), [0; 4]);
        for (column_counts, &cell_type) in counts.iter_mut().zip(&row.types) {
            column_counts[cell_type as usize] += 1;
        }
    }
    let select_type = |counts: &[usize; 4]| {
        let present = ASCENDING_PRIORITY.into_iter().filter(|&cell_type| counts[cell_type as usize] > 0);
        present.max_by_key(|&cell_type| counts[cell_type as usize]).unwrap_or_default()
    };
    counts.iter().map(select_type).collect()
}
