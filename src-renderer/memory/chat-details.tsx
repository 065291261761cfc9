import type { EntryOf } from "#shared/entries";
import type { Write } from "#shared/features/memory";
import { useQuery } from "../client/query";
import { Loaded } from "../ui/states";
import { MemoryList, Remark } from "./memory-list";
import { WriteList } from "./outbox";

export function Recalled({ folder, entry }: { folder: string; entry: EntryOf<"recalled"> }) {
  if (entry.error) return <Remark>{entry.error} The next turn tries again.</Remark>;
  return (
    <>
      <MemoryList folder={folder} from={entry.from} memories={entry.memories} asRecalled />
      {entry.mentalModels && (
        <Remark>Mental models: {entry.mentalModels.join(", ")}. They are in Settings &gt; Memory.</Remark>
      )}
    </>
  );
}

export function Retained({ folder, entry, writes }: { folder: string; entry: EntryOf<"retained">; writes: Write[] }) {
  const pending = writes.filter(({ state }) => state !== "done");
  const ids = entry.writes;
  // They may have been redirected since the entry was written.
  const from = writes[0]?.to ?? entry.to;
  const learned = useQuery("memory.learned", pending.length === 0 ? { folder, from, ids } : undefined);
  if (pending.length > 0) return <WriteList folder={folder} writes={pending} />;
  return (
    <Loaded query={learned}>
      {(memories) => (
        <>
          <MemoryList folder={folder} from={from} memories={memories} />
          {memories.length === 0 && (
            <Remark>No memory comes from this: nothing was worth keeping, or it has since been removed.</Remark>
          )}
          {memories.length > 0 && from.backend === "hindsight" && entry.of === "turns" && (
            <Remark>Hindsight lists its facts by document, so these can include other turns of this session.</Remark>
          )}
        </>
      )}
    </Loaded>
  );
}
