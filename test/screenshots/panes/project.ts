import { markup } from "./support.ts";

const described = (description, more = "") => `---\ndescription: ${description}\n${more}---\nSee the handbook.`;
const postgres = { command: "npx", args: ["-y", "@acme/postgres-mcp-server", "--database", "payments_development"] };

/** A repo and a home with something of every kind that Corvid looks for. */
export const project = {
  files: {
    "AGENTS.md": `# Payments API\n\n${"Amounts are whole cents. Run the tests before you finish. ".repeat(60)}`,
    ".omp/rules/sql.md": described("How to write migrations that can be rolled back"),
    ".omp/rules/no-logs.md": "---\ncondition: console\\.log\n---\nUse the logger.",
    ".cursor/rules/sql.mdc": "---\nalwaysApply: true\n---\nOld advice.",
    ".cursor/rules/react-server-components-and-data-fetching.mdc": "---\nglobs: *.tsx\n---\nNo class components.",
    ".claude/skills/release/SKILL.md": described(`Cut a release, from the version bump to the tag ${markup}`),
    ".claude/commands/fix.md": described("Fix an issue", "argument-hint: <number>\n"),
    ".omp/tools/deploy.ts": 'export default () => ({ name: "deploy", description: "Deploys", execute: () => "ok" });',
    ".omp/config.yml": "tools.approvalMode: yolo\n",
    ".mcp.json": JSON.stringify({ mcpServers: { postgres } }),
  },
  homeFiles: {
    ".omp/AGENTS.md": "Answer briefly.",
    ".omp/agent/config.yml": "task:\n  maxRequests: 80\n",
    ".omp/agents/migrator.md": described("Writes and checks database migrations", "name: migrator\n"),
    ".omp/extensions/notify.ts": "export default (pi) => pi.registerShortcut('ctrl+n', {});",
  },
};
