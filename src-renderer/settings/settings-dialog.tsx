import {
  Blocks,
  Brain,
  Cpu,
  FilePen,
  type LucideIcon,
  Network,
  Plug,
  SearchX,
  ShieldCheck,
  SlidersHorizontal,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { type SettingKey, settingKeys, settingsByTab, settingTable } from "#shared/settings";
import { type SettingsTab, settingsTabs } from "#shared/settings/setting";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { useSelection } from "../client/selection";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { shortPath } from "../ui/format";
import { SearchInput } from "../ui/input";
import { matches } from "../ui/picker";
import { Empty, Loaded } from "../ui/states";
import { Tabs } from "../ui/tabs";
import { attempt } from "../ui/toast";
import { Problems } from "../workspace/problems";
import { type PanelProps, panels } from "./panels";
import { Section } from "./section";
import { SettingRows } from "./setting-rows";
import { SettingStates } from "./use-setting";

const icons: Record<SettingsTab, LucideIcon> = {
  General: SlidersHorizontal,
  Models: Cpu,
  Permissions: ShieldCheck,
  Memory: Brain,
  MCP: Plug,
  Agents: Network,
  Extensions: Blocks,
};

const keysOf = (tab: SettingsTab): SettingKey[] => settingKeys.filter((key) => key in settingsByTab[tab]);

export default function SettingsDialog({ firstTab, onClose }: { firstTab: SettingsTab; onClose: () => void }) {
  const folder = useSelection((selection) => selection.folder);
  const query = useQuery("settings.get", { folder }, { keepPrevious: true });
  const [tab, setTab] = useState<string>(firstTab);
  const [search, setSearch] = useState("");
  const tabs = settingsTabs.map((name) => ({
    name,
    icon: icons[name],
    content: <TabPage tab={name} folder={folder} />,
  }));

  const toolbar = (
    <>
      {query.data && <EditFile file={query.data.file} />}
      <SearchInput
        placeholder="Search settings"
        autoFocus
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        className="w-64"
      />
    </>
  );

  return (
    <Dialog title="Settings" size="lg" flush toolbar={toolbar} onClose={onClose}>
      <Loaded query={query} failure="The settings could not be read">
        {({ settings, problems }) => (
          <SettingStates value={settings}>
            <Problems problems={problems} className="max-h-40 shrink-0 overflow-y-auto border-b p-3" />
            {search.trim() ? (
              <Results search={search} />
            ) : (
              <Tabs vertical label="Settings" tabs={tabs} value={tab} onChange={setTab} />
            )}
          </SettingStates>
        )}
      </Loaded>
    </Dialog>
  );
}

function EditFile({ file }: { file: string }) {
  return (
    <Button
      variant="ghost"
      icon={FilePen}
      title={shortPath(file)}
      onClick={() =>
        attempt(() => call("settings.edit", {}).then(() => call("desktop.openFile", { folder: file, path: file })))
      }
    >
      Edit config.yml
    </Button>
  );
}

function Page({ children }: { children: ReactNode }) {
  return <div className="flex min-h-0 grow flex-col gap-7 overflow-y-scroll py-5 pr-2.5 pl-5">{children}</div>;
}

/** Headings for a tab's rows, by the first part of their keys. */
const topics: Record<string, string> = {
  retry: "Retries",
  compaction: "Compaction",
  task: "Subagents",
  lsp: "Language servers",
  skills: "Skills",
  ttsr: "Rules",
};

function Groups({ keys, headingOf }: { keys: SettingKey[]; headingOf: (key: SettingKey) => string }) {
  return [...Map.groupBy(keys, headingOf)].map(([heading, group]) => (
    <Section key={heading} title={heading}>
      <SettingRows keys={group} />
    </Section>
  ));
}

function TabPage({ tab, folder }: PanelProps & { tab: SettingsTab }) {
  const panel = panels[tab];
  const keys = keysOf(tab).filter((key) => !panel?.draws?.(key));
  return (
    <Page>
      {panel && <panel.Panel folder={folder} />}
      <Groups keys={keys} headingOf={(key) => topics[key.replace(/\..*/, "")] ?? (panel ? "Options" : tab)} />
    </Page>
  );
}

function tabOf(key: SettingKey): string {
  return settingsTabs.find((tab) => key in settingsByTab[tab]) ?? "";
}

function Results({ search }: { search: string }) {
  const keys = settingKeys.filter((key) => {
    const { label, description, env = "" } = settingTable[key];
    return matches(search, [tabOf(key), key, label, description, env].join(" "));
  });
  if (keys.length === 0) {
    return (
      <Empty icon={SearchX} title="No setting matches">
        Try a word from its name, its key or its environment variable.
      </Empty>
    );
  }
  return (
    <Page>
      <Groups keys={keys} headingOf={tabOf} />
    </Page>
  );
}
