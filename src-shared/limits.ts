const KiB = 1024;
const MiB = 1024 * KiB;

/** Every stated limit on input. */
export const limits = {
  promptChars: 2 * MiB,
  imageBytes: 5 * MiB,
  imagesPerPrompt: 20,
  /** Files named with @ past these are left for the model to read. */
  mentionsPerPrompt: 50,
  mentionedChars: 128 * KiB,
  /** @ completion looks at this many of a folder's files. */
  completionFiles: 500_000,
  tasksPerCall: 256,
  agentOutputChars: 4 * MiB,
  /** For one jq query, and for one check against an output schema. */
  jqMs: 3000,
  configBytes: MiB,
  /** Keys, values, punctuation, comments and line ends. Each costs the parser some hundred bytes. */
  yamlTokens: 100_000,
  yamlDepth: 32,
  yamlAliases: 100,
  /** A context file, rule, skill, command or agent definition. */
  projectFileBytes: MiB,
  frontMatterChars: 64 * KiB,
  /** Entries under one folder of rules, skills or commands. */
  projectFiles: 10_000,
  /** All context files together, imports included. */
  contextFilesChars: MiB,
  contextImports: 500,
  importDepth: 5,
  /** The list of rules, and the list of skills, in the system prompt. */
  listingChars: 32 * KiB,
  /** Compiling one takes about 200 times its size in memory. */
  moduleBytes: 4 * MiB,
  /** Claude Code keeps its history in `~/.claude.json`, beside its MCP servers. */
  claudeFileBytes: 64 * MiB,
  treeChars: 1000,
  /** One try at matching a rule's regular expression or glob. */
  patternMs: 30,
  /** Watching one reply for the conditions of all rules. */
  ruleWatchMs: 3000,
  /** How far back in a reply a condition looks. */
  ruleWindowChars: 4 * KiB,
  /** Loading an extension, or one of its event handlers. */
  extensionMs: 30_000,
  /** Idle sessions that stay open for the state of the user's extensions. */
  extendedSessions: 32,
  execOutputChars: 16 * MiB,
  /** Asking git about a repo's layout or config. */
  gitQueryMs: 10_000,
  gitOutputBytes: 256 * MiB,
  /** One reply from a model, with its reasoning and its calls. */
  replyChars: 16 * MiB,
  /** One omp session file. */
  importBytes: 256 * MiB,
  searchChars: 500,
  /** One message from an MCP server, an editor or an RPC client. */
  messageBytes: 32 * MiB,
  /** The tools, prompts or resources of one MCP server. */
  mcpListItems: 10_000,
  /** What an editor is asked to keep of the output of a command in its terminal. */
  editorOutputBytes: 4 * MiB,
  /** What the model is shown of an MCP tool's description, or of a server's instructions. */
  mcpDescriptionChars: 4 * KiB,
  /** Tool output past this goes to an artifact, and the model sees its two ends. */
  toolOutputChars: 48 * KiB,
  loginShellMs: 5000,
  /** The log starts a new file past this size, and cuts a longer entry short. */
  logFileBytes: MiB,
  logEntryChars: 16 * KiB,
  /** The largest file that the agent reads, edits or writes. */
  fileBytes: 32 * MiB,
  readLines: 2000,
  editsPerCall: 100,
  replacementsPerEdit: 1_000_000,
  editMs: 20_000,
  /** The diff kept with an edit's result. */
  patchChars: 32 * KiB,
  grepMatches: 200,
  globFiles: 500,
  /** Matching a glob against one batch of paths. */
  globMs: 1000,
  searchMs: 60_000,
  /** Linux takes no single argument or variable past 128 KiB. */
  commandBytes: 120 * KiB,
  commandSeconds: 120,
  longestCommandSeconds: 24 * 60 * 60,
  /** A command that prints more is stopped, before it fills the disk. */
  commandOutputBytes: 1024 * MiB,
  runningJobs: 16,
  /** The sandbox looks in each before and after a command. Those of packages and build output do not count. */
  sandboxFolders: 100_000,
  /** Each is a mount, and bubblewrap reads the list of all mounts after every one. */
  protectedPaths: 500,
  fetchBytes: 5 * MiB,
  fetchMs: 30_000,
  fetchRedirects: 10,
  languageServerMs: 30_000,
  /** Undo keeps no copy of a larger file, and says so. */
  checkpointFileBytes: 16 * MiB,
  /** Undo does not cover commands in a folder that holds more than this, ignored files apart, and says so. */
  checkpointFolderFiles: 250_000,
  checkpointFolderBytes: 2048 * MiB,
  /** The Changes tab shows this much of one file's diff, and this much of one line. */
  diffLines: 50_000,
  diffLineChars: 2000,
  memoryChars: 32 * KiB,
  memoriesPerRetain: 50,
  memoryResults: 1000,
  memoryImportBytes: 200 * MiB,
  /** A longer query is cut. */
  memoryQueryChars: 4 * KiB,
  /** A memory does not rest on a larger file, and MEMORY.md is not read back past this size. */
  memoryFileBytes: 8 * MiB,
} as const;
