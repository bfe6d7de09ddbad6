//! Streaming decompression under one inflation limit.

mod pipeline;

use std::io::{self, BufRead, BufReader, Read, Take};

use assurance_core::file_format::Compression;

use crate::error::{Limit, TableError};
use crate::source::Reader;

/// The base-2 logarithm of the largest history window that a zstd or xz stream may require: 128 MiB.
const MAX_WINDOW_LOG: u32 = 27;
/// The memory that an xz decoder needs besides its window.
const XZ_OVERHEAD_BYTES: u64 = 1 << 20;
/// Compressed input of at least this size is inflated on its own thread.
const MIN_PIPELINE_BYTES: u64 = 256 << 10;
const INPUT_BUFFER_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub(crate) enum Codec {
    /// One or more concatenated members, with optional zero padding after each.
    Framed(Compression),
    /// A raw deflate stream, as in a zip entry.
    Deflate,
}

/// Returns the inflated bytes of `input`. Every read error converts to a typed [`TableError`].
pub(crate) fn decompress<'a>(input: Take<Reader<'a>>, codec: Codec) -> Result<Box<dyn Read + 'a>, TableError> {
    if input.limit() >= MIN_PIPELINE_BYTES {
        return Ok(Box::new(pipeline::Pipeline::start(input, codec)?));
    }
    let capacity = input.limit().clamp(1, INPUT_BUFFER_BYTES) as usize;
    Ok(Box::new(Decompressor::new(BufReader::with_capacity(capacity, input), codec)?))
}

/// Inflates member after member, and enforces the inflation limit.
pub(crate) struct Decompressor<R: BufRead> {
    codec: Codec,
    /// `None` after the last member.
    decoder: Option<MemberDecoder<CountingInput<R>>>,
    inflated_bytes: u64,
}

impl<R: BufRead> Decompressor<R> {
    pub fn new(input: R, codec: Codec) -> io::Result<Self> {
        let input = CountingInput { input, consumed_bytes: 0, has_reached_end: false };
        Ok(Self { codec, decoder: Some(MemberDecoder::new(input, codec)?), inflated_bytes: 0 })
    }

    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let byte_count = decoder.read(buffer)?;
            if byte_count > 0 {
                self.inflated_bytes += byte_count as u64;
                Limit::check_inflation(decoder.get_input().consumed_bytes, self.inflated_bytes)
                    .map_err(TableError::from)?;
                return Ok(byte_count);
            }
            self.start_next_member()?;
        }
        Ok(0)
    }

    fn start_next_member(&mut self) -> io::Result<()> {
        let Some(mut input) = self.decoder.take().map(MemberDecoder::into_input) else { return Ok(()) };
        match self.codec {
            Codec::Deflate => return Ok(()),
            // The lz4 decoder reports no error if its input ends between two blocks.
            Codec::Framed(Compression::Lz4) if input.has_reached_end => return Err(io::ErrorKind::UnexpectedEof.into()),
            Codec::Framed(_) => {}
        }
        if skip_zero_padding(&mut input)? {
            self.decoder = Some(MemberDecoder::new(input, self.codec)?);
        }
        Ok(())
    }

    fn convert_error(&self, error: io::Error) -> TableError {
        let format = match self.codec {
            Codec::Framed(compression) => compression.get_name(),
            Codec::Deflate => "deflate",
        };
        let error = match error.downcast::<TableError>() {
            Ok(error) => return error,
            Err(error) => error,
        };
        if error.get_ref().and_then(|cause| cause.downcast_ref()) == Some(&liblzma::stream::Error::MemLimit) {
            return Limit::Memory.into();
        }
        let has_reached_end = self.decoder.as_ref().is_some_and(|decoder| decoder.get_input().has_reached_end);
        match error.kind() {
            io::ErrorKind::UnexpectedEof => TableError::Truncated { format },
            _ if has_reached_end => TableError::Truncated { format },
            _ => TableError::corrupt(format!("{format}: {error}")),
        }
    }
}

impl<R: BufRead> Read for Decompressor<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.read_members(buffer).map_err(|error| self.convert_error(error).into())
    }
}

