//! The base URL and the call timeout, from environment variables.
//!
//! No error message contains a variable's value, because it may be the API key by mistake.

use std::env;
use std::ffi::OsString;
use std::time::Duration;

use ureq::http::Uri;

use crate::failure::{Failure, LocalOutcome};

const DEFAULT_BASE_URL: &str = "https://api.symbolia.ai";
/// As in the vendor's client.
const MAX_URL_BYTES: usize = 2048;
const LOOPBACK_HOSTS: &[&str] = &["127.0.0.1", "[::1]", "localhost"];
/// The shortest call timeout among MCP clients is 60 s.
const DEFAULT_WAIT_SECONDS: u64 = 50;
/// Far above any client's call timeout.
const MAX_WAIT_SECONDS: u64 = 3600;

pub struct Settings {
    pub base_url: BaseUrl,
    pub call_timeout: Duration,
    /// Delays advance the deadline without sleeping, so that tests can cover the whole retry schedule. Only in a
    /// debug build with a loopback API, so that the real API's rate limits always apply.
    pub simulates_sleep: bool,
}

/// A URL that the key may be sent to, without a trailing `/`.
pub struct BaseUrl {
    pub text: String,
    pub is_loopback: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
enum BaseUrlError {
    #[error("is not a URL of the form https://host[:port][/prefix]")]
    Malformed,
    #[error("must not contain a user name, a query or a fragment")]
    ForbiddenComponent,
    #[error("may use plain http only for 127.0.0.1, [::1] or localhost")]
    Unencrypted,
}

impl Settings {
    pub fn from_environment() -> Result<Self, Failure> {
        let base_url = BaseUrl::parse(get_trimmed_variable("ASSURE_API").as_deref().unwrap_or(DEFAULT_BASE_URL))
            .map_err(|error| create_variable_failure("ASSURE_API", &error.to_string(), DEFAULT_BASE_URL))?;
        let simulates_sleep =
            cfg!(debug_assertions) && base_url.is_loopback && get_variable("ASSURE_SIMULATE_SLEEP").is_some();
        Ok(Self { base_url, call_timeout: Duration::from_secs(read_wait_seconds()?), simulates_sleep })
    }
}

impl BaseUrl {
    fn parse(text: &str) -> Result<Self, BaseUrlError> {
        if text.contains(['@', '?', '#']) {
            return Err(BaseUrlError::ForbiddenComponent);
        }
        if text.len() > MAX_URL_BYTES {
            return Err(BaseUrlError::Malformed);
        }
        let uri: Uri = text.parse().map_err(|_| BaseUrlError::Malformed)?;
        let authority = uri.authority().ok_or(BaseUrlError::Malformed)?;
        // `Uri` treats an invalid port as no port, which would address another server.
        let has_invalid_port = authority.port().is_none() && authority.as_str() != authority.host();
        if authority.host().is_empty() || has_invalid_port {
            return Err(BaseUrlError::Malformed);
        }
        let is_loopback = LOOPBACK_HOSTS.iter().any(|host| host.eq_ignore_ascii_case(authority.host()));
        match uri.scheme_str() {
            Some("http") if !is_loopback => Err(BaseUrlError::Unencrypted),
            Some("http" | "https") => Ok(Self { text: text.trim_end_matches('/').into(), is_loopback }),
            _ => Err(BaseUrlError::Malformed),
        }
    }
}

/// An empty variable counts as unset, because clients' configuration templates leave unused ones empty.
pub fn get_variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn get_trimmed_variable(name: &str) -> Option<String> {
    Some(get_variable(name)?.to_string_lossy().trim().to_owned())
}

fn read_wait_seconds() -> Result<u64, Failure> {
    let Some(text) = get_trimmed_variable("ASSURE_WAIT_SECONDS") else { return Ok(DEFAULT_WAIT_SECONDS) };
    match text.parse() {
        Ok(seconds @ 1..=MAX_WAIT_SECONDS) => Ok(seconds),
        _ => {
            let problem = format!("is not an integer from 1 to {MAX_WAIT_SECONDS}");
            Err(create_variable_failure("ASSURE_WAIT_SECONDS", &problem, "50"))
        }
    }
}

fn create_variable_failure(name: &str, problem: &str, example: &str) -> Failure {
    let action = format!("Nothing was sent. In this server's configuration, unset {name} or set it like {example}");
    Failure::local(LocalOutcome::NotConfigured, format!("{name} {problem}."), action)
}

/// These are unit tests, not tests of the built program, so that no URL below reaches code that could connect to it.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_three_loopback_hosts_are_loopback() {
        for (url, is_loopback) in [
            ("http://127.0.0.1:8080", true),
            ("http://[::1]:8080/prefix/", true),
            ("http://LocalHost", true),
            ("https://localhost.invalid", false),
            (DEFAULT_BASE_URL, false),
        ] {
            assert_eq!(BaseUrl::parse(url).map(|base_url| base_url.is_loopback), Ok(is_loopback), "{url}");
        }
    }

    #[test]
    fn url_that_could_expose_the_key_is_rejected() {
        for url in [
            "http://api.invalid",
            "http://localhost.invalid",
            "http://127.0.0.1.invalid",
            "http://localhost@api.invalid",
            "https://api.invalid:99999",
            "https://api.invalid/a b",
            "https://:443",
            "ftp://localhost",
            "api.invalid",
            &format!("https://api.invalid/{}", "a".repeat(MAX_URL_BYTES)),
        ] {
            assert!(BaseUrl::parse(url).is_err(), "{url}");
        }
    }
}
