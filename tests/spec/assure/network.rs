//! The program sends only the documented requests, to one origin.

use std::io::Read;
use std::sync::mpsc::channel;

use wiremock::ResponseTemplate;

use super::double::create_json_response;
use super::*;

#[test]
fn each_tool_makes_one_request_on_its_own_route() {
    let mut session = Session::new();
    assert!(session.api.take_requests().is_empty());
    for (tool, arguments) in list_example_calls() {
        session.call_ok(tool, arguments);
    }
    let tree = format!("GET /v1/checks/{FIRST_CHECK_ID}/tree");
    assert_eq!(
        session.api.take_requests(),
        ["GET /v1/usage", "GET /v1/profiles", "POST /v1/checks", "POST /v1/feedback", &tree]
    );
}

#[test]
fn redirect_is_not_followed() {
    let (mut session, redirect_target) = (Session::new(), ApiDouble::start());
    for status in [301, 302, 303, 307, 308] {
        for (tool, arguments) in list_example_calls() {
            session
                .api
                .queue_responses(1, ResponseTemplate::new(status).insert_header("location", redirect_target.get_url()));
            assert_contains(&session.call_error(tool, arguments)["reason"], "redirect");
            assert_eq!(session.api.take_requests().len(), 1);
        }
    }
    assert!(redirect_target.take_requests().is_empty());
}

#[test]
fn proxy_is_not_used_for_loopback() {
    let proxy = ApiDouble::start();
    let variables = ["ALL_PROXY", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY"].map(|name| (name, proxy.get_url()));
    Session::with_command(|command, _| _ = command.envs(variables)).call_ok("assure_usage", json!({}));
    assert!(proxy.take_requests().is_empty());
}

#[test]
fn check_id_from_the_api_is_validated_before_use_in_a_path() {
    let mut session = Session::new();
    session.api.queue_responses(1, create_json_response(202, json!({"check_id": "../usage", "status": "running"})));
    assert_eq!(session.call_error("assure_check", create_check_arguments("{}"))["outcome"], "api_error");
    assert_eq!(session.api.take_requests(), ["POST /v1/checks"]);
}

#[test]
fn base_url_allows_only_a_path_prefix() {
    let with_scheme = |scheme: &str| {
        Session::with_command(|command, api| _ = command.env("ASSURE_API", api.get_url().replace("http://", scheme)))
    };
    let with_suffix =
        |suffix: &str| Session::with_command(|command, api| _ = command.env("ASSURE_API", api.get_url() + suffix));
    let mut prefixed = with_suffix("/assure/");
    prefixed.call_error("assure_usage", json!({}));
    assert_eq!(prefixed.api.take_requests(), ["GET /assure/v1/usage"]);
    for mut session in
        [with_suffix("?a=1"), with_suffix("#a"), with_scheme("http://me@"), with_scheme("ftp://"), with_scheme("")]
    {
        assert_contains(&session.call_error("assure_usage", json!({}))["reason"], "ASSURE_API");
        assert!(session.api.take_requests().is_empty());
    }
}

#[test]
fn https_never_falls_back_to_plain_text() {
    const TLS_HANDSHAKE: u8 = 22;
    let (first_bytes, receiver) = channel();
    let address = start_tcp_server(move |mut stream| {
        let mut first = [0];
        stream.read_exact(&mut first).unwrap();
        first_bytes.send(first[0]).unwrap();
    });
    let mut session = Session::with_variable("ASSURE_API", &format!("https://{address}"));
    assert_eq!(session.call_error("assure_usage", json!({}))["outcome"], "api_unreachable");
    assert_eq!(Vec::from_iter(receiver.try_iter()), [TLS_HANDSHAKE; 3]);
}

#[test]
fn selftest_prints_the_tools_and_sends_no_request() {
    let (api, home) = (ApiDouble::start(), Fixture::new());
    let output = create_command(&api, &home).arg("--selftest").output().unwrap();
    assert!(output.status.success());
    assert_eq!(
        Vec::from_iter(String::from_utf8(output.stdout).unwrap().lines()),
        list_example_calls().map(|(tool, _)| tool)
    );
    assert!(api.take_requests().is_empty());
}
