import { Select as Base } from "@base-ui/react/select";
import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import type { Option } from "./choice";

interface SelectProps<Value extends string> {
  /** Its accessible name, when no `Field` gives it one. */
  label?: string;
  value: Value | undefined;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
  placeholder?: string;
  icon?: LucideIcon;
  /** Small and without a border, for toolbars. */
  quiet?: boolean;
  disabled?: boolean;
  className?: string;
}

export function Select<Value extends string>(props: SelectProps<Value>) {
  const { label, value, options, onChange, placeholder, icon: Icon, quiet, disabled, className } = props;
  const look = quiet
    ? "h-6 gap-1 text-sm font-medium text-muted hover:bg-hover hover:text-ink data-popup-open:bg-selected"
    : "h-7 gap-2 border border-line-strong bg-raised shadow-card aria-invalid:border-danger";
  return (
    <Base.Root
      items={options}
      value={value ?? null}
      disabled={disabled}
      onValueChange={(next) => next !== null && onChange(next)}
    >
      <Base.Trigger
        aria-label={label}
        title={
          quiet
            ? [label, options.find((option) => option.value === value)?.label].filter(Boolean).join(": ")
            : undefined
        }
        className={clsx("inline-flex min-w-0 items-center rounded-md px-2 data-disabled:opacity-50", look, className)}
      >
        {Icon && <Icon />}
        <Base.Value placeholder={placeholder} className="grow truncate text-left data-placeholder:text-faint" />
        <ChevronDown className="size-3 text-faint" />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner alignItemWithTrigger={false} align="start" sideOffset={4} className="z-40">
          <Base.Popup
            aria-label={label}
            className="popup max-h-[min(24rem,var(--available-height))] max-w-md min-w-(--anchor-width) overflow-y-auto p-1"
          >
            {options.map((option) => (
              <Base.Item key={option.value} value={option.value} disabled={option.disabled} className="popup-item">
                <div className="min-w-0 grow">
                  <Base.ItemText>{option.label}</Base.ItemText>
                  {option.description && <div className="text-sm text-faint">{option.description}</div>}
                </div>
                <Check className={clsx("text-accent", option.value !== value && "invisible")} />
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
