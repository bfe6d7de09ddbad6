//! Bytes without a path, which is all that this crate is given, and their decoding to text.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use assurance_core::task::TaskState;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Bytes that several threads can read at once.
pub trait Source: Sync {
    fn size(&self) -> u64;
    /// Like [`Read::read`], at `offset`, and never past [`Source::size`].
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl Source for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut rest = &self[offset.min(self.size()) as usize..];
        rest.read(buffer)
    }
}

/// A position in a [`Source`]. Its reads count as the task's progress, and fail once the task is cancelled.
#[derive(Clone)]
pub struct Reader<'a> {
    storage: Storage<'a>,
    position: u64,
    task: &'a TaskState,
}

#[derive(Clone)]
enum Storage<'a> {
    Borrowed(&'a dyn Source),
    /// Bytes that were already read from a source, and so are not progress.
    Owned(Arc<Vec<u8>>),
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn Source, task: &'a TaskState) -> Self {
        Self { storage: Storage::Borrowed(source), position: 0, task }
    }

    pub fn size(&self) -> u64 {
        match &self.storage {
            Storage::Borrowed(source) => source.size(),
            Storage::Owned(bytes) => bytes.len() as u64,
        }
    }

    pub fn task(&self) -> &'a TaskState {
        self.task
    }

    /// Returns an independent reader of the same bytes, at `position`.
    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    /// Returns a reader of `bytes` for the same task.
    pub(crate) fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { storage: Storage::Owned(Arc::new(bytes)), position: 0, task: self.task }
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.task.check_cancelled().map_err(io::Error::other)?;
        let byte_count = match &self.storage {
            Storage::Borrowed(source) => {
                source.read_at(buffer, self.position).inspect(|&byte_count| self.task.add_bytes(byte_count))?
            }
            Storage::Owned(bytes) => bytes.as_slice().read_at(buffer, self.position)?,
        };
        self.position += byte_count as u64;
        Ok(byte_count)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A text encoding of the WHATWG Encoding Standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub(crate) const WINDOWS_1252: Self = Self(encoding_rs::WINDOWS_1252);

    /// Returns the encoding with this WHATWG label, such as `latin1` or `shift_jis`.
    pub fn from_label(label: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self)
    }

    /// Returns the canonical name, which is also a label.
    pub fn get_name(self) -> &'static str {
        self.0.name()
    }

    fn is_utf8(self) -> bool {
        self.0 == encoding_rs::UTF_8
    }
}

/// Decodes `bytes` to UTF-8 and removes a byte-order mark. The mark takes precedence over `encoding`.
///
/// With neither, or with UTF-8, the bytes pass unchanged: replacing invalid ones could make two keys equal.
pub fn decode_text(bytes: impl Read, encoding: Option<Encoding>) -> impl Read {
    let encoding = encoding.filter(|encoding| !encoding.is_utf8()).map(|encoding| encoding.0);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(bytes)
}

/// If text that starts with `head` needs no decoding, returns the length of its byte-order mark.
pub(crate) fn get_utf8_offset(head: &[u8], encoding: Option<Encoding>) -> Option<usize> {
    match encoding_rs::Encoding::for_bom(head) {
        Some((marked_encoding, mark_bytes)) => Encoding(marked_encoding).is_utf8().then_some(mark_bytes),
        None => encoding.is_none_or(Encoding::is_utf8).then_some(0),
    }
}
