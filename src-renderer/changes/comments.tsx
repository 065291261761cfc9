import { ChevronUp, Send, Trash2 } from "lucide-react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { plural } from "#shared/text";
import { call, onEvents } from "../client/call";
import { Button, IconButton } from "../ui/button";
import { Textarea } from "../ui/input";
import type { DiffLine } from "../ui/patch";
import { Popover } from "../ui/popover";
import { toast, useAttempt } from "../ui/toast";
import { FilePath } from "./file-parts";

interface Comment {
  path: string;
  line: DiffLine;
  text: string;
}

const none: Comment[] = [];
/** Unsent comments, by session. They outlive the pane, which is mounted only while it shows, and the window. */
const useAllComments = create<Record<string, Comment[] | undefined>>()(
  persist(() => ({}), { name: "review-comments" }),
);

onEvents((events) => {
  for (const event of events) if (event.type === "sessionDeleted") useAllComments.setState({ [event.id]: undefined });
});

const isWritten = ({ text }: Comment) => text.trim() !== "";

export function useWrittenComments(sessionId: string): Comment[] {
  return useAllComments((all) => all[sessionId] ?? none).filter(isWritten);
}

function change(sessionId: string, update: (comments: Comment[]) => Comment[]): void {
  useAllComments.setState((all) => ({ [sessionId]: update(all[sessionId] ?? none) }));
}

function remove(sessionId: string, removed: Comment[]): void {
  change(sessionId, (all) => all.filter((comment) => !removed.includes(comment)));
}

function numberOf(line: DiffLine): number | undefined {
  return line.newNumber ?? line.oldNumber;
}

/** Once the file changes, another line can have the same number. */
function isOn(comment: Comment, path: string, line: DiffLine): boolean {
  const sameSide = (comment.line.kind === "removed") === (line.kind === "removed");
  const sameLine = numberOf(comment.line) === numberOf(line) && comment.line.text === line.text;
  return comment.path === path && sameSide && sameLine;
}

/** The comment that was just started, and takes the focus once. */
let started: Comment | undefined;

export function startComment(sessionId: string, path: string, line: DiffLine): void {
  change(sessionId, (comments) => {
    if (comments.some((comment) => isOn(comment, path, line))) return comments;
    started = { path, line, text: "" };
    return [...comments, started];
  });
}

export function CommentBox({ sessionId, path, line }: { sessionId: string; path: string; line: DiffLine }) {
  const comment = useAllComments((all) => all[sessionId]?.find((each) => isOn(each, path, line)));
  if (!comment) return null;
  const write = (text: string) =>
    change(sessionId, (all) => all.map((each) => (each === comment ? { ...each, text } : each)));
  return (
    <div className="flex items-start gap-1 border-y bg-inset py-2 pr-1 pl-3 text-base">
      <Textarea
        aria-label={`Comment on line ${numberOf(line)}`}
        placeholder="What should change here?"
        autoFocus={comment === started}
        onBlur={() => (started = undefined)}
        value={comment.text}
        onChange={(event) => write(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && comment.text === "" && remove(sessionId, [comment])}
      />
      <IconButton size="sm" icon={Trash2} label="Delete comment" onClick={() => remove(sessionId, [comment])} />
    </div>
  );
}

function asMessage(comments: Comment[]): string {
  const ordered = comments.toSorted(
    (a, b) => a.path.localeCompare(b.path) || (numberOf(a.line) ?? 0) - (numberOf(b.line) ?? 0),
  );
  const sections = ordered.map(({ path, line, text }) => {
    const place = `${path}:${numberOf(line)}${line.kind === "removed" ? " (removed line)" : ""}`;
    return `${place}\n> ${line.text.trim()}\n${text.trim()}`;
  });
  return ["Please address these review comments.", ...sections].join("\n\n");
}

/** Also holds those whose line the diff no longer shows. */
function CommentList({ sessionId, comments }: { sessionId: string; comments: Comment[] }) {
  return (
    <ul className="divide-y">
      {comments.map((comment, index) => (
        <li key={index} className="py-2 pr-1.5 pl-3">
          <div className="flex items-center gap-2">
            <FilePath path={comment.path} />
            <span className="shrink-0 text-sm text-faint">Line {numberOf(comment.line)}</span>
            <IconButton size="sm" icon={Trash2} label="Delete comment" onClick={() => remove(sessionId, [comment])} />
          </div>
          <code className="block truncate text-xs text-faint">{comment.line.text}</code>
          <p className="mt-1 wrap-anywhere whitespace-pre-wrap">{comment.text}</p>
        </li>
      ))}
    </ul>
  );
}

/** With `invite`, it says how to comment while there are none. */
export function CommentsBar({ sessionId, invite }: { sessionId: string; invite: boolean }) {
  const written = useWrittenComments(sessionId);
  const [sending, attempt] = useAttempt();
  const bar = "flex h-10 shrink-0 items-center gap-1.5 border-t";
  if (written.length === 0) {
    return invite && <p className={`${bar} px-3 text-sm text-faint`}>Click a line's number to comment on it.</p>;
  }

  async function send() {
    await call("session.prompt", { sessionId, text: asMessage(written), delivery: "queue" });
    remove(sessionId, written);
  }
  function discard() {
    remove(sessionId, written);
    const run = () => change(sessionId, (all) => [...written, ...all]);
    toast(`Discarded ${plural(written.length, "comment")}.`, { label: "Undo", run });
  }
  const count = (
    <Button variant="ghost" size="sm" className="mr-auto">
      {plural(written.length, "comment")}
      <ChevronUp className="size-3 text-faint" />
    </Button>
  );
  return (
    <div className={`${bar} px-2`}>
      <Popover label="Unsent comments" side="top" trigger={count} className="w-80">
        <CommentList sessionId={sessionId} comments={written} />
      </Popover>
      <Button variant="ghost" size="sm" onClick={discard}>
        Discard
      </Button>
      <Button variant="primary" size="sm" icon={Send} busy={sending} onClick={() => attempt(send)}>
        Send comments
      </Button>
    </div>
  );
}
