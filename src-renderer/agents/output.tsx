import { FileOutput } from "lucide-react";
import { useMemo, useState } from "react";
import { agentAddress } from "#shared/agent-ids";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { useQuery } from "../client/query";
import { CodeBlock } from "../markdown/code-block";
import { Markdown } from "../markdown/markdown";
import { CopyButton } from "../ui/button";
import { Input } from "../ui/input";
import { structureIn } from "../ui/json";
import { JsonTree } from "../ui/json-tree";
import { Callout, Empty } from "../ui/states";
import { useOpenAgent } from "./selection";

export function Output({ info, output }: { info: SessionInfo; output: string | undefined }) {
  const data = useMemo(() => structureIn(output), [output]);
  if (output === undefined) {
    return (
      <Empty icon={FileOutput} title={isBusy(info) ? "No output yet" : "It ended without a result"}>
        {isBusy(info) ? "Its result appears here when it finishes." : (info.error ?? "Resume it to let it finish.")}
      </Empty>
    );
  }
  return (
    <div className="grid gap-3 p-3.5">{data ? <Structured info={info} data={data} /> : <Markdown text={output} />}</div>
  );
}

function Structured({ info, data }: { info: SessionInfo; data: object }) {
  const query = useOpenAgent((open) => open.query);
  const [typed, setTyped] = useState(query);
  const address = agentAddress(info.agent?.id ?? "");
  const url = query ? `${address}?q=${encodeURIComponent(query)}` : undefined;
  // Read as the root would, so that the address means the same wherever it is pasted.
  const result = useQuery("url.read", url ? { sessionId: info.rootId, url } : undefined, { keepPrevious: true });
  const shown = useMemo(() => (url ? structureIn(result.data) : data), [url, result.data, data]);

  return (
    <>
      <form
        className="flex items-center gap-1.5"
        onSubmit={(event) => {
          event.preventDefault();
          useOpenAgent.setState({ query: typed.trim() });
        }}
      >
        <Input
          aria-label="jq query"
          placeholder="Filter with jq, then press Enter"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          className="font-mono text-sm placeholder:font-sans placeholder:text-base"
        />
        {url && <CopyButton text={url} label="Copy the link to this query" />}
      </form>
      {result.error ? (
        <Callout tone="error">
          <pre className="text-sm whitespace-pre-wrap">{result.error}</pre>
        </Callout>
      ) : shown ? (
        <JsonTree key={url} value={shown} />
      ) : (
        result.data !== undefined && <CodeBlock code={result.data || "No results"} language="json" />
      )}
    </>
  );
}
