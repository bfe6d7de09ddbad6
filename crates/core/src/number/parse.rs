//! Parses one cell as a number, in the formats that people and spreadsheets write.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::{Decimal, Unit};

/// The largest scale of a [`Decimal`]: an `i128` holds 38 digits.
const MAX_SCALE: u32 = 38;
/// The most digits on either side of the decimal separator, after the exponent is applied. Every `f64` fits.
pub(super) const MAX_DIGITS: i64 = 400;
/// This many digits cannot overflow a `u64`.
const U64_DIGITS: usize = 19;
/// What databases and statistics packages write for a missing value. Matched in any letter case.
const NULL_MARKERS: [&str; 16] = [
    "NA", "N/A", "N.A.", "<NA>", "NaN", "NULL", "(null)", "[null]", "<null>", "nil", "None", ".", "..", "\\N", "--",
    "---",
];

/// A number, and its currency or percent sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParsedNumber<Value = Decimal> {
    pub value: NumberValue<Value>,
    pub unit: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberValue<Value = Decimal> {
    /// The same number under either decimal separator: `1234`, `1 234`.
    Plain(Value),
    /// A number under this decimal separator only: `1.5`, `1,234,567`.
    Unambiguous(DecimalSeparator, Value),
    /// `1.234`: this value if its separator is the decimal separator, and 1,000 times it otherwise.
    Ambiguous(DecimalSeparator, Decimal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalSeparator {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParseNumberError {
    /// An empty cell, a null marker, or the single dash that accounting formats show for zero.
    Blank,
    Text,
    /// A number that does not fit in the requested type.
    TooManyDigits,
}

/// Builds a value from the ASCII digits in `text`, negated if `is_negative`, × 10<sup>−`scale`</sup>.
trait FromDigits: Sized {
    fn from_digits(text: &[u8], is_negative: bool, scale: i64) -> Option<Self>;
}

/// The text before and after the digits.
#[derive(Default)]
struct Affixes {
    sign: Option<Sign>,
    has_opening_parenthesis: bool,
    has_closing_parenthesis: bool,
    unit: Option<Unit>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    Minus,
}

impl ParsedNumber {
    /// Parses a cell.
    ///
    /// ```
    /// use assurance_core::number::{Decimal, DecimalSeparator, NumberValue, ParsedNumber};
    ///
    /// let number = ParsedNumber::parse("(1.234,50 €)".as_bytes()).unwrap();
    /// assert_eq!(number.value, NumberValue::Unambiguous(DecimalSeparator::Comma, Decimal::new(-123_450, 2)));
    /// ```
    ///
    /// # Errors
    /// The cell is blank, is text, or has more than 38 digits.
    pub fn parse(cell: &[u8]) -> Result<Self, ParseNumberError> {
        parse_cell(cell)
    }
}

impl ParsedNumber<BigDecimal> {
    /// Like [`ParsedNumber::parse`], but slower and for up to 400 digits on either side of the decimal separator.
    ///
    /// # Errors
    /// The cell is blank, is text, or has more digits than that.
    pub fn parse_big(cell: &[u8]) -> Result<Self, ParseNumberError> {
        parse_cell(cell)
    }
}

/// Parses a number that has no unit and, if it has a fraction, a decimal point: a claim or a tolerance.
pub fn parse_plain_decimal(text: &str) -> Option<BigDecimal> {
    let number = ParsedNumber::parse_big(text.as_bytes()).ok().filter(|number| number.unit.is_none())?;
    match number.value {
        NumberValue::Unambiguous(DecimalSeparator::Comma, _) | NumberValue::Ambiguous(DecimalSeparator::Comma, _) => {
            None
        }
        value => Some(value.resolve(DecimalSeparator::Point)),
    }
}

pub fn is_null_marker(cell: &[u8]) -> bool {
    NULL_MARKERS.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
}

/// Parses `-1.25e-7` or `-1.25` with at most 19 digits. It is several times faster than [`ParsedNumber::parse`] and
/// returns the same value under a decimal point. `None` means that the cell needs the general parser.
#[inline]
pub(super) fn parse_float_literal(cell: &[u8]) -> Option<Decimal> {
    let (is_negative, unsigned) = cell.strip_prefix(b"-").map_or((false, cell), |rest| (true, rest));
    let mut mantissa = 0;
    let (integer_length, rest) = accumulate_digits(unsigned, &mut mantissa);
    let (fraction_length, rest) = accumulate_digits(rest.strip_prefix(b".")?, &mut mantissa);
    if integer_length == 0 || fraction_length == 0 || integer_length + fraction_length > U64_DIGITS {
        return None;
    }
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', exponent @ ..] => parse_exponent(exponent)?,
        _ => return None,
    };
    let mantissa = if is_negative { -i128::from(mantissa) } else { i128::from(mantissa) };
    apply_scale(mantissa, fraction_length as i64 - i64::from(exponent))
}

/// Appends the leading digits of `text` to `value`, wrapping on overflow. Returns their count and the remaining text.
#[inline]
fn accumulate_digits<'a>(text: &'a [u8], value: &mut u64) -> (usize, &'a [u8]) {
    let mut rest = text;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        rest = tail;
    }
    (text.len() - rest.len(), rest)
}

