//! Detects the type of a file from its first bytes. The file name decides only what the bytes leave open.

use assurance_core::file_format::{Compression, FileType, Format};

use crate::integrity::is_web_page;
use crate::readers::{json, log_lines};

/// Leading bytes that are sampled to tell binary data from text.
const BINARY_SAMPLE_BYTES: usize = 1024;

/// Returns the type of the file named `file_name` that starts with `head`.
///
/// Text in `head` must be decoded and have no byte-order mark. For a compressed file, the format is the one that the
/// name declares. Binary data in no known format is [`Format::Unknown`].
///
/// ```
/// use assurance_core::file_format::Format;
/// use assurance_formats::detect_file_type;
///
/// assert_eq!(detect_file_type("export.csv", br#"[{"id": 1}]"#).format, Format::Json);
/// ```
pub fn detect_file_type(file_name: &str, head: &[u8]) -> FileType {
    let declared_format = FileType::from_file_name(file_name).format;
    if let Some(compression) = Compression::from_magic(head) {
        return FileType { format: declared_format, compression: Some(compression) };
    }
    let format = match (Format::from_magic(head), declared_format) {
        (Some(Format::Zip), Format::Zip | Format::Ods | Format::Xlsb | Format::OfficeDocument) => declared_format,
        // Workbooks are often saved under another extension, such as `.xls` or `.csv`.
        (Some(Format::Zip), _) => Format::Xlsx,
        (Some(Format::Xls), Format::OfficeDocument | Format::Markup) => Format::OfficeDocument,
        (Some(format), _) => format,
        (None, Format::Pdf) if has_pdf_header(head) => Format::Pdf,
        (None, _) => detect_text_format(declared_format, head.trim_ascii_start()),
    };
    FileType { format, compression: None }
}

/// PDF readers accept up to 1,024 bytes before the header.
fn has_pdf_header(head: &[u8]) -> bool {
    const MAX_PDF_HEADER_OFFSET: usize = 1024;
    memchr::memmem::find(head, b"%PDF-").is_some_and(|offset| offset <= MAX_PDF_HEADER_OFFSET)
}

fn detect_text_format(declared_format: Format, text: &[u8]) -> Format {
    if is_binary(&text[..text.len().min(BINARY_SAMPLE_BYTES)]) {
        return Format::Unknown;
    }
    match declared_format {
        Format::Html | Format::Markup => declared_format,
        Format::Xml if text.starts_with(b"<") => Format::Xml,
        _ if is_web_page(text) => Format::Html,
        Format::SourceText => Format::SourceText,
        _ if is_xml(text) => Format::Xml,
        Format::Json | Format::JsonLines => declared_format,
        Format::Log if json::is_json_prefix(text) => Format::JsonLines,
        Format::Log if log_lines::is_delimited_text(text) => Format::Text,
        Format::Log => Format::Log,
        _ if json::is_json_prefix(text) || text.starts_with(b"{\"") || text.starts_with(b"[{\"") => Format::Json,
        Format::Xml => Format::SourceText,
        Format::Delimited => Format::Delimited,
        _ if log_lines::is_log_text(text) => Format::Log,
        _ => Format::Text,
    }
}

/// Some exports pad their cells with NUL bytes. Binary data has one in its first line, or other control bytes too.
fn is_binary(sample: &[u8]) -> bool {
    let Some(nul_index) = memchr::memchr(0, sample) else { return false };
    let is_in_first_line = memchr::memchr2(b'\n', b'\r', &sample[..nul_index]).is_none();
    is_in_first_line || sample.iter().any(|byte| matches!(byte, 0x01..=0x08 | 0x0e..=0x19))
}

/// A closing tag is required because some exports name their columns `<TICKER>,<CLOSE>`.
fn is_xml(text: &[u8]) -> bool {
    text.starts_with(b"<?xml") || text.starts_with(b"<") && memchr::memmem::find(text, b"</").is_some()
}
