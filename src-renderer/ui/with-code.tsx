/** Plain text in which what stands between a pair of backticks is set as code. */
export function WithCode({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} className="text-[0.92em]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
