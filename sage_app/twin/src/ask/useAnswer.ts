import { experimental_streamedQuery as streamed, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";

type AnswerEvent = Schemas["AnswerEvent"];

async function* events(question: string, known_at: string | undefined, signal: AbortSignal) {
  const request = { params: { query: { known_at } }, body: { question }, parseAs: "stream", signal } as const;
  const reader = (await body(api.POST("/api/ask", request)))!
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop()!;
    for (const line of lines) {
      const event: AnswerEvent = JSON.parse(line);
      if (event.type === "failed") throw new Error(event.detail);
      yield event;
      if (event.type === "answer") return;
    }
  }
  throw new Error("The answer was cut short.");
}

/** The events so far. An answer may cost a model's tokens, so nothing but the reader asks again. */
export const useAnswer = (question: string, knownAt: string | undefined) =>
  useQuery({
    queryKey: ["answer", question, knownAt],
    queryFn: streamed({ streamFn: ({ signal }) => events(question, knownAt, signal) }),
    staleTime: "static",
    gcTime: 0,
  });
