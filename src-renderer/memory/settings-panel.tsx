import { type BackendKind, backendKinds, memoryBackends } from "#shared/memory-backends";
import { settingKeys } from "#shared/settings";
import type { PanelProps } from "../settings/panels";
import { Section } from "../settings/section";
import { OriginBadge, SettingRows } from "../settings/setting-rows";
import { useSetting } from "../settings/use-setting";
import { RadioGroup } from "../ui/choice";
import { attempt } from "../ui/toast";
import { HindsightSettings } from "./hindsight-settings";

const backends = [
  { value: "off" as const, label: "Off", description: "Nothing is kept." },
  ...backendKinds.map((value) => ({
    value,
    label: memoryBackends[value].label,
    description: memoryBackends[value].summary,
  })),
];

/** For a backend without a panel of its own: the keys under `memory`, and those under its name. */
function BackendRows({ kind }: { kind: BackendKind }) {
  const { label, description } = memoryBackends[kind];
  const keys = settingKeys.filter(
    (key) => key !== "memory.backend" && (key.startsWith("memory.") || key.startsWith(`${kind}.`)),
  );
  return (
    <Section title={`${label} memory`} description={description}>
      <SettingRows keys={keys} />
    </Section>
  );
}

export default function MemorySettings({ folder }: PanelProps) {
  const { value, origin, locked, set } = useSetting("memory.backend");
  return (
    <>
      <Section
        title="Backend"
        description="Where Corvid keeps what it learns about each project. A change applies from the next turn."
        action={origin.layer !== "user" && origin.layer !== "default" && <OriginBadge origin={origin} />}
      >
        <RadioGroup
          label="Memory backend"
          value={value}
          options={backends.map((backend) => ({ ...backend, disabled: locked }))}
          onChange={(next) => attempt(() => set(next))}
          className="grid-cols-3"
        />
      </Section>
      {value === "hindsight" ? <HindsightSettings folder={folder} /> : value !== "off" && <BackendRows kind={value} />}
    </>
  );
}
