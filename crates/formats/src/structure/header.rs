//! Finds the first row of a table below its titles, and decides whether that row is a header.
//!
//! The search starts at the first row. Each later row that reads as a header replaces the current start, unless the
//! rows above it already form a table. Skipping a row needs evidence, because a data row that is taken for the header
//! hides the rows above it.

use super::cell::{CellType, is_year};
use super::sample::{SampleRow, infer_column_types};
use super::vocabulary::{is_amount_column_name, is_unit, score_column_name};

/// The number of rows below a possible header from which its column types are inferred.
const LOOKAHEAD_ROWS: usize = 8;
/// A preamble of `key,value` lines has fewer values in a row than this.
const MIN_TABLE_WIDTH: usize = 3;
/// Rows with the same cell types that make a table without a header.
const MIN_HEADERLESS_ROWS: usize = 3;
/// Common column names that identify a header without help from the rows below it.
const MIN_COMMON_NAMES: usize = 2;
/// Bounds the comparison of two headers, which is quadratic.
const MAX_COMPARED_NAMES: usize = 64;

#[derive(Clone, Copy)]
pub struct TableStart {
    /// The index of the table's first row in the sample.
    pub index: usize,
    pub has_header: bool,
    /// The number of a row that could be the header as well, or 0 if there may be no header.
    pub alternative_header_row: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum RowRole {
    Header,
    Data,
    /// A header that names no column of numbers, or a record whose numbers are blank: `change,,balance,`.
    ProbablyHeader,
    /// Data, or a header with unfamiliar names: `Rent,2000` or `Bezirk,2023`.
    ProbablyData,
}

/// Whether a candidate replaces the current start of the table.
#[derive(Clone, Copy, PartialEq)]
enum Decision {
    Keep,
    Replace,
    KeepAmbiguous,
    ReplaceAmbiguous,
}

/// A row that may be the header, and the rows below it.
struct Candidate<'a> {
    row: &'a SampleRow<'a>,
    below: &'a [SampleRow<'a>],
    column_types: Vec<CellType>,
}

/// `rows` is not empty.
pub fn find_table_start(rows: &[SampleRow]) -> TableStart {
    let (mut start, mut alternative_header_row) = (0, None);
    for index in 1..rows.len() {
        match decide_replacement(&rows[start..], index - start) {
            Decision::Keep => {}
            Decision::Replace => (start, alternative_header_row) = (index, None),
            Decision::KeepAmbiguous => alternative_header_row = Some(rows[index].row.number()),
            Decision::ReplaceAmbiguous => (start, alternative_header_row) = (index, Some(rows[start].row.number())),
        }
    }
    start += count_titles_above_data(&rows[start..]);
    let role = Candidate::new(&rows[start..]).detect_role();
    match role {
        RowRole::ProbablyData => alternative_header_row = Some(rows[start].row.number()),
        RowRole::ProbablyHeader => alternative_header_row = Some(0),
        RowRole::Header | RowRole::Data => {}
    }
    // The titles may be another table, whose amounts are in no total.
    let is_wide_record = |row: &&SampleRow| row.value_count >= MIN_TABLE_WIDTH && row.types.contains(&CellType::Number);
    if rows[..start].iter().filter(is_wide_record).count() >= MIN_HEADERLESS_ROWS {
        alternative_header_row.get_or_insert(rows[0].row.number());
    }
    TableStart { index: start, has_header: role.is_header(), alternative_header_row }
}

/// Decides whether `rows[index]` is the header of a table that the rows above it introduce.
fn decide_replacement(rows: &[SampleRow], index: usize) -> Decision {
    let (above, row) = (&rows[..index], &rows[index]);
    // Most rows end here, before the column types are inferred.
    if (0..row.types.len()).any(|index| row.types[index] == CellType::Number && !may_be_name(row, index))
        || above[0].row.cells().eq(row.row.cells())
    {
        return Decision::Keep;
    }
    let candidate = Candidate::new(&rows[index..]);
    if !candidate.detect_role().is_header() || is_table(above, &candidate) {
        return Decision::Keep;
    }
    let follows_preamble = row.is_after_gap || above.len() == 1 || candidate.names_typed_columns();
    if candidate.is_wider_than(above) || follows_preamble && has_common_names(row) && !has_common_names(&above[0]) {
        return Decision::Replace;
    }
    if !candidate.names_typed_columns() {
        return Decision::Keep;
    }
    if above.iter().all(SampleRow::is_comment) && !row.is_comment() {
        return Decision::Replace;
    }
    match above.iter().any(SampleRow::has_number_or_date) {
        true => decide_below_values(above, &candidate),
        false => decide_below_text(&above[0], &candidate),
    }
}

