import { Plus, RotateCw } from "lucide-react";
import { useState } from "react";
import type { MentalModel } from "#shared/features/memory";
import { call } from "../client/call";
import { useQuery } from "../client/query";
import { Markdown } from "../markdown/markdown";
import { Note, Row, Rows, Section } from "../settings/section";
import { Button } from "../ui/button";
import { useNow } from "../ui/clock";
import { formatTime } from "../ui/format";
import { Field, Input } from "../ui/input";
import { toast, useAttempt } from "../ui/toast";

const pollMs = 3000;

export function MentalModels({ folder }: { folder: string }) {
  const [creating, setCreating] = useState(false);
  // The server writes a mental model in its own time, and does not say when it has.
  const [expecting, setExpecting] = useState(false);
  const version = Math.floor(useNow(expecting) / pollMs);
  const { data: models, error } = useQuery("hindsight.mentalModels", { folder }, { version });

  return (
    <Section
      title="Mental models"
      description="Standing answers that the server writes from this project's memories. Each session starts with them."
      action={
        <Button icon={Plus} disabled={!models || creating} onClick={() => setCreating(true)}>
          New mental model
        </Button>
      }
    >
      <Rows>
        {creating && (
          <NewModel folder={folder} onCreated={() => setExpecting(true)} onClose={() => setCreating(false)} />
        )}
        {models?.map((model) => (
          <Model key={model.id} folder={folder} model={model} onRefresh={() => setExpecting(true)} />
        ))}
        {!models?.length && !creating && (
          <Note>
            {error ? "They are listed once the server is connected." : models ? "No mental models yet." : "Loading…"}
          </Note>
        )}
      </Rows>
    </Section>
  );
}

function Model({ folder, model, onRefresh }: { folder: string; model: MentalModel; onRefresh: () => void }) {
  const [busy, attempt] = useAttempt();
  const { id, name, question, content, refreshedAt } = model;
  async function refresh() {
    await call("hindsight.refreshMentalModel", { folder, id });
    toast(`The server is writing “${name}” again.`);
    onRefresh();
  }
  return (
    <Row title={name} description={question}>
      <span className="mr-1 text-sm text-faint">
        {content && refreshedAt ? `Written ${formatTime(refreshedAt)}` : "Not written yet"}
      </span>
      <Button size="sm" icon={RotateCw} busy={busy} onClick={() => attempt(refresh)}>
        Refresh
      </Button>
      {content && (
        <Markdown
          text={content}
          className="max-h-40 w-full overflow-y-auto rounded-md border bg-inset px-2.5 py-1.5 text-muted"
        />
      )}
    </Row>
  );
}

function NewModel({ folder, onCreated, onClose }: { folder: string; onCreated: () => void; onClose: () => void }) {
  const [name, setName] = useState("");
  const [question, setQuestion] = useState("");
  const [busy, attempt] = useAttempt();
  return (
    <li>
      <form
        className="flex flex-col gap-3 p-3"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(() => call("hindsight.createMentalModel", { folder, name, question }).then(onCreated).then(onClose));
        }}
      >
        <Field label="Name">
          <Input autoFocus placeholder="Conventions" value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <Field label="Question">
          <Input
            placeholder="What conventions does this project follow?"
            value={question}
            onChange={(event) => setQuestion(event.target.value)}
          />
        </Field>
        <div className="flex justify-end gap-1.5">
          <Button variant="ghost" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" busy={busy} disabled={!name.trim() || !question.trim()}>
            Create
          </Button>
        </div>
      </form>
    </li>
  );
}
