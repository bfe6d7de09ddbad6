//! The API's request validation. It shares no code with the client.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wiremock::Request;

/// The kind of malformation, as the API names it.
pub type Validation<T = ()> = Result<T, &'static str>;

const STATUSES: &[&str] = &["fails", "deviates", "missing_premise", "not_collected", "unresolved-security"];
const KINDS: &[&str] = &["friction", "wrong_reading", "coverage_gap", "model_proposal_intent"];

fn require(condition: bool, kind: &'static str) -> Validation {
    condition.then_some(()).ok_or(kind)
}

/// A header that was sent exactly once.
pub fn get_header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    let mut values = request.headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}

pub fn parse_query(request: &Request, allowed_names: &[&str]) -> Validation<BTreeMap<String, String>> {
    let mut query = BTreeMap::new();
    for (name, value) in request.url.query_pairs() {
        require(
            allowed_names.contains(&&*name) && query.insert(name.into_owned(), value.into_owned()).is_none(),
            "query",
        )?;
    }
    require(query.get("allow_partial").is_none_or(|value| value == "0" || value == "1"), "allow_partial")?;
    let is_policy = |words: &String| words == "never" || words.split(',').all(|word| STATUSES.contains(&word));
    require(query.get("fail_on").is_none_or(is_policy), "fail_on")?;
    Ok(query)
}

fn parse_body(request: &Request, fields: &[&str]) -> Validation<Value> {
    require(get_header(request, "content-type") == Some("application/json"), "body_encoding")?;
    require(get_header(request, "content-length") == Some(&request.body.len().to_string()), "body_encoding")?;
    require(!request.headers.contains_key("transfer-encoding"), "body_encoding")?;
    let body: Value = serde_json::from_slice(&request.body).map_err(|_| "body_not_json")?;
    require(has_only_fields(&body, fields), "body_shape")?;
    Ok(body)
}

fn has_only_fields(object: &Value, fields: &[&str]) -> bool {
    object.as_object().is_some_and(|object| object.keys().all(|name| fields.contains(&name.as_str())))
}

pub fn parse_idempotency_key(request: &Request) -> Validation<&str> {
    let is_valid = |key: &&str| {
        (16..=64).contains(&key.len())
            && key.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
    };
    get_header(request, "idempotency-key").filter(is_valid).ok_or("idempotency_key")
}

/// The profile and the decoded files.
pub fn parse_check(request: &Request) -> Validation<(String, BTreeMap<String, Vec<u8>>)> {
    let body = parse_body(request, &["profile", "files", "scope", "scope_binding"])?;
    require(!body.as_object().unwrap().values().any(Value::is_null), "body_shape")?;
    let profile = body["profile"].as_str().ok_or("body_shape")?;
    let is_scoped = profile == "http-observed-baseline";
    require(body["scope"].as_array().map(|ids| !ids.is_empty()) == is_scoped.then_some(true), "scope_missing")?;
    require(body["scope_binding"].is_object() == is_scoped, "scope_binding")?;
    let mut files = BTreeMap::new();
    for (name, content) in body["files"].as_object().ok_or("body_shape")? {
        require(name.starts_with("raw/") && name.split('/').all(|part| !["", ".", ".."].contains(&part)), "file_name")?;
        let content = content.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        files.insert(name.clone(), content.ok_or("file_value")?);
    }
    require(profile != "mysql-declared-model" || files.contains_key("raw/submission.json"), "file_missing")?;
    Ok((profile.into(), files))
}

pub fn parse_feedback(request: &Request) -> Validation<Value> {
    let fields =
        ["kind", "text", "check_id", "profile", "profile_wanted", "obligation", "package", "consent_follow_up"];
    let note = parse_body(request, &fields)?;
    let text = note["text"].as_str().unwrap_or_default();
    let is_plain = text.chars().all(|character| !character.is_control() || "\n\t".contains(character));
    require((1..=4096).contains(&text.len()) && is_plain, "feedback_body")?;
    require(KINDS.iter().any(|kind| note["kind"] == *kind), "feedback_body")?;
    let package = &note["package"];
    require(
        package.is_null() || has_only_fields(package, &["name", "version"]) && package["name"].is_string(),
        "feedback_body",
    )?;
    Ok(note)
}

/// With a double that accepted any request, the other tests would prove nothing.
#[test]
fn api_double_rejects_each_malformed_request() {
    let api = super::ApiDouble::start();
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let (valid_body, key) =
        (r#"{"files":{"raw/submission.json":"e30K"},"profile":"mysql-declared-model"}"#, "0123456789abcdef");
    for (query, key, body, fault) in [
        ("", key, valid_body.into(), None),
        ("", key, valid_body.replace("e30K", "e30="), Some("idempotency_key")),
        ("?allow_partial=1", key, valid_body.into(), Some("idempotency_key")),
        ("", "short", valid_body.into(), Some("idempotency_key")),
        ("?allow_partial=true", key, valid_body.into(), Some("allow_partial")),
        ("?fail_on=fails&fail_on=fails", key, valid_body.into(), Some("query")),
        ("?fail_on=never,fails", key, valid_body.into(), Some("fail_on")),
        ("", key, valid_body.replace("e30K", "e30"), Some("file_value")),
        ("", key, valid_body.replace("raw/", ""), Some("file_name")),
        ("", key, valid_body.replace("},", r#"},"fail_on":"fails","#), Some("body_shape")),
        ("", key, valid_body.replace("},", r#"},"scope":null,"#), Some("body_shape")),
    ] {
        let post = agent.post(format!("{}/v1/checks{query}", api.get_url())).content_type("application/json");
        let post = post.header("authorization", format!("Bearer {}", super::KEY)).header("idempotency-key", key);
        let response: Value = serde_json::from_reader(post.send(&body).unwrap().body_mut().as_reader()).unwrap();
        assert_eq!(response["detail"]["malformation"]["kind"].as_str(), fault, "{query} {body}");
    }
    assert_eq!(api.lock_state().get_charge_count(), 1);
}
