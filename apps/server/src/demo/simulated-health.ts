import { dirname, join } from 'node:path';
import { digestOf } from '@veranda/store';
import { isRollBack, type SimulatedHealth } from '@veranda/workflow';

/** One store fails on any change, so that the demo can show a rollout that stops. */
const FAILING = 'quito';
const SETTLES_MS = { least: 2000, spread: 4000 };

/** Made-up health for the demo's own repositories, which no cluster deploys. */
export function simulatedHealthIn(dataDir: string): SimulatedHealth {
  return (revision) => {
    const { id, repository, stored } = revision;
    // By where it lies, since a label could be given to a real repository.
    if (dirname(repository.settings.url) !== join(dataDir, 'demo')) return undefined;
    const settlesIn = SETTLES_MS.least + (Number.parseInt(digestOf([id]).slice(0, 6), 16) % SETTLES_MS.spread);
    if (Date.now() < Date.parse(stored.updatedAt) + settlesIn)
      return { state: 'syncing', message: 'Simulated: new pods are starting.' };
    return stored.package === FAILING && !isRollBack(revision)
      ? { state: 'failed', message: 'Simulated: Deployment checkout has exceeded its progress deadline.' }
      : { state: 'healthy', message: 'Simulated: it is synced and healthy.' };
  };
}