/// The rows above have numbers or dates: they are a preamble such as `Account,12345`, or data.
fn decide_below_values(above: &[SampleRow], candidate: &Candidate) -> Decision {
    let start = Candidate::new(above);
    let is_start_a_header = start.detect_role().is_header() && start.names_typed_columns();
    if is_start_a_header && start.score_names(start.row) > 0 {
        // `Account,Number,Currency` above one row of values describes the table that follows.
        if start.count_records(&above[1..]) > 1 || !has_common_names(candidate.row) {
            return Decision::Keep;
        }
        let is_amount = |index| is_amount_column_name(&String::from_utf8_lossy(&start.row.row.cell(index)));
        let has_amounts = start.find_named_typed_columns().any(is_amount);
        return if has_amounts { Decision::ReplaceAmbiguous } else { Decision::Replace };
    }
    if candidate.score_names(candidate.row) > 0 {
        return Decision::Replace;
    }
    let is_after_gap = candidate.row.is_after_gap;
    let has_matching_record = above.iter().skip(usize::from(is_after_gap)).any(|row| candidate.is_record(row));
    if has_matching_record || is_start_a_header && !is_after_gap { Decision::Keep } else { Decision::Replace }
}

/// Two rows of text precede the data: `Branch,Harbour Street` above the header, or the header above `c,pending`.
fn decide_below_text(start: &SampleRow, candidate: &Candidate) -> Decision {
    let row = candidate.row;
    let (start_score, score) = (candidate.score_names(start), candidate.score_names(row));
    let has_units = candidate.find_named_typed_columns().any(|index| is_unit(&row.row.cell(index)));
    if score == 0 && has_units && start.value_count >= row.value_count {
        return Decision::Keep;
    }
    if score > start_score || row.is_after_gap && score == start_score || has_repeated_names(start) && score > 0 {
        return Decision::Replace;
    }
    let is_above_record = candidate.below.first().is_some_and(|next| candidate.is_record(next));
    if row.value_count < start.value_count || !is_above_record {
        return Decision::Keep;
    }
    if score < start_score { Decision::KeepAmbiguous } else { Decision::ReplaceAmbiguous }
}

/// Returns whether `rows` are a table of their own, which `candidate` must not hide.
fn is_table(rows: &[SampleRow], candidate: &Candidate) -> bool {
    let start = Candidate::new(rows);
    let is_wide = start.row.value_count >= MIN_TABLE_WIDTH;
    if !start.detect_role().is_header() {
        let similar_count = rows.iter().take_while(|row| row.types == start.row.types).count();
        return similar_count >= MIN_HEADERLESS_ROWS && (is_wide || start.row.get_type(0).is_number_or_date());
    }
    if start.row.value_count < 2 || start.row.is_comment() {
        return false;
    }
    let record_count = start.count_records(&rows[1..]);
    let is_name_shared = |index: usize| {
        let name = start.row.row.cell(index);
        start.column_types[index] == CellType::Number
            && candidate.row.row.cells().any(|other| other.eq_ignore_ascii_case(&name))
    };
    record_count >= 2 && (is_wide || start.score_names(start.row) > 0)
        || record_count == 1 && start.find_named_typed_columns().take(MAX_COMPARED_NAMES).any(is_name_shared)
}

/// Returns the number of titles at the start of `rows` if data without a header follows them, and otherwise 0.
fn count_titles_above_data(rows: &[SampleRow]) -> usize {
    let Some(first_record) = rows.iter().position(|row| row.value_count > 1 && !row.is_comment()) else { return 0 };
    let (titles, records) = rows.split_at(first_record);
    let cell_count = records[0].row.cell_count();
    let is_title = |title: &SampleRow| {
        let is_narrow = title.row.cell_count() < cell_count || title.value_count + 1 < records[0].value_count;
        let is_split_comment = title.row.cell(0).starts_with(b"# ") && title.row.raw_cell(1).starts_with(b" ");
        is_split_comment || is_narrow && (title.is_comment() || title.types == [CellType::Text])
    };
    let regular_count = records.iter().filter(|row| row.row.cell_count() == cell_count).count();
    let is_regular = regular_count * 2 >= records.len() + titles.iter().filter(|title| !title.is_comment()).count();
    if records[0].has_number_or_date() && is_regular && titles.iter().all(is_title) { first_record } else { 0 }
}

