import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import type { Destination, Memory } from "#shared/features/memory";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { Markdown } from "../markdown/markdown";
import { Button } from "../ui/button";
import { formatDuration } from "../ui/format";
import { Input } from "../ui/input";
import { useOutcome } from "../ui/outcome";
import { Empty, Failure, Loading } from "../ui/states";
import { MemoryList, Remark } from "./memory-list";

/** Runs the `recall` and `reflect` tools by hand. */
export function Playground({ folder, from }: { folder: string; from: Destination }) {
  const [query, setQuery] = useState("");
  const [{ busy, value: answer, error }, run] = useOutcome<{ text?: string; basedOn: Memory[]; ms: number }>();
  const disabled = busy || !query.trim();

  const ask = (how: "recall" | "reflect") =>
    run(async () => {
      const started = performance.now();
      const input = { folder, query };
      const result =
        how === "recall" ? { basedOn: await call("memory.search", input) } : await call("memory.reflect", input);
      return { ...result, ms: performance.now() - started };
    });

  return (
    <>
      <form
        className="flex shrink-0 gap-1.5 border-b p-2"
        onSubmit={(event) => {
          event.preventDefault();
          ask("recall");
        }}
      >
        <Input
          aria-label="Question for memory"
          placeholder="How do we deploy?"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <Button type="submit" disabled={disabled}>
          Recall
        </Button>
        <Button disabled={disabled} onClick={() => ask("reflect")}>
          Reflect
        </Button>
      </form>
      {busy && <Loading label="Asking memory…" />}
      {error && <Failure title="Memory did not answer" error={error} />}
      {!busy && !answer && !error && (
        <Empty icon={MessageCircleQuestion} title="See what the agent would get">
          Recall ranks memories. Reflect has a model write one answer from them, which costs a call.
        </Empty>
      )}
      {answer && (
        <section aria-label="Answer" className="flex min-h-0 flex-col overflow-y-auto [&>ul]:border-t">
          {answer.text && <Markdown text={answer.text} className="px-3 py-2" />}
          <Remark>
            {answer.text ? "Drawn from" : "Recalled"} {plural(answer.basedOn.length, "memory", "memories")} in{" "}
            {formatDuration(answer.ms)}
          </Remark>
          <MemoryList folder={folder} from={from} memories={answer.basedOn} asRecalled />
        </section>
      )}
    </>
  );
}
