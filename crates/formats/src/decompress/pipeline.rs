//! Inflates on a second thread while the caller parses.
//!
//! A [`Reader`] borrows its source, so it cannot move to a thread that outlives a call. The caller's thread reads the
//! compressed chunks, which is cheap, and sends them to the worker. The worker exits when the pipeline is dropped.

use std::io::{self, BufReader, Cursor, Read, Take};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use super::{Codec, Decompressor};
use crate::error::TableError;
use crate::source::Reader;

const CHUNK_BYTES: usize = 256 << 10;
/// Compressed chunks that are sent before the worker asks for them.
const PREFETCHED_CHUNKS: usize = 3;
/// Messages that the worker may queue before it blocks. This bounds the memory of inflated chunks.
const MAX_QUEUED_MESSAGES: usize = 8;

enum Message {
    /// The worker took a compressed chunk, and the caller should send another.
    InputTaken,
    /// Inflated bytes. An empty chunk ends the stream.
    Output(Vec<u8>),
    Failed(io::Error),
}

pub(super) struct Pipeline<'a> {
    input: Take<Reader<'a>>,
    compressed_chunks: Sender<Vec<u8>>,
    messages: Receiver<Message>,
    output: Cursor<Vec<u8>>,
    is_finished: bool,
}

impl<'a> Pipeline<'a> {
    pub fn start(input: Take<Reader<'a>>, codec: Codec) -> io::Result<Self> {
        let (compressed_chunks, chunk_receiver) = channel();
        let (message_sender, messages) = sync_channel(MAX_QUEUED_MESSAGES);
        std::thread::Builder::new().name("decompress".into()).spawn(move || {
            if let Err(error) = run_worker(chunk_receiver, &message_sender, codec) {
                // Sending fails only if the pipeline was dropped, and then no one needs the error.
                let _ = message_sender.send(Message::Failed(error));
            }
        })?;
        let mut pipeline = Self { input, compressed_chunks, messages, output: Cursor::default(), is_finished: false };
        for _ in 0..PREFETCHED_CHUNKS {
            pipeline.send_chunk()?;
        }
        Ok(pipeline)
    }

    fn send_chunk(&mut self) -> io::Result<()> {
        let chunk = read_chunk(&mut self.input)?;
        // Sending fails only if the worker has exited, and then its last message says why.
        let _ = self.compressed_chunks.send(chunk);
        Ok(())
    }
}

impl Read for Pipeline<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let byte_count = self.output.read(buffer)?;
            if byte_count > 0 || buffer.is_empty() || self.is_finished {
                return Ok(byte_count);
            }
            match self.messages.recv().map_err(|_| TableError::corrupt("the decoder stopped before the end"))? {
                Message::InputTaken => self.send_chunk()?,
                Message::Output(chunk) => {
                    self.is_finished = chunk.is_empty();
                    self.output = Cursor::new(chunk);
                }
                Message::Failed(error) => return Err(error),
            }
        }
    }
}

fn run_worker(chunks: Receiver<Vec<u8>>, messages: &SyncSender<Message>, codec: Codec) -> io::Result<()> {
    let input = WorkerInput { chunks, messages, chunk: Cursor::default() };
    let mut decompressor = Decompressor::new(BufReader::with_capacity(CHUNK_BYTES, input), codec)?;
    loop {
        let chunk = read_chunk(&mut decompressor)?;
        let is_last = chunk.is_empty();
        if messages.send(Message::Output(chunk)).is_err() || is_last {
            return Ok(());
        }
    }
}

fn read_chunk(input: impl Read) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    input.take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
    Ok(chunk)
}

/// The compressed bytes as the worker receives them. An empty chunk is the end of the input.
struct WorkerInput<'a> {
    chunks: Receiver<Vec<u8>>,
    messages: &'a SyncSender<Message>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for WorkerInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(self.chunks.recv().map_err(|_| io::ErrorKind::BrokenPipe)?);
            self.messages.send(Message::InputTaken).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        self.chunk.read(buffer)
    }
}
