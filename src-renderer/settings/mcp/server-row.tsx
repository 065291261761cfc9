import clsx from "clsx";
import { ChevronRight, Ellipsis, FilePen, LogIn, LogOut, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import type { McpServerInfo, McpStatus } from "#shared/features/mcp";
import { statusLabels } from "#shared/mcp-labels";
import { plural } from "#shared/text";
import { call } from "../../client/call";
import { Badge, type Tone } from "../../ui/badge";
import { Button, IconButton } from "../../ui/button";
import { Switch } from "../../ui/choice";
import { confirm } from "../../ui/dialog";
import { shortPath } from "../../ui/format";
import { Menu, type MenuItem } from "../../ui/menu";
import { attempt } from "../../ui/toast";
import { ServerDetails } from "./server-details";

const tones: Record<McpStatus, Tone> = {
  disabled: "neutral",
  starting: "accent",
  connected: "success",
  reconnecting: "warning",
  needsSignIn: "warning",
  failed: "danger",
};

export function ServerRow({ folder, server }: { folder: string; server: McpServerInfo }) {
  const { name, status, error, runs, tools } = server;
  const [open, setOpen] = useState(false);
  const isOn = status !== "disabled";
  return (
    <li aria-label={name}>
      <div className="flex items-center gap-1.5 pr-3">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 grow items-center gap-2 rounded-lg py-2.5 pl-2.5 text-left -outline-offset-2"
        >
          <ChevronRight className={clsx("text-faint transition-transform", open && "rotate-90")} />
          <span className="grid min-w-0">
            <span className="flex min-w-0 items-center gap-2">
              <span className={clsx("truncate font-medium", !isOn && "text-faint")}>{name}</span>
              <Badge tone={tones[status]}>{statusLabels[status]}</Badge>
              {tools.length > 0 && <span className="shrink-0 text-sm text-faint">{plural(tools.length, "tool")}</span>}
            </span>
            <span title={runs} className="truncate font-mono text-xs text-faint">
              {shortPath(runs ?? "")}
            </span>
          </span>
        </button>
        {status === "needsSignIn" && (
          <Button size="sm" icon={LogIn} onClick={() => attempt(() => call("mcp.signIn", { folder, name }))}>
            Sign in
          </Button>
        )}
        <IconButton
          icon={RotateCw}
          label="Restart"
          disabled={!isOn}
          onClick={() => attempt(() => call("mcp.restart", { folder, name }))}
        />
        <Menu items={menuFor(folder, server)}>
          <IconButton icon={Ellipsis} label="More" className="mr-1" />
        </Menu>
        <Switch
          label={`Use ${name}`}
          checked={isOn}
          onChange={(enabled) => attempt(() => call("mcp.enable", { folder, name, enabled }))}
        />
      </div>
      {status === "failed" && (
        <p className="-mt-1 pr-3 pb-2.5 pl-8 text-sm wrap-anywhere text-danger">
          {shortPath(error ?? "")}{" "}
          {!open && (
            <button type="button" className="rounded-sm font-medium underline" onClick={() => setOpen(true)}>
              See its log
            </button>
          )}
        </p>
      )}
      {open && <ServerDetails folder={folder} server={server} />}
    </li>
  );
}

function menuFor(folder: string, { name, file, signedIn, removable }: McpServerInfo): MenuItem[] {
  async function remove() {
    const message = `Its entry is deleted from ${shortPath(file ?? "its file")}. To keep it for later, switch it off instead.`;
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove", danger: true }))
      await call("mcp.remove", { folder, name });
  }
  const items: (MenuItem | false | undefined | "")[] = [
    file && { label: "Show its file", icon: FilePen, run: () => call("desktop.reveal", { path: file }) },
    signedIn && { label: "Sign out", icon: LogOut, run: () => call("mcp.signOut", { folder, name }) },
    removable && { label: "Remove…", icon: Trash2, danger: true, run: remove },
  ];
  return items.filter((item) => typeof item === "object");
}
