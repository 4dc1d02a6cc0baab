import { isPending } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Logger } from 'pino';
import type { Backend } from '../backend';
import { type Description, describeWrite, type Write } from './describe-write';

/** Runs a route's handler. If that changes something, the answer waits until the activity holds it. */
export async function recordWrite(
  backend: Backend,
  log: Logger,
  call: Write & { readonly actor: Actor },
  handle: () => unknown,
): Promise<unknown> {
  const describe = await describeWrite(backend, call);
  try {
    const answer = await handle();
    await note(backend, log, call, await describe(answer));
    return answer;
  } catch (error) {
    if (isPending(error)) {
      const outcome = { state: 'done', message: error.message } as const;
      await note(backend, log, call, [
        { action: 'Ask to change', subject: 'the settings', repository: null, revision: null, outcome },
      ]);
    }
    throw error;
  }
}

async function note(
  backend: Backend,
  log: Logger,
  call: Write & { readonly actor: Actor },
  entries: readonly Description[],
): Promise<void> {
  if (entries.length === 0) return;
  backend.activity.add(entries.map((entry) => ({ by: call.actor, ...entry })));
  for (const entry of entries) {
    log.info({ user: call.actor.email, route: call.route, ...entry }, `${entry.action} ${entry.subject}`.trim());
  }
  await backend.activity.flush();
}
