//! One agent's context: its calls, its turns, and which of its outputs have left it.

use foldhash::HashMap;

use super::event::{Event, Record, ToolOutput};
use super::tool_call::{Environment, OutputSources, ToolCall};
use super::truncation::BANNER_LINE_COUNT;
use crate::interval::{Interval, IntervalSet};
use crate::keys::KeyNormalizer;

/// In an output, each of these precedes the id or the path by which a later call fetches the rest of it.
const HANDLE_PREFIXES: [&str; 9] = [
    "running with session ID ",
    "running with cell ID ",
    "running in background with ID: ",
    "\"session_id\":",
    "shellId: ",
    "output saved to: ",
    "Saved to: ",
    "For full output see: ",
    "Output is being written to: ",
];
/// Bytes at the start of an output in which a handle is searched for.
const MAX_BANNER_BYTES: usize = 2_048;
/// Files that a call inherits from the calls whose output it fetches. The limit keeps the time linear in the log.
const MAX_INHERITED_FILES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputStatus {
    InContext,
    /// In the context, unless a later record of an unknown type removed it.
    Uncertain,
    Compacted,
    /// Rewound, or replaced by a preview. It never counts.
    Discarded,
}

/// An output that awaits analysis.
pub struct PendingOutput {
    pub call: ToolCall,
    pub output: ToolOutput,
}

/// What became of an output by the end of the log.
#[derive(Clone, Copy)]
pub struct OutputState {
    pub status: OutputStatus,
    /// Counts from 1. Outputs before the first prompt have 0.
    pub turn_number: usize,
    /// Whether a record other than the output itself says that the client shortened it.
    pub is_truncated: bool,
}

struct OutputEntry {
    call_id: Option<String>,
    turn_number: usize,
}

/// The number of outputs when a record first appeared, and after its latest version.
#[derive(Clone, Copy)]
struct RecordPosition {
    before: usize,
    after: usize,
}

/// Maps a call id to the number of outputs when a record named it. Ids can repeat, and later outputs are not affected.
type AffectedCalls = HashMap<String, usize>;

#[derive(Default)]
pub struct Conversation {
    working_directory: Option<String>,
    open_calls: HashMap<String, ToolCall>,
    /// By the id of a running command, or by the normalized path of a saved output.
    sources_by_handle: HashMap<String, OutputSources>,
    outputs: Vec<OutputEntry>,
    record_positions: HashMap<String, RecordPosition>,
    /// The user's text in each turn, including turns that were undone.
    prompts: Vec<String>,
    /// The index of the first output of each turn that a rollback can still undo.
    turn_starts: Vec<usize>,
    /// Whether the model has not responded since the latest prompt. Clients may log one prompt as several records.
    is_prompt_open: bool,
    has_activity: bool,
    undone_outputs: Vec<Interval>,
    compacted_output_count: usize,
    uncertain_output_count: usize,
    cleared_calls: AffectedCalls,
    replaced_calls: AffectedCalls,
    truncated_calls: AffectedCalls,
}

impl Conversation {
    /// Returns the outputs in `record`, each with its call.
    pub fn apply_record(&mut self, record: Record, home_directory: Option<&str>) -> Vec<PendingOutput> {
        self.working_directory = record.working_directory.or(self.working_directory.take());
        let before = self.outputs.len();
        let pending = record.events.into_iter().filter_map(|event| self.apply_event(event, home_directory)).collect();
        if let Some(id) = record.id {
            let after = self.outputs.len();
            self.record_positions.entry(id).or_insert(RecordPosition { before, after }).after = after;
        }
        pending
    }

    /// Notes that an unknown record may have removed any output so far.
    pub fn mark_outputs_uncertain(&mut self) {
        self.uncertain_output_count = self.outputs.len();
    }

    /// Whether the agent was prompted or made a call.
    pub fn has_activity(&self) -> bool {
        self.has_activity
    }

