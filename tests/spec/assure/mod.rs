//! Tests of the built `assure-mcp` against a loopback test double of the API.

mod charges;
mod contract;
mod credentials;
mod double;
mod goldens;
mod key;
mod network;
mod requests;
mod responses;
mod retries;
#[cfg(target_os = "linux")]
mod tls;
mod withholding;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::thread;

use serde_json::{Value, json};

use crate::support::{Client, Fixture};
use double::ApiDouble;

/// A fake key in the real format.
const KEY: &str = "asr_0000abcd_made-up-for-tests_made-up-for-tests_0000000";
const SECRET: &str = KEY.split_at(13).1;
const POSTGRESQL_PROFILE: &str = "postgresql-declared-model";
const FIRST_CHECK_ID: &str = "c0000000000000000000000000000001";

/// The server, its home directory and its API. Dropping it asserts that the key was never printed.
struct Session {
    client: Client,
    api: ApiDouble,
    home: Fixture,
}

impl Session {
    fn new() -> Self {
        Self::with_command(|_, _| {})
    }

    fn with_command(configure: impl FnOnce(&mut Command, &ApiDouble)) -> Self {
        let (api, home) = (ApiDouble::start(), Fixture::new());
        let mut command = create_command(&api, &home);
        configure(&mut command, &api);
        Self { client: Client::spawn(&mut command).initialize(), api, home }
    }

    fn with_variable(name: &str, value: &str) -> Self {
        Self::with_command(|command, _| _ = command.env(name, value))
    }

    #[track_caller]
    fn call_ok(&mut self, tool: &str, arguments: Value) -> Value {
        self.call_tool(tool, arguments, false)
    }

    #[track_caller]
    fn call_error(&mut self, tool: &str, arguments: Value) -> Value {
        let envelope = self.call_tool(tool, arguments, true);
        assert!(["schema", "outcome", "reason", "action"].iter().all(|name| envelope[name].is_string()), "{envelope}");
        envelope
    }

    /// Runs a check, and returns the files of the request that the API received.
    #[track_caller]
    fn upload_files(&mut self, profile: &str, files: Value) -> BTreeMap<String, String> {
        self.call_ok("assure_check", json!({"profile": profile, "files": files}));
        let request = self.api.lock_state().requests.pop().unwrap();
        let (_, files) = contract::parse_check(&request).unwrap();
        files.into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
    }

    /// Asserts that a check of one file fails without a request, and returns the failure.
    #[track_caller]
    fn assert_file_rejected(&mut self, profile: &str, name: &str, text: &str) -> Value {
        let result = self.client.call("assure_check", json!({"profile": profile, "files": {name: text}}));
        assert!(self.api.take_requests().is_empty(), "{name} was sent: {text}");
        assert_eq!(result["isError"], true);
        result["structuredContent"].clone()
    }

    #[track_caller]
    fn call_tool(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let mut result = self.client.call(tool, arguments);
        assert_eq!(result["isError"], is_error, "{result}");
        let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        result["structuredContent"].take()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !thread::panicking() {
            let run = self.client.finish();
            assert!(!run.stdout.contains(SECRET), "the key was printed");
            assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        }
    }
}

/// Every test starts the program with this command, which does not inherit the real environment.
fn create_command(api: &ApiDouble, home: &Fixture) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_assure-mcp"));
    // Windows needs SystemRoot for sockets, and coverage runs need their profile path.
    let inherited =
        std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot") || name == "LLVM_PROFILE_FILE");
    command.env_clear().envs(inherited).current_dir(&home.directory);
    command.env("HOME", &home.directory).env("USERPROFILE", &home.directory);
    command.env("ASSURE_KEY_FILE", home.write("key", format!("{KEY}\n")));
    command.env("ASSURE_API", api.get_url()).env("ASSURE_SIMULATE_SLEEP", "1");
    command
}

fn create_check_arguments(text: &str) -> Value {
    json!({"profile": "mysql-declared-model", "files": {"raw/submission.json": text}})
}

fn with_field(mut arguments: Value, name: &str, value: Value) -> Value {
    arguments[name] = value;
    arguments
}

fn list_example_calls() -> [(&'static str, Value); 5] {
    [
        ("assure_usage", json!({})),
        ("assure_profiles", json!({})),
        ("assure_check", create_check_arguments("{}")),
        ("assure_feedback", json!({"text": "A note."})),
        ("assure_tree", json!({"check_id": FIRST_CHECK_ID})),
    ]
}

#[track_caller]
fn assert_contains(text: &Value, expected: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(expected)), "{text} does not contain {expected:?}");
}

/// A loopback listener for faults below HTTP, which wiremock cannot simulate. Returns `host:port`.
fn start_tcp_server(mut serve: impl FnMut(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().flatten().for_each(&mut serve));
    address
}

/// Reads a request up to the end of its headers.
fn read_http_headers(stream: &TcpStream) {
    BufReader::new(stream).lines().map_while(Result::ok).find(String::is_empty);
}
