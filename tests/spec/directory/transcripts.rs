//! The MCP messages of the two directory tools.

use super::*;
use crate::support::transcript::replay_transcript;
use crate::support::{Client, get_project_path};

/// Separate from the transcript, so that accepting a snapshot cannot change it.
#[test]
fn the_documented_summary_is_unchanged() {
    let mut server =
        Client::spawn(Client::create_server_command().arg("--root").arg(get_project_path("corpus"))).initialize();
    assert_eq!(
        server.call(CHECK, json!({"folder": "reports"}))["structuredContent"]["summary"],
        "22 of 24 months from 2024-01 to 2025-12 in reports — not in this folder: March 2025, July 2025 — \
         Range inferred from filenames: earliest 2024-01, latest 2025-12."
    );
}

#[test]
fn the_directory_tools_match_the_golden_transcript() {
    let fixture = Fixture::new();
    for file in std::fs::read_dir(get_project_path("corpus/reports")).unwrap().map(Result::unwrap) {
        fixture.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    for month in 1..=7 {
        fixture.write(
            &format!("../bank/checking_2024-0{month}.csv"),
            format_month_rows(if month == 4 { 3 } else { month }),
        );
    }
    for (name, contents) in [
        ("bank/checking_2024-06 (1).csv", format_month_rows(6) + "2024-06-29,1\n"),
        ("bank/savings Jan 2024.csv", format_month_rows(1)),
        ("bank/savings Feb 2024.csv", "date,amount\n".into()),
        ("bank/savings Apr 2024.csv", format_month_rows(4)),
        ("bank/README.md", "Statements\n".into()),
        ("bank/.DS_Store", "x".into()),
        ("cash/01-02-2024.txt", "x".into()),
        ("cash/01-03-2024.txt", "x".into()),
        ("cash/01-05-2024.txt", "x".into()),
        ("posts/2021-01-09-hello.md", "x".into()),
        ("posts/2021-11-17-moving.md", "x".into()),
    ] {
        fixture.write(&format!("../{name}"), contents);
    }
    replay_transcript("folders", &mut fixture.start_server(), &[(fixture.root.to_str().unwrap(), "[root]")]);
}
