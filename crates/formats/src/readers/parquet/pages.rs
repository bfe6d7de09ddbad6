//! Loads column chunks and inflates their pages within the memory and inflation limits.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::bounds::sum_delta_runs;
use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::source::Reader;

/// The inflated size of one page. Most writers use 1 MiB, and DuckDB up to 100 MiB.
const MAX_PAGE_BYTES: usize = (MAX_MEMORY_BYTES / 2) as usize;
/// One byte of an lz4 block inflates to at most this many.
const MAX_LZ4_RATIO: usize = 255;

pub(super) struct ChunkLoader<'a> {
    file: Reader<'a>,
    usage: Arc<Usage>,
}

/// What all decoders of one file have used.
#[derive(Default)]
struct Usage {
    /// The bytes of chunks, pages and dictionaries that are in memory.
    live_bytes: AtomicU64,
    /// The decoded size of the pages of lists and of prefixed strings that the current step has loaded. A step can
    /// span any number of them.
    step_bytes: AtomicU64,
    inflated_bytes: AtomicU64,
}

/// Memory that counts toward the limit until this is dropped.
struct Reservation {
    usage: Arc<Usage>,
    byte_count: u64,
}

struct ReservedBuffer {
    bytes: Vec<u8>,
    _reservation: Reservation,
}

impl Reservation {
    fn new(usage: &Arc<Usage>, byte_count: u64) -> Result<Self, Limit> {
        let live_bytes = usage.live_bytes.fetch_add(byte_count, Relaxed) + byte_count;
        let reservation = Self { usage: Arc::clone(usage), byte_count };
        if live_bytes > MAX_MEMORY_BYTES { Err(Limit::Memory) } else { Ok(reservation) }
    }

    fn attach(self, bytes: Vec<u8>) -> Bytes {
        Bytes::from_owner(ReservedBuffer { bytes, _reservation: self })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.usage.live_bytes.fetch_sub(self.byte_count, Relaxed);
    }
}

impl AsRef<[u8]> for ReservedBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Returns the position of a column chunk in the file, or `None` if the footer gives a negative one.
pub(super) fn get_byte_range(chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    // Some writers store 0 for a chunk that has no dictionary.
    let start = chunk.dictionary_page_offset().filter(|&offset| offset > 0).unwrap_or(chunk.data_page_offset());
    let start = u64::try_from(start).ok()?;
    Some(start..start + u64::try_from(chunk.compressed_size()).ok()?)
}

impl<'a> ChunkLoader<'a> {
    pub fn new(file: Reader<'a>) -> Self {
        Self { file, usage: Arc::default() }
    }

    pub fn get_file_size(&self) -> u64 {
        self.file.size()
    }

    pub fn check_cancellation(&self) -> Result<(), TableError> {
        Ok(self.file.task().check_cancelled()?)
    }

    /// Notes that the values of the previous decoding step are no longer in memory.
    pub fn start_step(&self) {
        self.usage.step_bytes.store(0, Relaxed);
    }

    /// Reads a column chunk into memory and returns its pages.
    pub fn open_pages(&self, chunk: &ColumnChunkMetaData) -> Result<Box<dyn PageReader>, TableError> {
        let range = get_byte_range(chunk).unwrap_or_default();
        let reservation = Reservation::new(&self.usage, range.end - range.start)?;
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.at(range.start).read_exact(&mut bytes)?;
        // Described as uncompressed, the chunk yields its pages as they are stored.
        let stored_chunk = ColumnChunkMetaData::builder(chunk.column_descr_ptr())
            .set_total_compressed_size(chunk.compressed_size())
            .build()?;
        Ok(Box::new(BoundedPages {
            stored_pages: SerializedPageReader::new(Arc::new(reservation.attach(bytes)), &stored_chunk, 0, None)?,
            codec: chunk.compression_codec(),
            chunk_bytes: usize::try_from(chunk.uncompressed_size()).unwrap_or_default(),
            column: chunk.column_descr_ptr(),
            file_size: self.file.size(),
            usage: Arc::clone(&self.usage),
            dictionary: None,
            delta_lengths: None,
        }))
    }
}

