//! Parquet, read one row group at a time and only in the columns that the caller needs.
//!
//! The `parquet` crate parses the footer and decodes values. [`pages`] inflates the pages, because the crate allocates
//! whatever size a page declares.

mod bounds;
mod column;
mod pages;
mod sum;
mod value;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use assurance_core::file_format::Format;
use jiff::civil::DateTime;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;

use super::batch::{BATCH_BYTES, Batch};
use super::{ReadOptions, TableReader, TableStatistics, TypedSum};
use crate::Layout;
use crate::error::{Limit, MAX_COLUMNS, MAX_MEMORY_BYTES, MAX_ROW_BYTES, TableError};
use crate::source::Reader;
use column::ColumnDecoder;
use pages::ChunkLoader;
use value::ValueType;

const MAGIC: &[u8; 4] = b"PAR1";
/// The footer's length and the magic bytes.
const TRAILER_BYTES: u64 = 8;
/// A parsed footer takes several times its size in memory.
const MAX_FOOTER_BYTES: u64 = MAX_MEMORY_BYTES / 8;
/// Rows that are decoded at a time.
const MAX_ROWS_PER_STEP: u64 = 1024;
/// Fewer rows are decoded at a time if they would take more than this, since their pages stay in memory.
const MAX_BYTES_PER_STEP: u64 = 16 << 20;

struct ParquetReader<'a> {
    loader: ChunkLoader<'a>,
    metadata: ParquetMetaData,
    layout: Layout,
    /// Whether each column is decoded.
    is_projected: Vec<bool>,
    /// The decoders of the current row group. `None` for a column that is not projected.
    decoders: Vec<Option<ColumnDecoder>>,
    next_row_group_index: usize,
    /// Rows of the current row group that are not decoded yet.
    undecoded_row_count: u64,
    /// Rows that are decoded and not yet in a batch.
    decoded_row_count: u64,
    rows_per_step: u64,
    batch: Batch,
    row_count: u64,
    text_bytes: u64,
}

pub(super) fn open<'a>(file: Reader<'a>, options: &ReadOptions) -> Result<Box<dyn TableReader + 'a>, TableError> {
    let metadata = read_metadata(&file)?;
    let columns = metadata.file_metadata().schema_descr().columns();
    if columns.len() > MAX_COLUMNS {
        return Err(Limit::Columns.into());
    }
    let names: Vec<_> = columns.iter().map(|column| get_column_name(column)).collect();
    Ok(Box::new(ParquetReader {
        loader: ChunkLoader::new(file),
        is_projected: names.iter().map(|name| options.includes_column(name)).collect(),
        layout: Layout::from_column_names(names),
        metadata,
        decoders: Vec::new(),
        next_row_group_index: 0,
        undecoded_row_count: 0,
        decoded_row_count: 0,
        rows_per_step: MAX_ROWS_PER_STEP,
        batch: Batch::new(false),
        row_count: 0,
        text_bytes: 0,
    }))
}

/// Parses the footer, and checks that its row counts agree and its column chunks lie inside the file.
pub(crate) fn read_metadata(file: &Reader) -> Result<ParquetMetaData, TableError> {
    let truncated = TableError::Truncated { format: Format::Parquet.get_name() };
    let Some(trailer_offset) = file.size().checked_sub(TRAILER_BYTES) else { return Err(truncated) };
    let mut trailer = [[0; 4]; 2];
    file.at(trailer_offset).read_exact(trailer.as_flattened_mut())?;
    let [footer_bytes, magic] = trailer;
    if magic != *MAGIC {
        return Err(truncated);
    }
    let footer_bytes = u64::from(u32::from_le_bytes(footer_bytes));
    let Some(footer_offset) = trailer_offset.checked_sub(footer_bytes) else {
        return Err(TableError::corrupt("the Parquet footer is longer than the file"));
    };
    if footer_bytes > MAX_FOOTER_BYTES {
        return Err(Limit::Memory.into());
    }
    let mut footer = vec![0; footer_bytes as usize];
    file.at(footer_offset).read_exact(&mut footer)?;
    bounds::check_schema(&footer)?;
    let metadata = catch_panic(|| Ok(ParquetMetaDataReader::decode_metadata(&footer)?))?;
    check_row_groups(&metadata, footer_offset)?;
    // Run-length encoding lets a few bytes declare billions of rows.
    Limit::check_inflation(file.size(), count_rows(&metadata))?;
    Ok(metadata)
}

fn check_row_groups(metadata: &ParquetMetaData, footer_offset: u64) -> Result<(), TableError> {
    for row_group in metadata.row_groups() {
        let has_valid_chunks = row_group.num_columns() == metadata.file_metadata().schema_descr().num_columns()
            && row_group
                .columns()
                .iter()
                .all(|chunk| pages::get_byte_range(chunk).is_some_and(|range| range.end <= footer_offset));
        if row_group.num_rows() < 0 || !has_valid_chunks {
            return Err(TableError::corrupt("a Parquet row group lies outside the file"));
        }
    }
    // Some old writers leave the count of the file at 0.
    if ![0, count_rows(metadata)].contains(&metadata.file_metadata().num_rows().cast_unsigned()) {
        return Err(TableError::corrupt("the Parquet row groups do not add up to the file's row count"));
    }
    Ok(())
}

fn count_rows(metadata: &ParquetMetaData) -> u64 {
    metadata.row_groups().iter().map(|row_group| row_group.num_rows() as u64).fold(0, u64::saturating_add)
}

