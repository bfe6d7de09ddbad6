//! Snapshots of everything that a write could change in some directories.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::path::PathBuf;
use std::time::SystemTime;

use super::get_project_path;

/// A directory's modification time reveals an entry that was created and removed again.
pub type TreeSnapshot = BTreeMap<PathBuf, (Vec<u8>, Permissions, SystemTime)>;

/// Only a test's own directories and the corpus count: a session may also start in `/`, to be refused.
pub fn take_snapshot(directories: &[PathBuf]) -> TreeSnapshot {
    let temporary = dunce::canonicalize(std::env::temp_dir()).unwrap();
    let (repository, corpus) = (get_project_path(""), get_project_path("corpus"));
    let is_test_directory = |path: &&PathBuf| {
        path.starts_with(&corpus)
            || (path.starts_with(&temporary) && **path != temporary && !path.starts_with(&repository))
    };
    let mut pending: Vec<_> = directories.iter().filter(is_test_directory).cloned().collect();
    if directories.contains(&repository) {
        pending.push(corpus);
    }
    let mut state = TreeSnapshot::new();
    while let Some(path) = pending.pop() {
        let metadata = fs::symlink_metadata(&path).unwrap();
        if metadata.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        }
        let bytes = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
            Err(_) => Vec::new(),
        };
        state.insert(path, (bytes, metadata.permissions(), metadata.modified().unwrap()));
    }
    state
}

/// The paths that differ.
pub fn list_changes(before: &TreeSnapshot, after: &TreeSnapshot) -> Vec<String> {
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    paths
        .into_iter()
        .filter(|path| before.get(*path) != after.get(*path))
        .map(|path| path.display().to_string())
        .collect()
}

#[test]
fn a_planted_change_to_a_served_directory_is_detected() {
    let mutations: [fn(&std::path::Path); 4] = [
        |file| fs::write(file.with_extension("cache"), "").unwrap(),
        |file| fs::remove_file(file).unwrap(),
        |file| {
            let mut permissions = fs::metadata(file).unwrap().permissions();
            permissions.set_readonly(true);
            fs::set_permissions(file, permissions).unwrap();
        },
        // One byte, with the time put back.
        |file| {
            let time = fs::metadata(file).unwrap().modified().unwrap();
            fs::write(file, "2").unwrap();
            fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
        },
    ];
    for mutate in mutations {
        let fixture = super::Fixture::new();
        let file = fixture.write("deep/a.csv", "1");
        let directories = fixture.start_server().directories.clone();
        let before = take_snapshot(&directories);
        assert_eq!(list_changes(&before, &take_snapshot(&directories)), [""; 0]);
        mutate(&file);
        assert_ne!(list_changes(&before, &take_snapshot(&directories)), [""; 0]);
    }
}
