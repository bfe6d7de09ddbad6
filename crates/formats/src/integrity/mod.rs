//! Checks that a file is whole and is the data that its name declares.

mod error_response;
mod html;

use std::io::{self, Read};

use assurance_core::file_format::{FileType, Format};
use memchr::memmem;
use quick_xml::events::Event;

pub use error_response::{ErrorResponse, detect_error_response};
pub use html::is_web_page;

use crate::archive::Archive;
use crate::content::{Content, Wrapper, read_head};
use crate::error::{Limit, TableError};
use crate::readers::batch::BATCH_BYTES;
use crate::readers::{json, parquet};
use crate::source::{Encoding, Reader, decode_text};
use crate::xml::{TRUNCATED_XML, XmlReader};

/// A file that starts with this many zeros was allocated and never written. Disk images start with 32 KiB of zeros.
const MIN_ZERO_FILL_BYTES: usize = 1 << 20;
/// Bytes at the end of a PDF that are searched for `%%EOF`.
const PDF_TAIL_BYTES: usize = 4 << 10;
/// Bytes at the end of a PNG that are searched for `IEND`. Some editors append their own data.
const PNG_TAIL_BYTES: usize = 64 << 10;
/// The total length of the names of open XML elements, which the parser holds in memory.
const MAX_OPEN_ELEMENT_BYTES: usize = 1 << 20;

/// How far [`validate_file`] could check a file that passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validation {
    /// Its structure or checksum was verified.
    Verified,
    /// Its format has no structure to verify. It is not blank and is no error response.
    Unchecked,
}

/// Checks the first bytes of a file against its name.
///
/// # Errors
/// [`TableError::Empty`], [`TableError::ErrorResponse`] or [`TableError::FormatMismatch`], or the error of inflating
/// those bytes.
pub fn check_signature(reader: &Reader, file_name: &str) -> Result<(), TableError> {
    let mut content = Content::open(reader.clone(), file_name, None)?;
    check_head(&mut content)?;
    check_declared_type(&content, file_name)
}

/// Validates a file of any format without reading it as a table.
///
/// JSON, XML, zip, tar and compressed streams are parsed to their end. Of a Parquet file the footer is parsed, and a
/// PDF or PNG must have its end marker.
///
/// # Errors
/// Those of [`check_signature`], [`TableError::Truncated`], [`TableError::Corrupt`] or a limit.
pub fn validate_file(reader: Reader, file_name: &str) -> Result<Validation, TableError> {
    let mut content = Content::open(reader, file_name, None)?;
    check_head(&mut content)?;
    check_declared_type(&content, file_name)?;
    match content.format {
        Format::Json | Format::JsonLines if !json::starts_with_comment(content.get_head()) => {
            let is_declared = matches!(content.declared_format, Format::Json | Format::JsonLines);
            match json::validate(content.open_text()?) {
                // Under another name, such as `.log`, lines of JSON may be mixed with other text.
                Err(TableError::Corrupt(_)) if !is_declared => return validate_wrapper(&mut content),
                result => result?,
            }
        }
        // Other text may start with a tag without being XML.
        Format::Xml if content.declared_format == Format::Xml || content.get_head().starts_with(b"<?xml") => {
            validate_xml(&mut content)?;
        }
        Format::Parquet => drop(parquet::read_metadata(&content.open_seekable()?)?),
        Format::Pdf => check_end_marker(&mut content, b"%%EOF", PDF_TAIL_BYTES)?,
        Format::Png => check_end_marker(&mut content, b"IEND", PNG_TAIL_BYTES)?,
        Format::Tar => validate_tar(content.open_bytes()?)?,
        _ if Format::from_magic(content.get_head()) == Some(Format::Zip) => {
            return validate_zip(content.open_seekable()?);
        }
        _ => return validate_wrapper(&mut content),
    }
    Ok(Validation::Verified)
}

/// Whether [`validate_file`] reads all of a file with this name, and not only its first and last bytes.
pub fn is_read_whole(file_name: &str) -> bool {
    use Format::{Json, JsonLines, Ods, OfficeDocument, Tar, Xlsb, Xlsx, Xml, Zip};
    let FileType { format, compression } = FileType::from_file_name(file_name);
    compression.is_some() || matches!(format, Json | JsonLines | Xml | Zip | Tar | Xlsx | Xlsb | Ods | OfficeDocument)
}

/// Rejects contents that are blank, zero-filled or an error response.
pub(crate) fn check_head(content: &mut Content) -> Result<(), TableError> {
    if is_blank(content)? {
        return Err(TableError::Empty);
    }
    match detect_error_response(content.get_head(), content.is_head_complete) {
        Some(ErrorResponse::WebPage) if is_expected_html(content)? => Ok(()),
        Some(response) => Err(TableError::ErrorResponse(response)),
        None => Ok(()),
    }
}

fn is_blank(content: &mut Content) -> Result<bool, TableError> {
    let head = content.get_head();
    if content.is_head_complete {
        return Ok(head.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) || json::is_empty_document(head));
    }
    let is_zero_filled = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
    Ok(is_zero_filled(head) && is_zero_filled(&read_head(content.open_bytes()?, MIN_ZERO_FILL_BYTES)?))
}

