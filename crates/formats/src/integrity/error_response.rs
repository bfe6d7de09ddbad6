//! Recognizes what a failed download saves in place of the data.

use std::ops::RangeInclusive;

use jiter::JsonValue;
use memchr::memmem;

use super::html::{get_root_name, is_web_page};

/// A JSON or plain-text body larger than this is data.
const MAX_BODY_BYTES: usize = 4 << 10;
/// A plain-text body with more lines than this is data.
const MAX_TEXT_LINES: usize = 3;
const HTTP_ERROR_CODES: RangeInclusive<i64> = 400..=599;
/// Root elements of the error documents of S3, Azure, Google Cloud Storage and OGC services.
const XML_ERROR_ROOTS: [&str; 5] = ["Error", "ErrorResponse", "ExceptionReport", "ServiceExceptionReport", "Fault"];

// The lists below are in the form that `normalize` returns.

/// HTTP reason phrases, and the messages of storage services and gateways.
#[rustfmt::skip]
const ERROR_PHRASES: [&str; 32] = [
    "badrequest", "unauthorized", "forbidden", "notfound", "methodnotallowed", "requesttimeout", "toomanyrequests",
    "internalservererror", "internalerror", "servererror", "badgateway", "serviceunavailable", "gatewaytimeout",
    "servicetemporarilyunavailable", "accessdenied", "permissiondenied", "nosuchkey", "nosuchbucket", "pagenotfound",
    "filenotfound", "ratelimitexceeded", "ratelimited", "quotaexceeded", "invalidapikey", "invalidtoken", "expiredtoken",
    "tokenexpired", "sessionexpired", "authenticationrequired", "authenticationfailed", "notauthenticated",
    "nohealthyupstream",
];
/// Starts of error messages that continue with details.
#[rustfmt::skip]
const ERROR_PREFIXES: [&str; 7] = [
    "upstreamconnecterror", "anerroroccurred", "requesthasexpired", "apiratelimitexceeded", "youhaveexceeded",
    "missingauthenticationtoken", "badcredentials",
];
/// Words that may precede a status code or a reason phrase.
const STATUS_LINE_PREFIXES: [&str; 5] = ["http", "error", "status", "code", "fatal"];
/// JSON keys whose value describes an error.
#[rustfmt::skip]
const ERROR_KEYS: [&str; 8] = [
    "error", "errors", "errormessage", "errormsg", "errordescription", "errorcode", "exception", "fault",
];
const STATUS_KEYS: [&str; 7] = ["status", "statuscode", "code", "cod", "result", "success", "ok"];
const MESSAGE_KEYS: [&str; 8] = ["message", "msg", "detail", "title", "reason", "description", "note", "information"];
/// JSON keys that an error response may have besides the ones above.
#[rustfmt::skip]
const ENVELOPE_KEYS: [&str; 12] = [
    "type", "errortype", "timestamp", "path", "instance", "details", "requestid", "traceid", "documentationurl",
    "stacktrace", "retryafter", "jsonrpc",
];

/// The kind of body that a server sent in place of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorResponse {
    #[error("is a web page, such as a sign-in or error page")]
    WebPage,
    #[error("is an XML error response, not the data")]
    Xml,
    #[error("is a JSON error response, not the data")]
    Json,
    #[error("is a plain-text error response, not the data")]
    PlainText,
    #[error("is a Git LFS pointer, not the data: run `git lfs pull`")]
    LfsPointer,
}

/// Returns the kind of error response that starts with `head`. `is_whole_file` says that nothing follows `head`.
///
/// ```
/// use assurance_formats::integrity::{ErrorResponse, detect_error_response};
///
/// assert_eq!(detect_error_response(b"404: Not Found", true), Some(ErrorResponse::PlainText));
/// assert_eq!(detect_error_response(br#"{"error": null, "rate": 1.08}"#, true), None);
/// ```
pub fn detect_error_response(head: &[u8], is_whole_file: bool) -> Option<ErrorResponse> {
    let text = head.trim_ascii();
    if is_web_page(text) {
        return Some(ErrorResponse::WebPage);
    }
    if is_xml_error(text) {
        return Some(ErrorResponse::Xml);
    }
    if !is_whole_file || text.len() > MAX_BODY_BYTES {
        return None;
    }
    if text.starts_with(b"version ") && memmem::find(text, b"\noid sha256:").is_some() {
        return Some(ErrorResponse::LfsPointer);
    }
    if text.starts_with(b"{") {
        return is_json_error(text).then_some(ErrorResponse::Json);
    }
    is_plain_text_error(text).then_some(ErrorResponse::PlainText)
}

