import type { Actor } from '@veranda/store';
import type { JobTarget } from './job-action';
import type { JobItem, JobRecord } from './job-record';

/** How one item of a job stands. */
export interface SiteOutcome {
  /** The same from `waiting` to the item's end. A retry has new ones. */
  readonly id: string;
  readonly job: Pick<JobRecord, 'id' | 'title'>;
  readonly by: Actor;
  readonly action: string;
  readonly site: string;
  /** Null if there is no such variant. */
  readonly repository: string | null;
  readonly revision: string | undefined;
  readonly state: JobItem['state'] | 'cancelled';
  readonly message: string;
}

/** Keeps the outcomes for longer than the job is kept. */
export interface JobObserver {
  /** Hears of all items before the first one runs, and of each as it ends. */
  note(outcomes: readonly SiteOutcome[]): void;
  flush(): Promise<void>;
}

export interface Reporter {
  report(items: readonly JobItem[], state?: SiteOutcome['state']): void;
  flush(): Promise<void>;
}

export function reporterFor(
  observer: JobObserver | undefined,
  job: JobRecord,
  targets: readonly JobTarget[],
  ownerOf: (revision: string) => string | undefined,
): Reporter {
  const { id, title, by, request, claim } = job;
  const places = new Map(
    targets.map(({ name, address, revision }, at) => [
      name,
      {
        id: `${claim?.run}-${at}`,
        site: (revision && ownerOf(revision)) ?? name,
        repository: address?.repo ?? null,
        revision,
      },
    ]),
  );
  const shared = { job: { id, title }, by, action: request.action };
  return {
    report: (items, state) =>
      observer?.note(
        items.flatMap(({ variant, message, ...item }) => {
          const place = places.get(variant);
          if (!place) return [];
          return {
            ...shared,
            ...place,
            revision: item.revision ?? place.revision,
            state: state ?? item.state,
            message,
          };
        }),
      ),
    flush: async () => observer?.flush(),
  };
}
