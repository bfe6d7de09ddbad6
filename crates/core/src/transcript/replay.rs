//! Reads a log in batches: parses the records in parallel, applies them in order, and analyzes the outputs in parallel.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::conversation::{Conversation, OutputState, PendingOutput};
use super::coverage::UndeterminedReason;
use super::event::{Agent, Event, SessionIdentity, ToolOutput};
use super::parsers::{ParsedRecord, RecordParser};
use super::tool_call::ToolCall;
use crate::task::{Cancelled, TaskState};
use crate::text::strip_byte_order_mark;

/// Records of a JSON array that are parsed at once.
const ARRAY_BATCH_LENGTH: usize = 1_024;

/// Reduces each output to what a check needs, so that the log's text is not kept.
pub trait OutputAnalyzer: Sync {
    type Analysis: Send;

    /// # Errors
    /// Fails if the task is cancelled.
    fn analyze_output(&self, call: &ToolCall, output: &ToolOutput) -> Result<Self::Analysis, Cancelled>;
}

pub struct TranscriptReplay<'a, Analyzer: OutputAnalyzer> {
    analyzer: &'a Analyzer,
    home_directory: Option<&'a str>,
    task: &'a TaskState,
    /// The main agent comes first.
    agents: Vec<AgentReplay<Analyzer::Analysis>>,
    agent_indices: HashMap<Agent, usize>,
    counts: RecordCounts,
}

struct AgentReplay<Analysis> {
    agent: Agent,
    conversation: Conversation,
    analyses: Vec<Analysis>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RecordCounts {
    pub known: u64,
    pub metadata: u64,
    pub unknown: u64,
    /// Unknown records that may remove text from the context.
    pub unknown_removal: u64,
    pub without_output: u64,
}

/// The outputs of a log, in order for each agent.
pub struct Transcript<Analysis> {
    pub(super) outputs: Vec<AnalyzedOutput<Analysis>>,
    /// The user's text in each turn of the log's own agent.
    pub(super) prompts: Vec<String>,
    pub(super) counts: RecordCounts,
}

pub(super) struct AnalyzedOutput<Analysis> {
    pub analysis: Analysis,
    pub state: OutputState,
    /// Whether a sub-agent received it.
    pub is_delegated: bool,
}

/// What the first records of a log say about its session.
#[derive(Debug, Default)]
pub struct LogHeader {
    pub session: SessionIdentity,
    pub working_directory: Option<String>,
}

/// A request body, which holds a message array.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MessageList<'a> {
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
    /// A client's own session file has one. Its parser reads it as one record.
    session_id: Option<&'a RawValue>,
}

/// Whether a log that starts with `head` is one JSON document, as opposed to JSON Lines.
pub fn is_json_document(head: &[u8]) -> bool {
    let head = strip_byte_order_mark(head).trim_ascii_start();
    let is_indented_object = head.starts_with(b"{\n") || head.starts_with(b"{\r\n");
    head.starts_with(b"[")
        || is_indented_object
        || head.starts_with(b"{\"messages\"")
        || head.starts_with(b"{\"model\"")
}

impl<'a, Analyzer: OutputAnalyzer> TranscriptReplay<'a, Analyzer> {
    /// `home_directory` is what `~` means in the log's commands.
    pub fn new(analyzer: &'a Analyzer, home_directory: Option<&'a str>, task: &'a TaskState) -> Self {
        let (agents, agent_indices) = (Vec::new(), HashMap::default());
        let mut replay =
            Self { analyzer, home_directory, task, agents, agent_indices, counts: RecordCounts::default() };
        replay.get_agent_index(&Agent::Main);
        replay
    }

    /// Takes the next whole lines of a JSON Lines log. The last batch may end in a record that the client is still
    /// writing, which is ignored.
    ///
    /// # Errors
    /// Fails if the task is cancelled.
    pub fn feed_lines(&mut self, batch: &[u8]) -> Result<(), Cancelled> {
        let mut records = split_records(batch);
        if records
            .last()
            .is_some_and(|last| !last.ends_with(b"\n") && serde_json::from_slice::<&RawValue>(last).is_err())
        {
            records.pop();
        }
        self.feed_records(&records)
    }

    /// Takes a whole log for which [`is_json_document`] is true.
    ///
    /// # Errors
    /// Fails if the task is cancelled.
    pub fn feed_document(&mut self, document: &[u8]) -> Result<(), Cancelled> {
        let document = strip_byte_order_mark(document);
        let elements = serde_json::from_slice::<Vec<&RawValue>>(document).ok().or_else(|| {
            let list: MessageList = serde_json::from_slice(document).ok()?;
            list.session_id.is_none().then_some(list.messages)
        });
        let Some(elements) = elements else { return self.feed_records(&[document]) };
        let records: Vec<&[u8]> = elements.iter().map(|element| element.get().as_bytes()).collect();
        records.chunks(ARRAY_BATCH_LENGTH).try_for_each(|batch| self.feed_records(batch))
    }

