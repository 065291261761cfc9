import { sessionCommandsFeature } from "./agent/commands";
import { compactionFeature } from "./agent/compaction/feature";
import { planFeature } from "./agent/plan";
import { repetitionFeature } from "./agent/repetition";
import type { App } from "./app";
import { archiveFeature } from "./archive/feature";
import { extensionsFeature } from "./extensions/feature";
import type { Feature } from "./feature";
import { mcpFeature } from "./mcp/feature";
import { memoryFeature } from "./memory/feature";
import { mentionsFeature } from "./mentions/feature";
import { modelsFeature } from "./models/feature";
import { permissionsFeature } from "./policy/feature";
import { trustFeature } from "./policy/trust";
import { settingsFeature } from "./settings/feature";
import { subagentsFeature } from "./subagents/feature";
import { artifactsFeature } from "./tools/artifacts";
import { builtInToolsFeature } from "./tools/built-in";
import { undoFeature } from "./undo/feature";
import { workspaceFeature } from "./workspace/feature";
import { triggeredRulesFeature } from "./workspace/rules/triggers";
import { touchedFilesFeature } from "./workspace/touched-files";

/** Everything that plugs in beside the loop. The first tool or slash command of a name wins. */
export function builtInFeatures(app: App): Feature[] {
  return [
    sessionCommandsFeature(app),
    repetitionFeature,
    artifactsFeature,
    builtInToolsFeature,
    permissionsFeature(app),
    mentionsFeature(app),
    modelsFeature(app),
    compactionFeature,
    archiveFeature(app),
    undoFeature(app),
    planFeature(app),
    subagentsFeature(app),
    memoryFeature(app),
    settingsFeature(app),
    trustFeature(app),
    touchedFilesFeature,
    triggeredRulesFeature,
    extensionsFeature(app),
    mcpFeature(app),
    workspaceFeature(app),
  ];
}
