import { ownValue } from '@veranda/krm';
import { useEffect, useMemo, useState } from 'react';
import { PAUSE_MILLISECONDS } from '../../unsaved/use-paused';
import type { Finding } from '../preview/findings';
import { languageService } from './language-service';
import type { Texts } from './schema-library';

export interface Validation {
  readonly findings: readonly Finding[];
  /** Whether they are of earlier texts. */
  readonly behind: boolean;
}

/** Checks YAML files against their schemas at each pause in typing. Keep the identity of both between renders. */
export function useValidation(texts: Texts, context: Texts, revisionId?: string): Validation {
  const [checked, setChecked] = useState<{ texts: Texts; findings: readonly Finding[] }>();
  const applies = Object.keys(texts).length > 0;
  useEffect(() => {
    if (!applies) return;
    let wanted = true;
    const check = async (): Promise<void> => {
      // Without the server there are no schemas; the page says so itself when the connection is lost.
      const problems = await languageService()
        .validate(texts, context, revisionId)
        .catch(() => []);
      const findings = problems.map(({ fix, ...problem }) => ({
        ...problem,
        fix: fix && { ...fix, basis: ownValue(texts, problem.file) ?? '' },
      }));
      if (wanted) setChecked({ texts, findings });
    };
    const timer = setTimeout(check, PAUSE_MILLISECONDS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [applies, texts, context, revisionId]);
  const findings = useMemo(
    () => checked?.findings.filter(({ file }) => Object.hasOwn(texts, file)) ?? [],
    [checked, texts],
  );
  return { findings, behind: applies && checked?.texts !== texts };
}
