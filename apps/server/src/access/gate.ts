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
  const signIn = new SignIn({ settings, publicUrl, groupsInUse, log });
  return { signIn, accessOf: async (request) => Access.of(await signIn.identify(request), roles) };
}
