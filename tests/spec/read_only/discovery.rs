//! What a client is told when it connects, in each way of opening a session.

use assurance::mcp::{LocalTools, ToolProvider};
use serde_json::{Value, json};

use crate::support::schema::find_schema_violation;
use crate::support::transcript::replay_transcript;
use crate::support::{Client, Fixture};

const INSTRUCTIONS: &str = LocalTools::INSTRUCTIONS;

fn start_uninitialized_server(fixture: &Fixture) -> Client {
    Client::spawn(Client::create_server_command().arg("--root").arg(&fixture.root))
}

fn request_tools() -> Vec<Value> {
    let mut listing = Fixture::new().start_server().request("tools/list", json!({}));
    let tools: Vec<Value> = serde_json::from_value(listing["result"]["tools"].take()).unwrap();
    assert_eq!(tools.len(), assurance::tools::list_tools().len());
    tools
}

#[test]
fn a_handshake_session_matches_its_snapshot() {
    replay_transcript(
        "protocol-handshake",
        &mut start_uninitialized_server(&Fixture::new()),
        &[(INSTRUCTIONS, "[instructions]")],
    );
}

#[test]
fn a_discovery_session_matches_its_snapshot() {
    replay_transcript(
        "protocol-discovery",
        &mut start_uninitialized_server(&Fixture::new()),
        &[(INSTRUCTIONS, "[instructions]")],
    );
}

#[test]
fn a_client_that_disconnects_at_once_gets_a_silent_exit() {
    let run = start_uninitialized_server(&Fixture::new()).finish();
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
}

/// Apart from the transcript, so that accepting a snapshot cannot weaken it.
#[test]
fn every_tool_is_marked_read_only() {
    let hints = json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false});
    for tool in request_tools() {
        assert_eq!(tool["annotations"], hints, "{}", tool["name"]);
    }
}

#[test]
fn descriptions_and_schemas_fit_every_client() {
    assert!(INSTRUCTIONS.chars().count() < 2_000);
    for tool in request_tools() {
        let name = tool["name"].as_str().unwrap();
        assert!(name.len() <= 30 && INSTRUCTIONS.contains(name), "{name}");
        assert!(tool["description"].as_str().unwrap().chars().count() < 1_000, "{name}");
        assert!(tool["inputSchema"].to_string().len() < 4_000, "{name}");
        assert!(is_portable(&tool["inputSchema"]), "{tool}");
        assert!(is_portable(&tool["outputSchema"]), "{tool}");
    }
    for planted in [json!({"type": "array"}), json!({"type": ["string", "null"]}), json!({"$ref": "#"}), json!(true)] {
        assert!(!is_portable(&json!({"type": "object", "properties": {"a": planted}})), "{planted}");
    }
}

#[test]
fn every_parameter_has_a_description_and_an_example_that_fits_its_schema() {
    for tool in assurance::tools::list_tools() {
        let schema = (tool.build_input_schema)();
        for parameter in (tool.list_parameters)() {
            let name = format!("{} {}", tool.name, parameter.name);
            assert!(!parameter.description.is_empty(), "{name}");
            let example = parameter.example.unwrap_or_else(|| panic!("{name} has no example"));
            assert_eq!(find_schema_violation(&example, &schema["properties"][&parameter.name]), None, "{name}");
        }
    }
}

/// One `type` a node, typed `items` in every array, and only the keywords that all clients take.
fn is_portable(schema: &Value) -> bool {
    const KEYWORDS: [&str; 6] = ["type", "description", "enum", "items", "properties", "required"];
    let mut properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    schema.as_object().is_some_and(|schema| schema.keys().all(|keyword| KEYWORDS.contains(&keyword.as_str())))
        && schema["type"].is_string()
        && (schema["type"] != "array" || is_portable(&schema["items"]))
        && properties.all(is_portable)
}

#[test]
fn the_tool_list_matches_its_snapshot() {
    replay_transcript("protocol-tools", &mut start_uninitialized_server(&Fixture::new()), &[]);
}
