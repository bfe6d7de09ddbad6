//! The input of `apply_patch`.

use super::{Change, Environment, FileWrite};

pub const PATCH_START: &str = "*** Begin Patch";

#[derive(Default)]
struct Hunk {
    path: String,
    is_new_file: bool,
    old_text: String,
    new_text: String,
}

/// One write for each new file and for each hunk of an updated file.
pub fn parse_patch(patch: &str, environment: Environment) -> Vec<FileWrite> {
    let mut writes = Vec::new();
    let mut hunk = Hunk::default();
    for line in patch.lines() {
        if !line.starts_with("*** ") && !line.starts_with("@@") {
            hunk.add_line(line);
            continue;
        }
        writes.extend(hunk.take_write());
        if let Some((action @ ("*** Add File" | "*** Update File" | "*** Move to"), path)) = line.split_once(": ") {
            hunk.path = environment.resolve_path(path.trim());
            hunk.is_new_file = action == "*** Add File";
        }
    }
    writes
}

impl Hunk {
    fn add_line(&mut self, line: &str) {
        let (prefix, text) = line.split_at_checked(1).unwrap_or((" ", line));
        if prefix != "+" {
            self.old_text.extend([text, "\n"]);
        }
        if prefix != "-" {
            self.new_text.extend([text, "\n"]);
        }
    }

    fn take_write(&mut self) -> Option<FileWrite> {
        let (old_text, new_text) = (std::mem::take(&mut self.old_text), std::mem::take(&mut self.new_text));
        if new_text.is_empty() || self.path.is_empty() || self.path.len() > super::MAX_PATH_BYTES {
            return None;
        }
        let change = if self.is_new_file {
            Change::Create(new_text)
        } else {
            Change::Replace { old_text, new_text, replaces_all: false }
        };
        Some(FileWrite { path: self.path.clone(), change })
    }
}
