import clsx from "clsx";
import { Map as MapIcon, Shield, ShieldOff, ShieldQuestion } from "lucide-react";
import type { ApprovalMode, SessionOptions } from "#shared/sessions";
import { useQuery } from "../client/query";
import { type Place, setSessionOptions, useSessionOptions } from "../client/selection";
import { shortcutOf } from "../shell/run-action";
import { Button } from "../ui/button";
import type { Option } from "../ui/choice";
import { Select } from "../ui/select";
import { attempt } from "../ui/toast";
import { Tooltip } from "../ui/tooltip";

export const approvalModes: Option<ApprovalMode>[] = [
  { value: "always-ask", label: "Always ask", description: "Every edit and command waits for you." },
  { value: "write", label: "Write", description: "Edits in the repo apply. Commands run in a sandbox, or ask." },
  { value: "yolo", label: "Yolo", description: "Nothing asks and nothing is sandboxed." },
];

/** In a narrow composer, the icon alone tells the mode. */
const shields = { "always-ask": ShieldQuestion, write: Shield, yolo: ShieldOff };

export function Modes({ place }: { place: Place }) {
  const { approvalMode, plan = false } = useSessionOptions(place);
  const byDefault = useQuery("settings.get", { folder: place.folder }).data?.settings["tools.approvalMode"]?.value;
  const mode = approvalModes.find(({ value }) => value === (approvalMode ?? byDefault))?.value;
  const set = (change: SessionOptions) => attempt(() => setSessionOptions(place, change));
  return (
    <>
      <Select
        quiet
        label="Approval mode"
        placeholder="Approvals"
        icon={shields[mode ?? "write"]}
        options={approvalModes}
        value={mode}
        onChange={(chosen) => set({ approvalMode: chosen })}
        className={clsx("shrink-0 @max-lg/composer:icon-only", mode === "yolo" && "text-warning!")}
      />
      <Tooltip label="Explore and propose a plan before changing anything" shortcut={shortcutOf("plan")}>
        <Button
          size="sm"
          variant="ghost"
          icon={MapIcon}
          aria-pressed={plan}
          onClick={() => set({ plan: !plan })}
          className="@max-xl/composer:icon-only"
        >
          <span>Plan</span>
        </Button>
      </Tooltip>
    </>
  );
}
