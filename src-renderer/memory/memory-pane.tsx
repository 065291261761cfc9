import { Brain, Copy, Ellipsis, SlidersHorizontal, Trash2 } from "lucide-react";
import { useState } from "react";
import type { MemoryStatus, Progress as Work } from "#shared/features/memory";
import { memoryBackends, whereKept } from "#shared/memory-backends";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { openSettings } from "../settings/open";
import { Button, IconButton } from "../ui/button";
import { Segmented } from "../ui/choice";
import { confirm } from "../ui/dialog";
import { formatCost } from "../ui/format";
import { Menu } from "../ui/menu";
import { Progress } from "../ui/progress";
import { Callout, Empty, Loaded } from "../ui/states";
import { toast } from "../ui/toast";
import { Browse } from "./browse";
import { Outbox } from "./outbox";
import { Playground } from "./playground";

type View = "browse" | "ask" | "outbox";

export default function MemoryPane({ folder }: Place) {
  return (
    <Loaded query={useQuery("memory.status", { folder })} failure="Memory could not be opened">
      {(status) =>
        status ? (
          <Memories key={JSON.stringify(status.destination)} folder={folder} status={status} />
        ) : (
          <Empty
            icon={Brain}
            title="Memory is off"
            action={<Button onClick={() => openSettings("Memory")}>Set up memory</Button>}
          >
            Turn it on and Corvid carries what it learns about this project from one session to the next. You can see
            and correct all of it.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Memories({ folder, status }: { folder: string; status: MemoryStatus }) {
  const [view, setView] = useState<View>("browse");
  const stats = useQuery("memoryStats.get", { folder }).data;
  const { destination: from, pending, copying } = status;
  const work = copying ?? stats?.progress;
  const views = [
    { value: "browse", label: "Browse" },
    { value: "ask", label: "Ask" },
    { value: "outbox", label: pending > 0 ? `Outbox · ${pending}` : "Outbox" },
  ] as const;
  const kept = `${stats ? plural(stats.memories, "memory", "memories") : "Memories"} ${whereKept(from)}`;

  return (
    <div className="flex min-h-0 grow flex-col">
      <div className="flex h-10 shrink-0 items-center justify-between gap-2 border-b px-2">
        <Segmented label="Memory view" value={view} options={views} onChange={setView} />
        <Actions folder={folder} status={status} isEmpty={stats?.memories === 0} />
      </div>
      <div className="flex min-h-0 grow flex-col">
        {view === "browse" && <Browse folder={folder} from={from} />}
        {view === "ask" && <Playground folder={folder} from={from} />}
        {view === "outbox" && <Outbox folder={folder} />}
      </div>
      <footer className="flex min-h-10 shrink-0 flex-col justify-center gap-2 border-t px-3 py-2 text-sm text-faint">
        {stats?.warning && <Callout tone="warning">{stats.warning}</Callout>}
        {work && <Working {...work} />}
        <div className="flex justify-between gap-3">
          <span className="truncate" title={`${kept}. ${status.why}`}>
            {kept}
          </span>
          {stats?.spent && stats.spent.cost > 0 && (
            <span className="shrink-0">{formatCost(stats.spent.cost)} spent</span>
          )}
        </div>
      </footer>
    </div>
  );
}

function Working({ label, done, total }: Work) {
  const share = total > 0 ? done / total : 0;
  return (
    <div className="flex flex-col gap-1">
      <div className="flex justify-between tabular-nums">
        <span>{label}</span>
        <span>{Math.floor(100 * share)}%</span>
      </div>
      <Progress label={label} value={share} />
    </div>
  );
}

function Actions({ folder, status, isEmpty }: { folder: string; status: MemoryStatus; isEmpty: boolean }) {
  const { destination, copying } = status;
  const other = destination.backend === "local" ? "Hindsight" : "local memory";

  async function copy() {
    const sent =
      destination.backend === "local" ? "They are sent to the Hindsight server set in Settings > Memory. " : "";
    const message = `${sent}They stay here too, and a second copy replaces the first instead of adding to it.`;
    if (!(await confirm({ title: `Copy these memories to ${other}?`, message, action: "Copy" }))) return;
    toast(`Copied ${plural(await call("memory.copy", { folder }), "memory", "memories")} to ${other}.`);
  }

  async function clear() {
    const message = memoryBackends[destination.backend].afterClear;
    const confirmed = await confirm({
      title: "Clear this project's memory?",
      message,
      action: "Clear memory",
      danger: true,
    });
    if (confirmed) await call("memory.clear", { folder });
  }

  const items = [
    { label: `Copy these memories to ${other}…`, icon: Copy, disabled: isEmpty || Boolean(copying), run: copy },
    { label: "Memory settings…", icon: SlidersHorizontal, run: () => openSettings("Memory") },
    { label: "Clear this project's memory…", icon: Trash2, danger: true, run: clear },
  ];
  return (
    <Menu items={items}>
      <IconButton size="sm" icon={Ellipsis} label="Memory actions" />
    </Menu>
  );
}
