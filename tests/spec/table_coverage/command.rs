//! The golden transcript, and `assurance table`.

use super::*;
use crate::support::transcript::replay_transcript;

fn create_tables() -> Fixture {
    let fixture = Fixture::new();
    let days = list_days("2024-08-01", "2024-08-07");
    let sales = days
        .iter()
        .flat_map(|day| (11..=if day.day() < 6 { 12 } else { 11 }).map(move |store| format!("{day},{store}")));
    fixture.write("sales.csv", format_csv("day,store", sales));
    fixture.write(
        "register.csv",
        format_csv("invoice,amount", ["INV-01,5", "INV-02,6", "INV-02,7", "void,8", "INV-04,9"]),
    );
    fixture.write("bank/jan.csv", "Date,Amount,Balance\n15/01/2024,100.00,100.00\n20/01/2024,-30.00,70.00\n");
    fixture.write("bank/feb.csv", "Date,Amount,Balance\n20/02/2024,-15.00,47.50\n05/02/2024,5.00,62.50\n");
    fixture
}

#[test]
fn the_table_tool_matches_its_transcript() {
    let fixture = create_tables();
    replay_transcript("table", &mut fixture.start_server(), &[(fixture.root.to_str().unwrap(), "[root]")]);
}

#[test]
fn the_exit_code_is_the_verdict() {
    let fixture = create_tables();
    for (command_line, code) in [
        ("table sales.csv --column day", 0),
        ("table sales.csv 2024-08 --column day", 1),
        ("table sales.csv --column day --group-by store", 1),
        ("table sales.csv --column day --group-by store --exit-zero", 0),
        ("table sales.csv --column when", 2),
    ] {
        let output = fixture.run(&command_line.split(' ').collect::<Vec<_>>());
        assert_eq!((output.code, output.stderr.is_empty()), (code, code < 2), "{command_line}: {output:?}");
    }
}

#[test]
fn a_table_can_come_from_standard_input() {
    let output = Fixture::new().run_with_input(&["table", "-", "--column", "n", "--json"], "n,value\n1,a\n2,b\n4,c\n");
    assert_missing(&output.parse_json(), 4, &["3"]);
}

#[test]
fn cells_stay_text_in_the_terminal_and_in_markdown() {
    let table = "n,group\n1,[a](b)|<i>\n2,[a](b)|<i>\n3,\u{1b}[2J\n`x`,\u{1b}[2J\n";
    let run_with_format = |format| {
        Fixture::new()
            .run_with_input(&["table", "-", "--column", "n", "--group-by", "group", "--format", format], table)
            .stdout
    };
    assert_contains(run_with_format("text"), r"\u{1b}[2J");
    let markdown = run_with_format("markdown");
    assert!(
        markdown.starts_with("### Incomplete: 3 of 6 numbers") && markdown.contains(r"| \[a\]\(b\)\|\<i\> |"),
        "{markdown}"
    );
    assert!(markdown.contains(r"\`x\`") && !markdown.contains('\u{1b}'), "{markdown}");
}
