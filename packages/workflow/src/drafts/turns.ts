const lastInLine = new Map<string, Promise<unknown>>();

/** Runs work for one key at a time. Git's leases keep writes safe; taking turns spares them from racing to retry. */
export function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const result = (lastInLine.get(key) ?? Promise.resolve()).then(work, work);
  const leave = (): void => void (lastInLine.get(key) === result && lastInLine.delete(key));
  lastInLine.set(key, result);
  result.then(leave, leave);
  return result;
}
