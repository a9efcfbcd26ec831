// The view's state is its address, so any view can be bookmarked or sent to a colleague.
import { useSyncExternalStore } from "react";

type Place =
  "view" | "day" | "window" | "entity" | "tab" | "status" | "why" | "wiki" | "q" | "run" | "brief" | "versus";
type WhatIf = "close" | "cut" | "sanction" | "outage" | "days" | "profile" | "brent" | "fill";
export type Changes = Partial<Record<Place | WhatIf, string | null>>;

// Browsers refuse a burst of history calls, which a dragged slider would make.
const SETTLE_MS = 250;

let params = new URLSearchParams(location.search);
let unwritten: number | undefined;
const listeners = new Set<() => void>();

// Dagster links to a brief by its id alone.
if (params.has("brief") && !params.has("view")) params.set("view", "lab");

function show(next: URLSearchParams) {
  params = next;
  listeners.forEach((listener) => listener());
}

function changed(changes: Changes): URLSearchParams {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return next;
}

function write() {
  clearTimeout(unwritten);
  history.replaceState(null, "", addressOf({}));
}

addEventListener("popstate", () => show(new URLSearchParams(location.search)));

function addressOf(changes: Changes): string {
  const query = changed(changes).toString();
  return query ? `?${query}` : location.pathname;
}

/** A step that the Back button undoes. */
export function go(changes: Changes) {
  write();
  history.pushState(null, "", addressOf(changes));
  show(changed(changes));
}

/** A small change, such as a slider's, that leaves no history. */
export function adjust(changes: Changes) {
  show(changed(changes));
  clearTimeout(unwritten);
  unwritten = window.setTimeout(write, SETTLE_MS);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useParam = (name: keyof Changes) => useSyncExternalStore(subscribe, () => params.get(name));

export const useAddress = (changes: Changes) => useSyncExternalStore(subscribe, () => addressOf(changes));