fn get_decoded_value_bytes(physical_type: Type) -> u64 {
    match physical_type {
        Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => size_of::<ByteArray>() as u64,
        Type::INT96 => 12,
        Type::INT64 | Type::DOUBLE => 8,
        Type::BOOLEAN | Type::INT32 | Type::FLOAT => 4,
    }
}

struct BoundedPages {
    stored_pages: SerializedPageReader<Bytes>,
    codec: CompressionCodec,
    /// The inflated size of the whole chunk, according to the footer.
    chunk_bytes: usize,
    column: ColumnDescPtr,
    file_size: u64,
    usage: Arc<Usage>,
    /// The memory of the decoded dictionary.
    dictionary: Option<Reservation>,
    /// The memory of the decoded string lengths of the current page.
    delta_lengths: Option<Reservation>,
}

impl BoundedPages {
    fn read_page(&mut self) -> Result<Option<Page>, TableError> {
        // The library's column reader takes a data page without values for the end of the column.
        let is_empty = |page: &Page| page.is_data_page() && page.num_values() == 0;
        let Some(mut page) = self.stored_pages.find(|page| !page.as_ref().is_ok_and(is_empty)).transpose()? else {
            return Ok(None);
        };
        self.reserve_decoded_values(&page)?;
        match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => {}
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                *buf = self.inflate(buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)?;
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => *buf = self.inflate(buf, 0)?,
        }
        self.check_delta_lengths(&page)?;
        Ok(Some(page))
    }

    /// Accounts for the values that the library holds all at once: those of a dictionary, and those of lists.
    fn reserve_decoded_values(&mut self, page: &Page) -> Result<(), Limit> {
        let decoded_bytes = u64::from(page.num_values()) * get_decoded_value_bytes(self.column.physical_type());
        if page.is_dictionary_page() {
            self.dictionary = Some(Reservation::new(&self.usage, decoded_bytes)?);
        } else if self.column.max_rep_level() > 0 {
            self.add_step_bytes(decoded_bytes)?;
        }
        Ok(())
    }

    fn check_delta_lengths(&mut self, page: &Page) -> Result<(), TableError> {
        let run_count = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Ok(()),
        };
        let value_count = u64::from(page.num_values());
        let length_bytes = value_count * (run_count * size_of::<i32>()) as u64;
        self.delta_lengths = Some(Reservation::new(&self.usage, length_bytes)?);
        let sums = match self.skip_levels(page) {
            Some([]) => return Ok(()),
            values => values.and_then(|values| sum_delta_runs(values, run_count, value_count)),
        };
        match sums.as_deref() {
            None => Err(TableError::corrupt("a Parquet page has invalid string lengths")),
            // The library copies the prefix that each string shares with the previous one.
            Some(&[prefix_bytes, _]) => {
                self.add_step_bytes(prefix_bytes.min(MAX_MEMORY_BYTES))?;
                self.delta_lengths = None;
                self.delta_lengths = Some(Reservation::new(&self.usage, length_bytes + prefix_bytes)?);
                Ok(())
            }
            Some(_) => Ok(()),
        }
    }

    fn add_step_bytes(&self, byte_count: u64) -> Result<(), Limit> {
        let step_bytes = self.usage.step_bytes.fetch_add(byte_count, Relaxed) + byte_count;
        check_page_size(step_bytes as usize).map(drop)
    }

    /// Returns the encoded values of a data page, which follow its repetition and definition levels.
    fn skip_levels<'p>(&self, page: &'p Page) -> Option<&'p [u8]> {
        if let Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } = page {
            return buf.get(*def_levels_byte_len as usize + *rep_levels_byte_len as usize..);
        }
        let mut rest = &page.buffer()[..];
        for max_level in [self.column.max_rep_level(), self.column.max_def_level()] {
            if max_level > 0 {
                let (length, levels) = rest.split_first_chunk()?;
                rest = levels.get(u32::from_le_bytes(*length) as usize..)?;
            }
        }
        Some(rest)
    }

    /// Inflates a page whose first `level_bytes` are stored uncompressed.
    fn inflate(&self, page: &Bytes, level_bytes: usize) -> Result<Bytes, TableError> {
        if self.codec == CompressionCodec::UNCOMPRESSED || page.len() <= level_bytes {
            return Ok(page.clone());
        }
        let (levels, compressed) = page.split_at(level_bytes);
        let mut bytes = decompress_page(self.codec, compressed, self.chunk_bytes)?;
        bytes.splice(0..0, levels.iter().copied());
        let inflated_bytes = self.usage.inflated_bytes.fetch_add(bytes.len() as u64, Relaxed) + bytes.len() as u64;
        Limit::check_inflation(self.file_size, inflated_bytes)?;
        Ok(Reservation::new(&self.usage, bytes.len() as u64)?.attach(bytes))
    }
}