#[inline]
fn parse_exponent(text: &[u8]) -> Option<i16> {
    const MAX_EXPONENT_DIGITS: usize = 4;
    let ([b'-' | b'+', digits @ ..] | digits) = text;
    let mut magnitude = 0;
    let (1..=MAX_EXPONENT_DIGITS, []) = accumulate_digits(digits, &mut magnitude) else { return None };
    Some(if text[0] == b'-' { -(magnitude as i16) } else { magnitude as i16 })
}

fn parse_cell<Value: FromDigits>(cell: &[u8]) -> Result<ParsedNumber<Value>, ParseNumberError> {
    match convert_fullwidth_forms(cell) {
        Some(converted) => parse_ascii_digits(converted.as_bytes()),
        None => parse_ascii_digits(cell),
    }
}

/// Returns `cell` with ASCII in place of its fullwidth forms (`－１２．５`), or `None` if it has none.
fn convert_fullwidth_forms(cell: &[u8]) -> Option<String> {
    const FULLWIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    if cell.is_ascii() {
        return None;
    }
    let is_fullwidth = |character: char| ('！'..='～').contains(&character);
    let text = str::from_utf8(cell).ok().filter(|text| text.contains(is_fullwidth))?;
    let convert = |character: char| match is_fullwidth(character) {
        true => char::from((character as u32 - FULLWIDTH_OFFSET) as u8),
        false => character,
    };
    Some(text.chars().map(convert).collect())
}

fn parse_ascii_digits<Value: FromDigits>(cell: &[u8]) -> Result<ParsedNumber<Value>, ParseNumberError> {
    // Exports write `'-40` and `="007"` so that a spreadsheet keeps the cell as text.
    let ([b'\'', cell @ ..] | [b'=', b'"', cell @ .., b'"'] | cell) = cell;
    let (Some(first_digit), Some(last_digit)) =
        (cell.iter().position(u8::is_ascii_digit), cell.iter().rposition(u8::is_ascii_digit))
    else {
        return Err(if is_blank(cell) { ParseNumberError::Blank } else { ParseNumberError::Text });
    };
    let start = match cell[..first_digit] {
        // The point in `Rs.5` ends a word, and the point in `.5` starts the number.
        [.., letter, b'.'] if letter.is_ascii_alphabetic() => first_digit,
        [.., b'.' | b','] => first_digit - 1,
        _ => first_digit,
    };
    let (end, suffix) = match cell[last_digit + 1..] {
        // The point in `40.` is no evidence of the decimal separator: it may mark an ordinal.
        [b'.'] if cell[start..=last_digit].iter().all(u8::is_ascii_digit) => (last_digit, &[][..]),
        // The dash in `40,-` stands for zero cents, and is not a minus sign.
        [b'.' | b',', b'-'] | [b'.' | b',', 0xe2, 0x80, 0x93 | 0x94] => (last_digit + 1, &[][..]),
        ref suffix => (last_digit, suffix),
    };
    let affixes = Affixes::parse(&cell[..start], suffix).ok_or(ParseNumberError::Text)?;
    let is_negative = affixes.sign == Some(Sign::Minus) || affixes.has_opening_parenthesis;
    Ok(ParsedNumber { value: parse_magnitude(&cell[start..=end], is_negative)?, unit: affixes.unit })
}