/// Returns whether at least two cells, and at least half of the cells, are common column names.
pub fn has_common_names(row: &SampleRow) -> bool {
    if row.value_count < MIN_COMMON_NAMES || row.has_number_or_date() || row.is_comment() {
        return false;
    }
    let common_count = row.row.cells().filter(|cell| score_column_name(cell) > 0).count();
    common_count >= MIN_COMMON_NAMES && common_count * 2 >= row.value_count
}

/// Returns whether a row names groups of columns, as `,Q1,Q1,Q2,Q2` does.
fn has_repeated_names(row: &SampleRow) -> bool {
    (1..row.types.len()).any(|index| !row.row.cell(index).is_empty() && row.row.cell(index) == row.row.cell(index - 1))
}

/// Returns whether a number or date can name a column: an unsigned integer, a period, or a code such as `R1`.
fn may_be_name(row: &SampleRow, index: usize) -> bool {
    let cell = row.row.cell(index);
    row.types[index] == CellType::Date || cell.iter().all(u8::is_ascii_digit) || is_code(&cell)
}

/// Returns whether a number is letters and then digits. `R1` parses as one rand.
fn is_code(cell: &[u8]) -> bool {
    cell.first().is_some_and(u8::is_ascii_alphabetic) && cell.iter().all(u8::is_ascii_alphanumeric)
}

impl RowRole {
    fn is_header(self) -> bool {
        matches!(self, Self::Header | Self::ProbablyHeader)
    }
}

