//! Rejects a call whose arguments contain a secret, before they are parsed.
//!
//! This runs first because parse errors quote a truncated value, and part of a secret cannot be redacted.

use assurance::tools::JsonObject;
use assurance_core::text::truncate_text;
use serde_json::Value;

use crate::failure::Failure;
use crate::key::ApiKey;
use crate::withholding::find_credential;

pub fn reject_secrets(arguments: &JsonObject, key: &ApiKey) -> Result<(), Failure> {
    for (parameter, value) in arguments {
        if parameter == "files" {
            reject_secrets_in_files(value, key)?;
        } else {
            reject_secrets_in_value(parameter, value, key)?;
        }
    }
    Ok(())
}

/// Searches file contents only for the configured key. `Upload::prepare` searches them for other credentials
/// after withholding, so that a password in a withheld comment does not block the check.
fn reject_secrets_in_files(files: &Value, key: &ApiKey) -> Result<(), Failure> {
    // Some clients send an object as JSON inside a string.
    let parsed_files = files.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let Value::Object(files) = parsed_files.as_ref().unwrap_or(files) else {
        return reject_secrets_in_value("files", files, key);
    };
    for (name, content) in files {
        reject_secrets_in_text("files", name, key)?;
        if let Some(line_index) = content.as_str().unwrap_or_default().lines().position(|line| key.occurs_in(line)) {
            let reason = format!("{:?} line {} contains the API key.", truncate_text(name), line_index + 1);
            return Err(Failure::secret_in_input(reason));
        }
    }
    Ok(())
}

fn reject_secrets_in_value(parameter: &str, value: &Value, key: &ApiKey) -> Result<(), Failure> {
    match value {
        Value::String(text) => reject_secrets_in_text(parameter, text, key),
        Value::Array(items) => items.iter().try_for_each(|item| reject_secrets_in_value(parameter, item, key)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            reject_secrets_in_text(parameter, name, key)?;
            reject_secrets_in_value(parameter, field, key)
        }),
        _ => Ok(()),
    }
}

fn reject_secrets_in_text(parameter: &str, text: &str, key: &ApiKey) -> Result<(), Failure> {
    let secret = match find_credential(text) {
        _ if key.occurs_in(text) => "the API key".to_owned(),
        Some(credential) => credential.kind.to_string(),
        None => return Ok(()),
    };
    let parameter = key.redact_text(parameter.to_owned());
    Err(Failure::secret_in_input(format!("`{}` contains {secret}.", truncate_text(&parameter))))
}
