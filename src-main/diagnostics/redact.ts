const mark = "[REDACTED]";
const secretName = String.raw`(?:pass(?:word|wd|phrase)|[_-]pwd|[_-]pass|secret|token|(?:api|access|private|secret|signing|account|encryption)[ _-]?key)`;

/** Each pattern's first group, if it has one, is kept: it says what kind of secret was there. */
const patterns = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[^]*?(?:-----END [A-Z ]{0,40}-----|$)/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|hf_|hsk_|gsk_|xai-|whsec_|pypi-|AIza|ya29\.)[\w-]{20,}/g,
  /\bnpm_[A-Za-z\d]{30,}/g,
  /\b(?:xox[a-z]|xapp)-[\w-]{10,}/g,
  /(?<![\w-])sk-[\w-]{20,}/g,
  /(?<![\w-])[spr]k[-_](?=[\w-]{0,200}[A-Z\d])[\w-]{16,}/g,
  /\b(?:password|secret|token|key|tok)[-_](?=[A-Za-z]{0,200}\d)[A-Za-z\d]{20,}/gi,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /(\b(?:Bearer|Authorization: Basic) +)(?=[\w.~+/=-]{0,200}[\d=])[\w.~+/=-]{8,}/gi,
  // A value in quotes, or after a bare `=`, is a literal.
  new RegExp(String.raw`(${secretName}["']?[ \t]{0,20}[:=][ \t]{0,20}["'])(?!\$)[^"'\n]{6,}(?=["'])`, "gi"),
  new RegExp(String.raw`(${secretName}=)(?![$<{\[=])[^\s"'\x60&]{6,}`, "gi"),
  // In prose or YAML, only a value that mixes letters and digits is taken for one.
  new RegExp(
    String.raw`(${secretName}(?: ?[:=]| is:?)? {1,20}["'\x60]?)(?=[^\s"'\x60]{0,200}\d)(?=\d{0,200}[a-z])[^\s"'\x60]{6,}[^\s"'\x60.,;)]`,
    "gi",
  ),
];

/** Removes keys, tokens and passwords by their shape. */
export function redact(text: string): string {
  return patterns.reduce(
    (result, pattern) => result.replace(pattern, (_secret, kept) => (typeof kept === "string" ? kept + mark : mark)),
    text,
  );
}

const secretVariable = /key|token|secret|passw|credential/i;

/** Takes out the values of secret variables in `env`, the queries of addresses, and whatever looks like a key. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  let clean = text.replace(/(https?:\/\/[^\s?]{1,2000}\?)[^\s"']+/g, `$1${mark}`);
  for (const [name, value = ""] of Object.entries(env)) {
    if (secretVariable.test(name) && value.length >= 8) clean = clean.replaceAll(value, mark);
  }
  return redact(clean);
}
