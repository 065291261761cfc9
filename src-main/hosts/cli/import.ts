import { resolve } from "node:path";
import { describeImport } from "#shared/import-report";
import type { Arguments } from "./arguments";
import { withCore } from "./headless";

/** `corvid import [FILE...]`: the given omp sessions, or all that omp has. */
export function importSessions({ words }: Arguments): Promise<number> {
  return withCore("print", {}, async (core) => {
    const { call } = core.connect(() => {});
    const paths =
      words.length > 0 ? words.map((word) => resolve(word)) : (await call("omp.sessions", {})).map(({ path }) => path);
    if (paths.length === 0) {
      console.error(`omp has no sessions in ${core.app.paths.omp}. To import from elsewhere, name the files.`);
      return 0;
    }
    const report = await call("omp.import", { paths, folder: process.cwd() });
    for (const { id, title } of report.imported) console.log(`${id}  ${title ?? ""}`);
    console.error([describeImport(report), ...report.problems].join("\n"));
    return report.imported.length + report.already < paths.length ? 1 : 0;
  });
}
