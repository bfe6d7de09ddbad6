//! A listing file gives the entries that a walk of the same tree would, or an error.

use assurance::fs::{Access, FileInventory, FileSize, Listing, ListingFile, UnlistedReason};
use assurance_core::task::TaskState;

use crate::support::Fixture;

fn read_listing(contents: impl AsRef<[u8]>) -> Result<(Listing, Vec<FileSize>), String> {
    let (fixture, task) = (Fixture::new(), TaskState::default());
    fixture.write("listing.txt", contents);
    let directory = Access::Anywhere.open_directory(fixture.directory.to_str()).unwrap();
    let inventory = ListingFile::open(&directory, "listing.txt").unwrap();
    let listing = inventory.list_files(&task).map_err(|error| error.to_string())?;
    let sizes = inventory.get_file_sizes(&listing.entries.iter().collect::<Vec<_>>(), &task);
    Ok((listing, sizes))
}

fn get_paths(listing: &Listing) -> Vec<&str> {
    listing.entries.iter().map(|entry| entry.path.as_str()).collect()
}

#[test]
fn every_format_gives_the_same_entries() {
    let with_sizes = [FileSize::Bytes(2048), FileSize::Bytes(0)];
    let without_sizes = [FileSize::Unknown; 2];
    let cases = [
        (
            "2024-03-02 04:10:09          0 e/\n2024-03-02 04:10:09       2048 e/d=1/a b.csv\n\
             2024-03-02 04:10:09          0 e/d=2/a.csv\n2024-03-02 04:10:09          0 e/d=3/\n\
             2024-03-02 04:10:09         10 e/d=3/.crc\n\nTotal Objects: 5\n   Total Size: 2058\n",
            with_sizes,
        ),
        (
            "2024-03-02 04:10:09    2.0 KiB e/d=1/a b.csv\r\n2024-03-02 04:10:09    0 Bytes e/d=2/a.csv\r\n\
             2024-03-02 04:10:09    0 Bytes e/d=3_$folder$\r\n",
            with_sizes,
        ),
        (
            "gs://b/e/d=1/:\n      2048  2024-03-02T04:10:09Z  gs://b/e/d=1/a b.csv\n\n\
             gs://b/e/d=2/:\n         0  2024-03-02T04:10:09Z  gs://b/e/d=2/a.csv\n\
             0  2024-03-02T04:10:09Z  gs://b/e/d=3/\nTOTAL: 3 objects, 2048 bytes (2 KiB)\n",
            with_sizes,
        ),
        (
            r#"[
            {"Path":"e/d=2/a.csv","Name":"a.csv","Size":0,"IsDir":false},
            {"Path":"e/d=1","Size":-1,"IsDir":true}, {"Path":"e/d=3","Size":-1,"IsDir":true},
            {"Path":"e/d=1/a b.csv","Size":2048,"IsDir":false}]"#,
            with_sizes,
        ),
        (".\n./e\n./e/d=1\n./e/d=1/a b.csv\n./e/d=2\n./e/d=2/a.csv\n./e/d=3\n", without_sizes),
        ("\u{feff}e\\d=1\\a b.csv\r\ne\\d=2\\a.csv\r\n\r\ne\\d=2\\a.csv\r\ne\\d=3\\\r\n", without_sizes),
        ("s3://b/e/d=1/a b.csv\ns3://b/e/d=2/a.csv\ns3://b/e/d=3/", without_sizes),
    ];
    for (contents, expected_sizes) in cases {
        let (listing, sizes) = read_listing(contents).unwrap();
        assert_eq!(get_paths(&listing), ["e/d=1/a b.csv", "e/d=2/a.csv"], "{contents}");
        assert_eq!(listing.empty_directories, ["e/d=3"], "{contents}");
        assert_eq!(sizes, expected_sizes, "{contents}");
    }
}

#[test]
fn hidden_entries_are_skipped_but_the_listed_directory_may_be_hidden() {
    let (listing, _) = read_listing("/h/.cache/a.csv\n/h/.cache/b.csv\n/h/.cache/_temporary/c.csv\n").unwrap();
    assert_eq!((get_paths(&listing), listing.skipped_count), (vec!["h/.cache/a.csv", "h/.cache/b.csv"], 1));
}

#[test]
fn a_prefix_in_a_listing_that_is_not_recursive_is_an_unlisted_directory() {
    for contents in ["                           PRE d=1/\n", "                  gs://b/d=1/\n"] {
        let (listing, _) = read_listing(contents).unwrap();
        assert_eq!(listing.unlisted_directories, [("d=1".to_owned(), UnlistedReason::NotRecursive)]);
    }
}

#[test]
fn a_listing_that_cannot_be_read_whole_is_an_error() {
    let long_line = "a".repeat(100_000);
    let cases: [(&[u8], &str); 9] = [
        (b"\n", "lists no files"),
        (b"2024-03-02 04:10:09 5 a.csv\nAn error occurred (ExpiredToken)\n", "line 2"),
        (b"2024-03-02 04:10:09 5 a.csv\n2024-03-02 04:1", "line 2"),
        (b"[\n{\"Path\":\"a.csv\",\"Size\":5},\n", "rclone"),
        (b"total 8\n-rw-r--r-- 1 root root 0 Mar  2 04:10 a.csv\n", "unknown format in line 2"),
        (b"        0 2024-03-02 04:10:09.000000000 a.csv\n", "unknown format"),
        (b"0\ta.csv\n", "unknown format"),
        (b"caf\xe9.csv\n", "not UTF-8"),
        (long_line.as_bytes(), "which is the limit"),
    ];
    for (contents, expected) in cases {
        let message = read_listing(contents).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
