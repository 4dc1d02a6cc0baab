import { baseNameOf, type Compute, folderOf, ignorePatternMatcher, remembered, textOf } from '@veranda/krm';
import { FLUX_DEFAULTS, loadFiles, SOURCE_IGNORE } from '@veranda/store';
import type { View } from '../declared/places';
import { RepositoryLayout } from '../layout/layout';

const views = remembered((_layout: RepositoryLayout) => new Map<string | undefined, Promise<RepositoryLayout>>());

/** The files that reach Flux: without those that `.sourceignore` files and the source's `ignore` name. */
export async function withoutIgnored(view: View, extra: string | undefined, compute: Compute): Promise<View> {
  const known = views(view.layout);
  const layout = known.get(extra) ?? filtered(view.layout, extra, compute);
  known.set(extra, layout);
  return { ...view, layout: await layout };
}

async function filtered(
  layout: RepositoryLayout,
  extra: string | undefined,
  compute: Compute,
): Promise<RepositoryLayout> {
  const { snapshot } = layout;
  const files = await loadFiles(
    snapshot,
    layout.below('').filter((path) => baseNameOf(path) === SOURCE_IGNORE),
  );
  const written = [...files]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, file]) => patternsIn(textOf(file) ?? '', folderOf(path)));
  const own = [...written, ...patternsIn(extra ?? '', '')];
  const rules = (own.length > 0 ? own : FLUX_DEFAULTS).map((pattern) => ({
    keeps: pattern.startsWith('!'),
    names: ignorePatternMatcher(pattern.replace(/^!/, '')),
  }));
  // Unlike in git, the last pattern that names a file or a folder above it decides, so a file can be let back in.
  const kept = [...snapshot].filter(([path]) => rules.findLast(({ names }) => names(path))?.keeps ?? true);
  return kept.length === snapshot.size ? layout : RepositoryLayout.of(new Map(kept), compute);
}

/** As they would be written at the root. */
function patternsIn(text: string, folder: string): string[] {
  return (
    text
      .split(/\r?\n/)
      .filter((line) => line.trim() !== '' && !line.startsWith('#'))
      // Flux takes a byte order mark for a part of the first pattern, which then names no file.
      .map((line) => line.replace(/^\uFEFF/, '[\uFEFF]'))
      .map((line) => {
        const [, not = '', pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? [];
        if (folder === '') return line;
        const escaped = folder.replace(/[*?[\]\\]/g, '\\$&');
        return `${not}/${escaped}/${/\/./.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
      })
  );
}