/// Whether a file that starts like a web page is what its name declares.
fn is_expected_html(content: &mut Content) -> Result<bool, TableError> {
    Ok(match content.declared_format {
        Format::Html | Format::Markup => !html::has_error_title(content.get_head()),
        Format::Xml => !html::is_html_without_namespace(content.get_head()),
        Format::Xls => html::is_table_export(&read_head(content.open_text()?, BATCH_BYTES)?),
        _ => false,
    })
}

fn check_declared_type(content: &Content, file_name: &str) -> Result<(), TableError> {
    let head = content.get_head();
    let magic_format = Format::from_magic(head);
    // `data.parquet.gzip` is the pandas convention for a Parquet file whose pages are compressed.
    if let Some(compression) = FileType::from_file_name(file_name).compression
        && !matches!(content.wrapper, Some(Wrapper::Compression(_)))
        && content.format != Format::Parquet
    {
        return Err(TableError::FormatMismatch { expected: compression.get_name() });
    }
    let is_match = match content.declared_format {
        Format::Pdf | Format::Parquet => content.format == content.declared_format,
        Format::Zip | Format::Ods => magic_format == Some(Format::Zip),
        // A password-protected Office file is an OLE compound file.
        Format::Xlsx | Format::Xlsb | Format::OfficeDocument => matches!(magic_format, Some(Format::Zip | Format::Xls)),
        Format::Json | Format::JsonLines => content.format == content.declared_format && json::can_start_document(head),
        Format::Xml => content.format == Format::Xml,
        // Images are often saved under the extension of another image format, and old tar files have no magic bytes.
        Format::Png | Format::Tar => magic_format.is_some() || content.format == Format::Unknown,
        _ => true,
    };
    if is_match { Ok(()) } else { Err(TableError::FormatMismatch { expected: content.declared_format.get_name() }) }
}

fn validate_wrapper(content: &mut Content) -> Result<Validation, TableError> {
    if content.wrapper.is_none() {
        return Ok(Validation::Unchecked);
    }
    io::copy(&mut content.open_bytes()?, &mut io::sink())?;
    Ok(Validation::Verified)
}

fn validate_xml(content: &mut Content) -> Result<(), TableError> {
    // Markup is ASCII in every declared encoding, and windows-1252 decodes any byte.
    let text = decode_text(content.open_bytes()?, Some(Encoding::WINDOWS_1252));
    let mut xml = XmlReader::new(text, content.file.size());
    let mut open_element_bytes = 0;
    let mut has_root = false;
    loop {
        match xml.read_event()? {
            Event::Start(tag) => {
                has_root = true;
                open_element_bytes += tag.name().as_ref().len() + 1;
            }
            Event::End(tag) => open_element_bytes = open_element_bytes.saturating_sub(tag.name().as_ref().len() + 1),
            Event::Eof if has_root && open_element_bytes == 0 => return Ok(()),
            Event::Eof => return Err(TRUNCATED_XML),
            _ => {}
        }
        if open_element_bytes > MAX_OPEN_ELEMENT_BYTES {
            return Err(Limit::Nesting.into());
        }
    }
}

fn validate_zip(file: Reader) -> Result<Validation, TableError> {
    let entries = Archive::open(file.clone())?.list_entries()?;
    if entries.iter().all(|entry| entry.size == 0) {
        return Err(TableError::Empty);
    }
    let mut validation = Validation::Verified;
    for entry in entries {
        if entry.is_supported() {
            io::copy(&mut entry.open(&file)?, &mut io::sink())?;
        } else {
            validation = Validation::Unchecked;
        }
    }
    Ok(validation)
}

fn validate_tar(bytes: impl Read) -> Result<(), TableError> {
    let truncated = TableError::Truncated { format: Format::Tar.get_name() };
    let convert_error = |error: io::Error| error.downcast().unwrap_or_else(TableError::corrupt);
    let mut archive = tar::Archive::new(bytes);
    let mut data_bytes = 0;
    // Raw entries are streamed. Otherwise the library reads long names and extended headers into memory.
    for entry in archive.entries().map_err(convert_error)?.raw(true) {
        let mut entry = entry.map_err(convert_error)?;
        let byte_count = io::copy(&mut entry, &mut io::sink())?;
        if byte_count < entry.size() {
            return Err(truncated);
        }
        if entry.header().entry_type().is_file() {
            data_bytes += byte_count;
        }
    }
    // An archive ends with two zero blocks, and the library has consumed only the first.
    match io::copy(&mut archive.into_inner(), &mut io::sink())? {
        0 => Err(truncated),
        _ if data_bytes == 0 => Err(TableError::Empty),
        _ => Ok(()),
    }
}

fn check_end_marker(content: &mut Content, marker: &[u8], tail_bytes: usize) -> Result<(), TableError> {
    let mut input = match content.wrapper {
        Some(_) => content.open_bytes()?,
        None => Box::new(content.file.at(content.file.size().saturating_sub(tail_bytes as u64))),
    };
    let mut tail = Vec::new();
    while input.by_ref().take(BATCH_BYTES as u64).read_to_end(&mut tail)? > 0 {
        tail.drain(..tail.len().saturating_sub(tail_bytes));
    }
    match memmem::rfind(&tail, marker) {
        Some(_) => Ok(()),
        None => Err(TableError::Truncated { format: content.format.get_name() }),
    }
}
