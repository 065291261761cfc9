import { ArrowUp, ImagePlus, ListEnd, Square, X } from "lucide-react";
import { useRef } from "react";
import { Thumbnail } from "../chat/thumbnail";
import { call } from "../client/call";
import { changeDraft, draftKey, emptyDraft, focusComposer, useDrafts } from "../client/drafts";
import type { Place } from "../client/selection";
import { useBusy } from "../client/sessions";
import { shortcutOf } from "../shell/run-action";
import { Slot } from "../shell/slot";
import { IconButton } from "../ui/button";
import { attempt } from "../ui/toast";
import { imageTypes } from "./images";
import { MessageBox } from "./message-box";
import { Meter } from "./meter";
import { Modes } from "./modes";
import { attachImages, sendDraft } from "./send";

function Attachments({ place }: { place: Place }) {
  const images = useDrafts((drafts) => (drafts[draftKey(place)] ?? emptyDraft).images);
  const remove = (index: number) => changeDraft(place, () => ({ images: images.toSpliced(index, 1) }));
  return (
    <div className="flex flex-wrap gap-3 px-3 pt-3 empty:hidden">
      {images.map((image, index) => (
        <div key={index} className="relative flex">
          <Thumbnail image={image} />
          <IconButton
            icon={X}
            size="sm"
            variant="secondary"
            label="Remove image"
            onClick={() => remove(index)}
            className="absolute -top-2 -right-2 size-5! rounded-full!"
          />
        </div>
      ))}
    </div>
  );
}

function AttachButton({ place }: { place: Place }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} size="sm" label="Attach images" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={imageTypes.join()}
        onChange={({ target }) => {
          attempt(() => attachImages(place, [...(target.files ?? [])]));
          target.value = "";
        }}
      />
    </>
  );
}

function SendButtons({ place, busy }: { place: Place; busy: boolean }) {
  const { sessionId } = place;
  const empty = useDrafts((drafts) => {
    const { text, images } = drafts[draftKey(place)] ?? emptyDraft;
    return !text.trim() && images.length === 0;
  });
  const act = (work: () => unknown) => () => {
    attempt(work);
    focusComposer();
  };
  return (
    <>
      {busy && !empty && (
        <IconButton
          icon={ListEnd}
          label="Queue for after this turn"
          shortcut="Alt+Enter"
          onClick={act(() => sendDraft(place, "queue"))}
        />
      )}
      {busy && sessionId && (
        <IconButton
          icon={Square}
          variant="secondary"
          label="Stop"
          shortcut={shortcutOf("stop")}
          onClick={act(() => call("session.stop", { sessionId }))}
          className="*:size-3 *:fill-current"
        />
      )}
      <IconButton
        icon={ArrowUp}
        variant="primary"
        label="Send"
        shortcut="Enter"
        disabled={empty}
        onClick={act(() => sendDraft(place, "steer"))}
      />
    </>
  );
}

export function Composer({ place }: { place: Place }) {
  const busy = useBusy(place.sessionId);
  const placeholder = busy
    ? "Steer the agent, or queue with Alt+Enter"
    : "Ask for a change, @ for files, / for commands";
  return (
    <div className="@container/composer relative shrink-0 rounded-xl border border-line-strong bg-raised shadow-card has-[textarea:focus]:border-accent/55">
      <Attachments place={place} />
      <MessageBox place={place} placeholder={placeholder} />
      <div className="flex items-center gap-1 px-1.5 pb-1.5">
        <div className="flex min-w-0 grow items-center @md/composer:gap-0.5">
          <AttachButton place={place} />
          <Slot name="composerControls" place={place} />
          <Modes place={place} />
        </div>
        <div className="flex shrink-0 items-center gap-1">
          {place.sessionId && <Meter sessionId={place.sessionId} />}
          <SendButtons place={place} busy={busy} />
        </div>
      </div>
    </div>
  );
}
