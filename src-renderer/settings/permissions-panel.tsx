import { parseRule } from "#shared/permission-rules";
import { useQuery } from "../client/query";
import { approvalModes } from "../composer/modes";
import { Badge } from "../ui/badge";
import { RadioGroup } from "../ui/choice";
import { Callout } from "../ui/states";
import { attempt } from "../ui/toast";
import { WithCode } from "../ui/with-code";
import { Row, Rows, Section } from "./section";
import { OriginBadge, SettingRow, SettingRows } from "./setting-rows";
import { useSetting } from "./use-setting";

const examples = [
  ["bash(npm test *)", "A command, with any further arguments"],
  ["unsandboxed(git push)", "That command, outside the sandbox"],
  ["read(~/notes)", "A file or folder, or a glob such as **/.env"],
  ["write(dist/**)", "The same, for changes"],
  ["host(*.example.com)", "A host, for fetch and sandboxed commands"],
  ["tool(mcp__github_*)", "An MCP or custom tool"],
];

export default function PermissionsPanel() {
  return (
    <>
      <ApprovalMode />
      <Section title="Sandbox">
        <Sandbox />
      </Section>
      <Section title="Rules" description="They hold in every repo. No repo can add to them.">
        <SettingRows keys={["permissions.allow", "permissions.deny"]} />
        <MistypedRules />
        <dl className="grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1 px-3 pt-1 text-sm text-faint">
          {examples.map(([rule, meaning]) => (
            <div key={rule} className="contents">
              <dt className="font-mono text-xs text-muted">{rule}</dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </Section>
      <Section title="Tools">
        <SettingRows keys={["tools.approval"]} />
      </Section>
    </>
  );
}

function ApprovalMode() {
  const { value, origin, locked, set } = useSetting("tools.approvalMode");
  return (
    <Section
      title="Approval mode"
      description="For sessions that have not chosen their own."
      action={origin.layer !== "default" && <OriginBadge origin={origin} />}
    >
      <RadioGroup
        label="Approval mode"
        value={value}
        options={approvalModes.map((mode) => ({ ...mode, disabled: locked }))}
        onChange={(mode) => attempt(() => set(mode))}
        className="grid-cols-3"
      />
    </Section>
  );
}

function Sandbox() {
  const { data, error } = useQuery("settings.sandbox", {});
  const isOn = useSetting("sandbox.enabled").value;
  const problem = isOn ? (error ?? data?.problem) : "Turn the sandbox on to let them run without asking.";
  return (
    <>
      <Rows>
        <SettingRow name="sandbox.enabled" />
        <SettingRow name="sandbox.writable" />
        {data && !problem && (
          <Row
            title="The sandbox works on this machine"
            description="Commands write only in the repo and their own temporary folder, cannot read your keys, and ask for each host."
          >
            <Badge tone="success">Ready</Badge>
          </Row>
        )}
      </Rows>
      {problem && (
        <Callout tone="warning" title="Commands ask first, and run with all your rights">
          <WithCode text={problem} />
        </Callout>
      )}
    </>
  );
}

function MistypedRules() {
  const rules = [useSetting("permissions.allow").value, useSetting("permissions.deny").value].flat();
  const mistyped = rules.filter((rule) => !parseRule(rule));
  if (mistyped.length === 0) return undefined;
  return (
    <Callout tone="error" title={`Not in force: ${mistyped.join(", ")}`}>
      Remove it, and add it again in one of the forms below.
    </Callout>
  );
}
