import { useState } from "react";
import type { ProviderInfo } from "#shared/features/models";
import { useQuery } from "../client/query";
import { Field } from "../ui/input";
import { Select } from "../ui/select";
import { Loaded } from "../ui/states";
import { FileProblems } from "./file-problems";
import { describeKey, KeyForm } from "./key-form";
import { LocalServers, ServerForm } from "./servers";
import { TryModel } from "./try-model";

interface ConnectProps {
  first?: string;
  onDone?: () => void;
}

/** From nothing to a working default model: a provider, its key or address, a model, a test. */
export default function Connect({ first, onDone }: ConnectProps) {
  const query = useQuery("models.providers", {});
  return (
    <Loaded query={query} failure="The providers could not be listed">
      {({ providers, problems }) => (
        <>
          <FileProblems problems={problems} />
          <Steps providers={providers} first={first} onDone={onDone} />
        </>
      )}
    </Loaded>
  );
}

function Steps({ providers, first, onDone }: ConnectProps & { providers: ProviderInfo[] }) {
  const [source, setSource] = useState(first ?? providers.find(({ connected }) => connected)?.id ?? "anthropic");
  const provider = providers.find(({ id }) => id === source);
  const sources = [
    ...providers
      .filter(({ kind }) => kind !== "local")
      .map((each) => ({
        value: each.id,
        label: each.name,
        description: each.connected ? describeKey(each) : undefined,
      })),
    // An id cannot hold a slash, so these clash with none.
    { value: "/local", label: "A local server", description: "Ollama, LM Studio or llama.cpp" },
    { value: "/other", label: "Another server", description: "Any address with a compatible API" },
  ];
  return (
    <>
      <Field label="Provider">
        <Select value={source} options={sources} onChange={setSource} className="w-full" />
      </Field>
      {source === "/local" && <LocalServers providers={providers} onFound={setSource} />}
      {source === "/other" && <ServerForm onAdded={setSource} />}
      {provider && (
        <div key={provider.id} className="flex flex-col gap-3">
          <KeyForm provider={provider} />
          {provider.connected && <TryModel provider={provider} onDone={onDone} />}
        </div>
      )}
    </>
  );
}
