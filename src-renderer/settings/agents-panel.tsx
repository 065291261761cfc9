import { ItemSwitches } from "./item-switches";
import type { PanelProps } from "./panels";
import { Section } from "./section";

export default function AgentsPanel({ folder }: PanelProps) {
  return (
    <Section
      title="Agent definitions"
      description="Add your own as Markdown files in `~/.omp/agents`, or in a repo's `.omp/agents`."
    >
      <ItemSwitches
        folder={folder}
        kinds={["agent"]}
        setting="task.disabledAgents"
        entryFor={({ name }) => name}
        none="No agent definitions were found."
      />
    </Section>
  );
}
