import clsx from "clsx";
import { ChevronDown, Lightbulb, Plug } from "lucide-react";
import { lazy, useEffect, useState } from "react";
import type { SessionOptions, ThinkingLevel } from "#shared/sessions";
import { call } from "../client/call";
import { draftKey, useDrafts } from "../client/drafts";
import { type Place, setSessionOptions, useSessionOptions } from "../client/selection";
import { Button } from "../ui/button";
import type { Option } from "../ui/choice";
import { shortPath } from "../ui/format";
import { Popover } from "../ui/popover";
import { Select } from "../ui/select";
import { attempt } from "../ui/toast";
import { openConnect } from "./open-connect";
import { useModel } from "./use-model";

const ModelList = lazy(() => import("./model-list"));

export const thinkingOptions: Option<ThinkingLevel>[] = [
  { value: "off", label: "Off" },
  { value: "minimal", label: "Minimal" },
  { value: "low", label: "Low" },
  { value: "medium", label: "Medium" },
  { value: "high", label: "High" },
  { value: "xhigh", label: "Extra high" },
];

/** Connects to the provider when the user starts to type, so that sending does not wait for it. */
function useWarmUp(model: string | undefined, place: Place): void {
  const isTyping = useDrafts((drafts) => Boolean(drafts[draftKey(place)]?.text));
  const { folder } = place;
  useEffect(() => {
    if (model && isTyping) call("models.warmUp", { model, folder }).catch(() => {});
  }, [model, folder, isTyping]);
}

/** The composer's choice of model, and of how hard it thinks. */
export function ModelControl(place: Place) {
  const { model: chosen, thinking, plan } = useSessionOptions(place);
  const [open, setOpen] = useState(false);
  const resolved = useModel(chosen ?? (plan ? "@plan" : "@default"), place.folder);
  useWarmUp(resolved && "ref" in resolved ? resolved.ref : undefined, place);
  if (!resolved) return null;

  const model = "ref" in resolved ? resolved : undefined;
  const name = model ? model.ref.slice(model.ref.lastIndexOf("/") + 1) : "No model";
  const set = (change: SessionOptions) => attempt(() => setSessionOptions(place, change));
  const closing = (work: () => unknown) => {
    setOpen(false);
    attempt(work);
  };
  const trigger = (
    <Button
      size="sm"
      variant="ghost"
      aria-label={`Model: ${name}`}
      title={name}
      className={clsx("min-w-0 shrink! @max-md/composer:px-1.25", !model && "text-warning!")}
    >
      <span className="max-w-44 truncate">{name}</span>
      <ChevronDown className="size-3 text-faint @max-md/composer:hidden" />
    </Button>
  );
  return (
    <>
      <Popover
        label="Choose a model"
        side="top"
        trigger={trigger}
        open={open}
        onOpenChange={setOpen}
        className="flex w-96 flex-col"
      >
        {"problem" in resolved && (
          <p className="border-b px-3 py-2 text-sm wrap-anywhere text-muted">{shortPath(resolved.problem)}</p>
        )}
        <ModelList current={model?.ref} onPick={(ref) => closing(() => set({ model: ref }))} />
        <div className="flex shrink-0 justify-between border-t p-1">
          <Button size="sm" variant="ghost" icon={Plug} onClick={() => closing(() => openConnect())}>
            Connect a model…
          </Button>
          {model && chosen && (
            <Button
              size="sm"
              variant="ghost"
              onClick={() => closing(() => call("models.setRole", { role: "default", model: model.ref }))}
            >
              Make this the default
            </Button>
          )}
        </div>
      </Popover>
      {model?.thinking && (
        <Select
          quiet
          label="Thinking"
          icon={Lightbulb}
          className="shrink-0 @max-2xl/composer:icon-only"
          options={thinkingOptions}
          value={thinking ?? model.thinking}
          onChange={(level) => set({ thinking: level })}
        />
      )}
    </>
  );
}
