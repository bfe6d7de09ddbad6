//! Words that label a number, or that do not change the meaning of a name.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Year,
    FiscalYear,
    Half,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
}

/// The unit that `word` gives to the number after it: `Q3`, `month=03`, `KW 9`.
pub(super) fn parse_unit_prefix(word: &str, digits: u8) -> Option<Unit> {
    Some(match (word, digits) {
        ("year" | "yr" | "yyyy" | "cy" | "ano" | "anno" | "annee" | "jahr" | "y", 4) => Unit::Year,
        ("fy" | "fiscal", 2 | 4) => Unit::FiscalYear,
        ("month" | "mo" | "mm" | "m" | "mes" | "mois" | "monat", 1 | 2) => Unit::Month,
        ("day" | "dd" | "d" | "dia" | "jour", 1 | 2) => Unit::Day,
        ("hour" | "hr" | "hh", 1 | 2) => Unit::Hour,
        ("w" | "wk" | "ww" | "kw" | "cw", 1 | 2) | ("s" | "sem" | "se", 2) => Unit::Week,
        ("q", 1 | 2) | ("t", 1) => Unit::Quarter,
        ("h" | "s" | "sem", 1) => Unit::Half,
        (_, 1 | 2) => return parse_unit_word(word),
        _ => return None,
    })
}

/// The unit that `word` gives to the number before it: `3Q`, `1st quarter`, `3月`.
pub(super) fn parse_unit_suffix(word: &str, digits: u8, is_adjacent: bool) -> Option<Unit> {
    Some(match (word, digits) {
        ("年" | "년", 2 | 4) => Unit::Year,
        ("月" | "월", 1 | 2) => Unit::Month,
        ("日" | "号" | "일", 1 | 2) => Unit::Day,
        ("时" | "時" | "시", 1 | 2) => Unit::Hour,
        ("周" | "週" | "주", 1 | 2) => Unit::Week,
        ("季度" | "四半期" | "분기", 1) => Unit::Quarter,
        ("z" | "utc", 2) if is_adjacent => Unit::Hour,
        ("q" | "t", 1) if is_adjacent => Unit::Quarter,
        ("h" | "s", 1) if is_adjacent => Unit::Half,
        (_, 1) => return parse_unit_word(word).filter(|unit| *unit != Unit::Week),
        _ => return None,
    })
}

fn parse_unit_word(word: &str) -> Option<Unit> {
    match word {
        "quarter" | "qtr" | "qrt" | "quartal" | "kwartaal" | "kvartal" | "trimestre" | "trim" | "tri" | "квартал"
        | "кв" => Some(Unit::Quarter),
        "half" | "hy" | "semester" | "semestre" | "halbjahr" | "hj" => Some(Unit::Half),
        "week" | "semana" | "semaine" | "settimana" | "woche" | "vecka" | "uge" | "uke" => Some(Unit::Week),
        _ => None,
    }
}

/// Chinese, Japanese and Korean have no spaces, so these end a word that follows a number.
pub(super) const UNSPACED_UNITS: [&str; 17] =
    ["年", "月", "日", "号", "时", "時", "周", "週", "季度", "四半期", "第", "년", "월", "일", "시", "주", "분기"];

/// A quarter or a half written with no digit, when `word` and `next` are one.
pub(super) fn parse_ordinal_unit(word: &str, next: &str) -> Option<(Unit, i64, usize)> {
    let number = match word {
        "first" | "i" => 1,
        "second" | "ii" => 2,
        "third" | "iii" => 3,
        "fourth" | "iv" => 4,
        _ if word.starts_with("上半") => return Some((Unit::Half, 1, 1)),
        _ if word.starts_with("下半") => return Some((Unit::Half, 2, 1)),
        _ => return None,
    };
    Some((parse_unit_word(next)?, number, 2))
}

/// The year before the first of a Japanese or Taiwanese era.
pub(super) fn get_era_start(word: &str) -> Option<i64> {
    match word {
        "令和" => Some(2018),
        "平成" => Some(1988),
        "民國" | "民国" => Some(1911),
        _ => None,
    }
}

/// Whether a word says that the name is about a week, as `weeknotes` does.
pub(super) fn is_week_word(word: &str) -> bool {
    ["week", "woche", "semana", "semaine"].iter().any(|stem| word.starts_with(stem))
}

pub(super) fn is_ordinal_ending(word: &str) -> bool {
    matches!(word, "st" | "nd" | "rd" | "th" | "er" | "º")
}

/// Words that can occur inside a date: `5 de marzo de 2024`.
pub(super) fn is_filler(word: &str) -> bool {
    matches!(word, "of" | "de" | "del" | "第")
}

/// Whether `word` labels a small number as a calendar unit, as `q` and `week` do.
pub fn is_unit_label(word: &str) -> bool {
    parse_unit_prefix(word, 1).is_some()
}

/// Words between the items of a list.
pub(super) fn is_conjunction(word: &str) -> bool {
    matches!(word, "and" | "und" | "et" | "y" | "e")
}

/// Words between a start and an end.
pub fn is_range_connector(word: &str) -> bool {
    matches!(word, "to" | "thru" | "through" | "until" | "bis" | "au" | "al" | "a" | "至")
}

/// Words that mark a revision of the same file. `draft` and `backup` are excluded, because neither
/// substitutes for the file.
pub fn is_revision_tag(word: &str) -> bool {
    matches!(
        word,
        "final"
            | "v"
            | "ver"
            | "version"
            | "rev"
            | "revision"
            | "revised"
            | "corrected"
            | "amended"
            | "restated"
            | "reissued"
            | "resubmitted"
            | "resent"
            | "rerun"
            | "audited"
            | "updated"
            | "fixed"
            | "signed"
            | "approved"
            | "latest"
            | "copy"
            | "kopie"
            | "copie"
            | "copia"
            | "archive"
            | "archived"
    )
}

/// Words before the number of one part of a period.
pub fn is_part_word(word: &str) -> bool {
    matches!(
        word,
        "part" | "pt" | "chunk" | "shard" | "page" | "split" | "segment" | "batch" | "teil" | "partie" | "parte"
    )
}

/// Words before a number that identifies where data comes from, unlike the number of a run or a batch.
pub fn is_source_label(word: &str) -> bool {
    matches!(
        word,
        "store"
            | "branch"
            | "region"
            | "plant"
            | "warehouse"
            | "station"
            | "sensor"
            | "meter"
            | "device"
            | "account"
            | "acct"
            | "tenant"
            | "filiale"
            | "tienda"
            | "magasin"
    )
}

/// Words after a number that make it a size, or a class as in `4xx`.
pub(super) fn is_size_unit(word: &str) -> bool {
    matches!(word, "x" | "xx" | "px" | "dp" | "dpi" | "k" | "kb" | "mb" | "gb" | "bit")
}
