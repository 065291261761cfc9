import type { SessionInfo } from "#shared/sessions";
import { openAgent } from "../agents/selection";
import { revealEntry, selectSession } from "../client/selection";

/** Goes to an entry of any session's or subagent's chat. */
export function showEntry(session: SessionInfo, seq: number): void {
  selectSession(session);
  if (session.parentId) openAgent(session.id);
  revealEntry(session.id, seq);
}