/// Joins the path of a leaf with `.`, without the levels that Parquet inserts for lists and maps.
fn get_column_name(column: &ColumnDescriptor) -> String {
    const STRUCTURAL_NAMES: [&str; 6] = ["list", "element", "item", "array", "bag", "key_value"];
    let parts = column.path().parts().iter().enumerate();
    let is_structural = |depth, part: &str| column.max_rep_level() > 0 && depth > 0 && STRUCTURAL_NAMES.contains(&part);
    parts
        .filter(|(depth, part)| !is_structural(*depth, part))
        .map(|(_, part)| part.as_str())
        .collect::<Vec<_>>()
        .join(".")
}

/// Runs code of the `parquet` crate, whose decoders panic on some corrupt input.
fn catch_panic<T>(decode: impl FnOnce() -> Result<T, TableError>) -> Result<T, TableError> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(TableError::corrupt("invalid Parquet data")))
}

impl From<ParquetError> for TableError {
    fn from(error: ParquetError) -> Self {
        match &error {
            ParquetError::External(cause) => cause.downcast_ref().cloned().unwrap_or_else(|| Self::corrupt(&error)),
            _ => Self::corrupt(error),
        }
    }
}

impl ParquetReader<'_> {
    /// Decodes the next rows of each projected column. Returns whether there were any.
    fn decode_step(&mut self) -> Result<bool, TableError> {
        self.loader.check_cancellation()?;
        while self.undecoded_row_count == 0 {
            self.decoders.clear();
            let Some(row_group) = self.metadata.row_groups().get(self.next_row_group_index) else { return Ok(false) };
            self.next_row_group_index += 1;
            self.undecoded_row_count = row_group.num_rows() as u64;
            let bytes_per_row = row_group.total_byte_size().unsigned_abs() / self.undecoded_row_count.max(1);
            self.rows_per_step = (MAX_BYTES_PER_STEP / bytes_per_row.max(1)).clamp(1, MAX_ROWS_PER_STEP);
            for (chunk, &is_projected) in row_group.columns().iter().zip(&self.is_projected) {
                let is_needed = is_projected && self.undecoded_row_count > 0;
                self.decoders.push(is_needed.then(|| ColumnDecoder::open(&self.loader, chunk)).transpose()?);
            }
        }
        self.decoded_row_count = self.undecoded_row_count.min(self.rows_per_step);
        self.undecoded_row_count -= self.decoded_row_count;
        self.loader.start_step();
        for decoder in self.decoders.iter_mut().flatten() {
            decoder.decode_rows(self.decoded_row_count as usize)?;
        }
        Ok(true)
    }

    fn fill_batch(&mut self) -> Result<(), TableError> {
        self.batch.clear();
        while self.batch.bytes.len() < BATCH_BYTES && (self.decoded_row_count > 0 || self.decode_step()?) {
            self.decoded_row_count -= 1;
            self.row_count += 1;
            self.batch.start_row(self.row_count);
            for decoder in &mut self.decoders {
                let terminator = match decoder {
                    Some(decoder) => decoder.format_next_row(&mut self.batch.bytes)?,
                    None => 0,
                };
                self.batch.end_cell(terminator);
                if self.batch.bytes.len() > BATCH_BYTES + MAX_ROW_BYTES {
                    return Err(Limit::RowBytes.into());
                }
            }
            if self.batch.rows.len() >= BATCH_BYTES {
                break;
            }
        }
        // A dictionary lets every row repeat a long value. Each row counts as a stored byte, so short ones are free.
        self.text_bytes += self.batch.bytes.len() as u64;
        Ok(Limit::check_inflation(self.loader.get_file_size() + self.row_count, self.text_bytes)?)
    }

    fn get_date_range(&self, column_index: usize) -> Option<(DateTime, DateTime)> {
        let value_type = ValueType::from_column(&self.metadata.file_metadata().schema_descr().column(column_index));
        let mut range: Option<(DateTime, DateTime)> = None;
        for row_group in self.metadata.row_groups().iter().filter(|row_group| row_group.num_rows() > 0) {
            let (min, max) = match row_group.column(column_index).statistics()? {
                statistics if statistics.null_count_opt() == Some(row_group.num_rows() as u64) => continue,
                Statistics::Int32(values) => (i64::from(*values.min_opt()?), i64::from(*values.max_opt()?)),
                Statistics::Int64(values) => (*values.min_opt()?, *values.max_opt()?),
                _ => return None,
            };
            let (min, max) = (value_type.to_date_time(min)?, value_type.to_date_time(max)?);
            range = Some(range.map_or((min, max), |(earliest, latest)| (earliest.min(min), latest.max(max))));
        }
        range
    }
}

impl TableReader for ParquetReader<'_> {
    fn get_layout(&self) -> &Layout {
        &self.layout
    }

    fn get_format(&self) -> Format {
        Format::Parquet
    }

    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        catch_panic(|| self.fill_batch())?;
        Ok((!self.batch.rows.is_empty()).then_some(&self.batch))
    }

    fn get_statistics(&self) -> Option<TableStatistics> {
        Some(TableStatistics {
            row_count: count_rows(&self.metadata),
            date_ranges: (0..self.is_projected.len()).map(|column_index| self.get_date_range(column_index)).collect(),
        })
    }

    fn sum_typed_columns(&self) -> Result<Vec<Option<TypedSum>>, TableError> {
        catch_panic(|| sum::sum_columns(&self.loader, &self.metadata, &self.is_projected))
    }

    fn skip_column(&mut self, column_index: usize) {
        if let Some(is_projected) = self.is_projected.get_mut(column_index) {
            *is_projected = false;
        }
        if let Some(decoder) = self.decoders.get_mut(column_index) {
            *decoder = None;
        }
    }
}