/// Returns whether a cell without digits is empty, a null marker, or a dash with an optional currency (`$ -`).
fn is_blank(cell: &[u8]) -> bool {
    let mut affixes = Affixes::default();
    if affixes.extend(cell).is_none() || affixes.has_opening_parenthesis {
        return is_null_marker(cell);
    }
    affixes.sign == Some(Sign::Minus) || affixes.sign.is_none() && affixes.unit.is_none()
}

fn parse_magnitude<Value: FromDigits>(text: &[u8], is_negative: bool) -> Result<NumberValue<Value>, ParseNumberError> {
    let (text, exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(index) => (&text[..index], Some(parse_exponent(&text[index + 1..]).ok_or(ParseNumberError::Text)?)),
        None => (text, None),
    };
    let last_separator = text.iter().rposition(|byte| matches!(byte, b'.' | b','));
    // A separator that is repeated can only group digits.
    let (integer, separator, fraction) = match last_separator.filter(|&index| !text[..index].contains(&text[index])) {
        Some(index) => (&text[..index], DecimalSeparator::from_byte(text[index]), &text[index + 1..]),
        None => (text, None, &[][..]),
    };
    let group_separator = match integer.iter().all(u8::is_ascii_digit) {
        true => None,
        false => DecimalSeparator::from_byte(find_group_separator(integer).ok_or(ParseNumberError::Text)?),
    };
    if !fraction.iter().all(u8::is_ascii_digit) {
        return Err(ParseNumberError::Text);
    }
    let scale = fraction.len() as i64 - i64::from(exponent.unwrap_or(0));
    if let Some(separator) = separator
        && exponent.is_none()
        && is_valid_group(integer, fraction.len())
    {
        let value = Decimal::from_digits(text, is_negative, scale).ok_or(ParseNumberError::TooManyDigits)?;
        return Ok(NumberValue::Ambiguous(separator, value));
    }
    let value = Value::from_digits(text, is_negative, scale).ok_or(ParseNumberError::TooManyDigits)?;
    Ok(match separator.or(group_separator.map(DecimalSeparator::get_opposite)) {
        Some(separator) => NumberValue::Unambiguous(separator, value),
        None => NumberValue::Plain(value),
    })
}

impl FromDigits for Decimal {
    fn from_digits(text: &[u8], is_negative: bool, scale: i64) -> Option<Self> {
        let mut digits = text.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0');
        // 64-bit arithmetic is much faster.
        let head = digits.by_ref().take(U64_DIGITS).fold(0, |value, digit| value * 10 + u64::from(digit));
        let magnitude =
            digits.try_fold(i128::from(head), |value, digit| value.checked_mul(10)?.checked_add(digit.into()))?;
        apply_scale(if is_negative { -magnitude } else { magnitude }, scale)
    }
}

impl FromDigits for BigDecimal {
    fn from_digits(text: &[u8], is_negative: bool, scale: i64) -> Option<Self> {
        let digits: Vec<u8> = text.iter().copied().filter(u8::is_ascii_digit).collect();
        if scale > MAX_DIGITS || digits.len() as i64 - scale > MAX_DIGITS {
            return None;
        }
        let magnitude = BigInt::parse_bytes(&digits, 10)?;
        Some(Self::new(if is_negative { -magnitude } else { magnitude }, scale).with_scale(scale.max(0)))
    }
}

/// Returns `mantissa` × 10<sup>−`scale`</sup>, where `scale` may be negative.
#[inline]
fn apply_scale(mantissa: i128, scale: i64) -> Option<Decimal> {
    match u32::try_from(scale) {
        Ok(scale) => (scale <= MAX_SCALE).then_some(Decimal::new(mantissa, scale)),
        Err(_) => Some(Decimal::new(mantissa.checked_mul(10i128.checked_pow(scale.unsigned_abs() as u32)?)?, 0)),
    }
}

