import { computeHere, type Files, filesFromTexts, stringifyYaml, textsOf } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { carryOver, clashWithEdit } from '../../merging/carry-over';
import { withClusterMergeKeys } from '../../merging/merge-keys';
import type { OpenMerge } from '../../merging/merge-record';
import { openConflicts, resultOf } from '../../merging/open-merge';

/** Takes upstream's side of every conflict, in a draft that was edited after the merge. */
function takeUpstream(sources: OpenMerge['sources'], draft: Files, unedited?: Files) {
  const trail = { revision: '', version: '' };
  const merge: OpenMerge = {
    kind: 'upgrade',
    labels: { base: 'v1', upstream: 'v2', local: 'site' },
    trails: { upstream: trail, local: trail },
    sources,
    coarse: false,
    resolutions: {},
    moot: [],
    settled: [],
    notices: [],
    overwrites: [],
    authors: {},
  };
  const resolutions = Object.fromEntries(openConflicts(merge).map(({ id }) => [id, { take: 'upstream' as const }]));
  const { files, conflicts } = carryOver(merge, { ...merge, resolutions }, draft);
  return { texts: textsOf(files), lost: clashWithEdit(conflicts, unedited ?? resultOf(merge).files, draft) };
}

const road = (left: number, right: number) =>
  filesFromTexts({
    'road.yaml': stringifyYaml({
      apiVersion: 'example.com/v1',
      kind: 'Road',
      metadata: { name: 'a' },
      spec: {
        rules: [
          { lane: 'left', speed: left },
          { lane: 'right', speed: right },
        ],
      },
    }),
  });
const roads = { base: road(1, 1), upstream: road(2, 1), local: road(3, 1) };

describe('a choice in a draft that has changed since the merge', () => {
  it("keeps an edit to another entry of a list that only a cluster's CRD gives a key", async () => {
    const rules = { type: 'array', 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['lane'] };
    const schema = { properties: { spec: { properties: { rules } } } };
    const sources = await withClusterMergeKeys(
      { schemas: { isEmpty: false, schemaOf: async () => schema }, compute: computeHere },
      roads,
    );
    expect(takeUpstream(sources, road(3, 9))).toEqual({ texts: textsOf(road(2, 9)), lost: undefined });
  });

  it('keeps an edit to another entry of a list without a key, and clashes with one to the same', () => {
    expect(takeUpstream(roads, road(3, 9))).toEqual({ texts: textsOf(road(2, 9)), lost: undefined });
    expect(takeUpstream(roads, road(9, 1)).lost).toMatchObject({ path: ['spec', 'rules'] });
  });

  it("may replace the pipeline's work", () => {
    expect(takeUpstream(roads, road(9, 1), road(9, 1))).toEqual({ texts: textsOf(road(2, 1)), lost: undefined });
  });

  it('clashes with an edit to the line beside the disputed one, and keeps one further off', () => {
    const notes = (lines: string) => filesFromTexts({ 'NOTES.md': `${lines.replaceAll(' ', '\n')}\n` });
    const sources = { base: notes('a b c'), upstream: notes('theirs b c'), local: notes('ours b c') };
    expect(takeUpstream(sources, notes('ours edited c')).lost).toMatchObject({ file: 'NOTES.md' });
    expect(takeUpstream(sources, notes('ours b edited'))).toEqual({
      texts: textsOf(notes('theirs b edited')),
      lost: undefined,
    });
  });

  it('clashes with a file that was added to a subpackage that would go', () => {
    const kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: db}\n';
    const db = (texts: Record<string, string>) => filesFromTexts({ 'db/Kptfile': kptfile, ...texts });
    const sources = { base: db({ 'db/a.md': 'a\n' }), upstream: new Map(), local: db({ 'db/a.md': 'b\n' }) };
    expect(takeUpstream(sources, db({ 'db/a.md': 'b\n', 'db/new.md': 'c\n' })).lost).toMatchObject({ file: 'db' });
  });
});
