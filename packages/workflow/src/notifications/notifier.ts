import { randomUUID } from 'node:crypto';
import { type Files, groupBy, type PackageFile, remembered, withTexts } from '@veranda/krm';
import type { Clock, ControlRepository } from '@veranda/store';
import { z } from 'zod';
import { type Logger, logAs } from '../basics/dependencies';
import { sharedRun } from '../basics/shared-run';
import { repositoryOf } from '../catalog/catalog';
import { isHeld } from '../jobs/claim';
import { readJobs } from '../jobs/job-record';
import { RECORD_KEEPER } from '../records/authors';
import { readRecord, recordText } from '../records/record-file';
import type { Sign } from '../rollouts/staged/rollout-records';
import {
  type Content,
  contentOfGroup,
  type Filter,
  NEWS_MS,
  type NewsDeps,
  type Notification,
  newsOfRevisions,
  newsOfRollouts,
  notificationSchema,
} from './news';

export interface Channel extends Filter {
  readonly name: string;
  /** Its failure is logged, so it must not quote the address. */
  send(notification: Notification): Promise<void>;
}

const schema = z.object({
  format: z.literal(1),
  /** By the key of each piece of news, when it was told. */
  told: z.record(z.string(), z.number()),
  unsent: z.array(
    z.object({ notification: notificationSchema, signature: z.string(), attempts: z.int(), dueAt: z.number() }),
  ),
});

type State = z.infer<typeof schema>;

interface Deps extends NewsDeps {
  readonly records: ControlRepository;
  readonly clock: Clock;
  readonly log: Logger;
  readonly sign: Sign;
}

const NOTHING: State = { format: 1, told: {}, unsent: [] };
const TICK_MS = 2000;
/** News of revisions waits until no more comes and no job runs, but not for ever. */
const QUIET_MS = 5000;
const MOST_HELD_MS = 10 * 60_000;
/** Longer than an attempt may take, since the next is due whether or not this replica lives to hear the answer. */
const FIRST_RETRY_MS = 15_000;
const LAST_RETRY_MS = 60 * 60_000;
const MOST_UNSENT = 100;
/** Another replica may have seen a repository that much earlier. */
const LAG_MS = 60_000;

/** Tells one channel. What was told and what is unsent are in the records, so that replicas send each message once. */
export class Notifier {
  private timer: NodeJS.Timeout | undefined;
  private passing: Promise<unknown> | undefined;
  private held: { since: number; grewAt: number; keys: ReadonlySet<string> } | undefined;

  constructor(
    private readonly deps: Deps,
    private readonly channel: Channel,
  ) {}

  readonly pass = sharedRun(async () => {
    await this.gather();
    for (const { notification } of this.stateIn(await this.deps.records.read()).unsent)
      await this.deliver(notification.id);
  });

  start(): void {
    const failed = logAs(this.deps.log, `The notifications for ${this.channel.name} could not be stored`);
    this.timer = setInterval(() => {
      this.passing = this.pass().catch(failed);
    }, TICK_MS).unref();
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.passing;
  }

  private async gather(): Promise<void> {
    const { deps, channel } = this;
    const [files, now] = [await deps.records.read(), deps.clock.now()];
    const [ofRevisions, ofRollouts] = [
      newsOfRevisions(deps, files, channel),
      newsOfRollouts(deps, files, channel, now),
    ];
    const present = new Set([...ofRevisions, ...ofRollouts].map(({ key }) => key));
    const isGone = ([key, at]: [string, number]): boolean => {
      const repository = deps.catalog.find(repositoryOf(key));
      const seenUntil = repository ? (repository.checkedAt?.getTime() ?? 0) : now - NEWS_MS;
      return !present.has(key) && at < seenUntil - LAG_MS;
    };
    const isNewTo =
      ({ told }: State) =>
      ({ key }: { key: string }): boolean =>
        !Object.hasOwn(told, key);
    const before = this.stateIn(files);
    const due = this.isRipe(ofRevisions.filter(isNewTo(before)), files, now) ? ofRevisions : [];
    if (![...due, ...ofRollouts].some(isNewTo(before)) && !Object.entries(before.told).some(isGone)) return;

    await this.change('Note notifications', (state) => {
      const [revisions, rollouts] = [due.filter(isNewTo(state)), ofRollouts.filter(isNewTo(state))];
      const contents = [
        ...[...groupBy(revisions, ({ event }) => event).values()].map(contentOfGroup),
        ...rollouts.flatMap((news) => news.content() ?? []),
      ];
      const told = [
        ...Object.entries(state.told).filter((it) => !isGone(it)),
        ...[...revisions, ...rollouts].map(({ key }) => [key, now]),
      ];
      const unsent = [...state.unsent, ...contents.map((content) => this.queued(content, now))];
      return { ...state, told: Object.fromEntries(told), unsent: unsent.slice(-MOST_UNSENT) };
    });
  }

