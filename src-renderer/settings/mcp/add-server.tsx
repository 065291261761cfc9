import { type FormEvent, useId, useState } from "react";
import { call } from "../../client/call";
import { Button } from "../../ui/button";
import { Segmented } from "../../ui/choice";
import { Dialog } from "../../ui/dialog";
import { shortPath } from "../../ui/format";
import { Field, Input, Textarea } from "../../ui/input";
import { useOutcome } from "../../ui/outcome";
import { Callout } from "../../ui/states";
import { WithCode } from "../../ui/with-code";
import { entryFrom } from "./entry";

const ways = [
  { value: "command", label: "Command" },
  { value: "url", label: "URL" },
  { value: "json", label: "Paste JSON" },
] as const;

const wording = {
  command: {
    target: "Command line",
    example: "npx -y @modelcontextprotocol/server-filesystem .",
    pairs: "Environment",
    pairExample: "GITHUB_TOKEN=${GITHUB_TOKEN}",
    help: "One `NAME=value` on each line. `${NAME}` takes a value from your shell, and keeps it out of the file.",
  },
  url: {
    target: "Address",
    example: "https://example.com/mcp",
    pairs: "Headers",
    pairExample: "Authorization: Bearer ${API_TOKEN}",
    help: "One `Name: value` on each line. A server that signs you in through the browser needs none.",
  },
};

const jsonExample = `{
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-filesystem", "."]
    }
  }
}`;

export function AddServer({ folder, onClose }: { folder: string; onClose: () => void }) {
  const formId = useId();
  const [way, setWay] = useState<(typeof ways)[number]["value"]>("command");
  const [fields, setFields] = useState({ name: "", target: "", pairs: "", json: "" });
  const [{ busy, error }, run, clearError] = useOutcome();
  const bound = (key: keyof typeof fields) => ({
    value: fields[key],
    onChange: (event: { target: { value: string } }) => setFields({ ...fields, [key]: event.target.value }),
  });

  function add(event: FormEvent) {
    event.preventDefault();
    run(async () => {
      const json = way === "json" ? fields.json : JSON.stringify(entryFrom({ kind: way, ...fields }));
      await call("mcp.add", { folder, json, name: fields.name });
      onClose();
    });
  }
  function changeWay(next: typeof way) {
    setWay(next);
    clearError();
  }

  const isFilled = way === "json" ? fields.json.trim() : fields.name.trim() && fields.target.trim();
  const buttons = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={formId} busy={busy} disabled={!isFilled}>
        Add
      </Button>
    </>
  );
  return (
    <Dialog
      title="Add an MCP server"
      description="It is saved in ~/.omp/mcp.json, for all your repos."
      onClose={onClose}
      footer={buttons}
    >
      <form id={formId} onSubmit={add} className="flex flex-col gap-4">
        <Segmented label="Kind of server" value={way} options={ways} onChange={changeWay} className="self-start" />
        {way === "json" ? (
          <Field
            label="JSON"
            description="From a server's README, or from the settings of Claude, Cursor, VS Code, Gemini or opencode."
          >
            <Textarea
              spellCheck={false}
              placeholder={jsonExample}
              className="min-h-44 font-mono text-sm"
              {...bound("json")}
            />
          </Field>
        ) : (
          <>
            <Field label="Name">
              <Input autoFocus placeholder="files" {...bound("name")} />
            </Field>
            <Field label={wording[way].target}>
              <Input placeholder={wording[way].example} className="font-mono text-sm" {...bound("target")} />
            </Field>
            <Field label={wording[way].pairs} description={<WithCode text={wording[way].help} />}>
              <Textarea
                spellCheck={false}
                placeholder={wording[way].pairExample}
                className="font-mono text-sm"
                {...bound("pairs")}
              />
            </Field>
          </>
        )}
        {error && <Callout tone="error">{shortPath(error)}</Callout>}
      </form>
    </Dialog>
  );
}
