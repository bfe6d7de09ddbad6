// How to configure and start each client, and how to call its built-in tools.

import assert from "node:assert/strict";

import { anthropicMessages, geminiContent, openAiResponses } from "./model-apis.ts";
import type { ModelApi, Step } from "./model-double.ts";

export interface LaunchOptions {
  projectDirectory: string;
  homeDirectory: string;
  modelUrl: string;
  prompt: string;
  /** A shell command to register as the hook that runs at the end of a turn. */
  stopHook?: string;
  /** Added to the client's command line. */
  extraArguments: string[];
}

export interface Client {
  name: string;
  api: ModelApi;
  /** The executable, relative to `node_modules`. */
  executable: string;
  /** Matches the session log, relative to the home directory. */
  logGlob: string;
  /** Configuration files to write, by path relative to the home directory. */
  getConfigFiles(options: LaunchOptions): Record<string, string>;
  getEnvironment(options: LaunchOptions): Record<string, string>;
  getArguments(options: LaunchOptions): string[];
  makeShellCall(command: string): Step;
  /** Reads the file at the absolute `path`, or only the inclusive 1-based `range` of its lines. */
  makeReadCall(path: string, range?: [number, number]): Step;
  /** Replaces the line `oldLine` of the file at the absolute `path` with `newLines`. */
  makeEditCall(path: string, oldLine: string, newLines: string[]): Step;
  /** Starts a sub-agent with an empty context and waits for it. */
  makeSubagentCalls(prompt: string): Step[];
}

const API_KEY = "not-a-real-key";

function makeHooks(eventName: string, command: string | undefined): object {
  return command ? { [eventName]: [{ hooks: [{ type: "command", command }] }] } : {};
}

export const claudeCode: Client = {
  name: "claude-code",
  api: anthropicMessages,
  // The package's own `claude` is a placeholder until its install script runs.
  executable: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  logGlob: ".claude/projects/*/*.jsonl",
  getConfigFiles: ({ stopHook }) => ({
    ".claude/settings.json": JSON.stringify({ hooks: makeHooks("Stop", stopHook) }),
  }),
  getEnvironment: ({ modelUrl }) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  getArguments: ({ prompt, extraArguments }) => [
    "--print",
    prompt,
    ...["--allowedTools", "Read", "Bash", "Write", "Edit"],
    ...extraArguments,
  ],
  makeShellCall: (command) => ({ tool: "Bash", input: { command } }),
  makeReadCall: (path, range) => ({
    tool: "Read",
    input: { file_path: path, ...(range && { offset: range[0], limit: range[1] - range[0] + 1 }) },
  }),
  makeEditCall: (path, oldLine, newLines) => ({
    tool: "Edit",
    input: { file_path: path, old_string: oldLine, new_string: newLines.join("\n") },
  }),
  makeSubagentCalls: (prompt) => [
    {
      tool: "Agent",
      input: { description: "Review", prompt, subagent_type: "general-purpose", run_in_background: false },
    },
  ],
};

export const codex: Client = {
  name: "codex",
  api: openAiResponses,
  executable: ".bin/codex",
  logGlob: ".codex/sessions/**/rollout-*.jsonl",
  getConfigFiles: ({ modelUrl, stopHook }) => ({
    ".codex/hooks.json": JSON.stringify({ hooks: makeHooks("Stop", stopHook) }),
    ".codex/config.toml": `
      model_provider = "double"
      chatgpt_base_url = "${modelUrl}"
      check_for_update_on_startup = false
      web_search = "disabled"
      analytics.enabled = false
      feedback.enabled = false
      features = { plugins = false, apps = false }
      model_providers.double = { name = "double", base_url = "${modelUrl}/v1", wire_api = "responses" }
    `,
  }),
  getEnvironment: () => ({}),
  // The commands and the hook come from the test itself, and Codex has no other way to trust a hook without a prompt.
  getArguments: ({ prompt, extraArguments }) => [
    "exec",
    "--skip-git-repo-check",
    "--dangerously-bypass-hook-trust",
    ...["--sandbox", "workspace-write"],
    ...extraArguments,
    prompt,
  ],
  makeShellCall: (command) => ({ tool: "exec_command", input: { cmd: command, login: false, yield_time_ms: 30_000 } }),
  makeReadCall: (path, range) =>
    codex.makeShellCall(range ? `sed -n '${range.join(",")}p' '${path}'` : `cat '${path}'`),
  makeEditCall(path, oldLine, newLines) {
    const hunk = ["@@", `-${oldLine}`, ...newLines.map((line) => `+${line}`)];
    return {
      tool: "apply_patch",
      input: ["*** Begin Patch", `*** Update File: ${path}`, ...hunk, "*** End Patch"].join("\n"),
    };
  },
  makeSubagentCalls: (prompt) => [
    {
      namespace: "collaboration",
      tool: "spawn_agent",
      input: { task_name: "review", message: prompt, fork_turns: "none" },
    },
    { namespace: "collaboration", tool: "wait_agent", input: { timeout_ms: 60_000 } },
  ],
};

/** Rewrites a direct Codex call as a script that makes the call and prints the expression `output` of its `result`. */
function wrapInScript(step: Step, output: string): Step {
  assert.ok("tool" in step);
  return {
    tool: "exec",
    input: `const result = await tools.${step.tool}(${JSON.stringify(step.input)}); text(${output});`,
  };
}

/** Codex as its current models use it: every tool is called from JavaScript. */
export const codexCodeMode: Client = {
  ...codex,
  name: "codex-code-mode",
  makeShellCall: (command) => wrapInScript(codex.makeShellCall(command), "result.output"),
  makeReadCall: (path, range) => wrapInScript(codex.makeReadCall(path, range), "result"),
  makeEditCall: (path, oldLine, newLines) => wrapInScript(codex.makeEditCall(path, oldLine, newLines), "result"),
};

export const geminiCli: Client = {
  name: "gemini-cli",
  api: geminiContent,
  executable: ".bin/gemini",
  logGlob: ".gemini/tmp/*/chats/session-*.jsonl",
  getConfigFiles: ({ projectDirectory, stopHook }) => ({
    ".gemini/trustedFolders.json": JSON.stringify({ [projectDirectory]: "TRUST_FOLDER" }),
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      tools: { allowed: ["run_shell_command", "write_file", "replace"] },
      hooks: makeHooks("AfterAgent", stopHook),
    }),
  }),
  getEnvironment: ({ modelUrl }) => ({ GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: API_KEY }),
  getArguments: ({ prompt, extraArguments }) => ["--model", "gemini-2.5-pro", "--prompt", prompt, ...extraArguments],
  makeShellCall: (command) => ({ tool: "run_shell_command", input: { command } }),
  makeReadCall: (path, range) => ({
    tool: "read_file",
    input: { file_path: path, ...(range && { start_line: range[0], end_line: range[1] }) },
  }),
  makeEditCall: (path, oldLine, newLines) => ({
    tool: "replace",
    input: { file_path: path, instruction: "Replace the line.", old_string: oldLine, new_string: newLines.join("\n") },
  }),
  makeSubagentCalls: (prompt) => [{ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }],
};

export const CLIENTS = [claudeCode, codex, codexCodeMode, geminiCli];
