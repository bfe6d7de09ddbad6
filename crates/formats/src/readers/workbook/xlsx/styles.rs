//! Finds the styles that display a number as a date or a duration. Nothing else in an xlsx marks a date.

use calamine::ExcelDateTimeType::{self, DateTime, TimeDelta};
use foldhash::HashMap;
use quick_xml::events::Event;

use crate::error::TableError;
use crate::xml::{XmlReader, get_attribute};

/// Returns one entry for each style index that a cell can refer to.
pub(super) fn read_date_styles(mut xml: XmlReader) -> Result<Vec<Option<ExcelDateTimeType>>, TableError> {
    let mut custom_formats = HashMap::default();
    let mut format_ids = Vec::new();
    // Conditional and named styles use the same elements in other sections.
    let mut section = String::new();
    let mut depth = 0i64;
    loop {
        match xml.read_event()? {
            Event::Start(tag) => {
                depth += 1;
                match (section.as_str(), tag.local_name().as_ref()) {
                    (_, name) if depth == 2 => section = name.into(),
                    ("numFmts", "numFmt") => {
                        let id = get_attribute(&tag, "numFmtId")?.parse::<u16>().ok();
                        custom_formats.insert(id, classify_format_code(&get_attribute(&tag, "formatCode")?));
                    }
                    ("cellXfs", "xf") => format_ids.push(get_attribute(&tag, "numFmtId")?.parse::<u16>().ok()),
                    _ => {}
                }
            }
            Event::End(_) => depth -= 1,
            Event::Eof => break,
            _ => {}
        }
    }
    let classify_format = |id: Option<u16>| custom_formats.get(&Some(id?)).copied().unwrap_or(classify_built_in(id?));
    Ok(format_ids.into_iter().map(classify_format).collect())
}

/// See ECMA-376 part 1, 18.8.30. Ids 27 to 36 and 50 to 58 are East Asian date formats.
fn classify_built_in(format_id: u16) -> Option<ExcelDateTimeType> {
    match format_id {
        14..=22 | 27..=36 | 45 | 47 | 50..=58 => Some(DateTime),
        46 => Some(TimeDelta),
        _ => None,
    }
}

/// A date or time letter counts unless it is quoted, escaped, or in brackets such as `[Red]`.
fn classify_format_code(format_code: &str) -> Option<ExcelDateTimeType> {
    let mut characters = format_code.chars().map(|character| character.to_ascii_lowercase());
    loop {
        match characters.next()? {
            'y' | 'm' | 'd' | 'h' | 's' => return Some(DateTime),
            '\\' | '_' | '*' => _ = characters.next(),
            '"' => _ = characters.find(|&character| character == '"'),
            '[' => {
                let bracketed: String = characters.by_ref().take_while(|&character| character != ']').collect();
                if bracketed.chars().all(|character| "hms".contains(character)) {
                    return Some(TimeDelta);
                }
            }
            ';' => return None,
            _ => {}
        }
    }
}
