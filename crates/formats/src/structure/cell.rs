//! The type of a cell, as far as the structure rules need it.

use assurance_core::number::{ParseNumberError, ParsedNumber, Unit, is_null_marker};

use super::vocabulary;

/// The longest text that is tested for being a date with a month name.
const MAX_DATE_BYTES: usize = 40;
/// The longest unrecognized currency or unit beside a number, such as `USDT` or `руб.`.
const MAX_AFFIX_BYTES: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CellType {
    /// An empty cell or a null marker.
    #[default]
    Blank,
    Number,
    Date,
    Text,
}

impl CellType {
    pub fn detect(cell: &[u8]) -> Self {
        match cell {
            [] => return Self::Blank,
            // Most text is decided here, because parsing it as a currency is slow.
            [b'A'..=b'Z' | b'a'..=b'z', .., b'A'..=b'Z' | b'a'..=b'z'] if !has_digit(cell) && !cell.contains(&b'-') => {
                return if is_null_marker(cell) { Self::Blank } else { Self::Text };
            }
            _ => {}
        }
        match ParsedNumber::parse(cell) {
            Ok(_) | Err(ParseNumberError::TooManyDigits) => Self::Number,
            Err(ParseNumberError::Blank) => Self::Blank,
            Err(ParseNumberError::Text) if resembles_date(cell) => Self::Date,
            Err(ParseNumberError::Text) => Self::Text,
        }
    }

    pub fn is_number_or_date(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

/// Returns whether two cells differ only in their digits, so that they have the same type. A number's first digit
/// must be zero in both or in neither, because `0,125` cannot have a group separator.
pub fn have_same_shape(first: &[u8], second: &[u8]) -> bool {
    let mut is_after_digit = false;
    first.len() == second.len()
        && first.iter().zip(second).all(|(&byte, &other)| {
            let are_digits = byte.is_ascii_digit() && other.is_ascii_digit();
            let is_equivalent = byte == other || are_digits && (is_after_digit || byte != b'0' && other != b'0');
            is_after_digit = are_digits;
            is_equivalent
        })
}

pub fn is_number(cell: &[u8]) -> bool {
    matches!(ParsedNumber::parse(cell), Ok(_) | Err(ParseNumberError::TooManyDigits))
}

pub fn has_digit(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_digit)
}

/// Returns whether a cell is a number with an affix that prevents its being summed: `11 kg`, `40.00 CR`, `~5`,
/// `\7,000`, or a currency sign in a legacy encoding. `12A`, `3M`, `1st`, `INV-5` and `1 Jan` are labels.
pub fn is_number_with_unknown_unit(cell: &[u8]) -> bool {
    let (Some(start), Some(end)) =
        (cell.iter().position(u8::is_ascii_digit), cell.iter().rposition(u8::is_ascii_digit))
    else {
        return false;
    };
    let (prefix, digits, suffix) = (&cell[..start], &cell[start..=end], &cell[end + 1..]);
    if prefix.len() > MAX_AFFIX_BYTES || suffix.len() > MAX_AFFIX_BYTES || !is_number(digits) {
        return false;
    }
    let has_word_prefix = has_letter(prefix) || prefix.contains(&b'#');
    let has_fraction_or_groups = matches!(digits, [.., b'.' | b',', _, _] | [.., b'.' | b',', _, _, _]);
    if has_word_prefix {
        return has_fraction_or_groups;
    }
    let is_unit_suffix = match suffix {
        [b' ', word @ ..] => !word.contains(&b' ') && !is_title_case(word) && word.len() <= 4,
        _ => {
            !has_letter(suffix) || starts_with_currency(suffix) || digits.iter().any(|byte| matches!(byte, b'.' | b','))
        }
    };
    is_unit_suffix || has_fraction_or_groups
}

/// Bytes that are not UTF-8 are no letters: they may be a currency sign.
fn has_letter(text: &[u8]) -> bool {
    text.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic))
}

fn starts_with_currency(text: &[u8]) -> bool {
    let first_character = str::from_utf8(text).ok().and_then(|text| text.chars().next());
    first_character.is_some_and(|character| !character.is_ascii() && Unit::parse(&character.to_string()).is_some())
}

fn is_title_case(word: &[u8]) -> bool {
    matches!(word, [b'A'..=b'Z', b'a'..=b'z', ..])
}

/// Returns whether `text` has three or more words, of which one after the first starts in lower case.
pub fn is_sentence(text: &[u8]) -> bool {
    let later_words: Vec<_> = text.split(|&byte| byte == b' ').skip(1).collect();
    later_words.len() >= 2 && later_words.iter().any(|word| !matches!(word, [] | [b'A'..=b'Z' | b'0'..=b'9', ..]))
}

pub fn is_year(cell: &[u8]) -> bool {
    matches!(cell, [b'1', b'9', b'0'..=b'9', b'0'..=b'9'] | [b'2', b'0', b'0'..=b'9', b'0'..=b'9'])
}

/// Tests the shape only: `2024-03-05T14:00Z`, `5/3/24 2:00 PM`, `05-Mar-24`, `2024年3月5日`.
fn resembles_date(cell: &[u8]) -> bool {
    let is_numeric_date = cell.len() >= 6
        && cell[0].is_ascii_digit()
        && cell.iter().all(|byte| byte.is_ascii_digit() || b"-/.:+ TZ".contains(byte));
    is_numeric_date || starts_with_three_fields(cell) || has_only_date_words(cell)
}

fn starts_with_three_fields(cell: &[u8]) -> bool {
    let mut fields = cell.splitn(3, |byte| b"-/.".contains(byte));
    let is_field = |field: &[u8]| (1..=4).contains(&field.len()) && field.iter().all(u8::is_ascii_digit);
    fields.next().is_some_and(is_field)
        && fields.next().is_some_and(is_field)
        && matches!(fields.next(), Some([b'0'..=b'9', ..]))
}

fn has_only_date_words(cell: &[u8]) -> bool {
    if cell.len() > MAX_DATE_BYTES || !has_digit(cell) {
        return false;
    }
    let Ok(text) = str::from_utf8(cell) else { return false };
    let mut words = text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty()).peekable();
    // `pm2.5` is a name, and `2:30 PM` is a time.
    let is_valid_start = |first: &&str| cell[0].is_ascii_digit() || first.len() > "pm".len();
    words.peek().is_some_and(is_valid_start) && words.all(vocabulary::is_date_word)
}

#[cfg(test)]
mod tests {
    use super::{CellType, have_same_shape};

    #[test]
    fn cells_of_the_same_shape_have_the_same_type() {
        let shapes = [
            "#", "#,###", "#.###,#", "#,##,###", "#-#-#", "##/##", "(#.#)", "#e###", "#E+#", "$#", "R#", "# Jan",
            "#:##",
        ];
        for shape in shapes {
            let cells: Vec<Vec<u8>> = ["0000000", "0123456", "1000000", "9999999", "1090909", "9000090"]
                .iter()
                .map(|digits| {
                    let mut digits = digits.bytes();
                    shape.bytes().map(|byte| if byte == b'#' { digits.next().unwrap() } else { byte }).collect()
                })
                .collect();
            for (first, second) in cells.iter().flat_map(|first| cells.iter().map(move |second| (first, second))) {
                if have_same_shape(first, second) {
                    assert_eq!(CellType::detect(first), CellType::detect(second), "{first:?} {second:?}");
                }
            }
        }
        assert!(have_same_shape(b"2024-01-15", b"2025-02-27") && !have_same_shape(b"1,250", b"0,250"));
    }
}
