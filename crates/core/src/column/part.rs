//! Accumulates consecutive rows of one file. Memory depends on the groups and the distinct values, not on the rows.

use foldhash::HashMap;

use super::amounts::AmountReader;
use super::balance::{BalanceRow, Segment};
use super::dates::DateReader;
use super::limits::{MAX_GROUPS, MAX_INVALID_CELLS, check_limits};
use super::numbers::{Template, parse_sequence_number};
use super::presence::{DAYS, HOURS, Presence, SeriesId};
use super::row::MAX_NAME_BYTES;
use super::{Cell, ColumnRole, InvalidCell, InvalidReason, KeyFormat, LimitError, RowCells, ScanPlan};
use crate::coverage::cell_dates::{SECONDS_PER_DAY, SECONDS_PER_HOUR};
use crate::keys::to_nfc;
use crate::number::{Decimal, is_decoded, is_null_marker};
use crate::text::truncate_text_to;

const MAX_EXAMPLE_BYTES: usize = 60;

type InvalidInput<'a> = (ColumnRole, &'a [u8], InvalidReason);

/// Receives consecutive rows of one file.
pub struct PartAccumulator {
    plan: ScanPlan,
    pub(super) date_reader: Option<DateReader>,
    pub(super) amount_reader: AmountReader,
    group_ids: HashMap<Box<[u8]>, u32>,
    pub(super) groups: Vec<String>,
    /// Keyed by the prefix, a zero byte and the suffix.
    template_ids: HashMap<Box<[u8]>, u32>,
    pub(super) templates: Vec<Template>,
    template_buffer: Vec<u8>,
    pub(super) presence: Presence,
    /// Indexed by group id.
    pub(super) segments: Vec<Segment>,
    /// A closing balance that names no account.
    pub(super) file_closing: Option<BalanceRow>,
    pub(super) row_count: u64,
    pub(super) invalid_row_count: u64,
    pub(super) invalid_cells: Vec<InvalidCell>,
}

impl PartAccumulator {
    pub fn new(plan: ScanPlan) -> Self {
        let date_reader = match plan.key_format {
            Some(KeyFormat::Dates(format)) => Some(DateReader::new(format)),
            _ => None,
        };
        Self {
            plan,
            date_reader,
            amount_reader: AmountReader::new(plan.amount_format.unwrap_or_default()),
            group_ids: HashMap::default(),
            groups: Vec::new(),
            template_ids: HashMap::default(),
            templates: Vec::new(),
            template_buffer: Vec::new(),
            presence: Presence::default(),
            segments: Vec::new(),
            file_closing: None,
            row_count: 0,
            invalid_row_count: 0,
            invalid_cells: Vec::new(),
        }
    }

    #[inline]
    pub fn add_row(&mut self, cells: &RowCells) {
        self.row_count += 1;
        if let Err(invalid) = self.try_add_row(cells) {
            self.record_invalid_row(cells.row, invalid);
        }
    }

    /// Records the closing balance that a summary row below the table states, for `group` if the row names one.
    pub fn add_closing_balance(&mut self, row: u64, cell: &Cell, group: Option<&[u8]>) {
        let Ok(Some(balance)) = self.amount_reader.read(cell) else { return };
        let closing = Some(BalanceRow { row, balance, amount: None });
        let Some(group) = group else {
            self.file_closing = closing;
            return;
        };
        if let Some(segment) = self.group_ids.get(group).and_then(|&id| self.segments.get_mut(id as usize)) {
            segment.closing = closing;
        }
    }

    /// # Errors
    /// If this part alone exceeds a limit. No more rows should be added.
    #[inline]
    pub fn check_limits(&self) -> Result<(), LimitError> {
        check_limits(self.groups.len(), self.templates.len(), &self.presence)
    }

