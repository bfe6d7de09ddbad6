//! Integrity and row checks in every format and compression.

use super::encoders::{COMPRESSIONS, FORMATS, create_workbook, create_zip};
use super::*;
use crate::builders::compress_gzip;

const PDF: &str = "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n";
const SIGN_IN_PAGE: &str = "\n<!DOCTYPE html>\n<html><form><table><tr><tr></table></form></html>";
const LFS_POINTER: &str = "version https://example.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n";
const STORAGE_ERROR: &str = "<?xml version='1.0'?><Error><Code>AccessDenied</Code></Error>";

fn truncate_half(bytes: Vec<u8>) -> Vec<u8> {
    bytes[..bytes.len() / 2].to_vec()
}

fn pad_bytes(start: &[u8], end: &[u8]) -> Vec<u8> {
    [start, &[b'x'; 5_000], end].concat()
}

fn create_single_zip(file_name: &str, contents: &str) -> Vec<u8> {
    create_zip(&[(file_name, contents.as_bytes())])
}

/// Returns the `reason` for which a file without neighbours is not read.
fn check_single_file(extension: &str, contents: &[u8]) -> Option<String> {
    let fixture = Fixture::new();
    fixture.write(&format!("r_2024-01.{extension}"), contents);
    let result = run_check(&fixture, json!({"period_range": "2024-01", "cadence": "monthly"}));
    let reason = list_faults(&result).pop().map(|(_, reason)| reason);
    assert_eq!(result["complete"], reason.is_none(), "{result}");
    reason
}

