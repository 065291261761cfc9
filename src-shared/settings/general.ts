import * as z from "zod";
import { setting } from "./setting";

export const generalSettings = {
  theme: setting({
    type: z.enum(["system", "light", "dark"]),
    default: "system",
    label: "Theme",
    description: "Light, dark, or whichever the system uses.",
    repo: "none",
  }),
  "undo.storageMiB": setting({
    type: z.number().positive(),
    default: 2048,
    label: "Storage for undo",
    description: "Past this, the oldest saved copies of files are dropped.",
    repo: "none",
  }),
  "desktop.editor": setting({
    type: z.string(),
    default: "",
    label: "Editor",
    description: "The command that opens files, such as `code` or `emacsclient -n +{line} {file}`. Empty finds one.",
    repo: "none",
  }),
  "desktop.notifications": setting({
    type: z.boolean(),
    default: true,
    label: "Notifications",
    description: "Say when a session that is out of view ends or needs you.",
    repo: "none",
  }),
};
