//! Interprets a call by the names of its arguments, which clients and MCP servers share more often than tool names.

use serde_json::Value;

use super::patch::{PATCH_START, parse_patch};
use super::script::interpret_script;
use super::shell::{interpret_argument_vector, interpret_command};
use super::{Change, Environment, FileWrite, Selection, ToolCall, get_file_name};

const COMMAND_FIELDS: &[&str] = &["command", "cmd"];
const DIRECTORY_FIELDS: &[&str] = &["workdir", "working_directory", "cwd", "dir_path", "directory"];
const PATH_FIELDS: &[&str] =
    &["file_path", "filePath", "absolute_path", "path", "relative_path", "target_file", "filename", "file", "uri"];
const PATH_LIST_FIELDS: &[&str] = &["paths", "file_paths", "files", "include"];
const PATTERN_FIELDS: &[&str] = &["pattern", "regex"];
const CONTENT_FIELDS: &[&str] = &["content", "file_text", "contents"];
const OLD_TEXT_FIELDS: &[&str] = &["old_string", "old_str", "oldText", "oldString"];
const NEW_TEXT_FIELDS: &[&str] = &["new_string", "new_str", "newText", "newString", "insert_text"];
const CONTINUATION_FIELDS: &[&str] = &["session_id", "cell_id", "task_id", "bash_id", "shell_id", "shellId"];
/// The values of `command` with which a text editor tool selects an operation on `path`.
const EDITOR_COMMANDS: [&str; 4] = ["view", "create", "str_replace", "insert"];

pub fn interpret_input(tool: &str, input: &Value, environment: Environment, call: &mut ToolCall) {
    if let Some(patch) = find_patch(input) {
        return call.writes.extend(parse_patch(patch, environment));
    }
    if let Some(script) = input.as_str().or(input["code"].as_str()) {
        return interpret_script(script, environment, call);
    }
    let directory = get_string(input, DIRECTORY_FIELDS).map(|directory| environment.resolve_path(directory));
    let environment =
        Environment { working_directory: directory.as_deref().unwrap_or(environment.working_directory), ..environment };
    match get_field(input, COMMAND_FIELDS) {
        Some(Value::Array(words)) => {
            let words = words.iter().filter_map(Value::as_str);
            interpret_argument_vector(words, environment, call);
        }
        Some(Value::String(operation)) if EDITOR_COMMANDS.contains(&operation.as_str()) => {
            interpret_file_tool(operation, input, environment, call);
        }
        Some(Value::String(command)) => interpret_command(command, environment, call),
        _ => interpret_file_tool(&tool.to_ascii_lowercase(), input, environment, call),
    }
}

fn find_patch(input: &Value) -> Option<&str> {
    let text = input.as_str().or(get_string(input, &["patch", "input"])).or(input["command"][1].as_str())?;
    text.trim_start().starts_with(PATCH_START).then_some(text)
}

/// `operation` is the tool's name in lower case, or the `command` of a text editor tool.
fn interpret_file_tool(operation: &str, input: &Value, environment: Environment, call: &mut ToolCall) {
    if let Some(id) = get_field(input, CONTINUATION_FIELDS) {
        call.continued_ids.push(id.as_str().map_or_else(|| id.to_string(), str::to_owned));
    }
    let path = get_string(input, PATH_FIELDS).map(|path| environment.resolve_path(path));
    if let Some(pattern) = get_string(input, PATTERN_FIELDS) {
        return interpret_search(pattern, path, environment, call);
    }
    let is_read = ["read", "view", "open"].iter().any(|verb| operation.contains(verb));
    let selection = if is_read { parse_selection(input) } else { Selection::Unknown };
    let listed_paths = get_field(input, PATH_LIST_FIELDS).and_then(Value::as_array).into_iter().flatten();
    for listed_path in listed_paths.filter_map(Value::as_str) {
        call.output.add_file(environment.resolve_path(listed_path), selection.clone(), true);
    }
    let Some(path) = path else { return };
    let changes = parse_changes(operation, input);
    call.writes.extend(changes.into_iter().map(|change| FileWrite { path: path.clone(), change }));
    call.output.add_directory(environment.working_directory);
    call.output.add_file(path, selection, true);
}

fn interpret_search(pattern: &str, path: Option<String>, environment: Environment, call: &mut ToolCall) {
    call.output.is_search = true;
    call.output.add_directory(environment.working_directory);
    if let Some(path) = path {
        let is_known_file = get_file_name(&path).contains('.');
        call.output.add_file(path, Selection::from_pattern(pattern, false), is_known_file);
    }
}

fn parse_selection(input: &Value) -> Selection {
    let get_number = |value: &Value| value.as_i64().or_else(|| value.as_str()?.parse().ok());
    if let Some(count) = input["tail"].as_u64() {
        return Selection::LastLines(count);
    }
    let first = [&input["offset"], &input["start_line"], &input["view_range"][0]].into_iter().find_map(get_number);
    let first = first.unwrap_or(1).max(1);
    let count = [&input["limit"], &input["head"]].into_iter().find_map(get_number);
    // `view_range` ends in -1 for the rest of the file.
    let last = [&input["end_line"], &input["view_range"][1]].into_iter().find_map(get_number).filter(|&last| last > 0);
    Selection::from_range(first, last.or(count.map(|count| (first - 1).saturating_add(count))).unwrap_or(i64::MAX))
}

fn parse_changes(operation: &str, input: &Value) -> Vec<Change> {
    if input["dryRun"] == true {
        return Vec::new();
    }
    if let Some(text) = get_string(input, CONTENT_FIELDS)
        && (operation.contains("write") || operation.contains("create"))
    {
        return vec![Change::Create(text.to_owned())];
    }
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    edits.iter().filter_map(parse_replacement).collect()
}

fn parse_replacement(edit: &Value) -> Option<Change> {
    Some(Change::Replace {
        new_text: get_string(edit, NEW_TEXT_FIELDS)?.to_owned(),
        old_text: get_string(edit, OLD_TEXT_FIELDS).unwrap_or_default().to_owned(),
        replaces_all: edit["replace_all"] == true || edit["allow_multiple"] == true,
    })
}

fn get_field<'a>(input: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let mut fields = input.as_object()?.iter();
    fields.find(|(name, value)| names.contains(&name.as_str()) && !value.is_null()).map(|(_, value)| value)
}

fn get_string<'a>(input: &'a Value, names: &[&str]) -> Option<&'a str> {
    get_field(input, names)?.as_str()
}
