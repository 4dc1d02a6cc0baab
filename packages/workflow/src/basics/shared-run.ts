/**
 * Lets many callers share runs of `work`. Each is answered by a run that began after its call. `gather` may hold a run
 * back, so that more callers join it.
 */
export function sharedRun(work: () => Promise<void>, gather?: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    const run = (gather ? running.then(gather) : running).then(() => {
      next = undefined;
      return work();
    });
    next = run;
    running = run.catch(() => undefined);
    return run;
  };
}

/** Hands `work` all the items that have come while it last ran. */
export function batched<Item>(work: (items: Item[]) => Promise<unknown>): (item: Item) => Promise<void> {
  const waiting: Item[] = [];
  const run = sharedRun(async () => void (await work(waiting.splice(0))));
  return (item) => {
    waiting.push(item);
    return run();
  };
}
