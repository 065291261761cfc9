import { limits } from "#shared/limits";
import { shorten } from "#shared/text";

/** What a server said when it turned a request away for want of a token. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
}

export class SignInNeeded extends Error {
  constructor(readonly challenge: Challenge) {
    super("It needs you to sign in.");
  }
}

/** The server has forgotten this client, and so did not act on the request. */
export class SessionExpired extends Error {
  constructor() {
    super("It no longer knows this connection.");
  }
}

/** An HTTP server's answer to a message that it did not take. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    said: string,
  ) {
    // A proxy's refusal can be a whole web page.
    super(`It answered ${status}${said ? `: ${shorten(said, 500)}` : "."}`);
  }
}

export class MessageTooLarge extends Error {
  constructor() {
    super(
      `It sent a message larger than the limit of ${limits.messageBytes / 2 ** 20} MiB. Ask it for less at a time.`,
    );
  }
}