  private isRipe(fresh: readonly { key: string }[], files: Files, now: number): boolean {
    const { since = now, grewAt = now, keys = new Set() } = this.held ?? {};
    const hasGrown = fresh.some(({ key }) => !keys.has(key));
    this.held =
      fresh.length > 0
        ? { since, grewAt: hasGrown ? now : grewAt, keys: new Set(fresh.map(({ key }) => key)) }
        : undefined;
    const isQuiet = !hasGrown && now - grewAt >= QUIET_MS && !readJobs(files).some(({ claim }) => isHeld(claim));
    return isQuiet || now - since >= MOST_HELD_MS;
  }

  private queued(content: Content, now: number): State['unsent'][number] {
    const notification = notificationSchema.parse({ ...content, id: randomUUID(), at: new Date(now).toISOString() });
    return { notification, signature: this.signatureOf(notification), attempts: 0, dueAt: now };
  }

  private async deliver(id: string): Promise<void> {
    const { clock, log, records } = this.deps;
    const dueIn = ({ unsent }: State): State['unsent'][number] | undefined =>
      unsent.find(({ notification, dueAt }) => notification.id === id && dueAt <= clock.now());
    const remove = (): Promise<void> =>
      this.change('Note a notification as done', (state) => ({
        ...state,
        unsent: state.unsent.filter((it) => it.notification.id !== id),
      }));
    const seen = dueIn(this.stateIn(await records.read()));
    if (!seen) return;
    const { notification, signature } = seen;
    if (clock.now() - Date.parse(notification.at) > NEWS_MS) {
      log.error({ err: new Error(notification.title) }, `A notification for ${this.channel.name} was given up`);
      return remove();
    }
    // Whoever can push to the control repository must not be able to speak as Veranda.
    if (signature !== this.signatureOf(notification)) return;

    let isClaimed = false;
    await this.change('Send a notification', (state) => {
      const entry = dueIn(state);
      isClaimed = entry !== undefined;
      if (!entry) return state;
      const dueAt = clock.now() + Math.min(FIRST_RETRY_MS * 2 ** entry.attempts, LAST_RETRY_MS);
      return {
        ...state,
        unsent: state.unsent.map((it) => (it === entry ? { ...it, attempts: it.attempts + 1, dueAt } : it)),
      };
    });
    if (isClaimed)
      await this.channel
        .send(notification)
        .then(remove, logAs(log, `A notification for ${this.channel.name} will be tried again`));
  }

  private signatureOf(notification: Notification): string {
    return this.deps.sign(JSON.stringify([this.channel.name, notification]));
  }

  private get path(): string {
    return `notifications/${this.channel.name}.json`;
  }

  private stateIn(files: Files): State {
    const file = files.get(this.path);
    return file ? parse(file) : NOTHING;
  }

  private async change(message: string, edit: (state: State) => State): Promise<void> {
    await this.deps.records.update(RECORD_KEEPER, message, (files) =>
      withTexts(files, [[this.path, recordText(edit(this.stateIn(files)))]]),
    );
  }
}

const parse = remembered((file: PackageFile): State => readRecord(schema, file) ?? NOTHING);
