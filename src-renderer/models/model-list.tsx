import clsx from "clsx";
import { Check } from "lucide-react";
import { useState } from "react";
import type { ModelInfo } from "#shared/features/models";
import { useQuery } from "../client/query";
import { formatTokens } from "../ui/format";
import { matches, Picker } from "../ui/picker";

const mostShown = 100;

interface ModelListProps {
  current: string | undefined;
  /** Lists this provider's models alone. */
  provider?: string;
  onPick: (ref: string) => void;
}

/** The models to choose from. One that no list has yet can be typed as `provider/id`. */
export default function ModelList({ current, provider, onPick }: ModelListProps) {
  const [query, setQuery] = useState("");
  const { data, error, loading } = useQuery("models.list", { provider });
  const found = (data ?? [])
    .filter((model) => matches(query, `${model.ref} ${model.name} ${model.provider}`))
    .sort((a, b) => Number(b.ref === current) - Number(a.ref === current));
  const typed = query.trim();
  const unlisted: ModelInfo[] =
    /^\S+\/\S+$/.test(typed) && !found.some(({ ref }) => ref === typed)
      ? [{ ref: typed, name: `Use “${typed}”`, provider: "" }]
      : [];
  const none = data?.length ? "No model matches. Type provider/id to use another." : "No model is connected yet.";

  return (
    <Picker
      label="Models"
      placeholder="Search models"
      query={query}
      onQuery={setQuery}
      items={[...found.slice(0, mostShown), ...unlisted]}
      onPick={({ ref }) => onPick(ref)}
      empty={error ?? (loading ? "Loading…" : none)}
    >
      {({ ref, name, provider: owner, contextWindow }) => (
        <>
          <Check className={clsx("text-accent", ref !== current && "invisible")} />
          <span className="grow truncate" title={ref}>
            {name}
          </span>
          {!provider && <span className="max-w-28 shrink-0 truncate text-sm text-muted">{owner}</span>}
          <span title="Context window" className="w-10 shrink-0 text-right text-sm text-muted tabular-nums">
            {contextWindow && formatTokens(contextWindow)}
          </span>
        </>
      )}
    </Picker>
  );
}
