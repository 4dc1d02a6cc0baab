import { type Compute, filesFromTexts, identityLabel, identityOf, stringAt } from '@veranda/krm';
import { type Breach, breachesIn, type DeployedSide, placesOfFields } from '@veranda/policy';
import type { FieldPlace } from '@veranda/render';
import type { Revision } from '../../catalog/revision';
import { findStoredSecrets, secretsOf } from '../../catalog/revision-secrets';
import { NO_SECRETS } from '../../secrets/find-secrets';
import { Secrets } from '../../secrets/secrets';
import { objectsOfSet, type PolicySet } from './policies';

/** What a policy objects to in a target, at the line to change, by its path from the git root. It quotes no secret. */
export interface PolicyViolation extends FieldPlace, Pick<Breach, 'policy' | 'verdict' | 'isNew' | 'id' | 'message'> {
  readonly cluster: string | undefined;
  /** As `Kind/name`. */
  readonly resource: string;
  /** The last key of the field, if one decided it. */
  readonly field: string | undefined;
}

/** Without `before`, every resource is judged, and otherwise those that change. `home` is the revision that holds it. */
export async function violationsIn(
  compute: Compute,
  set: PolicySet,
  before: DeployedSide | undefined,
  after: DeployedSide,
  home: Revision | undefined,
): Promise<PolicyViolation[]> {
  if (after.text === undefined) return [];
  // What did not build is no excuse for anything, so all that is there now counts as new.
  const [was, now] = before?.text === undefined ? [undefined, after.text] : changedParts(set, before.text, after.text);
  const found = await compute(breachesIn, objectsOfSet(set), was, now, after.isPartial);
  // What an incomplete build lacks has not been removed.
  const breaches = found.filter(({ operation }) => operation !== 'DELETE' || !after.isPartial);
  const placed = async (side: DeployedSide | undefined, own: readonly Breach[]): Promise<PolicyViolation[]> => {
    if (!side || own.length === 0) return [];
    const inputs = await side.inputs();
    const places = await compute(placesOfFields, inputs, (await before?.inputs()) ?? inputs, own);
    const built = filesFromTexts({ 'built.yaml': [before?.text, after.text].flatMap(secretsIn).join('---\n') });
    // A value stays secret after a release has deleted its Secret.
    const known = home && own.some(({ quotes }) => quotes.length > 0) ? await secretsOf(compute, [home]) : NO_SECRETS;
    const secrets = new Secrets(await compute(findStoredSecrets, [inputs, built], known));
    return own.map(({ policy, verdict, isNew, id, message, quotes, resource, path }, at) => ({
      ...(places[at] as FieldPlace),
      policy,
      verdict,
      isNew,
      id,
      cluster: set.cluster,
      message: secrets.quoting(message, quotes),
      resource: identityLabel(identityOf(resource)),
      field: path.findLast((step) => typeof step === 'string'),
    }));
  };
  return [
    ...(await placed(
      after,
      breaches.filter(({ operation }) => operation !== 'DELETE'),
    )),
    ...(await placed(
      before,
      breaches.filter(({ operation }) => operation === 'DELETE'),
    )),
  ];
}

function documentsOf(text = ''): string[] {
  return text.split(/^---[ \t]*\r?\n/m).map((it) => (it.endsWith('\n') ? it : `${it}\n`));
}

function kindOf(document: string): string | undefined {
  return /^kind: ["']?(\w+)/m.exec(document)?.[1];
}

function secretsIn(text: string | undefined): string[] {
  return documentsOf(text).filter((it) => kindOf(it) === 'Secret');
}

/** Most resources have the very same text on both sides. Of those, only what a policy may look up is worth parsing. */
function changedParts({ policies }: PolicySet, before: string, after: string): [string, string] {
  const [was, now] = [new Set(documentsOf(before)), new Set(documentsOf(after))];
  const changed = new Set([...was, ...now].filter((it) => !was.has(it) || !now.has(it)));
  const kinds = [...new Set([...changed].map(kindOf))];
  const lookedUp = new Set([
    'Namespace',
    ...policies.map((it) => stringAt(it.definition, 'spec', 'paramKind', 'kind')),
  ]);
  const matters = (document: string): boolean =>
    changed.has(document) ||
    lookedUp.has(kindOf(document) ?? '') ||
    (kindOf(document) === 'CustomResourceDefinition' && kinds.some((kind) => document.includes(` kind: ${kind}\n`)));
  return [was, now].map((side) => [...side].filter(matters).join('---\n')) as [string, string];
}
