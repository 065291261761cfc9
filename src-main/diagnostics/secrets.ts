import { redact } from "./redact";

const secretName = /key|token|secret|passw|credential/i;
const mark = "[REDACTED]";

/** Takes out the values of secret variables in `env`, the queries of addresses, and whatever looks like a key. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  let clean = text.replace(/(https?:\/\/[^\s?]{1,2000}\?)[^\s"']+/g, `$1${mark}`);
  for (const [name, value = ""] of Object.entries(env)) {
    if (secretName.test(name) && value.length >= 8) clean = clean.replaceAll(value, mark);
  }
  return redact(clean);
}