/// Skips the zeros that tape and block devices append. Returns whether another member follows.
fn skip_zero_padding(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = input.fill_buf()?;
        let zero_count = buffer.iter().take_while(|&&byte| byte == 0).count();
        if zero_count == 0 {
            return Ok(!buffer.is_empty());
        }
        input.consume(zero_count);
    }
}

/// Decodes one member, and consumes no input past its end.
enum MemberDecoder<R: BufRead> {
    Deflate(flate2::bufread::DeflateDecoder<R>),
    Gzip(flate2::bufread::GzDecoder<R>),
    Zstd(zstd::stream::read::Decoder<'static, R>),
    Xz(liblzma::bufread::XzDecoder<R>),
    Bzip2(bzip2::bufread::BzDecoder<R>),
    Lz4(lz4_flex::frame::FrameDecoder<R>),
}

impl<R: BufRead> MemberDecoder<R> {
    fn new(input: R, codec: Codec) -> io::Result<Self> {
        Ok(match codec {
            Codec::Deflate => Self::Deflate(flate2::bufread::DeflateDecoder::new(input)),
            Codec::Framed(Compression::Gzip) => Self::Gzip(flate2::bufread::GzDecoder::new(input)),
            Codec::Framed(Compression::Zstd) => {
                let mut decoder = zstd::stream::read::Decoder::with_buffer(input)?.single_frame();
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Self::Zstd(decoder)
            }
            Codec::Framed(Compression::Xz) => {
                let stream = liblzma::stream::Stream::new_stream_decoder((1 << MAX_WINDOW_LOG) + XZ_OVERHEAD_BYTES, 0)?;
                Self::Xz(liblzma::bufread::XzDecoder::new_stream(input, stream))
            }
            Codec::Framed(Compression::Bzip2) => Self::Bzip2(bzip2::bufread::BzDecoder::new(input)),
            Codec::Framed(Compression::Lz4) => Self::Lz4(lz4_flex::frame::FrameDecoder::new(input)),
        })
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Deflate(decoder) => decoder.read(buffer),
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zstd(decoder) => decoder.read(buffer),
            Self::Xz(decoder) => decoder.read(buffer),
            Self::Bzip2(decoder) => decoder.read(buffer),
            Self::Lz4(decoder) => decoder.read(buffer),
        }
    }

    fn get_input(&self) -> &R {
        match self {
            Self::Deflate(decoder) => decoder.get_ref(),
            Self::Gzip(decoder) => decoder.get_ref(),
            Self::Zstd(decoder) => decoder.get_ref(),
            Self::Xz(decoder) => decoder.get_ref(),
            Self::Bzip2(decoder) => decoder.get_ref(),
            Self::Lz4(decoder) => decoder.get_ref(),
        }
    }

    fn into_input(self) -> R {
        match self {
            Self::Deflate(decoder) => decoder.into_inner(),
            Self::Gzip(decoder) => decoder.into_inner(),
            Self::Zstd(decoder) => decoder.into_inner(),
            Self::Xz(decoder) => decoder.into_inner(),
            Self::Bzip2(decoder) => decoder.into_inner(),
            Self::Lz4(decoder) => decoder.into_inner(),
        }
    }
}

/// Counts compressed bytes, and types read errors so that they are not mistaken for corrupt data.
struct CountingInput<R> {
    input: R,
    consumed_bytes: u64,
    /// Whether the decoder has asked for bytes past the end of the input.
    has_reached_end: bool,
}

impl<R: BufRead> BufRead for CountingInput<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let buffer = self.input.fill_buf().map_err(TableError::from)?;
        self.has_reached_end = buffer.is_empty();
        Ok(buffer)
    }

    fn consume(&mut self, byte_count: usize) {
        self.consumed_bytes += byte_count as u64;
        self.input.consume(byte_count);
    }
}

impl<R: BufRead> Read for CountingInput<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.fill_buf()?.read(buffer)?;
        self.consume(byte_count);
        Ok(byte_count)
    }
}
