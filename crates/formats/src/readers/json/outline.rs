//! Finds the list of records in a JSON document.

use std::hash::{BuildHasher, Hasher};

use assurance_core::file_format::Format;
use foldhash::quality::FixedState;
use jiter::JsonValue;

use super::cursor::{Cursor, create_parser, decode_string};
use crate::content::Content;
use crate::error::{MAX_COLUMNS, TableError};
use crate::normalize_name;

/// The `sheet` that selects the whole document as one record.
const ROOT_PATH: &str = "$";
/// Objects nested deeper than this are not searched for records.
const MAX_SEARCH_DEPTH: usize = 6;
/// Lists that are remembered. A document with more of them is not a table.
const MAX_LISTS: usize = MAX_COLUMNS;
/// A list with a longer path is not remembered.
const MAX_PATH_BYTES: usize = 1024;
/// Keys of lists that name the columns of rows that are arrays.
const COLUMN_NAME_KEYS: [&str; 8] =
    ["columns", "column_names", "columnnames", "columnheaders", "fields", "header", "headers", "meta"];
/// Keys of other lists that describe a response and are not its data.
const METADATA_KEYS: [&str; 6] = ["metadata", "schema", "included", "facets", "pagination", "crs"];
/// Keys of lists that describe a response if they are short. A long one is data, such as the links of a graph.
const SHORT_METADATA_KEYS: [&str; 4] = ["links", "_links", "errors", "warnings"];
const MAX_SHORT_METADATA_ITEMS: u64 = 10;

/// How a list of records is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Top-level values, each one record: JSON Lines, or a single object.
    Sequence,
    /// `[record, ...]`
    Array,
    /// `{"key": record, ...}`
    KeyedRecords,
    /// `{"column": [value, ...], ...}`
    ColumnArrays,
    /// `{"column": {"key": value, ...}, ...}`, the default of pandas.
    ColumnObjects,
}

#[derive(Clone)]
pub(super) struct RecordList {
    /// The keys that lead to the list, joined by `.`. Empty at the top level.
    pub path: String,
    /// The offset of the list in the text.
    pub offset: u64,
    pub shape: Shape,
    /// The names of the elements of records that are arrays, or of the columns of a column-oriented list.
    pub column_names: Vec<String>,
    /// Whether the first element of the array is `column_names`.
    pub has_header_row: bool,
}

/// In ascending order of how likely a list is to be the document's data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Metadata,
    /// An array of scalars, or objects of one shape under arbitrary keys.
    Possible,
    Records,
}

struct Candidate {
    list: RecordList,
    rank: Rank,
    item_count: u64,
}

/// What a value looks like from the object that contains it.
#[derive(Clone, Copy, PartialEq)]
enum Summary {
    Scalar,
    ScalarArray { length: u64 },
    RecordArray,
    Object { key_hash: u64, has_data_keys: bool },
}

/// Returns the list that `selected_path` names, or else the only likely one, and the paths of the other likely lists.
pub(super) fn find_records(
    content: &mut Content,
    selected_path: Option<&str>,
) -> Result<(RecordList, Vec<String>), TableError> {
    let mut cursor = Cursor::new(content.open_text()?);
    let first_byte = cursor.peek()?;
    let mut outline = Outline::default();
    let shape = match first_byte {
        Some(b'[') if content.format == Format::Json || is_single_array(content.get_head()) => Shape::Array,
        Some(b'{') if content.format == Format::Json && selected_path != Some(ROOT_PATH) => {
            outline.walk_object(&mut cursor, "", 0)?;
            if cursor.peek()?.is_some() {
                outline.candidates.clear();
            }
            Shape::Sequence
        }
        _ => Shape::Sequence,
    };
    let selected_path = selected_path.filter(|&path| path != ROOT_PATH);
    let mut list = outline.select(selected_path)?.unwrap_or(RecordList::new("", 0, shape));
    if list.shape == Shape::Array {
        name_array_columns(content, &mut list, &outline.candidates)?;
    }
    let other_paths = outline.list_paths(|other| other.rank == Rank::Records && other.list.path != list.path);
    Ok((list, other_paths))
}

