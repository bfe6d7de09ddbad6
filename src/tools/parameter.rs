//! A tool's parameters, read from the schema of its input type.

use schemars::JsonSchema;
use serde_json::Value;

use super::schema::generate_schema;

/// One field of an input struct.
///
/// | Field here | Declared on the input's field by |
/// |---|---|
/// | `description` | Its doc comment |
/// | `example` | `#[schemars(example = &"2024")]` |
/// | `placeholder` | `#[schemars(extend("x-placeholder" = "DATE"))]`. The default is the last word of the name |
/// | integer bounds | `#[schemars(range(min = 1, max = 12))]` |
/// | `accepts_single_string: false` | `#[schemars(extend("x-list-only" = true))]` |
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    pub is_required: bool,
    pub description: String,
    /// A working value, which error messages show.
    pub example: Option<Value>,
    /// Stands for the value in `--help`.
    pub placeholder: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    String,
    Enum(Vec<String>),
    Boolean,
    Integer {
        minimum: u64,
        maximum: u64,
    },
    Number,
    /// A list of strings or integers. For a list of keys, a single string is refused: it may be a comma list.
    StringList {
        accepts_single_string: bool,
    },
    /// A list of any JSON values.
    JsonList,
    JsonObject,
}

/// The parameters of `Input`, in the order of its fields.
pub fn list_parameters<Input: JsonSchema>() -> Vec<Parameter> {
    let schema = generate_schema::<Input>();
    let required_names = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, property)| Parameter {
            name: name.clone(),
            kind: ParameterKind::from_schema(property),
            is_required: required_names.iter().any(|required| required == name),
            description: property["description"].as_str().unwrap_or_default().to_owned(),
            example: property["examples"].get(0).cloned(),
            placeholder: get_placeholder(name, property),
        })
        .collect()
}

fn get_placeholder(name: &str, property: &Value) -> String {
    match property["x-placeholder"].as_str() {
        Some(placeholder) => placeholder.to_owned(),
        None => name.rsplit('_').next().unwrap_or(name).to_uppercase(),
    }
}

impl ParameterKind {
    fn from_schema(schema: &Value) -> Self {
        if let Some(variants) = schema["enum"].as_array() {
            return Self::Enum(variants.iter().filter_map(Value::as_str).map(str::to_owned).collect());
        }
        match schema["type"].as_str() {
            Some("string") => Self::String,
            Some("boolean") => Self::Boolean,
            Some("integer") => Self::Integer {
                minimum: schema["minimum"].as_u64().unwrap_or(0),
                maximum: schema["maximum"].as_u64().unwrap_or(i64::MAX as u64),
            },
            Some("number") => Self::Number,
            Some("array") if schema["items"]["type"] == "string" => {
                Self::StringList { accepts_single_string: schema["x-list-only"] != true }
            }
            Some("array") => Self::JsonList,
            _ => Self::JsonObject,
        }
    }
}
