//! The HTTP form of a check. Equal input gives an equal body and idempotency key, in any order of the files.

use std::collections::BTreeSet;

use assurance::tools::JsonObject;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::tools::CheckInput;
use crate::withholding::Upload;

const IDEMPOTENCY_KEY_LENGTH: usize = 32;

type Query = Vec<(&'static str, String)>;

pub struct Submission {
    pub body: String,
    pub idempotency_key: String,
    pub query: Query,
    /// The API applies `fail_on` when it serves a verdict, so each poll repeats it.
    pub poll_query: Query,
}

impl Submission {
    /// The files come from `upload`, never from `input`. Their names and sizes are validated by the API, which
    /// knows each profile's limits and lists them in its rejection.
    pub fn new(input: &CheckInput, upload: &Upload) -> Self {
        let mut poll_query = Query::new();
        if let Some(statuses) = normalize_fail_on(&input.fail_on) {
            poll_query.push(("fail_on", statuses));
        }
        let mut query = poll_query.clone();
        if input.allow_partial {
            query.push(("allow_partial", "1".into()));
        }
        let body = build_body(input, upload);
        let idempotency_key = compute_idempotency_key(&body, upload, input.allow_partial);
        Self { body: to_canonical_json(body), idempotency_key, query, poll_query }
    }
}

/// The API rejects an empty `scope` or `scope_binding`, and models send those for arguments that they do not use.
fn build_body(input: &CheckInput, upload: &Upload) -> Value {
    let files: JsonObject =
        upload.get_files().iter().map(|(name, text)| (name.clone(), BASE64_STANDARD.encode(text).into())).collect();
    let mut body = json!({"profile": input.profile});
    body["files"] = files.into();
    if !input.scope.is_empty() {
        body["scope"] = input.scope.clone().into();
    }
    if !input.scope_binding.is_empty() {
        body["scope_binding"] = input.scope_binding.clone().into();
    }
    body
}

/// The vendor's algorithm. It omits `fail_on`, as the API does when it compares a repeated request.
fn compute_idempotency_key(body: &Value, upload: &Upload, allow_partial: bool) -> String {
    let manifest: Value = upload
        .get_files()
        .iter()
        .map(|(name, text)| json!({"bytes": text.len(), "path": name, "sha256": hash_text(text)}))
        .collect();
    let mut key = hash_json(json!({
        "bundle_sha256": hash_json(manifest),
        "profile": body["profile"],
        "query": if allow_partial { "allow_partial=1" } else { "" },
        "scope_sha256": body.get("scope").cloned().map(hash_json),
        "scope_binding_sha256": body.get("scope_binding").cloned().map(hash_json),
        "requirements_sha256": null,
        "repository": null,
        "commit": null,
        "provenance": null,
    }));
    key.truncate(IDEMPOTENCY_KEY_LENGTH);
    key
}

/// The distinct statuses, sorted and joined by commas.
fn normalize_fail_on(fail_on: &[String]) -> Option<String> {
    let statuses: BTreeSet<String> = fail_on
        .iter()
        .flat_map(|item| item.split(','))
        .map(|status| status.trim().to_lowercase())
        .filter(|status| !status.is_empty())
        .collect();
    (!statuses.is_empty()).then(|| Vec::from_iter(statuses).join(","))
}

fn to_canonical_json(mut value: Value) -> String {
    value.sort_all_objects();
    value.to_string()
}

fn hash_json(value: Value) -> String {
    hash_text(&to_canonical_json(value))
}

fn hash_text(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}
