//! The formats of a listing file. Its first record decides the format.

use std::fmt;
use std::io::{BufRead, Read};

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{ListingFileError, MAX_LINE_BYTES, MAX_LISTING_BYTES};
use crate::limits::MAX_WALK_ENTRIES;

/// One path, as the listing has it.
pub struct Record {
    pub path: String,
    pub kind: RecordKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    File {
        size: Option<u64>,
    },
    Directory,
    /// A common prefix that a non-recursive listing shows in place of the objects under it.
    Prefix,
    /// A line of a plain list, which may be a file or a directory.
    Unknown,
}

#[derive(Clone, Copy)]
enum LineFormat {
    Aws,
    Gsutil,
    Paths,
}

pub fn parse_records(text: impl BufRead) -> Result<Vec<Record>, ListingFileError> {
    let mut text = text.take(MAX_LISTING_BYTES);
    let records = if is_json(text.fill_buf()?) { parse_rclone_json(&mut text) } else { parse_lines(&mut text) };
    match records {
        _ if text.limit() == 0 => Err(ListingFileError::TooManyBytes),
        Ok(records) if records.len() > MAX_WALK_ENTRIES => Err(ListingFileError::TooManyEntries),
        records => records,
    }
}

/// A path may start with a bracket too, as `[2024] report.pdf` does.
fn is_json(head: &[u8]) -> bool {
    let mut bytes = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((bytes.next(), bytes.next()), (Some(b'['), Some(b'{' | b']' | b'"') | None) | (Some(b'{'), Some(b'"')))
}

/// Stops one record after the limit.
fn parse_lines(mut text: impl BufRead) -> Result<Vec<Record>, ListingFileError> {
    let (mut records, mut buffer, mut format) = (Vec::new(), Vec::new(), None);
    for line_number in 1.. {
        buffer.clear();
        let byte_count = text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut buffer)?;
        if byte_count == 0 || records.len() > MAX_WALK_ENTRIES {
            break;
        }
        if byte_count as u64 == MAX_LINE_BYTES {
            return Err(ListingFileError::LineTooLong { line_number });
        }
        let line = match str::from_utf8(&buffer) {
            Ok(line) if !line.contains('\0') => line.trim_end_matches(['\r', '\n']),
            _ => return Err(ListingFileError::InvalidText { line_number }),
        };
        if is_heading_or_summary(line) {
            continue;
        }
        let format = *format.get_or_insert_with(|| LineFormat::detect(line));
        if matches!(format, LineFormat::Paths) && has_metadata_columns(line) {
            return Err(ListingFileError::UnknownFormat { line_number, line: line.into() });
        }
        let Some(record) = format.parse_line(line) else {
            return Err(ListingFileError::UnexpectedLine { format: format.name(), line_number, line: line.into() });
        };
        records.push(record);
    }
    Ok(records)
}

/// A blank line, the totals of `aws --summarize` and `gsutil ls -l`, or a directory's heading in `gsutil ls -r`.
fn is_heading_or_summary(line: &str) -> bool {
    let line = line.trim_ascii();
    line.is_empty()
        || ["Total Objects: ", "Total Size: ", "TOTAL: "].iter().any(|label| line.starts_with(label))
        || line.ends_with("/:")
}

/// Whether `line` has a size, mode or time before its path, as in `ls -l`, `du` or `rclone lsl`. Read as a path,
/// it would hide an empty file, and its modification date could be taken for the period.
fn has_metadata_columns(line: &str) -> bool {
    let Some((first_field, rest)) = split_field(line) else { return line.contains('\t') };
    let is_mode =
        first_field.len() >= "-rw-r--r--".len() && first_field.bytes().all(|byte| b"-dlrwxsStT.+@".contains(&byte));
    let is_padded_size = line.starts_with(' ') && first_field.parse::<u64>().is_ok();
    let has_time_field =
        rest.split(' ').any(|field| field.get(..8).is_some_and(|time| matches_shape(time, "00:00:00")));
    line.contains('\t')
        || is_mode
        || is_padded_size
        || (has_time_field && first_field.parse::<u64>().is_ok())
        || parse_aws_line(line).is_some()
}

impl LineFormat {
    fn detect(line: &str) -> Self {
        if parse_aws_line(line).is_some() {
            Self::Aws
        } else if parse_gsutil_line(line).is_some() {
            Self::Gsutil
        } else {
            Self::Paths
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Aws => "`aws s3 ls`",
            Self::Gsutil => "`gsutil ls -l`",
            Self::Paths => "one-path-per-line",
        }
    }

