/** Lets many callers share runs of `work`. Each is answered by a run that began after its call. */
export function sharedRun(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    const run = running.then(() => {
      next = undefined;
      return work();
    });
    next = run;
    running = run.catch(() => undefined);
    return run;
  };
}
