import { Lightbulb, Plus, X } from "lucide-react";
import type { ProviderInfo } from "#shared/features/models";
import { capitalised } from "#shared/text";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Row, Rows, Section } from "../settings/section";
import { useSetting } from "../settings/use-setting";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { confirm } from "../ui/dialog";
import { shortPath } from "../ui/format";
import { Select } from "../ui/select";
import { Loaded } from "../ui/states";
import { attempt } from "../ui/toast";
import { FileProblems } from "./file-problems";
import { describeKey } from "./key-form";
import { thinkingOptions } from "./model-control";
import { ModelField } from "./model-field";
import { openConnect } from "./open-connect";
import { useModel } from "./use-model";

const roles = {
  default: "Every new session",
  smol: "Titles, quick subagents and other small jobs",
  slow: "Subagents for hard problems",
  plan: "Sessions in plan mode",
  task: "Other subagents",
};

export default function ModelsPanel() {
  const query = useQuery("models.providers", {});
  const { value: chosen } = useSetting("modelRoles");
  const add = (
    <Button icon={Plus} onClick={() => openConnect("/other")}>
      Add server
    </Button>
  );
  return (
    <>
      <Loaded query={query} failure="The providers could not be listed">
        {({ providers, problems, modelsFile, keyFile }) => (
          <Section
            title="Providers"
            description={`Your own servers are kept in \`${shortPath(modelsFile)}\`.`}
            action={add}
          >
            <FileProblems problems={problems} />
            <Rows>
              {providers
                .filter(({ kind }) => kind !== "local")
                .map((provider) => (
                  <ProviderRow key={provider.id} provider={provider} />
                ))}
            </Rows>
            {providers.some(({ key }) => key?.kind === "file") && (
              <p className="text-sm wrap-anywhere text-faint">
                There is no keychain here, so keys are kept in <code className="text-xs">{shortPath(keyFile)}</code>.
              </p>
            )}
          </Section>
        )}
      </Loaded>
      <Section title="Roles" description="Which model does what. A role without one uses the default.">
        <Rows>
          {Object.entries(roles).map(([role, use]) => (
            <RoleRow key={role} name={role} use={use} selector={chosen[role]} />
          ))}
        </Rows>
      </Section>
    </>
  );
}

function ProviderRow({ provider }: { provider: ProviderInfo }) {
  const { id, name, kind, baseUrl, connected, key, removable } = provider;
  async function remove() {
    const message = "Its entry in models.yml, its saved key and the roles that name it are removed.";
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove", danger: true }))
      await call("models.removeServer", { provider: id });
  }
  const marks = (
    <>
      {connected && <Badge tone="success">Ready</Badge>}
      {kind === "custom" && <span className="truncate font-mono text-xs text-faint">{baseUrl}</span>}
    </>
  );
  return (
    <Row title={name} marks={marks} description={connected ? describeKey(provider) : undefined}>
      {(key?.kind === "keychain" || key?.kind === "file") && (
        <Button size="sm" variant="ghost" onClick={() => attempt(() => call("models.setKey", { provider: id }))}>
          Forget key
        </Button>
      )}
      {removable && (
        <Button size="sm" variant="ghost" aria-label={`Remove ${name}`} onClick={() => attempt(remove)}>
          Remove…
        </Button>
      )}
      <Button size="sm" className="w-18" onClick={() => openConnect(id)}>
        {connected ? "Manage" : "Connect"}
      </Button>
    </Row>
  );
}

function RoleRow({ name, use, selector }: { name: string; use: string; selector: string | undefined }) {
  const resolved = useModel(selector);
  const model = resolved && "ref" in resolved ? resolved : undefined;
  const set = (next: string | undefined) => attempt(() => call("models.setRole", { role: name, model: next }));
  return (
    <Row
      title={capitalised(name)}
      description={use}
      error={resolved && "problem" in resolved ? resolved.problem : undefined}
    >
      {model?.thinking && (
        <Select
          quiet
          icon={Lightbulb}
          label={`Thinking for ${name}`}
          options={thinkingOptions}
          value={model.thinking}
          onChange={(level) => set(`${model.ref}:${level}`)}
        />
      )}
      <div className="w-60">
        <ModelField
          label={`Model for ${name}`}
          value={model?.ref ?? selector}
          placeholder={name === "default" ? "Choose a model" : "Same as default"}
          onChange={set}
        />
      </div>
      <IconButton
        size="sm"
        icon={X}
        label={`Clear ${name}`}
        className={selector ? undefined : "invisible"}
        onClick={() => set(undefined)}
      />
    </Row>
  );
}
