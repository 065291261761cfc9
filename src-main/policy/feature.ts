import { rmSync } from "node:fs";
import type { App } from "#main/app";
import type { Feature } from "#main/feature";
import { sweepAbandoned } from "./sandbox/planted";
import { readRecords } from "./sandbox/records";
import { sandboxProblem } from "./sandbox/status";
import { removeAbandonedTempFolders } from "./sandbox/temp";

export function permissionsFeature(app: App): Feature {
  const report = (error: unknown) => app.report("Clearing up after a sandbox whose process died", error);
  const swept = sweepAbandoned(app).catch(report);
  const cleared = swept.then(() => removeAbandonedTempFolders(app)).catch(report);
  app.scope.defer(() => cleared);
  return {
    commands: { "settings.sandbox": async () => ({ problem: await sandboxProblem(app, app.settings.current) }) },
    async beforeTurn({ session }) {
      if (session.parent) return;
      // Another process may have died since this one started.
      await swept.then(() => sweepAbandoned(app)).catch(report);
      for (const { file, text } of readRecords(app, "notice")) {
        await session.append({ type: "notice", level: "warning", text });
        rmSync(file, { force: true });
      }
    },
  };
}
