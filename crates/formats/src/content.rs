//! The contents of a file, with its compression or zip wrapper removed.

use std::io::{self, Cursor, Read};

use assurance_core::file_format::{Compression, FileType, Format};

use crate::archive::{Archive, ArchiveEntry};
use crate::decompress::{Codec, decompress};
use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::file_type::detect_file_type;
use crate::source::{Encoding, Reader, decode_text, get_utf8_offset};

/// Bytes read to detect the format of an uncompressed file.
const HEAD_BYTES: usize = 4 << 10;
/// Bytes read to detect the format inside a wrapper. Most compressed files fit, and are then inflated only once.
const WRAPPED_HEAD_BYTES: usize = 64 << 10;

/// UTF-8 text without a byte-order mark.
pub enum TextInput<'a> {
    /// The file itself, from the reader's position. Threads can read ranges of it in parallel.
    File(Reader<'a>),
    /// Text that is inflated, decoded or already in memory.
    Stream(Box<dyn Read + 'a>),
}

impl Read for TextInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(reader) => reader.read(buffer),
            Self::Stream(stream) => stream.read(buffer),
        }
    }
}

/// Opens any file as text: inflated, decoded to UTF-8 and without a byte-order mark.
///
/// # Errors
/// Fails if the first bytes cannot be read or inflated.
pub fn open_text<'a>(
    reader: Reader<'a>,
    file_name: &str,
    encoding: Option<Encoding>,
) -> Result<TextInput<'a>, TableError> {
    Content::open(reader, file_name, encoding)?.open_text()
}

/// What surrounds the contents.
pub(crate) enum Wrapper {
    Compression(Compression),
    /// The one data entry of a zip archive.
    Zip(ArchiveEntry),
}

pub(crate) struct Content<'a> {
    /// The format of the unwrapped bytes.
    pub format: Format,
    /// The format that the name of the file, or of the zip entry, declares.
    pub declared_format: Format,
    pub wrapper: Option<Wrapper>,
    /// The file as it is stored.
    pub file: Reader<'a>,
    /// Whether the head holds all of the contents.
    pub is_head_complete: bool,
    encoding: Option<Encoding>,
    head: Vec<u8>,
    /// The head as UTF-8, if it had to be decoded.
    decoded_head: Option<Vec<u8>>,
    /// The stream that the head was read from. Its first user continues it instead of inflating the head again.
    remainder: Option<Box<dyn Read + 'a>>,
}

impl<'a> Content<'a> {
    pub fn open(file: Reader<'a>, file_name: &str, encoding: Option<Encoding>) -> Result<Self, TableError> {
        let mut head = read_head(file.at(0), HEAD_BYTES.min(file.size() as usize))?;
        let mut is_head_complete = file.size() <= HEAD_BYTES as u64;
        let wrapper = find_wrapper(&file, file_name, &head)?;
        let mut remainder = None;
        if wrapper.is_some() {
            let mut stream = open_stream(&file, wrapper.as_ref())?;
            head = read_head(&mut stream, WRAPPED_HEAD_BYTES)?;
            is_head_complete = head.len() < WRAPPED_HEAD_BYTES;
            remainder = Some(stream);
        }
        let mut decoded_head = None;
        if get_utf8_offset(&head, encoding).is_none() && Format::from_magic(&head).is_none() {
            decode_text(&head[..], encoding).read_to_end(decoded_head.insert(Vec::new()))?;
        }
        let name = match &wrapper {
            Some(Wrapper::Zip(entry)) => &entry.name,
            _ => file_name,
        };
        let format = match detect_file_type(name, get_text(&head, decoded_head.as_deref())) {
            FileType { format, compression: None } => format,
            // Only one wrapper is removed, so that inflation ratios do not multiply.
            FileType { compression: Some(_), .. } => Format::Unknown,
        };
        let declared_format = FileType::from_file_name(name).format;
        Ok(Self { format, declared_format, wrapper, file, is_head_complete, encoding, head, decoded_head, remainder })
    }

    /// Returns the first bytes of the contents, decoded if they are text.
    pub fn get_head(&self) -> &[u8] {
        get_text(&self.head, self.decoded_head.as_deref())
    }

    /// Opens the unwrapped bytes from their start.
    pub fn open_bytes(&mut self) -> Result<Box<dyn Read + 'a>, TableError> {
        if self.is_head_complete {
            return Ok(Box::new(Cursor::new(self.head.clone())));
        }
        match self.remainder.take() {
            Some(remainder) => Ok(Box::new(Cursor::new(self.head.clone()).chain(remainder))),
            None => open_stream(&self.file, self.wrapper.as_ref()),
        }
    }

    /// Opens the contents as text from their start.
    pub fn open_text(&mut self) -> Result<TextInput<'a>, TableError> {
        if self.is_head_complete {
            return Ok(TextInput::Stream(Box::new(Cursor::new(self.get_head().to_vec()))));
        }
        match (get_utf8_offset(&self.head, self.encoding), &self.wrapper) {
            (Some(offset), None) => Ok(TextInput::File(self.file.at(offset as u64))),
            _ => Ok(TextInput::Stream(Box::new(decode_text(self.open_bytes()?, self.encoding)))),
        }
    }

    /// Opens the contents for a format that needs random access. Wrapped contents are inflated into memory.
    pub fn open_seekable(&mut self) -> Result<Reader<'a>, TableError> {
        const MAX_INFLATED_BYTES: u64 = MAX_MEMORY_BYTES / 2;
        if self.wrapper.is_none() && !self.is_head_complete {
            return Ok(self.file.at(0));
        }
        let mut bytes = Vec::new();
        let mut stream = self.open_bytes()?;
        stream.by_ref().take(MAX_INFLATED_BYTES).read_to_end(&mut bytes)?;
        if stream.read(&mut [0])? > 0 {
            return Err(Limit::Memory.into());
        }
        Ok(self.file.with_bytes(bytes))
    }
}

fn get_text<'h>(head: &'h [u8], decoded_head: Option<&'h [u8]>) -> &'h [u8] {
    decoded_head.unwrap_or_else(|| &head[get_utf8_offset(head, None).unwrap_or_default()..])
}

fn find_wrapper(file: &Reader, file_name: &str, head: &[u8]) -> Result<Option<Wrapper>, TableError> {
    if let Some(compression) = Compression::from_magic(head) {
        return Ok(Some(Wrapper::Compression(compression)));
    }
    if Format::from_magic(head) == Some(Format::Zip) && FileType::from_file_name(file_name).format == Format::Zip {
        return Ok(Archive::open(file.clone())?.find_data_entry()?.map(Wrapper::Zip));
    }
    Ok(None)
}

fn open_stream<'a>(file: &Reader<'a>, wrapper: Option<&Wrapper>) -> Result<Box<dyn Read + 'a>, TableError> {
    match wrapper {
        None => Ok(Box::new(file.at(0))),
        Some(Wrapper::Compression(compression)) => {
            decompress(file.at(0).take(file.size()), Codec::Framed(*compression))
        }
        Some(Wrapper::Zip(entry)) => entry.open(file),
    }
}

pub(crate) fn read_head(input: impl Read, max_bytes: usize) -> Result<Vec<u8>, TableError> {
    let mut head = Vec::with_capacity(max_bytes.min(HEAD_BYTES));
    input.take(max_bytes as u64).read_to_end(&mut head)?;
    Ok(head)
}
