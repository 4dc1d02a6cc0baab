import type { Actor } from '@veranda/store';
import type { z } from 'zod';
import type { Reader } from '../catalog/reader';
import type { PackageAddress } from '../catalog/revision';

/** One package that a job works on. */
export interface JobTarget {
  /** Unique in its job: the name of its variant, or the id of its revision. */
  readonly name: string;
  /** Undefined for a variant that does not exist. */
  readonly address: PackageAddress | undefined;
  readonly revision?: string;
}

export interface Done {
  readonly message: string;
  /** The id of the revision to look at. */
  readonly revision?: string;
  /** Whether `finish` has yet to complete it. */
  readonly isProvisional?: boolean;
}

/** The job changes each package itself. */
export interface DirectWork {
  /** Runs in the work queue. After a crash nobody knows which items ran, so it must see that from the package. */
  run(name: string): Promise<Done>;
  /** Runs outside the queue, so it may wait for the reconciler. */
  after?(name: string, done: Done): Promise<void>;
  /** Runs once, after the last item. Gives the function that says what became of a provisional one. */
  finish?(): Promise<(done: Done) => Promise<Done>>;
}

/** The job asks a reconciler for the change, and only waits for it. */
export interface DelegatedWork {
  /** Asks for a whole wave at once, which commits the job to finishing that wave. */
  ask(names: readonly string[]): Promise<void>;
  outcomeOf(name: string): Promise<Done>;
}

/** In whose name a job runs, and with whose rights. */
export interface JobUser {
  readonly actor: Actor;
  readonly reader: Reader;
}

/** A row of the table of what jobs can do. */
export interface JobAction<Request> {
  readonly schema: z.ZodType<Request>;
  targetsOf(request: Request): JobTarget[];
  /** For a request with values that may be secret: the rest of it, which alone is stored in clear. */
  withoutValues?(request: Request): Request;
  /** Refuses a request that could only fail for every item. */
  titleOf(request: Request): string | Promise<string>;
  workFor(request: Request, user: JobUser): DirectWork | DelegatedWork;
}
