import clsx from "clsx";
import { Plus, X } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { isMap, type Shape } from "#shared/settings/values";
import { capitalised } from "#shared/text";
import { thinkingOptions } from "../models/model-control";
import { Button, IconButton } from "../ui/button";
import { Switch } from "../ui/choice";
import { Input } from "../ui/input";
import { Select } from "../ui/select";
import { isComposing } from "../ui/shortcut";

interface ControlProps<Value = unknown> {
  label: string;
  value: Value;
  disabled: boolean;
  /** Gives false if the value was refused. */
  save: (value: unknown) => Promise<boolean>;
}

export function Control({
  shape,
  secret,
  unit,
  ...props
}: ControlProps & { shape: Shape; secret?: "set" | "unset" | false; unit?: string }) {
  const { label, value, disabled, save } = props;
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  const box = {
    "aria-label": label,
    placeholder: secret === "set" ? "••••••••" : "Not set",
    saved: text,
    disabled,
    save: (typed: string) => save(typed.trim() || undefined),
  };
  const choose = (next: unknown) => void save(next);
  switch (shape.kind) {
    case "boolean":
      return <Switch label={label} checked={value === true} disabled={disabled} onChange={choose} />;
    case "choice":
      return (
        <Select
          label={label}
          value={text || undefined}
          placeholder="Not set"
          options={shape.options.map(optionFor)}
          disabled={disabled}
          onChange={choose}
          className="min-w-32"
        />
      );
    case "number":
      return <TextBox {...box} inputMode="decimal" unit={unit} width="w-32" className="tabular-nums" />;
    case "text":
      return <TextBox {...box} type={secret ? "password" : "text"} width="w-60" />;
    case "list":
      return <ListEditor {...props} value={Array.isArray(value) ? value.map(String) : []} />;
    case "map":
      return <MapEditor {...props} of={shape.of} value={isMap(value) ? value : {}} />;
    case "other":
      return <span className="text-sm text-faint">Edit in config.yml</span>;
  }
}

function optionFor(value: string): { value: string; label: string } {
  const known = thinkingOptions.find((option) => option.value === value);
  return known ?? { value, label: capitalised(value.replaceAll("-", " ")) };
}

interface TextBoxProps extends ComponentProps<"input"> {
  saved: string;
  width: string;
  unit?: string;
  save: (text: string) => Promise<boolean>;
}

/** Saves on Enter or on leaving, so that half a value is never applied. What is refused stays, to be corrected. */
function TextBox({ saved, save, width, unit, className, ...props }: TextBoxProps) {
  const [draft, setDraft] = useState<string>();
  const [refused, setRefused] = useState(false);
  async function submit() {
    if (draft === undefined) return;
    const accepted = (draft === saved && !refused) || (await save(draft));
    setRefused(!accepted);
    if (accepted) setDraft((now) => (now === draft ? undefined : now));
  }
  return (
    <div className={clsx("relative", width)}>
      <Input
        {...props}
        aria-invalid={refused}
        value={draft ?? saved}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={() => void submit()}
        onKeyDown={(event) => event.key === "Enter" && !isComposing(event.nativeEvent) && void submit()}
        className={clsx("text-ellipsis", className)}
      />
      {unit && <span className="pointer-events-none absolute top-1.25 right-2 text-sm text-faint">{unit}</span>}
    </div>
  );
}

function ListEditor({ label, value, disabled, save }: ControlProps<string[]>) {
  const add = async (item: string) => !item.trim() || save([...new Set([...value, item.trim()])]);
  return (
    <>
      <TextBox
        aria-label={`Add to ${label}`}
        placeholder="Type and press Enter to add"
        saved=""
        disabled={disabled}
        save={add}
        width="w-60"
      />
      {value.length > 0 && (
        <ul aria-label={label} className="flex w-full flex-wrap gap-1.5">
          {value.map((item) => (
            <li key={item} className="flex min-w-0 items-center rounded-md border bg-inset pl-2">
              <span className="font-mono text-xs wrap-anywhere">{item}</span>
              <IconButton
                size="sm"
                icon={X}
                label={`Remove ${item}`}
                disabled={disabled}
                onClick={() => void save(value.filter((other) => other !== item))}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function MapEditor({ label, of, value, disabled, save }: ControlProps<Record<string, unknown>> & { of: Shape }) {
  const [newName, setNewName] = useState<string>();
  function put(name: string, item: unknown): Promise<boolean> {
    return save(
      Object.fromEntries(Object.entries({ ...value, [name]: item }).filter(([, each]) => each !== undefined)),
    );
  }
  async function add(name: string, item: unknown): Promise<boolean> {
    const accepted = await put(name.trim(), item);
    if (accepted) setNewName(undefined);
    return accepted;
  }
  return (
    <>
      <Button icon={Plus} aria-label={`Add to ${label}`} disabled={disabled} onClick={() => setNewName("")}>
        Add
      </Button>
      <ul aria-label={label} className="flex w-full flex-col gap-1.5 empty:hidden">
        {Object.entries(value).map(([name, item]) => (
          <li key={name} className="flex flex-wrap items-center gap-1.5">
            <span className="min-w-0 grow font-mono text-sm wrap-anywhere">{name}</span>
            <Control
              shape={of}
              label={`${label}: ${name}`}
              value={item}
              disabled={disabled}
              save={(next) => put(name, next)}
            />
            <IconButton
              icon={X}
              label={`Remove ${name}`}
              disabled={disabled}
              onClick={() => void put(name, undefined)}
            />
          </li>
        ))}
        {newName !== undefined && (
          <li className="flex items-center gap-1.5">
            <Input
              aria-label="Name"
              placeholder="Name"
              autoFocus
              value={newName}
              onChange={(event) => setNewName(event.target.value)}
              className="flex-1"
            />
            <Control
              shape={of}
              label="Value"
              value={undefined}
              disabled={!newName.trim()}
              save={(item) => add(newName, item)}
            />
            <IconButton icon={X} label="Cancel" onClick={() => setNewName(undefined)} />
          </li>
        )}
      </ul>
    </>
  );
}