    pub fn finish(mut self) -> Transcript<Analyzer::Analysis> {
        // A log with no main agent is a sub-agent's own.
        let has_main_agent = self.agents[0].conversation.has_activity();
        let is_named_subagent = |replay: &AgentReplay<_>| matches!(replay.agent, Agent::Subagent { id: Some(_) });
        let own_index = self.agents.iter().position(is_named_subagent).filter(|_| !has_main_agent).unwrap_or(0);
        let prompts = self.agents[own_index].conversation.take_prompts();
        let mut outputs = Vec::new();
        for (index, replay) in self.agents.into_iter().enumerate() {
            let is_delegated = index != own_index;
            let states = replay.conversation.list_output_states();
            let analyses = replay.analyses.into_iter().zip(states);
            outputs.extend(analyses.map(|(analysis, state)| AnalyzedOutput { analysis, state, is_delegated }));
        }
        Transcript { outputs, prompts, counts: self.counts }
    }

    fn feed_records(&mut self, records: &[&[u8]]) -> Result<(), Cancelled> {
        let parsed: Vec<ParsedRecord> =
            records.par_iter().map_init(RecordParser::default, |parser, record| parser.parse(record)).collect();
        let mut pending = Vec::new();
        for record in parsed {
            self.task.check_cancelled()?;
            self.apply_record(record, &mut pending);
        }
        let analyzer = self.analyzer;
        let analyze =
            |(agent_index, PendingOutput { call, output })| Ok((agent_index, analyzer.analyze_output(&call, &output)?));
        let analyses: Vec<(usize, _)> = pending.into_par_iter().map(analyze).collect::<Result<_, _>>()?;
        for (agent_index, analysis) in analyses {
            self.agents[agent_index].analyses.push(analysis);
        }
        Ok(())
    }

    fn apply_record(&mut self, record: ParsedRecord, pending: &mut Vec<(usize, PendingOutput)>) {
        match record {
            ParsedRecord::Known(record) => {
                self.counts.known += 1;
                self.counts.without_output += u64::from(matches!(record.events[..], [Event::OutputNotLogged]));
                let agent_index = self.get_agent_index(&record.agent);
                let outputs = self.agents[agent_index].conversation.apply_record(*record, self.home_directory);
                pending.extend(outputs.into_iter().map(|output| (agent_index, output)));
            }
            ParsedRecord::Metadata => self.counts.metadata += 1,
            ParsedRecord::Unknown { may_remove_context: false } => self.counts.unknown += 1,
            ParsedRecord::Unknown { may_remove_context: true } => {
                self.counts.unknown += 1;
                self.counts.unknown_removal += 1;
                self.agents.iter_mut().for_each(|replay| replay.conversation.mark_outputs_uncertain());
            }
        }
    }

    fn get_agent_index(&mut self, agent: &Agent) -> usize {
        *self.agent_indices.entry(agent.clone()).or_insert_with(|| {
            self.agents.push(AgentReplay {
                agent: agent.clone(),
                conversation: Conversation::default(),
                analyses: Vec::new(),
            });
            self.agents.len() - 1
        })
    }
}

impl<Analysis> Transcript<Analysis> {
    /// Adds the outputs of a sub-agent's log, as delegated.
    pub fn add_subagent(&mut self, subagent: Self) {
        self.outputs.extend(subagent.outputs.into_iter().map(|output| AnalyzedOutput { is_delegated: true, ..output }));
        self.counts.unknown += subagent.counts.unknown;
        self.counts.unknown_removal += subagent.counts.unknown_removal;
    }

    /// Removes the outputs of the sub-agents that the log holds among its own records.
    pub fn remove_subagents(&mut self) {
        self.outputs.retain(|output| !output.is_delegated);
    }

    /// Why the log is no evidence at all, if it is none.
    pub fn find_missing_evidence(&self) -> Option<UndeterminedReason> {
        if self.counts.known == 0 {
            return Some(UndeterminedReason::NoRecordUnderstood);
        }
        (self.counts.without_output > 0 && self.outputs.is_empty()).then_some(UndeterminedReason::NoToolOutput)
    }
}

impl LogHeader {
    /// Parses the records at the start of a JSON Lines log, up to the first that states a working directory.
    pub fn from_head(head: &[u8]) -> Self {
        let mut header = Self::default();
        let mut parser = RecordParser::default();
        for record in split_records(head) {
            let ParsedRecord::Known(record) = parser.parse(record) else { continue };
            if record.session != SessionIdentity::default() {
                header.session = record.session;
            }
            if record.working_directory.is_some() {
                header.working_directory = record.working_directory;
                break;
            }
        }
        header
    }
}

/// The lines of `batch` that are not blank, each with its newline.
fn split_records(batch: &[u8]) -> Vec<&[u8]> {
    let mut records = Vec::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', batch).map(|offset| offset + 1).chain([batch.len()]) {
        let record = strip_byte_order_mark(&batch[start..end]);
        if !record.trim_ascii().is_empty() {
            records.push(record);
        }
        start = end;
    }
    records
}
