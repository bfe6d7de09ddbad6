//! A streaming XML parser with bounded memory, for workbooks and for integrity checks.

use std::io::{BufRead, BufReader, Read, Take};

use quick_xml::XmlVersion;
use quick_xml::errors::SyntaxError;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::readers::batch::BATCH_BYTES;

/// The size of one tag or text node, which the parser holds in memory. A base64 attachment is one node.
const MAX_EVENT_BYTES: u64 = MAX_MEMORY_BYTES / 4;

pub(crate) const TRUNCATED_XML: TableError = TableError::Truncated { format: "XML" };

pub(crate) struct XmlReader<'a> {
    parser: quick_xml::Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
}

impl<'a> XmlReader<'a> {
    /// `text` is UTF-8, and `size_hint` is about its size. An empty element gives a start and an end event.
    pub fn new(text: impl Read + 'a, size_hint: u64) -> Self {
        let text: Box<dyn Read> = Box::new(text);
        let capacity = size_hint.clamp(64, BATCH_BYTES as u64) as usize;
        let mut parser = quick_xml::Reader::from_reader(BufReader::with_capacity(capacity, text).take(MAX_EVENT_BYTES));
        parser.config_mut().expand_empty_elements = true;
        // Many feeds and reports leave `&` unescaped, which is no sign of damage.
        parser.config_mut().allow_dangling_amp = true;
        Self { parser, buffer: Vec::new() }
    }

    /// Stops pairing end tags with start tags, since [`XmlReader::consume_raw`] may take only one tag of a pair.
    pub fn allow_unmatched_tags(mut self) -> Self {
        let config = self.parser.config_mut();
        config.check_end_names = false;
        config.allow_unmatched_ends = true;
        self
    }

    pub fn read_event(&mut self) -> Result<Event<'_>, TableError> {
        self.buffer.clear();
        self.parser.get_mut().set_limit(MAX_EVENT_BYTES);
        let result = self.parser.read_event_into(&mut self.buffer);
        if self.parser.get_ref().limit() == 0 {
            return Err(Limit::Memory.into());
        }
        result.map_err(convert_error)
    }

    /// Passes the buffered bytes after the last event to `parse`, and skips as many as it returns.
    pub fn consume_raw(&mut self, parse: impl FnOnce(&[u8]) -> Result<usize, TableError>) -> Result<(), TableError> {
        let mut stream = self.parser.stream();
        let byte_count = parse(stream.fill_buf()?)?;
        stream.consume(byte_count);
        Ok(())
    }
}

/// Appends the characters of a text, CDATA or entity event to `text`. Other events add nothing.
pub(crate) fn append_text(event: &Event, text: &mut String) -> Result<(), TableError> {
    match event {
        Event::Text(content) => *text += &content.xml10_content(),
        Event::CData(content) => *text += &content.xml10_content(),
        Event::GeneralRef(name) => {
            *text += &quick_xml::escape::unescape(&format!("&{};", &**name)).map_err(TableError::corrupt)?;
        }
        _ => {}
    }
    Ok(())
}

/// Returns the value of the attribute with this local name, or `""`. Writers differ in their namespace prefixes.
pub(crate) fn get_attribute(tag: &BytesStart, name: &str) -> Result<String, TableError> {
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(TableError::corrupt)?;
        if attribute.key.local_name().as_ref() == name && attribute.key.as_namespace_binding().is_none() {
            return Ok(attribute.normalized_value(XmlVersion::Explicit1_0).map_err(TableError::corrupt)?.into_owned());
        }
    }
    Ok(String::new())
}

fn convert_error(error: quick_xml::Error) -> TableError {
    match error {
        quick_xml::Error::Io(cause) => TableError::from_io_error(&cause),
        quick_xml::Error::Syntax(SyntaxError::InvalidBangMarkup) => TableError::corrupt(error),
        // Every other syntax error is a tag, comment or section that is still open at the end of the input.
        quick_xml::Error::Syntax(_) => TRUNCATED_XML,
        error => TableError::corrupt(error),
    }
}
