//! Keeps a result small enough for a context window. Lists are truncated; counts stay exact.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OutputMode, ToolError};
use crate::limits;

/// The `limit` and `offset` parameters, which every tool that returns lists flattens into its input.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct PageInput {
    /// Entries per list.
    #[schemars(example = 200, range(max = limits::MAX_LIST_LENGTH), extend("x-placeholder" = "COUNT"))]
    pub limit: Option<usize>,
    /// Entries to skip.
    #[schemars(example = 50, extend("x-placeholder" = "COUNT"))]
    pub offset: Option<u64>,
}

/// An output with lists.
pub trait Paginated: Serialize {
    /// Stores the `more` field, which says how to get the entries that follow this page.
    fn set_more(&mut self, more: String);
}

/// The part of each list that a result shows.
pub struct Page {
    offset: u64,
    limit: usize,
    /// The length of the longest list that continues after this page, or 0.
    max_truncated_length: u64,
}

/// Builds an output with `render`. Unless the caller set `limit`, shortens its lists until it fits.
///
/// # Errors
/// Fails if `--json` would print a list of more than [`limits::MAX_UNTRUNCATED_LIST_LENGTH`] entries.
pub fn paginate<Output: Paginated>(
    input: PageInput,
    output_mode: OutputMode,
    render: impl Fn(&mut Page) -> Output,
) -> Result<Output, ToolError> {
    let offset = input.offset.unwrap_or(0);
    if let Some(limit) = input.limit {
        return Ok(render_page(Page::new(offset, limit), output_mode, &render));
    }
    if output_mode == OutputMode::Json {
        check_untruncated_length(offset, &render)?;
        return Ok(render_page(Page::new(offset, limits::MAX_UNTRUNCATED_LIST_LENGTH), output_mode, &render));
    }
    let mut limit = limits::DEFAULT_LIST_LENGTH;
    loop {
        let output = render_page(Page::new(offset, limit), output_mode, &render);
        if limit == 0 || measure_json_bytes(&output) < limits::MAX_RESULT_BYTES {
            return Ok(output);
        }
        limit = limit * 3 / 4;
    }
}

/// The length of `value` as compact JSON.
pub fn measure_json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}

fn render_page<Output: Paginated>(
    mut page: Page,
    output_mode: OutputMode,
    render: impl Fn(&mut Page) -> Output,
) -> Output {
    let mut output = render(&mut page);
    if page.max_truncated_length > 0 {
        output.set_more(page.format_more(output_mode));
    }
    output
}

fn check_untruncated_length<Output>(offset: u64, render: impl Fn(&mut Page) -> Output) -> Result<(), ToolError> {
    let mut empty_page = Page::new(offset, 0);
    render(&mut empty_page);
    let (length, limit) = (empty_page.max_truncated_length, limits::MAX_UNTRUNCATED_LIST_LENGTH);
    if length.saturating_sub(offset) <= limit as u64 {
        return Ok(());
    }
    let description =
        format!("A list in this result has {length} entries, and the limit without truncation is {limit}.");
    Err(ToolError::LimitExceeded { description, remedies: vec!["limit"] })
}

impl Page {
    fn new(offset: u64, limit: usize) -> Self {
        Self { offset, limit, max_truncated_length: 0 }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// This page of `items`.
    pub fn select<Item, Entry>(&mut self, items: &[Item], mut convert: impl FnMut(&Item) -> Entry) -> Vec<Entry> {
        self.select_nested(items, |_, item| convert(item))
    }

    /// This page of `items`, for entries that have lists of their own.
    pub fn select_nested<Item, Entry>(
        &mut self,
        items: &[Item],
        mut convert: impl FnMut(&mut Self, &Item) -> Entry,
    ) -> Vec<Entry> {
        self.record_length(items.len() as u64, self.offset);
        let selected = items.iter().skip(self.offset as usize).take(self.limit);
        selected.map(|item| convert(self, item)).collect()
    }

    /// This page of a list of `length` entries that is too long to store. `entries` starts at [`Page::offset`].
    pub fn select_from_offset<Entry>(&mut self, length: u64, entries: impl Iterator<Item = Entry>) -> Vec<Entry> {
        self.record_length(length, self.offset);
        entries.take(self.limit).collect()
    }

    /// The start of a list inside an entry. `offset` does not apply, because it has already selected the entry.
    pub fn select_inner<Item, Entry>(&mut self, items: &[Item], convert: impl FnMut(&Item) -> Entry) -> Vec<Entry> {
        self.record_length(items.len() as u64, 0);
        items.iter().take(self.limit).map(convert).collect()
    }

    fn record_length(&mut self, length: u64, start: u64) {
        if length.saturating_sub(start) > self.limit as u64 {
            self.max_truncated_length = self.max_truncated_length.max(length);
        }
    }

    fn format_more(&self, output_mode: OutputMode) -> String {
        let larger_limit = self.max_truncated_length.min(limits::MAX_LIST_LENGTH as u64);
        let mut arguments = output_mode.format_argument("limit", larger_limit);
        if self.limit > 0 {
            arguments =
                format!("{} or {arguments}", output_mode.format_argument("offset", self.offset + self.limit as u64));
        }
        format!("Lists are cut at {} entries; counts are exact. For more, repeat with {arguments}.", self.limit)
    }
}
