//! Decodes the values of one column chunk, some rows at a time.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type, Int96Type,
};
use parquet::file::metadata::ColumnChunkMetaData;

use super::pages::ChunkLoader;
use super::value::{PhysicalValue, ValueType};
use crate::error::{Limit, MAX_ROW_BYTES, TableError};
use crate::readers::batch::BATCH_BYTES;

pub(super) struct ColumnDecoder {
    values: Values,
    value_type: ValueType,
    /// The definition level of a value that is not null.
    max_definition_level: i16,
    is_list: bool,
    definition_levels: Vec<i16>,
    repetition_levels: Vec<i16>,
    /// The indexes of the next level and the next value to format.
    level_index: usize,
    value_index: usize,
}

/// The reader of one physical type, and the non-null values of the decoded rows.
pub(super) struct TypedValues<T: DataType> {
    reader: ColumnReaderImpl<T>,
    pub values: Vec<T::T>,
}

pub(super) enum Values {
    Boolean(TypedValues<BoolType>),
    Int32(TypedValues<Int32Type>),
    Int64(TypedValues<Int64Type>),
    Int96(TypedValues<Int96Type>),
    Float(TypedValues<FloatType>),
    Double(TypedValues<DoubleType>),
    Bytes(TypedValues<ByteArrayType>),
    FixedBytes(TypedValues<FixedLenByteArrayType>),
}

impl<T: DataType> TypedValues<T> {
    fn new(reader: ColumnReaderImpl<T>) -> Self {
        Self { reader, values: Vec::new() }
    }

    fn decode(&mut self, row_count: usize, levels: (&mut Vec<i16>, &mut Vec<i16>)) -> Result<(), TableError> {
        self.values.clear();
        let (decoded_row_count, ..) =
            self.reader.read_records(row_count, Some(levels.0), Some(levels.1), &mut self.values)?;
        if decoded_row_count < row_count {
            return Err(TableError::corrupt("a Parquet column has fewer rows than its row group"));
        }
        Ok(())
    }
}

impl ColumnDecoder {
    pub fn open(loader: &ChunkLoader, chunk: &ColumnChunkMetaData) -> Result<Self, TableError> {
        let values = match get_column_reader(chunk.column_descr_ptr(), loader.open_pages(chunk)?) {
            ColumnReader::BoolColumnReader(reader) => Values::Boolean(TypedValues::new(reader)),
            ColumnReader::Int32ColumnReader(reader) => Values::Int32(TypedValues::new(reader)),
            ColumnReader::Int64ColumnReader(reader) => Values::Int64(TypedValues::new(reader)),
            ColumnReader::Int96ColumnReader(reader) => Values::Int96(TypedValues::new(reader)),
            ColumnReader::FloatColumnReader(reader) => Values::Float(TypedValues::new(reader)),
            ColumnReader::DoubleColumnReader(reader) => Values::Double(TypedValues::new(reader)),
            ColumnReader::ByteArrayColumnReader(reader) => Values::Bytes(TypedValues::new(reader)),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => Values::FixedBytes(TypedValues::new(reader)),
        };
        let column = chunk.column_descr();
        Ok(Self {
            values,
            value_type: ValueType::from_column(column),
            max_definition_level: column.max_def_level(),
            is_list: column.max_rep_level() > 0,
            definition_levels: Vec::new(),
            repetition_levels: Vec::new(),
            level_index: 0,
            value_index: 0,
        })
    }

    /// Replaces the decoded values with those of the next `row_count` rows, and returns them.
    pub fn decode_rows(&mut self, row_count: usize) -> Result<&Values, TableError> {
        self.definition_levels.clear();
        self.repetition_levels.clear();
        (self.level_index, self.value_index) = (0, 0);
        let levels = (&mut self.definition_levels, &mut self.repetition_levels);
        match &mut self.values {
            Values::Boolean(values) => values.decode(row_count, levels)?,
            Values::Int32(values) => values.decode(row_count, levels)?,
            Values::Int64(values) => values.decode(row_count, levels)?,
            Values::Int96(values) => values.decode(row_count, levels)?,
            Values::Float(values) => values.decode(row_count, levels)?,
            Values::Double(values) => values.decode(row_count, levels)?,
            Values::Bytes(values) => values.decode(row_count, levels)?,
            Values::FixedBytes(values) => values.decode(row_count, levels)?,
        }
        Ok(&self.values)
    }

    /// Appends the text of the next decoded row to `output`, and returns the byte that terminates it in a batch.
    #[inline]
    pub fn format_next_row(&mut self, output: &mut Vec<u8>) -> Result<u8, TableError> {
        if self.is_list {
            self.format_list(output)?;
            return Ok(0);
        }
        self.format_next_value(output)
    }

    /// Writes the elements of a list as `[1,2]`. The lists inside a nested list are joined.
    fn format_list(&mut self, output: &mut Vec<u8>) -> Result<(), TableError> {
        output.push(b'[');
        self.format_next_value(output)?;
        while self.repetition_levels.get(self.level_index).is_some_and(|&level| level > 0) {
            if output.len() > BATCH_BYTES + MAX_ROW_BYTES {
                return Err(Limit::RowBytes.into());
            }
            output.push(b',');
            self.format_next_value(output)?;
        }
        output.push(b']');
        Ok(())
    }

    #[inline]
    fn format_next_value(&mut self, output: &mut Vec<u8>) -> Result<u8, TableError> {
        // A required column has no definition levels.
        let level = self.definition_levels.get(self.level_index);
        self.level_index += 1;
        if level.is_some_and(|&level| level < self.max_definition_level) {
            return Ok(0);
        }
        let value =
            self.values.get(self.value_index).ok_or_else(|| TableError::corrupt("a Parquet value is missing"))?;
        self.value_index += 1;
        Ok(self.value_type.format_value(value, output)?)
    }
}

impl Values {
    #[inline]
    pub fn get(&self, index: usize) -> Option<PhysicalValue<'_>> {
        Some(match self {
            Self::Boolean(typed) => PhysicalValue::Boolean(*typed.values.get(index)?),
            Self::Int32(typed) => PhysicalValue::Int32(*typed.values.get(index)?),
            Self::Int64(typed) => PhysicalValue::Int64(*typed.values.get(index)?),
            Self::Int96(typed) => PhysicalValue::Int96(typed.values.get(index)?),
            Self::Float(typed) => PhysicalValue::Float(*typed.values.get(index)?),
            Self::Double(typed) => PhysicalValue::Double(*typed.values.get(index)?),
            Self::Bytes(typed) => PhysicalValue::Bytes(typed.values.get(index)?.data()),
            Self::FixedBytes(typed) => PhysicalValue::Bytes(typed.values.get(index)?.data()),
        })
    }
}
