import type { Trust } from "#shared/features/workspace";
import { useQuery } from "../client/query";

export function isTrusted({ state }: Trust): boolean {
  return state === "trusted" || state === "flag";
}

export function useTrust(folder: string | undefined) {
  const trust = useQuery("trust.get", folder ? { folder } : undefined).data;
  return trust && { ...trust, trusted: isTrusted(trust) };
}
