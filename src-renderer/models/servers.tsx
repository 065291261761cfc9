import { Radar } from "lucide-react";
import { type ChangeEvent, useState } from "react";
import type { Api, ProviderInfo } from "#shared/features/models";
import { call } from "../client/call";
import { Button } from "../ui/button";
import type { Option } from "../ui/choice";
import { shortPath } from "../ui/format";
import { Field, Input } from "../ui/input";
import { useOutcome } from "../ui/outcome";
import { Select } from "../ui/select";
import { Callout } from "../ui/states";

const apis: Option<Api>[] = [
  { value: "openai-completions", label: "OpenAI-compatible" },
  { value: "openai-responses", label: "OpenAI Responses" },
  { value: "anthropic-messages", label: "Anthropic Messages" },
  { value: "google-generative-ai", label: "Google Gemini" },
];

export function LocalServers({ providers, onFound }: { providers: ProviderInfo[]; onFound: (id: string) => void }) {
  const [{ busy, value: found, error }, run] = useOutcome<string[]>();
  const candidates = providers.filter(({ kind }) => kind === "local");

  async function look() {
    const ids = await call("models.findLocal", {});
    if (ids[0]) onFound(ids[0]);
    return ids;
  }
  return (
    <>
      <dl className="divide-y rounded-lg border">
        {candidates.map(({ id, name, baseUrl }) => (
          <div key={id} className="flex items-baseline justify-between gap-4 px-2.5 py-1.5">
            <dt className="shrink-0">{name}</dt>
            <dd className="truncate font-mono text-xs text-faint">{baseUrl}</dd>
          </div>
        ))}
      </dl>
      {found?.length === 0 && (
        <Callout tone="warning">
          None of them answered. Start one and look again, or choose “Another server” and give its address.
        </Callout>
      )}
      {error && <Callout tone="error">{shortPath(error)}</Callout>}
      <Button variant="primary" icon={Radar} busy={busy} className="self-end" onClick={() => run(look)}>
        Look for servers
      </Button>
    </>
  );
}

export function ServerForm({ onAdded }: { onAdded: (id: string) => void }) {
  const [values, setValues] = useState({ id: "", baseUrl: "", key: "", models: "" });
  const [api, setApi] = useState<Api>("openai-completions");
  const [{ busy, error }, run] = useOutcome();
  const bound = (name: keyof typeof values) => ({
    value: values[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setValues({ ...values, [name]: target.value }),
  });

  async function add() {
    const id = values.id.trim();
    const models = values.models.split(/[\s,]+/).filter(Boolean);
    await call("models.addServer", {
      id,
      baseUrl: values.baseUrl.trim(),
      api,
      key: values.key.trim() || undefined,
      models,
    });
    onAdded(id);
  }
  return (
    <form action={() => run(add)} className="@container flex flex-col gap-3">
      <div className="grid gap-3 @sm:grid-cols-[2fr_3fr]">
        <Field label="Name">
          <Input required placeholder="my-server" {...bound("id")} />
        </Field>
        <Field label="Address">
          <Input required placeholder="http://localhost:8000/v1" {...bound("baseUrl")} />
        </Field>
        <Field label="Protocol">
          <Select options={apis} value={api} onChange={setApi} className="w-full" />
        </Field>
        <Field label="API key">
          <Input type="password" autoComplete="off" placeholder="If it needs one" {...bound("key")} />
        </Field>
      </div>
      <Field label="Models">
        <Input placeholder="Leave empty to ask the server" {...bound("models")} />
      </Field>
      {error && <Callout tone="error">{shortPath(error)}</Callout>}
      <Button type="submit" variant="primary" busy={busy} className="self-end">
        Add server
      </Button>
    </form>
  );
}
