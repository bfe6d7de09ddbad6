// Runs one client against the model double, in a project and a home directory of its own.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { globSync, mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import type { Client } from "./clients.ts";
import { ModelDouble, type ModelRequest, type Step } from "./model-double.ts";

/** A run takes a few seconds on an idle machine. */
const PROCESS_TIMEOUT_MS = 120_000;

export interface RunOptions {
  script: Step[];
  subagentScript?: Step[];
  prompt?: string;
  stopHook?: string;
  extraArguments?: string[];
  /** Runs after the configuration files are written and before the client starts, e.g. to install a plugin. */
  prepare?: () => Promise<unknown>;
}

export interface RunResult {
  logPath: string;
  /** Every request of the main conversation. There is one for each scripted step, and one for each further turn. */
  requests: ModelRequest[];
  /** The tool results in the last request. */
  toolResults: string[];
}

function getRequiredVariable(name: string): string {
  const value = process.env[name];
  assert.ok(value, `${name} is not set: start the tests with .ci/agents/run`);
  return value;
}

function assertLoopbackOnly(): void {
  assert.deepEqual(
    Object.keys(networkInterfaces()),
    ["lo"],
    "clients may only run in a loopback-only network namespace",
  );
}

function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export class Session {
  readonly client: Client;
  readonly directory: string;
  readonly projectDirectory: string;
  readonly homeDirectory: string;

  /** `name` must be unique for the client. */
  constructor(client: Client, name: string) {
    assertLoopbackOnly();
    this.client = client;
    this.directory = join(getRequiredVariable("AGENT_SESSIONS"), `${client.name}-${name}`);
    this.projectDirectory = join(this.directory, "project");
    this.homeDirectory = join(this.directory, "home");
    for (const directory of [this.directory, this.projectDirectory, this.homeDirectory]) {
      mkdirSync(directory);
    }
  }

  /** Writes a file of the project and returns its absolute path. */
  writeProjectFile(name: string, text: string): string {
    const path = join(this.projectDirectory, name);
    writeFile(path, text);
    return path;
  }

  /** Runs a program in the project with only PATH, HOME and `environment` set. Rejects unless it exits 0. */
  async runProgram(
    program: string,
    programArguments: string[],
    environment: Record<string, string> = {},
  ): Promise<string> {
    const execution = promisify(execFile)(program, programArguments, {
      cwd: this.projectDirectory,
      env: { PATH: process.env.PATH, HOME: this.homeDirectory, GIT_CONFIG_NOSYSTEM: "1", ...environment },
      timeout: PROCESS_TIMEOUT_MS,
      killSignal: "SIGKILL",
      maxBuffer: Infinity,
    });
    execution.child.stdin?.end();
    return (await execution).stdout;
  }

  /** Runs the client's executable, e.g. for `plugin validate`. */
  runClientCommand(clientArguments: string[], environment: Record<string, string> = {}): Promise<string> {
    const executable = join(getRequiredVariable("AGENT_CLIENTS"), "node_modules", this.client.executable);
    return this.runProgram(executable, clientArguments, environment);
  }

  /** Runs one prompt to its end, with the model's responses taken from `script`. */
  async runPrompt(options: RunOptions): Promise<RunResult> {
    const {
      script,
      subagentScript,
      prompt = "Review the code in this project.",
      stopHook,
      extraArguments = [],
      prepare,
    } = options;
    const { client, projectDirectory, homeDirectory } = this;
    await using double = await ModelDouble.start(client.api, { prompt, steps: script, subagentSteps: subagentScript });
    const launchOptions = { projectDirectory, homeDirectory, modelUrl: double.url, prompt, stopHook, extraArguments };
    for (const [name, text] of Object.entries(client.getConfigFiles(launchOptions))) {
      writeFile(join(homeDirectory, name), text);
    }
    await prepare?.();
    try {
      await this.runClientCommand(client.getArguments(launchOptions), client.getEnvironment(launchOptions));
    } finally {
      writeFile(join(this.directory, "requests.json"), JSON.stringify(double.requests, null, 1));
    }
    // Codex writes a sub-agent's log beside its parent's. The names sort by creation time.
    const logs = globSync(client.logGlob, { cwd: homeDirectory }).toSorted();
    assert.ok(logs.length > 0, `no log matches ${client.logGlob}`);
    const lastRequest = double.requests.at(-1);
    assert.ok(lastRequest, "the client sent no request to the model");
    return {
      logPath: join(homeDirectory, logs[0]),
      requests: double.requests,
      toolResults: client.api.getToolResults(lastRequest),
    };
  }
}