    fn parse_line(self, line: &str) -> Option<Record> {
        match self {
            Self::Aws => parse_aws_line(line),
            Self::Gsutil => parse_gsutil_line(line),
            Self::Paths => Some(Record::new(line, RecordKind::Unknown)),
        }
    }
}

impl Record {
    fn new(path: &str, kind: RecordKind) -> Self {
        // Object stores mark a directory with an empty object.
        let directory_path = path.strip_suffix(['/', '\\']).or_else(|| path.strip_suffix("_$folder$"));
        match directory_path {
            Some(path) if kind == RecordKind::Prefix => Self { path: path.into(), kind },
            Some(path) => Self { path: path.into(), kind: RecordKind::Directory },
            None => Self { path: path.into(), kind },
        }
    }
}

/// `2024-03-02 04:10:09      52001 events/a.parquet`, or `PRE events/`.
fn parse_aws_line(line: &str) -> Option<Record> {
    let (date, rest) = split_field(line)?;
    if date == "PRE" && rest.ends_with('/') {
        return Some(Record::new(rest, RecordKind::Prefix));
    }
    let (time, rest) = split_field(rest)?;
    if !matches_shape(date, "0000-00-00") || !matches_shape(time, "00:00:00") {
        return None;
    }
    let (size, path) = split_size(rest)?;
    Some(Record::new(path, RecordKind::File { size: Some(size) }))
}

/// `     52001  2024-03-02T04:10:09Z  gs://bucket/events/a.parquet`, or an indented `gs://bucket/events/`.
fn parse_gsutil_line(line: &str) -> Option<Record> {
    let url = line.trim_ascii_start();
    if url.len() < line.len() && url.starts_with("gs://") && url.ends_with('/') {
        return Some(Record::new(url, RecordKind::Prefix));
    }
    let (size, rest) = split_size(line)?;
    let (timestamp, url) = split_field(rest)?;
    if !matches_shape(timestamp, "0000-00-00T00:00:00Z") {
        return None;
    }
    Some(Record::new(url.trim_ascii_start(), RecordKind::File { size: Some(size) }))
}

/// The first space-separated field of `text`, and the text after the one space that ends it.
fn split_field(text: &str) -> Option<(&str, &str)> {
    text.trim_ascii_start().split_once(' ')
}

/// Reads `52001`, or a human-readable size such as `50.8 KiB`, which is approximate.
fn split_size(text: &str) -> Option<(u64, &str)> {
    const UNITS: [(&str, u32); 8] =
        [("B", 0), ("Byte", 0), ("Bytes", 0), ("KiB", 10), ("MiB", 20), ("GiB", 30), ("TiB", 40), ("PiB", 50)];
    let (number, rest) = split_field(text)?;
    if let Some((unit, path)) = rest.split_once(' ')
        && let Some((_, shift)) = UNITS.iter().find(|(name, _)| *name == unit)
    {
        return Some(((number.parse::<f64>().ok()? * (1_u64 << shift) as f64) as u64, path));
    }
    Some((number.parse().ok()?, rest))
}

/// Whether `text` equals `shape`, in which `0` stands for any digit.
fn matches_shape(text: &str, shape: &str) -> bool {
    let mut pairs = text.bytes().zip(shape.bytes());
    text.len() == shape.len()
        && pairs.all(|(byte, expected)| byte == expected || (expected == b'0' && byte.is_ascii_digit()))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct RcloneItem {
    path: String,
    /// -1 if the backend does not know it.
    size: i64,
    #[serde(default)]
    is_dir: bool,
}

fn parse_rclone_json(text: impl Read) -> Result<Vec<Record>, ListingFileError> {
    let mut deserializer = serde_json::Deserializer::from_reader(text);
    let records = deserializer.deserialize_seq(RcloneVisitor)?;
    deserializer.end()?;
    Ok(records)
}

/// Streams the array, and stores at most one record more than the limit.
struct RcloneVisitor;

impl<'de> Visitor<'de> for RcloneVisitor {
    type Value = Vec<Record>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array of objects with Path and Size")
    }

    fn visit_seq<Items: SeqAccess<'de>>(self, mut items: Items) -> Result<Self::Value, Items::Error> {
        let mut records = Vec::new();
        while let Some(item) = items.next_element::<RcloneItem>()? {
            let kind =
                if item.is_dir { RecordKind::Directory } else { RecordKind::File { size: item.size.try_into().ok() } };
            if records.len() <= MAX_WALK_ENTRIES {
                records.push(Record::new(&item.path, kind));
            }
        }
        Ok(records)
    }
}
