//! Decodes the paths in a git index, versions 2 to 4 (`gitformat-index(5)`).
//!
//! `gix-index` would do this, but it expands the prefix-compressed paths of version 4 without a limit: an index of a
//! few megabytes can ask it for gigabytes.

use super::git_file::GitFileError;

/// For the paths of one index after decompression.
const MAX_TOTAL_PATH_BYTES: usize = 256 << 20;
/// An entry takes at least 64 bytes, so this allows an average path of 1,024.
const MAX_EXPANSION_RATIO: usize = 16;
/// The length of an object id with SHA-1 and with SHA-256.
const HASH_LENGTHS: [usize; 2] = [20, 32];
/// Ten 32-bit fields of `stat` data start each entry.
const STAT_BYTES: usize = 40;
const EXTENDED_FLAG: u16 = 0x4000;
/// The bits of an entry's flags that hold its path length. A longer path has all of them set.
const PATH_LENGTH_MASK: u16 = 0x0FFF;
const ENTRY_ALIGNMENT: usize = 8;

pub(super) struct GitIndex {
    pub paths: Vec<Vec<u8>>,
    /// For a split index, the name of the file that holds the other entries.
    pub shared_index_name: Option<String>,
}

struct Decoder<'a> {
    remaining: &'a [u8],
    hash_length: usize,
}

/// An index does not record its hash function. With the wrong one, the lengths of its parts do not agree.
pub(super) fn decode_index(bytes: &[u8]) -> Result<GitIndex, GitFileError> {
    let decode_with = |hash_length| Decoder { remaining: bytes, hash_length }.read_index();
    HASH_LENGTHS.into_iter().find_map(decode_with).ok_or(GitFileError::InvalidFormat)
}

impl<'a> Decoder<'a> {
    fn read_index(mut self) -> Option<GitIndex> {
        let (signature, version, entry_count) = (self.read_bytes(4)?, self.read_u32()?, self.read_u32()?);
        if signature != b"DIRC" || !(2..=4).contains(&version) {
            return None;
        }
        let mut paths: Vec<Vec<u8>> = Vec::new();
        let mut available_bytes = MAX_TOTAL_PATH_BYTES.min(self.remaining.len().saturating_mul(MAX_EXPANSION_RATIO));
        for _ in 0..entry_count {
            let path = self.read_entry(version, paths.last().map_or(&[], Vec::as_slice))?;
            available_bytes = available_bytes.checked_sub(path.len())?;
            paths.push(path);
        }
        let mut shared_index_name = None;
        // Extensions fill the space up to the checksum.
        while self.remaining.len() != self.hash_length {
            let (signature, length) = (self.read_bytes(4)?, self.read_u32()?);
            let data = self.read_bytes(length as usize)?;
            if signature == b"link" {
                shared_index_name = format_shared_index_name(data.get(..self.hash_length)?);
            }
        }
        Some(GitIndex { paths, shared_index_name })
    }

    /// Returns the entry's path.
    fn read_entry(&mut self, version: u32, previous_path: &[u8]) -> Option<Vec<u8>> {
        let initial_length = self.remaining.len();
        self.read_bytes(STAT_BYTES + self.hash_length)?;
        let flags = self.read_u16()?;
        if flags & EXTENDED_FLAG != 0 {
            self.read_u16()?;
        }
        let path = if version == 4 {
            let prefix_length = previous_path.len().checked_sub(self.read_varint()?)?;
            [&previous_path[..prefix_length], self.read_c_string()?].concat()
        } else {
            let path = self.read_c_string()?;
            let entry_length = initial_length - self.remaining.len();
            self.read_bytes(entry_length.next_multiple_of(ENTRY_ALIGNMENT) - entry_length)?;
            path.to_vec()
        };
        let stored_length = usize::from(flags & PATH_LENGTH_MASK);
        (stored_length == path.len().min(PATH_LENGTH_MASK.into())).then_some(path)
    }

    /// Git's offset encoding: seven bits a byte, most significant first, with one added for each continuation.
    fn read_varint(&mut self) -> Option<usize> {
        let mut value: usize = 0;
        loop {
            let byte = *self.remaining.split_off_first()?;
            value |= usize::from(byte & 0x7F);
            if byte & 0x80 == 0 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn read_c_string(&mut self) -> Option<&'a [u8]> {
        let length = memchr::memchr(0, self.remaining)?;
        Some(&self.read_bytes(length + 1)?[..length])
    }

    fn read_u32(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.read_bytes(4)?.try_into().ok()?))
    }

    fn read_u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.read_bytes(2)?.try_into().ok()?))
    }

    fn read_bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.remaining.split_off(..length)
    }
}

/// A hash of zeros means that the index needs no shared index.
fn format_shared_index_name(hash: &[u8]) -> Option<String> {
    if hash.iter().all(|&byte| byte == 0) {
        return None;
    }
    Some(format!("sharedindex.{}", hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
}
