//! The names of months and weekdays in the major languages.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt};
use pure_rust_locales as locales;

use super::folding::fold_into;

/// Shorter abbreviations are too often other words.
const MIN_WORD_LENGTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CalendarWord {
    Month(u8),
    Weekday(u8),
}

/// Where two languages disagree about a word, the earlier one wins.
static WORDS: LazyLock<HashMap<String, CalendarWord>> = LazyLock::new(|| {
    let mut words = HashMap::with_capacity(1024);
    let mut add = |names: &[&str], meaning: fn(u8) -> CalendarWord| {
        for (name, number) in names.iter().zip(0..) {
            // German without umlauts on the keyboard: `Maerz`.
            for spelling in [name.to_string(), name.replace('ä', "ae")] {
                let mut word = String::new();
                spelling
                    .chars()
                    .filter(|character| character.is_alphabetic())
                    .for_each(|character| fold_into(&mut word, character));
                if word.chars().count() >= MIN_WORD_LENGTH {
                    words.entry(word).or_insert(meaning(number));
                }
            }
        }
    };
    let month = |number| CalendarWord::Month(number + 1);
    // The locales start the week on Sunday, and we start it on Monday.
    let weekday = |number| CalendarWord::Weekday((number + 6) % 7);
    macro_rules! languages {
        (short: $($short:ident)*; full: $($full:ident)*) => {
            $(add(locales::$short::LC_TIME::MON, month);
              add(locales::$short::LC_TIME::ALT_MON.unwrap_or_default(), month);
              add(locales::$short::LC_TIME::ABMON, month);)*
            $(add(locales::$full::LC_TIME::MON, month);
              add(locales::$full::LC_TIME::ALT_MON.unwrap_or_default(), month);)*
            $(add(locales::$short::LC_TIME::DAY, weekday);)*
        };
    }
    // Abbreviations come from fewer languages, since each is one more common word that reads as a month.
    languages! {
        short: en_US es_ES pt_BR fr_FR de_DE it_IT nl_NL sv_SE da_DK nb_NO id_ID ru_RU;
        full: de_AT pl_PL cs_CZ sk_SK tr_TR fi_FI hu_HU ro_RO ca_ES ms_MY el_GR uk_UA bg_BG hr_HR ar_EG he_IL th_TH
    }
    add(locales::en_US::LC_TIME::ABDAY, weekday);
    // In common use, and missing from the German, French and Spanish locales.
    let others = [("feber", 2), ("mrz", 3), ("avr", 4), ("aou", 8), ("setiembre", 9)];
    words.extend(others.map(|(word, month)| (word.into(), CalendarWord::Month(month))));
    words
});

/// `word` is in lower case and has no accents.
pub(super) fn parse_calendar_word(word: &str) -> Option<CalendarWord> {
    if word.len() < MIN_WORD_LENGTH { None } else { WORDS.get(word).copied() }
}

pub fn parse_month_name(word: &str) -> Option<u8> {
    match parse_calendar_word(word)? {
        CalendarWord::Month(month) => Some(month),
        CalendarWord::Weekday(_) => None,
    }
}

/// Monday is 0.
pub fn parse_weekday_name(word: &str) -> Option<i64> {
    match parse_calendar_word(word)? {
        CalendarWord::Month(_) => None,
        CalendarWord::Weekday(day) => Some(day.into()),
    }
}

/// The length of the English month name that ends a longer word, as in `salesjan`.
pub(super) fn measure_month_suffix(word: &str) -> Option<usize> {
    let mut names = locales::en_US::LC_TIME::MON.iter().chain(locales::en_US::LC_TIME::ABMON);
    let is_at_end = |name: &&&str| {
        let start = word.len().checked_sub(name.len());
        start.is_some_and(|start| word.as_bytes()[start..].eq_ignore_ascii_case(name.as_bytes()))
    };
    names.find(is_at_end).map(|name| name.len()).filter(|_| parse_calendar_word(&word.to_ascii_lowercase()).is_none())
}
