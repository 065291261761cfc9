import clsx from "clsx";
import { ChevronRight, Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import { useMemo, useState } from "react";
import type { ToolCall } from "#shared/content";
import type { Entry } from "#shared/entries";
import { useSessionView } from "../client/session-view";
import type { ToolView } from "../feature";

const marks = {
  pending: { icon: Circle, label: "To do", colour: "text-faint" },
  active: { icon: CircleDot, label: "In progress", colour: "text-accent" },
  done: { icon: CircleCheck, label: "Done", colour: "text-success" },
};

interface Todo {
  text: string;
  status: keyof typeof marks;
}

function isTodo(item: Partial<Todo> | null): item is Todo {
  return typeof item?.text === "string" && Object.hasOwn(marks, String(item.status));
}

function todosOf({ input }: ToolCall): Todo[] {
  return Array.isArray(input.items) ? input.items.filter(isTodo) : [];
}

function nextTodo(todos: Todo[]): Todo | undefined {
  return todos.find(({ status }) => status === "active") ?? todos.find(({ status }) => status === "pending");
}

function latestTodos(entries: Entry[]): Todo[] {
  const result = entries.findLast((entry) => entry.type === "toolResult" && entry.name === "todo" && !entry.isError);
  if (result?.type !== "toolResult") return [];
  const parts = entries.flatMap((entry) => (entry.type === "assistant" && entry.seq < result.seq ? entry.parts : []));
  const call = parts.filter((part) => part.type === "toolCall").findLast(({ id }) => id === result.callId);
  return call ? todosOf(call) : [];
}

function Checklist({ todos }: { todos: Todo[] }) {
  return (
    <ul aria-label="Checklist" tabIndex={0} className="grid max-h-48 gap-1 overflow-y-auto px-3 py-2 -outline-offset-2">
      {todos.map(({ text, status }, index) => {
        const { icon: Icon, label, colour } = marks[status];
        return (
          <li key={index} className={clsx("flex gap-2 wrap-anywhere", status === "done" && "text-faint")}>
            <Icon role="img" aria-label={label} className={clsx("mt-0.75", colour)} />
            {text}
          </li>
        );
      })}
    </ul>
  );
}

export const checklistView: ToolView = {
  icon: ListChecks,
  subject: (call) => nextTodo(todosOf(call))?.text ?? "",
  Body: ({ call }) => <Checklist todos={todosOf(call)} />,
};

/** The agent's checklist, for as long as something on it is left to do. */
export function Todos({ sessionId }: { sessionId: string }) {
  const entries = useSessionView(sessionId, (view) => view.entries);
  const todos = useMemo(() => latestTodos(entries ?? []), [entries]);
  // A request needs the room more.
  const asking = useSessionView(sessionId, ({ live }) => live.requests.length > 0);
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? !asking;
  const done = todos.filter(({ status }) => status === "done");
  const next = nextTodo(todos);
  if (!next) return null;
  return (
    <div className="shrink-0 rounded-lg border bg-inset">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className={clsx("flex h-8 w-full items-center gap-2 rounded-lg px-3 text-faint", open && "-mb-2")}
      >
        <ListChecks />
        <span className="shrink-0 font-medium text-muted">
          {done.length} of {todos.length} done
        </span>
        {!open && <span className="truncate">{next.text}</span>}
        <ChevronRight className={clsx("ml-auto size-3", open && "rotate-90")} />
      </button>
      {open && <Checklist todos={todos} />}
    </div>
  );
}
