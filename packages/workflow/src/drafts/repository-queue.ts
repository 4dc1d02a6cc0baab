import PQueue from 'p-queue';

/** The store sends concurrent writes to one remote as one push. One slow remote must leave room for the others. */
const MOST_PER_REPOSITORY = 250;
const MOST_AT_ONCE = 400;
/** Fewer than the git readers that are kept idle, so that a repository starts one and keeps it for all its work. */
const MOST_REPOSITORIES = 24;

/** Paces work on many packages: much at once within a repository, and few repositories at once. */
export class RepositoryQueue {
  private readonly everywhere = new PQueue({ concurrency: MOST_AT_ONCE });
  private readonly places = new PQueue({ concurrency: MOST_REPOSITORIES });
  private readonly queues = new Map<string, PQueue>();

  add<T>(repository: string, work: () => Promise<T>): Promise<T> {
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
