import clsx from "clsx";
import { ChevronRight, CircleHelp, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type Choice, describeConflict, describeDoubt, type Doubt, type PlannedFile } from "#shared/changes";
import type { EntryOf } from "#shared/entries";
import type { Reach } from "#shared/features/undo-entries";
import { capitalised, plural, shorten } from "#shared/text";
import { call } from "../client/call";
import { addToDraft } from "../client/drafts";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { DiffStat } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { Checkbox, Segmented } from "../ui/choice";
import { Dialog } from "../ui/dialog";
import { Textarea } from "../ui/input";
import { isPressed } from "../ui/shortcut";
import { Callout, Loaded } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { VirtualList } from "../ui/virtual-list";
import { WithCode } from "../ui/with-code";
import { FilePath, QueriedDiff, Subagents } from "./file-parts";

interface RewindProps {
  place: Place & { sessionId: string };
  message: EntryOf<"user">;
  /** The message is edited here, and sent again after the rewind. */
  editing: boolean;
  onClose: () => void;
}

interface Request {
  sessionId: string;
  seq: number;
  choices: Record<string, Choice>;
}

const reaches = [
  { value: "both", label: "Chat and files" },
  { value: "chat", label: "Chat only" },
  { value: "files", label: "Files only" },
] as const;

