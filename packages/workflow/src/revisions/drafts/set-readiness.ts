import { type Condition, ensureMap, type Files, type Kptfile, mapAt, type ValueMap, VerandaError } from '@veranda/krm';
import { retryLostRace } from '../../basics/replicas';
import type { CatalogDeps } from '../../catalog/catalog';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import { type Revision, requireKpt } from '../../catalog/revision';
import { type RenderDeps, renderAs } from '../../checks/output/rendering';
import { proposalGatesOf, type Readiness, readinessIn } from '../../checks/readiness/readiness';
import { standingOf } from '../../checks/readiness/standing';
import { CONFLICT_GATE } from '../../files/conflict-gate';
import { setKptfileEntry } from '../../files/kptfile-entries';
import { kptfileOf } from '../../files/ownership';
import { withKptfile } from '../../files/package-files';
import { plainFiles } from '../../files/plain-files';
import {
  conditionIn,
  contentDigest,
  isManaged,
  PROPOSAL_GATES,
  stamped,
  voided,
  withConditions,
} from '../../files/stamps';
import type { MergeDeps } from '../merges/merge-deps';
import { markedFor } from '../saving/write-marks';

/** CI jobs that finish together each lose to all the others at worst. */
const MOST_ATTEMPTS = 20;

/** Sets a condition for the content of the version that the intent names. It writes nothing but the Kptfile. */
export function setReadiness(deps: MergeDeps, intent: Intent, readiness: Readiness): Promise<Revision> {
  const read = (): Promise<Revision> => revisionWithContent(deps, intent, readiness.type);
  return deps.turns.take(intent.id, () =>
    retryLostRace(MOST_ATTEMPTS, read, (revision) => write(deps, revision, intent, readiness)),
  );
}

/** While CI ran, the draft may have been proposed or have got other conditions. Neither changes what was checked. */
async function revisionWithContent(deps: CatalogDeps, intent: Intent, type: string): Promise<Revision> {
  const revision = await deps.catalog.revision(intent.id, intent.version);
  const { version } = revision.stored;
  const history = version === intent.version ? [] : await revision.history();
  if (history.some((step) => step.version === intent.version)) {
    const stateOf = (files: Files): string => {
      const { gate, onProposal, status } = readinessIn(kptfileOf(files)).find((item) => item.type === type) ?? {};
      return [contentDigest(files), gate, onProposal, status].join();
    };
    const [seen, now] = await Promise.all([revision.files(intent.version), revision.files()]);
    if (stateOf(seen) === stateOf(now))
      return revisionAsSeen(deps, { ...intent, version }, 'Draft', 'Proposed').then(requireKpt);
  }
  return revisionAsSeen(deps, intent, 'Draft', 'Proposed').then(requireKpt);
}

async function write(deps: RenderDeps, revision: Revision, { actor }: Intent, wanted: Readiness): Promise<Revision> {
  const stored = await revision.files();
  const kptfile = kptfileOf(stored);
  checkAllowed(revision, kptfile, wanted);
  const { gate, onProposal = proposalGatesOf(kptfile).includes(wanted.type), status, ...condition } = wanted;
  const { type } = condition;
  const digest = contentDigest(stored);
  const { held, outdated } = await standingOf(deps, revision);
  const settled = withConditions(stored, [...held.map((it) => stamped(it, digest)), ...outdated.map(voided)]);
  const entry = status && (isManaged(type) ? { status, ...condition } : stamped({ status, ...condition }, digest));
  const changed = withKptfile(settled, (value) => {
    setKptfileEntry(value, 'gate', type, gate ? {} : undefined);
    setKptfileEntry(value, 'condition', type, entry ? { ...entry } : undefined);
    const others = proposalGatesOf(kptfile).filter((name) => name !== type);
    setProposalGates(value, gate && onProposal ? [...others, type].sort() : others);
  });
  if (status) await refuseIfComputed(deps, revision, changed, { type, status });
  const files = await markedFor(deps, revision.repository, changed);

  const message = status === null ? `${gate ? 'Require' : 'Remove'} ${type}` : `Set ${type} to ${status}`;
  const { version, lifecycle } = revision.stored;
  return revision.repository.write((store) =>
    store.save({ key: revision.stored, version, actor, message, files, amendsProposal: lifecycle === 'Proposed' }),
  );
}

function checkAllowed(revision: Revision, kptfile: Kptfile, { type, gate, onProposal }: Readiness): void {
  const { label, repository, stored } = revision;
  const { name: store, amendsProposals } = repository.traits;
  if (type === CONFLICT_GATE)
    throw new VerandaError('invalid', 'reserved-gate', `${type} is set by Veranda while conflicts are open.`);
  if (!kptfile.metadata) throw new VerandaError('conflict', 'bad-kptfile', 'The Kptfile cannot be read. Fix it first.');
  if (onProposal && (!amendsProposals || type.includes(','))) {
    const why = amendsProposals
      ? 'Its name has a comma. Rename it'
      : `${store} cannot change a proposal. Set it on the draft`;
    throw new VerandaError('invalid', 'bad-gate', `${type} cannot be set on the proposal. ${why}.`);
  }
  if (stored.lifecycle !== 'Proposed') return;
  if (!amendsProposals) {
    const message = `${label} is proposed, and ${store} cannot change a proposal. Reject it, and set ${type} on the draft.`;
    throw new VerandaError('conflict', 'wrong-lifecycle', message);
  }
  if (!gate && readinessIn(kptfile).some((item) => item.type === type && item.gate)) {
    const message = `${type} is a gate of ${label}, which is under review. Send "gate": true, or reject it to remove the gate.`;
    throw new VerandaError('conflict', 'wrong-lifecycle', message);
  }
}

/** A proposal is not rendered again, so a status set by hand would stand in for the function's. */
async function refuseIfComputed(deps: RenderDeps, { id }: Revision, files: Files, wanted: Condition): Promise<void> {
  const computed = conditionIn(kptfileOf((await renderAs(deps, id, plainFiles(files))).files), wanted.type);
  if (!computed || computed.status === wanted.status) return;
  const message = `The pipeline sets ${wanted.type} at each render, and now to ${computed.status}. Change what it checks.`;
  throw new VerandaError('conflict', 'computed-condition', message);
}

function setProposalGates(kptfile: ValueMap, names: readonly string[]): void {
  const annotations = mapAt(kptfile, 'metadata', 'annotations');
  if (names.length > 0) ensureMap(kptfile, 'metadata', 'annotations')[PROPOSAL_GATES] = names.join(',');
  else if (annotations && PROPOSAL_GATES in annotations) {
    delete annotations[PROPOSAL_GATES];
    if (Object.keys(annotations).length === 0) delete ensureMap(kptfile, 'metadata').annotations;
  }
}
