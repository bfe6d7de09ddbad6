// The GitHub Action's script, with the environment that action.yml gives it. Run by .ci/distribution.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

type Inputs = Record<string, string>;

const projectDirectory = process.env.PROJECT_DIRECTORY!;
const actionSource = readFileSync(join(projectDirectory, "action.yml"), "utf8");
const workspace = mkdtempDisposableSync(join(tmpdir(), "workspace-"));
const baseEnvironment = { PATH: process.env.PATH, HOME: workspace.path, GIT_CONFIG_NOSYSTEM: "1" };
after(() => workspace.remove());
cpSync(join(projectDirectory, "corpus/reports"), join(workspace.path, "reports"), { recursive: true });

function writeWorkspaceFile(name: string, text: string): void {
  writeFileSync(join(workspace.path, name), text);
}

function runGit(...gitArguments: string[]): void {
  const identity = ["-c", "user.name=ci", "-c", "user.email=ci@localhost"];
  execFileSync("git", [...identity, ...gitArguments], { cwd: workspace.path, env: baseEnvironment, stdio: "pipe" });
}

/** Asserts the exit code and the job summary, and returns the job's log. */
function assertResult(givenInputs: Inputs, expectedExitCode: number, expectedSummary: RegExp): string {
  const inputs: Inputs = { executable: join(process.env.ASSURANCE_BIN!, "assurance"), ...givenInputs };
  const variables = actionSource.matchAll(/(INPUT_\w+): \$\{\{ inputs\.([\w-]+)/g);
  const environment = Object.fromEntries(variables.map(([, variable, name]) => [variable, inputs[name] ?? ""]));
  const summaryPath = join(workspace.path, "summary.md");
  writeFileSync(summaryPath, "");
  const result = spawnSync(join(projectDirectory, "packaging/action/run"), {
    cwd: workspace.path,
    env: { ...baseEnvironment, ...environment, GITHUB_STEP_SUMMARY: summaryPath },
    encoding: "utf8",
  });
  const summary = readFileSync(summaryPath, "utf8");
  assert.equal(result.status, expectedExitCode, summary + result.stderr);
  assert.match(summary, expectedSummary);
  return result.stdout;
}

/** Writes a log, as Anthropic messages, in which the model was shown `shownText` from the file `name`. */
function writeLog(name: string, shownText: string): void {
  const call = { type: "tool_use", id: "call-1", name: "Bash", input: { command: `cat ${name}` } };
  const result = { type: "tool_result", tool_use_id: "call-1", content: shownText };
  const messages = [
    { role: "assistant", content: [call] },
    { role: "user", content: [result] },
    { role: "assistant", content: [{ type: "text", text: "Reviewed." }] },
  ];
  writeWorkspaceFile("log.json", JSON.stringify(messages));
}

test("a folder check passes only without gaps", () => {
  const inputs = { check: "folder", folder: "reports" };
  assertResult({ ...inputs, "period-range": "2024" }, 0, /passed.*12 of 12 months/s);
  assertResult({ ...inputs, "period-range": "2025" }, 1, /failed.*10 of 12 months/s);
  assertResult({ ...inputs, "period-range": "2025", arguments: "--skip=2025-03\r\n\n  --skip=2025-07\n" }, 0, /passed/);
});

test("a table check passes only without gaps in any group", () => {
  writeWorkspaceFile("sales.csv", "day,store\n2025-01-01,a\n2025-01-02,a\n2025-01-03,a\n2025-01-01,b\n2025-01-03,b\n");
  const inputs = { check: "table", source: "sales.csv", column: "day", arguments: "--cadence=daily" };
  assertResult(inputs, 0, /passed.*3 of 3 days/s);
  assertResult({ ...inputs, "group-by": "store" }, 1, /failed/);
});

test("a review check passes only if every added line was shown", () => {
  const lines = Array.from({ length: 20 }, (_, index) => `export const value${index} = compute(${index});\n`);
  runGit("init", "--initial-branch=main");
  runGit("commit", "--allow-empty", "--message=base");
  runGit("switch", "--create", "feature");
  writeWorkspaceFile("new.ts", lines.join(""));
  // Marking the file as binary must not exclude it.
  writeWorkspaceFile(".gitattributes", "new.ts -diff\n");
  runGit("add", "new.ts");
  runGit("commit", "--message=change");

  const inputs = { check: "review", log: "log.json", base: "main" };
  writeLog("new.ts", lines.join(""));
  assertResult(inputs, 0, /passed/);
  assertResult({ ...inputs, base: "HEAD" }, 1, /failed/);
  assertResult({ ...inputs, base: "no-such-branch" }, 2, /could not run.*fetch-depth/s);
  assertResult({ ...inputs, base: "--all" }, 2, /could not run/);
  writeLog("new.ts", lines.slice(0, 10).join(""));
  assertResult(inputs, 1, /failed.*new\.ts/s);
});

test("invalid inputs and a program that runs no check fail the job", () => {
  const passingInputs = { check: "folder", folder: "reports", "period-range": "2024" };
  const changes: Inputs[] = [
    { check: "" },
    { check: "review" },
    { folder: "absent" },
    { folder: "--help" },
    { column: "day" },
    { base: "main" },
    { arguments: "--exit-zero" },
    { arguments: "--help" },
    { arguments: "-h" },
    { executable: "absent" },
    { executable: "true" },
  ];
  for (const change of changes) {
    assertResult({ ...passingInputs, ...change }, 2, /could not run/);
  }
});

test("inputs are never shell code, Markdown or workflow commands", () => {
  const text = "$(touch marker) `touch marker`\"; touch marker #\r<b>\n<b>\n::warning::text";
  for (const name of ["check", "folder", "period-range", "arguments"]) {
    const log = assertResult({ check: "folder", folder: "reports", [name]: text }, 2, /^## .*\n(?:(?: {4}.*)?\n)*$/);
    assert.match(log, /^::stop-commands::(\w{32})\n.*\n::\1::\n$/s);
  }
  assert.ok(!existsSync(join(workspace.path, "marker")));
  assert.doesNotMatch(actionSource.replaceAll(/^ +INPUT_\w+: .*$/gm, ""), /\$\{\{ *inputs\./);
});
