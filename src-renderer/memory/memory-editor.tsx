import { type KeyboardEvent, useState } from "react";
import { Button } from "../ui/button";
import { Textarea } from "../ui/input";
import { isComposing, isPressed } from "../ui/shortcut";
import { useAttempt } from "../ui/toast";

interface EditorProps {
  label: string;
  initial?: string;
  placeholder?: string;
  save: (text: string) => Promise<void>;
  onClose: () => void;
}

/** Stays open, with its text, if saving fails. */
export function MemoryEditor({ label, initial = "", placeholder, save, onClose }: EditorProps) {
  const [text, setText] = useState(initial);
  const [saving, attempt] = useAttempt();
  const submit = () => attempt(() => save(text.trim()).then(onClose));

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    if (isPressed("Mod+Enter", event.nativeEvent) && text.trim() && !saving) submit();
    if (event.key !== "Escape") return;
    event.stopPropagation();
    onClose();
  }

  return (
    <div className="flex flex-col gap-1.5">
      <Textarea
        autoFocus
        aria-label={label}
        placeholder={placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="flex justify-end gap-1.5">
        <Button size="sm" variant="ghost" onClick={onClose}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" busy={saving} disabled={!text.trim()} onClick={submit}>
          Save
        </Button>
      </div>
    </div>
  );
}
