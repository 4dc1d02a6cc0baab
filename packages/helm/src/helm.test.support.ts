import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { promisify } from 'node:util';
import {
  type Files,
  filesFromTexts,
  isInside,
  parseYaml,
  relativeTo,
  stringifyYaml,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { scratchFolder } from '@veranda/testing';
import { onTestFinished } from 'vitest';
import type { Chart } from './chart';
import { Helm } from './helm';
import type { ChartOptions } from './sources/chart-fetcher';

/** It may ask no host but loopback, and is closed when the test ends. */
export function openHelm(written: object = {}, cacheFolder?: string): Helm {
  const limits = { timeoutSeconds: 60, refreshSeconds: 600, buildSeconds: 120, maxFileMegabytes: 16 };
  const helm = new Helm({
    settings: { allowedHosts: ['127.0.0.1'], localPaths: false, ...limits, ...written },
    cacheFolder,
  });
  onTestFinished(() => helm.close());
  return helm;
}

export function openChart(helm: Helm, files: Files, folder: string, options: ChartOptions = {}): Promise<Chart> {
  const filesIn = async (at: string): Promise<Files> =>
    new Map([...files].flatMap(([path, file]) => (isInside(path, at) ? [[relativeTo(path, at), file]] : [])));
  return helm.open(filesIn, folder, options);
}

export async function realHelm(cwd: string, args: readonly string[], more: NodeJS.ProcessEnv = {}): Promise<string> {
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), KUBECONFIG: devNull, ...more };
  return (await promisify(execFile)('helm', args, { cwd, env })).stdout;
}

/** Its ConfigMap shows its version, its values and the names of its files. */
export function chartFiles(about: ValueMap, more: Record<string, string> = {}, folder = ''): Files {
  const texts = {
    'Chart.yaml': stringifyYaml({ apiVersion: 'v2', version: '1.0.0', ...about }),
    'values.yaml': 'colour: grey\n',
    'templates/map.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
  namespace: {{ .Release.Namespace | quote }}
data:
  version: {{ .Chart.Version }}
  values: {{ toJson .Values | quote }}
  files: "{{ range $path, $_ := .Files.Glob "files/**" }}{{ $path }} {{ end }}"
`,
    ...more,
  };
  return filesFromTexts(Object.fromEntries(Object.entries(texts).map(([path, text]) => [folder + path, text])));
}

export function documentsIn(text: string): Value[] {
  return parseYaml(text).parts.flatMap(({ document }) => document.value ?? []);
}
