//! Small files that expand to enormous ones, and large ones of unusual shape. Every tool that opens
//! one stays under the memory cap, gives no all-clear and names the limit that it reached.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{call_tool, is_all_clear, start_limited_server};
use crate::support::Fixture;

/// What the tools that read a table say about this one. The claims would hold for one row of 10.
#[track_caller]
fn collect_tool_messages(name: &str, contents: &[u8]) -> [String; 3] {
    let fixture = Fixture::new();
    fixture.write(name, contents);
    fixture.write("intact.csv", "item,amount\na,10\n");
    let mut server = start_limited_server(&fixture);
    [
        ("check_staleness_tool", json!({"source": name, "recorded_facts": {"rows": 1}})),
        ("check_staleness_tool", json!({"source": "intact.csv", "document": name})),
        ("check_set_coverage_tool", json!({"expected_file": name, "expected_column": "item", "found": ["a"]})),
    ]
    .map(|(tool, mut arguments)| {
        arguments["folder"] = "reports".into();
        let result = server.call(tool, arguments);
        assert!(!is_all_clear(&result["structuredContent"]), "{tool}: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    })
}

#[track_caller]
fn assert_limit_reported(name: &str, contents: &[u8], expected_text: &str) {
    for message in collect_tool_messages(name, contents) {
        assert!(message.contains(expected_text) && message.contains("which is the limit"), "{message}");
    }
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// An xlsx workbook with a header, one row of 10, and then `more_rows`.
fn build_workbook(more_rows: &str) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let text = |reference: &str, text: &str| format!(r#"<c r="{reference}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let relation = |kind: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="r1" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>"#)
    };
    let rows = format!(
        r#"<row r="1">{}{}</row><row r="2">{}<c r="B2"><v>10</v></c></row>{more_rows}"#,
        text("A1", "item"),
        text("B1", "amount"),
        text("A2", "a"),
    );
    let sheets = r#"<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets>"#;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONS}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_line_of_fifty_megabytes_is_refused() {
    assert_limit_reported("long.csv", format!("item,amount\na,10\n{}", "x".repeat(50 << 20)).as_bytes(), "16 MiB");
}

#[test]
fn a_million_columns_are_refused() {
    assert_limit_reported("wide.csv", format!("item,amount{}\na,10\n", ",x".repeat(1_000_000)).as_bytes(), "columns");
}

#[test]
fn a_file_that_inflates_to_ten_gigabytes_is_refused() {
    // Gzip members may follow one another, so one that is compressed once can be repeated.
    let padding = compress_gzip(format!("b{},0\n", " ".repeat(1 << 20)).as_bytes());
    let compressed = [compress_gzip(b"item,amount\na,10\n"), padding.repeat(10_000)].concat();
    assert_limit_reported("packed.csv.gz", &compressed, "inflates");

    let fixture = Fixture::new();
    fixture.write("sales_2024-01.csv.gz", compressed);
    let result = call_tool(
        &mut start_limited_server(&fixture),
        "check_coverage_tool",
        json!({"period_range": "2024-01..2024-01", "cadence": "monthly"}),
    );
    assert!(!is_all_clear(&result) && result.to_string().contains("which is the limit"), "{result}");
}

#[test]
fn a_workbook_with_one_far_cell_is_answered() {
    let fixture = Fixture::new();
    fixture.write("near.xlsx", build_workbook(""));
    let near = fixture.call("check_staleness_tool", json!({"source": "near.xlsx", "recorded_facts": {"rows": 1}}));
    assert!(is_all_clear(&near), "{near}");
    for (row, column) in [(1_048_576_u64, "XFD"), (4_000_000_000, "B"), (3, "ZZZZZZ")] {
        let cells = format!(r#"<c r="A{row}"><v>1</v></c><c r="{column}{row}"><v>1</v></c>"#);
        collect_tool_messages("far.xlsx", &build_workbook(&format!(r#"<row r="{row}">{cells}</row>"#)));
    }
}

#[test]
#[cfg(unix)] // Elsewhere a sparse file may take disk space.
fn a_terabyte_with_no_line_break_is_not_taken_into_memory() {
    let fixture = Fixture::new();
    fixture.write("a.txt", "a\n");
    for name in ["huge.txt", "huge.csv", "huge.json", "huge.xlsx", ".gitignore"] {
        std::fs::File::create(fixture.directory.join(name)).unwrap().set_len(1 << 40).unwrap();
    }
    let mut server = start_limited_server(&fixture);
    for name in ["huge.txt", "huge.csv", "huge.json", "huge.xlsx"] {
        for (tool, arguments) in [
            ("check_staleness_tool", json!({"source": name, "recorded_facts": {"rows": 0}})),
            ("check_set_coverage_tool", json!({"expected_file": name, "found": []})),
            ("check_set_coverage_tool", json!({"expected_glob": ["*"], "found_file": name, "found_column": "a"})),
            ("check_reading_tool", json!({"expected": ["a.txt"], "log": name})),
        ] {
            assert!(!is_all_clear(&call_tool(&mut server, tool, arguments)), "{tool} {name}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_directory_over_the_byte_limit_is_refused_before_any_read() {
    let fixture = Fixture::new();
    for month in 1..=3 {
        let file = std::fs::File::create(fixture.directory.join(format!("sales_2024-{month:02}.csv"))).unwrap();
        file.set_len(30 << 30).unwrap();
    }
    let error_message = fixture.call_expecting_error("check_coverage_tool", json!({}));
    assert!(error_message.contains("64 GiB") && error_message.contains("open_files: false"), "{error_message}");
}

/// At a small limit, since making five million files takes minutes.
#[test]
fn a_walk_past_its_limit_gives_no_listing_at_all() {
    let fixture = Fixture::new();
    (0..8).for_each(|number| drop(fixture.write(&format!("{}/{number}.txt", number % 2), "x")));
    let directory = assurance::fs::Access::Anywhere.open_directory(fixture.directory.to_str()).unwrap();
    let walk = |max_entries| {
        directory
            .walk(max_entries, &Default::default())
            .map(|listing| listing.entries.len())
            .map_err(|error| error.to_string())
    };
    assert_eq!(walk(10), Ok(8));
    assert!(walk(9).unwrap_err().contains("more than 9 files and folders, which is the limit"));
}

#[test]
fn a_file_of_more_keys_than_the_limit_is_refused() {
    let fixture = Fixture::new();
    fixture.write("keys.txt", "a\n".repeat(20_000_001));
    let arguments = json!({"folder": "reports", "expected_file": "keys.txt", "found": ["a"]});
    let result = start_limited_server(&fixture).call("check_set_coverage_tool", arguments);
    assert!(result["content"][0]["text"].as_str().unwrap().contains("limit of 20000000 keys"), "{result}");
}

#[test]
#[cfg(unix)]
fn a_pipe_of_one_byte_more_than_the_limit_is_refused() {
    let script = format!(r#"head -c {} /dev/zero | "$0" stale - --record"#, assurance::limits::MAX_PIPE_BYTES + 1);
    let run = std::process::Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_assurance")]).output().unwrap();
    let stderr = String::from_utf8(run.stderr).unwrap();
    assert!(stderr.contains("pipe of more than 1024 MiB, which is the limit: save it to a file"), "{stderr}");
    assert_eq!((run.status.code(), run.stdout.len()), (Some(2), 0));
}
