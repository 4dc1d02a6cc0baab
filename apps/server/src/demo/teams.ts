import { join } from 'node:path';
import { textsOf } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import {
  approve,
  createDraft,
  type DraftDeps,
  type DraftSource,
  type Intent,
  propose,
  type ReviewDeps,
  type Revision,
  saveEdits,
} from '@veranda/workflow';

export const REPOSITORIES = [
  { name: 'demo-blueprints', description: 'Packages that the platform team maintains' },
  { name: 'demo-sites', description: 'What each site deploys', deployment: true },
  { name: 'demo-stores', description: 'A fleet: one variant of a blueprint for each store', deployment: true },
  { name: 'demo-gitops', description: 'Overlays and a chart that Flux deploys, with no Kptfile' },
] as const;

export const [{ name: BLUEPRINTS }, { name: SITES }, { name: STORES }, { name: GITOPS }] = REPOSITORIES;
export const PLATFORM: Actor = { name: 'Platform team', email: 'platform@example.com' };
const SITE_TEAM: Actor = { name: 'Site operations', email: 'sites@example.com' };

type Edit = (texts: Record<string, string>) => Record<string, string>;
export type Replacement = readonly [file: string, old: string, replacement: string];

/** Does what the demo's teams would have done, through the same actions as any user. */
export class Teams {
  constructor(
    private readonly deps: DraftDeps & ReviewDeps,
    private readonly packagesFolder: string,
  ) {}

  /** `path` is `<repository> <package> <workspace>`. */
  draft(path: string, source: DraftSource): Promise<Revision> {
    const [repository = '', name = '', workspace = ''] = path.split(' ');
    return createDraft(this.deps, { repository, package: name, workspace, source }, ownerOf(repository));
  }

  async save(drafted: Revision | Promise<Revision>, message: string, edit: Edit): Promise<Revision> {
    const draft = await drafted;
    const files = edit(textsOf(await draft.files()));
    return saveEdits(this.deps, { ...intent(draft, ownerOf(draft.repository.settings.name), message), files });
  }

  async propose(drafted: Revision | Promise<Revision>, message: string, edit: Edit): Promise<Revision> {
    const saved = await this.save(drafted, message, edit);
    return propose(this.deps, intent(saved, ownerOf(saved.repository.settings.name), message));
  }

  async publish(...args: Parameters<Teams['propose']>): Promise<Revision> {
    return approve(this.deps, { ...intent(await this.propose(...args), PLATFORM), acknowledge: 'all' });
  }

  filesOf(folder: string): Edit {
    return () => textsOf(readFolder(join(this.packagesFolder, folder)));
  }
}

export function replacing(replacements: readonly Replacement[]): Edit {
  return (texts) => {
    for (const [file, old, replacement] of replacements) {
      if (!texts[file]?.includes(old)) throw new Error(`The demo's ${file} lacks "${old}"`);
      texts[file] = texts[file].replace(old, replacement);
    }
    return texts;
  };
}

function ownerOf(repository: string): Actor {
  return repository === BLUEPRINTS || repository === GITOPS ? PLATFORM : SITE_TEAM;
}

function intent({ id, stored }: Revision, actor: Actor, message?: string): Intent {
  return { id, version: stored.version, actor, message };
}
