import clsx from "clsx";
import { File, Folder } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { mentionOf } from "#shared/mentions";
import { useQuery } from "../client/query";
import type { Place } from "../client/selection";
import { findSession } from "../client/sessions";
import { baseName } from "../ui/format";
import { ChoiceList, useChoices } from "../ui/picker";

interface Suggestion {
  /** Replaces the word being typed. */
  insert: string;
  name: string;
  hint?: string;
  detail: string;
  icon?: typeof File;
}

/** The `@file` or leading `/command` that ends at the caret. */
function wordAt(text: string, caret: number): string {
  const before = text.slice(Math.max(0, caret - 300), caret);
  return (/^\/[\w:.-]*$/.exec(caret <= 300 ? before : "") ?? /(?<=^|\s)@\S*$/.exec(before))?.[0] ?? "";
}

function useSuggestions({ folder, sessionId }: Place, word: string): { suggestions: Suggestion[]; error?: string } {
  const query = word.slice(1);
  const cwd = findSession(sessionId)?.cwd ?? folder;
  const commands = useQuery("slash.list", word.startsWith("/") ? { folder, sessionId } : undefined).data ?? [];
  const mention = word.startsWith("@") ? { folder: cwd, query } : undefined;
  const { data: paths = [], error } = useQuery("files.complete", mention, { keepPrevious: true });
  const lower = query.toLowerCase();
  const place = (name: string) => name.toLowerCase().indexOf(lower);
  const suggestions = [
    ...commands
      .filter(({ name }) => place(name) >= 0)
      .sort((a, b) => place(a.name) - place(b.name) || a.name.localeCompare(b.name))
      .map(({ name, hint, description }) => ({ insert: `/${name} `, name: `/${name}`, hint, detail: description })),
    ...paths.map((path) => ({
      insert: `${mentionOf(path)} `,
      name: baseName(path),
      detail: path.slice(0, path.lastIndexOf(baseName(path))),
      icon: path.endsWith("/") ? Folder : File,
    })),
  ];
  return { suggestions, error };
}

/** Suggests files and slash commands for the word at the caret. `replace` puts text in place of that word. */
export function useCompletion(
  place: Place,
  text: string,
  caret: number,
  replace: (length: number, insert: string) => void,
) {
  const word = wordAt(text, caret);
  const [dismissed, setDismissed] = useState<string>();
  const { suggestions, error } = useSuggestions(place, dismissed === text ? "" : word);
  const choices = useChoices(suggestions, word, ({ insert }) => replace(word.length, insert));

  function onKeyDown(event: KeyboardEvent): boolean {
    const active = suggestions[choices.active];
    // A command typed in full is ready to send.
    if (!active || (event.key === "Enter" && active.name === text)) return false;
    if (event.key === "Escape") setDismissed(text);
    else if (event.key === "Tab" && !event.shiftKey) choices.pick(active);
    else return choices.onKeyDown(event);
    event.preventDefault();
    return true;
  }

  const list = error ? (
    <p
      role="alert"
      className="popup absolute inset-x-0 bottom-full z-20 mb-2 px-3 py-2 text-sm wrap-anywhere text-danger"
    >
      {error}
    </p>
  ) : (
    <ChoiceList
      label="Suggestions"
      choices={choices}
      className="popup absolute inset-x-0 bottom-full z-20 mb-2 max-h-72"
    >
      {({ name, hint, detail, icon: Icon }) => (
        <>
          {Icon && <Icon className="text-faint" />}
          <span className={clsx("max-w-2/3 shrink-0 truncate", !Icon && "min-w-24")}>{name}</span>
          <span className="truncate text-sm text-faint">{detail}</span>
          {hint && (
            <span className="ml-auto hidden shrink-1000 truncate pl-2 font-mono text-xs text-faint @xl/composer:in-aria-selected:block">
              {hint}
            </span>
          )}
        </>
      )}
    </ChoiceList>
  );
  return { list, onKeyDown, aria: choices.aria };
}
