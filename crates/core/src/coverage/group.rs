//! The readable files of a series, grouped by period, as the content checks see them.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::NEIGHBOUR_COUNT;
use super::alignment::{self, Alignment};
use super::cell_dates::hours_to_seconds;
use super::date_columns::RowDates;
use super::inspection::{ContentSummary, InspectedFiles};
use super::table_summary::{Schema, TableSummary};
use crate::calendar::{Cadence, PeriodCalendar, get_weekday};
use crate::interval::Interval;
use crate::ratio::Ratio;
use crate::series::{Member, Series};

/// Seasons on each side of a period that are searched for its peers.
const PEER_SEASON_COUNT: i64 = 4;
/// One peer can have the same fault by chance.
const MIN_PEER_COUNT: usize = 2;
const SATURDAY: i64 = 5;
/// The share of files whose rows must fill exactly their named period for [`SeriesContents::has_finer_rows`].
const MIN_FINER_ROWS_SHARE: Ratio = Ratio::new(4, 5);
/// Rows fill a period if they span this share of it.
pub(super) const MIN_FILLED_SHARE: Ratio = Ratio::new(1, 2);

pub(super) struct SeriesContents<'a> {
    pub series: &'a Series,
    pub files: &'a dyn InspectedFiles,
    /// `None` for a numbered series.
    pub calendar: Option<PeriodCalendar>,
    /// In order of period. A group that fails a check is removed, so that it is in no later check's baseline.
    pub groups: Vec<FileGroup<'a>>,
    /// How the dates in rows relate to names, if they do.
    pub alignment: Option<Alignment>,
}

/// The files of one period, or of consecutive periods that have the same files.
pub(super) struct FileGroup<'a> {
    pub periods: Interval,
    /// The members of the first period.
    pub members: &'a [Member],
    /// The seconds that the names claim. Empty for a numbered series.
    pub seconds: Interval,
    /// The tables in the group's main format. Another format would count the same rows again.
    pub tables: Vec<&'a TableSummary>,
    /// Equal for groups with equal files. `None` if a file was not inspected.
    pub digest: Option<u64>,
    /// The dates in the column of [`SeriesContents::alignment`].
    pub dates: Option<Cow<'a, RowDates>>,
}

/// Returns the hours that a member's name claims: its date range if that covers several periods, else its period.
pub fn get_claimed_hours(calendar: PeriodCalendar, member: &Member) -> Interval {
    let range_hours = member.named_period.and_then(|period| period.get_range_hours());
    range_hours.filter(|_| member.period_count > 1).unwrap_or_else(|| calendar.get_hours(member.period))
}

impl<'a> SeriesContents<'a> {
    pub fn new(series: &'a Series, members: &'a [Member], files: &'a dyn InspectedFiles) -> Self {
        let calendar = series.axis.calendar();
        let mut groups: Vec<FileGroup> = Vec::new();
        for period_members in members.chunk_by(|a, b| a.period == b.period) {
            match groups.last_mut() {
                Some(group) if group.is_continued_by(period_members) => group.periods.last += 1,
                _ => groups.push(FileGroup::new(period_members, calendar, files)),
            }
        }
        let alignment = calendar.and_then(|calendar| alignment::infer_alignment(&groups, calendar));
        if let Some(alignment) = &alignment {
            for group in &mut groups {
                group.dates = alignment.select_dates(group);
            }
        }
        Self { series, files, calendar, groups, alignment }
    }

    pub fn cadence(&self) -> Option<Cadence> {
        self.calendar.map(|calendar| calendar.cadence)
    }

    /// Returns `value` if a result may contain values from the files.
    pub fn quote<T>(&self, value: T) -> Option<T> {
        self.files.may_quote_contents().then_some(value)
    }

    pub fn list_summaries(&self, group: &FileGroup<'a>) -> impl Iterator<Item = &'a ContentSummary> + use<'a> {
        let files = self.files;
        group.members.iter().filter_map(move |member| files.get_inspection(member.file).summary())
    }

    /// Returns the indexes of the nearest groups on each side of `index`, in order.
    pub fn list_neighbours(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let end = self.groups.len().min(index + NEIGHBOUR_COUNT + 1);
        (index.saturating_sub(NEIGHBOUR_COUNT)..index).chain(index + 1..end)
    }

