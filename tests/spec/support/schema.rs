//! Validates a value against a schema in the portable subset, as a strict client does.

use serde_json::{Value, json};

/// The first part of `value` that `schema` forbids.
pub fn find_schema_violation(value: &Value, schema: &Value) -> Option<String> {
    let has_valid_type = match schema["type"].as_str() {
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_u64() || value.is_i64(),
        Some("number") => value.is_number(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => !value.is_null(),
    };
    let is_valid_variant = schema["enum"].as_array().is_none_or(|variants| variants.contains(value));
    let mut required_names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if !has_valid_type || !is_valid_variant || required_names.any(|name| value.get(name).is_none()) {
        return Some(format!("{value} does not fit {schema}"));
    }
    match value {
        Value::Array(items) => items.iter().find_map(|item| find_schema_violation(item, &schema["items"])),
        Value::Object(fields) => {
            fields.iter().find_map(|(name, field)| find_schema_violation(field, &schema["properties"][name]))
        }
        _ => None,
    }
}

#[test]
fn a_planted_schema_violation_is_detected() {
    let items = json!({"type": "string", "enum": ["a"]});
    let schema =
        json!({"type": "object", "required": ["list"], "properties": {"list": {"type": "array", "items": items}}});
    assert_eq!(find_schema_violation(&json!({"list": ["a"]}), &schema), None);
    for planted in [json!({}), json!({"list": null}), json!({"list": [1]}), json!({"list": ["b"]})] {
        assert!(find_schema_violation(&planted, &schema).is_some(), "{planted}");
    }
}
