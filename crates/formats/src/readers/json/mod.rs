//! JSON and JSON Lines, streamed.
//!
//! [`outline`] finds the list of records in a document, [`records`] cuts it into chunks of whole records, [`schema`]
//! maps their fields to columns, and [`rows`] turns each chunk into a batch. Chunks are parsed in parallel.
//!
//! The parser is `jiter`, not `serde_json`, because it accepts the `NaN` that Python writes and returns the text of a
//! number without allocating.

mod cursor;
mod outline;
mod records;
mod rows;
mod schema;

use std::io::Read;

use assurance_core::file_format::Format;
use rayon::prelude::*;

use super::batch::{Batch, BlankCellBudget};
use super::{ReadOptions, TableReader};
use crate::Layout;
use crate::content::Content;
use crate::error::{Limit, MAX_NESTING_DEPTH, TableError};
use cursor::{Cursor, create_parser, is_end_of_input};
use outline::RecordList;
use records::{Chunk, RecordSource};
use schema::Schema;

const CHUNK_BYTES: usize = 128 << 10;
/// Chunks that are parsed in parallel. Enough that starting the threads is a small part of the time.
const CHUNKS_PER_ROUND: usize = 8;
/// Cells in one batch. It shrinks the chunks of a wide table, in which a two-byte record fills a whole row.
const MAX_BATCH_CELLS: usize = 4 << 20;

struct JsonReader<'a> {
    format: Format,
    layout: Layout,
    schema: Schema,
    other_paths: Vec<String>,
    source: RecordSource<'a>,
    slots: Vec<Slot>,
    /// The indexes of the slots whose batches are still to be returned.
    pending_slots: std::ops::Range<usize>,
    row_count: u64,
    blank_cells: BlankCellBudget,
}

/// A chunk and the batch that is parsed from it.
struct Slot {
    chunk: Chunk,
    batch: Batch,
}

pub(super) fn open<'a>(
    mut content: Content<'a>,
    options: &ReadOptions,
) -> Result<Box<dyn TableReader + 'a>, TableError> {
    if !can_start_document(content.get_head()) {
        return Err(TableError::FormatMismatch { expected: content.format.get_name() });
    }
    if starts_with_comment(content.get_head()) {
        return Err(TableError::NotATable);
    }
    let (list, other_paths) = outline::find_records(&mut content, options.sheet)?;
    let mut schema = read_schema(&mut content, &list, options)?;
    let mut layout = Layout::from_column_names(schema.finish(options));
    layout.sheet = (!list.path.is_empty()).then(|| list.path.clone());
    Ok(Box::new(JsonReader {
        format: content.format,
        layout,
        schema,
        other_paths,
        source: RecordSource::open(&mut content, &list)?,
        slots: Vec::new(),
        pending_slots: 0..0,
        row_count: 0,
        blank_cells: BlankCellBudget::default(),
    }))
}

/// Collects the fields of the records. Any record may add one, so all are read, unless a projection is given and all
/// of its columns have been seen.
fn read_schema(content: &mut Content, list: &RecordList, options: &ReadOptions) -> Result<Schema, TableError> {
    let mut schema = Schema::new(list);
    let mut source = RecordSource::open(content, list)?;
    let mut chunk = Chunk::default();
    while source.read_chunk(&mut chunk, CHUNK_BYTES)? {
        let column_count = schema.get_column_count();
        schema.add_records(&chunk)?;
        if schema.get_column_count() > column_count && options.columns.is_some_and(|names| schema.has_columns(names)) {
            break;
        }
    }
    Ok(schema)
}

impl JsonReader<'_> {
    fn parse_next_round(&mut self) -> Result<(), TableError> {
        let column_count = self.schema.get_column_count().max(1);
        let chunk_bytes = CHUNK_BYTES.min(MAX_BATCH_CELLS / column_count * "0 ".len());
        let mut slot_count = 0;
        let mut round_bytes = 0;
        while slot_count < CHUNKS_PER_ROUND && round_bytes < CHUNKS_PER_ROUND * CHUNK_BYTES {
            if slot_count == self.slots.len() {
                self.slots.push(Slot { chunk: Chunk::default(), batch: Batch::new(false) });
            }
            if !self.source.read_chunk(&mut self.slots[slot_count].chunk, chunk_bytes)? {
                break;
            }
            round_bytes += self.slots[slot_count].chunk.text.len();
            slot_count += 1;
        }
        let schema = &self.schema;
        let parse = |slot: &mut Slot| rows::parse_chunk(&slot.chunk, schema, &mut slot.batch);
        match &mut self.slots[..slot_count] {
            [slot] => parse(slot)?,
            // The results are collected so that the first error in the file is the one reported.
            slots => slots.par_iter_mut().map(parse).collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?,
        }
        self.pending_slots = 0..slot_count;
        Ok(())
    }
}

impl TableReader for JsonReader<'_> {
    fn get_layout(&self) -> &Layout {
        &self.layout
    }

    fn get_format(&self) -> Format {
        self.format
    }

    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        if self.pending_slots.is_empty() {
            self.parse_next_round()?;
        }
        let Some(slot_index) = self.pending_slots.next() else { return Ok(None) };
        let Slot { chunk, batch } = &mut self.slots[slot_index];
        self.blank_cells.spend(batch.cell_ends.len() as u64, chunk.text.len() as u64)?;
        for row in &mut batch.rows {
            self.row_count += 1;
            row.number = self.row_count;
        }
        Ok(Some(batch))
    }

    fn list_other_sheets(&mut self) -> Vec<String> {
        self.other_paths.clone()
    }
}

/// Parses a sequence of JSON values to its end.
pub(crate) fn validate(text: impl Read) -> Result<(), TableError> {
    let mut cursor = Cursor::new(text);
    while cursor.peek()?.is_some() {
        cursor.skip_value(0)?;
    }
    Ok(())
}

/// Whether `text` starts with an array or object and is valid JSON as far as it goes.
pub(crate) fn is_json_prefix(text: &[u8]) -> bool {
    matches!(text, [b'[' | b'{', ..]) && is_valid_prefix(text)
}

/// Whether a file that is named as JSON may be JSON. `404: Not Found` starts like a number, and is not.
pub(crate) fn can_start_document(head: &[u8]) -> bool {
    matches!(head.trim_ascii_start(), [b'[' | b'{' | b'"' | b'/', ..]) || is_valid_prefix(head)
}

/// Whether the text is JSON with comments, which is configuration and not data.
pub(crate) fn starts_with_comment(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"/")
}

/// Whether the whole of `text` is `[]`, `{}` or `null`.
pub(crate) fn is_empty_document(text: &[u8]) -> bool {
    match text.trim_ascii() {
        [b'[', inside @ .., b']'] | [b'{', inside @ .., b'}'] => inside.trim_ascii().is_empty(),
        other => other == b"null",
    }
}

fn is_valid_prefix(text: &[u8]) -> bool {
    let mut parser = create_parser(text);
    loop {
        if let Err(error) = parser.next_skip() {
            return is_end_of_input(&error);
        }
    }
}

/// Checks the nesting depth of a recursive walk.
fn check_depth(depth: usize) -> Result<(), Limit> {
    if depth > MAX_NESTING_DEPTH { Err(Limit::Nesting) } else { Ok(()) }
}
