import type { Request } from 'express';
import type { Logger } from 'pino';
import type { Backend } from '../backend';
import type { Config } from '../config';
import { SignIn } from '../sign-in/sign-in';
import { Access } from './roles';

export interface Gate {
  /** Undefined if none is configured. */
  readonly signIn: SignIn | undefined;
  accessOf(request: Request): Promise<Access>;
}

export function gateFor({ signIn: settings, publicUrl, roles }: Config, backend: Backend, log: Logger): Gate {
  if (!settings || !publicUrl) {
    const owner = Access.ofOwner({ ...backend.user, groups: [] });
    return { signIn: undefined, accessOf: async () => owner };
  }
  const groupsInUse = new Set(roles.flatMap(({ groups }) => groups));
  const signIn = new SignIn({ settings, publicUrl, groupsInUse, signOuts: backend.signOuts, log });
  return {
    signIn,
    async accessOf(request): Promise<Access> {
      const access = Access.of(await signIn.identify(request), roles);
      const { account, email } = access.person;
      if (account && access.somewhere !== undefined && access.somewhere !== 'viewer') {
        const noted = backend.accounts?.meet(account.id, email, account.claimedEmail);
        // Only a write can make someone an author, or approve.
        if (request.method === 'GET') noted?.catch((err: unknown) => log.warn({ err }, 'An account was not noted'));
        else await noted;
      }
      return access;
    },
  };
}
