import { CircleStop, Play, RotateCcw, X } from "lucide-react";
import { memo } from "react";
import { create } from "zustand";
import { agentAddress, shortName } from "#shared/agent-ids";
import type { SessionInfo } from "#shared/sessions";
import { isBusy } from "#shared/view";
import { AgentFiles } from "../changes/agent-files";
import { Transcript } from "../chat/transcript";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Queue } from "../composer/queue";
import { Markdown } from "../markdown/markdown";
import { Badge } from "../ui/badge";
import { Button, CopyButton, IconButton } from "../ui/button";
import { Textarea } from "../ui/input";
import { isComposing } from "../ui/shortcut";
import { Loaded } from "../ui/states";
import { StatusIcon } from "../ui/status";
import { Tabs } from "../ui/tabs";
import { useAttempt } from "../ui/toast";
import { Output } from "./output";
import { type Section, selectAgent, useOpenAgent } from "./selection";

export const AgentDetail = memo(function AgentDetail({ info }: { info: SessionInfo }) {
  const section = useOpenAgent((open) => open.section);
  const details = useQuery("agents.details", { sessionId: info.id }, { version: info.endedAt });
  const id = info.agent?.id ?? "";
  const tabs = [
    { name: "Transcript", content: <Transcript sessionId={info.id} readOnly /> },
    {
      name: "Output",
      content: <Loaded query={details}>{({ output }) => <Output info={info} output={output} />}</Loaded>,
    },
    { name: "Files", content: <AgentFiles sessionId={info.id} /> },
    {
      name: "Assignment",
      content: <Loaded query={details}>{({ task }) => <Assignment info={info} task={task} />}</Loaded>,
    },
  ];

  return (
    <section aria-label={`Subagent ${id}`} className="flex min-h-0 min-w-0 flex-1 flex-col bg-canvas">
      <header className="flex items-center gap-1.5 pt-2 pr-2 pl-3.5">
        <StatusIcon status={info.status} />
        <h2 title={id} className="truncate font-medium">
          {shortName(id)}
        </h2>
        <CopyButton text={agentAddress(id)} label="Copy agent:// link" className="mr-auto" />
        <Control info={info} />
        <IconButton size="sm" icon={X} label="Close this subagent" onClick={() => selectAgent(undefined)} />
      </header>
      <Tabs
        label="Parts of the subagent"
        tabs={tabs}
        value={section}
        onChange={(name) => useOpenAgent.setState({ section: name as Section })}
      />
      <SteerBox info={info} />
    </section>
  );
});

function Control({ info: { id: sessionId, status } }: { info: SessionInfo }) {
  const [busy, attempt] = useAttempt();
  if (status === "done" || status === "new") return null;
  const [label, icon, command] = isBusy({ status })
    ? (["Stop agent", CircleStop, "session.stop"] as const)
    : status === "failed"
      ? (["Try again", RotateCcw, "session.resume"] as const)
      : (["Resume", Play, "session.resume"] as const);
  return (
    <Button size="sm" icon={icon} busy={busy} onClick={() => attempt(() => call(command, { sessionId }))}>
      {label}
    </Button>
  );
}

function Assignment({ info: { agent, model }, task }: { info: SessionInfo; task: string }) {
  const facts = { Agent: agent?.type, Model: model, Tools: agent?.tools?.join(", ") ?? "The same as its parent" };
  return (
    <div className="grid gap-4 p-3.5">
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-faint">{name}</dt>
            <dd className="wrap-anywhere">
              {value} {name === "Agent" && agent?.isolated && <Badge>Own worktree</Badge>}
            </dd>
          </div>
        ))}
      </dl>
      <Markdown text={task} className="border-t pt-4 [&_p]:whitespace-pre-line" />
    </div>
  );
}

/** Unsent words by subagent, so that a look at another one loses nothing. */
const useSteering = create<Record<string, string | undefined>>(() => ({}));

function SteerBox({ info }: { info: SessionInfo }) {
  const text = useSteering((texts) => texts[info.id] ?? "");
  const setText = (change: (typed: string) => string) =>
    useSteering.setState((texts) => ({ [info.id]: change(texts[info.id] ?? "") }));
  const [sending, attempt] = useAttempt();
  const [verb, label] = isBusy(info) ? ["Steer", "Steer this agent"] : ["Ask", "Ask this agent a follow-up"];

  function send() {
    if (!text.trim() || sending) return;
    attempt(async () => {
      await call("session.prompt", { sessionId: info.id, text });
      // What was typed in the meantime stays.
      setText((typed) => (typed.startsWith(text) ? typed.slice(text.length) : typed));
      useOpenAgent.setState({ section: "Transcript" });
    });
  }

  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2 border-t p-2">
      <div className="col-span-2 empty:hidden">
        <Queue
          sessionId={info.id}
          onEdit={(taken) => setText((typed) => [typed, taken].filter(Boolean).join("\n\n"))}
        />
      </div>
      <Textarea
        aria-label={label}
        placeholder={`${label}…`}
        value={text}
        onChange={(event) => setText(() => event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          send();
        }}
        className="min-h-7! py-0.75!"
      />
      <Button variant="primary" busy={sending} disabled={!text.trim()} onClick={send}>
        {verb}
      </Button>
    </div>
  );
}
