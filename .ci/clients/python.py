"""Drives both servers with the official Python client.

Arguments: the local server, the corpus, then the command that starts the hosted client.
"""

import asyncio
import sys

import mcp


def connect(mode: str, command: str, *args: str) -> mcp.Client:
    return mcp.Client(mcp.StdioServerParameters(command=command, args=list(args)), mode=mode)


async def main(local: str, corpus: str, *hosted: str) -> None:
    # The handshake, discovery, and no opening at all.
    for mode in ("legacy", "auto", "2026-07-28"):
        async with connect(mode, local, "--root", corpus) as client:
            assert (client.protocol_version == "2026-07-28") == (mode != "legacy"), client.protocol_version
            assert len((await client.list_tools()).tools) == 8
            answer = (await client.call_tool("check_coverage_tool", {"folder": "reports"})).structured_content
            assert answer["complete"] is False and answer["summary"].startswith("22 of 24 months"), answer
            refusal = await client.call_tool("check_coverage_tool", {"folder": ".."})
            assert refusal.is_error and "--root" in refusal.content[0].text, refusal
        async with connect(mode, *hosted) as client:
            assert len((await client.list_tools()).tools) == 5
        print(f"Python, {mode}: {answer['summary']}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
