//! Keys that are the paths of the files that globs match.

use assurance_core::keys::globs::GlobSet;
use assurance_core::text::{format_count, format_sample, truncate_text};
use rayon::prelude::*;

use super::{KeySource, Side, SourceArguments, build_path_normalizer};
use crate::fs::{Directory, Entry, EntryKind, FileInventory, FileSize, Listing};
use crate::tools::{Context, ToolError};

impl SourceArguments<'_> {
    pub(super) fn expand_globs(&self, directory: &Directory, context: &Context) -> Result<KeySource, ToolError> {
        let globs = GlobSet::new(self.globs, &build_path_normalizer(directory))
            .map_err(|error| ToolError::unusable_argument(&self.side.format_parameter("glob"), error))?;
        let expansion = directory.expand_globs(&globs, context.task)?;
        let mut listing = expansion.listing;
        let mut entries = std::mem::take(&mut listing.entries);
        // An expected broken link must be accounted for, but a found one is evidence of nothing.
        entries.retain(|entry| self.side == Side::Expected || entry.kind == EntryKind::File);
        let has_files = !entries.is_empty();
        let unmatched_globs = self.list_unmatched_globs(&expansion.has_match);

        let mut notes = describe_skipped_entries(&listing, &unmatched_globs, has_files);
        if self.skips_empty_files {
            notes.extend(remove_empty_files(&mut entries, directory, context));
        }
        let undetermined = (expansion.problem.map(|problem| problem.to_string()))
            .or_else(|| self.describe_unlisted_directories(&listing))
            .or_else(|| self.describe_mistyped_glob(&unmatched_globs).filter(|_| has_files));
        let mut paths: Vec<_> = entries.into_iter().map(|entry| entry.path).collect();
        paths.par_sort_unstable();
        let glob_names = format_sample(self.globs, self.globs.len() as u64);
        let derivation = format!("{} from {glob_names} in {}", self.side, truncate_text(&directory.name()));
        Ok(KeySource { notes, undetermined, ..KeySource::from_file_paths(paths, derivation) })
    }

    fn list_unmatched_globs(&self, has_match: &[bool]) -> Vec<&str> {
        let unmatched = self.globs.iter().zip(has_match).filter(|(_, has_match)| !**has_match);
        unmatched.map(|(glob, _)| glob.trim_start()).filter(|glob| !glob.starts_with('!')).collect()
    }

    fn describe_unlisted_directories(&self, listing: &Listing) -> Option<String> {
        let directories = &listing.unlisted_directories;
        if directories.is_empty() {
            return None;
        }
        let names = directories.iter().map(|(path, error)| format!("{path} ({error})"));
        Some(format!(
            "The {} set may be incomplete, because these directories could not be listed: {}. Fix or exclude them.",
            self.side,
            format_sample(names, directories.len() as u64)
        ))
    }

    /// `**/*.pyi` can legitimately match nothing. `scr/**` names a directory, and a typo in it must not shrink the
    /// expected set.
    fn describe_mistyped_glob(&self, unmatched_globs: &[&str]) -> Option<String> {
        let starts_with_name =
            |glob: &&&str| !glob.split('/').next().unwrap_or_default().contains(['*', '?', '[', '{']);
        let glob = unmatched_globs.iter().find(starts_with_name).filter(|_| self.side == Side::Expected)?;
        Some(format!(
            "The expected set may be incomplete, because {} matches no file. Correct it or remove it.",
            truncate_text(glob)
        ))
    }
}

fn describe_skipped_entries(listing: &Listing, unmatched_globs: &[&str], has_files: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if !unmatched_globs.is_empty() {
        let hint = if has_files { "" } else { " (globs match files, not directories)" };
        notes.push(format!("no file matches {}{hint}", format_sample(unmatched_globs, unmatched_globs.len() as u64)));
    }
    if listing.skipped_count > 0 {
        let (count, noun) = (listing.skipped_count, if listing.skipped_count == 1 { "entry" } else { "entries" });
        notes.push(format!("skipped {count} hidden, git-ignored or linked {noun} (spell out a name to include it)"));
    }
    notes
}

/// Returns a note that names the removed files, if there are any.
fn remove_empty_files(entries: &mut Vec<Entry>, directory: &Directory, context: &Context) -> Option<String> {
    let mut sizes = directory.get_file_sizes(&entries.iter().collect::<Vec<_>>(), context.task).into_iter();
    let empty_files = entries.extract_if(.., |_| !matches!(sizes.next(), Some(FileSize::Bytes(1..))));
    let mut paths: Vec<_> = empty_files.map(|entry| entry.path).collect();
    paths.sort_unstable();
    let count = paths.len() as u64;
    (count > 0).then(|| format!("skipped {}: {}", format_count(count, "empty file"), format_sample(paths, count)))
}
