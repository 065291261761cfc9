import { Checkbox as BaseCheckbox } from "@base-ui/react/checkbox";
import { Radio } from "@base-ui/react/radio";
import { RadioGroup as BaseRadioGroup } from "@base-ui/react/radio-group";
import { Switch as BaseSwitch } from "@base-ui/react/switch";
import clsx from "clsx";
import { Check } from "lucide-react";
import { type ReactNode, useId } from "react";

export interface Option<Value extends string> {
  value: Value;
  label: string;
  description?: ReactNode;
  disabled?: boolean;
}

interface ToggleProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

/** `label` is its accessible name, when no `Field` gives it one. */
export function Switch({ label, checked, onChange, disabled }: ToggleProps & { label?: string }) {
  return (
    <BaseSwitch.Root
      aria-label={label}
      checked={checked}
      disabled={disabled}
      onCheckedChange={(next) => onChange(next)}
      className="flex h-4 w-7 shrink-0 rounded-full bg-faint/60 p-0.5 outline-offset-1 data-checked:bg-accent-solid data-disabled:opacity-50"
    >
      <BaseSwitch.Thumb className="size-3 rounded-full bg-on-accent shadow-card transition-transform data-checked:translate-x-3" />
    </BaseSwitch.Root>
  );
}

const mark =
  "mt-0.75 grid size-3.5 shrink-0 place-items-center border border-faint outline-offset-1 data-checked:border-accent-solid data-checked:bg-accent-solid";

const optionBox =
  "gap-2.5 rounded-lg border px-3 py-1.5 hover:bg-hover has-data-checked:border-accent/60 has-data-checked:bg-accent/6";

interface CheckboxProps extends ToggleProps {
  /** Drawn like an option of a `RadioGroup`. */
  boxed?: boolean;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, disabled, boxed, children }: CheckboxProps) {
  return (
    <label className={clsx("flex min-w-0 has-data-disabled:opacity-50", boxed ? optionBox : "gap-2")}>
      <BaseCheckbox.Root
        checked={checked}
        disabled={disabled}
        onCheckedChange={(next) => onChange(next)}
        className={clsx(mark, "rounded-sm")}
      >
        <BaseCheckbox.Indicator>
          <Check className="size-2.5 text-on-accent" strokeWidth={4} />
        </BaseCheckbox.Indicator>
      </BaseCheckbox.Root>
      {children}
    </label>
  );
}

interface GroupProps<Value extends string> {
  label: string;
  value: Value | undefined;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
  className?: string;
}

/** Each radio's accessible name is its label alone. */
export function RadioGroup<Value extends string>({ label, value, options, onChange, className }: GroupProps<Value>) {
  const id = useId();
  return (
    <BaseRadioGroup<Value | null>
      aria-label={label}
      value={value ?? null}
      onValueChange={(next) => next !== null && onChange(next)}
      className={clsx("grid gap-1.5", className)}
    >
      {options.map((option, index) => (
        <label key={option.value} className={clsx("flex has-data-disabled:opacity-50", optionBox)}>
          <Radio.Root
            value={option.value}
            disabled={option.disabled}
            aria-labelledby={`${id}-${index}`}
            aria-describedby={`${id}-${index}-more`}
            className={clsx(mark, "rounded-full")}
          >
            <Radio.Indicator className="size-1.5 rounded-full bg-on-accent" />
          </Radio.Root>
          <span className="grid min-w-0 content-start">
            <span id={`${id}-${index}`} className={clsx("wrap-anywhere", option.description && "font-medium")}>
              {option.label}
            </span>
            <span id={`${id}-${index}-more`} className="text-sm text-faint">
              {option.description}
            </span>
          </span>
        </label>
      ))}
    </BaseRadioGroup>
  );
}

/** A few short choices side by side, such as Unified and Split. */
export function Segmented<Value extends string>({ label, value, options, onChange, className }: GroupProps<Value>) {
  return (
    <BaseRadioGroup<Value | null>
      aria-label={label}
      value={value ?? null}
      onValueChange={(next) => next !== null && onChange(next)}
      className={clsx("inline-flex shrink-0 rounded-md bg-hover p-0.5", className)}
    >
      {options.map((option) => (
        <Radio.Root
          key={option.value}
          value={option.value}
          disabled={option.disabled}
          className="flex h-5 cursor-default items-center rounded-sm px-2 text-sm font-medium whitespace-nowrap text-muted select-none hover:text-ink data-checked:bg-raised data-checked:text-ink data-checked:shadow-card data-checked:ring data-checked:ring-line data-disabled:opacity-50"
        >
          {option.label}
        </Radio.Root>
      ))}
    </BaseRadioGroup>
  );
}

interface CheckboxGroupProps extends Pick<GroupProps<string>, "label" | "options"> {
  value: string[];
  onChange: (value: string[]) => void;
}

export function CheckboxGroup({ label, options, value, onChange }: CheckboxGroupProps) {
  return (
    <div role="group" aria-label={label} className="grid gap-1.5">
      {options.map((option) => (
        <Checkbox
          key={option.value}
          boxed
          checked={value.includes(option.value)}
          onChange={(checked) =>
            onChange(checked ? [...value, option.value] : value.filter((other) => other !== option.value))
          }
        >
          <span className="wrap-anywhere">{option.label}</span>
        </Checkbox>
      ))}
    </div>
  );
}
