//! Checks the counts that the `parquet` crate trusts. It allocates, or recurses, as far as a corrupt count says, and
//! neither an allocation failure nor a stack overflow can be caught.

use crate::error::{Limit, MAX_COLUMNS, MAX_NESTING_DEPTH, MAX_ROW_BYTES, TableError};

// Field ids in `parquet.thrift`.
const SCHEMA_FIELD: u64 = 2;
const NAME_FIELD: u64 = 4;
const CHILD_COUNT_FIELD: u64 = 5;
// Type ids of the Thrift compact protocol.
const TYPE_BINARY: u8 = 8;
const TYPE_LIST: u8 = 9;
const TYPE_STRUCT: u8 = 12;
/// A list column takes three schema elements.
const MAX_SCHEMA_ELEMENTS: u64 = 4 * MAX_COLUMNS as u64;

/// Checks the size and depth of the schema tree in a footer.
pub(super) fn check_schema(footer: &[u8]) -> Result<(), TableError> {
    let invalid_schema = || TableError::corrupt("invalid Parquet schema");
    let mut input = Input(footer);
    let element_count = input.find_schema().ok_or_else(invalid_schema)?;
    if element_count > MAX_SCHEMA_ELEMENTS {
        return Err(Limit::Columns.into());
    }
    // For each open group, the number of its children that are still to come and the length of its path.
    let mut open_groups: Vec<(u64, u64)> = Vec::new();
    let mut total_path_bytes = 0;
    for _ in 0..element_count {
        let (name_bytes, child_count) = input.read_schema_element().ok_or_else(invalid_schema)?;
        if child_count > element_count {
            return Err(invalid_schema());
        }
        while open_groups.pop_if(|(remaining_children, _)| *remaining_children == 0).is_some() {}
        let mut path_bytes = name_bytes + size_of::<String>() as u64;
        if let Some((remaining_children, parent_path_bytes)) = open_groups.last_mut() {
            *remaining_children -= 1;
            path_bytes += *parent_path_bytes;
        }
        open_groups.push((child_count, path_bytes));
        total_path_bytes += path_bytes;
        if open_groups.len() > MAX_NESTING_DEPTH {
            return Err(Limit::Nesting.into());
        }
        if total_path_bytes > MAX_ROW_BYTES as u64 {
            return Err(Limit::Columns.into());
        }
    }
    Ok(())
}

/// Returns the sum of each of the `run_count` DELTA_BINARY_PACKED runs at the start of `values`, or `None` unless each
/// has at most `max_length` integers. Such runs hold the lengths of delta-encoded strings, and the library decodes each
/// one whole.
pub(super) fn sum_delta_runs(values: &[u8], run_count: usize, max_length: u64) -> Option<Vec<u64>> {
    let mut input = Input(values);
    (0..run_count).map(|_| input.sum_delta_run(max_length)).collect()
}

/// Returns the integer at `index` of a little-endian bit-packed array. Bits past the end are zero.
fn unpack_bits(bytes: &[u8], index: u64, bit_width: u8) -> u32 {
    let first_bit = index * u64::from(bit_width);
    let covering_bytes = bytes.iter().skip((first_bit / 8) as usize).take(size_of::<u64>());
    let word = covering_bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    ((word >> (first_bit % 8)) & ((1 << bit_width) - 1)) as u32
}

