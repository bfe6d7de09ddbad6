//! Lists every file under a directory, and counts the entries that it skips.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use assurance_core::task::TaskState;
use cap_std::fs::{DirEntry, ReadDir};
use rayon::prelude::*;

use super::listing::{EntryOrigin, is_system_file};
use super::{Directory, Entry, EntryKind, Listing, OpenError, UnlistedReason, WalkError};
use crate::limits;

/// Entries that are read from a directory before they are classified.
const BATCH_LENGTH: usize = 4096;
/// Entries that one thread classifies. A smaller task costs more to schedule than to run.
const MIN_ENTRIES_PER_TASK: usize = 256;

/// Decides which directories a walk enters and which entries it keeps.
pub(super) trait WalkFilter: Sync {
    /// The filter's state in one directory.
    type State: Send + Sync;

    /// Called once for each directory, before it is listed.
    fn enter_directory(&self, path: &Path, state: &Self::State) -> Self::State;

    fn select_action(&self, state: &Self::State, entry: &VisitedEntry) -> WalkAction<Self::State>;
}

pub(super) struct VisitedEntry<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    /// `None` for a directory, or a link to a directory inside the boundary.
    pub kind: Option<EntryKind>,
    pub is_link: bool,
}

pub(super) enum WalkAction<State> {
    Keep,
    Enter(State),
    /// Omit the entry, and count it in [`Listing::skipped_count`].
    Skip,
    /// Omit the entry, which the caller did not select.
    Ignore,
}

/// Keeps every entry but system files.
struct SystemFileFilter;

impl WalkFilter for SystemFileFilter {
    type State = ();

    fn enter_directory(&self, _: &Path, (): &()) {}

    fn select_action(&self, (): &(), entry: &VisitedEntry) -> WalkAction<()> {
        match entry.kind {
            _ if is_system_file(entry.name) => WalkAction::Skip,
            // The link's target is inside the boundary, so the walk reaches it under its own name.
            None if entry.is_link => WalkAction::Skip,
            None => WalkAction::Enter(()),
            Some(_) => WalkAction::Keep,
        }
    }
}

enum Child<State> {
    Entry(Entry),
    Directory(PathBuf, State),
    Skipped,
    Unselected,
}

/// What the threads of one walk share.
struct Walk<'a, Filter> {
    root: &'a Directory,
    filter: &'a Filter,
    entry_count: AtomicUsize,
    max_entries: usize,
    task: &'a TaskState,
}

impl Directory {
    /// # Errors
    /// Fails if the tree has more than `max_entries` files and directories, or the task is cancelled.
    pub fn walk(&self, max_entries: usize, task: &TaskState) -> Result<Listing, WalkError> {
        self.walk_with(&SystemFileFilter, (), max_entries, task)
    }

    /// Breadth-first, so that depth costs neither stack nor open handles.
    pub(super) fn walk_with<Filter: WalkFilter>(
        &self,
        filter: &Filter,
        root_state: Filter::State,
        max_entries: usize,
        task: &TaskState,
    ) -> Result<Listing, WalkError> {
        let mut listing = Listing::default();
        let walk = Walk { root: self, filter, entry_count: AtomicUsize::new(0), max_entries, task };
        let mut level = vec![(PathBuf::new(), root_state)];
        let mut depth = 0;
        while !level.is_empty() && depth <= limits::MAX_WALK_DEPTH {
            let results: Vec<_> = level.par_iter().map(|(path, state)| walk.list_children(path, state)).collect();
            task.check_cancelled()?;
            if walk.entry_count.load(Relaxed) > max_entries {
                return Err(WalkError::TooManyEntries(max_entries));
            }
            let mut next_level = Vec::new();
            listing.entries.reserve(results.iter().flatten().map(Vec::len).sum());
            for ((path, _), result) in level.iter().zip(results) {
                match result {
                    Ok(children) => add_children(&mut listing, path, children, &mut next_level),
                    Err(error) => {
                        listing.unlisted_directories.push((format_path(path), UnlistedReason::Io(error.kind())))
                    }
                }
            }
            level = next_level;
            depth += 1;
        }
        listing.unlisted_directories.extend(level.iter().map(|(path, _)| (format_path(path), UnlistedReason::TooDeep)));
        listing.unlisted_directories.sort_by(|first, second| first.0.cmp(&second.0));
        Ok(listing)
    }
}

