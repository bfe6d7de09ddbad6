//! Maps the fields of records to columns. A field of a nested object is the column `parent.child`.

use foldhash::HashMap;
use jiter::{Jiter, JiterError, Peek};

use super::cursor::{convert_error, create_parser, decode_string};
use super::outline::{RecordList, Shape};
use super::records::Chunk;
use crate::error::{Limit, MAX_COLUMNS, MAX_ROW_BYTES, TableError};
use crate::normalize_name;
use crate::readers::ReadOptions;

/// An object nested deeper than this is one cell of JSON text.
pub(super) const MAX_FLATTENED_DEPTH: usize = 8;
/// The field of a record as a whole.
pub(super) const ROOT_FIELD: usize = 0;

/// A tree of fields, which refer to each other by index.
pub(super) struct Schema {
    fields: Vec<Field>,
    /// The field of each column, in order of first appearance.
    columns: Vec<usize>,
    /// The field of each element of a record that is an array.
    element_fields: Vec<usize>,
    element_names: Vec<String>,
    /// The field of the key that precedes each keyed record.
    key_field: Option<usize>,
    name_bytes: usize,
}

#[derive(Default)]
pub(super) struct Field {
    name: String,
    /// The keys of nested fields as they are written, and their indexes, in order of first appearance.
    members: Vec<(Box<[u8]>, usize)>,
    /// Indexes into `members`, by key.
    member_indexes: HashMap<Box<[u8]>, usize>,
    is_column: bool,
    /// Whether the field was ever something other than null or an object.
    has_value: bool,
    /// The index of the field's column, if the projection includes it.
    pub column_index: Option<usize>,
    /// Whether the projection includes a field nested in this one.
    pub has_projected_member: bool,
}

/// An error of the parser, or a limit on the columns.
enum SchemaError {
    Parse(JiterError),
    Limit(Limit),
}

impl From<JiterError> for SchemaError {
    fn from(error: JiterError) -> Self {
        Self::Parse(error)
    }
}

impl Field {
    /// Returns the position of `key` in `members` and its field. Records mostly repeat one order of keys, so
    /// `expected_position` is tried before the hash map.
    #[inline]
    pub fn find_member(&self, key: &[u8], expected_position: usize) -> Option<(usize, usize)> {
        let position = match self.members.get(expected_position) {
            Some((expected_key, _)) if **expected_key == *key => expected_position,
            _ => *self.member_indexes.get(key)?,
        };
        Some((position, self.members[position].1))
    }
}

impl Schema {
    pub fn new(list: &RecordList) -> Self {
        let is_named_array = list.shape == Shape::Array && !list.path.is_empty();
        let root = Field { name: if is_named_array { list.get_key() } else { "value" }.into(), ..Field::default() };
        let mut schema = Self {
            fields: vec![root],
            columns: Vec::new(),
            element_fields: Vec::new(),
            element_names: list.column_names.clone(),
            key_field: None,
            name_bytes: 0,
        };
        if matches!(list.shape, Shape::KeyedRecords | Shape::ColumnObjects) {
            schema.key_field = Some(schema.fields.len());
            schema.columns.push(schema.fields.len());
            schema.fields.push(Field { name: "key".into(), is_column: true, has_value: true, ..Field::default() });
        }
        schema
    }

