import { type ComponentType, lazy } from "react";
import type { SettingKey } from "#shared/settings";
import type { SettingsTab } from "#shared/settings/setting";

export interface PanelProps {
  /** The repo in view, if one is open. */
  folder: string | undefined;
}

interface Panel {
  Panel: ComponentType<PanelProps>;
  /** The keys that the panel draws or hides itself. The tab's other keys follow it as rows. */
  draws?: (key: SettingKey) => boolean;
}

/** What a tab shows besides the rows that come from the schema. */
export const panels: Partial<Record<SettingsTab, Panel>> = {
  Models: { Panel: lazy(() => import("../models/settings-panel")), draws: (key) => key === "modelRoles" },
  Permissions: {
    Panel: lazy(() => import("./permissions-panel")),
    draws: (key) => /^(tools\.approval|permissions\.|sandbox\.)/.test(key),
  },
  Memory: { Panel: lazy(() => import("../memory/settings-panel")), draws: () => true },
  MCP: { Panel: lazy(() => import("./mcp/mcp-panel")) },
  Agents: { Panel: lazy(() => import("./agents-panel")), draws: (key) => key === "task.disabledAgents" },
  Extensions: { Panel: lazy(() => import("./extensions-panel")) },
};
