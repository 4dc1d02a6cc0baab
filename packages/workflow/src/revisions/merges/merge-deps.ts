import { VerandaError } from '@veranda/krm';
import { treeOf } from '@veranda/kustomize';
import type { Turns } from '../../basics/turns';
import { fetchOptions } from '../../catalog/fetch-options';
import type { BuildDeps } from '../../checks/output/manifests';
import type { SchemaDeps } from '../../merging/merge-keys';
import type { MergeTools } from '../../merging/tools';
import type { CompareDeps } from '../compare/compare';
import type { SaveDeps } from '../saving/save-content';

/** What a merge of packages reads, renders and builds with. */
export interface MergeDeps extends SaveDeps, CompareDeps, BuildDeps, SchemaDeps {
  readonly turns: Turns;
}

export function mergeTools(deps: BuildDeps): MergeTools {
  return {
    render: deps.render,
    async build(files, overlay, mark): Promise<string[] | undefined> {
      try {
        const options = { ...fetchOptions(deps, undefined), isInTask: true };
        const { text } = await deps.kustomize.build(treeOf(files), overlay, options);
        return text.split(/^---\n/m).filter((document) => document.includes(mark));
      } catch (error) {
        // The build check reports it.
        if (error instanceof VerandaError) return undefined;
        throw error;
      }
    },
  };
}
