import clsx from "clsx";
import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { Spinner } from "./progress";
import { attempt } from "./toast";
import { Tooltip } from "./tooltip";

const variants = {
  primary: "bg-accent-solid text-on-accent shadow-card outline-offset-1 hover:brightness-110",
  secondary: "border border-line-strong bg-raised text-ink shadow-card hover:bg-inset",
  ghost:
    "text-muted hover:bg-hover hover:text-ink aria-pressed:bg-accent/12 aria-pressed:text-accent data-popup-open:bg-selected",
  danger: "border border-danger/30 bg-danger/8 text-danger hover:bg-danger/15",
};

const shape =
  "inline-flex shrink-0 items-center justify-center rounded-md font-medium whitespace-nowrap disabled:pointer-events-none disabled:opacity-45";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof variants;
  size?: "sm" | "md";
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks. */
  busy?: boolean;
}

export function Button({
  variant = "secondary",
  size = "md",
  icon: Icon,
  busy,
  className,
  children,
  ...props
}: ButtonProps) {
  const sizing = size === "sm" ? "h-6 gap-1 px-2 text-sm" : "h-7 gap-1.5 px-2.5";
  return (
    <button
      type="button"
      {...props}
      disabled={busy || props.disabled}
      className={clsx(shape, variants[variant], sizing, className)}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children" | "busy"> {
  icon: LucideIcon;
  /** Its accessible name and its tooltip. */
  label: string;
  shortcut?: string;
}

export function IconButton({
  icon: Icon,
  label,
  shortcut,
  variant = "ghost",
  size = "md",
  className,
  ...props
}: IconButtonProps) {
  return (
    <Tooltip label={label} shortcut={shortcut}>
      <button
        type="button"
        aria-label={label}
        {...props}
        className={clsx(shape, variants[variant], size === "sm" ? "size-6" : "size-7", className)}
      >
        <Icon />
      </button>
    </Tooltip>
  );
}

export function CopyButton({ text, label = "Copy", className }: { text: string; label?: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={label}
      className={className}
      onClick={() => attempt(copy)}
    />
  );
}
