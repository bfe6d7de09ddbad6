//! Finds the files that have a member's name plus a suffix: `sales_2024-03 2.csv`, `sales_2024-03.csv.bak`.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Input;
use super::group::{FreeText, Group};
use super::occurrence::Occurrence;
use super::selection::Selection;
use crate::filename::{FileRole, split_extensions};
use crate::ratio::Ratio;

/// A suffix is a series of its own if it is on this share of a series' files, or on [`MIN_SERIES_FILES`].
const MIN_SERIES_SHARE: Ratio = Ratio::new(1, 2);
const MIN_SERIES_FILES: usize = 8;
/// Bounds the search among the files that start with one stem.
const MAX_FILES_PER_STEM: usize = 64;
/// Extensions that mark a copy. Any other extension after a full name is a derived file, such as an index.
const COPY_EXTENSIONS: [&str; 8] = ["bak", "backup", "old", "orig", "new", "copy", "prev", "save"];

/// For each member that has copies, those files.
pub(super) type SuffixCopies = HashMap<u32, Vec<u32>>;

/// The series of each file: its index, and the file's occurrence.
struct Members<'a>(Vec<Option<(u32, &'a Occurrence)>>);

/// Claims the copies of members. Removes the short series that consist only of copies.
pub(super) fn find_suffix_copies(
    selection: &mut Selection,
    occurrences: &[&Occurrence],
    input: &Input,
) -> SuffixCopies {
    let mut copies = SuffixCopies::default();
    let is_removable = |group: &Group| input.options.patterns.is_empty() && group.occurrences.len() < MIN_SERIES_FILES;
    let free: Vec<_> = occurrences.iter().copied().filter(|occurrence| selection.is_free(occurrence.file)).collect();
    if selection.series.is_empty() || (free.is_empty() && !selection.series.iter().any(is_removable)) {
        return copies;
    }
    let members = Members::new(&selection.series, input);
    let copied_series: Vec<_> = (selection.series.par_iter())
        .map(|group| is_removable(group).then(|| members.find_originals(group, &selection.series, input)).flatten())
        .collect();
    let free_copies: Vec<_> = free
        .par_chunk_by(|left, right| left.file == right.file)
        .filter_map(|of_file| Some((members.find_original(of_file, input)?.1.file, of_file[0].file)))
        .collect();
    let mut is_kept = copied_series.iter().map(Option::is_none);
    selection.series.retain(|_| is_kept.next().unwrap_or(true));
    for (original, copy) in copied_series.iter().flatten().flatten().copied().chain(free_copies) {
        selection.claim_file(copy);
        copies.entry(original).or_default().push(copy);
    }
    copies
}

impl<'a> Members<'a> {
    fn new(series: &[Group<'a>], input: &Input) -> Self {
        let mut members = vec![None; input.paths.len()];
        for (group, index) in series.iter().zip(0..) {
            for &occurrence in &group.occurrences {
                members[occurrence.file as usize] = Some((index, occurrence));
            }
        }
        Self(members)
    }

    /// Returns each original with its copy, if `group` has nothing but copies of a small part of another series.
    fn find_originals(&self, group: &Group, series: &[Group], input: &Input) -> Option<Vec<(u32, u32)>> {
        let find_pair = |copy: &&Occurrence| {
            let (index, original) = self.find_original(&[copy], input)?;
            let recurs = group.free_text == FreeText::None
                && MIN_SERIES_SHARE.is_reached_by(group.occurrences.len(), series[index as usize].occurrences.len());
            (!recurs).then_some((original.file, copy.file))
        };
        group.occurrences.iter().map(find_pair).collect()
    }

    /// Finds the member at `path`, or at its stem with an equivalent extension.
    fn find_member(&self, path: &str, input: &Input) -> Option<(u32, &'a Occurrence)> {
        let (stem, kind) = split_extensions(path);
        let prefix = &path[..path.len().min(stem.len() + 1)];
        let first = input.paths.partition_point(|other| *other < prefix);
        let files = (first..input.paths.len())
            .take(MAX_FILES_PER_STEM)
            .take_while(|&file| input.paths[file].starts_with(prefix));
        files
            .filter(|&file| split_extensions(input.paths[file]).0 == stem)
            .filter_map(|file| self.0[file])
            .find(|(_, member)| member.kind.format == kind.format || (member.kind.is_table && kind.is_table))
    }

    /// Finds the member with the shortest name that the file of `occurrences` extends.
    fn find_original(&self, occurrences: &[&Occurrence], input: &Input) -> Option<(u32, &'a Occurrence)> {
        if occurrences[0].kind.role != FileRole::Data {
            return None;
        }
        let path = input.get_path(occurrences[0].file);
        list_suffixes(path).find_map(|(start, end)| {
            let (index, original) = self.find_member(&[&path[..start], &path[end..]].concat(), input)?;
            // `report_2024-03` is no copy of `report_2024`, but `report_2024 2` is.
            let is_copy_counter = matches!(path.as_bytes()[start..end], [_, b'0'..=b'9']);
            (is_copy_counter || occurrences.iter().any(|occurrence| occurrence.value == original.value))
                .then_some((index, original))
        })
    }
}

/// Returns the byte ranges that could be a suffix: from the end of a token to the end of a directory
/// name or of the stem, or everything after an extension.
fn list_suffixes(path: &str) -> impl Iterator<Item = (usize, usize)> {
    let stem_end = split_extensions(path).0.len();
    let has_copy_extension = path.rsplit_once('.').is_some_and(|(_, extension)| COPY_EXTENSIONS.contains(&extension));
    let first_digit = path.find(char::is_numeric).unwrap_or(0);
    let token_ends =
        path.char_indices().zip(path.char_indices().skip(1)).filter(move |&((index, previous), (_, next))| {
            let is_boundary = !next.is_alphanumeric() || previous.is_numeric() != next.is_numeric();
            index >= first_digit && previous.is_alphanumeric() && next != '/' && is_boundary
        });
    token_ends.filter_map(move |(_, (start, _))| {
        let end = match path[start..].find('/') {
            Some(length) => start + length,
            None if has_copy_extension => path.len(),
            None => stem_end,
        };
        (start < end).then_some((start, end))
    })
}
