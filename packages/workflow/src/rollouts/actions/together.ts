import type { Intent } from '../../catalog/intent';
import type { Reader } from '../../catalog/reader';
import type { DirectWork, Done, JobUser } from '../../jobs/job-action';
import { type ActionDeps, untilFollowed } from './targets';

/** Work whose steps share one pull request in each repository that needs one. */
export function together(
  deps: ActionDeps,
  { reader }: JobUser,
  intentOf: (name: string) => Intent,
  workWith: (deps: ActionDeps & { readonly reader: Reader }) => DirectWork,
  describe: (id: string) => Promise<string | undefined> = async () => undefined,
): DirectWork {
  // The job's own record tells every replica which repositories it is at work in.
  const publisher = deps.publisher.together([]);
  const work = workWith({ ...deps, reader, publisher });
  return {
    ...work,
    async run(name): Promise<Done> {
      const done = await work.run(name);
      const id = done.revision ?? intentOf(name).id;
      const revision = deps.catalog.findRevision(id);
      // The step may be from before a crash, which its pull request did not survive.
      if (revision) await publisher.follow(revision, intentOf(name));
      return publisher.has(id) ? { ...done, revision: id, isProvisional: true } : done;
    },
    async finish(): Promise<(done: Done) => Promise<Done>> {
      const waitOf = await publisher.send();
      return async ({ revision = '', message }) => {
        const waits = await waitOf(revision);
        await untilFollowed(deps, revision);
        return { revision, message: waits ?? (await describe(revision)) ?? message };
      };
    },
  };
}
