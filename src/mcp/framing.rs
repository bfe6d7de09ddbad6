//! Lines of input into JSON-RPC messages.
//!
//! rmcp's own reader sends nothing for a request that is too deep, too long or contains a lone surrogate, so
//! the client waits without end. Here every request with an `id` gets a response.

use std::io::{self, BufRead, Read};

use assurance_core::text::strip_byte_order_mark;
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::limits::MAX_REQUEST_BYTES;

/// JSON values in one line. A parsed value takes about 100 bytes however short its text is, so the limit
/// on bytes alone would allow gigabytes.
const MAX_REQUEST_VALUES: usize = 4_000_000;
/// Messages in one batch. Their responses are buffered until the last one is ready.
const MAX_BATCH_LENGTH: usize = 1_000;
/// Bytes of an oversized line that are searched for its `id`, which some clients put last.
const MAX_ID_SEARCH_BYTES: u64 = 8 * MAX_REQUEST_BYTES as u64;
const SIZE_ADVICE: &str = "Send less at a time, or name a file in place of a long list.";

/// One line of input.
pub struct Frame {
    /// Empty for a line that needs no response: not JSON, a malformed notification, or a response.
    pub messages: Vec<IncomingMessage>,
    /// Whether the line is an array, whose responses must be one array too. Revision 2025-03-26 requires batches.
    pub is_batch: bool,
    pub byte_count: usize,
}

pub enum IncomingMessage {
    Valid(ClientJsonRpcMessage),
    /// The error response to an invalid request.
    Rejected(ServerJsonRpcMessage),
}

#[derive(Debug, thiserror::Error)]
enum FramingError {
    #[error("The request is longer than {} MiB, which is the limit. {SIZE_ADVICE}", MAX_REQUEST_BYTES >> 20)]
    TooManyBytes,
    #[error("The request holds more than {MAX_REQUEST_VALUES} values, which is the limit. {SIZE_ADVICE}")]
    TooManyValues,
    #[error("A batch must have from 1 to {MAX_BATCH_LENGTH} messages.")]
    InvalidBatchLength,
    #[error("The request could not be read as JSON: {0}.")]
    InvalidJson(#[from] serde_json::Error),
    #[error(r#"A request needs "jsonrpc": "2.0", an "id", a "method" and, if any, an object of "params"."#)]
    InvalidEnvelope,
}

/// The fields that serde_json can read from JSON of any depth or size, without storing the rest.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

/// Reads the next line. Returns `None` at the end of input.
pub fn read_frame(input: &mut impl BufRead) -> Option<Frame> {
    let mut line = Vec::new();
    if input.take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line).ok()? == 0 {
        return None;
    }
    if line.len() > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
        let whole_line = line.as_slice().chain(RestOfLine(input).take(MAX_ID_SEARCH_BYTES));
        let envelope = serde_json::from_reader(io::BufReader::new(whole_line));
        input.skip_until(b'\n').ok()?;
        return Some(Frame::from_message(reject_message(envelope, &FramingError::TooManyBytes), 0));
    }
    Some(parse_line(strip_byte_order_mark(&line)))
}

impl Frame {
    fn from_message(message: Option<IncomingMessage>, byte_count: usize) -> Self {
        Self { messages: message.into_iter().collect(), is_batch: false, byte_count }
    }
}

fn parse_line(line: &[u8]) -> Frame {
    if exceeds_value_limit(line) {
        return Frame::from_message(reject_message(serde_json::from_slice(line), &FramingError::TooManyValues), 0);
    }
    let Ok(batch) = serde_json::from_slice::<Vec<&RawValue>>(line) else {
        return Frame::from_message(parse_message(line), line.len());
    };
    if !(1..=MAX_BATCH_LENGTH).contains(&batch.len()) {
        return Frame::from_message(Some(build_rejection(&FramingError::InvalidBatchLength, None)), 0);
    }
    let messages = batch.iter().filter_map(|message| parse_message(message.get().as_bytes())).collect();
    Frame { messages, is_batch: true, byte_count: line.len() }
}

/// Counts values by the commas and opening brackets outside strings.
fn exceeds_value_limit(json: &[u8]) -> bool {
    // An upper bound that is much faster to compute.
    if memchr::memchr3_iter(b',', b'[', b'{', json).nth(MAX_REQUEST_VALUES).is_none() {
        return false;
    }
    let (mut value_count, mut is_in_string) = (0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !is_in_string => value_count += 1,
            _ => {}
        }
    }
    value_count > MAX_REQUEST_VALUES
}

fn parse_message(json: &[u8]) -> Option<IncomingMessage> {
    match deserialize_message(json) {
        Ok(message) => Some(IncomingMessage::Valid(message)),
        Err(error) => reject_message(serde_json::from_slice(json), &error),
    }
}

fn deserialize_message(json: &[u8]) -> Result<ClientJsonRpcMessage, FramingError> {
    let mut message: Value = serde_json::from_slice(json)?;
    // rmcp copies a message for each variant that it tries, so the arguments bypass it.
    let arguments = message.pointer_mut("/params/arguments").and_then(Value::as_object_mut).map(std::mem::take);
    let has_id = message.get("id").is_some();
    match serde_json::from_value(message) {
        Ok(ClientJsonRpcMessage::Request(mut request)) => {
            if let ClientRequest::CallToolRequest(call) = &mut request.request {
                call.params.arguments = arguments;
            }
            Ok(ClientJsonRpcMessage::Request(request))
        }
        Ok(notification @ ClientJsonRpcMessage::Notification(_)) if !has_id => Ok(notification),
        _ => Err(FramingError::InvalidEnvelope),
    }
}

/// `None` unless the message may be a request: two peers that respond to each other's errors never stop.
fn reject_message(envelope: serde_json::Result<Envelope>, error: &FramingError) -> Option<IncomingMessage> {
    match envelope {
        Ok(Envelope { id: Some(id), result: None, error: None }) => Some(build_rejection(error, Some(id))),
        Err(envelope_error) if envelope_error.is_data() => Some(build_rejection(error, None)),
        _ => None,
    }
}

fn build_rejection(error: &FramingError, id: Option<RequestId>) -> IncomingMessage {
    IncomingMessage::Rejected(ServerJsonRpcMessage::error(ErrorData::invalid_request(error.to_string(), None), id))
}

/// Reads up to the next line break, and leaves that unread.
struct RestOfLine<'a, R>(&'a mut R);

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.0.fill_buf()?;
        let line_length = memchr::memchr(b'\n', available).unwrap_or(available.len());
        let byte_count = (&available[..line_length]).read(buffer)?;
        self.0.consume(byte_count);
        Ok(byte_count)
    }
}
