//! Zip archives. The `zip` crate parses the central directory, and [`decompress`] inflates the entries: an entry of
//! `ZipArchive` borrows its archive, so a streaming table reader could not own both.

use std::io::{self, BufReader, Read};

use assurance_core::file_format::{Compression, FileType, Format};
use assurance_core::filename::{FileKind, FileRole};
use flate2::CrcReader;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::decompress::{Codec, decompress};
use crate::error::{Limit, TableError};
use crate::source::Reader;

/// An archive with more entries than this is not a wrapper around one file.
const MAX_WRAPPER_ENTRIES: usize = 16;
/// Words in the name of an entry that describes the data.
const COMPANION_WORDS: [&str; 8] =
    ["readme", "license", "licence", "manifest", "metadata", "datapackage", "schema", "checksums"];

pub(crate) struct Archive<'a> {
    file: Reader<'a>,
    directory: ZipArchive<BufReader<Reader<'a>>>,
}

pub(crate) struct ArchiveEntry {
    pub name: String,
    /// The inflated size that the central directory declares. [`ArchiveEntry::open`] enforces it.
    pub size: u64,
    storage: Storage,
    data_offset: u64,
    compressed_size: u64,
    checksum: u32,
}

pub(crate) struct OpenEntry<'a> {
    pub bytes: Box<dyn Read + 'a>,
    /// The inflated size.
    pub size: u64,
}

#[derive(Clone, Copy)]
enum Storage {
    Uncompressed,
    Compressed(Codec),
    /// Encrypted, or compressed with a method that has no decoder here.
    Unsupported,
}

impl<'a> Archive<'a> {
    pub fn open(file: Reader<'a>) -> Result<Self, TableError> {
        let directory = ZipArchive::new(BufReader::new(file.at(0))).map_err(convert_error)?;
        Ok(Self { file, directory })
    }

    /// Lists the entries other than directories.
    ///
    /// # Errors
    /// Fails if their declared sizes together exceed the inflation limit.
    pub fn list_entries(&mut self) -> Result<Vec<ArchiveEntry>, TableError> {
        let mut entries = Vec::new();
        let mut inflated_bytes = 0u64;
        for index in 0..self.directory.len() {
            let entry = self.get_entry(index)?;
            inflated_bytes = inflated_bytes.saturating_add(entry.size);
            if !entry.name.ends_with('/') {
                entries.push(entry);
            }
        }
        Limit::check_inflation(self.file.size(), inflated_bytes)?;
        Ok(entries)
    }

    /// Returns the one entry that holds data, if the others only describe it.
    pub fn find_data_entry(&mut self) -> Result<Option<ArchiveEntry>, TableError> {
        if self.directory.len() > MAX_WRAPPER_ENTRIES {
            return Ok(None);
        }
        let mut entries = self.list_entries()?;
        entries.retain(|entry| !is_system_file(&entry.name));
        if entries.len() > 1 {
            entries.retain(|entry| !is_companion(&entry.name));
        }
        Ok(entries.pop().filter(|entry| entries.is_empty() && entry.is_supported()))
    }

    /// Opens the entry at `path`. Letter case and the kind of slash are ignored, as Office does.
    pub fn open_path(&mut self, path: &str) -> Result<Option<OpenEntry<'a>>, TableError> {
        let is_match = |name: &[u8]| String::from_utf8_lossy(name).replace('\\', "/").eq_ignore_ascii_case(path);
        let index = self.directory.index_for_name(path).or_else(|| self.directory.file_names_raw().position(is_match));
        let Some(index) = index else { return Ok(None) };
        let entry = self.get_entry(index)?;
        Ok(Some(OpenEntry { bytes: entry.open(&self.file)?, size: entry.size }))
    }

    fn get_entry(&mut self, index: usize) -> Result<ArchiveEntry, TableError> {
        let entry = self.directory.by_index_raw(index).map_err(convert_error)?;
        let storage = match entry.compression() {
            _ if entry.encrypted() => Storage::Unsupported,
            CompressionMethod::STORE => Storage::Uncompressed,
            CompressionMethod::DEFLATE => Storage::Compressed(Codec::Deflate),
            CompressionMethod::BZIP2 => Storage::Compressed(Codec::Framed(Compression::Bzip2)),
            CompressionMethod::ZSTD => Storage::Compressed(Codec::Framed(Compression::Zstd)),
            CompressionMethod::XZ => Storage::Compressed(Codec::Framed(Compression::Xz)),
            _ => Storage::Unsupported,
        };
        Ok(ArchiveEntry {
            name: String::from_utf8_lossy(entry.name_raw()).into_owned(),
            size: entry.size(),
            storage,
            data_offset: entry.data_start().ok_or_else(|| TableError::corrupt("a zip entry has no local header"))?,
            compressed_size: entry.compressed_size(),
            checksum: entry.crc32(),
        })
    }
}

impl ArchiveEntry {
    pub fn is_supported(&self) -> bool {
        !matches!(self.storage, Storage::Unsupported)
    }

    /// Opens the inflated bytes. The read that reaches their end verifies the size and the checksum.
    pub fn open<'a>(&self, file: &Reader<'a>) -> Result<Box<dyn Read + 'a>, TableError> {
        let stored_bytes = file.at(self.data_offset).take(self.compressed_size);
        let bytes = match self.storage {
            Storage::Unsupported => {
                return Err(TableError::corrupt("a zip entry is encrypted or uses an unsupported compression method"));
            }
            Storage::Compressed(codec) if self.compressed_size > 0 => decompress(stored_bytes, codec)?,
            _ => Box::new(stored_bytes),
        };
        Ok(Box::new(VerifiedEntry {
            bytes: CrcReader::new(bytes),
            remaining_bytes: self.size,
            checksum: self.checksum,
        }))
    }
}

struct VerifiedEntry<'a> {
    bytes: CrcReader<Box<dyn Read + 'a>>,
    remaining_bytes: u64,
    checksum: u32,
}

impl Read for VerifiedEntry<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.bytes.read(buffer)?;
        let Some(remaining_bytes) = self.remaining_bytes.checked_sub(byte_count as u64) else {
            return Err(TableError::corrupt("a zip entry exceeds its declared size").into());
        };
        self.remaining_bytes = remaining_bytes;
        let is_at_end = byte_count == 0 && !buffer.is_empty();
        if is_at_end && (remaining_bytes > 0 || self.bytes.crc().sum() != self.checksum) {
            return Err(TableError::corrupt("a zip entry does not match its checksum").into());
        }
        Ok(byte_count)
    }
}

fn is_system_file(path: &str) -> bool {
    path.starts_with("__MACOSX/") || path.rsplit('/').next() == Some(".DS_Store")
}

/// Whether the entry is sent along with data: a readme, a licence, a manifest or a checksum.
fn is_companion(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
    // `manifest.csv` or `license_sales.xlsx` may be the data, or one of several tables.
    let is_table = FileType::from_file_name(&name).format.is_spreadsheet();
    !is_table && COMPANION_WORDS.iter().any(|word| name.contains(word))
        || FileKind::from_path(path).role == FileRole::Marker
}

fn convert_error(error: ZipError) -> TableError {
    match error {
        ZipError::Io(error) => error.into(),
        // The central directory is at the end of the file, so truncation is the usual cause.
        ZipError::InvalidArchive(_) => TableError::Truncated { format: Format::Zip.get_name() },
        error => TableError::corrupt(error),
    }
}
