//! How often data is due, and how precisely a date is written.

/// The length of a calendar period, ordered from fine to coarse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cadence {
    Hourly,
    Daily,
    BusinessDaily,
    Weekly,
    Fortnightly,
    Monthly,
    Quarterly,
    HalfYearly,
    Yearly,
}

/// What a series counts. This is the `cadence` argument and result field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sequence {
    Calendar(Cadence),
    Numeric,
}

/// The smallest unit in a written date, ordered from fine to coarse. It only bounds the cadence:
/// files that are named by day may be due monthly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DatePrecision {
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    HalfYear,
    Year,
}

impl Cadence {
    pub const ALL: [Self; 9] = [
        Self::Hourly,
        Self::Daily,
        Self::BusinessDaily,
        Self::Weekly,
        Self::Fortnightly,
        Self::Monthly,
        Self::Quarterly,
        Self::HalfYearly,
        Self::Yearly,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Hourly => "hourly",
            Self::Daily => "daily",
            Self::BusinessDaily => "business_daily",
            Self::Weekly => "weekly",
            Self::Fortnightly => "fortnightly",
            Self::Monthly => "monthly",
            Self::Quarterly => "quarterly",
            Self::HalfYearly => "half_yearly",
            Self::Yearly => "yearly",
        }
    }

    /// The noun for one period.
    pub fn unit_name(self) -> &'static str {
        match self {
            Self::Hourly => "hour",
            Self::Daily => "day",
            Self::BusinessDaily => "business day",
            Self::Weekly => "week",
            Self::Fortnightly => "fortnight",
            Self::Monthly => "month",
            Self::Quarterly => "quarter",
            Self::HalfYearly => "half-year",
            Self::Yearly => "year",
        }
    }

    /// The length of a period that consists of whole months.
    pub fn month_count(self) -> Option<i64> {
        match self {
            Self::Hourly | Self::Daily | Self::BusinessDaily | Self::Weekly | Self::Fortnightly => None,
            Self::Monthly => Some(1),
            Self::Quarterly => Some(3),
            Self::HalfYearly => Some(6),
            Self::Yearly => Some(12),
        }
    }

    /// Whether a period is counted by its due day, because it can straddle two months.
    pub fn has_due_day(self) -> bool {
        matches!(self, Self::Weekly | Self::Fortnightly)
    }
}

impl Sequence {
    pub const ALL: [Self; 10] = {
        let mut sequences = [Self::Numeric; 10];
        let mut index = 0;
        while index < Cadence::ALL.len() {
            sequences[index] = Self::Calendar(Cadence::ALL[index]);
            index += 1;
        }
        sequences
    };

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|sequence| sequence.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.cadence().map_or("numbered", Cadence::name)
    }

    /// The noun for one period.
    pub fn unit_name(self) -> &'static str {
        self.cadence().map_or("number", Cadence::unit_name)
    }

    pub fn cadence(self) -> Option<Cadence> {
        match self {
            Self::Calendar(cadence) => Some(cadence),
            Self::Numeric => None,
        }
    }
}

impl DatePrecision {
    /// The cadence whose periods are one unit long.
    pub fn cadence(self) -> Cadence {
        match self {
            Self::Hour => Cadence::Hourly,
            Self::Day => Cadence::Daily,
            Self::Week => Cadence::Weekly,
            Self::Month => Cadence::Monthly,
            Self::Quarter => Cadence::Quarterly,
            Self::HalfYear => Cadence::HalfYearly,
            Self::Year => Cadence::Yearly,
        }
    }

    /// Maps `Hour` to `Day`, because names with and without a time of day can form one series.
    pub fn without_time(self) -> Self {
        self.max(Self::Day)
    }

    /// Whether dates of this precision can be assigned to periods of `cadence`.
    pub fn supports(self, cadence: Cadence) -> bool {
        if self == Self::Week { cadence.has_due_day() } else { self.cadence() <= cadence }
    }
}
