//! The HTTP client is in the manifest, so the linker's output is checked too.

use std::fs;

use memchr::memmem;

/// Each library leaves its source paths in panic messages, which stripping keeps, and its name in symbols.
const NETWORK_CODE: &[(&str, [&str; 2])] = &[
    ("an HTTP client", ["ureq-3", "4ureq"]),
    ("an HTTP parser", ["httparse-1", "8httparse"]),
    ("TLS", ["rustls-0", "6rustls"]),
    ("TLS ciphers", ["aws-lc-rs-1", "aws_lc_0_"]),
];

fn find_network_code(program: &str) -> Vec<&'static str> {
    let bytes = fs::read(program).unwrap();
    let linked = NETWORK_CODE
        .iter()
        .filter(|(_, markers)| markers.iter().any(|marker| memmem::find(&bytes, marker.as_bytes()).is_some()));
    linked.map(|(description, _)| *description).collect()
}

#[test]
fn the_local_programs_contain_no_http_or_tls_code() {
    assert_eq!(find_network_code(env!("CARGO_BIN_EXE_assurance-mcp")), [""; 0]);
    assert_eq!(find_network_code(env!("CARGO_BIN_EXE_assurance")), [""; 0]);
}

#[test]
fn the_same_search_finds_all_of_it_in_the_hosted_client() {
    assert_eq!(find_network_code(env!("CARGO_BIN_EXE_assure-mcp")).len(), NETWORK_CODE.len());
}
