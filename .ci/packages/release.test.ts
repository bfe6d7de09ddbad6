// The output of packaging/build_release.py. Run by .ci/distribution.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { globSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const reportsDirectory = join(process.env.PROJECT_DIRECTORY!, "corpus/reports");
const mcpb = join(import.meta.dirname, "node_modules/.bin/mcpb");
/** A limit of the MCP Registry. */
const MAX_DESCRIPTION_LENGTH = 100;

function findReleaseFile(pattern: string): string {
  const paths = globSync(join(process.env.RELEASE_DIRECTORY!, pattern));
  assert.equal(paths.length, 1, pattern);
  return paths[0];
}

test("the bundle is valid, and its server reads the chosen directories and no other", async (context) => {
  using bundle = mkdtempDisposableSync(join(tmpdir(), "bundle-"));
  using otherRoot = mkdtempDisposableSync(join(tmpdir(), "other root-"));
  execFileSync(mcpb, ["unpack", findReleaseFile("*.mcpb"), bundle.path]);
  execFileSync(mcpb, ["validate", join(bundle.path, "manifest.json")]);
  const config = await getMcpConfigForManifest({
    manifest: JSON.parse(readFileSync(join(bundle.path, "manifest.json"), "utf8")),
    extensionPath: bundle.path,
    systemDirs: {},
    userConfig: { directories: [otherRoot.path, reportsDirectory] },
    pathSeparator: "/",
  });
  assert.ok(config);

  const client = new Client({ name: "release-test", version: "1" });
  context.after(() => client.close());
  await client.connect(new StdioClientTransport({ command: config.command, args: config.args }));
  const checkFolder = (folder: string) => client.callTool({ name: "check_coverage_tool", arguments: { folder } });
  assert.match(JSON.stringify(await checkFolder(reportsDirectory)), /22 of 24 months/);
  assert.equal((await checkFolder(bundle.path)).isError, true);
});

test("server.json has the bundle's URL and digest", () => {
  const entry = JSON.parse(readFileSync(findReleaseFile("server.json"), "utf8"));
  const bundle = findReleaseFile("*.mcpb");
  assert.equal(entry.name, "io.github.example/assurance-mcp");
  assert.ok(entry.description.length <= MAX_DESCRIPTION_LENGTH);
  assert.ok(entry.packages[0].identifier.endsWith(`/releases/download/v${entry.version}/${basename(bundle)}`));
  assert.equal(entry.packages[0].fileSha256, hash("sha256", readFileSync(bundle)));
});

test("the archive has the three programs", () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "archive-"));
  execFileSync("tar", ["-xzf", findReleaseFile("*.tar.gz"), "--strip-components=1", "-C", directory.path]);
  for (const program of ["assurance", "assurance-mcp", "assure-mcp"]) {
    assert.ok(execFileSync(join(directory.path, program), ["--version"], { encoding: "utf8" }).startsWith(program));
  }
});
