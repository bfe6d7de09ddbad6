//! JavaScript and JSON string literals in text that need not be valid as a whole.

use std::str::Chars;

/// Decodes the literal that starts `text`, and returns it with the text after it. An unknown escape gives its second
/// character. Returns `None` if `text` starts with no quote, or if the literal is not closed.
pub fn parse_string_literal(text: &str) -> Option<(String, &str)> {
    let mut characters = text.chars();
    let quote = characters.next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let mut value = String::new();
    loop {
        match characters.next()? {
            '\\' => push_escape(&mut characters, &mut value)?,
            '\n' if quote != '`' => return None,
            character if character == quote => return Some((value, characters.as_str())),
            character => value.push(character),
        }
    }
}

fn push_escape(characters: &mut Chars, value: &mut String) -> Option<()> {
    match characters.next()? {
        'n' => value.push('\n'),
        'r' => value.push('\r'),
        't' => value.push('\t'),
        'b' => value.push('\u{8}'),
        'f' => value.push('\u{c}'),
        'u' => {
            let mut code_units = Vec::from_iter(take_code_unit(characters, ""));
            while let Some(code_unit) = take_code_unit(characters, "\\u") {
                code_units.push(code_unit);
            }
            value.push_str(&String::from_utf16_lossy(&code_units));
        }
        other => value.push(other),
    }
    Some(())
}

/// Consumes `prefix` and four hexadecimal digits, or nothing.
fn take_code_unit(characters: &mut Chars, prefix: &str) -> Option<u16> {
    let (digits, rest) = characters.as_str().strip_prefix(prefix)?.split_at_checked(4)?;
    let code_unit = u16::from_str_radix(digits, 16).ok()?;
    *characters = rest.chars();
    Some(code_unit)
}
