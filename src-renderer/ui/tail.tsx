import clsx from "clsx";

/** A path or a name that loses its start rather than its end when there is no room. */
export function Tail({ text, className }: { text: string; className?: string }) {
  return (
    <span title={text} className={clsx("truncate text-left [direction:rtl]", className)}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
