import { join } from 'node:path';
import { Helm } from '@veranda/helm';
import { VerandaError } from '@veranda/krm';
import { type FetchOptions, gitOptionsFor, Kustomize, SavedBuilds } from '@veranda/kustomize';
import { Builder } from '@veranda/targets';
import envPaths from 'env-paths';
import { type Config, readConfig } from '../config';
import { openCredentials } from '../credentials';
import { sharedCache } from './shared-cache';
import { computeInCommand } from './workload';

export interface ToolFlags {
  readonly config?: string;
  readonly cacheDir?: string;
  readonly refresh?: boolean;
  readonly timeout?: number;
  readonly offline?: boolean;
}

/** What a command builds with. */
export interface Tools {
  readonly config: Config;
  readonly git: ReturnType<typeof sharedCache>;
  readonly builder: Builder;
  readonly fetching: FetchOptions;
  close(): Promise<void>;
}

export function openTools(flags: ToolFlags): Tools {
  const config = readConfig(flags.config);
  const settings = { ...config.kustomize, timeoutSeconds: flags.timeout ?? config.kustomize.timeoutSeconds };
  const cache = flags.cacheDir ?? envPaths('veranda', { suffix: '' }).cache;
  const git = sharedCache(cache, gitOptionsFor(settings));
  const helm = new Helm({ settings, cacheFolder: join(cache, 'charts') });
  const kustomize = new Kustomize({ git, settings, helm, saved: new SavedBuilds(join(cache, 'builds'), flags) });
  const credentials = openCredentials(
    { ...config, credentials: config.credentials.filter(({ charts }) => charts) },
    false,
  );
  const onFetch = (address: string): void => {
    if (flags.offline)
      throw new VerandaError('unreachable', 'offline', 'It is not in the cache, and --offline fetches nothing.');
    console.error(`Fetching ${address}`);
  };
  return {
    config,
    git,
    builder: new Builder(kustomize, computeInCommand),
    fetching: { refresh: flags.refresh, onFetch, chartCredential: (url) => credentials.forChart(undefined, url) },
    async close(): Promise<void> {
      credentials.close();
      await kustomize.close();
      await git.close();
    },
  };
}
