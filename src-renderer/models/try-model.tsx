import { useState } from "react";
import type { CommandOutput } from "#shared/commands";
import type { ProviderInfo } from "#shared/features/models";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Button } from "../ui/button";
import { formatDuration } from "../ui/format";
import { useOutcome } from "../ui/outcome";
import { Callout, Loading } from "../ui/states";
import { useAttempt } from "../ui/toast";
import { ModelField } from "./model-field";

/** Picks one of a provider's models, tests it, and makes it the default. */
export function TryModel({ provider, onDone }: { provider: ProviderInfo; onDone?: () => void }) {
  const list = useQuery("models.list", { provider: provider.id });
  const [picked, setPicked] = useState<string>();
  const [tested, setTested] = useState<string>();
  const [test, runTest] = useOutcome<CommandOutput<"models.test">>();
  const [saving, attempt] = useAttempt();
  const model = picked ?? provider.suggested ?? list.data?.[0]?.ref;

  if (!model) {
    const again = (
      <Button size="sm" onClick={list.refetch}>
        Try again
      </Button>
    );
    if (list.loading) return <Loading label="Asking for its models…" />;
    return (
      <Callout tone="error" actions={again}>
        {list.error ?? `${provider.name} has no models yet. Load one there.`}
      </Callout>
    );
  }

  const tryIt = () => {
    setTested(model);
    runTest(() => call("models.test", { model }));
  };
  const choose = async () => {
    await call("models.setRole", { role: "default", model });
    onDone?.();
  };
  return (
    <>
      <div className="flex flex-col gap-1.5">
        <span className="font-medium">Model</span>
        <ModelField
          label="Model to use"
          placeholder="Choose a model"
          provider={provider.id}
          value={model}
          onChange={setPicked}
        />
      </div>
      {tested === model && test.error && (
        <Callout tone="error" title="The test failed">
          {test.error}
        </Callout>
      )}
      {tested === model && test.value && <Verdict {...test.value} />}
      <div className="flex justify-end gap-2">
        <Button busy={test.busy} onClick={tryIt}>
          Test
        </Button>
        <Button variant="primary" busy={saving} onClick={() => attempt(choose)}>
          Use as default
        </Button>
      </div>
    </>
  );
}

function Verdict({ ms, callsTools }: CommandOutput<"models.test">) {
  if (callsTools) return <Callout tone="success">It answered in {formatDuration(ms)}, and can call tools.</Callout>;
  return (
    <Callout tone="warning" title="It answered, but did not call a tool when asked">
      Without tools it cannot read or change your code. Pick a model that is trained for them; llama.cpp also needs
      --jinja.
    </Callout>
  );
}
