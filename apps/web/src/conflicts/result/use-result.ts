import type { Conflict } from '@veranda/api';
import { useState } from 'react';
import { type Result, savedResult } from './result-text';

interface Unapplied extends Result {
  /** The resolution that it was typed over. Another choice supersedes it. */
  readonly over: string;
}

export interface ResultState {
  readonly result: Result | undefined;
  readonly edited: boolean;
  readonly edit: (result: Result | undefined) => void;
}

/** What is typed or picked but not yet applied is kept through other conflicts, other tabs, a refusal and a reload. */
export function useResult(revisionId: string, conflict: Conflict): ResultState {
  const key = `veranda.result.${revisionId}.${conflict.id}.${conflict.signature}`;
  const [latest, setLatest] = useState<{ key: string; unapplied: Unapplied | null }>();
  const unapplied: Unapplied | null =
    latest?.key === key ? latest.unapplied : JSON.parse(sessionStorage.getItem(key) ?? 'null');
  const over = JSON.stringify(conflict.resolution);
  const saved = savedResult(conflict);
  const result = unapplied?.over === over ? unapplied : saved;
  return {
    result,
    edited: result?.text !== saved?.text,
    edit: (next) => {
      const kept = next ? { ...next, over } : null;
      setLatest({ key, unapplied: kept });
      sessionStorage.setItem(key, JSON.stringify(kept));
    },
  };
}
