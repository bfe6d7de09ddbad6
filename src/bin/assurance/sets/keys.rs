//! KEYS at the command line: a file, `-` for standard input, or a list.

use std::path::Path;

use assurance::tools::key_source::{ExpectedFileInput, ExpectedInput};
use assurance::tools::{Context, DirectoryInput, ToolError};
use assurance_core::keys::KeyNormalizer;

/// The keys of a file that are examined to decide whether it lists paths.
const SAMPLE_KEY_COUNT: usize = 20;

/// Moves `list` to `file` if its only value is a file or a pipe. Otherwise splits its values into keys.
///
/// # Errors
/// Fails if the only value looks like a path but is not a file, since it is probably a mistyped file name.
pub fn resolve_key_list(
    parameter: &str,
    list: &mut Option<Vec<String>>,
    file: &mut Option<String>,
    directory: &DirectoryInput,
) -> Result<(), ToolError> {
    if let Some(path) = find_single_file(list, directory).filter(|_| file.is_none()) {
        (*list, *file) = (None, Some(path));
        return Ok(());
    }
    if let Some([value]) = list.as_deref()
        && !value.contains([',', '\n'])
        && value.contains(['/', '\\', '.'])
    {
        let error = ToolError::invalid_argument(parameter, value, "is not a file. If it is one key, add a comma");
        return Err(error.with_example(format!("{value},")));
    }
    split_values(list);
    Ok(())
}

/// Like [`resolve_key_list`], for files that must be read: a single file is itself expected, unless it lists files.
pub fn resolve_path_list(input: &mut ExpectedInput, directory: &DirectoryInput, context: &Context) {
    let is_list = |path: &String| {
        let is_pipe = path == "-" || !(Path::new(path).is_file() || Path::new(path).is_dir());
        is_pipe || input.files.expected_column.is_some() || lists_files(path, directory, context)
    };
    match find_single_file(&input.expected, directory)
        .filter(|path| input.files.expected_file.is_none() && is_list(path))
    {
        Some(path) => (input.expected, input.files.expected_file) = (None, Some(path)),
        None => split_values(&mut input.expected),
    }
}

/// Replaces each value with the keys that [`split_list`] finds in it.
pub fn split_values(list: &mut Option<Vec<String>>) {
    if let Some(values) = list {
        *values = values.iter().flat_map(|value| split_list(value)).map(str::to_owned).collect();
    }
}

/// Splits at line breaks, as in `"$(git diff --name-only)"`, or else at commas.
pub fn split_list(value: &str) -> Vec<&str> {
    value.split(if value.contains('\n') { '\n' } else { ',' }).collect()
}

/// Returns the path to give the tool, if the only value of `list` is a file or a pipe.
fn find_single_file(list: &Option<Vec<String>>, directory: &DirectoryInput) -> Option<String> {
    let [value] = list.as_deref()? else { return None };
    if value == "-" {
        return Some(value.clone());
    }
    if !Path::new(value).exists() {
        return None;
    }
    if directory.folder.is_none() {
        return Some(value.clone());
    }
    // The shell completed the path from the working directory, and the tool would resolve it from --folder.
    Some(std::path::absolute(value).ok()?.display().to_string())
}

/// Whether most of the first keys in the file at `path` are files in `directory`.
fn lists_files(path: &str, directory: &DirectoryInput, context: &Context) -> bool {
    let files = ExpectedFileInput { expected_file: Some(path.into()), ..ExpectedFileInput::default() };
    let input = ExpectedInput { files, ..ExpectedInput::default() };
    let Ok(source) = input.load(&DirectoryInput::default(), &KeyNormalizer::Exact, context) else { return false };
    let mut sample = source.list_keys();
    sample.truncate(SAMPLE_KEY_COUNT);
    let base = Path::new(directory.folder.as_deref().unwrap_or("."));
    2 * sample.iter().filter(|key| base.join(key.trim()).is_file()).count() > sample.len()
}
