import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense, useEffect } from "react";
import { messageOf } from "#shared/text";
import { Button } from "./button";
import { shortPath } from "./format";
import { Spinner } from "./progress";

interface EmptyProps {
  icon: LucideIcon;
  /** Something went wrong. */
  failed?: boolean;
  title: string;
  /** What would fill the view, or what to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, failed, title, children, action }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1 px-6 py-10 text-center">
      <div
        className={clsx(
          "mb-2 grid size-9 place-items-center rounded-lg border bg-inset",
          failed ? "text-danger" : "text-faint",
        )}
      >
        <Icon className="size-4" />
      </div>
      <div className="font-medium">{title}</div>
      {children && <div className="text-sm text-balance wrap-anywhere text-faint">{children}</div>}
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}

/** Fades in late, so that a quick load shows nothing. */
export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div
      role="status"
      className="m-auto flex items-center gap-2 p-6 text-sm text-faint transition-opacity delay-200 starting:opacity-0"
    >
      <Spinner />
      {label}
    </div>
  );
}

export function Failure({
  title = "This could not be shown",
  error,
  retry,
}: {
  title?: string;
  error: string;
  retry?: () => void;
}) {
  return (
    <div role="alert" className="m-auto">
      <Empty failed icon={CircleAlert} title={title} action={retry && <Button onClick={retry}>Try again</Button>}>
        {shortPath(error)}
      </Empty>
    </div>
  );
}

export interface Query<Data> {
  data: Data | undefined;
  error: string | undefined;
  loading: boolean;
  refetch: () => void;
}

interface LoadedProps<Data> {
  query: Query<Data>;
  /** The heading over an error. */
  failure?: string;
  children: (data: Data) => ReactNode;
}

/** Draws a query's result, or its loading or error state. */
export function Loaded<Data>({ query, failure, children }: LoadedProps<Data>) {
  if (query.error !== undefined) return <Failure title={failure} error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

const callouts = {
  info: { icon: Info, box: "bg-inset", mark: "text-accent" },
  success: { icon: CircleCheck, box: "border-success/25 bg-success/6", mark: "text-success" },
  warning: { icon: TriangleAlert, box: "border-warning/25 bg-warning/6", mark: "text-warning" },
  error: { icon: CircleAlert, box: "border-danger/25 bg-danger/6", mark: "text-danger" },
};

interface CalloutProps {
  tone?: keyof typeof callouts;
  icon?: LucideIcon;
  title?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A boxed message: a banner, a warning in a pane, the result of a test. */
export function Callout({ tone = "info", icon, title, actions, className, children }: CalloutProps) {
  const { box, mark } = callouts[tone];
  const Icon = icon ?? callouts[tone].icon;
  return (
    <div
      role={tone === "error" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-start gap-x-2.5 gap-y-2 rounded-lg border px-3 py-2", box, className)}
    >
      <Icon className={clsx("mt-1.25", mark)} />
      <div className="min-w-0 flex-1 basis-48 py-0.5 wrap-anywhere">
        {title && <div className="font-medium">{title}</div>}
        {children && <div className="text-muted">{children}</div>}
      </div>
      {actions && <div className="ml-auto flex shrink-0 items-center gap-1.5">{actions}</div>}
    </div>
  );
}

/** Left alone, React shows a fallback for 300 ms, though a pane loads from disk within a frame or two. */
function Waiting({ quiet, retry }: { quiet: boolean | undefined; retry: () => void }) {
  useEffect(() => {
    const frame = requestAnimationFrame(retry);
    return () => cancelAnimationFrame(frame);
  });
  return quiet ? null : <Loading />;
}

/** Waits for lazy content, and keeps its failure from taking the window down. `quiet` shows nothing while it waits. */
export class Boundary extends Component<{ quiet?: boolean; children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error: messageOf(error) };
  }

  override render() {
    const { error } = this.state;
    if (error !== undefined) return <Failure error={error} retry={() => this.setState({ error: undefined })} />;
    const fallback = <Waiting quiet={this.props.quiet} retry={() => this.forceUpdate()} />;
    return <Suspense fallback={fallback}>{this.props.children}</Suspense>;
  }
}
