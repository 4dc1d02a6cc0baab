import { createHash } from 'node:crypto';
import { hasCode } from '@veranda/krm';
import { type JobRequest, type JobSubmitter, PERMIT_MS } from '@veranda/workflow';
import type { Backend } from '../backend';
import type { Config } from '../config';
import type { Person } from '../sign-in/person';
import { Seal } from '../sign-in/seal';
import { Guard } from './guard';
import { readerOf } from './reader';
import { Access } from './roles';
import { tokensOf } from './server-secret';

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
    secret: string,
    private readonly config: Pick<Config, 'signIn' | 'roles'>,
  ) {
    this.seal = new Seal('veranda-job', secret);
  }

  submitterFor(backend: Backend, access: Access): JobSubmitter {
    const { name, email, groups, account } = access.person;
    const person = { name, email, groups, account };
    return {
      actor: { name, email },
      reader: readerOf(backend, access),
      permitFor: ({ id, request }, lifetimeMs = PERMIT_MS) =>
        this.seal.close({ job: id, terms: this.termsOf(request, person), person }, Date.now() + lifetimeMs),
    };
  }

  /** The roles are those of today, for the groups that the person had then. */
  async redeem(backend: Backend, sealed: string, id: string, request: JobRequest): Promise<JobSubmitter | undefined> {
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
    backend.meet(person);
    return this.submitterFor(backend, access);
  }

  private termsOf(request: object, person: Person): string {
    return createHash('sha256')
      .update(JSON.stringify([request, tokensOf(this.config, person)]))
      .digest('base64');
  }
}
