//! Golden transcripts of the five tools.

use super::*;
use crate::support::transcript::replay_transcript;

#[test]
fn assure_tools_match_the_golden_transcript() {
    replay_transcript("assure-tools", &mut Session::new().client, &[]);
}

#[test]
fn assure_failures_match_the_golden_transcript() {
    let mut session = Session::new();
    session.api.lock_state().is_free_tier = true;
    session.api.lock_state().pending_response_count = 100;
    replay_transcript("assure-failures", &mut session.client, &[]);
}

/// Separate from the transcript, so that accepting a snapshot cannot weaken it.
#[test]
fn annotations_declare_side_effects_and_schemas_fit_client_limits() {
    let listing = Session::new().client.request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 5);
    for tool in tools {
        let has_side_effects = tool["name"] == "assure_check" || tool["name"] == "assure_feedback";
        assert_eq!(tool["annotations"]["readOnlyHint"], !has_side_effects);
        assert_eq!(tool["annotations"]["openWorldHint"], true);
        assert!(tool.get("outputSchema").is_none());
        assert!(tool["description"].as_str().unwrap().len() < 1_000 && tool["inputSchema"].to_string().len() < 4_000);
    }
}
