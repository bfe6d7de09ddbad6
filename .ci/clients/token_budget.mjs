// Fails if the local server's tools/list takes too much of a context window.
// Argument: the local server.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const MAX_TOKEN_COUNT = 5_000;

const client = new Client({ name: "ci", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2] }));
const { tools } = await client.listTools();
await client.close();

const tokenCount = countTokens(JSON.stringify({ tools }));
console.log(`tools/list: ${tokenCount} tokens in the o200k_base encoding`);
assert.ok(tokenCount < MAX_TOKEN_COUNT, `tools/list must stay under ${MAX_TOKEN_COUNT} tokens`);