/// Whether a file that is named as JSON Lines starts with an array of objects, or with an indented array.
fn is_single_array(head: &[u8]) -> bool {
    let inside = head.trim_ascii_start().get(1..).unwrap_or_default();
    matches!(inside, [b'\r' | b'\n', ..]) || inside.trim_ascii_start().starts_with(b"{")
}

impl RecordList {
    fn new(path: &str, offset: u64, shape: Shape) -> Self {
        Self { path: path.into(), offset, shape, column_names: Vec::new(), has_header_row: false }
    }

    /// Returns the last key of the path.
    pub fn get_key(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

#[derive(Default)]
struct Outline {
    candidates: Vec<Candidate>,
    is_incomplete: bool,
}

/// What the members of one object have in common.
#[derive(Default)]
struct Members {
    count: u64,
    first: Option<Summary>,
    /// Members whose summary equals the first.
    uniform_count: u64,
    data_key_count: u64,
    array_count: u64,
    object_count: u64,
    /// The first non-empty array of scalars, and the keys of all that have its length.
    column_length: Option<u64>,
    column_names: Vec<String>,
    /// The first keys, which name the columns of a column-oriented object.
    keys: Vec<String>,
}

impl Outline {
    fn walk_value(&mut self, cursor: &mut Cursor, path: &str, depth: usize) -> Result<Summary, TableError> {
        match cursor.peek()? {
            Some(b'{') if depth < MAX_SEARCH_DEPTH => self.walk_object(cursor, path, depth),
            Some(b'[') => self.walk_array(cursor, path, depth),
            _ => cursor.skip_value(depth).map(|()| Summary::Scalar),
        }
    }

    fn walk_array(&mut self, cursor: &mut Cursor, path: &str, depth: usize) -> Result<Summary, TableError> {
        let list = RecordList::new(path, cursor.get_offset(), Shape::Array);
        let mut length = 0;
        let mut has_records = false;
        let mut has_item = cursor.enter_container(b']')?;
        while has_item {
            has_records |= matches!(cursor.peek()?, Some(b'{' | b'['));
            cursor.skip_value(depth + 1)?;
            length += 1;
            has_item = cursor.advance_to_next_item(b']')?;
        }
        self.add_candidate(list, if has_records { Rank::Records } else { Rank::Possible }, length);
        Ok(if has_records { Summary::RecordArray } else { Summary::ScalarArray { length } })
    }

    fn walk_object(&mut self, cursor: &mut Cursor, path: &str, depth: usize) -> Result<Summary, TableError> {
        let offset = cursor.get_offset();
        let (outer_candidate_count, was_incomplete) = (self.candidates.len(), self.is_incomplete);
        let mut members = Members::default();
        let mut key_hasher = FixedState::default().build_hasher();
        let mut key_text = Vec::new();
        let mut has_item = cursor.enter_container(b'}')?;
        while has_item {
            key_text.clear();
            cursor.read_key(&mut key_text)?;
            key_hasher.write(&key_text);
            let key = decode_string(&key_text);
            let member_path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            let member_depth = if member_path.len() > MAX_PATH_BYTES { MAX_SEARCH_DEPTH } else { depth + 1 };
            members.add(key, self.walk_value(cursor, &member_path, member_depth)?);
            has_item = cursor.advance_to_next_item(b'}')?;
        }
        let summary = Summary::Object { key_hash: key_hasher.finish(), has_data_keys: members.has_data_keys() };
        if let Some((shape, rank)) = members.classify() {
            if rank == Rank::Records {
                // The lists inside a table are its cells or columns.
                self.candidates.truncate(outer_candidate_count);
                self.is_incomplete = was_incomplete;
            }
            let column_names = match shape {
                Shape::ColumnArrays => members.column_names,
                Shape::ColumnObjects => members.keys,
                _ => Vec::new(),
            };
            self.add_candidate(
                RecordList { column_names, ..RecordList::new(path, offset, shape) },
                rank,
                members.count,
            );
        }
        Ok(summary)
    }

    fn add_candidate(&mut self, list: RecordList, rank: Rank, item_count: u64) {
        if self.candidates.len() == MAX_LISTS || list.path.len() > MAX_PATH_BYTES {
            self.is_incomplete = true;
            return;
        }
        let is_metadata = list.path.split('.').any(|key| is_metadata_key(key, item_count));
        self.candidates.push(Candidate { list, rank: if is_metadata { Rank::Metadata } else { rank }, item_count });
    }

    /// Returns `None` if the document has no list, and so is one record.
    fn select(&self, selected_path: Option<&str>) -> Result<Option<RecordList>, TableError> {
        if let Some(path) = selected_path {
            let key = normalize_name(path);
            let selected = self.candidates.iter().find(|candidate| normalize_name(&candidate.list.path) == key);
            return match selected {
                Some(candidate) => Ok(Some(candidate.list.clone())),
                None => Err(TableError::NoSuchSheet(self.list_paths(|_| true))),
            };
        }
        if self.is_incomplete {
            return Err(TableError::NotATable);
        }
        let best = self.candidates.iter().map(Candidate::get_priority).max();
        let mut best_candidates = self.candidates.iter().filter(|candidate| Some(candidate.get_priority()) == best);
        match (best_candidates.next(), best_candidates.next()) {
            (None, _) => Ok(None),
            (Some(first), _) if first.rank == Rank::Metadata => Ok(None),
            (Some(first), Some(_)) if first.item_count > 0 => {
                Err(TableError::AmbiguousSheet(self.list_paths(|candidate| Some(candidate.get_priority()) == best)))
            }
            (Some(first), _) => Ok(Some(first.list.clone())),
        }
    }

    fn list_paths(&self, is_included: impl Fn(&Candidate) -> bool) -> Vec<String> {
        self.candidates.iter().filter(|candidate| is_included(candidate)).map(|other| other.list.path.clone()).collect()
    }
}

impl Candidate {
    fn get_priority(&self) -> (Rank, bool) {
        (self.rank, self.item_count > 0)
    }
}

impl Members {
    fn add(&mut self, key: String, summary: Summary) {
        self.count += 1;
        self.uniform_count += u64::from(*self.first.get_or_insert(summary) == summary);
        self.data_key_count += u64::from(is_data_key(&key));
        self.object_count += u64::from(matches!(summary, Summary::Object { .. }));
        self.array_count += u64::from(matches!(summary, Summary::RecordArray | Summary::ScalarArray { length: 1.. }));
        if self.keys.len() > MAX_COLUMNS || key.len() > MAX_PATH_BYTES {
            return;
        }
        if let Summary::ScalarArray { length: length @ 1.. } = summary
            && *self.column_length.get_or_insert(length) == length
        {
            self.column_names.push(key.clone());
        }
        self.keys.push(key);
    }

    fn has_data_keys(&self) -> bool {
        self.count > 0 && self.data_key_count == self.count
    }

    /// Returns the shape of the table that the object is, if it is one.
    fn classify(&self) -> Option<(Shape, Rank)> {
        let is_uniform = self.uniform_count == self.count;
        match self.first? {
            // `{"2024": [...], "2025": [...]}` is several lists of records.
            Summary::RecordArray if self.has_data_keys() => None,
            _ if self.has_data_keys() && self.object_count > 0 => Some((Shape::KeyedRecords, Rank::Records)),
            _ if self.has_data_keys() && self.count > 1 => Some((Shape::KeyedRecords, Rank::Records)),
            _ if self.column_names.len() > 1 && self.column_names.len() as u64 == self.array_count => {
                Some((Shape::ColumnArrays, Rank::Records))
            }
            Summary::Object { has_data_keys: true, .. } if is_uniform && self.count > 1 => {
                (self.keys.len() as u64 == self.count).then_some((Shape::ColumnObjects, Rank::Records))
            }
            Summary::Object { .. } if is_uniform && self.count > 1 => Some((Shape::KeyedRecords, Rank::Possible)),
            _ => None,
        }
    }
}

/// Whether a key is a date, a row number or a numeric id, and not a field name such as `amount` or `24h`.
fn is_data_key(key: &str) -> bool {
    key.starts_with(|character: char| character.is_ascii_digit()) && !key.ends_with(char::is_lowercase)
}

fn is_metadata_key(key: &str, item_count: u64) -> bool {
    has_key(&METADATA_KEYS, key)
        || has_key(&COLUMN_NAME_KEYS, key)
        || has_key(&SHORT_METADATA_KEYS, key) && item_count <= MAX_SHORT_METADATA_ITEMS
}

fn has_key(keys: &[&str], key: &str) -> bool {
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// If the records are arrays, names their elements from a list such as `columns`, or else from a header row.
fn name_array_columns(content: &mut Content, list: &mut RecordList, others: &[Candidate]) -> Result<(), TableError> {
    let mut cursor = Cursor::at_offset(content.open_text()?, list.offset)?;
    cursor.peek()?;
    if !cursor.enter_container(b']')? || cursor.peek()? != Some(b'[') {
        return Ok(());
    }
    let first_row = cursor.read_value()?.to_vec();
    let Some(column_count) = count_elements(&first_row).filter(|&count| count <= MAX_COLUMNS as u64) else {
        return Ok(());
    };
    let name_list = others
        .iter()
        .find(|other| other.item_count == column_count && has_key(&COLUMN_NAME_KEYS, other.list.get_key()));
    if let Some(name_list) = name_list {
        let mut names_cursor = Cursor::at_offset(content.open_text()?, name_list.list.offset)?;
        list.column_names = parse_column_names(names_cursor.read_value()?).unwrap_or_default();
    } else if let Some(names) = parse_column_names(&first_row).filter(|names| is_header_row(&first_row, names)) {
        // Rows that are all text look like a header, so the row under it must differ by having a number.
        if cursor.advance_to_next_item(b']')? && cursor.read_value()?.iter().any(u8::is_ascii_digit) {
            list.column_names = names;
            list.has_header_row = true;
        }
    }
    Ok(())
}

fn count_elements(array: &[u8]) -> Option<u64> {
    let mut parser = create_parser(array);
    let mut count = 0;
    let mut element = parser.next_array().ok()?;
    while let Some(peek) = element {
        parser.known_skip(peek).ok()?;
        count += 1;
        element = parser.array_step().ok()?;
    }
    Some(count)
}

/// Parses `["a", "b"]` or `[{"name": "a"}, {"name": "b"}]`.
fn parse_column_names(array: &[u8]) -> Option<Vec<String>> {
    /// A `JsonValue` takes many times the size of its text.
    const MAX_NAME_LIST_BYTES: usize = 2 << 20;
    if array.len() > MAX_NAME_LIST_BYTES {
        return None;
    }
    let JsonValue::Array(columns) = JsonValue::parse(array, true).ok()? else { return None };
    columns.iter().map(get_column_name).collect()
}

fn get_column_name(column: &JsonValue) -> Option<String> {
    match column {
        JsonValue::Str(name) => Some(name.to_string()),
        JsonValue::Int(number) => Some(number.to_string()),
        JsonValue::Object(fields) => ["name", "id", "label"]
            .iter()
            .find_map(|name_key| fields.iter().find(|(key, _)| key == name_key))
            .and_then(|(_, name)| get_column_name(name)),
        _ => None,
    }
}

/// A header row holds only strings that start with a letter.
fn is_header_row(row: &[u8], names: &[String]) -> bool {
    !row.contains(&b'{') && names.iter().all(|name| name.starts_with(char::is_alphabetic))
}
