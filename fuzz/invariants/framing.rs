//! Each line of input is one frame, and each request in it is either accepted or rejected with its id.

use assurance::mcp::framing::{Frame, IncomingMessage, read_frame};
use serde_json::Value;

pub fn check(input: &[u8]) {
    let mut remaining = input;
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        let frame = read_frame(&mut remaining).expect("each line is a frame");
        assert!(frame.is_batch || frame.messages.len() <= 1);
        if let Some(id) = get_request_id(line) {
            assert_eq!(list_ids(&frame), [id], "{}", line.escape_ascii());
        }
    }
    assert!(read_frame(&mut remaining).is_none());
}

/// The id for which a client would wait, if `line` is one request.
fn get_request_id(line: &[u8]) -> Option<Value> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Request {
        id: Value,
        #[serde(rename = "method")]
        _method: Value,
        #[serde(rename = "jsonrpc")]
        _version: Option<Value>,
        #[serde(rename = "params")]
        _parameters: Option<Value>,
    }
    let request: Request = serde_json::from_slice(line).ok()?;
    let is_valid_id = request.id.is_string() || request.id.as_u64().is_some_and(|id| i64::try_from(id).is_ok());
    (is_valid_id && line.starts_with(b"{")).then_some(request.id)
}

fn list_ids(frame: &Frame) -> Vec<Value> {
    let messages = frame.messages.iter().map(|message| match message {
        IncomingMessage::Valid(message) => serde_json::to_value(message),
        IncomingMessage::Rejected(response) => serde_json::to_value(response),
    });
    messages.map(|message| message.expect("messages serialize")["id"].take()).collect()
}
