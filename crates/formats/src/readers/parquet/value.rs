//! The text of Parquet values. Numbers are exact, and dates and times are in ISO 8601 form.

use std::io::{self, Write};

use jiff::civil::{DateTime, Time};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

use crate::readers::batch::TYPED_NUMBER_TERMINATOR;

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
/// The Julian day number of 1970-01-01.
const UNIX_EPOCH_JULIAN_DAY: i64 = 2_440_588;
/// The precision of the widest decimal type, which takes 256 bits.
const MAX_DECIMAL_SCALE: u32 = 76;

#[derive(Clone, Copy)]
pub(super) enum PhysicalValue<'a> {
    Boolean(bool),
    Int32(i32),
    Int64(i64),
    /// A timestamp as Spark, Hive and Impala write it.
    Int96(&'a Int96),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
}

/// The meaning of a column's physical values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueType {
    /// The physical type itself: a signed integer, a float, a boolean or text.
    Physical,
    Unsigned,
    Decimal {
        scale: u32,
    },
    Float16,
    Date,
    Time {
        units_per_second: i64,
    },
    Timestamp {
        units_per_second: i64,
    },
    Uuid,
}

impl ValueType {
    pub fn from_column(column: &ColumnDescriptor) -> Self {
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(timestamp)), _) => {
                Self::Timestamp { units_per_second: get_rate(&timestamp.unit) }
            }
            (Some(LogicalType::Time(time)), _) => Self::Time { units_per_second: get_rate(&time.unit) },
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            // The library derives the converted type of the other logical types, and older files have only that.
            (_, ConvertedType::DECIMAL) => Self::Decimal { scale: column.type_scale().max(0) as u32 },
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Timestamp { units_per_second: get_rate(&TimeUnit::MILLIS) },
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Timestamp { units_per_second: get_rate(&TimeUnit::MICROS) },
            (_, ConvertedType::TIME_MILLIS) => Self::Time { units_per_second: get_rate(&TimeUnit::MILLIS) },
            (_, ConvertedType::TIME_MICROS) => Self::Time { units_per_second: get_rate(&TimeUnit::MICROS) },
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Physical,
        }
    }

    /// Appends the text of `value` to `output`, and returns the byte that terminates it in a batch.
    #[inline]
    pub fn format_value(self, value: PhysicalValue, output: &mut Vec<u8>) -> io::Result<u8> {
        if let Some((mantissa, scale)) = self.to_decimal(value) {
            format_decimal(mantissa, scale, output);
            return Ok(TYPED_NUMBER_TERMINATOR);
        }
        match (value, self) {
            (PhysicalValue::Bytes(bytes), Self::Physical) => output.extend(bytes),
            (PhysicalValue::Bytes(&[low, high]), Self::Float16) => {
                return Ok(format_float(half::f16::from_le_bytes([low, high]).to_f32(), output));
            }
            (PhysicalValue::Bytes(bytes), Self::Uuid) => format_uuid(bytes, output)?,
            (PhysicalValue::Bytes(_), _) => output.extend(b"(a decimal of more than 38 digits)"),
            (PhysicalValue::Boolean(value), _) => write!(output, "{value}")?,
            (PhysicalValue::Float(number), _) => return Ok(format_float(number, output)),
            (PhysicalValue::Double(number), _) => return Ok(format_float(number, output)),
            (PhysicalValue::Int32(count), _) => self.format_temporal(count.into(), output)?,
            (PhysicalValue::Int64(count), _) => self.format_temporal(count, output)?,
            (PhysicalValue::Int96(timestamp), _) => match convert_int96(timestamp) {
                Some(date_time) => format_date_time(date_time, output)?,
                None => output.extend(OUT_OF_RANGE),
            },
        }
        Ok(0)
    }

    /// Returns the mantissa and scale of an integer or a decimal.
    #[inline]
    pub fn to_decimal(self, value: PhysicalValue) -> Option<(i128, u32)> {
        let scale = match self {
            Self::Decimal { scale } if scale <= MAX_DECIMAL_SCALE => scale,
            Self::Physical | Self::Unsigned => 0,
            _ => return None,
        };
        let mantissa = match value {
            PhysicalValue::Int32(number) if self == Self::Unsigned => number.cast_unsigned().into(),
            PhysicalValue::Int64(number) if self == Self::Unsigned => number.cast_unsigned().into(),
            PhysicalValue::Int32(number) => number.into(),
            PhysicalValue::Int64(number) => number.into(),
            PhysicalValue::Bytes(bytes) if matches!(self, Self::Decimal { .. }) => parse_big_endian(bytes)?,
            _ => return None,
        };
        Some((mantissa, scale))
    }

    /// Converts the stored count of days or time units. An instant is given in UTC.
    pub fn to_date_time(self, count: i64) -> Option<DateTime> {
        match self {
            Self::Date => create_date_time(count.checked_mul(SECONDS_PER_DAY)?, 0),
            Self::Timestamp { units_per_second } => split_units(count, units_per_second),
            _ => None,
        }
    }

    fn format_temporal(self, count: i64, output: &mut Vec<u8>) -> io::Result<()> {
        let date_time = match self {
            Self::Time { units_per_second } => split_units(count, units_per_second),
            _ => self.to_date_time(count),
        };
        match (date_time, self) {
            (None, _) => output.write_all(OUT_OF_RANGE),
            (Some(date_time), Self::Time { .. }) => write!(output, "{}", date_time.time()),
            (Some(date_time), _) => format_date_time(date_time, output),
        }
    }
}

