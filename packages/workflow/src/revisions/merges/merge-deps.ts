import { joinPaths, once, VerandaError } from '@veranda/krm';
import { treeOf } from '@veranda/kustomize';
import { type LazyFile, type Snapshot, withChanges } from '@veranda/store';
import type { Setting } from '@veranda/targets';
import type { Turns } from '../../basics/turns';
import type { Revision } from '../../catalog/revision';
import type { BuildDeps } from '../../checks/output/manifests';
import { rendererFor } from '../../checks/output/rendering';
import type { SchemaDeps } from '../../merging/merge-keys';
import type { MergeTools } from '../../merging/tools';
import { settingOf } from '../../targets/indexes';
import type { CompareDeps } from '../compare/compare';
import type { SaveDeps } from '../saving/save-content';
import { outputWith } from './rival-targets';

/** What a merge of packages reads, renders and builds with. */
export interface MergeDeps extends SaveDeps, CompareDeps, BuildDeps, SchemaDeps {
  readonly turns: Turns;
}

export function mergeTools(deps: BuildDeps, local: Revision): MergeTools {
  const { builder, setting } = settingOf(deps, local, false);
  const around = once(() => filesAround(local, setting));
  return {
    render: rendererFor(deps, local.stored),
    output: (files, target, path) => outputWith(deps, local, files, target, path),
    async build(files, overlay, mark): Promise<string[] | undefined> {
      try {
        const options = { ...setting.fetching, isInTask: true };
        const { text } = await (local.isPlain
          ? builder.kustomize.build(
              treeOf(withChanges(await around(), files, local.folder)),
              joinPaths(local.folder, overlay),
              options,
            )
          : builder.kustomize.build(treeOf(files), overlay, options));
        return text.split(/^---\n/m).filter((document) => document.includes(mark));
      } catch (error) {
        // The build check reports it.
        if (error instanceof VerandaError) return undefined;
        throw error;
      }
    },
  };
}

/** What the overlays of the package `.` may build on besides its own files: kpt packages, and other directories. */
async function filesAround(plain: Revision, { checkInputs }: Setting): Promise<Snapshot> {
  const { current } = await plain.surroundings();
  const own = new Set(plain.ownAmong(current.keys(), current).map((path) => joinPaths(plain.folder, path)));
  const checked = (path: string, file: LazyFile): LazyFile => ({
    id: file.id,
    mode: file.mode,
    load: async () => {
      await checkInputs?.([path], current);
      return file.load();
    },
  });
  return new Map([...current].flatMap(([path, file]) => (own.has(path) ? [] : [[path, checked(path, file)]])));
}
