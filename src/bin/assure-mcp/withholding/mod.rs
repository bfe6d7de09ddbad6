//! Decides what may be uploaded: rejects credentials, and withholds free text from PostgreSQL files.
//!
//! The markers and rules are those that the vendor documents for its own client. This module does no I/O and
//! imports nothing from the rest of the program, so that the fuzz crate can include it.

mod config;
mod credentials;
mod json;
mod sql;

use std::collections::BTreeMap;
use std::fmt;

use assurance_core::text::truncate_text;

pub use credentials::{CredentialKind, find_credential};
use sql::LiteralTable;

/// Markers can make a file about twelve times as large, so input is limited too. The API accepts 4 MiB.
const MAX_POSTGRESQL_FILE_BYTES: usize = 16 << 20;
/// The API's largest request body.
const MAX_UPLOAD_BYTES: usize = 64 << 20;
/// Formats that can hold SQL literals or table rows, and that no PostgreSQL profile reads.
const UNSUPPORTED_EXTENSIONS: &[&str] = &["sql", "psql", "dump", "log", "csv", "tsv", "jsonl", "ndjson", "yaml", "yml"];
/// Where the profiles that check source code take it.
const SOURCE_DIRECTORY: &str = "raw/repository/";

/// Files that may be sent. [`Upload::prepare`] is the only constructor, so the type proves that it ran.
pub struct Upload {
    files: BTreeMap<String, String>,
    withheld_counts: Option<WithheldCounts>,
}

#[derive(Debug, Default)]
pub struct WithheldCounts {
    pub comments: usize,
    pub literals: usize,
    pub expressions: usize,
}

/// Why an upload is rejected. It never holds text from the file.
#[derive(Debug)]
pub struct Rejection {
    pub file_name: String,
    pub line_number: Option<usize>,
    pub reason: RejectionReason,
}

#[derive(Debug, thiserror::Error)]
pub enum RejectionReason {
    #[error("contains {0}")]
    Credential(CredentialKind),
    #[error("is a credential file or must stay on this machine")]
    LocalOnlyFile,
    #[error("is neither a PostgreSQL configuration file nor JSON, so its SQL literals cannot be withheld")]
    UnsupportedFormat,
    #[error("is not valid JSON, so its SQL literals cannot be withheld")]
    InvalidJson,
    #[error("has an unclosed or misplaced quote, so the start of its comment cannot be determined")]
    InvalidQuoting,
    #[error("has a comment with a line separator other than LF or CRLF inside it")]
    LineSeparatorInComment,
    #[error("follows a comment that ends in `\\`, so it is a rule or a comment depending on the PostgreSQL version")]
    ContinuedComment,
    #[error(
        "exceeds the limit of {} MiB for a PostgreSQL file or {} MiB for all files",
        MAX_POSTGRESQL_FILE_BYTES >> 20,
        MAX_UPLOAD_BYTES >> 20
    )]
    TooLarge,
}

/// A [`Rejection`] before the file name is added.
struct FileError {
    line_number: Option<usize>,
    reason: RejectionReason,
}

impl Upload {
    /// Withholds comments and SQL literals if `profile` is a PostgreSQL profile. Line numbers never change.
    ///
    /// # Errors
    /// Fails if a credential would be sent, or if a file cannot be withheld safely.
    pub fn prepare(profile: &str, mut files: BTreeMap<String, String>) -> Result<Self, Rejection> {
        // The API rejects a misspelled profile only after the upload, so the match is lenient.
        let is_postgresql = profile.to_ascii_lowercase().contains("postgres");
        let mut counts = WithheldCounts::default();
        let mut literals = LiteralTable::default();
        let mut total_bytes = 0;
        for (name, text) in &mut files {
            let reject = |FileError { line_number, reason }| Rejection { file_name: name.clone(), line_number, reason };
            let base_name = get_base_name(name);
            if credentials::is_local_only_file(&base_name) {
                return Err(reject(RejectionReason::LocalOnlyFile.into()));
            }
            if is_postgresql {
                *text = withhold_postgresql_file(&base_name, text, &mut literals, &mut counts).map_err(reject)?;
            }
            reject_credentials(name, text).map_err(reject)?;
            total_bytes += text.len();
            if total_bytes > MAX_UPLOAD_BYTES {
                return Err(reject(RejectionReason::TooLarge.into()));
            }
        }
        Ok(Self { files, withheld_counts: is_postgresql.then_some(counts) })
    }

    pub fn get_files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// `None` for a profile whose files are sent unchanged.
    pub fn get_withheld_counts(&self) -> Option<&WithheldCounts> {
        self.withheld_counts.as_ref()
    }
}

/// The last path component, in lower case.
fn get_base_name(name: &str) -> String {
    name.trim().rsplit(['/', '\\']).next().unwrap_or(name).to_ascii_lowercase()
}

fn get_extension(base_name: &str) -> &str {
    base_name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// An included configuration file can have any name, so every file that is not JSON is treated as one.
fn withhold_postgresql_file(
    base_name: &str,
    text: &str,
    literals: &mut LiteralTable,
    counts: &mut WithheldCounts,
) -> Result<String, FileError> {
    let extension = get_extension(base_name);
    if text.len() > MAX_POSTGRESQL_FILE_BYTES {
        return Err(RejectionReason::TooLarge.into());
    }
    if UNSUPPORTED_EXTENSIONS.contains(&extension) {
        return Err(RejectionReason::UnsupportedFormat.into());
    }
    if extension == "json" || json::starts_like_json(text) {
        return json::withhold_literals(text, literals, counts);
    }
    config::withhold_comments(base_name, text, counts)
}

/// JSON strings are searched after decoding too, because escape sequences can hide a credential.
fn reject_credentials(name: &str, text: &str) -> Result<(), FileError> {
    let mut credential = find_credential(text).or_else(|| json::find_escaped_credential(text));
    // In source files, a JSON key `password` is usually a form label or a package name.
    if !name.starts_with(SOURCE_DIRECTORY) {
        credential = credential.or_else(|| json::find_password_field(text));
    }
    match credential {
        Some(credential) => Err(FileError::at_offset(text, credential.offset, credential.kind.into())),
        None => Ok(()),
    }
}

impl FileError {
    fn at_line(line_number: usize, reason: RejectionReason) -> Self {
        Self { line_number: Some(line_number), reason }
    }

    fn at_offset(text: &str, offset: usize, reason: RejectionReason) -> Self {
        Self::at_line(text[..offset].matches('\n').count() + 1, reason)
    }
}

impl From<RejectionReason> for FileError {
    fn from(reason: RejectionReason) -> Self {
        Self { line_number: None, reason }
    }
}

impl From<CredentialKind> for RejectionReason {
    fn from(kind: CredentialKind) -> Self {
        Self::Credential(kind)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", truncate_text(&self.file_name))?;
        if let Some(line_number) = self.line_number {
            write!(formatter, " line {line_number}")?;
        }
        write!(formatter, " {}.", self.reason)
    }
}

impl fmt::Display for WithheldCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { comments, literals, expressions } = self;
        write!(
            formatter,
            "Withheld before upload: {comments} comment(s), {literals} SQL literal(s) and {expressions} \
             unparsable SQL expression(s). Line numbers are unchanged."
        )
    }
}
