//! Globs that are matched one path component at a time. A walk can thus prune directories, and can tell a name that a
//! glob gives literally from one that only a wildcard matches.

use globset::{GlobBuilder, GlobMatcher};

use super::{KeyNormalizer, to_nfc};
use crate::text::truncate_text;

/// Patterns in one set after brace expansion. Each is tried on every name.
pub const MAX_PATTERNS: usize = 1_000;
/// The same as `PATH_MAX` on Linux.
const MAX_GLOB_BYTES: usize = 4_096;

pub struct GlobSet {
    patterns: Vec<Pattern>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GlobError {
    #[error("{:?} is longer than the limit of {MAX_GLOB_BYTES} bytes", truncate_text(glob))]
    TooLong { glob: String },
    #[error("{:?} expands the list past the limit of {MAX_PATTERNS} patterns", truncate_text(glob))]
    TooManyPatterns { glob: String },
    #[error("{:?} is outside the folder", truncate_text(glob))]
    OutsideDirectory { glob: String },
    #[error("{:?} is not a valid glob ({kind})", truncate_text(glob))]
    InvalidSyntax { glob: String, kind: globset::ErrorKind },
    #[error("only excludes files: add a glob that includes some")]
    OnlyExclusions,
}

/// One brace alternative of a glob.
struct Pattern {
    glob_index: usize,
    is_exclusion: bool,
    components: Vec<Component>,
    /// The number of components before the first wildcard.
    literal_count: usize,
    /// Whether the glob was written without a wildcard.
    is_literal: bool,
}

enum Component {
    Literal(String),
    Wildcard {
        text: String,
        matcher: GlobMatcher,
    },
    /// `**`
    Recursive,
}

/// The patterns that can still match below a directory. It is empty if the walk need not enter the directory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MatchState(Vec<Cursor>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    pattern_index: usize,
    component_index: usize,
}

/// Why wildcards skip a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoreReason<'a> {
    Hidden,
    Gitignore { rule: &'a str },
}

/// The result of matching one name in a directory.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct NameMatch {
    /// The indexes of the globs that include the name, if it is a file.
    pub glob_indexes: Vec<usize>,
    /// The state inside the name, if it is a directory.
    pub child_state: MatchState,
    /// Whether a glob gives the whole path to the name without a wildcard.
    pub is_literal_path: bool,
}

impl GlobSet {
    /// Compiles `globs`, where a leading `!` excludes. `normalizer` makes each glob relative to the directory.
    ///
    /// # Errors
    /// [`GlobError`] for the first glob that is invalid or over a limit, or if no glob includes files.
    pub fn new(globs: &[impl AsRef<str>], normalizer: &KeyNormalizer) -> Result<Self, GlobError> {
        let mut glob_set = Self { patterns: Vec::new() };
        for (glob_index, glob) in globs.iter().enumerate() {
            glob_set.add_glob(glob_index, glob.as_ref(), normalizer)?;
        }
        if glob_set.patterns.iter().all(|pattern| pattern.is_exclusion) {
            return Err(GlobError::OnlyExclusions);
        }
        Ok(glob_set)
    }

    fn add_glob(&mut self, glob_index: usize, glob: &str, normalizer: &KeyNormalizer) -> Result<(), GlobError> {
        if glob.len() > MAX_GLOB_BYTES {
            return Err(GlobError::TooLong { glob: glob.to_owned() });
        }
        let glob = glob.trim();
        let mut unexpanded = vec![glob.strip_prefix('!').unwrap_or(glob).to_owned()];
        while let Some(text) = unexpanded.pop() {
            match expand_innermost_braces(&text) {
                Some(alternatives) => unexpanded.extend(alternatives),
                None => self.patterns.push(Pattern::parse(&normalizer.normalize(&text), glob, glob_index)?),
            }
            if self.patterns.len() + unexpanded.len() > MAX_PATTERNS {
                return Err(GlobError::TooManyPatterns { glob: glob.to_owned() });
            }
        }
        Ok(())
    }

    /// Returns the number of globs that were given.
    pub fn glob_count(&self) -> usize {
        self.patterns.last().map_or(0, |pattern| pattern.glob_index + 1)
    }

    /// Returns the state in the top directory.
    pub fn initial_state(&self) -> MatchState {
        MatchState((0..self.patterns.len()).map(|pattern_index| Cursor { pattern_index, component_index: 0 }).collect())
    }

    /// Returns whether the globs include a file at `path`, if none of its components is ignored.
    pub fn is_match(&self, path: &str) -> bool {
        let mut name_match = NameMatch { child_state: self.initial_state(), ..NameMatch::default() };
        for name in path.split('/') {
            name_match = self.match_name(&name_match.child_state, name, None);
        }
        !name_match.glob_indexes.is_empty()
    }

