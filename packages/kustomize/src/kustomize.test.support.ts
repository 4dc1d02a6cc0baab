import { filesFromTexts, parseYaml, type Value } from '@veranda/krm';
import { GitCache } from '@veranda/store';
import { scratchFolder } from '@veranda/testing';
import { onTestFinished } from 'vitest';
import { Kustomize } from './kustomize';
import { type Tree, treeOf } from './layout/tree';
import { gitOptionsFor, kustomizeSettingsSchema } from './settings';

/** It is closed when the test ends. */
export function openKustomize(written: object = {}, cache = scratchFolder()): Kustomize {
  const settings = kustomizeSettingsSchema.parse(written);
  const git = new GitCache(cache, gitOptionsFor(settings));
  const kustomize = new Kustomize({ git, settings });
  onTestFinished(async () => {
    await kustomize.close();
    await git.close();
  });
  return kustomize;
}

export function treeFrom(texts: Record<string, string>): Tree {
  return treeOf(filesFromTexts(texts));
}

export function documentsIn(text: string): Value[] {
  return parseYaml(text).parts.flatMap(({ document }) => document.value ?? []);
}

export function configMap(name: string, value = 'one'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  key: ${value}\n`;
}
