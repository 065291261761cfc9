import { type ReactNode, useMemo } from "react";
import type { ToolCall } from "#shared/content";
import { plural, textOf } from "#shared/text";
import type { ToolProps } from "../feature";
import { Markdown } from "../markdown/markdown";
import { structureIn } from "../ui/json";
import { JsonTree } from "../ui/json-tree";

/** The model's arguments as it wrote them, which may not have been checked yet. One task may come without a list. */
function tasksOf({ input }: ToolCall): Record<string, unknown>[] {
  return (Array.isArray(input.tasks) ? input.tasks : [input]).filter((task) => typeof task?.task === "string");
}

export function taskCount(call: ToolCall): string {
  return plural(tasksOf(call).length, "task");
}

const textIn = (value: unknown) => (typeof value === "string" ? value : "");

/** In a report, a structured output is indented JSON right under its child's heading. */
const structuredOutput = /(?<=^## .+\n)([{[]\n(?: .*\n)+[}\]])$/m;

function Words({ text }: { text: string }) {
  return <Markdown text={text} className="text-muted [&_:is(h2,h3)]:text-base [&_p]:whitespace-pre-line" />;
}

function Returned({ text }: { text: string }) {
  const data = useMemo(() => structureIn(text), [text]);
  return data ? <JsonTree value={data} /> : <Words text={text} />;
}

function Part({ title, remark, children }: { title: string; remark?: string; children: ReactNode }) {
  return (
    <div className="px-3 py-2">
      <div className="font-medium wrap-anywhere">
        {title} <span className="ml-0.5 text-sm font-normal text-faint">{remark}</span>
      </div>
      <div className="grid grid-cols-1 gap-2">{children}</div>
    </div>
  );
}

/** What a `task` call's line opens to: what each child was told, and then what came back. */
export function TaskBody({ call, result }: ToolProps) {
  const context = textIn(call.input.context);
  return (
    <div tabIndex={0} className="max-h-96 divide-y overflow-y-auto -outline-offset-2">
      {context && (
        <Part title="For all of them">
          <Words text={context} />
        </Part>
      )}
      {tasksOf(call).map(({ name, agent, task }, index) => (
        <Part key={index} title={textIn(name) || `Task ${index + 1}`} remark={textIn(agent)}>
          <Words text={textIn(task)} />
        </Part>
      ))}
      {result && (
        <Part title="What came back">
          {textOf(result.content)
            .split(structuredOutput)
            .filter(Boolean)
            .map((text, index) => (
              <Returned key={index} text={text} />
            ))}
        </Part>
      )}
    </div>
  );
}

/** What a `yield` call's line opens to: the result, or why there is none. Older prompts put both inside `result`. */
export function FinishBody({ call: { input } }: ToolProps) {
  const { data, error }: Record<string, unknown> = { ...input, ...Object(input.result) };
  return (
    <div tabIndex={0} className="max-h-96 overflow-y-auto px-3 py-2 -outline-offset-2">
      <Returned text={textIn(error) || textIn(data) || JSON.stringify(data ?? input)} />
    </div>
  );
}
