//! The limits that bound the memory of a scan.

use super::presence::Presence;

/// The limit for groups, and also for the distinct prefixes of sequence numbers.
pub const MAX_GROUPS: usize = 100_000;
/// The limit for blocks of 64 consecutive values and for duplicate numbers, together. Each takes about 40 bytes.
pub const MAX_ENTRIES: usize = 5_000_000;
/// The limit for pairs of a file and an account. Each takes about 500 bytes.
pub(super) const MAX_STATEMENTS: usize = 500_000;
/// Invalid rows that are listed. Further ones are only counted.
pub(super) const MAX_INVALID_CELLS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error("more than {MAX_GROUPS} groups")]
    Groups,
    #[error("more than {MAX_GROUPS} distinct prefixes and suffixes around its numbers")]
    Templates,
    #[error("more than {MAX_ENTRIES} duplicates or separate runs of values")]
    Entries,
    #[error("more than {MAX_STATEMENTS} pairs of a file and an account")]
    Statements,
}

#[inline]
pub(super) fn check_limits(group_count: usize, template_count: usize, presence: &Presence) -> Result<(), LimitError> {
    if group_count > MAX_GROUPS {
        Err(LimitError::Groups)
    } else if template_count > MAX_GROUPS {
        Err(LimitError::Templates)
    } else if presence.entry_count() > MAX_ENTRIES {
        Err(LimitError::Entries)
    } else {
        Ok(())
    }
}
