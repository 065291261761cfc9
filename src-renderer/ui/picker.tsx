import clsx from "clsx";
import { Search } from "lucide-react";
import { Fragment, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { isComposing } from "./shortcut";

export interface Choices<Item> {
  id: string;
  items: readonly Item[];
  active: number;
  setActive: (index: number) => void;
  pick: (item: Item) => void;
  /** Handles the arrows and Enter. Returns true if it used the key. */
  onKeyDown: (event: KeyboardEvent) => boolean;
  /** For the text box that keeps the focus. */
  aria: { "aria-controls"?: string; "aria-activedescendant"?: string };
}

/** A list that is steered from a text box. The first item becomes active whenever `query` changes. */
export function useChoices<Item>(items: readonly Item[], query: string, pick: (item: Item) => void): Choices<Item> {
  const id = useId();
  const [cursor, setCursor] = useState({ query, index: 0 });
  const active = cursor.query === query ? Math.min(cursor.index, items.length - 1) : 0;
  const setActive = (index: number) => setCursor({ query, index });

  function onKeyDown(event: KeyboardEvent): boolean {
    const item = items[Math.max(active, 0)];
    if (item === undefined || event.shiftKey || isComposing(event.nativeEvent)) return false;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = (active + (event.key === "ArrowDown" ? 1 : -1) + items.length) % items.length;
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      pick(item);
    } else {
      return false;
    }
    event.preventDefault();
    return true;
  }

  const aria = items.length > 0 ? { "aria-controls": id, "aria-activedescendant": `${id}-${active}` } : {};
  return { id, items, active, setActive, pick, onKeyDown, aria };
}

interface ChoiceListProps<Item> {
  label: string;
  choices: Choices<Item>;
  /** The heading that an item stands under. */
  groupOf?: (item: Item) => string;
  className?: string;
  children: (item: Item) => ReactNode;
}

export function ChoiceList<Item>({ label, choices, groupOf, className, children }: ChoiceListProps<Item>) {
  const { id, items, active, setActive, pick } = choices;
  if (items.length === 0) return null;
  const groups = items.map((item) => groupOf?.(item));
  return (
    <div
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
      className={clsx("scroll-pt-8 scroll-pb-1 overflow-y-auto p-1", className)}
    >
      {items.map((item, index) => (
        <Fragment key={index}>
          {groups[index] !== groups[index - 1] && (
            <div aria-hidden className="px-2 pt-2 pb-1 text-xs font-medium text-faint">
              {groups[index]}
            </div>
          )}
          <div
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => pick(item)}
            className="popup-item aria-selected:bg-selected"
          >
            {children(item)}
          </div>
        </Fragment>
      ))}
    </div>
  );
}

interface PickerProps<Item> extends Pick<ChoiceListProps<Item>, "groupOf"> {
  label: string;
  placeholder: string;
  query: string;
  onQuery: (query: string) => void;
  /** Already filtered, and few enough to draw. */
  items: readonly Item[];
  onPick: (item: Item) => void;
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A search box over a list, for a dialog or a popover. */
export function Picker<Item>({
  label,
  placeholder,
  query,
  onQuery,
  items,
  onPick,
  groupOf,
  empty = "Nothing matches.",
  children,
}: PickerProps<Item>) {
  const choices = useChoices(items, query, onPick);
  return (
    <div className="flex min-h-0 grow flex-col">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-3">
        <Search className="text-faint" />
        <input
          autoFocus
          role="combobox"
          aria-label={label}
          aria-expanded={items.length > 0}
          {...choices.aria}
          placeholder={placeholder}
          value={query}
          onChange={(event) => onQuery(event.target.value)}
          onKeyDown={choices.onKeyDown}
          className="min-w-0 grow outline-none"
        />
      </div>
      <ChoiceList label={label} choices={choices} groupOf={groupOf} className="max-h-112">
        {children}
      </ChoiceList>
      {items.length === 0 && (
        <div role="status" className="px-3 py-6 text-center text-faint">
          {empty}
        </div>
      )}
    </div>
  );
}

/** Whether `text` holds every word of `query`, in any order and letter case. */
export function matches(query: string, text: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
