/** Keeps a collection that an agent can add to from growing without end. */
export function dropOldest<Key>(kept: Set<Key> | Map<Key, unknown>, limit: number): void {
  if (kept.size > limit) kept.delete(kept.keys().next().value as Key)
}