    #[inline]
    fn try_add_row<'a>(&mut self, cells: &'a RowCells) -> Result<(), InvalidInput<'a>> {
        let group = match cells.group.as_deref() {
            Some(cell) => self.intern_group(cell).map_err(|reason| (ColumnRole::Group, cell, reason))?,
            None => 0,
        };
        let key = match cells.key.as_deref() {
            Some(cell) => self.add_key(group, cell).map(Some).map_err(|reason| (ColumnRole::Key, cell, reason)),
            None => Ok(None),
        };
        if cells.balance.is_none() {
            return key.map(drop);
        }
        let (amount, balance) = (self.read_amount(cells), self.read_cell(ColumnRole::Balance, cells.balance.as_ref()));
        if self.segments.len() <= group as usize {
            self.segments.resize_with(group as usize + 1, Segment::default);
        }
        let valid_amount = amount.ok().map(Option::unwrap_or_default);
        self.segments[group as usize].add_row(cells.row, key.ok().flatten(), valid_amount, balance.ok().flatten());
        let (amount, balance) = (amount?, balance?);
        match key {
            // An opening or closing balance needs no date.
            Err(_) if amount.is_none() && balance.is_some() => Ok(()),
            Err((_, _, InvalidReason::Blank)) if amount.is_none() || !self.plan.checks_periods => Ok(()),
            key => key.map(drop),
        }
    }

    /// Records the date or number in `cell`. Returns it as a value that sorts rows.
    #[inline]
    fn add_key(&mut self, group: u32, cell: &[u8]) -> Result<i64, InvalidReason> {
        let result = match self.plan.key_format {
            Some(KeyFormat::Numbers { trailing_run_count }) => self.add_number(group, cell, trailing_run_count),
            _ => self.add_date(group, cell),
        };
        result.map_err(|reason| match cell {
            _ if cell.is_empty() || is_null_marker(cell) => InvalidReason::Blank,
            _ if str::from_utf8(cell).is_err() => InvalidReason::NotUtf8,
            _ => reason,
        })
    }

    #[inline]
    fn add_date(&mut self, group: u32, cell: &[u8]) -> Result<i64, InvalidReason> {
        let date = self.date_reader.as_mut().ok_or(InvalidReason::NotADate)?.read(cell)?;
        if self.plan.checks_periods {
            self.presence.insert(SeriesId { group, template: DAYS }, date.second.div_euclid(SECONDS_PER_DAY));
        }
        // A date without a time counts as midnight, which is how a workbook writes it.
        if self.plan.records_hours {
            self.presence.insert(SeriesId { group, template: HOURS }, date.second.div_euclid(SECONDS_PER_HOUR));
        }
        Ok(date.second)
    }

    fn add_number(&mut self, group: u32, cell: &[u8], trailing_run_count: usize) -> Result<i64, InvalidReason> {
        let number = parse_sequence_number(cell, trailing_run_count).ok_or(InvalidReason::NotANumber)?;
        if !self.plan.checks_periods {
            return Ok(number.value);
        }
        self.template_buffer.clear();
        self.template_buffer.extend(number.prefix.iter().chain(&[0]).chain(number.suffix));
        let template = match self.template_ids.get(self.template_buffer.as_slice()) {
            Some(&id) => id,
            None => {
                let (prefix, suffix) = (decode_name(number.prefix)?, decode_name(number.suffix)?);
                self.template_ids.insert(self.template_buffer.as_slice().into(), self.templates.len() as u32);
                self.templates.push(Template { prefix, suffix, width: number.width });
                self.templates.len() as u32 - 1
            }
        };
        let width = &mut self.templates[template as usize].width;
        *width = number.width.min(*width);
        self.presence.insert_counted(SeriesId { group, template }, number.value);
        Ok(number.value)
    }

    #[inline]
    fn intern_group(&mut self, cell: &[u8]) -> Result<u32, InvalidReason> {
        match self.group_ids.get(cell) {
            Some(&id) => Ok(id),
            None => self.add_group_spelling(cell),
        }
    }

    /// Spellings that differ only in whitespace or Unicode form are one group. Case matters, as it can in identifiers.
    #[cold]
    fn add_group_spelling(&mut self, cell: &[u8]) -> Result<u32, InvalidReason> {
        let text = decode_name(cell)?;
        let words = text.split(|character: char| character.is_whitespace() || character == '\0');
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if name.is_empty() {
            return Err(InvalidReason::Blank);
        }
        let id = *self.group_ids.entry(name.as_bytes().into()).or_insert_with(|| {
            self.groups.push(name);
            self.groups.len() as u32 - 1
        });
        if self.group_ids.len() < 2 * MAX_GROUPS {
            self.group_ids.insert(cell.into(), id);
        }
        Ok(id)
    }

    /// Returns the credit plus the effect of the debit, or `None` if both are blank.
    #[inline]
    fn read_amount<'a>(&mut self, cells: &'a RowCells) -> Result<Option<Decimal>, InvalidInput<'a>> {
        let credit = self.read_cell(ColumnRole::Credit, cells.credit.as_ref())?;
        let Some(cell) = &cells.debit else { return Ok(credit) };
        let to_invalid = |reason| (ColumnRole::Debit, &*cell.text, reason);
        match (credit, self.amount_reader.read_debit(cell, cells.credit.is_some()).map_err(to_invalid)?) {
            (Some(credit), Some(debit)) => {
                credit.checked_add(debit).map(Some).ok_or(to_invalid(InvalidReason::NotAnAmount))
            }
            (credit, debit) => Ok(credit.or(debit)),
        }
    }

    #[inline]
    fn read_cell<'a>(&mut self, role: ColumnRole, cell: Option<&'a Cell>) -> Result<Option<Decimal>, InvalidInput<'a>> {
        let Some(cell) = cell else { return Ok(None) };
        self.amount_reader.read(cell).map_err(|reason| (role, &*cell.text, reason))
    }

    #[cold]
    fn record_invalid_row(&mut self, row: u64, (role, cell, reason): InvalidInput) {
        self.invalid_row_count += 1;
        if self.invalid_cells.len() < MAX_INVALID_CELLS {
            let text = truncate_text_to(&String::from_utf8_lossy(cell), MAX_EXAMPLE_BYTES);
            self.invalid_cells.push(InvalidCell { file_index: 0, row, role, text, reason });
        }
    }
}

fn decode_name(bytes: &[u8]) -> Result<String, InvalidReason> {
    if bytes.len() > MAX_NAME_BYTES {
        return Err(InvalidReason::TooLong);
    }
    let text = str::from_utf8(bytes).ok().filter(|_| is_decoded(bytes)).ok_or(InvalidReason::NotUtf8)?;
    Ok(to_nfc(text).into_owned())
}