#[test]
fn every_format_and_compression_is_read_and_each_kind_of_damage_is_found() {
    let mut failures = Vec::new();
    for (format, encode) in FORMATS {
        for (compression, compress) in COMPRESSIONS {
            let pack = |bytes: &[u8]| compress(&format!("data.{format}"), bytes);
            let extension = format!("{format}{compression}");
            let fixture = create_year(&extension, |month| pack(&encode(&list_days(month))));
            let result = run_check(&fixture, json!({}));
            if result["complete"] != true || result["inspected"]["rows"] != 12 {
                failures.push(format!("intact {extension}: {} {}", result["inspected"], result["coverage"]));
            }
            let damaged_files = [
                truncate_half(pack(&encode(&list_days(1)))),
                pack(&truncate_half(encode(&list_days(2)))),
                Vec::new(),
                pack(b""),
                pack(&encode(&[])),
                b"AccessDenied".into(),
                pack(STORAGE_ERROR.as_bytes()),
                pack(&encode(&list_days(12))),
                pack(&encode(&list_days(9)[..3])),
            ];
            for (contents, month) in damaged_files.iter().zip(1..) {
                fixture.write(&format!("r_2024-{month:02}.{extension}"), contents);
            }
            let faults = list_faults(&run_check(&fixture, json!({})));
            if !faults.iter().map(|(key, _)| key.clone()).eq((1..=9).map(|month| format!("2024-{month:02}"))) {
                failures.push(format!("damaged {extension}: {faults:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_damaged_file_is_unreadable_without_neighbours() {
    let mut wrong_checksum = create_single_zip("a.csv", &format_month_rows(1));
    let directory_offset = wrong_checksum.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    wrong_checksum[directory_offset + 16] ^= 1;
    let cases: [(&str, Vec<u8>, &str); _] = [
        ("csv", "".into(), "no_records"),
        ("csv", "\u{feff} \r\n\r\n".into(), "no_records"),
        ("csv", "date,amount\n\n,\n".into(), "no_records"),
        ("csv", "# exported by the ledger\ndate,amount\n".into(), "no_records"),
        ("csv", "Account,1234\nPrinted,2024-02-01\nOwner,Acme\n\ndate,text,amount\n".into(), "no_records"),
        ("csv", "Account,1234\nOwner,Acme\n\ndate,amount\n".into(), "no_records"),
        ("csv", "Card,1234\nSince,2024-01-01\nUntil,2024-01-31\n\nday,sum\n".into(), "no_records"),
        ("csv", "day;sum\nKeine Daten;\n".into(), "no_records"),
        ("csv", "day|sum\n---|---\n(0 rows)\n\nEnd of report\n".into(), "no_records"),
        ("csv", "day,sum\nday,sum\nGrand total,0\n".into(), "no_records"),
        ("csv", "id,item,sum\nINV-1,a,5\nINV-2,b".into(), "corrupt"),
        ("csv", "at,sum\n2024-01-01 09:00,5\n2024-01-02 09:".into(), "corrupt"),
        ("csv", (format_month_rows(1) + "<h1>Bad Gateway</h1>\nTry again\n").into(), "corrupt"),
        ("json", r#"{"a": {"b": 1}"#.into(), "corrupt"),
        ("json", pad_bytes(br#"[{"a": ""#, br#""}"#), "corrupt"),
        ("json", "{ }".into(), "no_records"),
        ("json", "null\n".into(), "no_records"),
        ("xml", pad_bytes(b"<?xml?>\n<rows n='2'><row>", b"</row>"), "corrupt"),
        ("xml", SIGN_IN_PAGE.into(), "error_response"),
        ("pptx", "Forbidden\n".into(), "error_response"),
        ("docx", "<?xml?>\n<Error>AccessDenied</Error>".into(), "error_response"),
        ("csv.xz", pad_bytes(b"\xfd7zXZ\0", b""), "corrupt"),
        ("csv", SIGN_IN_PAGE.into(), "error_response"),
        ("txt", "<head><title>502 Bad Gateway</title></head>".into(), "error_response"),
        ("dat", "<?xml version='1.0'?>\n<!-- a > b -->\n<!DOCTYPE\nHTML><p>Sign in".into(), "error_response"),
        ("log.gz", compress_gzip("<H1>Forbidden</H1>"), "error_response"),
        ("csv", "<br />\n<b>Warning</b>: no connection<br />\n".into(), "error_response"),
        ("csv", "<Error>\n<Code>AccessDenied</Code>\n</Error>\n".into(), "error_response"),
        ("csv", r#"{"error": "expired"}"#.into(), "error_response"),
        ("csv", "a,b\n1,\"cut".into(), "corrupt"),
        ("csv", LFS_POINTER.into(), "error_response"),
        ("csv.crdownload", format_month_rows(1).into(), "corrupt"),
        ("csv.gz", truncate_half(compress_gzip(format_month_rows(1))), "corrupt"),
        ("csv.gz", compress_gzip("date,amount\n"), "no_records"),
        ("csv.gz", format_month_rows(1).into(), "corrupt"),
        ("log.gz", truncate_half(compress_gzip(format_month_rows(1).repeat(4_000))), "corrupt"),
        ("log.gz", compress_gzip(""), "no_records"),
        ("xlsx", truncate_half(create_workbook(&[("Data", &format_month_rows(1))])), "corrupt"),
        ("xlsx", format_month_rows(1).into(), "corrupt"),
        ("xls", SIGN_IN_PAGE.into(), "error_response"),
        ("pdf", pad_bytes(b"%PDF-1.4", b""), "corrupt"),
        ("pdf", SIGN_IN_PAGE.into(), "error_response"),
        ("pdf", "<?xml?><Error>AccessDenied</Error>".into(), "error_response"),
        ("pdf", LFS_POINTER.into(), "error_response"),
        ("zip", truncate_half(create_single_zip("a.pdf", PDF)), "corrupt"),
        ("zip", create_single_zip("a.pdf", ""), "no_records"),
        ("zip", create_single_zip("a.csv", "date,amount\n"), "no_records"),
        ("zip", wrong_checksum, "corrupt"),
        ("parquet", pad_bytes(b"PAR1", b""), "corrupt"),
        ("docx", truncate_half(create_single_zip("a.xml", PDF)), "corrupt"),
        ("png", pad_bytes(b"\x89PNG", b""), "corrupt"),
        ("json", r#"{"rows": [1, 2"#.into(), "corrupt"),
        ("json", "[]\n".into(), "no_records"),
        ("json", "\u{feff}{\"rows\": [1, 2".into(), "corrupt"),
        ("json", "404: Not Found".into(), "error_response"),
        ("jsonl", "<?xml?><Error>AccessDenied</Error>".into(), "error_response"),
        ("json", "<?xml?><Error>AccessDenied</Error>".into(), "error_response"),
        ("xlsx", create_workbook(&[("Data", "Card,x1\nA,b\nC,d\nE,f\nG,h\ndate,text,amount")]), "no_records"),
        ("xlsx", create_workbook(&[("Data", "day,sum\nNothing to show")]), "no_records"),
        ("xlsx", create_workbook(&[("Cover", "Sales\nFor the board"), ("Data", "day,sum")]), "no_records"),
    ];
    let mut failures = Vec::new();
    for (extension, contents, expected_reason) in cases {
        let reason = check_single_file(extension, &contents);
        if reason.as_deref() != Some(expected_reason) {
            failures.push(format!(
                "{extension} {:.60}: {reason:?}, not {expected_reason}",
                contents.escape_ascii().to_string()
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_intact_file_of_any_kind_is_read() {
    let cases: [(&str, Vec<u8>); _] = [
        ("csv", "name\nwidget\n".into()),
        ("csv", "name,team\n\nwidget,north\n".into()),
        ("csv", (format_month_rows(1) + "\nEnd of report,thank you\n").into()),
        ("csv", "1709251200000,61000.5\n".into()),
        ("csv", "Sales\n\nitem;note\nwidget;sold\n".into()),
        ("csv.gz", compress_gzip(format_month_rows(1))),
        ("log.gz", compress_gzip("one line")),
        ("xlsx", create_workbook(&[("Data", &format_month_rows(1))])),
        ("xls", "<html><table><tr><td>a<tr><td>1</table></html>".into()),
        ("html", SIGN_IN_PAGE.into()),
        ("csv", "\"day\",\"sum\"\n\"2024-01-02\",\"5\"\n\"Made by the ledger\"".into()),
        ("csv", "task,done\nFire drill,\n".into()),
        ("xml", "<suite name='a->b'/>\n".into()),
        ("json", "42\n".into()),
        ("json", "// totals\n{}".into()),
        ("svg", "<?xml?><svg><title>Sales</title></svg>".into()),
        ("csv", "<TICKER>,<HEADLINE>,<CLOSE>\nACME,up,5\n".into()),
        ("csv", "<TITLE>,<CLOSE>\nACME,5\n".into()),
        ("txt", "A single line, with an \"open quote".into()),
        ("pdf", [b"junk\n", PDF.as_bytes(), &[0; 2_000]].concat()),
        ("zip", create_zip(&[("a.csv", b"header only"), ("b.csv", b"a\n1")])),
        ("zip", create_single_zip("a.pdf", PDF)),
        ("jsonl", "{\"a\":1}\n{\"a\":2}\n".into()),
        ("bin", vec![7; 10]),
        ("csv", "item,sum\nTotal,40\n".into()),
        ("csv", "task,owner\nFire drill,\nKey rotation,\n".into()),
        ("csv", "kind,day,sum\nD,2024-01-01,5\nD,2024-01-02,6\nT,2".into()),
        ("csv", "id,sum,note\n10,5\n11,6,late\n12,7".into()),
        ("csv", (format_month_rows(1) + "28 rows selected.").into()),
        ("json", "{\"a\":1}\n{\"a\":2}\n".into()),
        ("xml", "<table>\n<row/></table>\n<!-- signed -->".into()),
        ("xml", "<rows count='0'/>".into()),
        ("xml", "<html xmlns='urn:x'></html>".into()),
        ("docx", create_single_zip("a.xml", PDF)),
    ];
    let mut failures = Vec::new();
    for (extension, contents) in cases {
        if let Some(reason) = check_single_file(extension, &contents) {
            failures.push(format!("{extension} {:.60}: {reason}", contents.escape_ascii().to_string()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn stale_rows_are_found_beside_other_sheets_and_entries() {
    let lookup_table = "shop,opened\na,2001-02-03\nb,2004-05-06\nc,2007-08-09";
    type TableWrapper<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let cases: [(&str, TableWrapper); _] = [
        ("xlsx", &|table| create_workbook(&[("Notes", "Prepared for the board"), ("Data", table)])),
        ("xlsx", &|table| create_workbook(&[("Shops", lookup_table), ("Data", table)])),
        ("zip", &|table| create_zip(&[("ReadMe.md", b"Hello"), ("rows/a.CSV", table.as_bytes())])),
        ("csv", &|table| format!("Account 1\n\n{table}").into()),
    ];
    for (extension, wrap_table) in cases {
        assert_complete(&create_year(extension, |month| wrap_table(&format_month_rows(month))));
        let fixture =
            create_year(extension, |month| wrap_table(&format_month_rows(if month == 4 { 3 } else { month })));
        assert_faults(&fixture, "wrong_period", [4]);
    }
}

#[test]
fn the_prior_month_sheet_of_a_later_workbook_does_not_match_its_name() {
    let fixture = create_year("xlsx", |month| {
        let month = if month == 4 { 5 } else { month };
        create_workbook(&[("Current", &format_month_rows(month)), ("Prior", &format_month_rows(month - 1))])
    });
    assert_faults(&fixture, "wrong_period", [4]);
}
