//! Classifies a record that no parser accepts. Clients add metadata types in most releases, so an unknown type alone
//! is no warning.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::ParsedRecord;
use super::content::parse_json;

/// Parts of a type or field name that suggest removal from the context.
const REMOVAL_TERMS: &[&str] = &[
    "clear",
    "collaps",
    "compact",
    "compress",
    "delet",
    "discard",
    "drop",
    "elid",
    "evict",
    "forget",
    "mask",
    "prun",
    "purg",
    "redact",
    "remov",
    "replac",
    "reset",
    "revert",
    "rewind",
    "rewound",
    "rollback",
    "rolledback",
    "snip",
    "tombstone",
    "trim",
    "truncat",
    "undo",
];
/// Further parts that suggest it in a type name. As field names they are common in metadata.
const REMOVAL_TYPE_TERMS: &[&str] = &["context", "boundary", "summariz", "historyedit", "historyrewrit"];
/// Parts of a field name that lists earlier calls or messages.
const REFERENCE_TERMS: &[&str] = &["tooluseids", "toolids", "callids", "messageids", "uuids"];
const TYPE_FIELDS: [&str; 2] = ["type", "subtype"];
/// Fields whose object holds the record's own type and fields.
const ENVELOPE_FIELDS: [&str; 2] = ["payload", "data"];
/// Fields in which a record may hold text that the model was shown.
const CONTENT_FIELDS: [&str; 4] = ["message", "content", "output", "result"];

type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub fn classify_record(json: &str) -> ParsedRecord {
    // A damaged record may have been of any type.
    let Ok(fields) = serde_json::from_str::<Fields>(json) else {
        return ParsedRecord::Unknown { may_remove_context: true };
    };
    let nested: Vec<Fields> = ENVELOPE_FIELDS.iter().filter_map(|&name| parse_json(fields.get(name)?)).collect();
    let may_remove_context = suggests_removal(&fields) || nested.iter().any(suggests_removal);
    let has_content = CONTENT_FIELDS.iter().any(|&name| fields.contains_key(name))
        || parse_type_names(&fields).any(|name| name == "responseitem");
    if may_remove_context || has_content || !fields.contains_key("type") {
        return ParsedRecord::Unknown { may_remove_context };
    }
    ParsedRecord::Metadata
}

/// Whether the name of an unknown subtype suggests that it removes text from the context.
pub fn is_removal_type(type_name: &str) -> bool {
    let name = normalize_name(type_name);
    contains_any(&name, REMOVAL_TERMS) || contains_any(&name, REMOVAL_TYPE_TERMS)
}

fn suggests_removal(fields: &Fields) -> bool {
    let is_removal_field = |name: String| contains_any(&name, REMOVAL_TERMS) || contains_any(&name, REFERENCE_TERMS);
    // A flag or a counter, such as `"truncated": false` or `resets_at`, names nothing to remove.
    let mut collections = fields.iter().filter(|(_, value)| value.get().starts_with(['[', '{']));
    parse_type_names(fields).any(|name| is_removal_type(&name))
        || collections.any(|(name, _)| is_removal_field(normalize_name(name)))
}

fn parse_type_names(fields: &Fields) -> impl Iterator<Item = String> {
    TYPE_FIELDS.iter().filter_map(|&field| parse_json::<String>(fields.get(field)?)).map(|name| normalize_name(&name))
}

fn normalize_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn contains_any(name: &str, terms: &[&str]) -> bool {
    terms.iter().any(|term| name.contains(term))
}
