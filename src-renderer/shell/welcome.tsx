import { FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import type { Place } from "../client/selection";
import { Button } from "../ui/button";
import { baseName } from "../ui/format";
import { Shortcut } from "../ui/shortcut";
import { Logo } from "./logo";
import { runAction, shortcutOf } from "./run-action";
import { Slot } from "./slot";

function Greeting({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex min-h-0 grow basis-0 overflow-y-auto">
      <div className="m-auto flex w-full max-w-xl flex-col items-center gap-3 p-6">
        {/* The outline completes the tile, where the black bird would run into a dark page. */}
        <Logo className="size-12 rounded-[14px] outline -outline-offset-5 outline-on-accent/15" />
        <h2 className="text-center text-xl font-semibold tracking-tight text-balance wrap-anywhere">{title}</h2>
        {children}
      </div>
    </div>
  );
}

export function ChooseFolder() {
  return (
    <Greeting title="Welcome to Corvid">
      <p className="max-w-sm text-center text-muted">
        A coding agent that remembers, and shows its work.
        <br />
        Start with the repo that you want to work on.
      </p>
      <Button variant="primary" icon={FolderOpen} autoFocus onClick={() => runAction("openFolder")} className="mt-2">
        Choose a folder
      </Button>
    </Greeting>
  );
}

const tips = { palette: "Command palette", search: "Search sessions", plan: "Plan first" };

export function EmptyChat({ place }: { place: Place }) {
  return (
    <Greeting title={`What shall we do in ${baseName(place.folder)}?`}>
      {/* A card is something to settle before the first message, so it stands alone. */}
      <div className="mt-2 flex w-full flex-col items-center gap-4 has-[>section]:*:not-[section]:hidden">
        <dl className="grid w-56 gap-1.5 text-muted">
          {Object.entries(tips).map(([id, label]) => (
            <div key={id} className="flex items-center justify-between">
              <dt>{label}</dt>
              <dd className="flex rounded-sm border bg-inset px-1.5 py-px">
                <Shortcut keys={shortcutOf(id) ?? ""} />
              </dd>
            </div>
          ))}
        </dl>
        <Slot name="welcome" place={place} />
      </div>
    </Greeting>
  );
}
