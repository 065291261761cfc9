import { Lock, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Origin } from "#shared/features/settings";
import { type SettingKey, settingTable } from "#shared/settings";
import { shapeOf } from "#shared/settings/values";
import { messageOf } from "#shared/text";
import { Badge } from "../ui/badge";
import { IconButton } from "../ui/button";
import { WithCode } from "../ui/with-code";
import { Control } from "./controls";
import { useSetting } from "./use-setting";

/** Rows for settings, each with the control that its type calls for. */
export function SettingRows({ keys }: { keys: readonly SettingKey[] }) {
  return (
    <div className="divide-y rounded-lg border">
      {keys.map((key) => (
        <SettingRow key={key} name={key} />
      ))}
    </div>
  );
}

function SettingRow({ name }: { name: SettingKey }) {
  const { label, description, type, secret } = settingTable[name];
  const { value, origin, locked, set } = useSetting(name);
  const [error, setError] = useState<string>();
  const save = (next: unknown) =>
    void set(next).then(
      () => setError(undefined),
      (cause: unknown) => setError(messageOf(cause)),
    );

  return (
    <div role="group" aria-label={name} className="flex flex-wrap items-center gap-x-6 gap-y-2 px-3 py-2.5">
      <div className="min-w-0 flex-1 basis-56">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{label}</span>
          <code className="font-mono text-xs wrap-anywhere text-faint">{name}</code>
          <span className="flex items-center gap-2">
            <OriginBadge origin={origin} />
            {origin.layer === "user" && (
              <IconButton
                size="sm"
                icon={Undo2}
                label={`Reset ${label}`}
                className="-my-1 -ml-1"
                onClick={() => save(undefined)}
              />
            )}
          </span>
        </div>
        <p className="text-sm text-faint">
          <WithCode text={description} />
        </p>
      </div>
      <Control
        shape={shapeOf(type)}
        label={label}
        value={value}
        disabled={locked}
        onChange={save}
        secret={secret && (origin.layer === "default" ? "unset" : "set")}
      />
      {error && (
        <p role="alert" className="w-full text-sm wrap-anywhere text-danger">
          {error}
        </p>
      )}
    </div>
  );
}

/** Where a value comes from. One that the user's file cannot change has a lock. */
export function OriginBadge({ origin: { layer, where } }: { origin: Origin }) {
  if (layer === "default") return <span className="text-xs text-faint">· default</span>;
  const text = { omp: "From omp", user: "Set by you", repo: "Set by this repo", flag: where, env: where }[layer];
  const locked = layer !== "omp" && layer !== "user";
  return (
    <span title={layer === "env" ? `Set by the environment variable ${where}` : where} className="flex">
      <Badge tone={locked ? "warning" : layer === "user" ? "accent" : "neutral"}>
        {locked && <Lock role="img" aria-label="Locked" className="size-2.5" />}
        {text}
      </Badge>
    </span>
  );
}
