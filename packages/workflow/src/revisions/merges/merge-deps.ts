import { VerandaError } from '@veranda/krm';
import { treeOf } from '@veranda/kustomize';
import type { Turns } from '../../basics/turns';
import type { BuildDeps } from '../../checks/output/manifests';
import { rendererFor } from '../../checks/output/rendering';
import type { SchemaDeps } from '../../merging/merge-keys';
import type { MergeTools } from '../../merging/tools';
import type { BuildSubject } from '../../targets/build-tools';
import type { CompareDeps } from '../compare/compare';
import type { SaveDeps } from '../saving/save-content';

/** What a merge of packages reads, renders and builds with. */
export interface MergeDeps extends SaveDeps, CompareDeps, BuildDeps, SchemaDeps {
  readonly turns: Turns;
}

export function mergeTools(deps: BuildDeps, local: BuildSubject): MergeTools {
  const { builder, fetching } = deps.builders.toolsFor(deps, local);
  return {
    render: rendererFor(deps, local.stored),
    async build(files, overlay, mark): Promise<string[] | undefined> {
      try {
        const options = { ...fetching, isInTask: true };
        const { text } = await builder.kustomize.build(treeOf(files), overlay, options);
        return text.split(/^---\n/m).filter((document) => document.includes(mark));
      } catch (error) {
        // The build check reports it.
        if (error instanceof VerandaError) return undefined;
        throw error;
      }
    },
  };
}
