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

export async function atMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)))]);
  clearTimeout(timer);
}
