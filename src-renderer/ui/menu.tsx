import { ContextMenu as BaseContextMenu } from "@base-ui/react/context-menu";
import { Menu as Base } from "@base-ui/react/menu";
import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { Fragment, type ReactElement } from "react";
import { attempt } from "./toast";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  /** What it throws is shown. */
  run(): unknown;
}

interface MenuProps {
  items: MenuItem[];
  /** What opens the menu. */
  children: ReactElement;
}

function Items({ items, align }: { items: MenuItem[]; align?: "end" }) {
  return (
    <Base.Portal>
      <Base.Positioner align={align} sideOffset={4} className="z-40">
        <Base.Popup className="popup max-h-(--available-height) min-w-44 overflow-y-auto p-1">
          {items.map((item, index) => (
            <Fragment key={item.label}>
              {item.danger && index > 0 && !items[index - 1]?.danger && (
                <Base.Separator className="-mx-1 my-1 border-t" />
              )}
              <Base.Item
                disabled={item.disabled}
                onClick={() => attempt(() => item.run())}
                className={clsx("popup-item", item.danger && "text-danger")}
              >
                {item.icon && <item.icon className={clsx(!item.danger && "text-faint")} />}
                {item.label}
              </Base.Item>
            </Fragment>
          ))}
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

export function Menu({ items, children }: MenuProps) {
  return (
    <Base.Root>
      <Base.Trigger render={children} />
      <Items items={items} align="end" />
    </Base.Root>
  );
}

export function ContextMenu({ items, children }: MenuProps) {
  return (
    <BaseContextMenu.Root>
      <BaseContextMenu.Trigger render={children} />
      <Items items={items} />
    </BaseContextMenu.Root>
  );
}
