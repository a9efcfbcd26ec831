import { QueryCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Schemas } from "./types";

class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const needsSignIn = (error: unknown) => error instanceof Refusal && error.status === 401;

export const api = createClient<paths>();

api.use({
  onError: (failure) =>
    failure.request.signal.aborted
      ? undefined
      : new Error("The server does not answer. Check that “sage up” is running."),
  async onResponse({ response }) {
    if (response.ok) return;
    const problem: Schemas["Problem"] | null = await response.json().catch(() => null);
    throw new Refusal(
      problem?.detail ?? `The server answered ${response.status}; see its log.`,
      response.status,
    );
  },
});

/** The body of a reply. A failure has already thrown. */
export const body = async <Data>(reply: Promise<{ data?: Data }>) => ((await reply).data ?? null) as Data;

export const cache: QueryClient = new QueryClient({
  // The WebSocket says when something has changed. The server may be on this machine, so being offline is no bar.
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (needsSignIn(error) && queryKey[1] !== "health")
        void cache.invalidateQueries({ queryKey: ["pipeline", "health"] });
    },
  }),
});
