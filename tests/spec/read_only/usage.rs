//! Help, completions and usage errors of the `assurance` command.

use std::process::Command;

use assurance::tools::list_tools;

use crate::support::Fixture;

#[test]
fn the_help_of_every_subcommand_has_an_example_and_specific_placeholders() {
    for tool in list_tools() {
        let help = Fixture::new().run(&[tool.command, "--help"]).stdout;
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("no example in\n{help}"));
        assert!(examples.contains(&format!("assurance {}", tool.command)), "{help}");
        assert!(!help.contains("<TEXT>"), "{help}");
    }
}

#[test]
fn completions_cover_subcommands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let run = Fixture::new().run(&["completions", shell]);
        assert!(run.code == 0 && run.stdout.contains("retrieval") && run.stdout.contains("period-range"), "{shell}");
    }
}

#[test]
fn a_usage_error_escapes_control_characters_in_arguments() {
    const NAME: &str = "c\x1b]0;title\x07\r";
    let flag = format!("--{NAME}");
    for arguments in [&["check", "a", "b", NAME][..], &[NAME], &["check", &flag], &["check", "--format", NAME]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_assurance"));
        // As on a terminal, where escape sequences are not stripped.
        let output = command.args(arguments).env("CLICOLOR_FORCE", "1").output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            stderr.contains("title") && !stderr.contains("\x1b]") && !stderr.contains(['\x07', '\r']),
            "{stderr:?}"
        );
    }
}

#[test]
fn a_closed_standard_error_does_not_change_the_exit_code() {
    let fixture = Fixture::new();
    for arguments in [["check", "absent"], ["check", "--absent"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_assurance"));
        let status = command.args(arguments).current_dir(&fixture.directory).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(2), "{arguments:?}");
    }
}
