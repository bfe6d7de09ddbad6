//! Limits that several modules share. `docs/security.md` lists every limit in one table.

/// Bytes of compact JSON that a result stays under, unless the caller sets `limit`.
pub const MAX_RESULT_BYTES: usize = 8_000;
/// Entries in each list of a result, unless the caller sets `limit`.
pub const DEFAULT_LIST_LENGTH: usize = 50;
/// The largest `limit`.
pub const MAX_LIST_LENGTH: usize = 10_000;
/// Entries in a list that `--json` prints whole. A range can denote more entries than fit in memory.
pub const MAX_UNTRUNCATED_LIST_LENGTH: usize = 2_000_000;
/// Files and directories in one walk or listing file.
pub const MAX_WALK_ENTRIES: usize = 5_000_000;
/// Directory levels in one walk.
pub const MAX_WALK_DEPTH: usize = 1_000;
/// Symbolic links followed in one path, as on Linux.
pub const MAX_SYMLINKS_PER_PATH: usize = 40;
/// Bytes read from a pipe or standard input, which are buffered in memory.
pub const MAX_PIPE_BYTES: u64 = 1 << 30;
/// Bytes in one MCP request.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;
/// Tool calls that run concurrently. Later calls wait.
pub const MAX_CONCURRENT_CALLS: usize = 16;
/// Bytes of file contents that one check of a directory reads.
pub const MAX_INSPECTED_BYTES: u64 = 64 << 30;
