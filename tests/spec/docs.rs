//! Runs the examples in `README.md` and in every page of `docs/`, as they are written there.
//!
//! Each page gets a new directory with a copy of `corpus/`, and its blocks run in order.
//!
//! - In a `console` block, each `$ ` line is run by bash, with the built programs on `PATH`. It goes on after
//!   a final `\` or `|`. The lines under it must be all that it prints, errors included; a line of `...`
//!   stands for any number of lines, and `/project` for the page's directory. `$ echo $?` shows the last exit code.
//! - `$ cat NAME`, where there is no such file yet, first makes the file from the lines under it.
//! - `cargo run … -- ARGUMENTS` runs the built `assurance`.
//! - The lines between `<!-- setup` and `-->` are a script that readers do not see. It must succeed.
//! - A `json` block must parse. Other blocks are not run: use `sh` for installing, testing and timing,
//!   and `text` for output that depends on the machine.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Fixture, get_project_path};

const PRELUDE: &str = r#"exec 2>&1
cargo() { [ "$1" = run ] || return 127; while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; assurance "${@:2}"; }"#;

#[test]
fn every_example_prints_what_its_page_shows() {
    let docs = fs::read_dir(get_project_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([get_project_path("README.md")])
        .filter(|page| page.is_file() && page.extension() == Some("md".as_ref()));
    let (mut command_count, mut failures) = (0, Vec::new());
    for path in pages {
        let page = Page::run(&fs::read_to_string(&path).unwrap());
        command_count += page.command_count;
        failures.extend(page.failures.iter().map(|failure| format!("{}: {failure}", path.display())));
    }
    assert!(command_count > 0 && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_planted_mistake_in_an_example_is_detected() {
    let valid_page = "<!-- setup\ntouch c\n-->\n```json\n{}\n```\n```console\n$ cat a.txt\n1\n2\n\
                 $ cargo run -q -- diff --expected a.txt \\\n  --found 1,3\n1 of 2 items — not in the found set: 2 — expected from a.txt\n\
                 ...\n$ echo $?\n1\n$ ls -d $PWD/c*\n/project/c\n/project/corpus\n```\n";
    assert_eq!(Page::run(valid_page).failures, [""; 0]);
    for (original, replacement) in [
        ("1 of 2", "2 of 2"),
        ("...\n", ""),
        ("$?\n1", "$?\n0"),
        ("corpus\n", "corpus\nmore\n"),
        ("{}", "{"),
        ("touch c", "touch c; false"),
        ("$ cat", "a remark\n$ cat"),
    ] {
        assert_eq!(Page::run(&valid_page.replace(original, replacement)).failures.len(), 1, "{replacement}");
    }
}

struct Page {
    fixture: Fixture,
    last_exit_code: i32,
    command_count: usize,
    failures: Vec<String>,
}

impl Page {
    fn run(markdown: &str) -> Self {
        let mut page = Self { fixture: Fixture::new(), last_exit_code: 0, command_count: 0, failures: Vec::new() };
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(get_project_path("corpus"))
                .arg(&page.fixture.directory)
                .status()
                .unwrap()
                .success()
        );
        let mut lines = markdown.lines();
        while let Some(opening) = lines.next() {
            let closing = match opening.trim_start() {
                "<!-- setup" => "-->",
                fence if fence.starts_with("```") => "```",
                _ => continue,
            };
            let indent = &opening[..opening.len() - opening.trim_start().len()];
            let block = lines.by_ref().take_while(|line| line.trim() != closing);
            let block: Vec<_> = block.map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
            match opening.trim() {
                "<!-- setup" => page.run_setup(&block.join("\n")),
                "```console" => {
                    block.chunk_by(|_, next| !next.starts_with("$ ")).for_each(|lines| page.run_command(lines))
                }
                "```json" => {
                    let error = serde_json::from_str::<serde_json::Value>(&block.join("\n")).err();
                    page.failures.extend(error.map(|error| format!("{error} in\n{}", block.join("\n"))));
                }
                _ => {}
            }
        }
        page
    }

    fn run_setup(&mut self, script: &str) {
        let actual = self.run_shell(&format!("set -e\n{script}"));
        if self.last_exit_code != 0 {
            self.failures.push(format!("the setup failed:\n{actual}"));
        }
    }

    /// One command, and the lines under it.
    fn run_command(&mut self, lines: &[&str]) {
        let (command, expected) =
            lines.split_at(lines.iter().position(|line| !line.ends_with(['\\', '|'])).unwrap() + 1);
        let command = command.join("\n");
        let Some(command) = command.strip_prefix("$ ") else {
            return self.failures.push(format!("{command:?} follows no command"));
        };
        let directory = self.fixture.directory.to_str().unwrap().to_owned();
        let input = command.strip_prefix("cat ").filter(|name| !name.contains(' '));
        if let Some(name) = input.filter(|name| !self.fixture.directory.join(name).exists()) {
            self.fixture.write(name, (expected.join("\n") + "\n").replace("/project", &directory));
        }
        let actual = self.run_shell(&command.replace("/project", &directory)).replace(&directory, "/project");
        if !matches_output(expected, &actual.lines().collect::<Vec<_>>()) {
            self.failures.push(format!("$ {command}\n{actual}--- but the page shows\n{}", expected.join("\n")));
        }
        self.command_count += 1;
    }

    fn run_shell(&mut self, script: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_assurance")).parent().unwrap();
        let output = Command::new("bash")
            .args(["-c", &format!("{PRELUDE}\n(exit {})\n{script}", self.last_exit_code)])
            .current_dir(&self.fixture.directory)
            // With this and a new home, no example finds a key or a personal setting.
            .env_clear()
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
            .env("HOME", &self.fixture.outside)
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("TZ", "UTC")])
            .stdin(Stdio::null())
            .output()
            .unwrap();
        self.last_exit_code = output.status.code().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

fn matches_output(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped_count| matches_output(rest, &actual[skipped_count..])),
        [line, rest @ ..] => {
            actual.first().is_some_and(|first| first.trim_end() == line.trim_end())
                && matches_output(rest, &actual[1..])
        }
    }
}
