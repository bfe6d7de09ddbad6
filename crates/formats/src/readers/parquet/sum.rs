//! Exact sums of numeric columns, without converting their values to text.
//!
//! A float counts as its shortest decimal text, so the sum equals that of the same table exported as CSV.

use parquet::basic::Type;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;

use super::column::{ColumnDecoder, Values};
use super::pages::ChunkLoader;
use super::value::{PhysicalValue, ValueType};
use crate::error::TableError;
use crate::readers::TypedSum;

/// Rows that are decoded at a time. Their values stay in the processor's cache.
const ROWS_PER_STEP: usize = 4096;
/// Two decimals of at most 15 digits never round to the same double.
const MAX_UNIQUE_MANTISSA: f64 = 1e15;
/// The most fraction digits that are tried before a block of doubles is formatted.
const MAX_SHORT_SCALE: u32 = 8;
/// Doubles that are tested together. This many mantissas under [`MAX_UNIQUE_MANTISSA`] cannot overflow 64 bits.
const DOUBLES_PER_BLOCK: usize = 128;

/// Sums the column chunks in parallel. A sum that overflows, or includes an infinity, is `None`.
pub(super) fn sum_columns(
    loader: &ChunkLoader,
    metadata: &ParquetMetaData,
    is_projected: &[bool],
) -> Result<Vec<Option<TypedSum>>, TableError> {
    let columns = metadata.file_metadata().schema_descr().columns();
    let mut sums: Vec<_> = (columns.iter().zip(is_projected))
        .map(|(column, &is_projected)| (is_projected && is_numeric(column)).then(TypedSum::default))
        .collect();
    let mut tasks = Vec::new();
    for row_group in metadata.row_groups().iter().filter(|row_group| row_group.num_rows() > 0) {
        tasks.extend((0..sums.len()).filter(|&index| sums[index].is_some()).map(|index| (row_group, index)));
    }
    let chunk_sums: Vec<_> = (tasks.par_iter().with_max_len(1))
        .map(|&(row_group, index)| sum_chunk(loader, row_group.column(index), row_group.num_rows() as usize))
        .collect();
    for ((_, column_index), chunk_sum) in tasks.into_iter().zip(chunk_sums) {
        sums[column_index] = sums[column_index].zip(chunk_sum?).and_then(|(sum, chunk_sum)| sum.merge(chunk_sum));
    }
    Ok(sums)
}

fn is_numeric(column: &ColumnDescriptor) -> bool {
    column.max_rep_level() == 0
        && match ValueType::from_column(column) {
            ValueType::Decimal { .. } | ValueType::Unsigned => true,
            ValueType::Physical => {
                matches!(column.physical_type(), Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE)
            }
            _ => false,
        }
}

fn sum_chunk(
    loader: &ChunkLoader,
    chunk: &ColumnChunkMetaData,
    row_count: usize,
) -> Result<Option<TypedSum>, TableError> {
    let value_type = ValueType::from_column(chunk.column_descr());
    let mut decoder = ColumnDecoder::open(loader, chunk)?;
    let mut sum = TypedSum::default();
    for first_row in (0..row_count).step_by(ROWS_PER_STEP) {
        loader.check_cancellation()?;
        let values = decoder.decode_rows(ROWS_PER_STEP.min(row_count - first_row))?;
        if sum.add_values(values, value_type).is_none() {
            return Ok(None);
        }
    }
    Ok(Some(TypedSum { null_count: row_count as u64 - sum.value_count, ..sum }))
}

impl TypedSum {
    fn merge(mut self, other: Self) -> Option<Self> {
        self.add_decimal(other.mantissa, other.scale)?;
        self.value_count += other.value_count;
        self.null_count += other.null_count;
        Some(self)
    }

    fn add_values(&mut self, values: &Values, value_type: ValueType) -> Option<()> {
        match values {
            Values::Int32(typed) => {
                self.add_integers(typed.values.iter().map(|&value| PhysicalValue::Int32(value)), value_type)
            }
            Values::Int64(typed) => {
                self.add_integers(typed.values.iter().map(|&value| PhysicalValue::Int64(value)), value_type)
            }
            Values::Bytes(typed) => {
                self.add_integers(typed.values.iter().map(|value| PhysicalValue::Bytes(value.data())), value_type)
            }
            Values::FixedBytes(typed) => {
                self.add_integers(typed.values.iter().map(|value| PhysicalValue::Bytes(value.data())), value_type)
            }
            Values::Float(typed) => typed.values.iter().try_for_each(|&value| self.add_float(value)),
            Values::Double(typed) => self.add_doubles(&typed.values),
            Values::Boolean(_) | Values::Int96(_) => None,
        }
    }

