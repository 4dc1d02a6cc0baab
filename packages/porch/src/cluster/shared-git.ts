import { foldersOverlap, groupBy, isInside, messageOf, remembered, type ValueMap, withTexts } from '@veranda/krm';
import { type Actor, type ControlRepository, remoteKey } from '@veranda/store';
import {
  type Connection,
  type RepositorySettings,
  readRecord,
  recordText,
  settingsOf,
  sharedRun,
} from '@veranda/workflow';
import { z } from 'zod';
import type { RepositoryObject } from '../store/objects';
import { usesNewApi } from './moved';

const FILE = 'repositories.json';
/** On a registration: that it is a copy, and not Porch's repository under another host name. */
const COPY = 'veranda.dev/copy';
const RECORDER: Actor = { name: 'Veranda', email: 'clusters@veranda.invalid' };

const storedFolders = z.array(
  z.object({ name: z.string(), remote: z.string(), directory: z.string(), moved: z.boolean() }),
);

/** Where one of Porch's Repositories lies in git. */
type Folder = z.infer<typeof storedFolders>[number];

/**
 * The folders in git that one cluster's Porch writes to. A second writer there can lose a tag to Porch, or stop its
 * syncing, so they are recorded for when Veranda starts while the cluster is away.
 */
export class SharedGit {
  /** Why the record is out of date. */
  failure: string | undefined;
  /** Whether the cluster has told what there is. The record may lack what Porch has gained since. */
  isKnown = false;

  private folders: readonly Folder[] = [];
  private isRecorded = true;
  private readonly byPath = remembered((folders: readonly Folder[]) =>
    groupBy(folders, ({ remote }) => pathOf(remote)),
  );
  private readonly keyOf = remembered(({ url }: RepositorySettings) => keyOf(url));

  constructor(
    private readonly connection: Connection,
    private readonly branch: ControlRepository,
  ) {}

  async load(): Promise<void> {
    const recorded = readRecord(storedFolders, (await this.branch.read()).get(FILE));
    if (recorded && !this.isKnown) this.folders = recorded;
  }

  /** Takes in all the Repositories that the cluster has now. */
  adopt(objects: Iterable<RepositoryObject>): void {
    const folders = [...objects]
      .map((object): Folder => {
        const { name, url, directory } = settingsOf(object as ValueMap);
        return { name, remote: keyOf(url), directory, moved: usesNewApi(object) };
      })
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    this.isKnown = true;
    if (recordText(folders) !== recordText(this.folders)) [this.folders, this.isRecorded] = [folders, false];
    if (!this.isRecorded) void this.record();
  }

  /**
   * The branch does not matter, since tags and drafts belong to none. Nor does the host, which often has another name
   * inside the cluster. Refs cannot tell that from a mirror, so only a person can say that it is one.
   */
  readOnlyReason(settings: RepositorySettings): string | undefined {
    if (this.folders.length === 0) return undefined;
    const { name, url, directory, labels } = settings;
    const key = this.keyOf(settings);
    // A server's SSH address says nothing of its web port.
    const isSame = ({ remote }: Folder): boolean =>
      remote === key || (!/^https?:/i.test(url) && withoutPort(remote) === withoutPort(key));
    const alike = (this.byPath(this.folders).get(pathOf(key)) ?? []).filter((it) =>
      foldersOverlap(it.directory, directory),
    );
    const shared = alike.find(isSame) ?? (labels[COPY] === 'true' ? undefined : alike[0]);
    if (!shared) return undefined;
    const where = shared.directory === directory ? 'the same folder' : `/${shared.directory}`;
    const remedy = remedyFor(settings, shared, this.connection.prefix + shared.name);
    const otherwise = isSame(shared)
      ? ''
      : ` Porch knows it as ${shared.remote}. If that is another server, give ${name} the label ${COPY}: "true".`;
    return `${name} is read-only: Porch in the cluster ${this.connection.name} writes to ${where} of this git repository, and two writers would undo each other's revisions. ${remedy}${otherwise}`;
  }

  /** Never fails. The next check of the cluster tries again. */
  readonly record = sharedRun(async () => {
    if (this.isRecorded) return;
    const { folders } = this;
    const message = `Record the repositories of Porch in ${this.connection.name}`;
    this.failure = await this.branch
      .update(RECORDER, message, (files) => withTexts(files, [[FILE, recordText(folders)]]))
      .then(
        () => undefined,
        (error: unknown) => `The control repository could not record Porch's repositories. ${messageOf(error)}`,
      );
    this.isRecorded = this.failure === undefined && folders === this.folders;
  });
}

/** `shown` is what Veranda calls Porch's repository, which a git registration of that name hides. */
function remedyFor({ name, directory }: RepositorySettings, shared: Folder, shown: string): string {
  const inVeranda =
    shown === name ? `Unregister ${name} to work in Porch's repository of that name` : `Make the change in ${shown}`;
  const isAround = shared.directory !== directory && isInside(shared.directory, directory);
  const otherwise = isAround ? 'register only the folders outside it' : 'take the repository out of Porch';
  return `${shared.moved ? 'Make the change with porchctl' : inVeranda}, or ${otherwise}.`;
}

/** Porch allows a password in an address, and most hosts ignore the case of a path. */
function keyOf(url: string): string {
  return remoteKey(url.trim().replace(/^(https?:\/\/)[^/]*@/i, '$1')).toLowerCase();
}

/** A folder on this machine is its own path, and begins with a slash. */
function pathOf(key: string): string {
  return key.replace(/^[^/]+\//, '');
}

function withoutPort(key: string): string {
  return key.replace(/^([^/]+):\d+\//, '$1/');
}