    pub fn get_column_count(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub fn get_field(&self, field_index: usize) -> &Field {
        &self.fields[field_index]
    }

    pub fn get_key_field(&self) -> Option<usize> {
        self.key_field
    }

    pub fn get_element_field(&self, element_index: usize) -> Option<usize> {
        self.element_fields.get(element_index).copied()
    }

    /// Whether each of `names` is a column that has had a value.
    pub fn has_columns(&self, names: &[&str]) -> bool {
        let keys: Vec<_> =
            self.fields.iter().filter(|field| field.has_value).map(|field| normalize_name(&field.name)).collect();
        names.iter().all(|name| keys.contains(&normalize_name(name)))
    }

    /// Adds the fields of the records in `chunk`.
    pub fn add_records(&mut self, chunk: &Chunk) -> Result<(), TableError> {
        let mut parser = create_parser(&chunk.text);
        while parser.finish().is_err() {
            self.add_record(&mut parser).map_err(|error| match error {
                SchemaError::Parse(error) => convert_error(&error, chunk.offset),
                SchemaError::Limit(limit) => limit.into(),
            })?;
        }
        Ok(())
    }

    /// Fixes the columns, applies the projection, and returns the column names.
    pub fn finish(&mut self, options: &ReadOptions) -> Vec<String> {
        // A null in place of an object or a record is not a column of its own.
        let has_other_columns = self.columns.len() > 1;
        self.columns.retain(|&index| {
            let field = &self.fields[index];
            field.has_value || field.members.is_empty() && !(index == ROOT_FIELD && has_other_columns)
        });
        if let Some(key_field) = self.key_field
            && self.columns.iter().any(|&index| index != key_field && normalize_name(&self.fields[index].name) == "key")
        {
            self.fields[key_field].name = "_key".into();
        }
        for (column_index, &field_index) in self.columns.iter().enumerate() {
            let field = &mut self.fields[field_index];
            field.column_index = options.includes_column(&field.name).then_some(column_index);
        }
        // A field is created after its parent, so this order visits members first.
        for field_index in (0..self.fields.len()).rev() {
            let mut members = self.fields[field_index].members.iter().map(|(_, index)| &self.fields[*index]);
            self.fields[field_index].has_projected_member =
                members.any(|member| member.column_index.is_some() || member.has_projected_member);
        }
        self.columns.iter().map(|&index| self.fields[index].name.clone()).collect()
    }

    fn add_record(&mut self, parser: &mut Jiter) -> Result<(), SchemaError> {
        if self.key_field.is_some() {
            parser.next_skip()?;
        }
        let peek = parser.peek()?;
        if peek != Peek::Array {
            return self.add_value(parser, peek, ROOT_FIELD, 0);
        }
        let mut element_index = 0;
        let mut element = parser.known_array()?;
        while let Some(peek) = element {
            if element_index == self.element_fields.len() {
                let name = self.element_names.get(element_index).cloned();
                let field_index = self.add_field(name.unwrap_or_else(|| format!("column {}", element_index + 1)))?;
                self.element_fields.push(field_index);
            }
            self.add_value(parser, peek, self.element_fields[element_index], 1)?;
            element_index += 1;
            element = parser.array_step()?;
        }
        Ok(())
    }

    fn add_value(
        &mut self,
        parser: &mut Jiter,
        peek: Peek,
        field_index: usize,
        depth: usize,
    ) -> Result<(), SchemaError> {
        if peek == Peek::Object && depth < MAX_FLATTENED_DEPTH {
            return self.add_members(parser, field_index, depth);
        }
        let field = &mut self.fields[field_index];
        field.has_value |= peek != Peek::Null;
        if !std::mem::replace(&mut field.is_column, true) {
            self.columns.push(field_index);
            if self.columns.len() > MAX_COLUMNS {
                return Err(SchemaError::Limit(Limit::Columns));
            }
        }
        Ok(parser.known_skip(peek)?)
    }

    fn add_members(&mut self, parser: &mut Jiter, parent_index: usize, depth: usize) -> Result<(), SchemaError> {
        let mut expected_position = 0;
        let mut next_key = parser.next_object_bytes()?;
        while let Some(key) = next_key {
            let (position, field_index) = match self.fields[parent_index].find_member(key, expected_position) {
                Some(member) => member,
                None => self.add_member(parent_index, key)?,
            };
            expected_position = position + 1;
            let peek = parser.peek()?;
            self.add_value(parser, peek, field_index, depth + 1)?;
            next_key = parser.next_key_bytes()?;
        }
        Ok(())
    }

    /// Returns the position of the new member and its field.
    fn add_member(&mut self, parent_index: usize, key: &[u8]) -> Result<(usize, usize), SchemaError> {
        let decoded_key = decode_string(&[b"\"", key, b"\""].concat());
        let parent = &self.fields[parent_index];
        let name = if parent_index == ROOT_FIELD { decoded_key } else { format!("{}.{decoded_key}", parent.name) };
        // `"é"` and `"\u00e9"` are one key. Only a key with an escape, or beside one, needs the search.
        let has_other_spelling = key.contains(&b'\\') || !key.is_ascii();
        let siblings = parent.members.iter().map(|(_, index)| *index);
        let same_field = siblings.take_while(|_| has_other_spelling).find(|&index| self.fields[index].name == name);
        self.name_bytes += key.len();
        let field_index = match same_field {
            Some(field_index) if self.name_bytes <= MAX_ROW_BYTES => field_index,
            _ => self.add_field(name)?,
        };
        let parent = &mut self.fields[parent_index];
        parent.member_indexes.insert(key.into(), parent.members.len());
        parent.members.push((key.into(), field_index));
        Ok((parent.members.len() - 1, field_index))
    }

    fn add_field(&mut self, name: String) -> Result<usize, SchemaError> {
        /// Fields that only contain other fields are not columns, and count toward this limit alone.
        const MAX_FIELDS: usize = 2 * MAX_COLUMNS;
        self.name_bytes += name.len();
        if self.fields.len() > MAX_FIELDS || self.name_bytes > MAX_ROW_BYTES {
            return Err(SchemaError::Limit(Limit::Columns));
        }
        self.fields.push(Field { name, ..Field::default() });
        Ok(self.fields.len() - 1)
    }
}
