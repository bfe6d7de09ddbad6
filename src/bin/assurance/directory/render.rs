//! A coverage result as terminal output, piped text and Markdown. `check` and `table` share these layouts.

use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use assurance::tools::directory::report::{Coverage, FaultyPeriod, Gap, MAX_STRIP_WIDTH, SeriesCounts};
use assurance_core::coverage::StripMark;
use assurance_core::text::{CLAUSE_SEPARATOR, escape_controls, format_sample};

use crate::markdown::escape_markdown;

const TERMINAL_WIDTH: usize = 80;
/// A short series repeats each mark up to this many times, so that its strip is as wide as its axis.
const MAX_MARK_WIDTH: usize = 6;
/// The width of "unreadable" and its padding.
const STATE_WIDTH: usize = 12;
/// The summary names this many missing periods, so piped output does not repeat them.
const MAX_SUMMARIZED_PERIODS: u64 = 3;

/// The parts of a result that are printed.
pub struct CoverageView<'a> {
    pub summary: &'a str,
    /// The summary's first clause, such as "22 of 24 months from 2024-01 to 2025-12 in reports".
    pub headline: &'a str,
    /// This page of the series, each with its pattern or group.
    pub series: Vec<(&'a str, &'a SeriesCounts)>,
    pub series_count: usize,
    pub coverage: &'a Coverage,
    /// Further findings, each a state such as "duplicate" and its description.
    pub findings: Vec<(&'static str, String)>,
    /// The summary's sentences: what is undetermined, the derivation and hints.
    pub notes: Vec<&'a str>,
    pub more: Option<&'a str>,
}

/// One gap or faulty period of a series.
struct Fault<'a> {
    state: &'static str,
    periods: String,
    details: Option<&'a FaultyPeriod>,
}

impl CoverageView<'_> {
    pub fn render_text(&self) -> String {
        let lines = if std::io::stdout().is_terminal() { self.list_terminal_lines() } else { self.list_piped_lines() };
        lines.join("\n") + "\n"
    }

    pub fn render_markdown(&self) -> String {
        let mut lines = vec![format!("### {}: {}", self.get_verdict(), escape_markdown(self.headline))];
        if !self.series.is_empty() {
            lines.push("\n| Series | Cadence | First | Last | Read |\n|---|---|---|---|--:|".into());
        }
        let mut fault_rows = Vec::new();
        for (name, counts) in &self.series {
            let read = format!("{} of {}", counts.read, counts.required);
            lines.push(format_table_row(&[name, counts.cadence, &counts.first, &counts.last, &read]));
            for fault in self.list_faults(counts) {
                let (files, why) =
                    fault.details.map_or_else(Default::default, |period| (format_files(period), period.why.as_str()));
                fault_rows.push(format_table_row(&[name, &fault.periods, fault.state, &files, why]));
            }
        }
        if !fault_rows.is_empty() {
            lines.push("\n| Series | Period | State | Files | Reason |\n|---|---|---|---|---|".into());
            lines.extend(fault_rows);
        }
        if !self.findings.is_empty() {
            lines.push(String::new());
            lines.extend(self.findings.iter().map(|(state, text)| format!("- {state}: {}", escape_markdown(text))));
        }
        let notes = self.notes.iter().copied().chain(self.get_more());
        lines.extend(notes.map(|note| format!("\n{}", escape_markdown(note))));
        lines.join("\n") + "\n"
    }

    fn list_terminal_lines(&self) -> Vec<String> {
        let color = if self.coverage.complete { AnsiColor::Green } else { AnsiColor::Red };
        let (style, verdict) = (color.on_default().bold(), self.get_verdict());
        let mut lines = wrap_words(&format!("{verdict}: {}", self.headline), "", "");
        lines[0] = lines[0].replacen(verdict, &format!("{style}{verdict}{style:#}"), 1);
        for (name, counts) in &self.series {
            lines.push(String::new());
            let heading = format!("{name}{CLAUSE_SEPARATOR}{}, {} of {}", counts.cadence, counts.read, counts.required);
            lines.extend(wrap_words(&heading, "", "  "));
            lines.extend(draw_strip(counts));
            for fault in self.list_faults(counts) {
                lines.extend(fault.list_terminal_lines());
            }
        }
        if !self.findings.is_empty() {
            lines.push(String::new());
            lines.extend(self.findings.iter().flat_map(|(state, text)| wrap_finding(state, text)));
        }
        let notes: Vec<_> = self.notes.iter().copied().chain(self.get_more()).collect();
        if !notes.is_empty() {
            lines.push(String::new());
            lines.extend(notes.into_iter().flat_map(|note| wrap_words(note, "", "")));
        }
        lines
    }

    /// Starts with the summary, and never wraps, so that each fault is one line for `grep`.
    fn list_piped_lines(&self) -> Vec<String> {
        let mut lines = vec![self.summary.to_owned()];
        for (name, counts) in &self.series {
            let SeriesCounts { cadence, first, last, read, required, .. } = counts;
            let has_heading = self.series_count > 1 || counts.missing_count > MAX_SUMMARIZED_PERIODS;
            if has_heading {
                lines.push(String::new());
                lines.push(format!("{name}{CLAUSE_SEPARATOR}{cadence}, {first} to {last}: {read} of {required}"));
            }
            for Fault { state, periods, details } in self.list_faults(counts) {
                match details {
                    Some(period) => {
                        lines.push(format!(
                            "  {state:<STATE_WIDTH$}{periods}: {}. {}",
                            format_files(period),
                            period.why
                        ));
                    }
                    None if has_heading => lines.push(format!("  {state:<STATE_WIDTH$}{periods}")),
                    None => {}
                }
            }
        }
        if !self.findings.is_empty() && lines.iter().any(String::is_empty) {
            lines.push(String::new());
        }
        lines.extend(self.findings.iter().map(|(state, text)| format!("  {state:<STATE_WIDTH$}{text}")));
        lines.extend(self.get_more().map(str::to_owned));
        lines.iter().map(|line| escape_controls(line)).collect()
    }

    fn get_verdict(&self) -> &'static str {
        match self.coverage {
            Coverage { complete: true, .. } => "Complete",
            Coverage { read, required, .. } if read < required || !self.findings.is_empty() => "Incomplete",
            _ => "Undetermined",
        }
    }

    fn list_faults(&self, counts: &SeriesCounts) -> Vec<Fault<'_>> {
        let gaps = counts.gaps.iter().map(|gap| Fault { state: "missing", periods: format_gap(gap), details: None });
        let periods =
            self.coverage.list_faulty_periods().filter(|(_, period)| period.series_index == counts.series_index);
        gaps.chain(periods.map(|(kind, period)| Fault {
            state: kind.name(),
            periods: period.key.clone(),
            details: Some(period),
        }))
        .collect()
    }

    /// The list of missing periods is not printed, since the gaps say the same, so its truncation is no reason for `more`.
    fn get_more(&self) -> Option<&str> {
        let is_truncated = self.series.len() < self.series_count
            || self.series.iter().any(|(_, counts)| counts.gaps.len() < counts.gaps_count)
            || self.coverage.list_faulty_periods().count() < self.coverage.faulty_count()
            || !self.findings.is_empty();
        self.more.filter(|_| is_truncated)
    }
}

