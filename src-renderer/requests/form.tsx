import { TextCursorInput } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { Button } from "../ui/button";
import { CheckboxGroup, Switch } from "../ui/choice";
import { Field, Input } from "../ui/input";
import { Select } from "../ui/select";
import { Card, type CardProps } from "./card";
import { check, type Entered, fieldsOf, type FormField, initialOf } from "./form-fields";

function Control({ field, value, onChange }: { field: FormField; value: Entered; onChange: (value: Entered) => void }) {
  if (typeof value === "boolean") return <Switch checked={value} onChange={onChange} />;
  if (field.options.length > 0) {
    return (
      <Select
        options={field.options}
        value={String(value) || undefined}
        placeholder="Choose…"
        onChange={onChange}
        className="w-full"
      />
    );
  }
  return (
    <Input
      type={field.format === "date" ? "date" : "text"}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

interface RowProps {
  field: FormField;
  value: Entered;
  error: string | undefined;
  onChange: (value: Entered) => void;
}

function FormRow({ field, value, error, onChange }: RowProps) {
  const label = `${field.title ?? field.name}${field.required || field.type === "boolean" ? "" : " (optional)"}`;
  if (!Array.isArray(value)) {
    return (
      <Field label={label} description={field.description} error={error} inline={field.type === "boolean"}>
        <Control field={field} value={value} onChange={onChange} />
      </Field>
    );
  }
  // A Field would give its one label to every checkbox.
  return (
    <div className="grid gap-1.5">
      <div className="font-medium">
        {label}
        <p className="text-sm font-normal text-faint">{field.description}</p>
      </div>
      <CheckboxGroup label={label} options={field.options} value={value} onChange={onChange} />
      {error && (
        <p role="alert" className="text-sm text-danger">
          {error}
        </p>
      )}
    </div>
  );
}

function goTo(row: Element | undefined): void {
  row?.scrollIntoView({ block: "center" });
  row?.querySelector<HTMLElement>("input, button, [role=checkbox]")?.focus();
}

export default function FormCard({ request: { title, message, schema, askedBy }, answer }: CardProps<"form">) {
  const fields = useMemo(() => fieldsOf(schema), [schema]);
  const [entered, setEntered] = useState(new Map<string, Entered>());
  const [tried, setTried] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const rows = fields.map((field) => {
    const current = entered.get(field.name) ?? initialOf(field);
    return { field, current, ...check(field, current) };
  });

  function submit() {
    setTried(true);
    const wrong = rows.findIndex(({ error }) => error);
    if (wrong >= 0) return goTo(list.current?.children[wrong]);
    const filled = rows.filter(({ value }) => value !== undefined);
    answer({ kind: "form", values: Object.fromEntries(filled.map(({ field, value }) => [field.name, value])) });
  }

  const buttons = (
    <>
      <Button onClick={() => answer({ kind: "form" })}>Decline</Button>
      <Button type="submit" variant="primary">
        Submit
      </Button>
    </>
  );
  return (
    <Card icon={TextCursorInput} title={title} askedBy={askedBy} buttons={buttons} onSubmit={submit}>
      <p className="wrap-anywhere whitespace-pre-wrap text-muted">{message}</p>
      <div ref={list} className="grid gap-3">
        {rows.map(({ field, current, error }) => (
          <FormRow
            key={field.name}
            field={field}
            value={current}
            error={tried ? error : undefined}
            onChange={(value) => setEntered(new Map(entered).set(field.name, value))}
          />
        ))}
      </div>
    </Card>
  );
}
