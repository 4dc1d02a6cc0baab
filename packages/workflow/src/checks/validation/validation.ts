import { createHash } from 'node:crypto';
import { type Files, isError, type Problem, unlessTooLarge } from '@veranda/krm';
import { atItsOrigin, type OutputFinding, type RenderResult } from '@veranda/render';
import type { Revision } from '../../catalog/revision';
import { plainFiles, withoutMergeRecord } from '../../files/plain-files';
import type { Waiver } from '../../records/waivers';
import type { BuildSubject } from '../../targets/build-tools';
import type { BuildDeps } from '../output/manifests';
import { type RenderDeps, renderAs } from '../output/rendering';
import { builtOutput, overlaysToValidate, plainOutput, type Unbuilt } from './built-outputs';
import { earlierFindings } from './earlier-findings';
import { introducedIn, type Output } from './introduced';

/** Only an error blocks. One that was published before, or is waived, is a warning that says so. */
export interface Finding extends Problem {
  /** The folder that kustomize builds; absent for a resource that is deployed as it is written. */
  readonly overlay?: string;
  /** For an error that the change introduces, the name under which it can be waived, or has been. */
  readonly waiverName?: string;
  /** Of the waiver that excuses it. */
  readonly waiverId?: string;
  /** The policy that reports it. */
  readonly policy?: string;
}

export interface Validation {
  /** Errors first. */
  readonly findings: Finding[];
  readonly unbuilt: readonly Unbuilt[];
  /** Those that excuse an error. */
  readonly waivers: readonly Waiver[];
}

export interface ValidationSubject {
  /** The revision's id, which decides the waivers that apply. */
  readonly id: string;
  readonly owner: BuildSubject;
  readonly files: Files;
  /** Of `files`. */
  readonly render: RenderResult;
  /** Whether `files` will be deployed as they are. A draft is rendered when it is proposed. */
  readonly isFinal: boolean;
  /** What the change is made against. It is read only if there are errors. */
  published(): Promise<Files | undefined>;
  /** Ends the wait for kustomize. */
  readonly deadline?: AbortSignal;
}

/** Judges what a package would deploy. After a failed render that is not known, and the answer is undefined. */
export async function validate(deps: BuildDeps, subject: ValidationSubject): Promise<Validation | undefined> {
  const { id, owner, render, isFinal, deadline } = subject;
  if (!render.findings) return undefined;
  const files = isFinal ? subject.files : render.files;
  const plain = await plainOutput(deps, files, render);
  const overlays = await overlaysToValidate(files);
  const outputs = [plain];
  const unbuilt: Unbuilt[] = [];
  // One at a time, so that typing in a base does not queue a build of every overlay at each pause.
  for (const overlay of overlays) {
    const built = await before(deadline, () => builtOutput(deps, owner, files, overlay));
    if (built && 'findings' in built) outputs.push(await withOrigins(deps, subject, built));
    else unbuilt.push(built ?? { overlay, reason: 'The build takes long. The checks of the saved draft wait for it.' });
  }
  if (!outputs.some(({ findings }) => findings.some(isError)))
    return {
      findings: outputs.flatMap((output) => output.findings.map((it) => shown(output, it))),
      unbuilt,
      waivers: [],
    };

  const [published, waivers] = await Promise.all([subject.published(), deps.waivers.applyingTo(id)]);
  const used = new Set<Waiver>();
  const judge = async (output: Output): Promise<Finding[]> => {
    const old =
      published && output.findings.some(isError)
        ? await unlessTooLarge(earlierFindings(deps, owner, plainFiles(published), output, { plain, overlays }))
        : [];
    const introduced = await introducedIn(output, old ?? []);
    return output.findings.map((found) => {
      const finding = shown(output, found);
      if (!isError(found)) return finding;
      if (!introduced.has(found)) return excused(finding, 'It is already published, so it blocks nothing.');
      const waiverName = findingWaiverName(found);
      const waiver = waivers.find((one) => one.function === waiverName);
      if (!waiver) return { ...finding, waiverName };
      used.add(waiver);
      return excused({ ...finding, waiverName }, `Waived by ${waiver.by.name}: ${waiver.reason}`);
    });
  };
  const findings = (await Promise.all(outputs.map(judge))).flat();
  return { findings: findings.sort((a, b) => Number(isError(b)) - Number(isError(a))), unbuilt, waivers: [...used] };
}

/** `given` may hold a render that the caller has made already, or the files as they would be after some edits. */
export async function validateRevision(
  deps: BuildDeps,
  revision: Revision,
  given: Partial<Omit<ValidationSubject, 'id' | 'owner' | 'published'>> = {},
): Promise<Validation | undefined> {
  const { id, stored } = revision;
  const files = given.files ?? withoutMergeRecord(await revision.files());
  const published = async (): Promise<Files | undefined> =>
    revision.isPublished ? revision.files() : (await revision.baseline()).began;
  const render = given.render ?? (await renderAs(deps, id, files));
  return validate(deps, {
    isFinal: stored.lifecycle !== 'Draft',
    ...given,
    id,
    owner: revision,
    files,
    render,
    published,
  });
}

/** A value that kustomize passes on may have been written by the pipeline. */
async function withOrigins(
  deps: RenderDeps,
  { id, files, render }: ValidationSubject,
  output: Output,
): Promise<Output> {
  if (output.findings.length === 0 || render.steps.length === 0) return output;
  const { origins, steps } = await renderAs(deps, id, files, true);
  return { ...output, findings: output.findings.map((finding) => atItsOrigin(finding, origins, steps)) };
}

function shown({ overlay }: Output, found: OutputFinding): Finding {
  const { resource: _resource, signature: _signature, isNewlySet: _isNewlySet, ...problem } = found;
  if (overlay === null) return problem;
  return { ...problem, overlay, message: overlay === '' ? problem.message : `In ${overlay}, ${problem.message}` };
}

function excused(finding: Finding, reason: string): Finding {
  return { ...finding, severity: 'warning', message: `${finding.message} ${reason}` };
}

export function findingWaiverName({ resource, signature }: Pick<OutputFinding, 'resource' | 'signature'>): string {
  return `finding-${createHash('sha256').update(`${resource} ${signature}`).digest('hex').slice(0, 16)}`;
}

/** Undefined once the deadline has passed. The work goes on, and fills the cache for the next to ask. */
function before<T>(deadline: AbortSignal | undefined, work: () => Promise<T>): Promise<T | undefined> {
  if (deadline?.aborted) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    deadline?.addEventListener('abort', giveUp);
    work()
      .then(resolve, reject)
      .finally(() => deadline?.removeEventListener('abort', giveUp));
  });
}
