import { Brain, EyeOff } from "lucide-react";
import { lazy, useEffect } from "react";
import { call } from "../client/call";
import { draftKey, useDrafts } from "../client/drafts";
import { useQuery } from "../client/query";
import { type Place, setSessionOptions, useSessionOptions } from "../client/selection";
import type { WindowFeature } from "../feature";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { attempt } from "../ui/toast";
import { Tooltip } from "../ui/tooltip";
import { RecalledRow, RetainedRow } from "./chat-rows";
import { memoryToolViews } from "./tool-views";

function StuckCount({ folder }: Place) {
  const stuck = useQuery("memory.status", { folder }).data?.stuck ?? 0;
  return stuck > 0 && <Badge tone="warning">{stuck}</Badge>;
}

/** Has memory get ready while a session's first message is being typed. */
function useWarmUp(place: Place, isOn: boolean): void {
  const { folder, sessionId } = place;
  const isTyping = useDrafts((drafts) => Boolean(drafts[draftKey(place)]?.text));
  useEffect(() => {
    // A failure here shows when the recall itself fails.
    if (isOn && isTyping && !sessionId) call("memory.warmUp", { folder }).catch(() => {});
  }, [isOn, isTyping, folder, sessionId]);
}

function DontRemember(place: Place) {
  const { dontRemember = false } = useSessionOptions(place);
  const isOn = Boolean(useQuery("memory.status", { folder: place.folder }).data);
  useWarmUp(place, isOn);
  if (!isOn) return null;
  const hint = dontRemember
    ? "Nothing more from this session is retained. It still recalls, and what was retained before stays."
    : "Don't remember this session";
  return (
    <Tooltip label={hint}>
      <Button
        size="sm"
        variant="ghost"
        icon={dontRemember ? EyeOff : Brain}
        aria-label="Don't remember"
        aria-pressed={dontRemember}
        className={dontRemember ? "@max-2xl/composer:icon-only" : "px-1.25!"}
        onClick={() => attempt(() => setSessionOptions(place, { dontRemember: !dontRemember }))}
      >
        {dontRemember && <span>Don't remember</span>}
      </Button>
    </Tooltip>
  );
}

export const memoryFeature: WindowFeature = {
  sideTabs: [{ name: "Memory", icon: Brain, Pane: lazy(() => import("./memory-pane")), Badge: StuckCount }],
  entryRows: { recalled: RecalledRow, retained: RetainedRow },
  toolViews: memoryToolViews,
  composerControls: [DontRemember],
};
