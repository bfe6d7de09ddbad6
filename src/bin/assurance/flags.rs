//! A flag for each parameter of a tool, and the tool's input from those flags.

use std::ffi::OsString;
use std::io;

use assurance::fs::OpenError;
use assurance::tools::{
    Context, JsonObject, OutputMode, Parameter, ParameterKind, Tool, ToolDefinition, ToolError, parse_arguments,
};
use assurance_formats::source::decode_text;
use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::Value;

pub fn build_subcommand(tool: &ToolDefinition) -> Command {
    let format = Arg::new("format")
        .long("format")
        .value_name("FORMAT")
        .value_parser(["text", "json", "markdown"])
        .conflicts_with("json")
        .help("The output format. markdown suits a CI job summary");
    Command::new(tool.command)
        .about(tool.title)
        .args((tool.list_parameters)().iter().map(build_flag))
        .arg(build_switch("json", "Print the result as JSON, with whole lists"))
        .arg(format)
        .arg(build_switch("exit_zero", "Exit 0 whatever the verdict").conflicts_with("fail_on_gap"))
        .arg(build_switch("fail_on_gap", "Exit 1 unless the check passes, which is the default"))
}

/// A flag without a value that belongs to the command line, not to the tool.
pub fn build_switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name.replace('_', "-")).action(ArgAction::SetTrue).help(help)
}

/// A positional alternative to the flag of `parameter`.
pub fn build_positional(parameter: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(format!("{parameter}_by_position"))
        .value_name(placeholder)
        .help(help)
        .conflicts_with(parameter)
        .value_parser(NonEmptyStringValueParser::new())
}

/// clap leaves the values as strings, so that both adapters validate them with [`parse_arguments`].
fn build_flag(parameter: &Parameter) -> Arg {
    let help = match &parameter.kind {
        _ if parameter.name == "folder" => "The directory to work in. Default: the current one.".to_owned(),
        ParameterKind::Enum(variants) => format!("{} One of: {}", parameter.description, variants.join(" ")),
        _ => parameter.description.clone(),
    };
    let flag = Arg::new(&parameter.name).long(parameter.name.replace('_', "-")).help(help);
    match parameter.kind {
        ParameterKind::Boolean => {
            flag.value_name("true|false").num_args(0..=1).require_equals(true).default_missing_value("true")
        }
        ParameterKind::StringList { .. } => flag.value_name(&parameter.placeholder).action(ArgAction::Append),
        ParameterKind::JsonList | ParameterKind::JsonObject => flag.value_name("JSON|FILE|-"),
        ParameterKind::String | ParameterKind::Enum(_) | ParameterKind::Integer { .. } | ParameterKind::Number => {
            flag.value_name(&parameter.placeholder)
        }
    }
}

/// Rewrites `--flag true` as `--flag=true`. Any other word after a boolean flag is a positional argument.
pub fn join_boolean_values(command: &Command, words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        match joined.last_mut() {
            Some(previous) if (word == "true" || word == "false") && is_boolean_flag(command, previous) => {
                previous.extend(["=".into(), word]);
            }
            _ => joined.push(word),
        }
    }
    joined
}

fn is_boolean_flag(command: &Command, word: &OsString) -> bool {
    let Some(name) = word.to_str().and_then(|word| word.strip_prefix("--")) else { return false };
    let mut flags = command.get_subcommands().flat_map(Command::get_arguments);
    flags.any(|flag| flag.is_require_equals_set() && flag.get_long() == Some(name))
}

pub fn get_output_mode(matches: &ArgMatches) -> OutputMode {
    match matches.get_one::<String>("format").map(String::as_str) {
        _ if matches.get_flag("json") => OutputMode::Json,
        Some("json") => OutputMode::Json,
        Some("markdown") => OutputMode::Markdown,
        _ => OutputMode::Text,
    }
}

/// # Errors
/// As [`collect_arguments`] and [`parse_arguments`].
pub fn parse_input<T: Tool>(matches: &ArgMatches, context: &Context) -> Result<T::Input, ToolError> {
    parse_arguments(collect_arguments(&ToolDefinition::new::<T>(), matches, context)?)
}

/// The flags as JSON arguments. A flag that takes JSON may name a file of JSON instead.
///
/// # Errors
/// Fails if a value is empty, a file cannot be read, or two flags read standard input.
pub fn collect_arguments(
    tool: &ToolDefinition,
    matches: &ArgMatches,
    context: &Context,
) -> Result<JsonObject, ToolError> {
    let parameters = (tool.list_parameters)();
    let flags: Vec<(&Parameter, Vec<&str>)> =
        parameters.iter().filter_map(|parameter| Some((parameter, get_values(parameter, matches)?))).collect();
    // The second reader of standard input would see an empty file.
    let mut stdin_flags = flags.iter().filter(|(_, values)| values.contains(&"-"));
    if let (Some((first, _)), Some((second, _))) = (stdin_flags.next(), stdin_flags.next()) {
        let reason =
            format!("and {} cannot both read standard input", context.output_mode.format_parameter(&second.name));
        return Err(ToolError::unusable_argument(&first.name, reason));
    }
    let mut arguments = JsonObject::new();
    for (parameter, values) in flags {
        arguments.insert(parameter.name.clone(), convert_values(parameter, values, context)?);
    }
    Ok(arguments)
}

fn get_values<'a>(parameter: &Parameter, matches: &'a ArgMatches) -> Option<Vec<&'a str>> {
    let values = match matches.get_many::<String>(&parameter.name) {
        Some(values) => values,
        None => matches.try_get_many::<String>(&format!("{}_by_position", parameter.name)).ok()??,
    };
    Some(values.map(String::as_str).collect())
}

fn convert_values(parameter: &Parameter, values: Vec<&str>, context: &Context) -> Result<Value, ToolError> {
    let text = match (&parameter.kind, values.as_slice()) {
        (ParameterKind::StringList { .. }, _) => return Ok(values.into()),
        (ParameterKind::JsonList | ParameterKind::JsonObject, [path]) if !path.trim_start().starts_with(['[', '{']) => {
            read_text_file(path, &parameter.name, context)?
        }
        _ => values.concat(),
    };
    // To a tool, "" means absent. Here it is an unset shell variable or an empty file, and a check that
    // silently lost its range or its facts would pass for the wrong reason.
    if text.is_empty() {
        return Err(ToolError::unusable_argument(&parameter.name, "is empty"));
    }
    Ok(text.into())
}

/// Reads the file or pipe at `path`, or standard input for `-`.
///
/// # Errors
/// Fails, naming `parameter`, if the file cannot be read as text.
pub fn read_text_file(path: &str, parameter: &str, context: &Context) -> Result<String, ToolError> {
    let to_tool_error = |source: OpenError| ToolError::open_failed(parameter, path, source);
    let file = context.access.open_directory(None)?.open(path).map_err(to_tool_error)?;
    io::read_to_string(decode_text(file.reader(context.task), None)).map_err(|error| to_tool_error(error.into()))
}