/// The text of a date outside the years -9999 to 9999, such as DuckDB's `infinity`.
const OUT_OF_RANGE: &[u8] = b"(a date out of range)";

fn get_rate(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => NANOSECONDS_PER_SECOND,
    }
}

fn split_units(count: i64, units_per_second: i64) -> Option<DateTime> {
    let nanoseconds = count.rem_euclid(units_per_second) * (NANOSECONDS_PER_SECOND / units_per_second);
    create_date_time(count.div_euclid(units_per_second), nanoseconds)
}

fn convert_int96(timestamp: &Int96) -> Option<DateTime> {
    let &[low, high, julian_day] = timestamp.data() else { return None };
    let nanoseconds = (u64::from(high) << 32 | u64::from(low)).cast_signed();
    let days = i64::from(julian_day.cast_signed()) - UNIX_EPOCH_JULIAN_DAY;
    let seconds = days * SECONDS_PER_DAY + nanoseconds.div_euclid(NANOSECONDS_PER_SECOND);
    create_date_time(seconds, nanoseconds.rem_euclid(NANOSECONDS_PER_SECOND))
}

fn create_date_time(seconds: i64, nanoseconds: i64) -> Option<DateTime> {
    const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);
    EPOCH.checked_add(jiff::SignedDuration::new(seconds, nanoseconds as i32)).ok()
}

/// Midnight is written as a date, as in a workbook, because pandas stores dates as timestamps.
fn format_date_time(date_time: DateTime, output: &mut Vec<u8>) -> io::Result<()> {
    if date_time.time() == Time::midnight() {
        write!(output, "{}", date_time.date())
    } else {
        write!(output, "{date_time}")
    }
}

/// Parses a two's-complement integer. Returns `None` if it does not fit in 128 bits.
fn parse_big_endian(bytes: &[u8]) -> Option<i128> {
    let is_negative = bytes.first().is_some_and(|byte| byte.cast_signed() < 0);
    let sign_bytes = [if is_negative { 0xff } else { 0 }; size_of::<i128>()];
    let (extension, digits) = bytes.split_at(bytes.len().saturating_sub(sign_bytes.len()));
    let mut buffer = sign_bytes;
    buffer[sign_bytes.len() - digits.len()..].copy_from_slice(digits);
    let number = i128::from_be_bytes(buffer);
    (extension.iter().all(|&byte| byte == sign_bytes[0]) && (number < 0) == is_negative).then_some(number)
}

#[inline]
fn format_decimal(mantissa: i128, scale: u32, output: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(mantissa.unsigned_abs()) {
        Ok(magnitude) => buffer.format(magnitude).as_bytes(),
        Err(_) => buffer.format(mantissa.unsigned_abs()).as_bytes(),
    };
    if mantissa < 0 {
        output.push(b'-');
    }
    let (integer, fraction) = digits.split_at(digits.len().saturating_sub(scale as usize));
    output.extend(if integer.is_empty() { b"0" } else { integer });
    if scale > 0 {
        output.push(b'.');
        output.extend(std::iter::repeat_n(b'0', scale as usize - fraction.len()));
        output.extend(fraction);
    }
}

/// Writes the shortest text that parses back to `number`. NaN is blank, since pandas uses it for null.
#[inline]
fn format_float(number: impl zmij::Float + Into<f64> + Copy, output: &mut Vec<u8>) -> u8 {
    let wide_number: f64 = number.into();
    if !wide_number.is_nan() {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(number);
        output.extend(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }
    if wide_number.is_finite() { TYPED_NUMBER_TERMINATOR } else { 0 }
}

fn format_uuid(bytes: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
    for (index, byte) in bytes.iter().enumerate() {
        if matches!(index, 4 | 6 | 8 | 10) {
            output.push(b'-');
        }
        write!(output, "{byte:02x}")?;
    }
    Ok(())
}
