//! The one table of file formats and compressions, with their extensions and magic bytes.

/// A compression format that wraps a single stream of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Lz4,
}

/// The format of a file's contents, after any [`Compression`] is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Comma-, semicolon-, tab- or pipe-separated text.
    Delimited,
    Xlsx,
    Xls,
    Ods,
    Xlsb,
    Json,
    JsonLines,
    Parquet,
    /// Lines that start with a timestamp.
    Log,
    /// Plain text, which may or may not be a table.
    Text,
    Xml,
    Html,
    /// Markdown and page templates, which may start like HTML.
    Markup,
    /// Configuration and source text, whose commas and lines are not cells and rows.
    SourceText,
    Pdf,
    Png,
    Zip,
    Tar,
    /// A word-processor document or a presentation.
    OfficeDocument,
    Unknown,
}

/// A format and the compression around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileType {
    pub format: Format,
    pub compression: Option<Compression>,
}

/// Extensions of tar archives that also name their compression.
const COMPRESSED_TAR_EXTENSIONS: [(&str, Compression); 4] =
    [("tgz", Compression::Gzip), ("tzst", Compression::Zstd), ("txz", Compression::Xz), ("tbz2", Compression::Bzip2)];
/// The length of the longest extension in this module.
const MAX_EXTENSION_BYTES: usize = 8;
/// The offset of `ustar` in a tar header.
const TAR_MAGIC_OFFSET: usize = 257;

impl Compression {
    /// Returns the compression that `extension` names, in any letter case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match to_lowercase(extension, &mut [0; _]) {
            b"gz" | b"gzip" => Some(Self::Gzip),
            b"zst" | b"zstd" => Some(Self::Zstd),
            b"xz" => Some(Self::Xz),
            b"bz2" => Some(Self::Bzip2),
            b"lz4" => Some(Self::Lz4),
            _ => None,
        }
    }

    /// Returns the compression whose magic bytes `head` starts with.
    pub fn from_magic(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second pattern is a skippable frame, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            // `BZh` alone could be text, so the start of the block or end-of-stream marker is required too.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
                Some(Self::Bzip2)
            }
            [0x04, 0x22, 0x4d, 0x18, ..] => Some(Self::Lz4),
            _ => None,
        }
    }

    /// Returns the name used in messages.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Xz => "xz",
            Self::Bzip2 => "bzip2",
            Self::Lz4 => "lz4",
        }
    }
}

impl Format {
    /// Returns the format that `extension` names, in any letter case.
    pub fn from_extension(extension: &str) -> Self {
        match to_lowercase(extension, &mut [0; _]) {
            b"csv" | b"tsv" | b"tab" | b"psv" => Self::Delimited,
            b"xlsx" | b"xlsm" => Self::Xlsx,
            b"xls" => Self::Xls,
            b"ods" => Self::Ods,
            b"xlsb" => Self::Xlsb,
            b"json" | b"geojson" => Self::Json,
            b"jsonl" | b"ndjson" | b"ldjson" | b"geojsonl" => Self::JsonLines,
            b"parquet" | b"parq" | b"pqt" => Self::Parquet,
            b"log" => Self::Log,
            b"txt" | b"dat" => Self::Text,
            b"xml" => Self::Xml,
            b"html" | b"htm" | b"xhtml" | b"shtml" | b"mht" | b"mhtml" => Self::Html,
            b"md" | b"mdx" | b"markdown" | b"php" | b"jsp" | b"aspx" | b"erb" | b"hbs" | b"tpl" | b"vue"
            | b"svelte" => Self::Markup,
            // Word opens HTML that is saved as `.doc`.
            b"doc" => Self::Markup,
            b"rst" | b"yaml" | b"yml" | b"toml" | b"sql" | b"rtf" => Self::SourceText,
            b"pdf" => Self::Pdf,
            b"png" => Self::Png,
            b"zip" => Self::Zip,
            b"tar" => Self::Tar,
            b"docx" | b"pptx" | b"odt" | b"odp" => Self::OfficeDocument,
            _ => Self::Unknown,
        }
    }

