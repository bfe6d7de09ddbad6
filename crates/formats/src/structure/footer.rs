//! The last rows of a table, which may be notes, a summary block, or a row that was truncated.

use super::body::{find_lone_text_cell, has_foreign_delimiter, is_text_out_of_place, is_unsplit};
use super::cell::{CellType, has_digit, is_number, is_number_with_unknown_unit, is_sentence};
use super::label::{Label, LabelKind, is_summary_label};
use super::layout::Layout;
use super::sample::is_code_fence;
use super::summary::is_unlabelled_numbers;
use super::vocabulary::{is_no_data_message, is_trailer_word};
use crate::{Batch, Row};

/// At most this many rows are buffered until it is known whether the table continues.
pub const MAX_FOOTER_ROWS: usize = 64;

/// Where a row of the footer is.
#[derive(Clone, Copy)]
pub struct FooterPosition<'a> {
    /// Whether an empty row or a total row separates it from the data.
    pub is_set_off: bool,
    /// `None` if the table has no data rows.
    pub last_data_row: Option<Row<'a>>,
}

/// Returns the number of rows at the end of `batch` that would be a footer if the table ended there.
pub fn count_footer_candidates(layout: &Layout, batch: &Batch) -> usize {
    batch.rows().rev().take(MAX_FOOTER_ROWS).take_while(|&row| is_footer_candidate(layout, row)).count()
}

fn is_footer_candidate(layout: &Layout, row: Row) -> bool {
    if layout.column_count < 2 {
        return is_code_fence(row);
    }
    is_note(layout, row, FooterPosition { is_set_off: true, last_data_row: None })
        || row.count_non_blank_cells() == 1
        || is_short_and_unterminated(layout, row)
        || Label::find(row).is_some()
        || has_text_in_date_column(layout, row)
        || is_unlabelled_numbers(layout, row)
        || row.cell(0).ends_with(b":")
        || has_trailer_code(row)
        || is_split_at_prose_commas(row) && !row.cells().any(|cell| is_amount_or_date(&cell))
}

/// Returns whether a row starts with the record type of a batch file's trailer.
pub fn has_trailer_code(row: Row) -> bool {
    let cell = row.cell(0);
    *cell == *b"T" || is_trailer_word(&cell)
}

/// Returns whether a row is text with commas that follows a code fence among `footer_rows_above`.
pub fn is_prose_after_fence(row: Row, footer_rows_above: &[Row]) -> bool {
    is_split_at_prose_commas(row) && footer_rows_above.iter().any(|&above| is_code_fence(above))
}

/// Returns whether each delimiter of a row is followed by a space and text, as a comma in prose is.
fn is_split_at_prose_commas(row: Row) -> bool {
    let is_continuation = |index| row.raw_cell(index).starts_with(b" ") && !is_number(&row.cell(index));
    let width = row.trimmed_cell_count();
    row.batch.is_delimited && width > 1 && (1..width).all(is_continuation)
}

/// Returns whether a row starts with text where the other rows have their date.
pub fn has_text_in_date_column(layout: &Layout, row: Row) -> bool {
    let Some((index, cell)) = row.cells().enumerate().find(|(_, cell)| !cell.is_empty()) else { return false };
    layout.get_column_type(index) == CellType::Date && CellType::detect(&cell) == CellType::Text
}

/// Returns whether a row at the end of the table is prose rather than a record with blank cells.
pub fn is_note(layout: &Layout, row: Row, position: FooterPosition) -> bool {
    if is_code_fence(row) || is_sentence_split_at_commas(layout, row) {
        return true;
    }
    let Some(index) = find_lone_text_cell(row) else {
        return position.is_set_off && is_prose_in_several_cells(layout, row);
    };
    let cell = row.cell(index);
    is_text_out_of_place(layout, row, index)
        || position.last_data_row.is_none() && is_no_data_message(&cell)
        || is_unsplit(row) && position.is_set_off
        || (is_unsplit(row) || position.is_set_off) && (has_note_punctuation(&cell) || is_sentence(&cell))
        || position.last_data_row.is_some_and(|previous| is_prose_below_value(layout, &cell, &previous.cell(index)))
}

/// In a sheet or a padded export, a note directly below the data has as many cells as a record.
fn is_prose_below_value(layout: &Layout, cell: &[u8], cell_above: &[u8]) -> bool {
    let is_full_sentence = is_sentence(cell) && cell.ends_with(b".") || cell.ends_with("。".as_bytes());
    layout.column_types.contains(&CellType::Number)
        && is_full_sentence
        && !cell_above.is_empty()
        && !is_sentence(cell_above)
        && !cell_above.ends_with("。".as_bytes())
}

