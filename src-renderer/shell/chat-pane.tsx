import { Todos } from "../chat/todos";
import { Transcript } from "../chat/transcript";
import type { Place } from "../client/selection";
import { useSessionView } from "../client/session-view";
import { Composer } from "../composer/composer";
import { Queue } from "../composer/queue";
import { attachImages } from "../composer/send";
import { Requests } from "../requests/requests";
import { Boundary } from "../ui/states";
import { attempt } from "../ui/toast";
import { Header } from "./header";
import { Slot } from "./slot";
import { EmptyChat } from "./welcome";

export function ChatPane({ place }: { place: Place }) {
  const { sessionId } = place;
  const untouched = useSessionView(sessionId, ({ entries, info }) => entries.length === 0 && info.status !== "running");
  return (
    <div
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => {
        const files = [...event.dataTransfer.files];
        if (files.length > 0) event.preventDefault();
        attempt(() => attachImages(place, files));
      }}
      className="flex min-h-0 grow flex-col"
    >
      <Header place={place} />
      <div className="flex min-h-16 grow basis-0 flex-col contain-strict">
        <Boundary key={sessionId}>
          {sessionId && !untouched ? <Transcript sessionId={sessionId} /> : <EmptyChat place={place} />}
        </Boundary>
      </div>
      {/* The margins stand for the transcript's scrollbar gutters, so that the edges of both line up. */}
      <div className="mx-auto flex min-h-0 w-[calc(100%-20px)] max-w-chat flex-col gap-2 px-1.5 pb-4">
        <Slot name="banners" place={place} />
        {sessionId && (
          <Boundary key={sessionId} quiet>
            <Todos sessionId={sessionId} />
            <Queue sessionId={sessionId} />
            <Requests sessionId={sessionId} />
          </Boundary>
        )}
        <Composer place={place} />
      </div>
    </div>
  );
}