    /// Returns the format whose magic bytes `head` starts with.
    ///
    /// Every zip-based format gives [`Format::Zip`], and every OLE compound file gives [`Format::Xls`].
    pub fn from_magic(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::Xls),
            // A delimited header may start with a column named `PAR1`.
            [b'P', b'A', b'R', b'1', b'\t' | b'\n' | b'\r' | b' '..=b'~', ..] => None,
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            [b'%', b'P', b'D', b'F', b'-', ..] => Some(Self::Pdf),
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            _ => match head.get(TAR_MAGIC_OFFSET..)? {
                [b'u', b's', b't', b'a', b'r', 0, ..] | [b'u', b's', b't', b'a', b'r', b' ', b' ', 0, ..] => {
                    Some(Self::Tar)
                }
                _ => None,
            },
        }
    }

    /// Returns the name used in messages.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Delimited => "delimited text",
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
            Self::Xlsb => "xlsb",
            Self::Json => "JSON",
            Self::JsonLines => "JSON Lines",
            Self::Parquet => "Parquet",
            Self::Log => "log",
            Self::Text | Self::Markup | Self::SourceText => "text",
            Self::Xml => "XML",
            Self::Html => "HTML",
            Self::Pdf => "PDF",
            Self::Png => "PNG",
            Self::Zip => "zip",
            Self::Tar => "tar",
            Self::OfficeDocument => "Office document",
            Self::Unknown => "binary",
        }
    }

    /// Whether this is delimited text or a workbook.
    pub fn is_spreadsheet(self) -> bool {
        matches!(self, Self::Delimited | Self::Xlsx | Self::Xls | Self::Ods | Self::Xlsb)
    }

    /// Whether the format itself names the columns, so that no row is a title, header or footer.
    pub fn has_schema(self) -> bool {
        matches!(self, Self::Json | Self::JsonLines | Self::Parquet | Self::Log)
    }

    /// Whether a reader returns the rows of this format.
    pub fn has_records(self) -> bool {
        self.has_schema() || matches!(self, Self::Delimited | Self::Xlsx | Self::Xls | Self::Ods)
    }
}

impl FileType {
    /// Returns the type that the extensions of `file_name` declare.
    ///
    /// ```
    /// use assurance_core::file_format::{Compression, FileType, Format};
    ///
    /// let file_type = FileType::from_file_name("logs/app.log.1.GZ");
    /// assert_eq!(file_type, FileType { format: Format::Log, compression: Some(Compression::Gzip) });
    /// ```
    pub fn from_file_name(file_name: &str) -> Self {
        let last_extension = iter_extensions(file_name).next().unwrap_or_default();
        for (extension, compression) in COMPRESSED_TAR_EXTENSIONS {
            if last_extension.eq_ignore_ascii_case(extension) {
                return Self { format: Format::Tar, compression: Some(compression) };
            }
        }
        let format = match Format::from_extension(get_extension(file_name)) {
            Format::Unknown if is_rotated_log(file_name) => Format::Log,
            format => format,
        };
        Self { format, compression: Compression::from_extension(last_extension) }
    }
}

/// Returns the last extension of `file_name` that names no compression, or `""`.
pub fn get_extension(file_name: &str) -> &str {
    iter_extensions(file_name).find(|extension| Compression::from_extension(extension).is_none()).unwrap_or_default()
}

/// Iterates over the extensions of the last path component, from last to first.
fn iter_extensions(file_name: &str) -> impl Iterator<Item = &str> {
    let base_name = file_name.rsplit('/').next().unwrap_or_default();
    base_name.split_once('.').map_or("", |(_, extensions)| extensions).rsplit('.')
}

/// Matches `app.log.1`, `app.log.2024-03-05` and `app.log-20240305`.
fn is_rotated_log(file_name: &str) -> bool {
    iter_extensions(file_name)
        .any(|extension| Format::from_extension(extension.split(['-', '_']).next().unwrap_or_default()) == Format::Log)
}

/// Lowercases `extension` without allocating. An extension longer than any known one gives an empty slice.
fn to_lowercase<'a>(extension: &str, buffer: &'a mut [u8; MAX_EXTENSION_BYTES]) -> &'a [u8] {
    let Some(lowercase) = buffer.get_mut(..extension.len()) else { return &[] };
    lowercase.copy_from_slice(extension.as_bytes());
    lowercase.make_ascii_lowercase();
    lowercase
}