    /// Matches the entry `name` of a directory that is in `state`.
    pub fn match_name(&self, state: &MatchState, name: &str, ignore_reason: Option<IgnoreReason>) -> NameMatch {
        let name = to_nfc(name);
        let mut is_excluded = false;
        let mut is_literal_path = false;
        let (mut wildcard_globs, mut literal_globs, mut cursors) = (Vec::new(), Vec::new(), Vec::new());
        for &Cursor { pattern_index, component_index } in &state.0 {
            let pattern = &self.patterns[pattern_index];
            for index in pattern.list_matching_components(component_index, &name, ignore_reason) {
                let is_last = index + 1 == pattern.components.len();
                let ends_literal = pattern.is_literal && index + 1 == pattern.literal_count;
                if pattern.is_exclusion {
                    is_excluded |= is_last || ends_literal;
                } else if ends_literal {
                    literal_globs.push(pattern.glob_index);
                } else if is_last {
                    wildcard_globs.push(pattern.glob_index);
                }
                is_literal_path |= index < pattern.literal_count && !pattern.is_exclusion;
                if matches!(pattern.components[index], Component::Recursive) {
                    cursors.push(Cursor { pattern_index, component_index: index });
                } else if !is_last {
                    cursors.push(Cursor { pattern_index, component_index: index + 1 });
                }
            }
        }
        // An exclusion overrides every wildcard, whatever their order, but not a literal path.
        if is_excluded {
            wildcard_globs.clear();
            cursors.retain(|cursor| self.patterns[cursor.pattern_index].is_in_literal_path(cursor.component_index));
        }
        wildcard_globs.extend(literal_globs);
        NameMatch { glob_indexes: wildcard_globs, child_state: self.build_state(cursors), is_literal_path }
    }

    fn build_state(&self, mut cursors: Vec<Cursor>) -> MatchState {
        if cursors.iter().all(|cursor| self.patterns[cursor.pattern_index].is_exclusion) {
            return MatchState::default();
        }
        cursors.sort_unstable();
        cursors.dedup();
        MatchState(cursors)
    }
}

impl MatchState {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Pattern {
    /// Parses `path`, which is one brace alternative of `glob`.
    fn parse(path: &str, glob: &str, glob_index: usize) -> Result<Self, GlobError> {
        if path.starts_with('/') || path.split('/').any(|component| component == "..") {
            return Err(GlobError::OutsideDirectory { glob: glob.to_owned() });
        }
        // Other tools read `**.rs` as `*.rs`, which would silently expect fewer files than its author meant.
        let path = format!("/{path}").replace("/**.", "/**/*.");
        let components = path.split('/').filter(|text| !text.is_empty()).map(Component::parse);
        let mut components = components
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| GlobError::InvalidSyntax { glob: glob.to_owned(), kind: error.kind().clone() })?;
        let literal_count =
            components.iter().take_while(|component| matches!(component, Component::Literal(_))).count();
        // A literal path may name a directory, and then includes everything in it.
        let is_literal = literal_count == components.len();
        if is_literal {
            components.push(Component::Recursive);
        }
        Ok(Self { glob_index, is_exclusion: glob.starts_with('!'), components, literal_count, is_literal })
    }

    /// Returns the indexes of the components that match `name`. The candidates are the component at `start_index` and,
    /// since `**` can match no directory at all, the one after each `**`.
    fn list_matching_components(
        &self,
        start_index: usize,
        name: &str,
        ignore_reason: Option<IgnoreReason>,
    ) -> impl Iterator<Item = usize> {
        (start_index..self.components.len())
            .take_while(move |&index| {
                index == start_index || matches!(self.components[index - 1], Component::Recursive)
            })
            .filter(move |&index| self.components[index].is_match(name))
            .filter(move |&index| ignore_reason.is_none_or(|reason| self.is_exclusion || self.overrides(index, reason)))
    }

    /// Whether the component at `index` is specific enough to include an ignored name.
    fn overrides(&self, index: usize, ignore_reason: IgnoreReason) -> bool {
        match (&self.components[index], ignore_reason) {
            (Component::Literal(_), _) => true,
            (Component::Recursive, _) => false,
            (Component::Wildcard { text, .. }, IgnoreReason::Hidden) => text.starts_with('.'),
            // Where `*.csv` is ignored, `data/*.csv` can only mean the ignored files.
            (Component::Wildcard { text, .. }, IgnoreReason::Gitignore { rule }) => {
                index > 0 && index == self.literal_count && rule.rsplit('/').next() == Some(text)
            }
        }
    }

    fn is_in_literal_path(&self, component_index: usize) -> bool {
        self.is_literal && component_index < self.literal_count
    }
}

impl Component {
    fn parse(text: &str) -> Result<Self, globset::Error> {
        if text == "**" {
            return Ok(Self::Recursive);
        }
        if !text.contains(['*', '?', '[']) {
            return Ok(Self::Literal(text.to_owned()));
        }
        Ok(Self::Wildcard { text: text.to_owned(), matcher: GlobBuilder::new(text).build()?.compile_matcher() })
    }

    fn is_match(&self, name: &str) -> bool {
        match self {
            Self::Literal(text) => text == name,
            // Web frameworks name directories `[slug]`.
            Self::Wildcard { text, matcher } => text == name || matcher.is_match(name),
            Self::Recursive => true,
        }
    }
}

/// Expands the first innermost `{a,b}` of `text`. `globset` supports braces, but only within one component here.
fn expand_innermost_braces(text: &str) -> Option<Vec<String>> {
    for (close_index, _) in text.match_indices('}') {
        let Some((prefix, alternatives)) = text[..close_index].rsplit_once('{') else { continue };
        if alternatives.contains(',') && !alternatives.contains('}') {
            let suffix = &text[close_index + 1..];
            return Some(alternatives.split(',').map(|alternative| format!("{prefix}{alternative}{suffix}")).collect());
        }
    }
    None
}
