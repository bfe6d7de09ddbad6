//! Lists the files that globs include.
//!
//! Wildcards skip hidden names. They also skip system files and whatever a `.gitignore` matches, unless git tracks it.

mod git_file;
mod git_index;
mod gitignore;
mod index_format;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use assurance_core::keys::globs::{GlobSet, IgnoreReason, MatchState, NameMatch};
use assurance_core::task::TaskState;

use self::git_file::GitFileError;
use self::git_index::TrackedFiles;
use self::gitignore::IgnoreRules;
use super::listing::is_system_file;
use super::walk::{VisitedEntry, WalkAction, WalkFilter};
use super::{Directory, EntryKind, Listing, WalkError};
use crate::limits;

pub struct GlobExpansion {
    /// Its `skipped_count` covers only entries that a wildcard would have included or entered.
    pub listing: Listing,
    /// For each glob, whether it included a file.
    pub has_match: Vec<bool>,
    /// Why the listing may be wrong. Of several problems, this is the one with the first path.
    pub problem: Option<GlobProblem>,
}

#[derive(Debug, thiserror::Error)]
pub enum GlobProblem {
    #[error("{} {error}, so its rules were not applied. Fix it, or give the files as a list.", path.display())]
    UnusableGitignore { path: PathBuf, error: GitFileError },
    #[error(
        "{0} matches a .gitignore rule and git may track it, but the git index {error}. Add the glob {0} or !{0}.",
        path.display()
    )]
    UnusableIndex { path: PathBuf, error: Arc<GitFileError> },
}

struct GlobFilter<'a> {
    directory: &'a Directory,
    globs: &'a GlobSet,
    task: &'a TaskState,
    tracked_files: TrackedFiles<'a>,
    has_match: Vec<AtomicBool>,
    problem: Mutex<Option<GlobProblem>>,
}

#[derive(Clone)]
struct DirectoryState {
    /// The patterns that apply to any entry.
    match_state: MatchState,
    /// The patterns that apply to tracked entries. Inside an ignored directory, these are more.
    tracked_match_state: MatchState,
    /// `None` inside an ignored directory.
    ignore_rules: Option<IgnoreRules>,
}

impl Directory {
    /// # Errors
    /// [`WalkError`] if the task is cancelled or the walk visits too many entries.
    pub fn expand_globs(&self, globs: &GlobSet, task: &TaskState) -> Result<GlobExpansion, WalkError> {
        let filter = GlobFilter {
            directory: self,
            globs,
            task,
            tracked_files: TrackedFiles::new(self, task),
            has_match: (0..globs.glob_count()).map(|_| AtomicBool::new(false)).collect(),
            problem: Mutex::default(),
        };
        let initial_state = DirectoryState {
            match_state: globs.initial_state(),
            tracked_match_state: globs.initial_state(),
            ignore_rules: Some(IgnoreRules::default()),
        };
        Ok(GlobExpansion {
            listing: self.walk_with(&filter, initial_state, limits::MAX_WALK_ENTRIES, task)?,
            has_match: filter.has_match.into_iter().map(AtomicBool::into_inner).collect(),
            problem: filter.problem.into_inner().unwrap_or_else(PoisonError::into_inner),
        })
    }
}

impl WalkFilter for GlobFilter<'_> {
    type State = DirectoryState;

    fn enter_directory(&self, subdirectory: &Path, state: &DirectoryState) -> DirectoryState {
        let mut state = state.clone();
        if let Some(rules) = &mut state.ignore_rules
            && let Err(error) = rules.add_file(self.directory, subdirectory, self.task)
        {
            self.report_problem(GlobProblem::UnusableGitignore { path: subdirectory.join(".gitignore"), error });
        }
        state
    }

    fn select_action(&self, state: &DirectoryState, entry: &VisitedEntry) -> WalkAction<DirectoryState> {
        let candidate = self.globs.match_name(&state.tracked_match_state, entry.name, None);
        // A link that leaves the boundary may be a directory. If a glob names it, the failure to list it is reported.
        let may_be_directory = entry.kind == Some(EntryKind::ExternalLink) && candidate.glob_indexes.is_empty();
        if entry.kind.is_none() || may_be_directory {
            self.visit_directory(state, entry, candidate)
        } else {
            self.visit_file(state, entry, candidate)
        }
    }
}

