//! The records of a listing file as the listing that a walk of the same tree would give.

use foldhash::HashSet;
use rayon::prelude::*;

use super::parse::{Record, RecordKind};
use crate::fs::inventory::get_parent_path;
use crate::fs::listing::{EntryOrigin, is_system_file};
use crate::fs::{Entry, EntryKind, Listing, UnlistedReason};

#[derive(Clone, Copy)]
enum Classification {
    File {
        size: Option<u64>,
    },
    EmptyDirectory,
    UnlistedDirectory,
    /// A directory that has listed contents.
    Parent,
}

pub fn build_listing(mut records: Vec<Record>) -> Listing {
    normalize_paths(&mut records);
    records.retain(|record| !record.path.is_empty());
    // Of two records with one path, as in concatenated listings, the smaller is kept: it may be the empty one.
    records.par_sort_unstable_by(|first, second| (&first.path, get_size(first)).cmp(&(&second.path, get_size(second))));
    records.dedup_by(|next, kept| next.path == kept.path);

    // As in a walk, the directory that was listed may itself be hidden.
    let root_length = find_common_directory(&records).len();
    let record_count = records.len();
    records.retain(|record| !record.path[root_length..].split('/').any(is_system_file));
    let mut listing = Listing { skipped_count: record_count - records.len(), ..Listing::default() };

    let classifications = classify_records(&records);
    listing.entries.reserve(records.len());
    for (Record { path, .. }, classification) in records.into_iter().zip(classifications) {
        match classification {
            Classification::File { size } => {
                listing.entries.push(Entry { path, kind: EntryKind::File, origin: EntryOrigin::ListingFile { size } });
            }
            Classification::EmptyDirectory => listing.empty_directories.push(path),
            Classification::UnlistedDirectory => {
                listing.unlisted_directories.push((path, UnlistedReason::NotRecursive))
            }
            Classification::Parent => {}
        }
    }
    listing
}

fn get_size(record: &Record) -> Option<u64> {
    match record.kind {
        RecordKind::File { size } => size,
        RecordKind::Directory | RecordKind::Prefix | RecordKind::Unknown => None,
    }
}

/// Makes each path relative, with `/` between components. A bucket that all URLs share is removed.
fn normalize_paths(records: &mut [Record]) {
    let first_bucket = records.first().and_then(|record| get_bucket_url(&record.path)).map(str::to_owned);
    let has_one_bucket = records.iter().all(|record| get_bucket_url(&record.path) == first_bucket.as_deref());
    let uses_backslashes = records.iter().all(|record| !record.path.contains('/'));
    records.par_iter_mut().for_each(|record| {
        if uses_backslashes {
            record.path = record.path.replace('\\', "/");
        }
        let path = match (&first_bucket, record.path.split_once("://")) {
            (Some(bucket), _) if has_one_bucket => &record.path[bucket.len()..],
            (_, Some((_, bucket_and_key))) => bucket_and_key,
            _ => &record.path,
        };
        let prefix_length = record.path.len() - trim_leading_dots(path).len();
        record.path.drain(..prefix_length);
    });
}

/// `s3://bucket` in `s3://bucket/key`.
fn get_bucket_url(path: &str) -> Option<&str> {
    let (_, bucket_and_key) = path.split_once("://")?;
    let key_length = bucket_and_key.find('/').map_or(0, |index| bucket_and_key.len() - index);
    Some(&path[..path.len() - key_length])
}

/// Removes leading `/`, `.` and `..` components.
fn trim_leading_dots(mut path: &str) -> &str {
    while let Some(("" | "." | "..", rest)) = path.split_once('/') {
        path = rest;
    }
    if matches!(path, "." | "..") { "" } else { path }
}

/// The deepest directory that is or contains each of the sorted `records`.
fn find_common_directory(records: &[Record]) -> &str {
    let (Some(first), Some(last)) = (records.first(), records.last()) else { return "" };
    let mut directory = first.path.as_str();
    while !directory.is_empty() && !last.path.strip_prefix(directory).is_some_and(|rest| rest.starts_with('/')) {
        directory = get_parent_path(directory);
    }
    directory
}

fn classify_records(records: &[Record]) -> Vec<Classification> {
    let parents = collect_parent_paths(records);
    // `find` prints directories like files. In such a list, a name without an extension beside a directory is
    // taken for an empty directory, so that an empty partition is not counted as a file.
    let listed_directories =
        records.iter().filter(|record| record.kind == RecordKind::Unknown && parents.contains(&*record.path));
    let parents_of_directories: HashSet<&str> =
        listed_directories.map(|record| get_parent_path(&record.path)).collect();
    let classify_record = |record: &Record| match record.kind {
        RecordKind::File { size } if size != Some(0) => Classification::File { size },
        _ if parents.contains(&*record.path) => Classification::Parent,
        RecordKind::File { size } => Classification::File { size },
        RecordKind::Directory => Classification::EmptyDirectory,
        RecordKind::Prefix => Classification::UnlistedDirectory,
        RecordKind::Unknown
            if !has_extension(&record.path) && parents_of_directories.contains(get_parent_path(&record.path)) =>
        {
            Classification::EmptyDirectory
        }
        RecordKind::Unknown => Classification::File { size: None },
    };
    records.par_iter().map(classify_record).collect()
}

/// Every directory that contains a record, at any depth.
fn collect_parent_paths(records: &[Record]) -> HashSet<&str> {
    let mut parents = HashSet::default();
    for record in records {
        let mut parent = get_parent_path(&record.path);
        while !parent.is_empty() && parents.insert(parent) {
            parent = get_parent_path(parent);
        }
    }
    parents
}

/// Digits after a dot, as in `2024.03`, are no extension.
fn has_extension(path: &str) -> bool {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    file_name.rsplit_once('.').is_some_and(|(_, extension)| extension.contains(char::is_alphabetic))
}
