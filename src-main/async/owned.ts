/** State that is made on first use for each owner (a session, a workspace, a turn) and freed with it. */
export function owned<Owner extends WeakKey, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const states = new WeakMap<Owner, State>();
  return (owner) => states.getOrInsertComputed(owner, create);
}
