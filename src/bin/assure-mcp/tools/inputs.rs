//! The arguments of each tool. A field's doc comment is its description for the model.

use std::collections::BTreeMap;

use assurance::tools::JsonObject;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

const EXAMPLE_CHECK_ID: &str = "0123456789abcdef0123456789abcdef";
const EXAMPLE_PROFILE: &str = "mysql-declared-model";

#[derive(Deserialize, JsonSchema)]
pub struct EmptyInput {}

#[derive(Deserialize, JsonSchema)]
pub struct CheckInput {
    /// A profile id from assure_profiles.
    #[schemars(example = EXAMPLE_PROFILE)]
    pub profile: String,
    /// File name to the file's whole text: not a path to read, and not base64. Only the names in the profile's
    /// inputs are accepted, and they start with raw/.
    #[serde(deserialize_with = "deserialize_files")]
    #[schemars(example = json!({"raw/submission.json": "{}\n"}))]
    pub files: BTreeMap<String, String>,
    /// The statuses that make policy.exit 1, from the profile's fail_on.accepted, or never. By default, fails.
    #[serde(default)]
    #[schemars(example = ["fails", "deviates"])]
    pub fail_on: Vec<String>,
    /// Recorded in the verdict's policy. Changing it makes a new check.
    #[serde(default)]
    #[schemars(example = true)]
    pub allow_partial: bool,
    /// The ids to check. Only for a profile that lists a scope.
    #[serde(default)]
    #[schemars(example = ["endpoint-001"], extend("x-list-only" = true))]
    pub scope: Vec<String>,
    /// Goes with scope. Its keys are those that the profile's scope.binding and scope.records name.
    #[serde(default)]
    #[schemars(example = json!({"endpoint_tokens": {"endpoint-001": "token"}, "identity_binding": {}}))]
    pub scope_binding: JsonObject,
    /// Run this input again after a timeout that was charged. It is charged again, so ask the user first.
    #[serde(default)]
    #[schemars(example = true)]
    pub resubmit: bool,
}

/// Also the body of `POST /v1/feedback`.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct FeedbackInput {
    /// The note, at most 4,096 bytes.
    #[schemars(example = &"The profile list gives no example.")]
    pub text: String,
    /// By default, friction.
    #[serde(default)]
    #[schemars(example = &"wrong_reading")]
    pub kind: FeedbackKind,
    /// The check that the note is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(example = EXAMPLE_CHECK_ID)]
    pub check_id: Option<String>,
    /// The profile that the note is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(example = EXAMPLE_PROFILE)]
    pub profile: Option<String>,
    /// An id for a profile that you wish existed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(example = &"redis-baseline")]
    pub profile_wanted: Option<String>,
    /// The id of the verdict's row that the note is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(example = &"AUTH-1")]
    pub obligation: Option<String>,
    /// The library that the note is about. It needs a name.
    #[serde(default, skip_serializing_if = "Package::is_empty")]
    #[schemars(example = json!({"name": "flask", "version": "3.1.0"}))]
    pub package: Package,
    /// True only if the user agrees to be contacted about the note.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(example = true)]
    pub consent_follow_up: Option<bool>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FeedbackKind {
    #[default]
    Friction,
    WrongReading,
    CoverageGap,
    ModelProposalIntent,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Package {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct TreeInput {
    /// The check_id of a verdict.
    #[schemars(example = EXAMPLE_CHECK_ID)]
    pub check_id: String,
}

impl Package {
    fn is_empty(&self) -> bool {
        self.name.is_none() && self.version.is_none()
    }
}

/// Parsed JSON is not accepted as a file: serializing it would check other bytes than those of the caller's file.
fn deserialize_files<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let mut files = BTreeMap::new();
    for (name, content) in JsonObject::deserialize(deserializer)? {
        let Value::String(text) = content else {
            return Err(D::Error::custom(format!("{name:?} is not a string")));
        };
        files.insert(name, text);
    }
    Ok(files)
}
