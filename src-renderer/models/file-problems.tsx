import { shortPath } from "../ui/format";
import { Callout } from "../ui/states";

/** What is wrong with models.yml. */
export function FileProblems({ problems }: { problems: string[] }) {
  return problems.map((problem) => (
    <Callout key={problem} tone="warning">
      {shortPath(problem)}
    </Callout>
  ));
}
