import type { Destination, Write } from "./features/memory";

interface BackendInfo {
  label: string;
  /** A few words under its name in Settings, and a sentence above its own settings. */
  summary: string;
  description: string;
  /** What is saved can be recalled at once, and facts are extracted by a model that Corvid pays for. */
  onThisComputer: boolean;
  /** What it still holds of something that the user removes. */
  afterForget: string;
  afterClear: string;
}

/** Every memory backend. Its code is in `src-main/memory/<kind>/`, and is found by its `driver.ts`. */
export const memoryBackends = {
  local: {
    label: "Local",
    summary: "Kept on this computer.",
    description: "When a session goes idle, the smol model extracts facts from it. The Memory tab shows the cost.",
    onThisComputer: true,
    afterForget:
      "It is erased from this project's memory, with the summary of the session it came from. Chats that hold it are not changed.",
    afterClear: "Every memory of this project is erased from this computer. Chats are not changed.",
  },
  hindsight: {
    label: "Hindsight",
    summary: "Self-hosted or Cloud.",
    description: "The server extracts facts from your messages and the model's replies.",
    onThisComputer: false,
    afterForget:
      "Hindsight stops recalling it, but the server keeps its text and the transcript it came from. Chats that hold it are not changed.",
    afterClear:
      "This project's documents and memories are deleted on the server. Their text can remain in the server's operation records and model traces.",
  },
} satisfies Record<string, BackendInfo>;

export type BackendKind = keyof typeof memoryBackends;
export const backendKinds = Object.keys(memoryBackends) as BackendKind[];

export function isOnThisComputer({ backend }: Destination): boolean {
  return memoryBackends[backend].onThisComputer;
}

export function describeDestination(place: Destination): string {
  if (place.backend === "hindsight") return `bank ${place.bank} on ${new URL(place.url).host}`;
  return isOnThisComputer(place) ? "this computer" : memoryBackends[place.backend].label;
}

export function whereKept(place: Destination): string {
  return `${isOnThisComputer(place) ? "on" : "in"} ${describeDestination(place)}`;
}

/** The write is stuck at another server than the one in use, as it is once a mistyped address has been corrected. */
export function canRedirect({ to, error }: Write, inUse: Destination): boolean {
  return Boolean(error) && to.backend === "hindsight" && inUse.backend === "hindsight" && to.url !== inUse.url;
}
