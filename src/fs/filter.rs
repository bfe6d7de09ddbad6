//! Restricts a listing to the files that globs match.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Listing;

impl Listing {
    /// Removes the entries that `globs` do not match. Globs have `.gitignore` syntax and are case-insensitive: one
    /// without a `/` matches a name at any depth, one that names a directory matches its contents, and `!` excludes.
    /// Returns the globs without `!` that match no remaining entry.
    ///
    /// # Errors
    /// If a glob is invalid.
    pub fn retain_matching<'a>(&mut self, globs: &[&'a str]) -> Result<Vec<&'a str>, ignore::Error> {
        let (exclusions, inclusions): (Vec<&str>, Vec<&str>) = globs.iter().partition(|glob| glob.starts_with('!'));
        let (excluded, included) = (compile_globs(&exclusions)?, compile_globs(&inclusions)?);
        let is_retained = |path: &str, is_directory| {
            !is_match(&excluded, path, is_directory)
                && (inclusions.is_empty() || is_match(&included, path, is_directory))
        };
        self.entries.retain(|entry| is_retained(&entry.path, false));
        self.empty_directories.retain(|path| is_retained(path, true));
        // The contents of an unlisted directory are unknown, so only an exclusion removes it.
        self.unlisted_directories.retain(|(path, _)| !is_match(&excluded, path, true));
        let mut unmatched = Vec::new();
        for glob in inclusions {
            let matcher = compile_globs(&[glob])?;
            if !self.entries.iter().any(|entry| is_match(&matcher, &entry.path, false)) {
                unmatched.push(glob);
            }
        }
        Ok(unmatched)
    }
}

fn compile_globs(globs: &[&str]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(".");
    builder.case_insensitive(true)?;
    for glob in globs {
        let glob = glob.trim_start_matches('!');
        // `./a` is anchored to the top directory, which `.gitignore` syntax writes as `/a`.
        builder.add_line(None, if glob.starts_with("./") { &glob[1..] } else { glob })?;
    }
    builder.build()
}

fn is_match(matcher: &Gitignore, path: &str, is_directory: bool) -> bool {
    matcher.matched_path_or_any_parents(Path::new(path), is_directory).is_ignore()
}
