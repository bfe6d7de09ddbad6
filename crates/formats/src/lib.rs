//! Turns bytes into records, totals and integrity results. It takes readers, never paths.
//!
//! [`open_table`] returns a [`TableReader`] for delimited text, workbooks, JSON, Parquet and log lines, also inside
//! gzip, zstd, xz, bzip2, lz4 or zip. [`integrity::validate_file`] checks a file of any other format.

pub mod aggregate;
mod archive;
mod content;
mod decompress;
pub mod digest;
pub mod error;
pub mod file_type;
pub mod inspection;
pub mod integrity;
pub mod readers;
pub mod source;
pub mod structure;
mod xml;

pub use content::{TextInput, open_text};
pub use digest::{compute_row_digest, compute_sha256, have_equal_bytes};
pub use error::{Limit, TableError};
pub use file_type::detect_file_type;
pub use inspection::{Inspector, is_read_whole};
pub use integrity::is_web_page;
pub use readers::{Batch, ReadOptions, Row, RowSpan, TableReader, TableStatistics, TypedSum, open_table};
pub use source::Encoding;
pub use structure::{Header, Layout, normalize_name};
