//! Runs the real git, as an independent source of diffs and tracked files.

use std::process::Command;

use super::Fixture;

/// Runs git in the fixture's directory, without the machine's configuration, and returns its standard output.
#[track_caller]
pub fn run_git(fixture: &Fixture, arguments: &[&str]) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=test", "-c", "user.email=test@example.org"])
        .args(arguments)
        .current_dir(&fixture.directory)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", &fixture.outside)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn commit_all(fixture: &Fixture) {
    run_git(fixture, &["init", "--quiet"]);
    run_git(fixture, &["add", "--all", "--force"]);
    run_git(fixture, &["commit", "--quiet", "--message", "test"]);
}
