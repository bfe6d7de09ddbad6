//! Certificate verification and proxies. Only Linux lets a test set the trust store, and has loopback
//! addresses that the client treats as remote.

use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::*;

/// A TLS server with a new certificate for `name`: its URL, that certificate, and each request that it could read.
fn start_tls_server(name: &str) -> (String, String, Receiver<String>) {
    let certified_key = rcgen::generate_simple_self_signed([name.into()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(certified_key.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certified_key.cert.der().clone()], key.into()).unwrap());
    let (requests, receiver) = channel();
    let address = start_tcp_server(move |stream| {
        let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
        let head = BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        if let Some(line) = Vec::from_iter(head).into_iter().next() {
            requests.send(line).unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").unwrap();
        }
    });
    (format!("https://{address}"), certified_key.cert.pem(), receiver)
}

#[test]
fn certificate_must_be_trusted_and_match_the_host() {
    let (_, unrelated, _) = start_tls_server("127.0.0.1");
    for (name, is_in_store, is_accepted) in
        [("127.0.0.1", true, true), ("127.0.0.1", false, false), ("another.invalid", true, false)]
    {
        let (url, certificate, receiver) = start_tls_server(name);
        let fixture = Fixture::new();
        let store = fixture.write("roots.pem", if is_in_store { &certificate } else { &unrelated });
        let mut session =
            Session::with_command(|command, _| _ = command.env("ASSURE_API", url).env("SSL_CERT_FILE", store));
        if is_accepted {
            session.call_ok("assure_usage", json!({}));
        } else {
            assert_contains(&session.call_error("assure_usage", json!({}))["reason"], "trust store");
        }
        assert_eq!(receiver.try_iter().count(), usize::from(is_accepted));
    }
}

#[test]
fn http_and_socks_proxies_are_never_bypassed() {
    const SOCKS_5: u8 = 5;
    for (variable, scheme, first_byte) in [("HTTPS_PROXY", "http", b'C'), ("ALL_PROXY", "socks5h", SOCKS_5)] {
        let api = TcpListener::bind("127.0.0.2:0").unwrap();
        api.set_nonblocking(true).unwrap();
        let (first_bytes, receiver) = channel();
        let proxy = start_tcp_server(move |mut stream| {
            let mut first = [0];
            stream.read_exact(&mut first).unwrap();
            first_bytes.send(first[0]).unwrap();
        });
        let mut session = Session::with_command(|command, _| {
            command.env("ASSURE_API", format!("https://{}", api.local_addr().unwrap()));
            command.env(variable, format!("{scheme}://{proxy}"));
        });
        session.call_error("assure_feedback", json!({"text": "a"}));
        assert_eq!(Vec::from_iter(receiver.try_iter()), [first_byte]);
        assert!(api.accept().is_err());
    }
}
