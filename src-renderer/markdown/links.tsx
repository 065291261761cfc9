import { createContext, lazy, type MouseEvent, type ReactNode, use } from "react";
import { call } from "../client/call";
import { currentPlace, type Place } from "../client/selection";
import { findSession } from "../client/sessions";
import { installed } from "../feature";
import { shortPath } from "../ui/format";
import { openDialog } from "../ui/overlays";
import { attempt } from "../ui/toast";
import { splitAtCandidates, type Target, targetOfHref, targetOfWord } from "./targets";

const AddressDialog = lazy(() => import("./address-dialog"));

/** The session whose paths and addresses the links inside it mean. It is the selected one by default. */
export const LinkPlace = createContext<Place | undefined>(undefined);

/** Whether the home folder is written as `~`. Links keep the whole path, and so do commands, where a `~` may not expand. */
export const ShortPaths = createContext(false);

async function open(target: Target, place = currentPlace()): Promise<unknown> {
  if (target.kind === "web") return call("desktop.openLink", { url: target.url });
  if (!place) return undefined;
  const { folder, sessionId } = place;
  if (target.kind === "file") {
    return call("desktop.openFile", {
      folder: findSession(sessionId)?.cwd ?? folder,
      path: target.path,
      line: target.line,
    });
  }
  const opener = installed.map(({ links }) => links?.[target.scheme]).find(Boolean);
  if (opener) return opener(target.url, place);
  if (!sessionId) throw new Error(`Open a session to read ${target.url}.`);
  return openDialog((close) => <AddressDialog sessionId={sessionId} url={target.url} onClose={close} />);
}

export function TargetLink({ target, children }: { target: Target | undefined; children: ReactNode }) {
  const place = use(LinkPlace);
  if (!target) return children;
  const follow = (event: MouseEvent) => {
    event.preventDefault();
    attempt(() => open(target, place));
  };
  return (
    <a
      href={target.kind === "web" ? target.url : "#"}
      title={target.kind === "file" ? `Open ${target.path} in your editor` : target.url}
      onClick={follow}
      className="rounded-sm text-accent underline decoration-accent/35 underline-offset-3 hover:decoration-accent"
    >
      {children}
    </a>
  );
}

export function Link({ href, children }: { href: string; children: ReactNode }) {
  return <TargetLink target={targetOfHref(href)}>{children}</TargetLink>;
}

export function InlineCode({ code }: { code: string }) {
  const target = targetOfWord(code);
  return (
    <TargetLink target={target}>
      <code>{use(ShortPaths) && target ? shortPath(code) : code}</code>
    </TargetLink>
  );
}

/** Plain text, in which paths and addresses are links. */
export function LinkedText({ text }: { text: string }) {
  const short = use(ShortPaths);
  const pieces = splitAtCandidates(text);
  const isQuoted = (index: number) => /["']$/.test(pieces[index - 1] ?? "");
  return pieces.map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <TargetLink key={index} target={targetOfWord(piece.replace(/^@/, ""))}>
        {short && !isQuoted(index) ? shortPath(piece) : piece}
      </TargetLink>
    ),
  );
}
