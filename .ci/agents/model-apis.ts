// The wire formats of the three vendors' model APIs.

import type { ModelApi } from "./model-double.ts";

/** Content is a string or an array of blocks, in both the Messages API and the Responses API. */
function joinTextBlocks(content: string | { text?: string }[]): string {
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("\n");
}

export const anthropicMessages: ModelApi = {
  isConversationRequest: (_path, request) => request.tools?.length > 0,

  formatEvents(step, id) {
    const isCall = "tool" in step;
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "double", content: [], usage };
    const block = isCall
      ? { type: "tool_use", id: `toolu_${id}`, name: step.tool, input: {} }
      : { type: "text", text: "" };
    const delta = isCall
      ? { type: "input_json_delta", partial_json: JSON.stringify(step.input) }
      : { type: "text_delta", text: step.text };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: isCall ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },

  formatPlainResponse(path, request) {
    // Claude Code truncates a long Read by this count.
    const BYTES_PER_TOKEN = 4;
    if (path.includes("count_tokens")) {
      return { input_tokens: Math.ceil(JSON.stringify(request.messages).length / BYTES_PER_TOKEN) };
    }
    return undefined;
  },

  getToolResults(request) {
    const blocks = request.messages.flatMap((message: any) => message.content);
    return blocks
      .filter((block: any) => block.type === "tool_result")
      .map((block: any) => joinTextBlocks(block.content));
  },
};

export const openAiResponses: ModelApi = {
  isConversationRequest: (path) => path.endsWith("/responses"),

  formatEvents(step, id) {
    let item;
    if ("text" in step) {
      item = {
        type: "message",
        id: `msg_${id}`,
        role: "assistant",
        content: [{ type: "output_text", text: step.text }],
      };
    } else if (typeof step.input === "string") {
      item = { type: "custom_tool_call", call_id: `call_${id}`, name: step.tool, input: step.input };
    } else {
      const call = { call_id: `call_${id}`, name: step.tool, namespace: step.namespace };
      item = { type: "function_call", ...call, arguments: JSON.stringify(step.input) };
    }
    const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },

  formatPlainResponse: (path) => (path.endsWith("/responses") ? undefined : {}),

  getToolResults(request) {
    const outputs = request.input.filter((item: any) => item.type?.endsWith("_call_output"));
    return outputs.map((item: any) => joinTextBlocks(item.output));
  },
};

function formatGeminiResponse(part: object): Record<string, unknown> {
  return {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP", index: 0 }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  };
}

export const geminiContent: ModelApi = {
  isConversationRequest: (_path, request) => request.tools?.length > 0,

  formatEvents(step, id) {
    const part = "text" in step ? { text: step.text } : { functionCall: { id, name: step.tool, args: step.input } };
    return [formatGeminiResponse(part)];
  },

  formatPlainResponse(path) {
    if (path.includes("streamGenerateContent")) {
      return undefined;
    }
    return path.includes("countTokens") ? { totalTokens: 1 } : formatGeminiResponse({ text: "{}" });
  },

  getToolResults(request) {
    const parts = request.contents.flatMap((content: any) => content.parts);
    const responses = parts
      .filter((part: any) => part.functionResponse)
      .map((part: any) => part.functionResponse.response);
    return responses.map((response: any) => response.output ?? response.error);
  },
};
