//! Whatever a client sends, each request gets a response and the server continues.

#[path = "../../../fuzz/invariants/framing.rs"]
mod invariants;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use assurance::limits::MAX_REQUEST_BYTES;
use serde_json::{Value, json};

use super::start_limited_server;
use crate::support::{Client, Fixture, get_project_path};

const SETS: &str = "check_set_coverage_tool";

/// With the `id` last, where the TypeScript clients put it.
fn build_call(arguments: &str) -> String {
    format!(
        r#"{{"method":"tools/call","params":{{"name":"{SETS}","arguments":{arguments}}},"jsonrpc":"2.0","id":"odd"}}"#
    )
}

#[track_caller]
fn assert_still_responds(server: &mut Client) {
    assert_eq!(server.call(SETS, json!({"expected": ["a", "b"], "found": ["a"]}))["structuredContent"]["read"], 1);
}

/// The message of the protocol error that `line` must get.
#[track_caller]
fn send_expecting_error(line: &[u8]) -> String {
    let fixture = Fixture::new();
    let mut server = start_limited_server(&fixture);
    server.send_bytes(line);
    server.send_line("");
    let reply = server.receive();
    assert_eq!(reply["id"], "odd", "{reply}");
    assert_still_responds(&mut server);
    reply["error"]["message"].as_str().unwrap().into()
}

#[test]
fn lines_that_are_not_requests_are_ignored() {
    let fixture = Fixture::new();
    let deep = "[".repeat(100_000);
    let invalid_lines: [&[u8]; 8] = [
        b"",
        b"{not json",
        b"\xff\xfe\0\x1b[2J",
        deep.as_bytes(),
        br#"{"jsonrpc":"2.0","id":7,"method":"tools/li"#,
        br#"{"jsonrpc":"2.0","id":7,"result":{}}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":404}}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}"#,
    ];
    let send_invalid_lines =
        |server: &mut Client| server.send_bytes(&[&invalid_lines.join(&b'\n')[..], b"\n"].concat());
    let mut server = Client::spawn(Client::create_server_command().current_dir(&fixture.root));
    send_invalid_lines(&mut server);
    let mut server = server.initialize();
    send_invalid_lines(&mut server);
    assert_still_responds(&mut server);
    let run = server.finish();
    let results = run.stdout.lines().filter(|line| serde_json::from_str::<Value>(line).unwrap().get("id").is_some());
    assert_eq!((run.code, results.count()), (0, 2), "{run:?}");
}

#[test]
fn a_request_with_a_broken_envelope_gets_an_error() {
    for line in [
        r#"{"id":"odd"}"#,
        r#"{"id":"odd","method":"tools/list"}"#,
        r#"{"jsonrpc":"2.0","id":"odd","method":7}"#,
        r#"{"jsonrpc":"2.0","id":"odd","method":"tools/call","params":[]}"#,
        r#"{"jsonrpc":"2.0","id":"odd","method":"no/such/method"}"#,
        &build_call("[1]"),
    ] {
        assert!(!send_expecting_error(line.as_bytes()).is_empty());
    }
}