/// Returns the first byte of the separator that groups `integer`, if the groups are thousands or lakhs.
fn find_group_separator(integer: &[u8]) -> Option<u8> {
    const GROUP_SEPARATORS: [&str; 8] = [",", ".", " ", "'", "\u{a0}", "\u{202f}", "\u{2009}", "’"];
    let count_digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (first_group, mut rest) = integer.split_at(count_digits(integer));
    let separator = GROUP_SEPARATORS.iter().find(|separator| rest.starts_with(separator.as_bytes()))?.as_bytes();
    let mut middle_length = None;
    loop {
        rest = rest.strip_prefix(separator)?;
        let length = count_digits(rest);
        rest = &rest[length..];
        if rest.is_empty() {
            let is_valid = is_valid_group(first_group, length) && first_group.len() <= middle_length.unwrap_or(3);
            return is_valid.then_some(separator[0]);
        }
        if length != *middle_length.get_or_insert(length) || !(length == 3 || length == 2 && separator == b",") {
            return None;
        }
    }
}

/// Returns whether a separator between `first_group` and `last_length` more digits can group thousands.
fn is_valid_group(first_group: &[u8], last_length: usize) -> bool {
    last_length == 3 && matches!(first_group, [b'1'..=b'9', ..]) && first_group.len() <= 3
}

impl<Value: From<Decimal>> NumberValue<Value> {
    /// Returns the value in a column whose decimal separator is `separator`.
    pub fn resolve(self, separator: DecimalSeparator) -> Value {
        match self {
            Self::Plain(value) | Self::Unambiguous(_, value) => value,
            Self::Ambiguous(own_separator, value) if own_separator == separator => value.into(),
            Self::Ambiguous(_, value) => Decimal::new(value.mantissa, 0).into(),
        }
    }
}

impl DecimalSeparator {
    pub const ALL: [Self; 2] = [Self::Point, Self::Comma];

    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|separator| separator.to_byte() == byte)
    }

    pub fn to_byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub fn get_opposite(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

impl Affixes {
    /// Returns `None` unless parentheses enclose the digits, or there are none, and they have no sign beside them.
    fn parse(prefix: &[u8], suffix: &[u8]) -> Option<Self> {
        let mut affixes = Self::default();
        affixes.extend(prefix).filter(|()| !affixes.has_closing_parenthesis)?;
        let is_parenthesized = affixes.has_opening_parenthesis;
        affixes.extend(suffix)?;
        let is_valid = affixes.has_opening_parenthesis == is_parenthesized
            && affixes.has_closing_parenthesis == is_parenthesized
            && !(is_parenthesized && affixes.sign.is_some());
        is_valid.then_some(affixes)
    }

    /// Returns `None` if `text` has anything but signs, parentheses, units and spaces, or has one of them twice.
    fn extend(&mut self, text: &[u8]) -> Option<()> {
        if text.is_empty() {
            return Some(());
        }
        let mut rest = str::from_utf8(text).ok()?;
        while let Some(character) = rest.chars().next() {
            let mut length = character.len_utf8();
            let is_invalid = match (character, Sign::from_char(character)) {
                ('(', _) => std::mem::replace(&mut self.has_opening_parenthesis, true),
                (')', _) => std::mem::replace(&mut self.has_closing_parenthesis, true) || !self.has_opening_parenthesis,
                (_, Some(sign)) => self.sign.replace(sign).is_some(),
                _ if is_space(character) => false,
                _ => {
                    length = rest.find(is_unit_boundary).unwrap_or(rest.len());
                    self.unit.replace(Unit::parse(&rest[..length])?).is_some()
                }
            };
            if is_invalid {
                return None;
            }
            rest = &rest[length..];
        }
        Some(())
    }
}

impl Sign {
    fn from_char(character: char) -> Option<Self> {
        match character {
            '+' => Some(Self::Plus),
            '-' | '−' | '‐'..='—' => Some(Self::Minus),
            _ => None,
        }
    }
}

/// Includes the direction marks that right-to-left locales write beside a sign.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

fn is_unit_boundary(character: char) -> bool {
    is_space(character) || Sign::from_char(character).is_some() || matches!(character, '(' | ')')
}
