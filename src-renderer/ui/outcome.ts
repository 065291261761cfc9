import { useState } from "react";
import { messageOf } from "#shared/text";

interface Outcome<Value> {
  busy?: boolean;
  value?: Value;
  error?: string;
}

/** Runs work for a form that shows the result, or the failure, in its own place. */
export function useOutcome<Value>(): [Outcome<Value>, run: (work: () => Promise<Value>) => void, clear: () => void] {
  const [outcome, setOutcome] = useState<Outcome<Value>>({});
  function run(work: () => Promise<Value>) {
    setOutcome({ busy: true });
    work().then(
      (value) => setOutcome({ value }),
      (error: unknown) => setOutcome({ error: messageOf(error) }),
    );
  }
  return [outcome, run, () => setOutcome({})];
}
