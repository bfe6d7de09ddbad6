//! The `.gitignore` rules in effect in a directory. Only files inside the boundary are read.

use std::path::Path;
use std::sync::Arc;

use assurance_core::task::TaskState;
use assurance_core::text::strip_byte_order_mark;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git_file::{GitFileError, read_git_file};
use crate::fs::Directory;

const MAX_GITIGNORE_BYTES: u64 = 1 << 20;
/// `ignore` compiles a matcher's rules into one regular expression, which has a size limit.
const RULES_PER_MATCHER: usize = 250;

/// Matchers in the order of their rules, outermost directory first. The last rule that matches decides.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules(Vec<Arc<Gitignore>>);

impl IgnoreRules {
    /// Appends the rules of the `.gitignore` in `subdirectory`, if there is one.
    pub fn add_file(
        &mut self,
        directory: &Directory,
        subdirectory: &Path,
        task: &TaskState,
    ) -> Result<(), GitFileError> {
        let path = subdirectory.join(".gitignore");
        // Git does not follow a symbolic link here either.
        if !directory.dir.symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file()) {
            return Ok(());
        }
        let bytes = read_git_file(&directory.open_in(&directory.dir, &path, &path)?, MAX_GITIGNORE_BYTES, task)?;
        let text = String::from_utf8_lossy(strip_byte_order_mark(&bytes));
        let lines: Vec<&str> = text.lines().collect();
        let matchers = lines.chunks(RULES_PER_MATCHER).map(|rules| compile_rules(subdirectory, rules).map(Arc::new));
        self.0.extend(matchers.collect::<Result<Vec<_>, _>>().map_err(|_| GitFileError::RulesTooComplex)?);
        Ok(())
    }

    /// Returns the text of the rule that ignores `path`.
    pub fn find_rule(&self, path: &Path, is_directory: bool) -> Option<&str> {
        let rule = self.0.iter().rev().find_map(|matcher| matcher.matched(path, is_directory).inner().copied())?;
        (!rule.is_whitelist()).then(|| rule.original())
    }

    /// Returns whether a rule such as `data/*` ignores every entry of the directory at `path`.
    pub fn ignores_all_entries(&self, path: &Path) -> bool {
        // Only a wildcard can match a name that is NUL.
        self.find_rule(&path.join("\0"), false).is_some()
    }
}

fn compile_rules(subdirectory: &Path, rules: &[&str]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(subdirectory);
    for rule in rules {
        // Git skips a rule that it cannot parse.
        let _ = builder.add_line(None, rule);
    }
    builder.build()
}
