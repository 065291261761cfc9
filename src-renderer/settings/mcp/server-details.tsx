import { useEffect, useEffectEvent, useState } from "react";
import type { McpServerInfo } from "#shared/features/mcp";
import { useQuery } from "../../client/query";
import { CopyButton } from "../../ui/button";
import { Segmented } from "../../ui/choice";
import { SearchInput } from "../../ui/input";
import { matches } from "../../ui/picker";
import { FileLink } from "../../workspace/file-link";

const shownTools = 100;
const logRefreshMs = 1000;

export function ServerDetails({ folder, server }: { folder: string; server: McpServerInfo }) {
  const [view, setView] = useState<"tools" | "log">(server.error ? "log" : "tools");
  const [filter, setFilter] = useState("");
  const views = [
    { value: "tools", label: "Tools" },
    { value: "log", label: "Log" },
  ] as const;
  return (
    <div className="flex flex-col gap-2 pr-3 pb-3 pl-8">
      <div className="flex h-7 items-center gap-3">
        <Segmented label={`Details of ${server.name}`} value={view} options={views} onChange={setView} />
        <span className="flex min-w-0 grow text-faint">
          {server.file && <FileLink path={server.file} folder={folder} />}
        </span>
        {view === "tools" && server.tools.length > 10 && (
          <SearchInput
            placeholder="Filter tools"
            className="w-40 shrink-0"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        )}
      </div>
      {view === "tools" ? <Tools server={server} filter={filter.trim()} /> : <Log folder={folder} name={server.name} />}
    </div>
  );
}

function Tools({ server, filter }: { server: McpServerInfo; filter: string }) {
  const tools = server.tools.filter(({ name, description }) => matches(filter, `${name} ${description}`));
  const whyNone = filter
    ? "No tool matches."
    : server.status === "connected"
      ? "It has no tools."
      : "Its tools appear once it is connected.";
  return (
    <>
      {tools.length === 0 && <p className="text-sm text-faint">{whyNone}</p>}
      <ul
        aria-label={`Tools of ${server.name}`}
        tabIndex={0}
        className="flex max-h-60 flex-col gap-1.5 overflow-y-auto rounded-md border bg-inset px-2.5 py-2 text-sm empty:hidden"
      >
        {tools.slice(0, shownTools).map(({ name, description }) => (
          <li key={name}>
            <div className="font-mono wrap-anywhere">{name}</div>
            <div className="line-clamp-2 wrap-anywhere text-faint">{description}</div>
          </li>
        ))}
        {tools.length > shownTools && (
          <li className="text-faint">And {tools.length - shownTools} more. Filter to see them.</li>
        )}
      </ul>
      {server.prompts.length > 0 && (
        <p className="text-sm text-faint">
          Slash commands:{" "}
          <span className="font-mono text-xs wrap-anywhere text-muted">
            {server.prompts.map((name) => `/${name}`).join(", ")}
          </span>
        </p>
      )}
    </>
  );
}

/** Polled while it is open, since a talkative server would otherwise flood the window with events. */
function Log({ folder, name }: { folder: string; name: string }) {
  const { data: log, error, refetch } = useQuery("mcp.log", { folder, name });
  const refresh = useEffectEvent(refetch);
  useEffect(() => {
    const timer = setInterval(() => refresh(), logRefreshMs);
    return () => clearInterval(timer);
  }, []);

  if (!log) return <p className="text-sm text-faint">{error ?? "It has written nothing to stderr or its log."}</p>;
  return (
    <div className="relative">
      {/* Reversed, so that it starts at its end and stays there. */}
      <div
        role="log"
        aria-label={`Log of ${name}`}
        tabIndex={0}
        className="flex max-h-60 flex-col-reverse overflow-y-auto rounded-md border bg-inset"
      >
        <pre className="py-2 pr-8 pl-2.5 font-mono text-xs wrap-anywhere whitespace-pre-wrap text-muted">
          {log.trimEnd()}
        </pre>
      </div>
      <CopyButton text={log} label="Copy the log" className="absolute top-1 right-2" />
    </div>
  );
}
