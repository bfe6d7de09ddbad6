// Drives both servers with the official TypeScript clients.
// Arguments: the local server, the corpus, then the command that starts the hosted client.
import assert from "node:assert/strict";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const [local, corpus, ...hosted] = process.argv.slice(2);
const openings = [
  ["1.x, handshake", Client1, Transport1, {}],
  ["2.x, handshake", Client2, Transport2, {}],
  ["2.x, discovery", Client2, Transport2, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
];

for (const [name, Client, Transport, options] of openings) {
  const connect = async (command, ...args) => {
    const client = new Client({ name: "ci", version: "1" }, options);
    await client.connect(new Transport({ command, args }));
    return client;
  };

  let client = await connect(local, "--root", corpus);
  assert.equal((await client.listTools()).tools.length, 8);
  const answer = await client.callTool({ name: "check_coverage_tool", arguments: { folder: "reports" } });
  assert.equal(answer.structuredContent.complete, false);
  assert.match(answer.structuredContent.summary, /^22 of 24 months/);
  const refusal = await client.callTool({ name: "check_coverage_tool", arguments: { folder: ".." } });
  assert.equal(refusal.isError, true);
  assert.match(refusal.content[0].text, /--root/);
  await client.close();

  client = await connect(...hosted);
  assert.equal((await client.listTools()).tools.length, 5);
  await client.close();
  console.log(`TypeScript ${name}: ${answer.structuredContent.summary}`);
}
