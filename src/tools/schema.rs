//! JSON schemas in the subset that every MCP client accepts: one `type` on each node, and no `$schema`,
//! `$ref`, `anyOf`, `format` or `null`.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::JsonObject;

const INPUT_KEYWORDS: &[&str] = &["type", "enum", "items", "properties", "required", "description"];
const OUTPUT_FIELD_KEYWORDS: &[&str] = &["type", "enum", "items"];

pub fn build_input_schema<Input: JsonSchema>() -> JsonObject {
    let mut schema = select_keywords(&generate_schema::<Input>(), INPUT_KEYWORDS);
    // The input struct's doc comment is for Rust readers.
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| JsonObject::new().into());
    schema
}

/// Declares the top-level fields, without descriptions. A result explains itself, and the nested fields would add
/// 1,500 tokens to `tools/list`, which is in every context window.
pub fn build_output_schema<Output: JsonSchema>() -> JsonObject {
    let schema = generate_schema::<Output>();
    let properties = select_in_properties(&schema["properties"], OUTPUT_FIELD_KEYWORDS);
    JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties)])
}

/// The schema of `T` with one type on each node, and with its examples, bounds and extensions.
pub(super) fn generate_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(simplify_node)).into_generator();
    generator.into_root_schema_for::<T>().into()
}

fn simplify_node(schema: &mut Schema) {
    let Some(node) = schema.as_object_mut() else { return };
    unwrap_optional(node);
    merge_enum_variants(node);
    if let Some(Value::String(description)) = node.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// Turns the schema of `Option<T>` into that of `T`. An optional field is one that `required` omits.
fn unwrap_optional(node: &mut JsonObject) {
    if let Some(Value::Array(alternatives)) = node.get("anyOf")
        && let [Value::Object(inner), null] = alternatives.as_slice()
        && null["type"] == "null"
    {
        let inner = inner.clone();
        node.shift_remove("anyOf");
        for (keyword, value) in inner {
            node.entry(keyword).or_insert(value);
        }
    }
    if let Some(Value::Array(types)) = node.get("type")
        && let [inner, null] = types.as_slice()
        && null == "null"
    {
        node["type"] = inner.clone();
    }
    if let Some(Value::Array(variants)) = node.get_mut("enum") {
        variants.retain(|variant| !variant.is_null());
    }
}

/// schemars describes a unit enum whose variants have doc comments as `oneOf`.
fn merge_enum_variants(node: &mut JsonObject) {
    let Some(Value::Array(alternatives)) = node.get("oneOf") else { return };
    if alternatives.iter().any(|alternative| alternative["type"] != "string") {
        return;
    }
    let mut variants: Vec<Value> = Vec::new();
    for alternative in alternatives {
        variants.extend(alternative.get("const").cloned());
        variants.extend(alternative["enum"].as_array().into_iter().flatten().cloned());
    }
    node.shift_remove("oneOf");
    node.insert("type".into(), "string".into());
    node.insert("enum".into(), variants.into());
}

fn select_keywords(schema: &Value, keywords: &[&str]) -> JsonObject {
    let mut selected = JsonObject::new();
    for &keyword in keywords {
        let value = match (keyword, schema.get(keyword)) {
            (_, None) => continue,
            ("items", Some(items)) => select_keywords(items, keywords).into(),
            ("properties", Some(properties)) => select_in_properties(properties, keywords),
            (_, Some(value)) => value.clone(),
        };
        selected.insert(keyword.into(), value);
    }
    selected
}

fn select_in_properties(properties: &Value, keywords: &[&str]) -> Value {
    let properties = properties.as_object().into_iter().flatten();
    properties.map(|(name, property)| (name, select_keywords(property, keywords))).collect()
}
