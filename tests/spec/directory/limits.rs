//! The limit on the bytes that one call reads.
#![cfg(unix)]

use assurance::limits::MAX_INSPECTED_BYTES;

use super::*;

fn create_sparse_file(fixture: &Fixture, path: &str) {
    std::fs::File::create(fixture.directory.join(path)).unwrap().set_len(MAX_INSPECTED_BYTES + 1).unwrap();
}

#[test]
fn more_bytes_than_the_limit_are_refused_before_any_is_read() {
    let fixture = create_year("csv", format_month_rows);
    create_sparse_file(&fixture, "r_2024-03.csv");
    let error = fixture.call_expecting_error(CHECK, json!({})).into();
    assert_contains(&error, "64 GiB, which is the limit for one call");
    assert_contains(&error, "open_files: false");
    assert_eq!(get_ratio(&fixture, json!({"open_files": false})), (12, 12));
}

#[test]
fn the_limit_counts_only_files_that_are_read_whole() {
    let read_whole = ["log.GZ", "TXT", "ZIP", "tgz", "XLSX", "json", "parquet", "csv.zst", "log"];
    for extension in read_whole.into_iter().chain(["pdf", "png", "weights", "csv.part"]) {
        let fixture = create_year(extension, |_| "");
        create_sparse_file(&fixture, &format!("r_2024-03.{extension}"));
        let is_refused = fixture.try_call(CHECK, json!({})).is_err_and(|error| error.contains("64 GiB"));
        assert_eq!(is_refused, read_whole.contains(&extension), "{extension}");
    }
}
