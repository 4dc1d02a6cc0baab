import {
  filesFromTexts,
  formatProblem,
  LOCAL_CONFIG,
  parseYaml,
  stringifyYaml,
  textsOf,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { expect } from 'vitest';
import { renderPackage } from '../pipeline/render-package';
import type { RenderResult } from '../render-result';

export interface Rendered extends RenderResult {
  readonly texts: Record<string, string>;
  /** The documents of app.yaml. */
  readonly app: (Value | undefined)[];
  /** Errors and warnings, one a line. */
  readonly report: string;
  readonly messages: string[];
}

export function resource(apiVersion: string, kind: string, name: string, fields: ValueMap = {}): ValueMap {
  return { apiVersion, kind, ...fields, metadata: { name, ...(fields.metadata as ValueMap) } };
}

export function kptfile(...mutators: ValueMap[]): string {
  const metadata = { annotations: { [LOCAL_CONFIG]: 'true' } };
  return stringifyYaml(resource('kpt.dev/v1', 'Kptfile', 'app', { metadata, pipeline: { mutators } }));
}

/** Renders a package of one step over app.yaml, and checks that a second render changes nothing. */
export async function renderStep(
  step: ValueMap,
  app: string | ValueMap[],
  others: Record<string, string> = {},
): Promise<Rendered> {
  const text = typeof app === 'string' ? app : app.map(stringifyYaml).join('---\n');
  const input = filesFromTexts({ Kptfile: kptfile(step), 'app.yaml': text, ...others });
  const result = await renderPackage(input, { explain: true });
  const texts = textsOf(result.files);
  if (result.status === 'clean') {
    const again = await renderPackage(result.files);
    expect([again.status, textsOf(again.files)]).toEqual(['clean', texts]);
  }
  return {
    ...result,
    texts,
    app: parseYaml(texts['app.yaml'] ?? '').parts.map(({ document }) => document.value),
    report: result.problems.map(formatProblem).join('\n'),
    messages: result.steps.flatMap(({ results }) => results.map(({ message }) => message)),
  };
}
