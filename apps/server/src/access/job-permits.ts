import { createHash, createHmac, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '@veranda/krm';
import { type JobRequest, type JobSubmitter, type JobUser, PERMIT_MS } from '@veranda/workflow';
import type { Backend } from '../backend';
import type { Config } from '../config';
import type { Person } from '../sign-in/person';
import { Seal } from '../sign-in/seal';
import { Guard } from './guard';
import { readerOf } from './reader';
import { Access } from './roles';

interface Permit {
  readonly job: string;
  readonly terms: string;
  readonly person: Person;
}

/**
 * Lets a job resume in the name of whoever started it. Anyone who can push to the control repository can write a
 * job's record, so the record alone proves nothing.
 */
export class JobPermits {
  private readonly seal: Seal<Permit>;

  constructor(
    private readonly secret: string,
    private readonly config: Pick<Config, 'signIn' | 'roles'>,
  ) {
    this.seal = new Seal('veranda-job', secret);
  }

  /** With no sign-in there is no secret to share, so only a server with the same data folder resumes a job. */
  static async open(dataDir: string, config: Config): Promise<JobPermits> {
    if (config.signIn) return new JobPermits(config.signIn.sessionSecret, config);
    const file = join(dataDir, 'job-key');
    await mkdir(dataDir, { recursive: true });
    if (!existsSync(file)) await writeFile(file, randomBytes(32).toString('hex'), { mode: 0o600 });
    return new JobPermits(await readFile(file, 'utf8'), config);
  }

  /** For an approval that waits in a record. */
  sign(text: string): string {
    return createHmac('sha256', this.secret).update(`veranda-approval ${text}`).digest('base64');
  }

  submitterFor(backend: Backend, access: Access): JobSubmitter {
    const { name, email, groups, account } = access.person;
    const person = { name, email, groups, account };
    return {
      actor: { name, email },
      reader: readerOf(backend, access),
      permitFor: ({ id, request }) =>
        this.seal.close({ job: id, terms: this.termsOf(request, person), person }, Date.now() + PERMIT_MS),
    };
  }

  /** The roles are those of today, for the groups that the person had then. */
  async redeem(backend: Backend, sealed: string, id: string, request: JobRequest): Promise<JobUser | undefined> {
    const permit = await this.seal.open(sealed);
    if (permit?.job !== id || permit.terms !== this.termsOf(request, permit.person)) return undefined;
    const { person } = permit;
    const { signIn, roles } = this.config;
    const access = signIn ? Access.of(person, roles) : Access.ofOwner(person);
    try {
      new Guard(access, backend).job(request);
    } catch (error) {
      if (hasCode(error, 'missing-role')) return undefined;
      throw error;
    }
    backend.clusterUsers.meet(person);
    return this.submitterFor(backend, access);
  }

  /** A script's permit lapses with any change to its token in the config. */
  private termsOf(request: object, { email, account }: Person): string {
    const tokens = account ? [] : this.config.signIn?.tokens.filter((token) => token.email === email);
    return createHash('sha256')
      .update(JSON.stringify([request, tokens]))
      .digest('base64');
  }
}
