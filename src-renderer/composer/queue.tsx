import { CornerDownRight, ListEnd, Pencil, X } from "lucide-react";
import type { QueuedMessage } from "#shared/sessions";
import { plural, shorten } from "#shared/text";
import { call } from "../client/call";
import { addToDraft } from "../client/drafts";
import { useSession } from "../client/sessions";
import { IconButton } from "../ui/button";
import { attempt } from "../ui/toast";

const deliveries = {
  steer: { icon: CornerDownRight, label: "At the next step" },
  queue: { icon: ListEnd, label: "After this turn" },
};

/** Messages that the agent has not been given yet. One taken back goes to `onEdit`, or to the composer. */
export function Queue({ sessionId, onEdit }: { sessionId: string; onEdit?: (text: string) => void }) {
  const session = useSession(sessionId);
  if (!session?.queue.length) return null;
  const remove = ({ id }: QueuedMessage) => call("session.unqueue", { sessionId, messageId: id });
  const edit = async (message: QueuedMessage) => {
    await remove(message);
    if (onEdit) onEdit(message.typed ?? message.text);
    else addToDraft({ folder: session.folder, sessionId }, message.typed ?? message.text, message.images);
  };
  return (
    <ul
      aria-label="Queued"
      className="@container max-h-32 shrink-0 divide-y overflow-y-auto rounded-lg border bg-inset"
    >
      {session.queue.map((message) => {
        const { icon: Icon, label } = deliveries[message.delivery];
        return (
          <li key={message.id} title={label} className="flex h-8 items-center pr-1 pl-3">
            <Icon className="mr-2 text-faint" />
            <span className="grow truncate">
              {shorten(message.typed ?? message.text, 300) || plural(message.images?.length ?? 0, "image")}
            </span>
            <span className="shrink-0 px-2 text-sm text-faint @max-sm:sr-only">{label}</span>
            <IconButton
              size="sm"
              icon={Pencil}
              label="Take back to edit"
              onClick={() => attempt(() => edit(message))}
            />
            <IconButton
              size="sm"
              icon={X}
              label="Remove from the queue"
              onClick={() => attempt(() => remove(message))}
            />
          </li>
        );
      })}
    </ul>
  );
}
