import type { EntryOf } from "#shared/entries";
import { installed } from "../feature";
import { FencedBlock } from "../markdown/code-block";
import { InlineCode, LinkedText } from "../markdown/links";
import { Button, CopyButton, IconButton } from "../ui/button";
import { formatTime } from "../ui/format";
import { attempt } from "../ui/toast";
import { useChat, useOpen } from "./chat-context";
import { splitAtFences } from "./fences";
import { Thumbnail } from "./thumbnail";

/** A pasted log should not bury the conversation. */
const openingLines = 14;
const openingChars = 1500;

function Words({ text }: { text: string }) {
  return (
    <p className="whitespace-pre-wrap">
      {text
        .split(/`([^`\n]+)`/)
        .map((piece, index) =>
          index % 2 ? <InlineCode key={index} code={piece} /> : <LinkedText key={index} text={piece} />,
        )}
    </p>
  );
}

/** Only backticks count as markup, so that `__init__` or `*.ts` stays as it was typed. */
function Typed({ text }: { text: string }) {
  return (
    <div className="markdown w-full min-w-0 text-prose">
      {splitAtFences(text).map(({ text: piece, info }, index) =>
        info === undefined ? <Words key={index} text={piece} /> : <FencedBlock key={index} code={piece} info={info} />,
      )}
    </div>
  );
}

export function UserMessage({ entry }: { entry: EntryOf<"user"> }) {
  const { place, readOnly } = useChat();
  const [whole, toggle] = useOpen(String(entry.seq));
  const text = (entry.typed ?? entry.text).trim();
  const start = text.slice(0, openingChars).split("\n", openingLines).join("\n");
  const long = start.length < text.length;
  const actions = readOnly ? [] : installed.flatMap(({ messageActions = [] }) => messageActions);
  return (
    <div className="group/message relative pt-4 pb-2">
      <div className="grid grid-cols-1 justify-items-start gap-2 rounded-xl border bg-hover px-3 py-2">
        {entry.steering && <span className="-mb-1.5 text-xs font-medium text-faint">Sent while working</span>}
        {text && <Typed text={long && !whole ? `${start.trimEnd()}…` : text} />}
        {long && (
          <Button size="sm" variant="ghost" aria-expanded={whole} onClick={toggle} className="-ml-2">
            {whole ? "Show less" : "Show all"}
          </Button>
        )}
        {entry.images && entry.images.length > 0 && (
          <div className="flex flex-wrap gap-2">
            {entry.images.map((image, index) => (
              <Thumbnail key={index} image={image} />
            ))}
          </div>
        )}
      </div>
      <div className="card absolute top-0.5 right-2 flex items-center p-px opacity-0 group-hover/message:opacity-100 focus-within:opacity-100">
        <time className="px-1.5 text-xs text-faint">{formatTime(entry.at)}</time>
        <CopyButton text={text} />
        {actions.map((action) => (
          <IconButton
            key={action.label}
            size="sm"
            icon={action.icon}
            label={action.label}
            onClick={() => attempt(() => action.run(entry, place))}
          />
        ))}
      </div>
    </div>
  );
}