    pub fn take_prompts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.prompts)
    }

    /// The state of each output, in the order in which [`Self::apply_record`] returned them.
    pub fn list_output_states(&self) -> Vec<OutputState> {
        let undone_outputs = IntervalSet::from_iter(self.undone_outputs.iter().copied());
        let build_state = |(index, entry): (usize, &OutputEntry)| {
            let is_in = |calls: &AffectedCalls| {
                entry.call_id.as_ref().and_then(|id| calls.get(id)).is_some_and(|&output_count| index < output_count)
            };
            let status = if undone_outputs.contains(index as i64) || is_in(&self.replaced_calls) {
                OutputStatus::Discarded
            } else if index < self.compacted_output_count || is_in(&self.cleared_calls) {
                OutputStatus::Compacted
            } else if index < self.uncertain_output_count {
                OutputStatus::Uncertain
            } else {
                OutputStatus::InContext
            };
            OutputState { status, turn_number: entry.turn_number, is_truncated: is_in(&self.truncated_calls) }
        };
        self.outputs.iter().enumerate().map(build_state).collect()
    }

    fn apply_event(&mut self, event: Event, home_directory: Option<&str>) -> Option<PendingOutput> {
        let environment =
            Environment { working_directory: self.working_directory.as_deref().unwrap_or("."), home_directory };
        let output_count = self.outputs.len();
        match event {
            Event::Call { id, tool, input } => self.open_call(id, ToolCall::from_input(&tool, &input, environment)),
            Event::Output { call_id, output } => {
                let call = self.open_calls.remove(&call_id)?;
                for handle in list_handles(&output.text) {
                    self.store_sources(handle, &call.output);
                }
                return Some(self.add_output(Some(call_id), call, output));
            }
            Event::Attachment { path, text } => {
                let call = ToolCall::from_attachment(&path, environment);
                return Some(self.add_output(None, call, ToolOutput { text, is_error: false }));
            }
            Event::Prompt { text, parent_id } => self.add_prompt(&text, parent_id),
            Event::Response => self.is_prompt_open = false,
            Event::Truncated { call_id } => drop(self.truncated_calls.insert(call_id, output_count)),
            Event::Compacted => self.compacted_output_count = output_count,
            Event::Cleared { call_ids } => self.cleared_calls.extend(call_ids.into_iter().map(|id| (id, output_count))),
            Event::Replaced { call_ids } => {
                self.replaced_calls.extend(call_ids.into_iter().map(|id| (id, output_count)))
            }
            Event::RolledBack { turn_count } => self.roll_back(turn_count),
            Event::RewoundBefore { record_id } => {
                self.undo_outputs_from(self.record_positions.get(&record_id).map_or(0, |position| position.before));
            }
            Event::OutputNotLogged => {}
        }
        None
    }

    fn open_call(&mut self, id: String, mut call: ToolCall) {
        (self.has_activity, self.is_prompt_open) = (true, false);
        for (path, sources) in std::mem::take(&mut call.redirections) {
            self.store_sources(&path, &sources);
        }
        if !self.sources_by_handle.is_empty() {
            let inherited_sources = self.resolve_handles(&mut call);
            call.output.merge(&inherited_sources);
        }
        self.open_calls.insert(id, call);
    }

    fn store_sources(&mut self, handle: &str, sources: &OutputSources) {
        if sources.files.len() <= MAX_INHERITED_FILES {
            self.sources_by_handle.insert(normalize_handle(handle), sources.clone());
        }
    }

    /// The sources of the earlier outputs that `call` fetches.
    fn resolve_handles(&self, call: &mut ToolCall) -> OutputSources {
        let mut inherited = OutputSources::default();
        for id in &call.continued_ids {
            if let Some(sources) = self.sources_by_handle.get(id)
                && inherited.files.len() < MAX_INHERITED_FILES
            {
                inherited.merge(sources);
            }
        }
        for file in &mut call.output.files {
            if let Some(sources) = self.sources_by_handle.get(&normalize_handle(&file.path))
                && (sources.is_diff || sources.is_search || !sources.files.is_empty())
                && inherited.files.len() < MAX_INHERITED_FILES
            {
                inherited.merge(sources);
                inherited.is_saved_output = true;
                file.is_known_file = false;
            }
        }
        inherited
    }

    fn add_output(&mut self, call_id: Option<String>, call: ToolCall, output: ToolOutput) -> PendingOutput {
        self.outputs.push(OutputEntry { call_id, turn_number: self.prompts.len() });
        PendingOutput { call, output }
    }

    fn add_prompt(&mut self, text: &str, parent_id: Option<String>) {
        if let Some(parent) = parent_id.and_then(|id| self.record_positions.get(&id)) {
            self.undo_outputs_from(parent.after);
        }
        match self.prompts.last_mut() {
            Some(prompt) if self.is_prompt_open => prompt.extend(["\n", text]),
            _ => {
                self.prompts.push(text.to_owned());
                self.turn_starts.push(self.outputs.len());
            }
        }
        (self.has_activity, self.is_prompt_open) = (true, true);
    }

    /// A rollback of more turns than the log holds undoes every output.
    fn roll_back(&mut self, turn_count: usize) {
        let kept_turn_count = self.turn_starts.len().checked_sub(turn_count);
        let first_index = kept_turn_count.map_or(Some(0), |count| self.turn_starts.get(count).copied());
        if let Some(first_index) = first_index {
            self.undo_outputs_from(first_index);
        }
        self.turn_starts.truncate(kept_turn_count.unwrap_or(0));
        self.is_prompt_open = false;
    }

    fn undo_outputs_from(&mut self, first_index: usize) {
        self.undone_outputs.push(Interval::new(first_index as i64, self.outputs.len() as i64 - 1));
    }
}

fn list_handles(output: &str) -> impl Iterator<Item = &str> {
    let banner = &output[..output.floor_char_boundary(MAX_BANNER_BYTES)];
    let lines = banner.lines().take(BANNER_LINE_COUNT);
    let remainders =
        lines.flat_map(|line| HANDLE_PREFIXES.iter().filter_map(|prefix| Some(line.split_once(prefix)?.1)));
    remainders.map(|remainder| {
        let handle = remainder.trim().split(". ").next().unwrap_or_default();
        // Only a path can contain a space.
        if handle.contains(['/', '\\']) {
            handle
        } else {
            handle.split([' ', ',', '}', '>']).next().unwrap_or_default()
        }
    })
}

fn normalize_handle(handle: &str) -> String {
    KeyNormalizer::from_base_directories([""; 0]).normalize(handle).into_owned()
}
