import { covers, type Role, roles } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import picomatch from 'picomatch';
import { z } from 'zod';
import type { Person } from '../sign-in/person';
import { isNamedBy, userPattern, whyUnnamed } from './grantees';

const names = z.array(z.string().min(1));

export const grantsSchema = z
  .array(
    z
      .strictObject({
        role: z.enum(roles),
        users: z.array(userPattern).default([]),
        groups: names.default([]),
        /** Names or glob patterns. Left out, the role holds everywhere. */
        repositories: names.min(1).optional(),
        /** Lets a viewer see Secret values, as an author does. */
        secrets: z.boolean().default(false),
      })
      .refine(
        ({ users, groups }) => users.length + groups.length > 0,
        'Name the `users` or `groups` who have this role',
      ),
  )
  .default([]);

export type Grant = z.output<typeof grantsSchema>[number];

const highest = (held: readonly Role[]): Role | undefined => roles.findLast((role) => held.includes(role));

/** What one person may do. Each role includes those before it, and nobody has a role that was not granted. */
export class Access {
  /** The role in every repository, present and future. */
  readonly everywhere: Role | undefined;
  /** The highest role in any repository. */
  readonly somewhere: Role | undefined;
  readonly seesAllSecrets: boolean;
  private readonly limited: readonly { role: Role; secrets: boolean; matches: (repository: string) => boolean }[];

  private constructor(
    readonly person: Person,
    readonly isSignedIn: boolean,
    held: readonly Pick<Grant, 'role' | 'repositories' | 'secrets'>[],
    /** Why they may lack a role that was meant for them. */
    readonly notices: readonly string[] = [],
  ) {
    this.everywhere = highest(held.filter(({ repositories }) => !repositories).map(({ role }) => role));
    this.somewhere = highest(held.map(({ role }) => role));
    this.seesAllSecrets =
      this.hasEverywhere('author') || held.some(({ secrets, repositories }) => secrets && !repositories);
    this.limited = held.flatMap(({ role, secrets, repositories }) =>
      repositories ? { role, secrets, matches: picomatch(repositories, { nonegate: true }) } : [],
    );
  }

  static of(person: Person, grants: readonly Grant[]): Access {
    const held = grants.filter((grant) => isNamedBy(grant, person));
    const everywhere = highest(held.filter(({ repositories }) => !repositories).map(({ role }) => role));
    const missed = grants.filter((grant) => !held.includes(grant) && !covers(everywhere, grant.role));
    return new Access(person, true, held, whyUnnamed(missed, person));
  }

  /** With no sign-in, everyone who reaches the server is the person who started it. */
  static ofOwner(person: Person): Access {
    return new Access(person, false, [{ role: 'admin', secrets: true }]);
  }

  roleIn(repository: string): Role | undefined {
    const held = this.limited.filter(({ matches }) => matches(repository)).map(({ role }) => role);
    return highest(this.everywhere ? [this.everywhere, ...held] : held);
  }

  readonly sees = (repository: string): boolean =>
    this.everywhere !== undefined || this.limited.some(({ matches }) => matches(repository));

  readonly seesSecrets = (repository: string): boolean =>
    this.seesAllSecrets ||
    this.has('author', repository) ||
    this.limited.some(({ secrets, matches }) => secrets && matches(repository));

  has(role: Role, repository: string): boolean {
    return covers(this.roleIn(repository), role);
  }

  hasEverywhere(role: Role): boolean {
    return covers(this.everywhere, role);
  }

  /** It goes by the name alone, so a refusal does not tell whether there is such a repository. */
  require(role: Role, repository: string): void {
    if (!this.has(role, repository)) throw this.refusal(`${role} in "${repository}"`);
  }

  requireEverywhere(role: Role): void {
    if (!this.hasEverywhere(role)) throw this.refusal(`${role} in all repositories`);
  }

  requireSomewhere(role: Role): void {
    if (!covers(this.somewhere, role)) throw this.refusal(`${role} in some repository`);
  }

  refusal(needed: string): VerandaError {
    const user = this.person.account?.user ?? this.person.email;
    const message = `This needs the role ${needed}, which ${user} does not have. Ask whoever runs Veranda.`;
    return new VerandaError('forbidden', 'missing-role', [message, ...this.notices].join(' '));
  }
}
