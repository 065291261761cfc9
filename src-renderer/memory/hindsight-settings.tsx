import { useState } from "react";
import type { ConnectionResult } from "#shared/features/memory";
import { isSettingKey, type SettingKey, settingsByTab } from "#shared/settings";
import { plural } from "#shared/text";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import type { PanelProps } from "../settings/panels";
import { Row, Rows, Section } from "../settings/section";
import { SettingRow, SettingRows } from "../settings/setting-rows";
import { useSetting } from "../settings/use-setting";
import { Button } from "../ui/button";
import { Fold } from "../ui/fold";
import { Input } from "../ui/input";
import { Select } from "../ui/select";
import { Callout } from "../ui/states";
import { attempt, useAttempt } from "../ui/toast";
import { MentalModels } from "./mental-models";

const habitKeys = [
  "hindsight.autoRecall",
  "hindsight.recallBudget",
  "hindsight.autoRetain",
  "hindsight.retainEveryNTurns",
  "hindsight.retainMode",
] as const;
const drawnElsewhere: SettingKey[] = [
  "memory.backend",
  "memory.embeddings",
  "hindsight.apiUrl",
  "hindsight.apiToken",
  "hindsight.bankId",
  "hindsight.bankMission",
  ...habitKeys,
];
const otherKeys = Object.keys(settingsByTab.Memory)
  .filter(isSettingKey)
  .filter((key) => !drawnElsewhere.includes(key));

const results: Record<ConnectionResult["result"], string> = {
  ok: "The connection works",
  unreachable: "The server cannot be reached",
  wrongToken: "The token was not accepted",
  oldServer: "The server is too old",
  failed: "The server did not answer as expected",
};

const tokenPlaces = {
  env: "`HINDSIGHT_API_TOKEN` is set, and wins over a saved token.",
  keychain: "Saved in the system keychain, for this server only.",
  file: "Saved for this server only, in a file that only you can read: there is no keychain here.",
  config: "Read from config.yml. Save one here to keep it in the keychain instead.",
  none: "Needed for Hindsight Cloud, and for a server with authentication.",
};

export function HindsightSettings({ folder }: PanelProps) {
  return (
    <>
      <Connection folder={folder} />
      <Bank folder={folder} />
      <Section title="Recall and retain">
        <SettingRows keys={habitKeys} />
      </Section>
      {folder && <MentalModels folder={folder} />}
      <Fold heading="Advanced" figure={plural(otherKeys.length, "setting")}>
        <div className="mt-1">
          <SettingRows keys={otherKeys} />
        </div>
      </Fold>
    </>
  );
}

function Connection({ folder }: PanelProps) {
  const url = useSetting("hindsight.apiUrl").value;
  const place = useQuery("hindsight.token", { folder }).data ?? "none";
  const [token, setToken] = useState("");
  const [tested, setTested] = useState<ConnectionResult & { url: string }>();
  const [busy, run] = useAttempt();

  async function saveToken(next: string) {
    await call("hindsight.setToken", { folder, token: next });
    setToken("");
    setTested(undefined);
  }
  async function test() {
    if (token.trim()) await saveToken(token);
    setTested(undefined);
    setTested({ ...(await call("hindsight.test", { folder })), url });
  }

  return (
    <Section
      title="Connection"
      action={
        <Button busy={busy} onClick={() => run(test)}>
          Test connection
        </Button>
      }
    >
      <Rows>
        <SettingRow name="hindsight.apiUrl" />
        <Row title="API token" name="Token" description={tokenPlaces[place]}>
          <form action={() => run(() => saveToken(token))} className="flex w-60 gap-1.5">
            <Input
              type="password"
              aria-label="API token"
              autoComplete="off"
              placeholder={place === "none" ? "Not set" : "••••••••"}
              disabled={place === "env"}
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
            {!token && (place === "keychain" || place === "file") ? (
              <Button onClick={() => run(() => saveToken(""))}>Remove</Button>
            ) : (
              <Button type="submit" disabled={!token.trim()}>
                Save
              </Button>
            )}
          </form>
        </Row>
      </Rows>
      {tested?.url === url && (
        <Callout
          tone={tested.result === "ok" ? "success" : "error"}
          title={
            tested.result === "wrongToken" && place === "none" ? "The server asks for a token" : results[tested.result]
          }
        >
          {tested.message}
        </Callout>
      )}
    </Section>
  );
}

/** No bank id can be this, since none holds a slash. */
const ownBank = "/";

function Bank({ folder }: PanelProps) {
  const status = useQuery("memory.status", folder ? { folder } : undefined).data;
  const banks = useQuery("hindsight.banks", { folder }).data;
  const [bankId, scoping, dynamic] = [
    useSetting("hindsight.bankId"),
    useSetting("hindsight.scoping"),
    useSetting("hindsight.dynamicBankId"),
  ];
  const inUse = status?.destination.backend === "hindsight" ? status.destination.bank : undefined;
  const ompBank = inUse === "omp" || scoping.value ? undefined : banks?.find(({ id }) => id === "omp");

  async function choose(id: string) {
    await bankId.set(id === ownBank ? undefined : id);
    if (scoping.origin.layer === "user") await scoping.set(undefined);
    // omp's own file may name a bank or a scoping, and only this overrules those.
    await dynamic.set(id === ownBank || undefined);
  }
  async function adoptOmpBank() {
    await choose("omp");
    await scoping.set("per-project-tagged");
  }

  const isOwn = dynamic.value || (!bankId.value && !scoping.value);
  const options = [
    { value: ownBank, label: "One for each project" },
    ...(banks ?? []).map(({ id, memories }) => ({
      value: id,
      label: id,
      description: plural(memories, "memory", "memories"),
    })),
  ];
  return (
    <Section title="Bank" description="A bank is one store of memories on the server.">
      <Rows>
        <Row title="Bank in use" description={inUse && `This project uses \`${inUse}\`. ${status?.why}`}>
          <Select
            label="Choose a bank"
            className="w-60"
            value={isOwn ? ownBank : (inUse ?? bankId.value)}
            options={options}
            disabled={bankId.locked || dynamic.locked}
            onChange={(id) => attempt(() => choose(id))}
          />
        </Row>
        {ompBank && (
          <Row
            title="This server has a bank from omp"
            description={`It holds ${plural(ompBank.memories, "memory", "memories")}. Corvid can address it as omp does, by the name of the repo's folder.`}
          >
            <Button onClick={() => attempt(adoptOmpBank)}>Use the omp bank</Button>
          </Row>
        )}
        <SettingRow name="hindsight.bankId" />
        <SettingRow name="hindsight.bankMission" />
      </Rows>
    </Section>
  );
}
