import clsx from "clsx";

/** Spells out characters that could hide or reorder part of a name or a command. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** A path or a name that loses its start rather than its end when there is no room. */
export function Tail({ text, className }: { text: string; className?: string }) {
  return (
    <span title={text} className={clsx("block truncate text-left [direction:rtl]", className)}>
      <bdi dir="ltr">{visible(text)}</bdi>
    </span>
  );
}
