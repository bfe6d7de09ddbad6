//! The text of string elements, and the workbook's table of shared strings.

use quick_xml::events::Event;

use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::xml::{TRUNCATED_XML, XmlReader, append_text};

#[derive(Default)]
pub(super) struct SharedStrings {
    text: String,
    /// String `i` is `text[offsets[i]..offsets[i + 1]]`. The size limit of the part keeps them within 32 bits.
    offsets: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextKind {
    /// The element's own text.
    Plain,
    /// The text of the `<t>` descendants, other than those of phonetic hints.
    Rich,
}

impl SharedStrings {
    pub fn read(mut xml: XmlReader) -> Result<Self, TableError> {
        let mut strings = Self { text: String::new(), offsets: vec![0] };
        loop {
            match xml.read_event()? {
                Event::Start(tag) if tag.local_name().as_ref() == "si" => {
                    read_text(&mut xml, TextKind::Rich, &mut strings.text)?;
                    strings.offsets.push(strings.text.len() as u32);
                }
                Event::Eof => return Ok(strings),
                _ => {}
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&str> {
        let &[start, end] = self.offsets.get(index..)?.first_chunk()?;
        Some(&self.text[start as usize..end as usize])
    }
}

/// Appends the text of the element that has just started to `text`, and consumes its end tag.
pub(super) fn read_text(xml: &mut XmlReader, kind: TextKind, text: &mut String) -> Result<(), TableError> {
    let start = text.len();
    let mut depth = 1usize;
    let mut is_included = kind == TextKind::Plain;
    let mut is_phonetic = false;
    while depth > 0 {
        match xml.read_event()? {
            Event::Start(tag) => {
                is_phonetic = tag.local_name().as_ref() == "rPh" || is_phonetic && depth > 1;
                is_included = tag.local_name().as_ref() == "t" && !is_phonetic;
                depth += 1;
            }
            Event::End(_) => {
                is_included = false;
                depth -= 1;
            }
            Event::Eof => return Err(TRUNCATED_XML),
            event if is_included => append_text(&event, text)?,
            _ => {}
        }
        if text.len() as u64 > MAX_MEMORY_BYTES {
            return Err(Limit::Memory.into());
        }
    }
    if text[start..].contains("_x") {
        let escaped = text.split_off(start);
        append_unescaped(&escaped, text);
    }
    Ok(())
}

/// Excel writes a character that XML cannot represent as `_x000D_`.
fn append_unescaped(escaped: &str, text: &mut String) {
    const CODE_BYTES: usize = "000D_".len();
    let mut rest = escaped;
    while let Some((before, after)) = rest.split_once("_x") {
        *text += before;
        let code = after.get(..CODE_BYTES).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        if let Some(character) = code.and_then(char::from_u32) {
            text.push(character);
            rest = &after[CODE_BYTES..];
        } else {
            *text += "_x";
            rest = after;
        }
    }
    *text += rest;
}
