//! Recognizes HTML from its first bytes.

use memchr::memmem;

use super::error_response::is_error_line;

/// Tags that a page or a page fragment starts with.
const OPENING_TAGS: [&str; 17] = [
    "html", "head", "body", "title", "meta", "link", "script", "style", "table", "form", "div", "center", "h1", "h2",
    "p", "pre", "br",
];

/// Whether the first tag of `head`, after any XML declaration and comments, is an HTML tag.
pub fn is_web_page(head: &[u8]) -> bool {
    let Some(tag) = find_first_tag(head) else { return false };
    // Some exports name their columns `<TITLE>,<CLOSE>`.
    if matches!(skip_past(tag, ">"), [b',' | b';' | b'|', ..]) {
        return false;
    }
    let mut words = split_tag(tag);
    match words.next() {
        Some(name) if name.eq_ignore_ascii_case(b"!doctype") => {
            words.next().is_some_and(|document_type| document_type.eq_ignore_ascii_case(b"html"))
        }
        Some(name) => OPENING_TAGS.iter().any(|opening_tag| name.eq_ignore_ascii_case(opening_tag.as_bytes())),
        None => false,
    }
}

/// Tells HTML from XML that starts like it: XHTML declares its namespace, and an XML root may be named `table`.
pub(super) fn is_html_without_namespace(head: &[u8]) -> bool {
    let head = head.to_ascii_lowercase();
    memmem::find(&head, b"<html").is_some() && memmem::find(&head, b"xmlns").is_none()
}

/// Whether the page is a table with no form. Banks export such pages as `.xls`, and spreadsheets open them.
pub(super) fn is_table_export(head: &[u8]) -> bool {
    let head = head.to_ascii_lowercase();
    memmem::find_iter(&head, b"<tr").count() > 1 && memmem::find(&head, b"<form").is_none()
}

/// Whether the page's title is an HTTP error, such as `502 Bad Gateway`.
pub(super) fn has_error_title(head: &[u8]) -> bool {
    let head = head.to_ascii_lowercase();
    let title = skip_past(&head, "<title>").split(|&byte| byte == b'<').next().unwrap_or_default();
    is_error_line(&String::from_utf8_lossy(title))
}

/// Returns the name of the first tag without its namespace prefix.
pub(super) fn get_root_name(head: &[u8]) -> Option<&[u8]> {
    split_tag(find_first_tag(head)?).next()?.rsplit(|&byte| byte == b':').next()
}

fn split_tag(tag: &[u8]) -> impl Iterator<Item = &[u8]> {
    tag.split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).filter(|word| !word.is_empty())
}

/// Returns the bytes after the `<` of the first tag.
fn find_first_tag(head: &[u8]) -> Option<&[u8]> {
    let mut rest = head;
    loop {
        rest = match rest.trim_ascii_start() {
            [b'<', b'?', declaration @ ..] => skip_past(declaration, ">"),
            [b'<', b'!', b'-', b'-', comment @ ..] => skip_past(comment, "-->"),
            other => return other.strip_prefix(b"<"),
        };
    }
}

/// Returns the bytes after `marker`, or an empty slice if it does not occur.
fn skip_past<'a>(bytes: &'a [u8], marker: &str) -> &'a [u8] {
    memmem::find(bytes, marker.as_bytes()).map_or(&[], |index| &bytes[index + marker.len()..])
}
