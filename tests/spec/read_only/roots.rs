//! Which directories the server treats as granted, and how a call names one.

use std::env::join_paths;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Client, Fixture};

/// `root` is the home directory, and contains `reports` and `other`, each with a file.
fn create_home() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("a.txt", "");
    fs::create_dir(fixture.root.join("other")).unwrap();
    fs::write(fixture.root.join("other/b.txt"), "").unwrap();
    fixture
}

fn start_server(
    fixture: &Fixture,
    start_directory: &Path,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> Client {
    let mut command = Client::create_server_command();
    command.current_dir(start_directory).env("HOME", &fixture.root).env("USERPROFILE", &fixture.root);
    Client::spawn(configure(&mut command)).initialize()
}

/// The first file in `directory`, or the error.
fn list_first_file(server: &mut Client, directory: impl AsRef<Path>) -> String {
    let arguments = json!({"folder": directory.as_ref(), "expected_glob": ["*.txt"], "found": []});
    let result = server.call("check_set_coverage_tool", arguments);
    let file = result["structuredContent"]["missing"][0]["key"].as_str();
    file.or(result["content"][0]["text"].as_str()).unwrap().into()
}

#[test]
fn the_start_directory_is_the_root_when_none_is_granted() {
    let fixture = create_home();
    let mut server = start_server(&fixture, &fixture.directory, |command| command.env("ASSURANCE_MCP_ROOTS", ""));
    for directory in [Path::new(""), ".".as_ref(), "~/reports".as_ref(), "../reports/".as_ref(), &fixture.directory] {
        assert_eq!(list_first_file(&mut server, directory), "a.txt", "{directory:?}");
    }
    for directory in ["..", "~", "~/other", "../other", "/"] {
        assert!(list_first_file(&mut server, directory).contains("outside the granted roots"), "{directory}");
    }
    assert!(list_first_file(&mut server, "a".repeat(100_000)).len() < 1_000);
}

#[test]
fn starting_in_or_above_the_home_directory_grants_nothing_but_inline_lists_work() {
    let fixture = create_home();
    for start_directory in [&fixture.root, &fixture.outside, fixture.root.ancestors().last().unwrap()] {
        let mut server = start_server(&fixture, start_directory, |command| command);
        assert!(
            list_first_file(&mut server, &fixture.directory).contains(r#""args": ["--root", "#),
            "{start_directory:?}"
        );
        let typed = server.call("check_set_coverage_tool", json!({"expected": ["a"], "found": ["a"]}));
        assert_eq!(typed["structuredContent"]["complete"], true);
    }
}

#[test]
#[cfg(unix)]
fn a_home_directory_reached_through_a_link_is_not_a_root() {
    let fixture = create_home();
    let alias = fixture.outside.join("alias");
    std::os::unix::fs::symlink(&fixture.root, &alias).unwrap();
    let mut server = start_server(&fixture, &fixture.root, |command| command.env("HOME", alias));
    assert!(list_first_file(&mut server, "reports").contains("No folder is granted"));
}

#[test]
fn a_grant_that_fails_never_falls_back_to_the_start_directory() {
    let fixture = create_home();
    for (grant, reason) in [("typo", "does not exist"), ("a.txt", "is not a folder"), ("/", "whole filesystem")] {
        let mut server = start_server(&fixture, &fixture.directory, |command| command.args(["--root", grant]));
        assert!(list_first_file(&mut server, ".").contains(reason), "{grant}");
        assert!(server.finish().stderr.contains(reason), "{grant}");
    }
}

#[test]
fn the_flag_and_the_variable_add_up_and_a_call_must_then_choose() {
    let fixture = create_home();
    let variable = join_paths([fixture.root.join("other"), fixture.root.join("unplugged")]).unwrap();
    let mut server = start_server(&fixture, &fixture.outside, |command| {
        command.args(["--root", "~/reports"]).env("ASSURANCE_MCP_ROOTS", variable)
    });
    assert_eq!(list_first_file(&mut server, &fixture.directory), "a.txt");
    assert_eq!(list_first_file(&mut server, "~/other"), "b.txt");
    assert!(list_first_file(&mut server, "").contains("several roots"));
    assert!(list_first_file(&mut server, ".").contains("could be"));
    assert!(list_first_file(&mut server, &fixture.root).contains("outside the granted roots"));
}

#[test]
fn one_root_flag_takes_several_directories() {
    let fixture = create_home();
    let mut server = start_server(&fixture, &fixture.root, |command| command.args(["--root", "reports", "other"]));
    assert_eq!(list_first_file(&mut server, "~/reports"), "a.txt");
    assert_eq!(list_first_file(&mut server, "~/other"), "b.txt");
}

#[test]
fn a_path_works_in_the_form_of_its_system() {
    let fixture = create_home();
    let file = fixture.write("2024/March/sales.csv", "item,amount\na,10\n");
    let native = Path::new("2024").join("March").join("sales.csv");
    let mut server = fixture.start_server();
    for source in [&file, &native, &Path::new(".").join(&native), Path::new("2024/March/sales.csv")] {
        let call = json!({"folder": fixture.directory, "source": source, "recorded_facts": {"rows": 1}});
        assert_eq!(server.call("check_staleness_tool", call)["structuredContent"]["verdict"], "current", "{source:?}");
    }
}

#[test]
#[cfg(unix)]
fn a_root_that_is_replaced_is_never_answered_from_the_old_one() {
    use std::os::unix::fs::symlink;
    let replacements: [fn(&Path); 3] = [
        |home| fs::rename(home.join("reports"), home.join("old")).and(symlink("other", home.join("reports"))).unwrap(),
        |home| fs::remove_dir_all(home.join("reports")).and(fs::create_dir(home.join("reports"))).unwrap(),
        |home| fs::remove_file(home.join("latest")).and(symlink("other", home.join("latest"))).unwrap(),
    ];
    for replace in replacements {
        let fixture = create_home();
        symlink("reports", fixture.root.join("latest")).unwrap();
        let mut server = start_server(&fixture, &fixture.root, |command| command.args(["--root", "latest"]));
        assert_eq!(list_first_file(&mut server, ""), "a.txt");
        replace(&fixture.root);
        for directory in ["", "new", "~/latest"] {
            assert!(list_first_file(&mut server, directory).contains("Restart the server"), "{directory}");
        }
    }
}
