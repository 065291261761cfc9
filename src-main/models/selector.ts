import type { App } from "#main/app";
import { type ThinkingLevel, thinkingLevel } from "#shared/sessions";
import type { Settings } from "#shared/settings";

export interface Choice {
  /** `provider/id`, a bare id, or nothing when no default model has been chosen. */
  name: string | undefined;
  thinking: ThinkingLevel | undefined;
}

/** Follows `@role` references to a model. A role that is not set means the default one. */
export function choiceOf(selector: string, settings: Settings, host: App["host"], seen: string[] = []): Choice {
  const { name, thinking } = splitThinking(selector.trim());
  const role = roleIn(name);
  if (!role) return { name, thinking };
  if (seen.includes(role))
    throw new Error(`The model role "${role}" refers to itself. Change it in Settings > Models.`);

  const target = targetOf(role, settings, host) || (role === "default" ? undefined : "@default");
  if (!target) return { name: undefined, thinking };
  // `--model` stands in for the default role once. Where it names a role that leads back there, the settings decide.
  const isFromFlag = role === "default" && target === host.flags.model;
  const choice = isFromFlag
    ? choiceOf(target, settings, { ...host, flags: {} })
    : choiceOf(target, settings, host, [...seen, role]);
  return { name: choice.name, thinking: thinking ?? choice.thinking };
}

/** Whether a selector names a role that has no model of its own. */
export function isRoleUnset(selector: string, settings: Settings, host: App["host"]): boolean {
  const role = roleIn(splitThinking(selector.trim()).name);
  return role !== undefined && !targetOf(role, settings, host);
}

function roleIn(name: string): string | undefined {
  return name === "*" ? "default" : /^(?:@|pi\/)(.+)$/.exec(name)?.[1];
}

function targetOf(role: string, settings: Settings, host: App["host"]): string | undefined {
  const override = role === "default" ? host.flags.model : host.env[`PI_${role.toUpperCase()}_MODEL`];
  return override || settings.modelRoles[role];
}

/** A colon may also belong to the id, as in `ollama/qwen3:8b`. */
function splitThinking(selector: string): { name: string; thinking?: ThinkingLevel } {
  const colon = selector.lastIndexOf(":");
  const suffix = selector.slice(colon + 1);
  // omp also has `max`, and `auto` for no level in particular.
  const level = thinkingLevel.safeParse(suffix === "max" ? "xhigh" : suffix).data;
  return colon > 0 && (level || suffix === "auto")
    ? { name: selector.slice(0, colon), thinking: level }
    : { name: selector };
}
