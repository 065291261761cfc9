import { test } from "../desktop.ts";
import { canRunHindsight } from "./install.ts";
import { startHindsight } from "./server.ts";

/** Runs a real server around a group of window tests. Gives a function that a test calls for it. */
export function hindsightForGroup() {
  let server;
  test.beforeAll(async () => {
    test.setTimeout(900_000);
    test.skip(!(await canRunHindsight()), "Hindsight could not be installed");
    server = await startHindsight();
  });
  test.afterAll(() => server?.stop());
  return () => server;
}
