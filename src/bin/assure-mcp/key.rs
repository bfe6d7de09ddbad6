//! The API key. It is read for each call, so that a rotated key works, and it leaves this module only as an
//! `Authorization` header.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, mem};

use assurance_formats::source::decode_text;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use ureq::http::HeaderValue;

use crate::failure::{Failure, LocalOutcome};
use crate::settings::get_variable;

/// As in the vendor's client. Current keys have 56 characters.
const MAX_KEY_LENGTH: usize = 512;
/// Enough for the longest key in UTF-16, with blank lines around it.
const MAX_KEY_FILE_BYTES: u64 = 4096;
/// A shorter key is a placeholder for a test double, and would match ordinary text.
const MIN_SECRET_LENGTH: usize = 8;
const REDACTION_MARKER: &str = "[key removed]";

pub struct ApiKey(SecretString);

impl ApiKey {
    /// No error message contains the path, because the variable may hold the key itself by mistake.
    pub fn load() -> Result<Self, Failure> {
        let (path, description) = locate_key_file()?;
        let text = read_key_file(&path)
            .map_err(|error| create_key_failure(format!("{description} could not be read: {error}.")))?;
        let key = text.expose_secret().trim();
        if !(1..=MAX_KEY_LENGTH).contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(create_key_failure(format!("{description} must contain only the key, on one line.")));
        }
        Ok(Self(key.into()))
    }

    pub fn to_authorization_header(&self) -> HeaderValue {
        let mut header = HeaderValue::try_from(format!("Bearer {}", self.0.expose_secret()))
            .expect("`load` accepts only visible ASCII");
        header.set_sensitive(true);
        header
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.get_secret_part().len() >= MIN_SECRET_LENGTH && text.contains(self.get_secret_part())
    }

    /// Operates on parsed JSON, so that a key written with escape sequences is found too.
    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact_text(mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.redact_json(field));
                *fields = mem::take(fields).into_iter().map(|(name, field)| (self.redact_text(name), field)).collect();
            }
            _ => {}
        }
    }

    pub fn redact_text(&self, text: String) -> String {
        if !text.contains(self.get_secret_part()) {
            return text;
        }
        text.replace(self.0.expose_secret(), REDACTION_MARKER).replace(self.get_secret_part(), REDACTION_MARKER)
    }

    /// In `asr_<id>_<secret>` the id is public, so the last part alone discloses the key.
    fn get_secret_part(&self) -> &str {
        let key = self.0.expose_secret();
        match key.strip_prefix("asr_").and_then(|rest| rest.split_once('_')) {
            Some((_, secret)) if secret.len() >= MIN_SECRET_LENGTH => secret,
            _ => key,
        }
    }
}

/// The path of the key file, and its description for error messages. An unreadable `ASSURE_KEY_FILE` never
/// falls back to `ASSURE_LANE`, which may belong to another account.
fn locate_key_file() -> Result<(PathBuf, &'static str), Failure> {
    if let Some(path) = get_variable("ASSURE_KEY_FILE").map(PathBuf::from) {
        // Clients start a server without a shell that would expand `~`.
        let path = match path.strip_prefix("~") {
            Ok(relative_path) => get_home_directory()?.join(relative_path),
            Err(_) => path,
        };
        return Ok((path, "The file that ASSURE_KEY_FILE names"));
    }
    let Some(lane) = get_variable("ASSURE_LANE") else {
        return Err(create_key_failure("Neither ASSURE_KEY_FILE nor ASSURE_LANE is set."));
    };
    let path = get_home_directory()?.join(".assure-dogfood").join(format!("{}.key", validate_lane(&lane)?));
    Ok((path, "The file ~/.assure-dogfood/<ASSURE_LANE>.key"))
}

fn validate_lane(lane: &OsStr) -> Result<&str, Failure> {
    let is_allowed = |character: char| character.is_alphanumeric() || "._-".contains(character);
    match lane.to_str() {
        Some(lane) if !lane.starts_with('.') && lane.chars().all(is_allowed) => Ok(lane),
        _ => Err(create_key_failure(
            "ASSURE_LANE must be a name such as `main`, of letters, digits, `.`, `_` and `-`. It cannot be a path.",
        )),
    }
}

fn get_home_directory() -> Result<PathBuf, Failure> {
    env::home_dir().ok_or_else(|| create_key_failure("The home directory is not known."))
}

fn read_key_file(path: &Path) -> io::Result<SecretString> {
    // Checked before opening, because opening a FIFO blocks until it has a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_KEY_FILE_BYTES {
        return Err(io::Error::other(format!("it is not a regular file of at most {MAX_KEY_FILE_BYTES} bytes")));
    }
    let file = File::open(path)?.take(MAX_KEY_FILE_BYTES);
    Ok(io::read_to_string(decode_text(file, None))?.into())
}

fn create_key_failure(reason: impl Into<String>) -> Failure {
    let action = "Nothing was sent. In this server's configuration, set ASSURE_KEY_FILE to the path of a file that \
                  holds the API key, or set ASSURE_LANE to use ~/.assure-dogfood/<ASSURE_LANE>.key.";
    Failure::local(LocalOutcome::Unauthenticated, reason, action)
}
