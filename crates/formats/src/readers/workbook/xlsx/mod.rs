//! Streams the cells of an xlsx workbook.
//!
//! calamine spends a quarter of a microsecond on the XML of each cell, three times what this reader does. The tests
//! compare the cells of the two.

mod cells;
mod strings;
mod styles;

use std::rc::Rc;

use assurance_core::file_format::Format;
use quick_xml::events::{BytesStart, Event};

use super::cell::CellCursor;
use super::{SheetInfo, Workbook};
use crate::archive::Archive;
use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};
use crate::source::decode_text;
use crate::xml::{XmlReader, get_attribute};
use cells::{SheetCursor, WorkbookContext};
use strings::SharedStrings;

pub(super) struct Xlsx<'a> {
    archive: Archive<'a>,
    sheets: Vec<SheetInfo>,
    /// The path of each sheet's part in the archive.
    sheet_paths: Vec<String>,
    context: Rc<WorkbookContext>,
}

/// A reference from one part of the archive to another.
struct Relationship {
    id: String,
    /// The last segment of its type, which is the same in the strict and transitional schemas.
    kind: String,
    path: String,
}

impl<'a> Xlsx<'a> {
    /// # Errors
    /// [`TableError::NotATable`] if the archive is not an xlsx workbook.
    pub fn open(mut archive: Archive<'a>) -> Result<Self, TableError> {
        let package_relationships = read_relationships(&mut archive, "")?;
        let workbook_path = find_path(&package_relationships, "officeDocument").unwrap_or("xl/workbook.xml");
        if workbook_path.ends_with(".bin") {
            return Err(TableError::NotATable);
        }
        let relationships = read_relationships(&mut archive, workbook_path)?;
        let mut xml = open_bounded_part(&mut archive, workbook_path)?.ok_or(TableError::NotATable)?;
        let mut context = WorkbookContext::default();
        let mut sheet_parts = Vec::new();
        loop {
            match xml.read_event()? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "workbookPr" => context.is_1904 |= get_flag(&tag, "date1904")?,
                    "calcPr" => context.needs_calculation |= get_flag(&tag, "fullCalcOnLoad")?,
                    "sheet" => sheet_parts.push(parse_sheet(&tag, &relationships)?),
                    _ => {}
                },
                Event::Eof => break,
                _ => {}
            }
        }
        if sheet_parts.is_empty() {
            return Err(TableError::NotATable);
        }
        let styles_path = find_path(&relationships, "styles").unwrap_or("xl/styles.xml");
        if let Some(xml) = open_bounded_part(&mut archive, styles_path)? {
            context.date_styles = styles::read_date_styles(xml)?;
        }
        let strings_path = find_path(&relationships, "sharedStrings").unwrap_or("xl/sharedStrings.xml");
        if let Some(xml) = open_bounded_part(&mut archive, strings_path)? {
            context.shared_strings = SharedStrings::read(xml)?;
        }
        let (sheets, sheet_paths) = sheet_parts.into_iter().unzip();
        Ok(Self { archive, sheets, sheet_paths, context: Rc::new(context) })
    }
}

impl<'a> Workbook<'a> for Xlsx<'a> {
    fn get_format(&self) -> Format {
        Format::Xlsx
    }

    fn get_sheets(&self) -> &[SheetInfo] {
        &self.sheets
    }

    fn open_sheet(&mut self, sheet_index: usize) -> Result<Box<dyn CellCursor + 'a>, TableError> {
        let xml = open_part(&mut self.archive, &self.sheet_paths[sheet_index], u64::MAX)?;
        let xml = xml.ok_or_else(|| TableError::corrupt("a sheet is missing"))?;
        Ok(Box::new(SheetCursor::new(xml, Rc::clone(&self.context))))
    }
}

/// Opens a part whose contents are kept in memory.
fn open_bounded_part<'a>(archive: &mut Archive<'a>, path: &str) -> Result<Option<XmlReader<'a>>, TableError> {
    open_part(archive, path, MAX_MEMORY_BYTES)
}

fn open_part<'a>(archive: &mut Archive<'a>, path: &str, max_bytes: u64) -> Result<Option<XmlReader<'a>>, TableError> {
    let Some(part) = archive.open_path(path)? else { return Ok(None) };
    if part.size > max_bytes {
        return Err(Limit::Memory.into());
    }
    Ok(Some(XmlReader::new(decode_text(part.bytes, None), part.size).allow_unmatched_tags()))
}

fn get_flag(tag: &BytesStart, name: &str) -> Result<bool, TableError> {
    Ok(matches!(get_attribute(tag, name)?.as_str(), "1" | "true"))
}

/// Returns the sheet and the path of its part.
fn parse_sheet(tag: &BytesStart, relationships: &[Relationship]) -> Result<(SheetInfo, String), TableError> {
    let id = get_attribute(tag, "id")?;
    let index = relationships.binary_search_by(|relationship| relationship.id.cmp(&id)).ok();
    let relationship = index.map(|index| &relationships[index]);
    let sheet = SheetInfo {
        name: get_attribute(tag, "name")?,
        is_visible: !matches!(get_attribute(tag, "state")?.as_str(), "hidden" | "veryHidden"),
        is_worksheet: relationship.is_none_or(|relationship| relationship.kind == "worksheet"),
    };
    Ok((sheet, relationship.map(|relationship| relationship.path.clone()).unwrap_or_default()))
}

/// Returns the relationships of the part at `path`, sorted by id. The package itself has an empty path.
fn read_relationships(archive: &mut Archive, path: &str) -> Result<Vec<Relationship>, TableError> {
    let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash_index| slash_index + 1));
    let mut relationships = Vec::new();
    let Some(mut xml) = open_bounded_part(archive, &format!("{directory}_rels/{name}.rels"))? else {
        return Ok(relationships);
    };
    loop {
        match xml.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == "Relationship" => relationships.push(Relationship {
                id: get_attribute(&tag, "Id")?,
                kind: get_attribute(&tag, "Type")?.rsplit('/').next().unwrap_or_default().into(),
                path: resolve_path(directory, &get_attribute(&tag, "Target")?),
            }),
            Event::Eof => break,
            _ => {}
        }
    }
    relationships.sort_by(|left, right| left.id.cmp(&right.id));
    Ok(relationships)
}

fn find_path<'a>(relationships: &'a [Relationship], kind: &str) -> Option<&'a str> {
    relationships.iter().find(|relationship| relationship.kind == kind).map(|relationship| relationship.path.as_str())
}

fn resolve_path(directory: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { directory };
    let mut segments = Vec::new();
    for segment in base.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
