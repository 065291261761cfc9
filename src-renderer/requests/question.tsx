import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/button";
import { CheckboxGroup, RadioGroup } from "../ui/choice";
import { Input } from "../ui/input";
import { Card, type CardProps } from "./card";

export function QuestionCard({ request: { question, options, multiple, askedBy }, answer }: CardProps<"question">) {
  const [chosen, setChosen] = useState<string[]>([]);
  const [own, setOwn] = useState("");
  const choices = [...chosen, own.trim()].filter(Boolean);
  const listed = [...new Set(options)].map((value) => ({ value, label: value }));

  function choose(option: string) {
    setChosen([option]);
    setOwn("");
  }
  function write(text: string) {
    setOwn(text);
    if (!multiple) setChosen([]);
  }

  const buttons = (
    <>
      <Input
        aria-label="Your own answer"
        placeholder={options.length > 0 ? "Or answer in your own words" : "Your answer"}
        value={own}
        onChange={(event) => write(event.target.value)}
        className="flex-1 @max-sm:basis-full"
      />
      <Button onClick={() => answer({ kind: "question", choices: [] })}>Skip</Button>
      <Button type="submit" variant="primary" disabled={choices.length === 0}>
        Answer
      </Button>
    </>
  );
  return (
    <Card
      icon={MessageCircleQuestion}
      title={question}
      askedBy={askedBy}
      buttons={buttons}
      onSubmit={() => answer({ kind: "question", choices })}
    >
      {multiple ? (
        <CheckboxGroup label="Answers" options={listed} value={chosen} onChange={setChosen} />
      ) : (
        options.length > 0 && <RadioGroup label="Answers" options={listed} value={chosen[0]} onChange={choose} />
      )}
    </Card>
  );
}
