//! Several files for one period.

use super::encoders::create_workbook;
use super::*;

#[test]
fn a_copy_is_no_conflict_however_it_was_saved() {
    let fixture = create_year("csv", format_month_rows);
    fixture.write("r_2024-02 (1).csv", format_month_rows(2));
    fixture.write("r_2024-03.tsv", format_month_rows(3).replace(',', "\t").replace('\n', "\r\n"));
    fixture.write("r_2024-04.xlsx", create_workbook(&[("Data", &format_month_rows(4).replace(".50", ".5"))]));
    fixture.write("r_2024-05.pdf", "%PDF-1.4\n%%EOF\n");
    fixture.write("r_2024-06.csv.crdownload", "date,am");
    assert_complete(&fixture);
}

#[test]
fn files_that_differ_conflict_under_any_suffix() {
    for suffix in [" (1)", " 2", "_new", "_final", ".1"] {
        let fixture = create_year("csv", format_month_rows);
        fixture.write(&format!("r_2024-06{suffix}.csv"), format_month_rows(6).replace("28.50", "29.50"));
        assert_faults(&fixture, "conflict", [6]);
        assert_contains(&run_check(&fixture, json!({}))["summary"], r#"glob: ["!/r_2024-06"#);
        assert_eq!(get_ratio(&fixture, json!({"glob": [format!("!/r_2024-06{suffix}.csv")]})), (12, 12));
    }
}

#[test]
fn an_unreadable_claimant_is_a_conflict_unless_all_are_unreadable() {
    let fixture = create_year("csv", format_month_rows);
    fixture.write("r_2024-02 (1).csv", "");
    assert_faults(&fixture, "conflict", [2]);
    fixture.write("r_2024-02.csv", "");
    assert_faults(&fixture, "no_records", [2]);
}

#[test]
fn files_of_one_size_that_differ_in_their_last_byte_conflict() {
    let create_contents = |last_byte: u8| [vec![1; 70_000], vec![last_byte]].concat();
    let fixture = create_year("bin", |_| create_contents(1));
    fixture.write("r_2024-02 (1).bin", create_contents(1));
    fixture.write("r_2024-03 (1).bin", create_contents(2));
    assert_faults(&fixture, "conflict", [3]);
}

#[test]
fn text_files_that_differ_only_in_their_title_conflict() {
    let format_note = |title: &str| format!("{title}\n\nitem,amount\nink,3\npaper,4\nglue,5\n");
    let fixture = create_year("txt", |_| format_note("Approved"));
    assert_complete(&fixture);
    fixture.write("r_2024-02 (1).txt", format_note("Not approved"));
    assert_faults(&fixture, "conflict", [2]);
}

#[test]
fn a_period_directory_may_hold_an_empty_note_but_no_empty_table() {
    let fixture = create_fixture(["2024-01/a.csv", "2024-02/b.csv", "2024-03/c.csv", "2024-04/d.csv"]);
    fixture.write("2024-01/notes.txt", "");
    assert_complete(&fixture);
    fixture.write("2024-02/e.csv", "");
    assert_faults(&fixture, "no_records", [2]);
}

#[test]
fn a_part_that_a_name_counts_is_required() {
    let names = (1..=4).flat_map(|month| (1..=2).map(move |part| format!("r_2024-0{month}_part-{part}-of-2.csv")));
    let fixture = create_fixture(names.filter(|name| name != "r_2024-03_part-2-of-2.csv"));
    assert_eq!(get_keys(&run_check(&fixture, json!({})), "unreadable"), ["2024-03"]);
}