/// Inflates one page. `chunk_bytes` bounds its size for the codecs that do not store one.
fn decompress_page(codec: CompressionCodec, compressed: &[u8], chunk_bytes: usize) -> Result<Vec<u8>, TableError> {
    match codec {
        CompressionCodec::SNAPPY => {
            check_page_size(snap::raw::decompress_len(compressed).map_err(TableError::corrupt)?)?;
            snap::raw::Decoder::new().decompress_vec(compressed).map_err(TableError::corrupt)
        }
        CompressionCodec::ZSTD => match zstd::zstd_safe::get_frame_content_size(compressed) {
            Ok(Some(size)) => {
                zstd::bulk::decompress(compressed, check_page_size(size as usize)?).map_err(TableError::corrupt)
            }
            _ => inflate_stream(zstd::stream::read::Decoder::with_buffer(compressed)?),
        },
        CompressionCodec::GZIP => inflate_stream(flate2::bufread::MultiGzDecoder::new(compressed)),
        CompressionCodec::BROTLI => {
            inflate_stream(brotli_decompressor::Decompressor::new(compressed, compressed.len()))
        }
        CompressionCodec::LZ4_RAW => decompress_lz4_block(compressed, chunk_bytes),
        // Writers disagree on this deprecated codec: Java adds Hadoop's framing, and others write a bare block.
        CompressionCodec::LZ4 => {
            decompress_hadoop_lz4(compressed).map_or_else(|| decompress_lz4_block(compressed, chunk_bytes), Ok)
        }
        _ => Err(TableError::corrupt(format!("the Parquet codec {codec:?} is not supported"))),
    }
}

fn check_page_size(byte_count: usize) -> Result<usize, Limit> {
    if byte_count > MAX_PAGE_BYTES { Err(Limit::Memory) } else { Ok(byte_count) }
}

fn inflate_stream(decoder: impl Read) -> Result<Vec<u8>, TableError> {
    let mut bytes = Vec::new();
    decoder.take(MAX_PAGE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(TableError::corrupt)?;
    check_page_size(bytes.len())?;
    Ok(bytes)
}

fn decompress_lz4_block(compressed: &[u8], max_bytes: usize) -> Result<Vec<u8>, TableError> {
    let mut bytes = vec![0; max_bytes.min(compressed.len().saturating_mul(MAX_LZ4_RATIO)).min(MAX_PAGE_BYTES)];
    let byte_count = lz4_flex::block::decompress_into(compressed, &mut bytes).map_err(TableError::corrupt)?;
    bytes.truncate(byte_count);
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// Each block follows its inflated and compressed sizes, as big-endian 32-bit integers.
fn decompress_hadoop_lz4(mut compressed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !compressed.is_empty() {
        let (inflated_size, rest) = compressed.split_first_chunk()?;
        let (block_size, rest) = rest.split_first_chunk()?;
        let (block, rest) = rest.split_at_checked(u32::from_be_bytes(*block_size) as usize)?;
        let inflated_size = u32::from_be_bytes(*inflated_size) as usize;
        check_page_size(bytes.len() + inflated_size).ok()?;
        bytes.extend(decompress_lz4_block(block, inflated_size).ok().filter(|block| block.len() == inflated_size)?);
        compressed = rest;
    }
    Some(bytes)
}

impl Iterator for BoundedPages {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for BoundedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        self.read_page().map_err(|error| ParquetError::External(Box::new(error)))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        self.stored_pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.stored_pages.skip_next_page()
    }
}
