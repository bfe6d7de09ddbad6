// A scripted model on a loopback port. It records every request, so it knows exactly what a model would be shown.

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** One model response: a tool call, or the text that ends a turn. A string `input` is a Codex free-form call. */
export type Step = { tool: string; input: object | string; namespace?: string } | { text: string };

/** A request body. Its shape depends on the vendor's API. */
export type ModelRequest = Record<string, any>;

/** The part of a vendor's HTTP API that its client needs. */
export interface ModelApi {
  /** Whether this is a request of the main conversation, as opposed to a title, a token count or a classifier. */
  isConversationRequest(path: string, request: ModelRequest): boolean;
  /** The server-sent events that deliver `step`. `id` is unique within the session. */
  formatEvents(step: Step, id: string): Record<string, unknown>[];
  /** The body of the response to a request that is not streamed, or undefined if it is streamed. */
  formatPlainResponse(path: string, request: ModelRequest): object | undefined;
  /** The text of each tool result in the conversation. */
  getToolResults(request: ModelRequest): string[];
}

export interface Script {
  /** The user's prompt. With `subagentSteps`, a request that lacks it is a sub-agent's. */
  prompt: string;
  steps: readonly Step[];
  subagentSteps?: readonly Step[];
}

const FINAL_STEP: Step = { text: "Done." };

export class ModelDouble implements AsyncDisposable {
  /** The requests of the main conversation, in order. */
  readonly requests: ModelRequest[] = [];
  readonly #api: ModelApi;
  readonly #script: Script;
  readonly #server: Server;
  #responseCount = 0;
  #subagentRequestCount = 0;

  /** Serves the steps of `script` in order, and then ends every further turn at once. */
  static async start(api: ModelApi, script: Script): Promise<ModelDouble> {
    const double = new ModelDouble(api, script);
    await once(double.#server.listen(0, "127.0.0.1"), "listening");
    return double;
  }

  private constructor(api: ModelApi, script: Script) {
    this.#api = api;
    this.#script = script;
    this.#server = createServer((request, response) => {
      this.#handleRequest(request, response).catch((error) => response.writeHead(400).end(String(error)));
    });
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.closeAllConnections();
    await this.#server[Symbol.asyncDispose]();
  }

  async #handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== "POST") {
      response.writeHead(404).end();
      return;
    }
    const path = request.url ?? "";
    const body = (await json(request)) as ModelRequest;
    const plainResponse = this.#api.formatPlainResponse(path, body);
    if (plainResponse) {
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(plainResponse));
      return;
    }
    const step = this.#api.isConversationRequest(path, body) ? this.#takeNextStep(body) : FINAL_STEP;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of this.#api.formatEvents(step, `step${++this.#responseCount}`)) {
      const eventName = event.type ? `event: ${event.type}\n` : "";
      response.write(`${eventName}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  #takeNextStep(request: ModelRequest): Step {
    const { prompt, steps, subagentSteps } = this.#script;
    if (subagentSteps && !JSON.stringify(request).includes(prompt)) {
      return subagentSteps[this.#subagentRequestCount++] ?? FINAL_STEP;
    }
    this.requests.push(request);
    return steps[this.requests.length - 1] ?? FINAL_STEP;
  }
}