fn is_xml_error(text: &[u8]) -> bool {
    let Some(root_name) = get_root_name(text) else { return false };
    if root_name == b"Envelope" {
        return memmem::find(text, b":Fault>").is_some();
    }
    // The closing tag tells XML from a log line that starts with `<error>`.
    XML_ERROR_ROOTS.iter().any(|name| root_name.eq_ignore_ascii_case(name.as_bytes()))
        && memmem::find(text, b"</").is_some()
}

fn is_plain_text_error(text: &[u8]) -> bool {
    if memchr::memchr_iter(b'\n', text).nth(MAX_TEXT_LINES - 1).is_some() {
        return false;
    }
    let Ok(text) = str::from_utf8(text) else { return false };
    let first_line = text.lines().next().unwrap_or_default();
    // In `404,Not Found` or `error,code`, a delimiter shows that the line is a row.
    !first_line.contains([',', ';', '\t', '|']) && is_error_line(first_line)
}

/// Matches `Forbidden`, `404: Not Found`, `HTTP/1.1 502 Bad Gateway`, `Error 429` and `error code: 1020`.
pub(super) fn is_error_line(line: &str) -> bool {
    let normalized = normalize(line);
    if ERROR_PREFIXES.iter().any(|prefix| normalized.starts_with(prefix)) {
        return true;
    }
    let mut rest = normalized.as_str();
    while let Some(stripped) = STATUS_LINE_PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix)) {
        rest = stripped;
    }
    let phrase = rest.trim_start_matches(|character: char| character.is_ascii_digit());
    let has_status_code = rest.len() - phrase.len() >= 3;
    let has_error_label = normalized.starts_with("error") || normalized.starts_with("httperror");
    if has_status_code && has_error_label && phrase.is_empty() {
        return true;
    }
    let allows_details = has_status_code || has_error_label;
    ERROR_PHRASES
        .iter()
        .any(|known| phrase == *known || phrase.starts_with(known) && (allows_details || has_colon_after(line, known)))
}

/// Matches `AccessDenied: the token has expired`.
fn has_colon_after(line: &str, phrase: &str) -> bool {
    line.split_once(':').is_some_and(|(label, _)| normalize(label) == phrase)
}

/// An object is an error response if one field reports an error and the others hold no data.
fn is_json_error(text: &[u8]) -> bool {
    let Ok(JsonValue::Object(fields)) = JsonValue::parse(text, true) else { return false };
    let mut has_error = false;
    for (key, value) in fields.iter() {
        let key = normalize(key);
        if ERROR_KEYS.contains(&key.as_str()) {
            has_error |= is_error_description(value);
        } else if STATUS_KEYS.contains(&key.as_str()) && is_error_status(value) {
            has_error = true;
        } else if MESSAGE_KEYS.contains(&key.as_str()) {
            has_error |= matches!(value, JsonValue::Str(message) if is_error_line(message));
        } else if !is_envelope_field(&key, value) {
            return false;
        }
    }
    has_error
}

fn is_envelope_field(key: &str, value: &JsonValue) -> bool {
    match value {
        JsonValue::Null => true,
        JsonValue::Array(items) if items.is_empty() => true,
        JsonValue::Object(fields) if fields.is_empty() => true,
        JsonValue::Array(_) | JsonValue::Object(_) => key != "result" && ENVELOPE_KEYS.contains(&key),
        _ => ENVELOPE_KEYS.contains(&key) || STATUS_KEYS.contains(&key),
    }
}

fn is_error_description(value: &JsonValue) -> bool {
    match value {
        JsonValue::Bool(is_error) => *is_error,
        JsonValue::Int(code) => HTTP_ERROR_CODES.contains(code),
        JsonValue::Str(text) => {
            !matches!(normalize(text).as_str(), "" | "0" | "ok" | "none" | "null" | "false" | "success")
        }
        JsonValue::Array(items) => items.iter().any(is_error_description),
        JsonValue::Object(fields) => fields.iter().any(|(_, value)| is_error_description(value)),
        _ => false,
    }
}

fn is_error_status(value: &JsonValue) -> bool {
    match value {
        JsonValue::Bool(is_success) => !is_success,
        JsonValue::Int(code) => HTTP_ERROR_CODES.contains(code),
        JsonValue::Str(text) => {
            matches!(normalize(text).as_str(), "error" | "fail" | "failed" | "failure")
                || text.parse().is_ok_and(|code| HTTP_ERROR_CODES.contains(&code))
                || is_error_line(text)
        }
        JsonValue::Object(fields) => fields
            .iter()
            .any(|(key, value)| ERROR_KEYS.contains(&normalize(key).as_str()) && is_error_description(value)),
        _ => false,
    }
}

/// Keeps only letters and digits, in lower case, so that `Access Denied.` equals `access_denied`.
fn normalize(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
