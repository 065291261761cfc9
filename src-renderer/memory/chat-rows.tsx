import { BookmarkCheck, Brain } from "lucide-react";
import { lazy, type ReactNode } from "react";
import type { EntryOf } from "#shared/entries";
import type { Destination, Write } from "#shared/features/memory";
import { memoryBackends } from "#shared/memory-backends";
import { plural } from "#shared/text";
import { useOpen } from "../chat/chat-context";
import { Line } from "../chat/line";
import { useQuery } from "../client/query";
import type { EntryProps } from "../feature";
import { Boundary } from "../ui/states";

export const Recalled = lazy(async () => ({ default: (await import("./chat-details")).Recalled }));
export const Retained = lazy(async () => ({ default: (await import("./chat-details")).Retained }));

function Details({ label, children }: { label: string; children: ReactNode }) {
  return (
    <section aria-label={label} className="mb-2 flex flex-col overflow-hidden rounded-lg border">
      <Boundary quiet>{children}</Boundary>
    </section>
  );
}

/** A warning takes the place of the backend's name, as a narrow chat has room for one. */
function Aside({ place, warning }: { place: Destination; warning?: string }) {
  return warning ? <span className="text-warning">{warning}</span> : <span>{memoryBackends[place.backend].label}</span>;
}

export function useStaleWarning(entry: EntryOf<"recalled"> | undefined): string | undefined {
  const doubtful = entry?.memories.filter(({ files }) => files?.some(({ changed }) => changed)) ?? [];
  const asked = entry && doubtful.length > 0 ? { from: entry.from } : undefined;
  const corrections = useQuery("memory.corrections", asked).data ?? {};
  const stale = doubtful.filter(({ id }) => !Object.hasOwn(corrections, id)).length;
  return stale > 0 ? `${stale} may be out of date` : undefined;
}

export function RecalledRow({ folder, entry }: EntryProps<"recalled">) {
  const [open, toggle] = useOpen(String(entry.seq));
  const { memories, mentalModels = [], error, via, from } = entry;
  const found = [
    memories.length > 0 && plural(memories.length, "memory", "memories"),
    mentalModels.length > 0 && plural(mentalModels.length, "mental model"),
  ].filter(Boolean);
  const warning = useStaleWarning(entry);
  if (!error && found.length === 0)
    return <Line icon={Brain} verb="Nothing to recall" aside={<Aside place={from} />} />;

  const aside = (
    <>
      {via === "late" && !error && <span>came late</span>}
      <Aside place={from} warning={warning} />
    </>
  );
  return (
    <>
      <Line
        icon={Brain}
        verb={error ? "Went on without memory" : `Recalled ${found.join(" and ")}`}
        aside={aside}
        state={error ? "failed" : undefined}
        open={open}
        onToggle={toggle}
      />
      {open && (
        <Details label="Recalled">
          <Recalled folder={folder} entry={entry} />
        </Details>
      )}
    </>
  );
}

export function progressOf(writes: Write[] | undefined): { verb: string; remark?: string } {
  if (!writes) return { verb: "Retaining" };
  if (writes.length === 0) return { verb: "Discarded" };
  if (writes.some(({ state }) => state === "failed")) return { verb: "Could not retain", remark: "failed" };
  if (writes.some(({ error }) => error)) return { verb: "Waiting to retain", remark: "will try again" };
  return { verb: writes.every(({ state }) => state === "done") ? "Retained" : "Retaining" };
}

export function RetainedRow({ folder, entry }: EntryProps<"retained">) {
  const [open, toggle] = useOpen(String(entry.seq));
  const writes = useQuery("memory.writes", { ids: entry.writes }).data;
  const { verb, remark } = progressOf(writes);
  const what = entry.of === "turns" ? plural(entry.count, "turn") : plural(entry.count, "memory", "memories");
  const aside = <Aside place={entry.to} warning={remark} />;
  return (
    <>
      <Line icon={BookmarkCheck} verb={`${verb} ${what}`} aside={aside} open={open} onToggle={toggle} />
      {open && writes && (
        <Details label="Retained">
          <Retained folder={folder} entry={entry} writes={writes} />
        </Details>
      )}
    </>
  );
}