impl<Filter: WalkFilter> Walk<'_, Filter> {
    fn list_children(&self, path: &Path, state: &Filter::State) -> io::Result<Vec<Child<Filter::State>>> {
        let mut reader = self.root.dir.read_dir(Path::new(".").join(path))?;
        let state = self.filter.enter_directory(path, state);
        let mut children = Vec::new();
        let mut batch = read_batch(&mut reader)?;
        while !batch.is_empty() && self.count_entries(batch.len()) {
            let is_last_batch = batch.len() < BATCH_LENGTH;
            let entries = batch.into_par_iter().with_min_len(MIN_ENTRIES_PER_TASK);
            // Only one thread can read a directory, so the others classify the previous batch meanwhile.
            let (next_batch, ()) = rayon::join(
                || if is_last_batch { Ok(Vec::new()) } else { read_batch(&mut reader) },
                || children.par_extend(entries.map(|entry| self.classify_child(path, &state, &entry))),
            );
            batch = next_batch?;
        }
        Ok(children)
    }

    /// Records progress, and returns whether the walk may continue.
    fn count_entries(&self, count: usize) -> bool {
        self.task.add_files(count);
        self.task.check_cancelled().is_ok() && self.entry_count.fetch_add(count, Relaxed) <= self.max_entries
    }

    fn classify_child(&self, parent: &Path, state: &Filter::State, entry: &DirEntry) -> Child<Filter::State> {
        let name = entry.file_name();
        let mut path = PathBuf::with_capacity(parent.as_os_str().len() + 1 + name.len());
        path.extend([parent, name.as_ref()]);
        // Some filesystems omit the type from a directory entry.
        let listed_type = entry.file_type().ok().filter(|file_type| file_type.is_file() || file_type.is_dir());
        let file_type = listed_type.or_else(|| Some(entry.metadata().ok()?.file_type()));
        let is_link = file_type.is_some_and(|file_type| file_type.is_symlink());
        let kind = match file_type {
            Some(file_type) if file_type.is_dir() => None,
            Some(_) if is_link => self.classify_link(&path),
            Some(file_type) if !file_type.is_file() => Some(EntryKind::Special),
            _ => Some(EntryKind::File),
        };
        let visited = VisitedEntry { name: &name.to_string_lossy(), path: &path, kind, is_link };
        match (self.filter.select_action(state, &visited), kind) {
            (WalkAction::Enter(state), _) => Child::Directory(path, state),
            (WalkAction::Skip, _) => Child::Skipped,
            (WalkAction::Ignore, _) | (WalkAction::Keep, None) => Child::Unselected,
            (WalkAction::Keep, Some(kind)) => Child::Entry(build_entry(path, kind, is_link)),
        }
    }

    /// `None` for a link to a directory.
    fn classify_link(&self, path: &Path) -> Option<EntryKind> {
        match self.root.resolve_path(path).map(|resolved| resolved.leaf) {
            Ok(None) => None,
            Ok(Some((_, target))) if target.is_file() => Some(EntryKind::File),
            Ok(Some(_)) => Some(EntryKind::Special),
            Err(OpenError::Outside) => Some(EntryKind::ExternalLink),
            Err(_) => Some(EntryKind::BrokenLink),
        }
    }
}

fn read_batch(reader: &mut ReadDir) -> io::Result<Vec<DirEntry>> {
    reader.take(BATCH_LENGTH).collect()
}

fn build_entry(path: PathBuf, kind: EntryKind, is_link: bool) -> Entry {
    let (path, raw_path) = match path.into_os_string().into_string() {
        Ok(text) => (normalize_separators(text), None),
        Err(raw_path) => (format_path(raw_path.as_ref()), Some(PathBuf::from(raw_path).into())),
    };
    Entry { path, kind, origin: EntryOrigin::Disk { is_link, raw_path } }
}

fn add_children<State>(
    listing: &mut Listing,
    path: &Path,
    children: Vec<Child<State>>,
    next_level: &mut Vec<(PathBuf, State)>,
) {
    if children.iter().all(|child| matches!(child, Child::Skipped)) && path != Path::new("") {
        listing.empty_directories.push(format_path(path));
    }
    for child in children {
        match child {
            Child::Entry(entry) => listing.entries.push(entry),
            Child::Directory(path, state) => next_level.push((path, state)),
            Child::Skipped => listing.skipped_count += 1,
            Child::Unselected => {}
        }
    }
}

/// Maps each byte that is not UTF-8 to a private-use character of its own. With one replacement character
/// for all, two files could have the same name, and reading one would count for both.
fn format_path(path: &Path) -> String {
    const PRIVATE_USE_START: u32 = 0xF000;
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(PRIVATE_USE_START + u32::from(byte))));
    }
    if text.is_empty() { ".".into() } else { normalize_separators(text) }
}

fn normalize_separators(path: String) -> String {
    if cfg!(windows) { path.replace('\\', "/") } else { path }
}
