/** Keeps stdout for Corvid's output. Until disposed, what anything else prints there, such as an extension, goes to stderr. */
export function claimStdout(): Disposable & { write: (data: string | Uint8Array) => Promise<void> } {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  return {
    write: (data) => new Promise((resolve) => write(data, () => resolve())),
    [Symbol.dispose]: () => void (stdout.write = write),
  };
}