/// Returns whether a row is one cell of text with nothing that marks it as a note.
pub fn may_be_key(row: Row, is_after_gap: bool) -> bool {
    let Some(cell) = find_lone_text_cell(row).map(|index| row.cell(index)) else { return false };
    !(is_code_fence(row) || has_note_punctuation(&cell) || cell.ends_with(b":") || is_unsplit(row) && is_after_gap)
}

/// `End of report,thank you` is prose, and `c,pending` is a record.
fn is_prose_in_several_cells(layout: &Layout, row: Row) -> bool {
    let first_cell = row.cell(0);
    (has_text_in_date_column(layout, row) || has_note_punctuation(&first_cell) || first_cell.ends_with(b":"))
        && !has_foreign_delimiter(&first_cell)
        && !row.cells().any(|cell| is_amount_or_date(&cell))
}

fn is_amount_or_date(cell: &[u8]) -> bool {
    CellType::detect(cell).is_number_or_date() || is_number_with_unknown_unit(cell)
}

/// `Source: ledger, unaudited` is split at its comma.
fn is_sentence_split_at_commas(layout: &Layout, row: Row) -> bool {
    let first_cell = row.cell(0);
    is_split_at_prose_commas(row)
        && (has_note_punctuation(&first_cell)
            || layout.get_column_type(0).is_number_or_date() && is_sentence(&first_cell))
        && !has_foreign_delimiter(&first_cell)
}

fn has_note_punctuation(text: &[u8]) -> bool {
    matches!(text, [b'(' | b'*', ..] | [b'#', b' ', ..])
        || text.windows(2).any(|pair| pair == b": ")
        || text.to_ascii_lowercase().starts_with(b"end of ")
}

/// Returns whether a row may be in a summary block: it is labelled as a total or as another derived figure.
/// `has_summary_shape` is evidence that a label such as `Total Energies` is not a record's name.
pub fn is_summary_row(layout: &Layout, row: Row, has_summary_shape: bool) -> bool {
    let Some(label) = Label::find(row).filter(|label| !label.is_dated) else {
        return row.cell(0).ends_with(b":") || is_dated_summary(layout, row);
    };
    match label.kind {
        LabelKind::Total | LabelKind::QualifiedTotal => true,
        LabelKind::PossibleTotal | LabelKind::Summary => has_summary_shape || has_text_in_date_column(layout, row),
        LabelKind::Undecodable => false,
    }
}

/// `Closing balance,2024-03-31,120.00` has its label where records have their date.
fn is_dated_summary(layout: &Layout, row: Row) -> bool {
    has_text_in_date_column(layout, row) && is_summary_label(&row.cell(0))
}

fn is_short_and_unterminated(layout: &Layout, row: Row) -> bool {
    row.batch.is_delimited && row.is_unterminated() && row.cell_count() < layout.min_cell_count
}

/// The rule for a truncated last row: the file ends inside it without a line ending, it has fewer cells than the
/// header and than every earlier row, and it starts as a record does. A cut inside the last cell cannot be seen.
pub fn is_truncated(layout: &Layout, row: Row, position: FooterPosition, min_data_cell_count: usize) -> bool {
    is_short_and_unterminated(layout, row)
        && row.cell_count() < min_data_cell_count
        && !position.is_set_off
        && starts_like_record(layout, row, position.last_data_row)
}

fn starts_like_record(layout: &Layout, row: Row, last_data_row: Option<Row>) -> bool {
    let cell = row.cell(0);
    let previous_cell = last_data_row.map(|previous| previous.cell(0)).unwrap_or_default();
    if layout.has_record_type_column {
        return previous_cell.starts_with(&cell);
    }
    let is_numeric_prefix = cell.iter().all(|byte| byte.is_ascii_digit() || b"-/.: ".contains(byte));
    if is_numeric_prefix {
        return true;
    }
    if layout.get_column_type(0).is_number_or_date() {
        return cell.get(..2).is_some_and(|prefix| previous_cell.starts_with(prefix))
            || CellType::detect(&cell).is_number_or_date();
    }
    let is_footer = is_code_fence(row)
        || is_trailer_word(&cell)
        || has_note_punctuation(&cell)
        || is_sentence(&cell) && (has_digit(&cell) || cell.ends_with(b"."))
        || last_data_row.is_none() && is_no_data_message(&cell)
        || Label::find(row).is_some_and(|label| label.is_total());
    !is_footer
}
