import { Archive, Brain, Plus, SearchX } from "lucide-react";
import { useRef, useState } from "react";
import type { Destination } from "#shared/features/memory";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button, IconButton } from "../ui/button";
import { SearchInput } from "../ui/input";
import { useSettled } from "../ui/settled";
import { Empty, Loaded } from "../ui/states";
import { MemoryEditor } from "./memory-editor";
import { MemoryList, Remark } from "./memory-list";

const failure = "The memories could not be listed";
const pageSize = 50;
const typingPauseMs = 200;

interface Bank {
  folder: string;
  from: Destination;
}

export function Browse(bank: Bank) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed, typingPauseMs);
  const [adding, setAdding] = useState(false);
  const addButton = useRef<HTMLButtonElement>(null);
  const [retired, setRetired] = useState(false);

  return (
    <>
      <div className="flex shrink-0 flex-col gap-2 border-b p-2">
        <div className="flex gap-1">
          <SearchInput
            placeholder="Search memories"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            className="grow"
          />
          {bank.from.backend === "local" && (
            <IconButton
              icon={Archive}
              label="Show superseded"
              aria-pressed={retired && !query}
              disabled={query !== ""}
              onClick={() => setRetired(!retired)}
            />
          )}
          <IconButton ref={addButton} icon={Plus} label="Add a memory" onClick={() => setAdding(true)} />
        </div>
        {adding && (
          <MemoryEditor
            label="New memory"
            placeholder="A fact that makes sense on its own"
            save={(text) => call("memory.add", { folder: bank.folder, text })}
            onClose={() => {
              setAdding(false);
              addButton.current?.focus();
            }}
          />
        )}
      </div>
      <section aria-label="Memories" className="flex min-h-0 grow flex-col overflow-y-auto">
        {query ? (
          <Results {...bank} query={query} />
        ) : (
          <Page key={String(retired)} {...bank} retired={retired} offset={0} />
        )}
      </section>
    </>
  );
}

function Results({ query, ...bank }: Bank & { query: string }) {
  return (
    <Loaded
      query={useQuery("memory.search", { folder: bank.folder, query, limit: pageSize }, { keepPrevious: true })}
      failure={failure}
    >
      {(memories) =>
        memories.length > 0 ? (
          <MemoryList {...bank} memories={memories} />
        ) : (
          <Empty icon={SearchX} title="No memory matches">
            Try other words, or fewer.
          </Empty>
        )
      }
    </Loaded>
  );
}

/** A page of memories, and the way to the next. */
function Page({ offset, ...list }: Bank & { retired: boolean; offset: number }) {
  const [continued, setContinued] = useState(false);
  const page = useQuery("memory.list", { folder: list.folder, retired: list.retired, offset, limit: pageSize });
  return (
    <Loaded query={page} failure={failure}>
      {({ memories, more }) => {
        if (offset === 0 && memories.length === 0 && !more) return <Nothing retired={list.retired} />;
        return (
          <div className="flex shrink-0 flex-col divide-y">
            {list.retired && offset === 0 && <Remark>These have been superseded, and are never recalled.</Remark>}
            <MemoryList {...list} memories={memories} />
            {more && continued && <Page {...list} offset={offset + pageSize} />}
            {more && !continued && (
              <Button variant="ghost" className="rounded-none py-5" onClick={() => setContinued(true)}>
                Show more
              </Button>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Nothing({ retired }: { retired: boolean }) {
  return retired ? (
    <Empty icon={Archive} title="Nothing has been superseded">
      A memory that a newer one replaces, or that you take out of MEMORY.md, is kept here and never recalled.
    </Empty>
  ) : (
    <Empty icon={Brain} title="Nothing remembered yet">
      Corvid learns from your sessions in this project as they go idle. You can also add a memory yourself.
    </Empty>
  );
}