#[test]
fn invalid_unicode_gets_an_error_response() {
    assert!(
        send_expecting_error(build_call(r#"{"expected":["half an emoji \ud83d"]}"#).as_bytes()).contains("as JSON")
    );
    let latin_1 = build_call(r#"{"expected":["caf?"]}"#)
        .bytes()
        .map(|byte| if byte == b'?' { 0xe9 } else { byte })
        .collect::<Vec<_>>();
    assert!(send_expecting_error(&latin_1).contains("as JSON"));
}

#[test]
fn nesting_of_any_depth_gets_a_response() {
    let nested = |depth: usize| build_call(&format!(r#"{{"expected":{}{}}}"#, "[".repeat(depth), "]".repeat(depth)));
    assert!(send_expecting_error(nested(200_000).as_bytes()).contains("recursion limit"));

    let fixture = Fixture::new();
    let mut server = fixture.start_server();
    server.send_line(&nested(120));
    assert_eq!(server.receive()["result"]["isError"], true);
    // Some clients send a list as JSON inside a string.
    assert_eq!(server.call(SETS, json!({"expected": "[".repeat(200_000), "found": []}))["isError"], true);
}

#[test]
fn an_oversized_request_is_refused_with_the_limit_and_a_remedy() {
    let long = send_expecting_error(
        build_call(&format!(r#"{{"expected":["{}"]}}"#, "a".repeat(MAX_REQUEST_BYTES))).as_bytes(),
    );
    assert!(long.contains("64 MiB") && long.contains("name a file"), "{long}");
    let dense =
        send_expecting_error(build_call(&format!(r#"{{"expected":[{}1]}}"#, "1,".repeat(4_000_000))).as_bytes());
    assert!(dense.contains("4000000 values") && dense.contains("name a file"), "{dense}");
}

#[test]
fn a_byte_order_mark_a_carriage_return_and_a_missing_last_line_break_are_tolerated() {
    let fixture = Fixture::new();
    let mut server = fixture.start_server();
    let line =
        build_call(r#"{"expected":[123456789012345678901234567890],"found":["123456789012345678901234567890"]}"#);
    server.send_line(&format!("\u{feff}{line}\r"));
    assert_eq!(server.receive()["result"]["structuredContent"]["complete"], true);
    server.send_bytes(br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#);
    assert!(server.finish().stdout.contains(r#""id":"last""#));
}

#[test]
fn two_hundred_pipelined_calls_each_get_their_own_response() {
    let fixture = Fixture::new();
    let mut server = start_limited_server(&fixture);
    let mut send = |count| {
        let arguments = json!({"expected": (0..count).collect::<Vec<u64>>(), "found": [0]});
        (server.send("tools/call", json!({"name": SETS, "arguments": arguments})), count)
    };
    let expected: BTreeMap<_, _> = (1..=200).map(&mut send).collect();
    let result = |reply: Value| {
        (reply["id"].as_u64().unwrap(), reply["result"]["structuredContent"]["required"].as_u64().unwrap())
    };
    assert_eq!((0..200).map(|_| result(server.receive())).collect::<BTreeMap<_, _>>(), expected);
}

#[test]
fn commas_inside_strings_do_not_count_as_values() {
    let fixture = Fixture::new();
    let key = format!("\"{}", ",".repeat(4_000_001));
    let result = fixture.start_server().call(SETS, json!({"expected": [key], "found": [key]}));
    assert_eq!(result["structuredContent"]["complete"], true);
}

#[test]
fn a_batch_gets_one_array_with_a_response_for_each_request() {
    let fixture = Fixture::new();
    let mut server = fixture.start_server();
    let call = build_call(r#"{"expected":["a"],"found":["a"]}"#);
    let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    server.send_line(&format!("[{notification}]"));
    server.send_line(&format!(r#"[{call},{notification},{{"jsonrpc":"2.0","id":2,"method":"ping"}},{{"id":3}}]"#));
    let batch = server.receive();
    let responses: BTreeMap<String, &Value> =
        batch.as_array().unwrap().iter().map(|response| (response["id"].to_string(), response)).collect();
    assert_eq!(responses.len(), 3, "{batch}");
    assert_eq!(responses[r#""odd""#]["result"]["structuredContent"]["complete"], true);
    assert_eq!(responses["2"]["result"], json!({}));
    assert_eq!(responses["3"]["error"]["code"], -32600);
    server.send_line("[]");
    assert_eq!(server.receive()["error"]["code"], -32600);
}

#[test]
fn a_client_that_does_not_read_is_blocked_until_it_does() {
    const REQUEST_COUNT: usize = 20_000;
    let fixture = Fixture::new();
    let mut command = Client::create_server_command();
    let mut server = command.current_dir(&fixture.root).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let (progress_sender, progress) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for id in 0..REQUEST_COUNT {
            let line = format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "ping"}));
            input.write_all(line.as_bytes()).unwrap();
            progress_sender.send(()).unwrap();
        }
    });
    let sent_count = std::iter::from_fn(|| progress.recv_timeout(Duration::from_secs(1)).ok()).count();
    assert!(sent_count < REQUEST_COUNT, "the server read every request while its output was blocked");
    assert_eq!(BufReader::new(output).lines().count(), REQUEST_COUNT);
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_framing_seeds_satisfy_the_fuzz_invariants() {
    for seed in std::fs::read_dir(get_project_path("fuzz/seeds/framing")).unwrap() {
        invariants::check(&std::fs::read(seed.unwrap().path()).unwrap());
    }
}

/// The long call reads a sparse file, which takes no disk space and hours to read.
#[cfg(target_os = "linux")]
mod while_a_long_call_runs {
    use std::fs;

    use super::*;

    /// Returns once the call has reported that it is reading.
    fn start_long_call(fixture: &Fixture, server: &mut Client) -> u64 {
        fs::File::create(fixture.directory.join("huge.txt")).unwrap().set_len(1 << 42).unwrap();
        let arguments = json!({"folder": "reports", "expected": ["huge.txt"], "reads": ["huge.txt:1-1"]});
        let call = json!({"name": "check_reading_tool", "arguments": arguments, "_meta": {"progressToken": "long"}});
        let id = server.send("tools/call", call);
        while !receive_progress(server)["message"].as_str().unwrap().contains("MB read") {}
        id
    }

    fn receive_progress(server: &mut Client) -> Value {
        let mut message = server.receive();
        assert_eq!(message["params"]["progressToken"], "long", "{message}");
        message["params"].take()
    }

    fn has_large_file_open(server: &Client) -> bool {
        let open = fs::read_dir(format!("/proc/{}/fd", server.process_id())).unwrap();
        open.filter_map(|file| fs::read_link(file.ok()?.path()).ok()).any(|path| path.ends_with("huge.txt"))
    }

    #[test]
    fn progress_increases_and_a_small_call_is_answered() {
        let fixture = Fixture::new();
        let mut server = fixture.start_server();
        start_long_call(&fixture, &mut server);
        assert!(
            receive_progress(&mut server)["progress"].as_f64() < receive_progress(&mut server)["progress"].as_f64()
        );
        assert_still_responds(&mut server);
        assert!(has_large_file_open(&server));
    }

    #[test]
    fn cancellation_stops_the_task_and_no_response_follows() {
        let fixture = Fixture::new();
        let mut server = fixture.start_server();
        let id = start_long_call(&fixture, &mut server);
        assert!(has_large_file_open(&server));
        server.notify("notifications/cancelled", json!({"requestId": id}));
        let stopped = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            !has_large_file_open(&server)
        });
        assert!(stopped);
        assert_still_responds(&mut server);
        assert!(server.finish().stdout.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["id"] != id));
    }

    #[test]
    fn the_end_of_input_gives_the_call_an_error_and_the_server_exit_code_1() {
        let fixture = Fixture::new();
        let mut server = fixture.start_server();
        let id = start_long_call(&fixture, &mut server);
        let run = server.finish();
        let response: Value = serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap();
        assert_eq!((run.code, &response["id"]), (1, &json!(id)), "{run:?}");
        assert!(response["error"]["message"].as_str().unwrap().contains("Keep standard input open"), "{response}");
    }

    #[test]
    fn a_second_request_with_its_id_is_refused() {
        let fixture = Fixture::new();
        let mut server = fixture.start_server();
        let id = start_long_call(&fixture, &mut server);
        server.send_line(&json!({"jsonrpc": "2.0", "id": id, "method": "ping"}).to_string());
        let response = std::iter::repeat_with(|| server.receive()).find(|message| message["id"] == id).unwrap();
        assert!(response["error"]["message"].as_str().unwrap().contains("still running"), "{response}");
    }
}
