//! Withholds SQL literals in the catalog snapshot and the declaration.
//!
//! Strings are replaced in the source text. Parsing and serializing the document would change its line numbers.

use regex::regex;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::credentials::{
    Credential, CredentialKind, find_credential, find_secret_setting, is_secret_name, is_secret_value,
};
use super::sql::{LiteralTable, withhold_expression};
use super::{FileError, RejectionReason, WithheldCounts};

/// `qual` and `with_check` are the `pg_policies` view's names for the first two.
const EXPRESSION_KEYS: &[&str] = &["polqual", "polwithcheck", "qual", "with_check", "declared_predicate"];

/// What the strings at and below a position in the document are.
#[derive(Clone, Copy)]
enum Field {
    Other,
    Supabase,
    SupabaseTenant,
    Expression,
    /// The checker compares these with policy literals by number.
    BucketName,
    /// The value of a key such as `password`.
    Secret,
    /// The `name` column of a `pg_settings` row.
    SettingName,
    /// A value column of a `pg_settings` row.
    SettingValue,
}

impl Field {
    fn get_child(self, key: &str) -> Self {
        match (self, key.to_ascii_lowercase().as_str()) {
            (Self::Expression | Self::BucketName, _) => self,
            (_, key) if EXPRESSION_KEYS.contains(&key) => Self::Expression,
            (_, "supabase") => Self::Supabase,
            (Self::Supabase, "tenant") => Self::SupabaseTenant,
            (Self::Supabase, "buckets" | "buckets_without_policy") => Self::BucketName,
            (Self::SupabaseTenant, "caller") => Self::Expression,
            (_, "name") => Self::SettingName,
            (_, "setting" | "boot_val" | "reset_val") => Self::SettingValue,
            (_, key) if is_secret_key(key) => Self::Secret,
            _ => Self::Other,
        }
    }
}

struct StringValue<'a> {
    offset: usize,
    /// With its quotes and escape sequences.
    source: &'a str,
    field: Field,
}

pub fn starts_like_json(text: &str) -> bool {
    regex!(r"^\u{feff}?\s*[{\[]").is_match(text)
}

pub fn withhold_literals(
    text: &str,
    literals: &mut LiteralTable,
    counts: &mut WithheldCounts,
) -> Result<String, FileError> {
    serde_json::from_str::<IgnoredAny>(text.trim_start_matches('\u{feff}'))
        .map_err(|error| FileError::at_line(error.line(), RejectionReason::InvalidJson))?;
    let mut output = String::with_capacity(text.len());
    let mut copied_length = 0;
    let mut is_secret_setting = false;
    for StringValue { offset, source, field } in list_string_values(text) {
        let value =
            decode_string(source).ok_or_else(|| FileError::at_offset(text, offset, RejectionReason::InvalidJson))?;
        let replacement = match field {
            Field::Expression => withhold_expression(&value, literals, counts),
            Field::BucketName => {
                counts.literals += 1;
                literals.get_marker(value.clone())
            }
            _ if is_secret(field, &value, is_secret_setting) => {
                return Err(FileError::at_offset(text, offset, CredentialKind::SecretSetting.into()));
            }
            Field::SettingName => {
                is_secret_setting = is_secret_name(&value);
                continue;
            }
            _ => continue,
        };
        if replacement != value {
            output.push_str(&text[copied_length..offset]);
            output.push_str(&Value::String(replacement).to_string());
            copied_length = offset + source.len();
        }
    }
    output.push_str(&text[copied_length..]);
    Ok(output)
}

/// `is_secret_setting` is about the last `name` before `value` in the document.
fn is_secret(field: Field, value: &str, is_secret_setting: bool) -> bool {
    match field {
        Field::SettingValue if is_secret_setting => is_secret_value(value),
        _ => find_secret_setting(value).is_some(),
    }
}

/// Narrower than [`is_secret_name`], because a key can be a table name such as `public.api_key`.
fn is_secret_key(key: &str) -> bool {
    matches!(key, "password" | "passwd" | "rolpassword") || key.starts_with("app.") && is_secret_name(key)
}

/// Searches the string values that have escape sequences. The offset is that of the string in `text`.
pub fn find_escaped_credential(text: &str) -> Option<Credential> {
    if !starts_like_json(text) {
        return None;
    }
    list_string_values(text).filter(|string| string.source.contains('\\')).find_map(|string| {
        let credential = find_credential(&decode_string(string.source)?)?;
        Some(Credential { offset: string.offset, ..credential })
    })
}

/// Searches for a key such as `password` whose value is a string.
pub fn find_password_field(text: &str) -> Option<Credential> {
    if !starts_like_json(text) {
        return None;
    }
    let mut secrets = list_string_values(text).filter(|string| matches!(string.field, Field::Secret));
    let secret = secrets.find(|string| is_secret_value(string.source.trim_matches('"')))?;
    Some(Credential { kind: CredentialKind::SecretSetting, offset: secret.offset })
}

/// Every string that is not a key, in document order. An array's items have the field of the array.
fn list_string_values(text: &str) -> impl Iterator<Item = StringValue<'_>> {
    let mut parent_fields = Vec::new();
    let mut field = Field::Other;
    regex!(r#""(?:[^"\\]|\\.)*"(?:\s*:)?|[{}]"#).find_iter(text).filter_map(move |token| {
        match token.as_str() {
            "{" => parent_fields.push(field),
            "}" => field = parent_fields.pop()?,
            source => match source.strip_suffix(':') {
                Some(key) => field = parent_fields.last()?.get_child(&decode_string(key).unwrap_or_default()),
                None => return Some(StringValue { offset: token.start(), source, field }),
            },
        }
        None
    })
}

fn decode_string(source: &str) -> Option<String> {
    serde_json::from_str(source).ok()
}
