import { agentsFeature } from "./agents/feature";
import { archiveFeature } from "./archive/feature";
import { changesFeature } from "./changes/feature";
import type { WindowFeature } from "./feature";
import { memoryFeature } from "./memory/feature";
import { modelsFeature } from "./models/feature";
import { settingsFeature } from "./settings/feature";
import { mcpFeature } from "./settings/mcp/feature";
import { terminalFeature } from "./terminal/feature";
import { workspaceFeature } from "./workspace/feature";

/** Everything that plugs into the window. Tabs, banners and controls appear in this order. */
export const features: WindowFeature[] = [
  agentsFeature,
  changesFeature,
  modelsFeature,
  memoryFeature,
  workspaceFeature,
  settingsFeature,
  terminalFeature,
  mcpFeature,
  archiveFeature,
];
