import { owned } from "#main/async/owned";
import { readTextFile } from "#main/files/text-file";
import { limits } from "#shared/limits";

const unknownIssuer = /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF_SIGNATURE)/;

/** Node ignores NODE_EXTRA_CA_CERTS in the packaged app, and when only the login shell sets it. */
const trustUsersAuthorities = owned(async ({ NODE_EXTRA_CA_CERTS: file }: NodeJS.ProcessEnv) => {
  const tls = process.getBuiltinModule("node:tls");
  // Without the file the request fails again, with an error that names the variable.
  const extra = file && (await readTextFile(file, limits.configBytes).catch(() => undefined));
  const own = extra?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  tls.setDefaultCACertificates([...tls.getCACertificates("default"), ...tls.getCACertificates("system"), ...own]);
});

/**
 * Makes a request that also trusts the authorities of the system and of NODE_EXTRA_CA_CERTS.
 * Reading the system's takes a tenth of a second, so it waits until a server has an issuer that Node does not know.
 */
export async function trustingUser<Result>(env: NodeJS.ProcessEnv, request: () => Promise<Result>): Promise<Result> {
  try {
    return await request();
  } catch (error) {
    if (!hasUnknownIssuer(error)) throw error;
    await trustUsersAuthorities(env);
    return request();
  }
}

function hasUnknownIssuer(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && unknownIssuer.test(String(error.code))) || hasUnknownIssuer(error.cause);
}