export function RewindDialog({ place, message, editing, onClose }: RewindProps) {
  const original = message.typed ?? message.text;
  const [text, setText] = useState(original);
  const [reach, setReach] = useState<Reach>("both");
  const [choices, setChoices] = useState<Request["choices"]>({});
  const [working, attempt] = useAttempt();
  const request = { sessionId: place.sessionId, seq: message.seq, choices };
  const preview = useQuery("undo.preview", request, { keepPrevious: true });
  const ready = preview.data !== undefined && !preview.loading && text.trim() !== "";

  async function go() {
    if (editing && reach !== "files") await call("undo.resend", { ...request, reach, text });
    else await call("undo.rewind", { ...request, reach });
    onClose();
    if (!editing && reach !== "files") addToDraft(place, original, message.images);
  }

  const footer = (
    <>
      <span className="mr-auto text-sm text-faint">Everything is saved first, and can be brought back.</span>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" busy={working} disabled={!ready} onClick={() => attempt(go)}>
        {editing ? "Resend" : "Rewind"}
      </Button>
    </>
  );
  return (
    <Dialog title={editing ? "Edit and resend" : "Rewind to before this message"} onClose={onClose} footer={footer}>
      {editing ? (
        <Textarea
          aria-label="Edited message"
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => isPressed("Mod+Enter", event.nativeEvent) && ready && !working && attempt(go)}
        />
      ) : (
        <blockquote className="line-clamp-3 border-l-2 border-line-strong pl-3 wrap-anywhere text-muted">
          {shorten(original, 400)}
        </blockquote>
      )}
      <div className="flex items-center gap-2">
        <span className="text-muted">Rewind</span>
        <Segmented
          label="What to rewind"
          value={reach}
          options={editing ? reaches.slice(0, 2) : reaches}
          onChange={setReach}
        />
      </div>
      <Loaded query={preview} failure="The rewind could not be previewed">
        {({ files, messages, expired }) => (
          <>
            <p className="text-muted">{summarise(reach, messages, files)}</p>
            {reach !== "chat" && expired && (
              <Callout tone="warning">Some changes from that far back are no longer stored, so they will stay.</Callout>
            )}
            {reach !== "chat" && files.length > 0 && (
              <PlannedFiles
                files={files}
                request={request}
                choose={(path, choice) => setChoices({ ...choices, [path]: choice })}
              />
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function summarise(reach: Reach, messages: number, files: PlannedFile[]): string {
  const changing = files.filter(({ action }) => action !== "keep").length;
  const chat = reach === "files" ? "The chat stays as it is." : `The chat goes back by ${plural(messages, "message")}.`;
  if (reach === "chat") return `${chat} Files stay as they are.`;
  return changing === 0 ? `${chat} No files will change.` : `${chat} ${plural(changing, "file")} will change.`;
}

interface FilesProps {
  files: PlannedFile[];
  request: Request;
  choose: (path: string, choice: Choice) => void;
}

/** Up to this many rows are simply drawn, so that the list is as tall as they are. */
const fewFiles = 50;

function PlannedFiles({ files, ...rest }: FilesProps) {
  // What needs a decision comes first.
  const weight = (file: PlannedFile) => (file.conflict ? 0 : file.obstacle ? 1 : file.doubt ? 2 : 3);
  const byWeight = files.toSorted((a, b) => weight(a) - weight(b));
  // Files with nothing but the same doubt stand together, under one remark.
  const groups = [
    ...Map.groupBy(byWeight, (file) =>
      file.doubt && !file.conflict && !file.obstacle ? describeDoubt(file.doubt) : file,
    ).values(),
  ];
  const sorted = groups.flatMap((group) =>
    group.map((file, index) => ({ file, first: index === 0, sharing: group.length })),
  );
  const draw = ({ file, first, sharing }: (typeof sorted)[number]) => (
    <div key={file.path} className="border-b">
      {first && sharing > 1 && file.doubt && <SharedDoubt doubt={file.doubt} files={sharing} />}
      <PlannedRow file={file} grouped={sharing > 1} {...rest} />
    </div>
  );
  const frame = { role: "group", "aria-label": "Files", className: "@container rounded-lg border" };
  if (files.length <= fewFiles)
    return (
      <div {...frame} className={clsx(frame.className, "*:last:border-b-0")}>
        {sorted.map(draw)}
      </div>
    );
  return (
    <VirtualList {...frame} items={sorted} className={clsx(frame.className, "h-90")}>
      {draw}
    </VirtualList>
  );
}

function SharedDoubt({ doubt, files }: { doubt: Doubt; files: number }) {
  return (
    <div className="flex items-start gap-2 px-2.5 pt-2 text-sm text-faint">
      <CircleHelp className="mt-0.5" />
      <span className="min-w-0 wrap-anywhere">
        <WithCode
          text={`Each of the next ${plural(files, "file")} ${doubt.origin === "moved" ? "was " : ""}${describeDoubt(doubt)}.`}
        />
      </span>
    </div>
  );
}

const outcomes: Record<PlannedFile["action"], [label: string, colour: string]> = {
  restore: ["To restore", "text-muted"],
  recreate: ["To bring back", "text-success"],
  delete: ["To delete", "text-danger"],
  keep: ["Stays as it is", "text-faint"],
};

const resolutions = [
  { value: "revert", label: "Keep mine" },
  { value: "overwrite", label: "Overwrite" },
] as const;

interface RowProps extends Omit<FilesProps, "files"> {
  file: PlannedFile;
  /** Its doubt is told above, for several files at once. */
  grouped: boolean;
}

function PlannedRow({ file, grouped, request, choose }: RowProps) {
  const { path, action, conflict, doubt, obstacle } = file;
  const [open, setOpen] = useState(false);
  const diff = useQuery("undo.diff", open ? { ...request, path } : undefined);
  const choice = request.choices[path];
  const included = choice ? choice !== "keep" : action !== "keep" || conflict !== undefined;
  const [label, colour] = outcomes[action];
  const remarks = [conflict && describeConflict(conflict), doubt && !grouped && describeDoubt(doubt), obstacle];
  return (
    <div role="group" aria-label={path}>
      <div className="flex min-h-8 items-center gap-2 pr-1 pl-2.5">
        <div className="min-w-0 grow">
          <Checkbox
            checked={included}
            disabled={obstacle !== undefined}
            onChange={(checked) => choose(path, checked ? "revert" : "keep")}
          >
            <FilePath path={path} />
          </Checkbox>
        </div>
        <Subagents agents={file.agents} />
        <DiffStat added={file.added} removed={file.removed} />
        <span className={clsx("w-20 shrink-0 text-right text-sm", colour)}>{label}</span>
        <IconButton
          size="sm"
          icon={ChevronRight}
          label="Show what changes"
          aria-expanded={open}
          disabled={action === "keep"}
          className={clsx(open && "rotate-90")}
          onClick={() => setOpen(!open)}
        />
      </div>
      {remarks.some(Boolean) && (
        <div className={clsx("flex items-start gap-2 px-2.5 pb-2 text-sm", conflict ? "text-warning" : "text-faint")}>
          {conflict || obstacle ? <TriangleAlert className="mt-0.5" /> : <CircleHelp className="mt-0.5" />}
          <span className="min-w-0 grow wrap-anywhere">
            {conflict && <b className="font-medium">Conflict. </b>}
            <WithCode text={`${capitalised(remarks.filter(Boolean).join("; "))}.`} />
          </span>
          {conflict && included && (
            <Segmented
              label={`Conflict in ${path}`}
              value={choice === "overwrite" ? choice : "revert"}
              options={resolutions}
              onChange={(next) => choose(path, next)}
              className="-my-0.75"
            />
          )}
        </div>
      )}
      {open && action !== "keep" && (
        <div className="flex flex-col border-t">
          <QueriedDiff query={diff} path={path} />
        </div>
      )}
    </div>
  );
}
