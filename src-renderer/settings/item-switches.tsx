import type { Item, ItemKind } from "#shared/features/workspace";
import { useQuery } from "../client/query";
import { Switch } from "../ui/choice";
import { Loaded } from "../ui/states";
import { attempt } from "../ui/toast";
import { ItemRow } from "../workspace/item-row";
import { Problems } from "../workspace/problems";
import type { PanelProps } from "./panels";
import { Note, Rows } from "./section";
import { useSetting } from "./use-setting";

interface Props extends PanelProps {
  kinds: ItemKind[];
  /** The list of what is switched off, and how an item is named in it. */
  setting: "disabledExtensions" | "task.disabledAgents";
  entryFor: (item: Item) => string;
  none: string;
}

/** What was found of some kinds, each with a switch. */
export function ItemSwitches({ folder, kinds, setting, entryFor, none }: Props) {
  const query = useQuery("workspace.items", folder ? { folder } : undefined);
  const { value: disabled, locked, set } = useSetting(setting);
  const note = (text: string) => (
    <Rows>
      <Note>{text}</Note>
    </Rows>
  );
  if (!folder) return note("Open a folder to see what is found for it.");

  function toggle(item: Item, on: boolean) {
    const others = disabled.filter((entry) => entry !== entryFor(item));
    attempt(() => set(on ? others : [...others, entryFor(item)]));
  }
  return (
    <Loaded query={query}>
      {({ items, problems }) => {
        const shown = items.filter(({ kind }) => kinds.includes(kind));
        if (shown.length === 0) return note(none);
        return (
          <>
            <Problems
              folder={folder}
              problems={problems.filter(({ path }) => shown.some((item) => item.path === path))}
            />
            <Rows>
              {shown.map((item) => (
                <ItemRow key={item.path ?? item.name} item={item} folder={folder} className="px-3 py-2.5">
                  <Switch
                    label={item.name}
                    checked={item.state !== "disabled"}
                    disabled={locked}
                    onChange={(on) => toggle(item, on)}
                  />
                </ItemRow>
              ))}
            </Rows>
          </>
        );
      }}
    </Loaded>
  );
}
