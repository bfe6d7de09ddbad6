//! JSON arguments into a typed input, with the coercions that MCP clients need.

use assurance_core::text::truncate_text;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{JsonObject, Parameter, ParameterKind, ToolError, list_parameters};

/// # Errors
/// Fails on an unknown argument, a missing required one, or a value of the wrong type.
pub fn parse_arguments<Input: DeserializeOwned + JsonSchema>(arguments: JsonObject) -> Result<Input, ToolError> {
    let arguments = coerce_arguments(arguments, &list_parameters::<Input>())?;
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let parameter = error.path().iter().next().map_or_else(|| "arguments".to_owned(), ToString::to_string);
        ToolError::unusable_argument(&parameter, format!("is not valid ({})", truncate_text(&error.to_string())))
    })
}

fn coerce_arguments(arguments: JsonObject, parameters: &[Parameter]) -> Result<JsonObject, ToolError> {
    let mut coerced = JsonObject::new();
    for (name, value) in arguments {
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            return Err(ToolError::UnknownArgument { name });
        };
        // Models fill the optional arguments that they do not use with null or "".
        if value.is_null() || value == "" {
            continue;
        }
        let value = coerce_value(&parameter.kind, value).map_err(|invalid| {
            let (expected, invalid) = (describe_kind(&parameter.kind), truncate_text(&invalid.to_string()));
            ToolError::unusable_argument(&name, format!("must be {expected}, not {invalid}"))
        })?;
        coerced.insert(name, value);
    }
    match parameters.iter().find(|parameter| parameter.is_required && !coerced.contains_key(&parameter.name)) {
        Some(parameter) => Err(ToolError::missing_argument(&[&parameter.name])),
        None => Ok(coerced),
    }
}

/// Converts `value` to the JSON type of `kind`. The error is the part of `value` that cannot be converted.
fn coerce_value(kind: &ParameterKind, value: Value) -> Result<Value, Value> {
    match (kind, value) {
        (ParameterKind::String, value @ Value::String(_))
        | (ParameterKind::Boolean, value @ Value::Bool(_))
        | (ParameterKind::Number, value @ Value::Number(_))
        | (ParameterKind::JsonList, value @ Value::Array(_))
        | (ParameterKind::JsonObject, value @ Value::Object(_)) => Ok(value),
        (ParameterKind::String, Value::Number(number)) => Ok(number.to_string().into()),
        (ParameterKind::Enum(variants), Value::String(text)) => find_variant(variants, &text).ok_or(text.into()),
        (ParameterKind::Integer { minimum, maximum }, Value::Number(number)) => match number.as_u64() {
            Some(integer) if (*minimum..=*maximum).contains(&integer) => Ok(integer.into()),
            _ => Err(number.into()),
        },
        (ParameterKind::JsonList, value @ Value::Object(_)) => Ok(vec![value].into()),
        (ParameterKind::StringList { .. }, Value::Array(items)) => items.into_iter().map(coerce_list_item).collect(),
        (kind, Value::String(text)) => coerce_stringified_json(kind, text),
        (_, value) => Err(value),
    }
}

/// Some clients send lists, objects and numbers as JSON inside a string.
fn coerce_stringified_json(kind: &ParameterKind, text: String) -> Result<Value, Value> {
    match (kind, serde_json::from_str(&text)) {
        (ParameterKind::StringList { .. }, Ok(list @ Value::Array(_))) => coerce_value(kind, list),
        (ParameterKind::StringList { accepts_single_string: true }, _) => Ok(vec![text].into()),
        (_, Ok(Value::String(_)) | Err(_)) => Err(text.into()),
        (_, Ok(value)) => coerce_value(kind, value),
    }
}

fn coerce_list_item(item: Value) -> Result<Value, Value> {
    match item {
        Value::String(_) => Ok(item),
        Value::Number(number) if !number.as_str().contains(['.', 'e', 'E']) => Ok(number.as_str().into()),
        _ => Err(item),
    }
}

/// Ignores letter case, and the difference between a space, a hyphen and an underscore.
fn find_variant(variants: &[String], text: &str) -> Option<Value> {
    let normalized = text.trim().replace([' ', '-'], "_");
    let variant = variants.iter().find(|variant| variant.replace('-', "_").eq_ignore_ascii_case(&normalized))?;
    Some(variant.as_str().into())
}

fn describe_kind(kind: &ParameterKind) -> String {
    match kind {
        ParameterKind::String => "a string".into(),
        ParameterKind::Enum(variants) => {
            let quoted: Vec<String> = variants.iter().map(|variant| format!("{variant:?}")).collect();
            format!("one of {}", quoted.join(", "))
        }
        ParameterKind::Boolean => "true or false".into(),
        ParameterKind::Integer { minimum, maximum } => format!("an integer from {minimum} to {maximum}"),
        ParameterKind::Number => "a number".into(),
        ParameterKind::StringList { .. } => "a list of strings or integers".into(),
        ParameterKind::JsonList => "a list".into(),
        ParameterKind::JsonObject => "an object".into(),
    }
}
