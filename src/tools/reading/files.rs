//! The present contents of the expected files.

use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use assurance_core::diff::LineMismatch;
use assurance_core::line_ranges::parse_read;
use assurance_core::task::TaskState;
use assurance_core::text::truncate_text;
use assurance_formats::source::decode_text;
use rayon::prelude::*;

use crate::fs::{Directory, OpenError, OpenFile};
use crate::tools::ToolError;

/// For one file whose text is compared with a log or a diff. No context window takes this much.
const MAX_FILE_TEXT_BYTES: u64 = 64 << 20;
/// For the text of all files in one call, with the overhead of their lines.
const MAX_TOTAL_TEXT_BYTES: u64 = 1 << 30;
/// An estimate of what the line matcher stores for each line.
const OVERHEAD_BYTES_PER_LINE: u64 = 32;
const READ_BUFFER_BYTES: std::ops::RangeInclusive<u64> = 64..=1 << 16;

pub(in crate::tools) struct FileContents {
    pub line_count: u64,
    /// Empty unless it was requested.
    pub text: String,
}

/// Why an expected file cannot count as read.
#[derive(Debug, thiserror::Error)]
pub(in crate::tools) enum FileError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("is over the limit of {} MiB for a log or a diff: exclude it", MAX_FILE_TEXT_BYTES >> 20)]
    TooLarge,
    #[error("is not text, so its lines cannot be compared: exclude it")]
    NotText,
    #[error(transparent)]
    Outdated(#[from] LineMismatch),
}

pub(in crate::tools) type LoadedFile = Result<FileContents, FileError>;

/// Loads the file at each of `paths`. No text reaches a result, so hidden files are allowed.
pub(in crate::tools) fn load_files(
    directory: &Directory,
    paths: &[&str],
    needs_text: bool,
    task: &TaskState,
) -> Result<Vec<LoadedFile>, ToolError> {
    let total_bytes = AtomicU64::new(0);
    let load_file = |path: &&str| {
        task.check_cancelled()?;
        let contents = match open_file(directory, path) {
            Ok(file) => read_contents(&file, needs_text, task),
            Err(error) => {
                reject_line_range(directory, path, &error)?;
                Err(error.into())
            }
        };
        if needs_text && let Ok(contents) = &contents {
            reserve_memory(&total_bytes, contents)?;
        }
        Ok(contents)
    };
    paths.par_iter().map(load_file).collect()
}

/// Opens `path` as a file name: `-` and `~` have no special meaning, and `\` may separate directories.
pub(super) fn open_file(directory: &Directory, path: &str) -> Result<OpenFile, OpenError> {
    let path = if path.starts_with(['-', '~']) { format!("./{path}") } else { path.to_owned() };
    match directory.open_allowing_hidden(&path) {
        Err(OpenError::NotFound) if path.contains('\\') => directory.open_allowing_hidden(&path.replace('\\', "/")),
        result => result,
    }
}

/// Fails if `path` was not found only because it has the form `a.rs:1-20`.
fn reject_line_range(directory: &Directory, path: &str, error: &OpenError) -> Result<(), ToolError> {
    if matches!(error, OpenError::NotFound)
        && let Ok(read) = parse_read(path, |_| false)
        && open_file(directory, read.path).is_ok()
    {
        let reason = "names lines, but only whole files can be expected. Expect the file and see its unread ranges";
        return Err(ToolError::invalid_argument("expected", path, reason).with_example([truncate_text(read.path)]));
    }
    Ok(())
}

fn reserve_memory(total_bytes: &AtomicU64, contents: &FileContents) -> Result<(), ToolError> {
    let bytes = contents.text.len() as u64 + contents.line_count * OVERHEAD_BYTES_PER_LINE;
    if total_bytes.fetch_add(bytes, Relaxed) + bytes <= MAX_TOTAL_TEXT_BYTES {
        return Ok(());
    }
    let description = format!(
        "The files need more than {} MiB, which is the limit for a log or a diff. Check fewer at a time.",
        MAX_TOTAL_TEXT_BYTES >> 20
    );
    Err(ToolError::LimitExceeded { description, remedies: Vec::new() })
}

fn read_contents(file: &OpenFile, needs_text: bool, task: &TaskState) -> LoadedFile {
    let reader = file.reader(task);
    if needs_text && reader.size() > MAX_FILE_TEXT_BYTES {
        return Err(FileError::TooLarge);
    }
    let buffer_bytes = reader.size().clamp(*READ_BUFFER_BYTES.start(), *READ_BUFFER_BYTES.end());
    let mut reader = BufReader::with_capacity(buffer_bytes as usize, decode_text(reader, None));
    let mut newline_count = 0;
    let mut has_unterminated_line = false;
    let mut bytes = Vec::new();
    while let block @ [.., last_byte] = reader.fill_buf().map_err(OpenError::from)? {
        newline_count += memchr::memchr_iter(b'\n', block).count() as u64;
        has_unterminated_line = *last_byte != b'\n';
        if needs_text {
            bytes.extend_from_slice(block);
        }
        let block_length = block.len();
        reader.consume(block_length);
    }
    file.check_unchanged()?;
    if bytes.contains(&0) {
        return Err(FileError::NotText);
    }
    // Clients also show a model U+FFFD for bytes that are not UTF-8.
    // Strict validation is several times faster than the lossy conversion.
    let text = String::from_utf8(bytes).unwrap_or_else(|error| error.into_utf8_lossy());
    Ok(FileContents { line_count: newline_count + u64::from(has_unterminated_line), text })
}
