//! What the extensions of a name say about the file: its format, and whether it is data.

use std::hash::BuildHasher;

use super::months::parse_month_name;
use crate::file_format::{Compression, Format};

const MAX_EXTENSION_LENGTH: usize = 10;
const UNFINISHED_EXTENSIONS: [&str; 7] = ["crdownload", "part", "partial", "download", "filepart", "opdownload", "tmp"];
const MARKER_EXTENSIONS: [&str; 11] =
    ["md5", "sha1", "sha256", "sha512", "sha256sum", "checksum", "crc", "sig", "lock", "done", "lnk"];
const AUXILIARY_EXTENSIONS: [&str; 15] =
    ["log", "err", "url", "png", "jpg", "jpeg", "gif", "svg", "py", "r", "sh", "sql", "ipynb", "eml", "msg"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileKind {
    /// Equal for equal extensions, ignoring case and compression.
    pub format: u32,
    /// Whether it is delimited text or a workbook.
    pub is_table: bool,
    /// Whether it is a table, JSON or Parquet.
    pub is_data: bool,
    /// Whether it is an image, a log, a script or an email, which never substitutes for data.
    pub is_auxiliary: bool,
    pub role: FileRole,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileRole {
    Data,
    /// A download or a copy that did not finish.
    Unfinished,
    /// A checksum, a shortcut, a job's marker or an empty directory. It shows that data was due, but is not the data.
    Marker,
}

impl FileKind {
    pub fn from_path(path: &str) -> Self {
        split_extensions(path).1
    }

    /// `extension` is in lower case.
    fn set_format(&mut self, extension: &str) {
        let format = Format::from_extension(extension);
        self.format = foldhash::quality::FixedState::default().hash_one(extension) as u32;
        self.is_table = format.is_spreadsheet();
        self.is_auxiliary = AUXILIARY_EXTENSIONS.contains(&extension);
        self.is_data = self.is_table || (format.has_records() && !self.is_auxiliary);
    }
}

/// Returns all that [`split_extensions`] removes, such as `.csv.gz`.
pub(crate) fn get_extension_suffix(path: &str) -> &str {
    &path[split_extensions(path).0.len()..]
}

/// Returns the path without its extensions, and its kind. A path that ends in `/` is an empty directory.
pub(crate) fn split_extensions(path: &str) -> (&str, FileKind) {
    let file_name_start = memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1);
    let file_name = &path[file_name_start..];
    let is_marker = file_name.is_empty() || (file_name.starts_with('_') && !file_name.contains('.'));
    let role = if is_marker { FileRole::Marker } else { FileRole::Data };
    let mut kind = FileKind { format: 0, is_table: false, is_data: false, is_auxiliary: false, role };
    let (mut stem, mut buffer) = (path, [0; MAX_EXTENSION_LENGTH]);
    while let Some(dot) = stem.bytes().rposition(|byte| byte == b'.').filter(|&dot| dot > file_name_start) {
        let (rest, extension) = (&stem[..dot], &stem[dot + 1..]);
        let Some(extension) = copy_as_lowercase(extension, &mut buffer) else { break };
        if UNFINISHED_EXTENSIONS.contains(&extension) {
            kind.role = FileRole::Unfinished;
        } else if MARKER_EXTENSIONS.contains(&extension) {
            kind.role = FileRole::Marker;
        } else if Compression::from_extension(extension).is_none() {
            if !is_extension(extension) {
                break;
            }
            kind.set_format(extension);
            // `a.csv.zip` has the format of `a.csv`.
            if extension != "zip" {
                return (rest, kind);
            }
        }
        stem = rest;
    }
    (stem, kind)
}

fn copy_as_lowercase<'a>(text: &str, buffer: &'a mut [u8]) -> Option<&'a str> {
    let copy = buffer.get_mut(..text.len())?;
    copy.copy_from_slice(text.as_bytes());
    copy.make_ascii_lowercase();
    str::from_utf8(copy).ok()
}

/// `mp3` and `7z` are extensions. `014`, `q1`, `w05` and `jan` are part of the name.
fn is_extension(text: &str) -> bool {
    let digit_count = text.bytes().filter(u8::is_ascii_digit).count();
    text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && digit_count < text.len().min(2)
        && !matches!(text, "q1" | "q2" | "q3" | "q4" | "h1" | "h2")
        && (matches!(text, "out" | "set" | "gen") || parse_month_name(text).is_none())
}
