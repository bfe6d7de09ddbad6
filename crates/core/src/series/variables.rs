//! Decides, from all names, what each other number or date in a name is.

use jiff::civil::Date;
use rayon::prelude::*;

use super::name_part::{Key, VariableKind};
use super::occurrence::{Occurrence, Scope};
use super::{MIN_PERIODS, Part};
use crate::calendar::hour_to_date;
use crate::ratio::Ratio;

/// The width of [`Occurrence::wildcards`].
pub(super) const MAX_VARIABLES: usize = u8::BITS as usize;
/// A number is a serial number if this share of its uses has a value that occurs in one period only.
const MIN_UNIQUE_SERIALS: Ratio = Ratio::new(1, 2);
/// A date is an identifier if this share of its periods also has another such date.
const MIN_PARALLEL_PERIODS: Ratio = Ratio::new(1, 2);
/// A trailing number counts parts if it starts at 0 or 1 in this share of the periods.
const MIN_PERIODS_WITH_FIRST_PART: Ratio = Ratio::new(4, 5);
/// The largest step between consecutive directories of one numbered series.
const MAX_DIRECTORY_STEP: i64 = 2;

#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// Equal for the same position in similar names.
    pub position: Key,
    pub value: i64,
    pub occurrence: u32,
    pub kind: VariableKind,
    pub scope: Scope,
    /// The number of variables before it in the name.
    pub rank: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// An account or a station: a literal of the template.
    Identifier,
    Part,
    /// An order id or an edition: `*` in the template.
    SerialNumber,
    /// An export date, or a directory for a month or for a block of numbers: `*` in the template.
    Incidental,
}

/// The distinct combinations of value and period at one position.
struct Usage {
    /// Sorted pairs of value and period.
    by_value: Vec<(i64, i64)>,
    /// Sorted pairs of period and value.
    by_period: Vec<(i64, i64)>,
}

/// Adds identifiers to the template keys of `occurrences`, and marks their wildcards and parts.
pub(super) fn resolve_variables(occurrences: &mut [Occurrence], mut variables: Vec<Variable>) {
    variables.par_sort_unstable_by_key(|variable| variable.position);
    let meanings: Vec<Meaning> = variables
        .par_chunk_by(|left, right| left.position == right.position)
        .flat_map_iter(|variables| classify_variables(variables, occurrences))
        .collect();
    let mut identifiers = Vec::new();
    for (variable, meaning) in variables.iter().zip(meanings) {
        let occurrence = &mut occurrences[variable.occurrence as usize];
        if meaning == Meaning::Identifier {
            identifiers.push(variable);
            continue;
        }
        occurrence.wildcards |= 1 << variable.rank;
        occurrence.has_serial_number |= meaning == Meaning::SerialNumber;
        if meaning == Meaning::Part {
            occurrence.part = occurrence.part.or(Some(Part { number: variable.value as u32, total: None }));
        }
    }
    for variable in identifiers {
        let occurrence = &mut occurrences[variable.occurrence as usize];
        // The rank among identifiers distinguishes `1-2` from `2-1`.
        let rank = (!occurrence.wildcards & ((1 << variable.rank) - 1)).count_ones();
        occurrence.keys.add_identifier(variable.scope, Key::default().with((variable.value, rank)));
        occurrence.restarts_with_date |= variable.kind == VariableKind::Date;
    }
}

/// `variables` have the same position.
fn classify_variables(variables: &[Variable], occurrences: &[Occurrence]) -> Vec<Meaning> {
    let first = variables[0];
    let usage = Usage::new(variables, occurrences);
    if first.kind == VariableKind::Date {
        let identifiers = usage.list_parallel_values();
        let is_identifier = |variable: &Variable| identifiers.binary_search(&variable.value).is_ok();
        return variables
            .iter()
            .map(|variable| if is_identifier(variable) { Meaning::Identifier } else { Meaning::Incidental })
            .collect();
    }
    let is_counter = occurrences[first.occurrence as usize].value.date().is_none();
    let meaning = if first.kind == VariableKind::DirectoryNumber && !is_counter && usage.restates_date() {
        Meaning::Incidental
    } else if usage.is_serial_number() {
        Meaning::SerialNumber
    } else if is_counter && first.scope == Scope::Directory && usage.is_increasing_with_period() {
        Meaning::Incidental
    } else if first.kind == VariableKind::TrailingNumber && usage.is_part_number() {
        Meaning::Part
    } else {
        Meaning::Identifier
    };
    vec![meaning; variables.len()]
}

impl Usage {
    fn new(variables: &[Variable], occurrences: &[Occurrence]) -> Self {
        let get_period = |variable: &Variable| occurrences[variable.occurrence as usize].value.position();
        let mut by_value: Vec<_> = variables.iter().map(|variable| (variable.value, get_period(variable))).collect();
        by_value.sort_unstable();
        by_value.dedup();
        let mut by_period: Vec<_> = by_value.iter().map(|&(value, period)| (period, value)).collect();
        by_period.sort_unstable();
        Self { by_value, by_period }
    }

    fn values(&self) -> impl Iterator<Item = &[(i64, i64)]> {
        self.by_value.chunk_by(|left, right| left.0 == right.0)
    }

    fn periods(&self) -> impl Iterator<Item = &[(i64, i64)]> {
        self.by_period.chunk_by(|left, right| left.0 == right.0)
    }

    /// Returns the sorted values that last for several periods while another value is also in use.
    fn list_parallel_values(&self) -> Vec<i64> {
        let shared_periods: Vec<_> = self.periods().filter(|uses| uses.len() > 1).map(|uses| uses[0].0).collect();
        let is_parallel = |uses: &&[(i64, i64)]| {
            let shared_count = uses.iter().filter(|(_, period)| shared_periods.binary_search(period).is_ok()).count();
            uses.len() >= MIN_PERIODS && MIN_PARALLEL_PERIODS.is_reached_by(shared_count, uses.len())
        };
        self.values().filter(is_parallel).map(|uses| uses[0].0).collect()
    }

    fn is_serial_number(&self) -> bool {
        let unique_count = self.values().filter(|uses| uses.len() == 1).count();
        unique_count.min(self.periods().count()) >= MIN_PERIODS
            && MIN_UNIQUE_SERIALS.is_reached_by(unique_count, self.by_value.len())
    }

    /// Whether the values were used one after another, as the directories `100CANON` and `101CANON` are.
    fn is_increasing_with_period(&self) -> bool {
        self.values().count() > 1
            && self.by_period.array_windows().all(|[(period, value), (next_period, next_value)]| {
                period < next_period && (0..=MAX_DIRECTORY_STEP).contains(&next_value.wrapping_sub(*value))
            })
    }

    /// Whether each value is the month of its date, or each is its quarter, half-year or ISO week.
    fn restates_date(&self) -> bool {
        let units: [fn(Date) -> i8; 4] = [
            Date::month,
            |date| (date.month() + 2) / 3,
            |date| (date.month() + 5) / 6,
            |date| date.iso_week_date().week(),
        ];
        let restates = |get_unit: &fn(Date) -> i8| {
            self.by_value.iter().all(|&(value, hour)| value == i64::from(get_unit(hour_to_date(hour))))
        };
        self.values().count() > 1 && units.iter().any(restates)
    }

    fn is_part_number(&self) -> bool {
        let value_count = self.values().count() as i64;
        let with_first_part = self.periods().filter(|uses| uses[0].1 <= 1).count();
        self.by_value.iter().all(|&(value, _)| (0..=value_count + 1).contains(&value))
            && MIN_PERIODS_WITH_FIRST_PART.is_reached_by(with_first_part, self.periods().count())
    }
}
