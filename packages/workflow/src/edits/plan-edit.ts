import { VerandaError } from '@veranda/krm';
import type { Target } from '@veranda/targets';
import { rememberedAsync } from '../basics/promises';
import type { Repository } from '../catalog/repository';
import { branchRevisionOf, type Revision } from '../catalog/revision';
import { secretsOf } from '../catalog/revision-secrets';
import { plainFiles } from '../files/plain-files';
import { Secrets } from '../secrets/secrets';
import { packagesUnderOverlays } from '../targets/built-on';
import { inFiles, inMerge, inTargets } from './attempts';
import { type CopiedChange, readChange } from './copy-change';
import { badEdit } from './kinds/kind';
import { type Edit, kindOf } from './kinds/kinds';
import { isBuilt, scopeOf } from './package-targets';
import type { EditDeps, Outcome, Plan } from './plan';
import { editOfDifferences } from './promotion/differences';
import { environmentAt } from './promotion/environment';
import { type Promotion, planPromotion } from './promotion/promote';
import { type BulkEdit, editOf, refuseDoubles, type Selection } from './request';
import { verified } from './verify';

/** Works out one edit for many packages. It writes nothing. */
export class EditPlanner {
  private readonly fetched = rememberedAsync((repository: Repository) => repository.requireLatest());
  private readonly underOverlays = rememberedAsync((plain: Revision) => packagesUnderOverlays(this.deps, plain));

  private constructor(
    private readonly deps: EditDeps,
    private readonly edit: Edit | CopiedChange | Promotion,
    readonly title: string,
  ) {}

  /** Refuses a request that could only fail for every package. */
  static async of(deps: EditDeps, request: BulkEdit): Promise<EditPlanner> {
    refuseDoubles(request);
    const edit = editOf(request);
    if ('name' in edit) return new EditPlanner(deps, edit, kindOf(edit).titleOf(edit.spec));
    if ('from' in edit) {
      if (edit.only && edit.leave) throw badEdit('Give either `only` or `leave`.');
      await (await deps.catalog.repository(edit.from.repository)).requireLatest();
      const source = await environmentAt(deps, edit.from);
      await deps.reader.check(source.revision);
      return new EditPlanner(
        deps,
        { ...edit, source },
        `Promote ${edit.only ? 'differences from ' : ''}${source.label}`,
      );
    }
    const change = await readChange(deps, edit);
    return new EditPlanner(deps, change, `Apply the change of ${change.draft.label}`);
  }

  get source(): Revision | undefined {
    return 'draft' in this.edit ? this.edit.draft : undefined;
  }

  /** As its remote had it when this planner first asked. */
  async repository(name: string): Promise<Repository> {
    const repository = await this.deps.catalog.repository(name);
    await this.fetched(repository);
    await repository.requireWritable();
    return repository;
  }

  /** Its words quote no secret, since they go into the record of a job. */
  async plan({ repository: name, package: path, targets }: Selection): Promise<Plan> {
    const base = branchRevisionOf(await this.repository(name), path);
    await this.deps.turns.giveWay();
    const plan = await this.work(base, targets).catch((error: unknown): Plan => {
      if (!(error instanceof VerandaError)) throw error;
      return { base, outcomes: [{ status: 'failed', message: error.message, notes: [] }] };
    });
    const mayQuote = ({ status, notes }: Outcome): boolean =>
      notes.length > 0 || status === 'failed' || status === 'skipped';
    if (!plan.outcomes.some(mayQuote)) return plan;
    const secrets = new Secrets(await secretsOf(this.deps.compute, [base]));
    const outcomes = plan.outcomes.map((it) => ({
      ...it,
      message: secrets.message(it.message),
      notes: it.notes.map((note) => secrets.message(note)),
    }));
    return { ...plan, outcomes };
  }

  private async work(base: Revision, names: readonly string[] | undefined): Promise<Plan> {
    const { deps, edit: asked } = this;
    const files = plainFiles(await base.files());
    const { plain } = base.repository;
    const hasBuilds = base.isPlain || names !== undefined || isBuilt(files);
    const isReached = hasBuilds || (plain && (await this.underOverlays(plain)).has(base.folder));
    const scope = isReached ? await scopeOf(deps, base, names) : undefined;
    if ('draft' in asked) return verified(deps, undefined, await inMerge(deps, asked, base, scope), scope);
    if ('source' in asked && !asked.only) return planPromotion(deps, asked, base, scope);
    const compared = async (): Promise<readonly Target[]> => (scope ?? (await scopeOf(deps, base, names))).chosen;
    const edit = 'source' in asked ? await editOfDifferences(deps, asked, base, await compared()) : asked;
    const isByTarget = hasBuilds && (base.isPlain || kindOf(edit).subject !== 'files');
    const attempt =
      scope && isByTarget ? await inTargets(deps, edit, base, scope) : await inFiles(deps, edit, base, files);
    return verified(deps, edit, attempt, scope);
  }
}
