import { createHmac } from 'node:crypto';
import type { Actor } from '@veranda/store';
import type { ApprovalProofs } from '@veranda/workflow';
import { LRUCache } from 'lru-cache';
import type { Config } from '../config';
import type { Person } from '../sign-in/person';
import { Access } from './roles';
import { tokensOf } from './server-secret';

/** A proof names its approver. The roles are those of today, for the groups that the person had then. */
export class SignedApprovals implements ApprovalProofs {
  private readonly people = new LRUCache<string, Person>({ max: 100_000 });

  constructor(
    private readonly secret: string,
    private readonly config: Pick<Config, 'signIn' | 'roles'>,
  ) {}

  /** The workflow knows only a name and an email, and roles also go by groups. */
  meet(person: Person): void {
    this.people.set(person.email, person);
  }

  make(text: string, { name, email }: Actor): string {
    const { groups = [], account } = this.people.get(email) ?? {};
    // The record is read by others, who need not learn of groups that give no role.
    const named = groups.filter((group) => this.config.roles.some((grant) => grant.groups.includes(group)));
    return this.proofFor(text, { name, email, groups: named, account });
  }

  holds(proof: string, text: string, repository: string): boolean {
    const { signIn, roles } = this.config;
    try {
      const person: Person = JSON.parse(Buffer.from(proof.split('.')[0] ?? '', 'base64url').toString());
      return proof === this.proofFor(text, person) && (!signIn || Access.of(person, roles).has('approver', repository));
    } catch {
      return false;
    }
  }

  private proofFor(text: string, person: Person): string {
    const signed = JSON.stringify(['veranda-approval', text, person, tokensOf(this.config, person)]);
    const signature = createHmac('sha256', this.secret).update(signed).digest('base64url');
    return `${Buffer.from(JSON.stringify(person)).toString('base64url')}.${signature}`;
  }
}
