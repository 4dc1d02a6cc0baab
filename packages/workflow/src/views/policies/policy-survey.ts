import { setImmediate } from 'node:timers/promises';
import { isInside, relativeTo, VerandaError } from '@veranda/krm';
import { sideOf } from '@veranda/policy';
import { snapshotOf } from '@veranda/store';
import type { Target, TargetIndex } from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import { atMost } from '../../basics/promises';
import { READS_ALL, type Reader } from '../../catalog/reader';
import type { Repository } from '../../catalog/repository';
import { currentOf, type Revision } from '../../catalog/revision';
import { digestOfSet, type PolicySet } from '../../checks/policies/policies';
import { type PolicyViolation, violationsIn } from '../../checks/policies/violations';
import { indexOfPackage, type TargetDeps } from '../../targets/indexes';
import { packageHolding, type TargetSurvey } from '../targets/survey';

export interface SurveyedViolation extends PolicyViolation {
  readonly repository: string;
  readonly target: string;
  /** Where `file` is opened, and from whose folder it counts. Without one it counts from the git root. */
  readonly revision: Revision | undefined;
}

export interface PolicyReport {
  readonly violations: readonly SurveyedViolation[];
  readonly judged: number;
  /** How many are still to be judged. Asking again goes on with them. */
  readonly pending: number;
  /** What could not be built or read, each in a sentence that quotes no file. */
  readonly unjudged: readonly string[];
}

interface TargetViolations {
  readonly target: string;
  /** Undefined if it does not build. */
  readonly violations: readonly PolicyViolation[] | undefined;
}

/** A target, or a whole package of a store that shows no repository. */
interface Subject {
  readonly name: string;
  readonly version: string;
  readonly home: Revision | undefined;
  targets(): Promise<{ index: TargetIndex; target: Target }[]>;
}

/** What is fetched may have moved since. */
const FRESH_MS = 10 * 60_000;

/** Judges what the branches deploy today. It works only while someone asks, so an abandoned preview costs nothing. */
export class PolicySurvey {
  readonly #known = new LRUCache<string, TargetViolations[]>({
    maxSize: 200_000,
    sizeCalculation: (results) => 1 + results.reduce((sum, { violations = [] }) => sum + violations.length, 0),
    ttl: FRESH_MS,
  });
  readonly #underWay = new Map<string, Promise<TargetViolations[]>>();

  /** `readerOf` gives someone who sees one repository and no other. */
  constructor(
    private readonly deps: Omit<TargetDeps, 'reader'>,
    private readonly survey: TargetSurvey,
    private readonly readerOf: (repository: string) => Reader,
  ) {}

  async of(
    asked: ReadonlyMap<Repository, readonly PolicySet[]>,
    reader: Reader,
    patienceMs: number,
  ): Promise<PolicyReport> {
    const until = performance.now() + patienceMs;
    const left = (): number => Math.max(0, until - performance.now());
    const report = { violations: [] as SurveyedViolation[], judged: 0, pending: 0, unjudged: [] as string[] };
    for (const [repository, sets] of asked) {
      const { name } = repository.settings;
      const subjects = await atMost(left(), this.#subjectsOf(repository, reader).catch(unlessExpected));
      if (subjects === 'failed' || repository.state === 'failing') report.unjudged.push(`${name} cannot be read.`);
      if (subjects === 'failed') continue;
      if (!subjects) report.pending++;
      for (const subject of subjects ?? []) {
        const key = [name, reader.readsAll, subject.name, subject.version, ...sets.map(digestOfSet)].join(' ');
        const results =
          this.#known.get(key) ?? (left() > 0 ? await atMost(left(), this.#judge(key, subject, sets)) : undefined);
        if (!results) report.pending++;
        for (const { target, violations } of results ?? []) {
          if (violations) report.judged++;
          else report.unjudged.push(`${target} in ${name} cannot be built.`);
          for (const violation of violations ?? []) report.violations.push(located(repository, target, violation));
        }
      }
    }
    return report;
  }

  async #subjectsOf(repository: Repository, reader: Reader): Promise<Subject[]> {
    await repository.loaded;
    if (repository.store.snapshots) {
      const { targets } = await this.survey.of(repository, reader, false, Number.POSITIVE_INFINITY);
      return targets.map((it) => ({
        name: it.target.name,
        version: it.target.digest(),
        home: packageHolding(repository, it.target.path),
        targets: async () => [it],
      }));
    }
    const deps = { ...this.deps, reader: reader.readsAll ? READS_ALL : this.readerOf(repository.settings.name) };
    return [...repository.packages.values()]
      .flatMap((siblings) => currentOf(siblings) ?? [])
      .map((revision) => ({
        name: revision.label,
        version: revision.stored.version,
        home: revision,
        async targets(): ReturnType<Subject['targets']> {
          const index = await indexOfPackage(deps, revision, snapshotOf(await revision.files(), revision.folder));
          return (await index.all()).map((target) => ({ index, target }));
        },
      }));
  }

  #judge(key: string, subject: Subject, sets: readonly PolicySet[]): Promise<TargetViolations[]> {
    const judge = async (): Promise<TargetViolations[]> => {
      // Small targets are judged without a pause, and must not keep other requests waiting.
      await setImmediate();
      const results: TargetViolations[] = [];
      for (const { index, target } of await subject.targets()) {
        const side = await sideOf(index, target);
        const found = await Promise.all(
          sets.map((set) => violationsIn(this.deps.compute, set, undefined, side, subject.home)),
        );
        results.push({ target: target.name, violations: side.text === undefined ? undefined : found.flat() });
      }
      return results;
    };
    const work =
      this.#underWay.get(key) ??
      judge()
        .catch(
          (error: unknown): TargetViolations[] =>
            unlessExpected(error) && [{ target: subject.name, violations: undefined }],
        )
        .then((results) => {
          this.#known.set(key, results);
          return results;
        })
        .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, work);
    return work;
  }
}

function unlessExpected(error: unknown): 'failed' {
  if (error instanceof VerandaError) return 'failed';
  throw error;
}

function located(repository: Repository, target: string, violation: PolicyViolation): SurveyedViolation {
  const { name, directory } = repository.settings;
  const revision = isInside(violation.file, directory) ? packageHolding(repository, violation.file) : undefined;
  const file = revision ? relativeTo(violation.file, revision.folder) : violation.file;
  return { ...violation, repository: name, target, revision, file };
}
