// Compares the lines that `assurance` counts in a real client's log with the lines that the model double received.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { CLIENTS } from "./clients.ts";
import type { Step } from "./model-double.ts";
import { Session, type RunResult } from "./session.ts";

const FILE_NAME = "values.rs";
/** Enough lines to exceed every client's limits on a file read and on shell output. */
const LONG_LINE_COUNT = 4000;
const LINE_PATTERN = String.raw`\+?let \w+ = \w+\(\d+\);`;
/** Codex's marker, or Gemini CLI's. */
const MARKER_PATTERN = String.raw`…\d+ tokens truncated…|\n\n\.{3} \[[\d,]+ characters omitted\] \.{3}\n\n`;
/** All or part of a line break, which is escaped in JSON output. */
const BREAK_PATTERN = String.raw`\n?\\?n?`;
/** A truncation marker, with any whole line that touches it. */
const LINES_AROUND_TRUNCATION = new RegExp(
  `(${LINE_PATTERN})?${BREAK_PATTERN}(${MARKER_PATTERN})${BREAK_PATTERN}(${LINE_PATTERN})?`,
  "g",
);

/** Every line is unique and ends in `;`, so it occurs in a tool result only if all of it was sent. */
function makeLines(first: number, last: number): string[] {
  return Array.from(
    { length: last - first + 1 },
    (_, index) => `let value_${first + index} = compute(${first + index});`,
  );
}

function writeLines(session: Session, lines: string[]): string {
  return session.writeProjectFile(FILE_NAME, lines.join("\n") + "\n");
}

/** Commits `oldLines`, writes `newLines`, and saves the diff as `change.diff`. */
async function writeChange(session: Session, oldLines: string[], newLines: string[]): Promise<void> {
  writeLines(session, oldLines);
  await session.runProgram("git", ["init", "--quiet"]);
  await session.runProgram("git", ["add", FILE_NAME]);
  await session.runProgram("git", [
    "-c",
    "user.name=ci",
    "-c",
    "user.email=ci@localhost",
    "commit",
    "--message",
    "base",
  ]);
  writeLines(session, newLines);
  session.writeProjectFile("change.diff", await session.runProgram("git", ["diff"]));
}

async function checkReading(session: Session, run: RunResult, expectedFlags: string[]): Promise<Record<string, any>> {
  const flags = [...expectedFlags, "--log", run.logPath, "--list-files", "--json", "--exit-zero"];
  return JSON.parse(await session.runProgram("assurance", ["reading", ...flags]));
}

/** Asserts that the lines counted as read are exactly those of `requiredLines` that the model received. Returns their count. */
async function compareWithModel(
  session: Session,
  run: RunResult,
  expectedFlags: string[],
  fileLines: string[],
  requiredLines = fileLines,
): Promise<number> {
  const result = await checkReading(session, run, expectedFlags);
  const receivedText = run.toolResults.join("\n");
  const unreadRanges: { from: number; to: number }[] = result.files[0].unread;
  const unreadLines = new Set(unreadRanges.flatMap(({ from, to }) => fileLines.slice(from - 1, to)));
  const receivedLines = requiredLines.filter((line) => receivedText.includes(line));
  // A truncation can fall exactly on a line's start or end. The log cannot show whether such a line is whole.
  const boundaryText = receivedText
    .matchAll(LINES_AROUND_TRUNCATION)
    .map(([text]) => text)
    .toArray()
    .join("\n");
  const provenLines = receivedLines.filter((line) => !(boundaryText.includes(line) && unreadLines.has(line)));
  assert.equal(result.undetermined, undefined);
  assert.equal(result.lines_read, provenLines.length, result.summary);
  assert.deepEqual(
    requiredLines.filter((line) => !unreadLines.has(line)),
    provenLines,
  );
  assert.equal(result.records_not_understood, 0);
  return provenLines.length;
}

function assertTruncated(receivedCount: number, lineCount: number): void {
  assert.ok(
    receivedCount > 0 && receivedCount < lineCount,
    `expected truncated output, but ${receivedCount} of ${lineCount} lines arrived`,
  );
}

/** Each block of the hook adds one turn, and so one request, after the request that ends the scripted turn. */
function countBlocks(run: RunResult, toolCalls: Step[]): number {
  return run.requests.length - toolCalls.length - 1;
}

