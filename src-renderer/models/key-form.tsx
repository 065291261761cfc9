import { ExternalLink, KeyRound } from "lucide-react";
import { useState } from "react";
import type { ProviderInfo } from "#shared/features/models";
import { call } from "../client/call";
import { Button } from "../ui/button";
import { Field, Input } from "../ui/input";
import { useOutcome } from "../ui/outcome";
import { attempt } from "../ui/toast";

export function describeKey({ key, connected }: ProviderInfo): string {
  switch (key?.kind) {
    case "variable":
      return `Key from ${key.variable} in your environment`;
    case "modelsFile":
      return "Key from models.yml";
    case "keychain":
      return "Key in the system keychain";
    case "file":
      return "Key in a file that only you can read";
    case undefined:
      return connected ? "No key" : "Not connected";
  }
}

/** Asks for a provider's key, or says where the one in use is. A saved key is never shown again. */
export function KeyForm({ provider }: { provider: ProviderInfo }) {
  const { id, name, keyPage, connected } = provider;
  const [replacing, setReplacing] = useState(false);
  const [key, setKey] = useState("");
  const [{ busy, error }, run] = useOutcome();

  async function save() {
    await call("models.setKey", { provider: id, key });
    setKey("");
    setReplacing(false);
  }

  if (connected && !replacing) {
    return (
      <div className="-mt-1 flex items-center gap-1.5 text-sm text-faint">
        <KeyRound />
        <span className="min-w-0 grow wrap-anywhere">{describeKey(provider)}</span>
        {provider.key?.kind !== "modelsFile" && (
          <Button size="sm" variant="ghost" className="-mr-2" onClick={() => setReplacing(true)}>
            {provider.key ? "Replace key" : "Add a key"}
          </Button>
        )}
      </div>
    );
  }
  const description = (
    <>
      Kept in the system keychain, or else in a file that only you can read.{" "}
      {keyPage && (
        <button
          type="button"
          role="link"
          onClick={() => attempt(() => call("desktop.openLink", { url: keyPage }))}
          className="inline-flex items-center gap-1 rounded-sm font-medium text-accent hover:underline"
        >
          Get a key
          <ExternalLink className="size-3" />
        </button>
      )}
    </>
  );
  return (
    <form action={() => run(save)}>
      <Field label={`${name} API key`} description={description} error={error}>
        <div className="flex gap-2">
          <Input
            type="password"
            autoComplete="off"
            autoFocus={replacing}
            placeholder="Paste your key"
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
          {replacing && <Button onClick={() => setReplacing(false)}>Cancel</Button>}
          <Button type="submit" variant="primary" busy={busy} disabled={!key.trim()}>
            Save key
          </Button>
        </div>
      </Field>
    </form>
  );
}
