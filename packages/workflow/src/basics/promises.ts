/** Like `remembered`, for work that may fail. A failure is not kept. */
export function rememberedAsync<Key extends object, Args extends unknown[], Result>(
  work: (key: Key, ...args: Args) => Promise<Result>,
): (key: Key, ...args: Args) => Promise<Result> {
  const results = new WeakMap<Key, Promise<Result>>();
  return (key, ...args) => {
    const result = results.get(key) ?? work(key, ...args);
    results.set(key, result);
    result.catch(() => results.delete(key));
    return result;
  };
}

/** Undefined if the work takes longer. It then goes on by itself. */
export async function atMost<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  if (milliseconds === Number.POSITIVE_INFINITY) return work;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