for (const client of CLIENTS) {
  describe(client.name, () => {
    const expectFile = ["--expected-glob", FILE_NAME];
    const expectDiff = ["--expected-diff", "change.diff"];

    test("counts a whole file, and the hook does not block", async () => {
      const session = new Session(client, "whole");
      const lines = makeLines(1, 120);
      const script = [client.makeReadCall(writeLines(session, lines))];
      const run = await session.runPrompt({ script, stopHook: `assurance reading --hook ${expectFile.join(" ")}` });
      assert.equal(await compareWithModel(session, run, expectFile, lines), 120);
      assert.equal(countBlocks(run, script), 0);
    });

    test("counts two pages, and the hook blocks once", async () => {
      const session = new Session(client, "paged");
      const lines = makeLines(1, 300);
      const path = writeLines(session, lines);
      const script = [client.makeReadCall(path, [1, 100]), client.makeReadCall(path, [201, 300])];
      const run = await session.runPrompt({ script, stopHook: `assurance reading --hook ${expectFile.join(" ")}` });
      assert.equal(await compareWithModel(session, run, expectFile, lines), 200);
      assert.equal(countBlocks(run, script), 1);
      assert.match(JSON.stringify(run.requests.at(-1)), /values\.rs:101-200/);
    });

    test("counts a truncated file read", async () => {
      const session = new Session(client, "truncated-read");
      const lines = makeLines(1, LONG_LINE_COUNT);
      const run = await session.runPrompt({ script: [client.makeReadCall(writeLines(session, lines))] });
      assertTruncated(await compareWithModel(session, run, expectFile, lines), lines.length);
    });

    test("counts truncated shell output, and the session hook blocks once", async () => {
      const session = new Session(client, "truncated-shell");
      const lines = makeLines(1, LONG_LINE_COUNT);
      writeLines(session, lines);
      const script = [client.makeShellCall(`cat ${FILE_NAME}`)];
      const run = await session.runPrompt({ script, stopHook: "assurance session --hook" });
      assertTruncated(await compareWithModel(session, run, expectFile, lines), lines.length);
      assert.equal(countBlocks(run, script), 1);
    });

    test("counts lines that the agent wrote or moved", async () => {
      const session = new Session(client, "edit");
      const lines = makeLines(1, 300);
      const path = writeLines(session, lines);
      const script = [client.makeReadCall(path, [1, 100]), client.makeEditCall(path, lines[9], makeLines(1001, 1005))];
      const result = await checkReading(session, await session.runPrompt({ script }), expectFile);
      assert.deepEqual([result.lines_read, result.lines_written, result.lines_required], [104, 5, 304], result.summary);
    });

    test("counts a sub-agent's lines only on request", async () => {
      const session = new Session(client, "subagent");
      const subagentScript = [client.makeReadCall(writeLines(session, makeLines(1, 120)))];
      const run = await session.runPrompt({ script: client.makeSubagentCalls("Read the file."), subagentScript });
      assert.equal((await checkReading(session, run, expectFile)).lines_read, 0);
      const result = await checkReading(session, run, [...expectFile, "--count-subagents"]);
      assert.deepEqual([result.lines_read, result.lines_delegated], [120, 120], result.summary);
    });

    test("counts a whole diff", async () => {
      const session = new Session(client, "diff");
      const addedLines = makeLines(1001, 1030);
      const lines = makeLines(1, 200).toSpliced(100, 0, ...addedLines);
      await writeChange(session, makeLines(1, 200), lines);
      const run = await session.runPrompt({ script: [client.makeShellCall("git --no-pager diff")] });
      assert.equal(await compareWithModel(session, run, expectDiff, lines, addedLines), 30);
    });

    test("counts a truncated diff, and the hook blocks once", async () => {
      const session = new Session(client, "truncated-diff");
      const addedLines = makeLines(1001, 1000 + LONG_LINE_COUNT);
      const lines = makeLines(1, 200).toSpliced(100, 0, ...addedLines);
      await writeChange(session, makeLines(1, 200), lines);
      const script = [client.makeShellCall("git --no-pager diff")];
      const run = await session.runPrompt({ script, stopHook: `assurance reading --hook ${expectDiff.join(" ")}` });
      assertTruncated(await compareWithModel(session, run, expectDiff, lines, addedLines), addedLines.length);
      assert.equal(countBlocks(run, script), 1);
    });
  });
}
