import { linkToOpen } from '@veranda/git-hosts';
import { type Files, VerandaError } from '@veranda/krm';
import {
  type ControlRepository,
  differingPaths,
  digestOf,
  type PullRequestLink,
  REQUEST_BRANCHES,
  snapshotOf,
} from '@veranda/store';
import { readLatest } from '../basics/replicas';
import { Turns } from '../basics/turns';
import { fenced, printable } from '../revisions/compare/impact-text';
import { type HostedBranch, type Hosts, NOW } from './hosts';

const MOST_NAMED = 50;

/**
 * The control repository's branch of settings, where that may be protected. A change then goes by pull request, which is
 * merged at once if the host allows. Otherwise `update` rejects with the kind `pending`.
 */
export function protectedControl(control: ControlRepository, hosts: Hosts, place: HostedBranch): ControlRepository {
  const turns = new Turns();

  const request: ControlRepository['update'] = async (actor, message, change) => {
    await control.refresh();
    const before = await control.read();
    const files = differingPaths(snapshotOf(before), snapshotOf(change(new Map(before))));
    if (files.length === 0) return before;
    // The waves of a rollout, and the tries of a reconciler, so meet in one pull request.
    const name = `${REQUEST_BRANCHES}settings-${digestOf([actor.email, message.replace(/\d+ (?=[a-z])/g, '')]).slice(0, 8)}`;
    const branch = control.branchOff(name);
    const host = await hosts.of(place);
    // What is left of an earlier one would bring back what was merged or turned down.
    if (
      host &&
      (await branch.tip()) &&
      !(await host.listOpen(place.branch)).some(({ head, isFork }) => head === name && !isFork)
    )
      await branch.remove();
    const isContinued = (await branch.tip()) !== undefined;
    await branch.update(actor, message, change).catch((error: unknown) => {
      if (!isContinued || !(error instanceof VerandaError) || error.kind === 'unreachable') throw error;
      const text = `You have asked for such a change already, and it waits on the branch ${name} of the control repository. With it: ${error.message}`;
      throw new VerandaError(error.kind, error.code, text, error.details);
    });
    if (!host)
      throw pending(`someone to merge the branch ${name}, and to delete it`, {
        number: null,
        url: linkToOpen(place.url, name, place.branch) ?? null,
      });

    const title = printable(message.split('\n')[0] ?? '');
    const description = {
      title,
      body: fenced(
        `${actor.name} asks to change the settings of Veranda.\n\n${files.slice(0, MOST_NAMED).join('\n')}`,
        'text',
      ),
    };
    const opened = await host.open(name, place.branch, description);
    const outcome = await host.merge(opened.number, (await branch.tip()) as string, { title, body: '' });
    if (!('number' in outcome)) throw pending(outcome.waitsFor.join(', and '), opened);
    await branch.remove();
    return readLatest(control);
  };

  return {
    ...control,
    async update(...args): Promise<Files> {
      // A pull request needs a branch to go to.
      const isPushed = (await hosts.modeOf(place, NOW)) === 'push' || (await control.tip()) === undefined;
      return isPushed ? control.update(...args) : turns.take('settings', () => request(...args));
    },
  };
}

function pending(waitsFor: string, { number, url }: PullRequestLink): VerandaError {
  const name = number === null ? 'a pull request' : `pull request ${number}`;
  const message = `The control repository is protected, so this takes effect when ${name} is merged there. It waits for ${waitsFor}.`;
  return new VerandaError('pending', 'pull-request-open', url ? `${message} ${url}` : message, {
    pullRequest: { number, url, state: 'open' },
  });
}
