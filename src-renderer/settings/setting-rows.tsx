import { Lock, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Origin } from "#shared/features/settings";
import { type SettingKey, settingTable } from "#shared/settings";
import { shapeOf } from "#shared/settings/values";
import { messageOf } from "#shared/text";
import { Badge } from "../ui/badge";
import { IconButton } from "../ui/button";
import { shortPath } from "../ui/format";
import { Control } from "./controls";
import { Row, Rows } from "./section";
import { useSetting } from "./use-setting";

/** Rows for settings, each with the control that its type calls for. */
export function SettingRows({ keys }: { keys: readonly SettingKey[] }) {
  return (
    <Rows>
      {keys.map((key) => (
        <SettingRow key={key} name={key} />
      ))}
    </Rows>
  );
}

/** A number's key ends in its unit. */
const units = { Ms: "ms", Seconds: "s", MiB: "MiB", Percent: "%", Tokens: "tokens", Turns: "turns", Chars: "chars" };

export function SettingRow({ name }: { name: SettingKey }) {
  const { label, description, type, secret } = settingTable[name];
  const { value, origin, locked, set } = useSetting(name);
  const [error, setError] = useState<string>();
  async function save(next: unknown): Promise<boolean> {
    const problem = await set(next).then(() => undefined, messageOf);
    setError(problem?.replace(new RegExp(`^${RegExp.escape(name)} `), "This "));
    return problem === undefined;
  }

  const marks = (
    <>
      <OriginBadge origin={origin} />
      {origin.layer === "user" && (
        <IconButton
          size="sm"
          icon={Undo2}
          label={`Reset ${label}`}
          className="-mx-1"
          onClick={() => void save(undefined)}
        />
      )}
      <code
        title={name}
        className="truncate text-xs text-faint opacity-0 group-focus-within/row:opacity-100 group-hover/row:opacity-100"
      >
        {name}
      </code>
    </>
  );
  return (
    <Row name={name} title={label} marks={marks} description={description} error={error}>
      <Control
        shape={shapeOf(type)}
        label={label}
        value={value}
        unit={Object.entries(units).find(([ending]) => name.endsWith(ending))?.[1]}
        disabled={locked}
        save={save}
        secret={secret && (origin.layer === "default" ? "unset" : "set")}
      />
    </Row>
  );
}

/** Where a value comes from. One that the user's file cannot change has a lock. */
export function OriginBadge({ origin: { layer, where } }: { origin: Origin }) {
  if (layer === "default") return <span className="text-xs text-faint">default</span>;
  const text = { omp: "From omp", user: "Set by you", repo: "Set by this folder", flag: where, env: where }[layer];
  const locked = layer !== "omp" && layer !== "user";
  return (
    <span
      title={layer === "env" ? `Set by the environment variable ${where}` : where && shortPath(where)}
      className="flex"
    >
      <Badge tone={locked ? "warning" : layer === "user" ? "accent" : "neutral"}>
        {locked && <Lock role="img" aria-label="Locked" className="size-2.5" />}
        {text}
      </Badge>
    </span>
  );
}
