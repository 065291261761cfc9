import { FileDiff } from "lucide-react";
import { useState } from "react";
import { useQuery } from "../client/query";
import { Empty, Loaded } from "../ui/states";
import { FileList } from "./file-list";
import { QueriedDiff } from "./file-parts";

/** The files that one subagent changed, as it left them. Fills a flex column. */
export function AgentFiles({ sessionId }: { sessionId: string }) {
  const [chosen, setChosen] = useState<string>();
  const list = useQuery("changes.list", { sessionId });
  const selected = list.data?.find(({ path }) => path === chosen) ?? list.data?.[0];
  const diff = useQuery("changes.diff", selected && { sessionId, path: selected.path });
  return (
    <Loaded query={list} failure="The changes could not be listed">
      {(files) =>
        selected ? (
          <>
            <FileList files={files} selected={selected} onSelect={setChosen} />
            <QueriedDiff key={selected.path} query={diff} path={selected.path} fill />
          </>
        ) : (
          <Empty icon={FileDiff} title="No files changed">
            What this agent edits, or changes by a command, is listed here.
          </Empty>
        )
      }
    </Loaded>
  );
}
