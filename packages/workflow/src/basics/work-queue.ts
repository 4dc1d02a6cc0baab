import PQueue from 'p-queue';
import { Turns } from './turns';

/** The store sends concurrent writes to one remote as one push. One slow remote must leave room for the others. */
const MOST_PER_REPOSITORY = 250;
const MOST_AT_ONCE = 400;
/** Fewer than the git readers that are kept idle, so that a repository starts one and keeps it for all its work. */
const MOST_REPOSITORIES = 24;

/** All background work on packages: one piece for each package, many within a repository, and few repositories at once. */
export class WorkQueue {
  private readonly turns = new Turns();
  private readonly everywhere = new PQueue({ concurrency: MOST_AT_ONCE });
  private readonly places = new PQueue({ concurrency: MOST_REPOSITORIES });
  private readonly queues = new Map<string, PQueue>();

  /** `work` must not wait for other work of this queue, which may be behind it. */
  add<T>(repository: string, packageName: string, work: () => Promise<T>): Promise<T> {
    return this.turns.take(`${repository}/${packageName}`, () => this.paced(repository, work));
  }

  private paced<T>(repository: string, work: () => Promise<T>): Promise<T> {
    const known = this.queues.get(repository);
    const queue = known ?? new PQueue({ concurrency: MOST_PER_REPOSITORY, autoStart: false });
    const result = queue.add(() => this.everywhere.add(work));
    if (!known) {
      this.queues.set(repository, queue);
      void this.places.add(async () => {
        await queue.start().onIdle();
        this.queues.delete(repository);
      });
    }
    return result;
  }
}