    /// Adds integers or decimals, which all have the scale of their column.
    #[inline]
    fn add_integers<'a>(
        &mut self,
        values: impl ExactSizeIterator<Item = PhysicalValue<'a>>,
        value_type: ValueType,
    ) -> Option<()> {
        self.value_count += values.len() as u64;
        let (mut total, mut column_scale) = (0i128, 0);
        for value in values {
            let (mantissa, scale) = value_type.to_decimal(value)?;
            total = total.checked_add(mantissa)?;
            column_scale = scale;
        }
        self.add_decimal(total, column_scale)
    }

    /// Most doubles in a column are short decimals of one scale, and are added without being formatted.
    fn add_doubles(&mut self, values: &[f64]) -> Option<()> {
        let mut likely_scale = self.scale.min(MAX_SHORT_SCALE);
        for block in values.chunks(DOUBLES_PER_BLOCK) {
            let mut scales = [likely_scale].into_iter().chain(0..=MAX_SHORT_SCALE);
            match scales.find_map(|scale| Some((sum_short_decimals(block, scale)?, scale))) {
                Some((mantissa, scale)) => {
                    self.add_decimal(mantissa.into(), scale)?;
                    self.value_count += block.len() as u64;
                    likely_scale = scale;
                }
                None => block.iter().try_for_each(|&value| self.add_float(value))?,
            }
        }
        Some(())
    }

    fn add_float(&mut self, value: impl zmij::Float + Into<f64> + Copy) -> Option<()> {
        if value.into().is_nan() {
            return Some(());
        }
        let (mantissa, scale) = parse_float_text(zmij::Buffer::new().format(value))?;
        self.value_count += 1;
        self.add_decimal(mantissa, scale)
    }

    fn add_decimal(&mut self, mantissa: i128, scale: u32) -> Option<()> {
        let common_scale = self.scale.max(scale);
        let rescale = |mantissa: i128, scale| mantissa.checked_mul(10i128.checked_pow(common_scale - scale)?);
        self.mantissa = rescale(self.mantissa, self.scale)?.checked_add(rescale(mantissa, scale)?)?;
        self.scale = common_scale;
        Some(())
    }
}

/// Returns the sum of the mantissas, if each value is the nearest double to a decimal of at most 15 digits at `scale`.
/// That decimal is then the value's shortest text. The loop has no branch, so that it is vectorized.
fn sum_short_decimals(values: &[f64], scale: u32) -> Option<i64> {
    /// Adding 1.5 * 2^52 rounds a double to an integer, which is then in the low bits of the sum.
    const ROUNDING_OFFSET: f64 = 6_755_399_441_055_744.0;
    let factor = f64::from(10u32.pow(scale));
    let mut total = 0u64;
    let mut are_all_short = true;
    for &value in values {
        let scaled = value * factor;
        let offset_mantissa = scaled + ROUNDING_OFFSET;
        are_all_short &= (scaled.abs() < MAX_UNIQUE_MANTISSA) & ((offset_mantissa - ROUNDING_OFFSET) / factor == value);
        total = total.wrapping_add(offset_mantissa.to_bits().wrapping_sub(ROUNDING_OFFSET.to_bits()));
    }
    are_all_short.then_some(total.cast_signed())
}

/// Returns the mantissa and scale of `-12.5` or `5.5e-17`.
fn parse_float_text(text: &str) -> Option<(i128, u32)> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mut magnitude = 0i128;
    for digit in integer.trim_start_matches('-').chars().chain(fraction.chars()) {
        magnitude = magnitude * 10 + i128::from(digit.to_digit(10)?);
    }
    let mantissa = if integer.starts_with('-') { -magnitude } else { magnitude };
    let scale = fraction.len() as i32 - exponent.parse::<i32>().ok()?;
    match u32::try_from(scale) {
        Ok(scale) => Some((mantissa, scale)),
        Err(_) => Some((mantissa.checked_mul(10i128.checked_pow(scale.unsigned_abs())?)?, 0)),
    }
}
