//! Key equality: trimming, Unicode normalization and path normalization.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Maps equal keys to one spelling.
#[derive(Debug)]
pub enum KeyNormalizer {
    /// Keys are equal if their NFC forms are.
    Exact,
    /// Keys are paths relative to a directory. Holds the absolute spellings of that directory.
    Path(Vec<String>),
}

impl KeyNormalizer {
    pub fn from_base_directories(directories: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let without_base = Self::Path(Vec::new());
        Self::Path(directories.into_iter().map(|path| without_base.normalize(path.as_ref()).into_owned()).collect())
    }

    /// Returns the spelling that equal keys share. A key that already has it is not copied.
    ///
    /// ```
    /// use assurance_core::keys::KeyNormalizer;
    ///
    /// let paths = KeyNormalizer::from_base_directories(["/project"]);
    /// assert_eq!(paths.normalize(r".\src\a.rs"), paths.normalize("/project/src/a.rs"));
    /// ```
    pub fn normalize<'k>(&self, key: &'k str) -> Cow<'k, str> {
        let key = to_nfc(key);
        match self {
            Self::Path(base_directories) if !is_normalized_path(&key) => {
                make_relative(&key, &['/', '\\'], base_directories).into()
            }
            _ => key,
        }
    }

    /// Like [`Self::normalize`], but keeps what can distinguish two file names: backslashes and the Unicode form.
    pub(super) fn normalize_literally<'k>(&self, key: &'k str) -> Cow<'k, str> {
        match self {
            Self::Exact => key.into(),
            Self::Path(base_directories) => make_relative(key, &['/'], base_directories).into(),
        }
    }
}

pub fn to_nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Returns `key` without outer whitespace, or `None` if it is blank. Byte-order marks are trimmed too, because
/// concatenated files have them at the start of interior lines.
#[inline]
pub fn trim_key(key: &str) -> Option<&str> {
    if matches!(key.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']) {
        return Some(key);
    }
    let trimmed = key.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    (!trimmed.is_empty()).then_some(trimmed)
}

fn is_normalized_path(path: &str) -> bool {
    let mut segments = path.as_bytes().split(|&byte| byte == b'/');
    segments.all(|segment| !matches!(segment, b"" | b"." | b".."))
        && memchr::memchr2(b'\\', b':', path.as_bytes()).is_none()
}

fn make_relative(path: &str, separators: &[char], base_directories: &[String]) -> String {
    let path = resolve_dot_segments(path.strip_prefix("file://").unwrap_or(path), separators);
    for base in base_directories {
        if let Some(relative) = path.strip_prefix(base.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/')) {
            return relative.to_owned();
        }
    }
    path
}

fn resolve_dot_segments(path: &str, separators: &[char]) -> String {
    let mut segments = Vec::new();
    for segment in path.split(separators) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    let root = if path.starts_with(separators) { "/" } else { "" };
    format!("{root}{}", segments.join("/"))
}
