//! Digests and comparisons of whole files.

use std::hash::{BuildHasher, Hasher};
use std::io::{self, Read};

use assurance_core::number::{NumberValue, ParsedNumber};
use foldhash::quality::FixedState;
use sha2::{Digest, Sha256};

use crate::source::Reader;
use crate::structure::normalize_name;
use crate::{ReadOptions, Row, TableError, open_table};

const BUFFER_BYTES: u64 = 64 << 10;
/// Bytes at each end of a file that [`compute_sample_digest`] covers.
const SAMPLE_BYTES: u64 = 8 << 10;

/// Returns false if either file cannot be read.
pub fn have_equal_bytes(mut first: Reader, mut second: Reader) -> bool {
    let size = first.size();
    if size != second.size() {
        return false;
    }
    let mut buffers = vec![0; 2 * size.min(BUFFER_BYTES) as usize];
    for offset in (0..size).step_by(BUFFER_BYTES as usize) {
        let length = (size - offset).min(BUFFER_BYTES) as usize;
        let (first_bytes, second_bytes) = buffers[..2 * length].split_at_mut(length);
        if first.read_exact(first_bytes).is_err()
            || second.read_exact(second_bytes).is_err()
            || first_bytes != second_bytes
        {
            return false;
        }
    }
    true
}

/// Hashes a file's size and both of its ends. Files with different digests differ; the converse does not hold.
pub(crate) fn compute_sample_digest(reader: &Reader) -> Result<u64, TableError> {
    let size = reader.size();
    let mut sample = vec![0; size.min(2 * SAMPLE_BYTES) as usize];
    let (head, tail) = sample.split_at_mut(size.min(SAMPLE_BYTES) as usize);
    reader.at(0).read_exact(head)?;
    reader.at(size - tail.len() as u64).read_exact(tail)?;
    let mut hasher = FixedState::with_seed(size).build_hasher();
    hasher.write(&sample);
    Ok(hasher.finish())
}

/// Returns a digest that is equal for two saves of one table, whatever their format, delimiter, line ending,
/// compression or decimal separator. Returns `None` unless the file is exactly one table.
pub fn compute_row_digest(reader: Reader, file_name: &str) -> Option<[u8; 32]> {
    let mut table = open_table(reader, file_name, &ReadOptions::default()).ok()?;
    let mut digest = Sha256::new();
    for name in table.get_layout().header.iter().flat_map(|header| &header.names) {
        hash_cell(&mut digest, normalize_name(name).as_bytes());
    }
    while let Some(batch) = table.read_batch().ok()? {
        batch.rows().for_each(|row| hash_row(&mut digest, row));
    }
    Some(digest.finalize().into())
}

/// A workbook keeps neither the zero of `10.50` nor the blank cells at the end of a row.
fn hash_row(digest: &mut Sha256, row: Row) {
    digest.update([1]);
    for cell in row.cells().take(row.trimmed_cell_count()) {
        match ParsedNumber::parse(&cell) {
            Ok(ParsedNumber { value: NumberValue::Unambiguous(_, value), unit: None }) => {
                hash_cell(digest, value.normalize().to_string().as_bytes());
            }
            _ => hash_cell(digest, &cell),
        }
    }
}

fn hash_cell(digest: &mut Sha256, cell: &[u8]) {
    digest.update(cell);
    digest.update([0]);
}

/// Returns the SHA-256 digest in hexadecimal.
///
/// # Errors
/// Fails if the file cannot be read.
pub fn compute_sha256(mut reader: Reader) -> io::Result<String> {
    let mut digest = Sha256::new();
    let mut buffer = vec![0; reader.size().min(BUFFER_BYTES) as usize];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            byte_count => digest.update(&buffer[..byte_count]),
        }
    }
}
