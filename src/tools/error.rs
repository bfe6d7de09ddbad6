//! Why a call gave no result.

use assurance_core::task::Cancelled;
use assurance_core::text::truncate_text;
use serde_json::Value;

use super::{OutputMode, Parameter};
use crate::fs::{DirectoryError, OpenError, WalkError};

/// An invalid call. Variants hold plain parameter names, which [`ToolError::format_message`] writes in the
/// caller's syntax.
#[derive(Debug)]
pub enum ToolError {
    UnknownArgument {
        name: String,
    },
    /// One of `parameters` is required.
    MissingArgument {
        parameters: Vec<String>,
    },
    /// `reason` continues a sentence that starts with the parameter and `value`, as in "is not a date".
    /// Without `example`, the message shows the parameter's declared example.
    InvalidArgument {
        parameter: String,
        value: Option<String>,
        reason: String,
        example: Option<Box<Value>>,
    },
    ConflictingArguments {
        first: String,
        second: String,
    },
    /// `parameter` has no effect without `requires`.
    DependentArgument {
        parameter: String,
        requires: String,
    },
    Open {
        parameter: String,
        path: String,
        source: OpenError,
    },
    /// `description` is a sentence that states the limit. Each of `remedies` is a parameter that reduces the job.
    LimitExceeded {
        description: String,
        remedies: Vec<&'static str>,
    },
    Directory(DirectoryError),
    Walk(WalkError),
    Cancelled,
    ThreadPool(rayon::ThreadPoolBuildError),
}

impl ToolError {
    pub fn missing_argument(parameters: &[&str]) -> Self {
        Self::MissingArgument { parameters: parameters.iter().map(|&name| name.to_owned()).collect() }
    }

    pub fn invalid_argument(parameter: &str, value: impl ToString, reason: impl ToString) -> Self {
        let value = Some(value.to_string());
        Self::InvalidArgument { parameter: parameter.into(), value, reason: reason.to_string(), example: None }
    }

    /// [`ToolError::InvalidArgument`] for a `reason` that does not depend on one value, or that quotes it itself.
    pub fn unusable_argument(parameter: &str, reason: impl ToString) -> Self {
        Self::InvalidArgument { parameter: parameter.into(), value: None, reason: reason.to_string(), example: None }
    }

    pub fn conflicting_arguments(first: &str, second: &str) -> Self {
        Self::ConflictingArguments { first: first.into(), second: second.into() }
    }

    pub fn dependent_argument(parameter: &str, requires: &str) -> Self {
        Self::DependentArgument { parameter: parameter.into(), requires: requires.into() }
    }

    pub fn open_failed(parameter: &str, path: &str, source: OpenError) -> Self {
        Self::Open { parameter: parameter.into(), path: path.into(), source }
    }

    /// Replaces the declared example of an invalid argument with a value that works for this call's data.
    #[must_use]
    pub fn with_example(mut self, value: impl Into<Value>) -> Self {
        if let Self::InvalidArgument { example, .. } = &mut self {
            *example = Some(Box::new(value.into()));
        }
        self
    }

    /// The message for a caller in `mode`. `parameters` are those of the tool that was called.
    pub fn format_message(&self, mode: OutputMode, parameters: &[Parameter]) -> String {
        let format_example = |name: &str| format_declared_example(name, mode, parameters);
        match self {
            Self::UnknownArgument { name } => format_unknown_argument(&truncate_text(name), mode, parameters),
            Self::MissingArgument { parameters: names } => {
                let examples: Vec<String> = names.iter().map(|name| format_example(name)).collect();
                format!("{} is required. For example: {}", format_alternatives(names, mode), examples.join(" or "))
            }
            Self::InvalidArgument { parameter, value, reason, example } => {
                let value = value.as_ref().map(|value| format!(" {:?}", truncate_text(value))).unwrap_or_default();
                let example = match example {
                    Some(example) => mode.format_argument(parameter, Value::clone(example)),
                    None => format_example(parameter),
                };
                format!("{}{value} {reason}. For example: {example}", mode.format_parameter(parameter))
            }
            Self::ConflictingArguments { first, second } => format!(
                "{} and {} cannot be used together. Keep one, for example: {}",
                mode.format_parameter(first),
                mode.format_parameter(second),
                format_example(second)
            ),
            Self::DependentArgument { parameter, requires } => {
                format!("{} needs {}.", mode.format_parameter(parameter), format_example(requires))
            }
            Self::Open { parameter, path, source } => {
                format!("{} {:?} {source}.", mode.format_parameter(parameter), truncate_text(path))
            }
            Self::LimitExceeded { description, remedies } if remedies.is_empty() => description.clone(),
            Self::LimitExceeded { description, remedies } => {
                let examples: Vec<String> = remedies.iter().map(|name| format_example(name)).collect();
                format!("{description} Reduce the job, for example with {}.", examples.join(" or "))
            }
            Self::Directory(error) => error.to_string(),
            Self::Walk(error) => error.to_string(),
            Self::Cancelled => Cancelled.to_string(),
            Self::ThreadPool(error) => format!("No thread could be started: {error}"),
        }
    }
}

impl From<Cancelled> for ToolError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<DirectoryError> for ToolError {
    fn from(error: DirectoryError) -> Self {
        Self::Directory(error)
    }
}

impl From<WalkError> for ToolError {
    fn from(error: WalkError) -> Self {
        Self::Walk(error)
    }
}

impl From<rayon::ThreadPoolBuildError> for ToolError {
    fn from(error: rayon::ThreadPoolBuildError) -> Self {
        Self::ThreadPool(error)
    }
}

/// The argument with its declared example, or only its name if it has none.
fn format_declared_example(name: &str, mode: OutputMode, parameters: &[Parameter]) -> String {
    match parameters.iter().find(|parameter| parameter.name == name) {
        Some(Parameter { example: Some(example), .. }) => mode.format_argument(name, example.clone()),
        _ => mode.format_parameter(name),
    }
}

fn format_alternatives(names: &[String], mode: OutputMode) -> String {
    names.iter().map(|name| mode.format_parameter(name)).collect::<Vec<_>>().join(" or ")
}

fn format_unknown_argument(name: &str, mode: OutputMode, parameters: &[Parameter]) -> String {
    let Some(first) = parameters.first() else {
        return format!("Unknown argument `{name}`. This tool takes none.");
    };
    let names = parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
    match find_nearest_parameter(name, parameters) {
        Some(nearest) => {
            let example = format_declared_example(&nearest.name, mode, parameters);
            format!("Unknown argument `{name}`. The nearest is {example}. This tool takes: {names}.")
        }
        None => {
            let example = format_declared_example(&first.name, mode, parameters);
            format!("Unknown argument `{name}`. This tool takes: {names}. For example: {example}")
        }
    }
}

/// The parameter that `name` misspells, shortens or extends. A model follows any hint, so a distant match
/// is worse than none.
fn find_nearest_parameter<'a>(name: &str, parameters: &'a [Parameter]) -> Option<&'a Parameter> {
    let name = name.to_lowercase().replace('-', "_");
    let candidates = parameters.iter().filter(|parameter| are_similar_names(&name, &parameter.name));
    candidates.min_by_key(|parameter| strsim::osa_distance(&name, &parameter.name))
}

fn are_similar_names(first: &str, second: &str) -> bool {
    const CHARACTERS_PER_EDIT: usize = 4;
    strsim::osa_distance(first, second) <= first.len().max(second.len()) / CHARACTERS_PER_EDIT
        || first.split('_').any(|word| word == second)
        || second.split('_').any(|word| word == first)
}
