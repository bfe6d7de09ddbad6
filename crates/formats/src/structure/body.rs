//! Rows of text between the data rows: a units row, section labels, and the header of a second table.

use super::cell::{CellType, has_digit, is_sentence};
use super::header::has_common_names;
use super::label::Label;
use super::layout::Layout;
use super::sample::{SampleRow, infer_column_types, is_code_fence};
use super::vocabulary::is_unit;
use crate::Row;

/// Returns whether the first row below the header holds units or a second line of column names.
pub fn starts_with_units_row(rows: &[SampleRow]) -> bool {
    let Some((row, below)) = rows.split_first() else { return false };
    let is_unit_at = |index: usize| is_unit(&row.row.cell(index));
    // `£000` parses as a number.
    if (0..row.types.len()).any(|index| {
        row.types[index].is_number_or_date() && !(row.row.cell(index).ends_with(b"000") && is_unit_at(index))
    }) {
        return false;
    }
    let column_types = infer_column_types(below);
    let typed_columns = (0..column_types.len()).filter(|&index| column_types[index].is_number_or_date());
    let (filled, blank): (Vec<_>, Vec<_>) = typed_columns.partition(|&index| row.get_type(index) != CellType::Blank);
    let Some(&first_filled) = filled.first() else { return false };
    // A record has the same placeholder, such as `pending`, in each column of numbers.
    let has_distinct_cells = filled.iter().any(|&index| row.row.cell(index) != row.row.cell(first_filled));
    filled.iter().all(|&index| is_unit_at(index))
        || has_distinct_cells && (blank.is_empty() || row.get_type(0) == CellType::Blank)
}

/// Returns the index of the row's only value, if that is text with a letter in it and no cells of another format.
pub fn find_lone_text_cell(row: Row) -> Option<usize> {
    let mut values = row.cells().enumerate().filter(|(_, cell)| !cell.is_empty());
    let (index, cell) = values.next()?;
    let is_lone_text = values.next().is_none()
        && CellType::detect(&cell) == CellType::Text
        && cell.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        && !has_foreign_delimiter(&cell);
    is_lone_text.then_some(index)
}

/// Returns whether a cell such as `c;5;z` is a row that was written with another delimiter.
pub fn has_foreign_delimiter(cell: &[u8]) -> bool {
    cell.windows(2).any(|pair| b";|\t".contains(&pair[0]) && (pair[1].is_ascii_digit() || pair[1] == b'-'))
        || cell.windows(3).any(|triple| triple[1] == b',' && !triple[0].is_ascii_digit() && triple[2].is_ascii_digit())
}

/// Returns whether a row of delimited text has no delimiter.
pub fn is_unsplit(row: Row) -> bool {
    row.batch.is_delimited && row.cell_count() == 1
}

/// Returns whether the text cell at `index` cannot be a value of its column.
pub fn is_text_out_of_place(layout: &Layout, row: Row, index: usize) -> bool {
    match layout.get_column_type(index) {
        CellType::Date => true,
        // One word in a column of numbers may be an identifier or a placeholder, and `about 5` is an amount.
        CellType::Number => {
            let cell = row.cell(index);
            index == 0 && (is_unsplit(row) || cell.contains(&b' ')) && (!has_digit(&cell) || is_sentence(&cell))
        }
        CellType::Text | CellType::Blank => false,
    }
}

/// Returns whether the first rows show that a lone cell in the first column, which holds text, is a section label.
/// Without that evidence, such a row is a record whose other cells are blank.
pub fn has_section_labels(data: &[SampleRow], column_types: &[CellType]) -> bool {
    if !column_types.contains(&CellType::Number) {
        return false;
    }
    let is_label = |index: usize| {
        let (row, below) = (data[index].row, &data[index + 1..]);
        let starts_section = is_unsplit(row) && (index == 0 || data[index].is_after_gap);
        let is_named_by_total =
            || below.iter().any(|total| Label::find(total.row).is_some_and(|label| label.names(&row.cell(0))));
        below.first().is_some_and(|next| next.value_count > 1) && (starts_section || is_named_by_total())
    };
    (0..data.len())
        .filter(|&index| data[index].value_count == 1 && find_lone_text_cell(data[index].row) == Some(0))
        .any(is_label)
}

pub fn is_section_label(layout: &Layout, row: Row) -> bool {
    if layout.column_count < 2 {
        return false;
    }
    let Some(index) = find_lone_text_cell(row) else { return is_code_fence(row) };
    let cell = row.cell(index);
    is_text_out_of_place(layout, row, index)
        || index == 0 && layout.has_section_labels
        || is_unsplit(row) && (cell.ends_with(b":") || cell.starts_with(b"# "))
        || is_code_fence(row)
}

/// Returns whether a row has names, and no numbers or dates, where the table has numbers or dates.
pub fn is_second_header(layout: &Layout, row: Row, is_after_gap: bool) -> bool {
    let first_typed_column = layout.column_types.iter().position(|column| column.is_number_or_date());
    if first_typed_column.is_none_or(|index| has_digit(&row.cell(index))) {
        return false;
    }
    let row = SampleRow::new(row);
    if row.has_number_or_date() || row.find_text_in_typed_columns(&layout.column_types).next().is_none() {
        return false;
    }
    has_common_names(&row) || is_after_gap && row.value_count >= MIN_SECOND_HEADER_NAMES
}

/// Fewer cells of text after an empty row are more likely a title or a record than a header.
const MIN_SECOND_HEADER_NAMES: usize = 3;