impl GlobFilter<'_> {
    /// `candidate` is the match that `entry` would have if it were not ignored.
    fn visit_file(
        &self,
        state: &DirectoryState,
        entry: &VisitedEntry,
        candidate: NameMatch,
    ) -> WalkAction<DirectoryState> {
        if candidate.glob_indexes.is_empty() {
            return WalkAction::Ignore;
        }
        let ignore_reason = state.find_ignore_reason(entry);
        let mut glob_indexes = candidate.glob_indexes;
        if ignore_reason.is_some() || state.match_state != state.tracked_match_state {
            let untracked_indexes = self.globs.match_name(&state.match_state, entry.name, ignore_reason).glob_indexes;
            if !untracked_indexes.is_empty() || !self.is_tracked(entry) {
                glob_indexes = untracked_indexes;
            }
        }
        for &glob_index in &glob_indexes {
            self.has_match[glob_index].store(true, Relaxed);
        }
        if glob_indexes.is_empty() { WalkAction::Skip } else { WalkAction::Keep }
    }

    fn visit_directory(
        &self,
        state: &DirectoryState,
        entry: &VisitedEntry,
        candidate: NameMatch,
    ) -> WalkAction<DirectoryState> {
        if candidate.child_state.is_empty() {
            return WalkAction::Ignore;
        }
        let untracked = self.globs.match_name(&state.match_state, entry.name, state.find_ignore_reason(entry));
        let uses_candidate = candidate.child_state == untracked.child_state || self.is_tracked(entry);
        let tracked_match_state = if uses_candidate { candidate.child_state } else { untracked.child_state.clone() };
        if tracked_match_state.is_empty() || (entry.is_link && !untracked.is_literal_path) {
            return WalkAction::Skip;
        }
        let is_ignored = |rules: &IgnoreRules| {
            rules.find_rule(entry.path, true).is_some()
                || (untracked.is_literal_path && rules.ignores_all_entries(entry.path))
        };
        let ignore_rules = state.ignore_rules.clone().filter(|rules| !is_ignored(rules));
        WalkAction::Enter(DirectoryState { match_state: untracked.child_state, tracked_match_state, ignore_rules })
    }

    /// A hidden name is skipped even if git tracks it, as in a shell.
    fn is_tracked(&self, entry: &VisitedEntry) -> bool {
        if entry.name.starts_with('.') {
            return false;
        }
        match self.tracked_files.contains(entry.path) {
            Ok(is_tracked) => is_tracked,
            Err(_) if is_skipped_by_name(entry.name) => false,
            Err(error) => {
                self.report_problem(GlobProblem::UnusableIndex { path: entry.path.to_owned(), error });
                false
            }
        }
    }

    fn report_problem(&self, problem: GlobProblem) {
        let mut first_problem = self.problem.lock().unwrap_or_else(PoisonError::into_inner);
        if first_problem.as_ref().is_none_or(|first_problem| problem.path() < first_problem.path()) {
            *first_problem = Some(problem);
        }
    }
}

impl DirectoryState {
    fn find_ignore_reason(&self, entry: &VisitedEntry) -> Option<IgnoreReason<'_>> {
        if is_skipped_by_name(entry.name) {
            return Some(IgnoreReason::Hidden);
        }
        let rule = self.ignore_rules.as_ref()?.find_rule(entry.path, entry.kind.is_none())?;
        Some(IgnoreReason::Gitignore { rule })
    }
}

impl GlobProblem {
    fn path(&self) -> &Path {
        let (Self::UnusableGitignore { path, .. } | Self::UnusableIndex { path, .. }) = self;
        path
    }
}

/// `trash` is a system directory among data files, but a module name in source code.
fn is_skipped_by_name(name: &str) -> bool {
    is_system_file(name) && !name.eq_ignore_ascii_case("trash")
}
