import { type Files, filesFromTexts, formatProblem, stringifyYaml, textsOf, type ValueMap } from '@veranda/krm';
import { expect } from 'vitest';
import { type RenderOptions, renderPackage } from './index';

type Texts = Record<string, string>;

export function kptfile(mutators: ValueMap[], annotations: ValueMap = {}, validators: ValueMap[] = []): string {
  const metadata = { name: 'example', annotations: { 'config.kubernetes.io/local-config': 'true', ...annotations } };
  return stringifyYaml({ apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata, pipeline: { mutators, validators } });
}

export function setters(configMap: ValueMap, tag = 'v0.2'): ValueMap {
  return { image: `apply-setters:${tag}`, configMap };
}

/** A ConfigMap whose first line of `data` is line 6. */
export function configMap(name: string, ...data: string[]): string {
  const lines = data.length > 0 ? ['data:', ...data.map((line) => `  ${line}`)] : [];
  return ['apiVersion: v1', 'kind: ConfigMap', 'metadata:', `  name: ${name}`, ...lines, ''].join('\n');
}

/** The texts after a render, which must be clean, and which a second render must leave as they are. */
export async function rendered(texts: Texts, options?: RenderOptions): Promise<Texts> {
  const renderCleanly = async (input: Files): Promise<Files> => {
    const { status, problems, files } = await renderPackage(input, options);
    expect({ status, problems }).toEqual({ status: 'clean', problems: [] });
    return files;
  };
  const once = await renderCleanly(filesFromTexts(texts));
  expect(textsOf(await renderCleanly(once))).toEqual(textsOf(once));
  return textsOf(once);
}

/** The problems of a render, which must fail and change nothing. */
export async function failure(texts: Texts, options?: RenderOptions): Promise<string> {
  const { status, problems, files } = await renderPackage(filesFromTexts(texts), options);
  expect({ status, texts: textsOf(files) }).toEqual({ status: 'failed', texts });
  return problems.map(formatProblem).join('\n');
}
