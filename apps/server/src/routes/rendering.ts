import type * as api from '@veranda/api';
import { type Files, KPTFILE, sameFile, textOf } from '@veranda/krm';
import {
  applyEdits,
  atMost,
  deployedByPackage,
  pathsIn,
  policyFindingsAtOrigins,
  type Revision,
  renderAs,
  secretsWith,
  validateRevision,
  validationProblems,
  type Waiver,
  withoutMergeRecord,
} from '@veranda/workflow';
import { maskRenderReport } from '../access/mask-answer';
import type { HeldBackend } from '../access/reader';
import type { Access } from '../access/roles';
import type { HandlersFor } from '../http/api-router';

/** A preview follows typing, so it does not wait for a slow remote base or for dozens of overlays. */
const BUILD_WAIT_MS = 2000;
const SLOW_POLICIES = {
  code: 'policy-not-judged',
  severity: 'warning',
  message: 'Policies have not judged this yet, since the build takes long. The checks of the saved draft wait for it.',
  file: KPTFILE,
  line: 1,
} as const;

export function renderingHandlers(deps: HeldBackend): HandlersFor<'Rendering'> {
  const { catalog, compute, waivers } = deps;
  const report = async (
    revision: Revision,
    version: string,
    access: Access,
    edit = (files: Files): Files => files,
  ): Promise<api.RenderReport> => {
    const input = edit(withoutMergeRecord(await revision.files(version)));
    const render = await renderAs(deps, revision.id, input, true);
    const { files, status, steps, origins } = render;
    const deadline = AbortSignal.timeout(BUILD_WAIT_MS);
    // What is wrong with the output of a plain package comes with its impact.
    const isJudged = !revision.isPlain && !revision.isPublished && status !== 'failed';
    const deployed = (): ReturnType<typeof deployedByPackage> => deployedByPackage(deps, revision, files);
    const [validation, violations = [SLOW_POLICIES]] = await Promise.all([
      revision.isPlain
        ? undefined
        : validateRevision(deps, revision, { files: input, render, isFinal: false, deadline }),
      isJudged
        ? atMost(
            BUILD_WAIT_MS,
            policyFindingsAtOrigins(deps, revision, async () => input, deployed),
          )
        : [],
    ]);
    const problems = [...render.problems, ...(validation ? validationProblems(validation, files) : []), ...violations];
    const result = { status, problems, steps, origins };
    const changed = [...new Set([...input.keys(), ...files.keys()])].filter(
      (path) => !sameFile(input.get(path), files.get(path)),
    );
    const whole = {
      ...(result as Mutable<typeof result>),
      version,
      changed: Object.fromEntries(changed.map((path) => [path, textOf(files.get(path)) ?? null])),
      waivers: [...render.waivers, ...(validation?.waivers ?? [])].map(waiverView),
    };
    if (access.seesSecrets(revision.repository.settings.name)) return whole;
    // A function may make a Secret that no stored file holds.
    return compute(maskRenderReport, whole, await secretsWith(compute, revision, input, files));
  };

  return {
    'GET /revisions/:id/render': async ({ params, access }) => {
      const revision = await catalog.revision(params.id);
      return report(revision, revision.stored.version, access);
    },
    'POST /revisions/:id/preview': async ({ params, body, access }) =>
      report((await catalog.revision(params.id)).including(pathsIn(body)), body.version, access, (files) =>
        applyEdits(files, body),
      ),
    'POST /revisions/:id/waivers': async ({ params, body: { scope, ...terms }, actor }) => {
      const { id } = await catalog.revision(params.id);
      return waiverView(await waivers.grant({ ...terms, revision: scope === 'revision' ? id : null, by: actor }));
    },
    'DELETE /waivers/:id': ({ params, actor }) => waivers.withdraw(params.id, actor),
  };
}

/** The contract's types know no `readonly`; an answer is only ever serialised. */
type Mutable<T> = T extends object ? { -readonly [Key in keyof T]: Mutable<T[Key]> } : T;

export function waiverView({ revision, began: _began, ...waiver }: Waiver): api.Waiver {
  return { ...waiver, scope: revision === null ? 'image' : 'revision' };
}
