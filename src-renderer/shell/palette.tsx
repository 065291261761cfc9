import { Command } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useQuery } from "../client/query";
import { selectSession } from "../client/selection";
import { titleOf } from "../client/sessions";
import { QuickDialog } from "../ui/dialog";
import { baseName } from "../ui/format";
import { matches, Picker } from "../ui/picker";
import { Shortcut } from "../ui/shortcut";
import { StatusIcon } from "../ui/status";
import { availableActions, runAction, shortcutOf } from "./run-action";

const searchedSessions = 1000;
const shownItems = 60;

interface Item {
  group: "Commands" | "Sessions";
  label: string;
  icon: ReactNode;
  aside: ReactNode;
  run(): void;
}

function actionItems(query: string): Item[] {
  return availableActions()
    .filter(({ id, label }) => id !== "palette" && matches(query, label))
    .map(({ id, label, icon: Icon = Command }) => ({
      group: "Commands",
      label,
      icon: <Icon className="text-faint" />,
      aside: <Shortcut keys={shortcutOf(id) ?? ""} />,
      run: () => runAction(id),
    }));
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const sessions = useQuery("session.list", { limit: searchedSessions }).data ?? [];
  const sessionItems = sessions
    .filter((session) => matches(query, `${titleOf(session)} ${baseName(session.folder)}`))
    .map((session): Item => ({
      group: "Sessions",
      label: titleOf(session),
      icon: <StatusIcon status={session.status} />,
      aside: <span className="shrink-0 text-sm text-faint">{baseName(session.folder)}</span>,
      run: () => selectSession(session),
    }));

  function pick(item: Item) {
    onClose();
    // Closing gives the focus back first, so that the action can move it on.
    requestAnimationFrame(() => item.run());
  }

  return (
    <QuickDialog label="Command palette" onClose={onClose}>
      <Picker
        label="Commands and sessions"
        placeholder="Run a command or go to a session"
        query={query}
        onQuery={setQuery}
        items={[...actionItems(query), ...sessionItems].slice(0, shownItems)}
        onPick={pick}
        groupOf={({ group }) => group}
        empty="No command or session title matches."
      >
        {({ label, icon, aside }) => (
          <>
            {icon}
            <span className="grow truncate py-0.5">{label}</span>
            {aside}
          </>
        )}
      </Picker>
    </QuickDialog>
  );
}
