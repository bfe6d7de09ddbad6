// Installs the plugin and the extension in the real clients, as docs/install.md describes. Run by .ci/distribution.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { claudeCode, codex, geminiCli, type Client } from "./clients.ts";
import type { Step } from "./model-double.ts";
import { Session, type RunResult } from "./session.ts";

const REPOSITORY = join(import.meta.dirname, "../..");
const PLUGIN = join(REPOSITORY, "packaging/plugin");
const EXTENSION = join(REPOSITORY, "packaging/gemini-extension");
const SKILL_NAME = "check-completeness";
/** Enough lines to exceed every client's limit on shell output. */
const LINE_COUNT = 4000;

/** Gemini CLI as it is after the user answers yes to "Do you trust the files in this folder?" for the extension. */
const geminiCliTrustingExtension: Client = {
  ...geminiCli,
  getConfigFiles: (options) => ({
    ...geminiCli.getConfigFiles(options),
    ".gemini/trustedFolders.json": JSON.stringify({
      [options.projectDirectory]: "TRUST_FOLDER",
      [EXTENSION]: "TRUST_FOLDER",
    }),
  }),
};

interface Integration {
  client: Client;
  installCommands: string[][];
  extraArguments: string[];
  hasSkill: boolean;
  /** The granted directory, relative to the home directory, if the client tells the server its session id. */
  currentLogDirectory?: string;
  makeToolCall(name: string, input: object): Step;
}

const INTEGRATIONS: Integration[] = [
  {
    client: claudeCode,
    installCommands: [
      ["plugin", "marketplace", "add", REPOSITORY],
      ["plugin", "install", "assurance@assurance"],
    ],
    extraArguments: ["--allowedTools", "mcp__plugin_assurance_assurance"],
    hasSkill: true,
    currentLogDirectory: ".claude/projects",
    makeToolCall: (name, input) => ({ tool: `mcp__plugin_assurance_assurance__${name}`, input }),
  },
  {
    client: codex,
    installCommands: [
      ["--enable", "plugins", "plugin", "marketplace", "add", REPOSITORY],
      ["--enable", "plugins", "plugin", "add", "assurance@assurance"],
    ],
    extraArguments: ["--enable", "plugins"],
    hasSkill: true,
    currentLogDirectory: ".codex/sessions",
    makeToolCall: (name, input) => ({ namespace: "mcp__assurance", tool: name, input }),
  },
  {
    client: geminiCliTrustingExtension,
    installCommands: [["extensions", "install", EXTENSION, "--consent"]],
    extraArguments: ["--allowed-tools", "run_shell_command", "--allowed-mcp-server-names", "assurance"],
    hasSkill: false,
    makeToolCall: (name, input) => ({ tool: `mcp_assurance_${name}`, input }),
  },
];

function runWithPlugin(session: Session, integration: Integration, script: Step[]): Promise<RunResult> {
  async function installPlugin(): Promise<void> {
    for (const command of integration.installCommands) {
      await session.runClientCommand(command);
    }
  }
  return session.runPrompt({ script, extraArguments: integration.extraArguments, prepare: installPlugin });
}

/** Writes a long file, and returns the steps that print it. */
function makeTruncatedRead(session: Session): Step[] {
  const lines = Array.from({ length: LINE_COUNT }, (_, index) => `let value_${index} = compute(${index});\n`);
  session.writeProjectFile("values.rs", lines.join(""));
  // Claude Code appends to its log asynchronously, and the scripted model has none of a real model's latency.
  return ["cat values.rs", "sleep 2"].map((command) => session.client.makeShellCall(command));
}

test("the clients' validators accept the manifests", async () => {
  const session = new Session(claudeCode, "validate");
  await session.runClientCommand(["plugin", "validate", "--strict", PLUGIN]);
  await session.runClientCommand(["plugin", "validate", "--strict", REPOSITORY]);
  await new Session(geminiCli, "validate").runClientCommand(["extensions", "validate", EXTENSION]);
});

for (const integration of INTEGRATIONS) {
  const { client, currentLogDirectory, makeToolCall } = integration;

  describe(client.name, () => {
    test("the server reads the project, and the hook does not block", async () => {
      const session = new Session(client, "plugin-server");
      for (const month of ["01", "02", "03", "05", "06"]) {
        session.writeProjectFile(`reports/sales_2025-${month}.csv`, `date,amount\n2025-${month}-01,${month}\n`);
      }
      const script = [makeToolCall("check_coverage_tool", { folder: "reports" })];
      const run = await runWithPlugin(session, integration, script);
      assert.match(run.toolResults[0], /5 of 6 months/);
      assert.equal(run.requests.length, script.length + 1);
      assert.equal(JSON.stringify(run.requests[0]).includes(SKILL_NAME), integration.hasSkill);
    });

    test("the hook blocks a truncated read once", async () => {
      const session = new Session(client, "plugin-hook");
      const script = makeTruncatedRead(session);
      const run = await runWithPlugin(session, integration, script);
      assert.equal(run.requests.length, script.length + 2);
    });

    if (currentLogDirectory) {
      test("the server finds the current session's log", async () => {
        const session = new Session(client, "plugin-log");
        // The server opens its grants at start-up, and the client creates this directory in its first session.
        mkdirSync(join(session.homeDirectory, currentLogDirectory), { recursive: true });
        const script = [...makeTruncatedRead(session), makeToolCall("check_session_tool", {})];
        const run = await runWithPlugin(session, integration, script);
        assert.match(run.toolResults[2], /truncated_output/);
      });
    }
  });
}