    /// Returns the indexes of the groups at the same hour of other days, weekday of other weeks, or month of other
    /// years. Returns none if there are too few to show a pattern.
    pub fn list_seasonal_peers(&self, index: usize) -> Vec<usize> {
        let season_length = match self.cadence() {
            Some(Cadence::Hourly) => 24,
            Some(Cadence::Daily) => 7,
            Some(Cadence::BusinessDaily) => 5,
            Some(Cadence::Monthly) => 12,
            Some(Cadence::Quarterly) => 4,
            _ => return Vec::new(),
        };
        let period = self.groups[index].periods.first;
        let seasons = (-PEER_SEASON_COUNT..=PEER_SEASON_COUNT).filter(|season| *season != 0);
        let peers: Vec<_> = seasons.filter_map(|season| self.find_group(period + season * season_length)).collect();
        match (self.is_weekend(index), peers.len()) {
            (true, 0) => {
                let other_weekend_day = if get_weekday(period) == SATURDAY { period + 1 } else { period - 1 };
                self.find_group(other_weekend_day).into_iter().collect()
            }
            (false, ..MIN_PEER_COUNT) => Vec::new(),
            _ => peers,
        }
    }

    pub fn is_weekend(&self, index: usize) -> bool {
        self.cadence() == Some(Cadence::Daily) && get_weekday(self.groups[index].periods.first) >= SATURDAY
    }

    /// Whether the rows fill only the period in each name, such as March, while the cadence is longer, such as quarters.
    pub fn has_finer_rows(&self) -> bool {
        let dated_count = self.groups.iter().filter(|group| group.dates.is_some()).count();
        let finer_count = self.groups.iter().filter(|group| group.fills_only_named_period()).count();
        finer_count >= MIN_PEER_COUNT && MIN_FINER_ROWS_SHARE.is_reached_by(finer_count, dated_count)
    }

    fn find_group(&self, period: i64) -> Option<usize> {
        self.groups.binary_search_by_key(&period, |group| group.periods.first).ok()
    }
}

impl<'a> FileGroup<'a> {
    fn new(members: &'a [Member], calendar: Option<PeriodCalendar>, files: &'a dyn InspectedFiles) -> Self {
        let get_table = |member: &Member| files.get_inspection(member.file).table();
        let candidates = members.iter().filter(|member| get_table(member).is_some());
        let main_member = candidates.min_by_key(|member| (!member.kind.is_table, member.kind.is_auxiliary));
        let main_format = main_member.map(|member| member.kind.format);
        let main_members = members.iter().filter(|member| Some(member.kind.format) == main_format);
        let digest = members.iter().try_fold(0_u64, |sum, member| {
            let digest = files.get_inspection(member.file).summary()?.digest;
            Some(sum.wrapping_add(FixedState::default().hash_one(digest)))
        });
        let hours = calendar.map(|calendar| get_claimed_hours(calendar, &members[0]));
        Self {
            periods: Interval::from_point(members[0].period),
            members,
            seconds: hours.map_or(Interval::new(0, -1), hours_to_seconds),
            tables: main_members.filter_map(get_table).collect(),
            digest,
            dates: None,
        }
    }

    fn is_continued_by(&self, members: &[Member]) -> bool {
        members[0].period == self.periods.last + 1
            && members.iter().map(|member| member.file).eq(self.members.iter().map(|member| member.file))
    }

    /// `None` if the group has no table.
    pub fn row_count(&self) -> Option<u64> {
        self.tables.iter().map(|table| table.row_count).reduce(|sum, row_count| sum + row_count)
    }

    /// The narrowest schema among the tables that have rows, so that one part without a column is noticed.
    pub fn schema(&self) -> Option<&'a Schema> {
        let tables = self.tables.iter().filter(|table| table.row_count > 0);
        tables.map(|table| &*table.schema).min_by_key(|schema| schema.columns.len())
    }

    pub fn has_date_column(&self) -> bool {
        self.tables.iter().any(|table| !table.date_columns.is_empty())
    }

    fn fills_only_named_period(&self) -> bool {
        let (Some(dates), Some(named_period)) = (&self.dates, self.members[0].named_period) else { return false };
        let named_seconds = hours_to_seconds(named_period.get_hours());
        dates.is_varying
            && named_seconds.count() < self.seconds.count()
            && named_seconds.intersect(dates.extent) == dates.extent
            && MIN_FILLED_SHARE.is_reached_by(dates.extent.count() as usize, named_seconds.count())
    }
}