/// The unread bytes. Each method returns `None` for invalid input.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    /// Advances to the first element of the schema, and returns the number of elements.
    fn find_schema(&mut self) -> Option<u64> {
        let mut field_id = 0;
        loop {
            let field_type = self.read_field_header(&mut field_id)??;
            if field_id == SCHEMA_FIELD {
                let (length, element_type) = self.read_list_header()?;
                return (field_type == TYPE_LIST && element_type == TYPE_STRUCT).then_some(length);
            }
            self.skip_field(field_type, 0)?;
        }
    }

    /// Returns the length of the element's name and the number of its children.
    fn read_schema_element(&mut self) -> Option<(u64, u64)> {
        let (mut field_id, mut name_bytes, mut child_count) = (0, 0, 0);
        while let Some(field_type) = self.read_field_header(&mut field_id)? {
            match field_id {
                NAME_FIELD => name_bytes = self.read_binary()?.len() as u64,
                CHILD_COUNT_FIELD => child_count = self.read_zigzag_magnitude()?,
                _ => self.skip_field(field_type, 0)?,
            }
        }
        Some((name_bytes, child_count))
    }

    /// Updates `field_id` and returns the field's type, or `Some(None)` at the end of the struct.
    fn read_field_header(&mut self, field_id: &mut u64) -> Option<Option<u8>> {
        let header = self.read_bytes(1)?[0];
        let (id_delta, field_type) = (u64::from(header >> 4), header & 0x0f);
        if field_type == 0 {
            return Some(None);
        }
        *field_id = if id_delta == 0 { self.read_zigzag_magnitude()? } else { field_id.checked_add(id_delta)? };
        Some(Some(field_type))
    }

    fn read_list_header(&mut self) -> Option<(u64, u8)> {
        let header = self.read_bytes(1)?[0];
        let length = if header >> 4 == 0x0f { self.read_varint()? } else { u64::from(header >> 4) };
        Some((length, header & 0x0f))
    }

    /// Skips a field of any type that a schema element can have.
    fn skip_field(&mut self, field_type: u8, depth: usize) -> Option<()> {
        match field_type {
            // A boolean is stored in its field header.
            1 | 2 => Some(()),
            3 => self.read_bytes(1).map(drop),
            4..=6 => self.read_varint().map(drop),
            7 => self.read_bytes(8).map(drop),
            TYPE_BINARY => self.read_binary().map(drop),
            TYPE_STRUCT if depth < MAX_NESTING_DEPTH => {
                while let Some(member_type) = self.read_field_header(&mut 0)? {
                    self.skip_field(member_type, depth + 1)?;
                }
                Some(())
            }
            _ => None,
        }
    }

    fn sum_delta_run(&mut self, max_length: u64) -> Option<u64> {
        let (block_length, miniblock_count) = (self.read_varint()?, self.read_varint()?);
        let miniblock_length = block_length.checked_div(miniblock_count)?;
        let length = self.read_varint().filter(|&length| length <= max_length)?;
        // The first value is in the header, and each block starts with its minimum delta.
        let mut value = self.read_zigzag()? as u32;
        let mut sum = u64::from(value);
        let mut remaining_count = length.saturating_sub(1);
        while remaining_count > 0 {
            let min_delta = self.read_zigzag()? as u32;
            for &bit_width in self.read_bytes(miniblock_count)? {
                if remaining_count == 0 {
                    break;
                }
                if u32::from(bit_width) > u32::BITS {
                    return None;
                }
                // Some writers omit the padding of the last miniblock in a page.
                let byte_count = miniblock_length.checked_mul(bit_width.into())? / 8;
                let deltas = self.read_bytes(byte_count.min(self.0.len() as u64))?;
                let delta_count = miniblock_length.min(remaining_count);
                for index in 0..delta_count {
                    value = value.wrapping_add(min_delta).wrapping_add(unpack_bits(deltas, index, bit_width));
                    sum += u64::from(value);
                }
                remaining_count -= delta_count;
            }
        }
        Some(sum)
    }

    fn read_zigzag(&mut self) -> Option<i64> {
        let encoded = self.read_varint()?;
        Some((encoded >> 1).cast_signed() ^ -(encoded & 1).cast_signed())
    }

    fn read_binary(&mut self) -> Option<&'a [u8]> {
        let length = self.read_varint()?;
        self.read_bytes(length)
    }

    fn read_bytes(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    fn read_zigzag_magnitude(&mut self) -> Option<u64> {
        Some(self.read_varint()? >> 1)
    }

    fn read_varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.read_bytes(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }
}