impl<'a> Candidate<'a> {
    /// The candidate is `rows[0]`.
    fn new(rows: &'a [SampleRow<'a>]) -> Self {
        let below = &rows[1..rows.len().min(LOOKAHEAD_ROWS + 1)];
        Self { row: &rows[0], below, column_types: infer_column_types(below) }
    }

    fn detect_role(&self) -> RowRole {
        let types = &self.row.types;
        let typed_indexes: Vec<_> = (0..types.len()).filter(|&index| types[index].is_number_or_date()).collect();
        if typed_indexes.is_empty() {
            self.detect_role_of_text()
        } else if typed_indexes.iter().all(|&index| may_be_name(self.row, index)) {
            self.detect_role_with_values(&typed_indexes)
        } else {
            RowRole::Data
        }
    }

    /// A row of text is a header, unless it may be a record whose numbers are all missing.
    fn detect_role_of_text(&self) -> RowRole {
        let row = self.row;
        let has_typed_columns = self.column_types.iter().any(|column| column.is_number_or_date());
        if !has_typed_columns || self.find_named_typed_columns().next().is_some() {
            return RowRole::Header;
        }
        let text_count = row.types.iter().filter(|&&cell_type| cell_type == CellType::Text).count();
        if text_count < row.value_count {
            // The other values are null markers.
            RowRole::Data
        } else if row.value_count > 1 && score_column_name(&row.row.cell(0)) == 0 {
            let has_common_name = row.row.cells().any(|cell| score_column_name(&cell) > 0);
            if has_common_name { RowRole::ProbablyHeader } else { RowRole::ProbablyData }
        } else {
            RowRole::Header
        }
    }

    /// The numbers and dates at `typed_indexes` must be names, unlike the values below them.
    fn detect_role_with_values(&self, typed_indexes: &[usize]) -> RowRole {
        let row = self.row;
        let named_count = self.find_named_typed_columns().count();
        let has_common_name = row.row.cells().any(|cell| score_column_name(&cell) == 2);
        let starts_like_header = has_common_name || row.get_type(0) == CellType::Blank;
        if typed_indexes.iter().all(|&index| self.is_distinct_from_column(index)) {
            let is_single_year = matches!(typed_indexes, [index] if is_year(&row.row.cell(*index)));
            let is_certain = !is_single_year || named_count > 0 || starts_like_header;
            return if is_certain { RowRole::Header } else { RowRole::ProbablyData };
        }
        if starts_like_header && self.is_integer_sequence(typed_indexes) {
            return RowRole::Header;
        }
        let is_mostly_names = named_count > 2 * typed_indexes.len();
        if !has_common_name || named_count == 0 || !is_mostly_names && row.types.contains(&CellType::Date) {
            return RowRole::Data;
        }
        if self.score_names(row) > 0 || is_mostly_names { RowRole::Header } else { RowRole::ProbablyData }
    }

    /// Returns whether the cell at `index` is a period or a code, and the cell below it is not.
    fn is_distinct_from_column(&self, index: usize) -> bool {
        let cell = self.row.row.cell(index);
        let mut column = self.below.iter().map(|row| (row.row.cell(index), row.get_type(index)));
        let Some((below, below_type)) = column.find(|(_, cell_type)| *cell_type != CellType::Blank) else {
            // With no value to compare with, one date is a record's and several are column names.
            let period_count = self.row.row.cells().filter(|cell| is_year(cell)).count();
            return is_code(&cell) || is_year(&cell) && (period_count > 1 || !self.below.is_empty());
        };
        match self.row.types[index] {
            CellType::Date => below_type == CellType::Number,
            _ if is_year(&cell) => !is_year(&below),
            _ => is_code(&cell) && !below.first().is_some_and(u8::is_ascii_alphabetic),
        }
    }

    /// Returns whether the cells at `indexes` count up by one, as in `store,1,2,3`.
    fn is_integer_sequence(&self, indexes: &[usize]) -> bool {
        let parse_integer = |index: usize| str::from_utf8(&self.row.row.cell(index)).ok()?.parse::<u64>().ok();
        let is_successor = |pair: &[usize]| {
            parse_integer(pair[0]).zip(parse_integer(pair[1])).is_some_and(|(a, b)| b.checked_sub(a) == Some(1))
        };
        indexes.len() >= 2 && indexes.windows(2).all(is_successor)
    }

    /// Returns the indexes of the columns of numbers or dates that have text in this row.
    fn find_named_typed_columns(&self) -> impl Iterator<Item = usize> {
        self.row.find_text_in_typed_columns(&self.column_types)
    }

    /// Returns whether this row names a column of numbers or dates, and at least half as many as the next row fills.
    fn names_typed_columns(&self) -> bool {
        let Some(next) = self.below.iter().find(|row| row.has_number_or_date()) else { return false };
        self.find_named_typed_columns().next().is_some()
            && self.row.value_count * 2 >= next.value_count
            && self.row.types.len() >= next.types.len().min(2)
    }

    /// Returns whether `other` has a value of the column's type in a column that this row names.
    fn is_record(&self, other: &SampleRow) -> bool {
        !other.is_comment()
            && self.find_named_typed_columns().any(|index| other.get_type(index) == self.column_types[index])
    }

    /// Counts the records at the start of `rows`, other than summaries such as `Opening balance`.
    fn count_records(&self, rows: &[SampleRow]) -> usize {
        rows.iter().take_while(|row| self.is_record(row)).filter(|row| !row.has_summary_label).count()
    }

    /// Returns how much the cells of `row` that are above numbers and dates resemble column names.
    fn score_names(&self, row: &SampleRow) -> usize {
        row.find_text_in_typed_columns(&self.column_types).map(|index| score_column_name(&row.row.cell(index))).sum()
    }

    /// Returns whether this row has more values than every row in `above`, and the rows below it are as wide.
    fn is_wider_than(&self, above: &[SampleRow]) -> bool {
        let row = self.row;
        // A header may leave one column unnamed, as above a data frame's index.
        let is_narrower =
            |other: &SampleRow| other.value_count + usize::from(other.types.len() >= row.types.len()) < row.value_count;
        if !above.iter().all(is_narrower) {
            return false;
        }
        let Some(next) = self.below.iter().find(|next| next.value_count > 1) else {
            let is_below_titles = above.iter().all(|title| title.value_count == 1);
            return has_common_names(row)
                || is_below_titles && (row.is_after_gap || row.value_count >= MIN_TABLE_WIDTH);
        };
        let is_next_wider =
            above.iter().all(|other| other.types.len() < next.types.len() || other.value_count < next.value_count);
        let is_next_as_wide = row.row.batch.is_delimited && next.row.cell_count() == row.row.cell_count();
        if row.is_comment() {
            return self.names_typed_columns() && is_next_as_wide;
        }
        is_next_wider || is_next_as_wide || self.names_typed_columns() && self.score_names(row) > 0
    }
}