impl Fault<'_> {
    fn list_terminal_lines(&self) -> Vec<String> {
        let Some(period) = self.details else { return wrap_finding(self.state, &self.periods) };
        let mut lines = wrap_finding(self.state, &format!("{}: {}", self.periods, format_files(period)));
        lines.extend(wrap_finding("", &period.why));
        lines
    }
}

/// Returns the strip, its axis and its legend.
fn draw_strip(counts: &SeriesCounts) -> Vec<String> {
    if counts.strip.is_empty() {
        return Vec::new();
    }
    let mark_width = (MAX_STRIP_WIDTH as usize / counts.strip.len()).clamp(1, MAX_MARK_WIDTH);
    let runs = counts.strip.chunk_by(|a, b| a == b);
    let strip: String = runs.map(|run| paint_mark(run[0], run.len() * mark_width)).collect();
    let [first, last] = [&counts.first, &counts.last].map(|key| escape_controls(key));
    let padding = (counts.strip.len() * mark_width).saturating_sub(first.chars().count() + last.chars().count());
    let axis = match padding {
        _ if first == last => first,
        0 => format!("{first} to {last}"),
        _ => format!("{first}{}{last}", " ".repeat(padding)),
    };
    let marks = StripMark::ALL.into_iter().filter(|mark| counts.strip.contains(mark));
    let legend: Vec<_> =
        marks.filter_map(|mark| Some(format!("{} {}", paint_mark(mark, 1), describe_mark(mark)?))).collect();
    let dimmed = Style::new().dimmed();
    vec![format!("  {strip}"), format!("  {dimmed}{axis}{dimmed:#}"), format!("  {}", legend.join("   "))]
}

fn paint_mark(mark: StripMark, width: usize) -> String {
    let style = match mark {
        StripMark::Read => AnsiColor::Green.on_default(),
        StripMark::Faulty => AnsiColor::Yellow.on_default(),
        StripMark::Missing | StripMark::PartlyMissing => AnsiColor::Red.on_default(),
        StripMark::NotRequired => Style::new(),
    };
    format!("{style}{}{style:#}", mark.symbol().to_string().repeat(width))
}

fn describe_mark(mark: StripMark) -> Option<&'static str> {
    match mark {
        StripMark::Read => Some("read"),
        StripMark::Missing => Some("missing"),
        StripMark::PartlyMissing => Some("partly missing"),
        StripMark::Faulty => Some("present but not read"),
        StripMark::NotRequired => None,
    }
}

fn format_gap(gap: &Gap) -> String {
    if gap.count == 1 { gap.from.clone() } else { format!("{} to {} ({})", gap.from, gap.to, gap.count) }
}

fn format_files(period: &FaultyPeriod) -> String {
    format_sample(&period.files, period.files_count as u64)
}

fn format_table_row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| escape_markdown(cell)).collect();
    format!("| {} |", cells.join(" | "))
}

fn wrap_finding(state: &str, text: &str) -> Vec<String> {
    wrap_words(text, &format!("  {state:<STATE_WIDTH$}"), &" ".repeat(2 + STATE_WIDTH))
}

/// Escapes `text` and breaks it at spaces into lines of at most [`TERMINAL_WIDTH`]. A longer word, such as a path,
/// stays whole so that it can be copied.
fn wrap_words(text: &str, first_prefix: &str, prefix: &str) -> Vec<String> {
    let text = escape_controls(text);
    let mut words = text.split(' ');
    let mut lines = Vec::new();
    let mut line = format!("{first_prefix}{}", words.next().unwrap_or_default());
    for word in words {
        if line.chars().count() + 1 + word.chars().count() > TERMINAL_WIDTH {
            lines.push(std::mem::replace(&mut line, prefix.to_owned()));
        } else {
            line.push(' ');
        }
        line.push_str(word);
    }
    lines.push(line);
    lines
}
