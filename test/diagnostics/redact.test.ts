import { expect, test } from "vitest";
import { redact } from "#main/diagnostics/redact";

const random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

test.each([
  [`use ghp_${random}.`, "use [REDACTED]."],
  [`sk-ant-api03-${random}`, "[REDACTED]"],
  [`sk_live_${random}`, "[REDACTED]"],
  [`npm_${random}`, "[REDACTED]"],
  [`xoxb-1234-${random}`, "[REDACTED]"],
  [`AIza${random}`, "[REDACTED]"],
  [`id AKIA${"A7".repeat(8)} ok`, "id [REDACTED] ok"],
  [`eyJ${random}.eyJ${random}.${random}`, "[REDACTED]"],
  [`a\n-----BEGIN RSA PRIVATE KEY-----\r\n${random}\r\n-----END RSA PRIVATE KEY-----\nb`, "a\n[REDACTED]\nb"],
  ["postgres://app:p@ssw0rd@db:5432/x", "postgres://app:[REDACTED]@db:5432/x"],
  [`Authorization: Bearer ${random}`, "Authorization: Bearer [REDACTED]"],
  ["DB_PASSWORD=correcthorse npm start", "DB_PASSWORD=[REDACTED] npm start"],
  [`AWS_SECRET_ACCESS_KEY = ${random}/+x`, "AWS_SECRET_ACCESS_KEY = [REDACTED]"],
  ['{"apiKey": "plain words"}', '{"apiKey": "[REDACTED]"}'],
  ["The password is hunter22.", "The password is [REDACTED]."],
  [`token_${random}`, "[REDACTED]"],
])("%j loses its secret", (text, expected) => {
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
});

test.each([
  "The token is refreshed hourly, and the password is required.",
  "const token = await readToken(); maxTokens: 4096; password: string",
  "API_KEY=$OPENAI_API_KEY and token=<yours>",
  "commit 751bff37182d3f1213fa05d7196b954e230abad9 on task-management-dashboard-v2",
  "http://localhost:8888/users/a@example.com and git@example.com:a/b.git",
  "npm_config_registry and pk_customer_orders_index",
])("%j is left alone", (text) => expect(redact(text)).toBe(text));

test("long, nearly matching text is not a runaway", () => {
  for (const piece of ["token ", "eyJa", "sk-", "://a:", "password='", "Bearer ", "-----BEGIN "]) {
    expect(redact(piece.repeat(100_000))).toBeTypeOf("string");
  }
});
