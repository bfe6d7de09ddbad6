//! The `expected_diff` argument.

use std::io::Read;

use assurance_core::diff::{Diff, DiffError, parse_diff};
use assurance_core::text::truncate_text;
use assurance_formats::source::decode_text;

use super::{Input, files};
use crate::fs::{Directory, OpenError};
use crate::tools::{Context, ToolError};

const PARAMETER: &str = "expected_diff";
/// More than a million lines, which no reviewer reads.
const MAX_DIFF_BYTES: u64 = 64 << 20;

pub(super) struct ExpectedDiff {
    /// The diff's name in messages.
    pub name: String,
    /// Empty if there is a `parse_error`.
    pub diff: Diff,
    pub parse_error: Option<DiffError>,
}

impl ExpectedDiff {
    /// Returns `None` if `input` has no diff.
    pub fn load(input: &Input, directory: &Directory, context: &Context) -> Result<Option<Self>, ToolError> {
        let Some(path) = &input.expected_diff else { return Ok(None) };
        input.expected.check_unused(PARAMETER)?;
        let bytes = read_diff(path, directory, context)?;
        let file_exists = |path: &str| files::open_file(directory, path).is_ok();
        // The files are decoded in the same way, so their lines compare equal.
        let (diff, parse_error) = match parse_diff(&String::from_utf8_lossy(&bytes), file_exists) {
            Ok(diff) => (diff, None),
            Err(error) => (Diff::default(), Some(error)),
        };
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let name = if path == "-" { "standard input".to_owned() } else { truncate_text(file_name) };
        Ok(Some(Self { name, diff, parse_error }))
    }

    pub fn list_paths(&self) -> Vec<String> {
        self.diff.changes.iter().map(|change| change.path.clone()).collect()
    }

    pub fn format_derivation(&self) -> String {
        format!("expected from the diff in {}", self.name)
    }
}

fn read_diff(path: &str, directory: &Directory, context: &Context) -> Result<Vec<u8>, ToolError> {
    let to_tool_error = |source: OpenError| ToolError::open_failed(PARAMETER, path, source);
    let file = directory.open(path).map_err(to_tool_error)?;
    let reader = file.reader(context.task);
    if reader.size() > MAX_DIFF_BYTES {
        let description = format!("The diff is over the limit of {} MiB. Split it by path.", MAX_DIFF_BYTES >> 20);
        return Err(ToolError::LimitExceeded { description, remedies: Vec::new() });
    }
    let mut bytes = Vec::new();
    decode_text(reader, None).read_to_end(&mut bytes).map_err(|error| to_tool_error(error.into()))?;
    file.check_unchanged().map_err(to_tool_error)?;
    Ok(bytes)
}
