import * as z from "zod";
import { setting } from "./setting";

export const interruptMode = z.enum(["always", "prose-only", "tool-only", "never"]);

const names = z.array(z.string());
/** omp has longer words for two of the kinds. */
const itemId = z
  .string()
  .overwrite((id) => id.replace(/^extension-module:/, "extension:").replace(/^slash-command:/, "command:"));

export const extensionSettings = {
  extensions: setting({
    type: names,
    default: [],
    label: "More extensions",
    description: "Extension files or folders to load besides the ones found in `extensions/` folders.",
  }),
  disabledExtensions: setting({
    type: z.array(itemId),
    default: [],
    label: "Disabled items",
    description:
      "Items to leave out, as `kind:name`: `skill:deploy`, `rule:style`, `command:ship`, `extension:notify`.",
  }),
  enabledProviders: setting({
    type: names,
    default: [],
    label: "Other tools' home folders",
    description: "Sources whose instructions, skills and commands in your home folder are read too, such as `claude`.",
    repo: "none",
  }),
  disabledProviders: setting({
    type: names,
    default: [],
    label: "Disabled sources",
    description: "Sources that are not read at all, such as `cursor` or `github`.",
  }),
  "lsp.diagnosticsOnEdit": setting({
    type: z.boolean(),
    default: true,
    label: "Check edits with a language server",
    description: "In a trusted folder, tell the agent of the errors that an edit brings in, if a server is installed.",
  }),
  "lsp.waitSeconds": setting({
    type: z.int().positive().max(120),
    default: 5,
    label: "Wait for the language server",
    description: "After this long, an edit's result goes on without the server's opinion.",
  }),
  "skills.customDirectories": setting({
    type: names,
    default: [],
    label: "More skill folders",
    description: "Folders of skills, which win over skills of the same name found elsewhere.",
  }),
  "skills.includeSkills": setting({
    type: names,
    default: [],
    label: "Only these skills",
    description: "Globs. When there are any, only skills whose names match are offered.",
  }),
  "skills.ignoredSkills": setting({
    type: names,
    default: [],
    label: "Ignored skills",
    description: "Globs of skill names to leave out.",
  }),
  "ttsr.disabledRules": setting({
    type: names,
    default: [],
    label: "Disabled rules",
    description: "Rules to leave out, by name.",
  }),
  "ttsr.interruptMode": setting({
    type: interruptMode,
    default: "always",
    label: "Triggered rules interrupt",
    description: "Where a rule's `condition` cuts a reply short. Elsewhere the rule is added once the reply has ended.",
  }),
  "ttsr.repeatMode": setting({
    type: z.enum(["once", "after-gap"]),
    default: "once",
    label: "Repeat triggered rules",
    description: "Whether a rule with a `condition` interrupts once in a session, or again after a gap.",
  }),
  "ttsr.repeatGap": setting({
    type: z.int().positive(),
    default: 10,
    label: "Gap between repeats",
    description: "How many replies pass before a triggered rule may interrupt again.",
  }),
};
