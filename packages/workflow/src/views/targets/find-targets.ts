import { VerandaError } from '@veranda/krm';
import PQueue from 'p-queue';
import type { Reader } from '../../catalog/reader';
import type { Repository } from '../../catalog/repository';
import { fold, hasAll, wordsOf } from '../../catalog/search';
import type { SurveyedTarget, TargetSurvey } from './survey';

/** The targets of some repositories that have all the words of `q`, and why some may be missing. */
export async function findTargets(
  { survey, reader }: { readonly survey: TargetSurvey; readonly reader: Reader },
  repositories: readonly Repository[],
  { q = '', builds }: { readonly q?: string | undefined; readonly builds: boolean },
): Promise<{ targets: SurveyedTarget[]; unread: string[] }> {
  const unread: string[] = [];
  const surveyOf = async (repository: Repository): Promise<readonly SurveyedTarget[]> => {
    const { name } = repository.settings;
    try {
      const { targets, isWhole } = await survey.of(repository, reader, builds);
      if (!isWhole) unread.push(`${name}: What its Flux and Argo CD objects declare is still being worked out.`);
      return targets;
    } catch (error) {
      if (!(error instanceof VerandaError) || repositories.length === 1) throw error;
      unread.push(`${name}: ${error.message}`);
      return [];
    }
  };
  const all = await new PQueue({ concurrency: 8 }).addAll(repositories.map((repository) => () => surveyOf(repository)));
  const words = wordsOf(q);
  const textOf = ({ id, target, deployments, built }: SurveyedTarget): string =>
    fold(
      [
        id,
        target.kind,
        ...deployments.map(({ cluster }) => cluster),
        ...(built?.images ?? []),
        ...(built?.charts ?? []).map(({ name, version }) => `${name} ${version}`),
        built?.status,
      ].join('\n'),
    );
  return { targets: all.flat().filter((target) => words.length === 0 || hasAll(textOf(target), words)), unread };
}
