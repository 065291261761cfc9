import type { ToolCall } from "#shared/content";
import { plural, textOf } from "#shared/text";
import type { ToolProps } from "../feature";
import { Markdown } from "../markdown/markdown";

/** The model's arguments as it wrote them, which may not have been checked yet. One task may come without a list. */
function tasksOf({ input }: ToolCall): Record<string, unknown>[] {
  return (Array.isArray(input.tasks) ? input.tasks : [input]).filter((task) => typeof task?.task === "string");
}

export function taskCount(call: ToolCall): string {
  return plural(tasksOf(call).length, "task");
}

const textIn = (value: unknown) => (typeof value === "string" ? value : "");

function Part({ title, remark, text }: { title: string; remark?: string; text: string }) {
  if (!text) return null;
  return (
    <div className="px-3 py-2">
      <div className="font-medium wrap-anywhere">
        {title} <span className="ml-0.5 text-sm font-normal text-faint">{remark}</span>
      </div>
      <Markdown text={text} className="text-muted [&_:is(h2,h3)]:text-base [&_p]:whitespace-pre-line" />
    </div>
  );
}

/** What a `task` call's line opens to: what each child was told, and then what came back. */
export function TaskBody({ call, result }: ToolProps) {
  return (
    <div tabIndex={0} className="max-h-96 divide-y overflow-y-auto -outline-offset-2">
      <Part title="For all of them" text={textIn(call.input.context)} />
      {tasksOf(call).map(({ name, agent, task }, index) => (
        <Part key={index} title={textIn(name) || `Task ${index + 1}`} remark={textIn(agent)} text={textIn(task)} />
      ))}
      {result && <Part title="What came back" text={textOf(result.content)} />}
    </div>
  );
}
