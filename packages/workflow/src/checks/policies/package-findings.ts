import type { Files } from '@veranda/krm';
import type { Deployed } from '@veranda/policy';
import { atItsOrigin } from '@veranda/render';
import type { Revision } from '../../catalog/revision';
import type { BuildDeps } from '../output/manifests';
import { renderAs } from '../output/rendering';
import type { Finding } from '../validation/validation';
import { POLICY, policyFindingsOf } from './findings';
import type { PolicyDeps } from './policies';

/** A line that the pipeline writes is no place to change it, so such a finding moves to the setter or the setting. */
export async function policyFindingsAtOrigins(
  deps: BuildDeps & PolicyDeps,
  revision: Revision,
  files: () => Promise<Files>,
  deployed: () => Promise<readonly Deployed[]>,
): Promise<Finding[]> {
  const findings = await policyFindingsOf(deps, revision, deployed);
  if (revision.isPlain || revision.isPublished || !findings.some(({ code }) => code === POLICY)) return findings;
  const { origins, steps } = await renderAs(deps, revision.id, await files(), true);
  return findings.map((finding) => {
    if (finding.code !== POLICY) return finding;
    const { file, line, message } = atItsOrigin(
      { ...finding, code: 'wrong-value', resource: '', signature: '' },
      origins,
      steps,
    );
    return { ...finding, file, line, message };
  });
}
