import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { Edited } from '../../edits/edits.test.support';
import { impactBetween, statesOf } from '../../targets/revision-impact';
import { describeImpact } from './impact-groups';
import { impactAsMarkdown } from './impact-text';

const release = (values: string) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: flux-system}
spec:
  interval: 1h
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system}
  values:
    ${values}
`;

describe.skipIf(!hasProgram('kustomize') || !hasProgram('helm'))('a Helm value that fills a Secret', () => {
  it('is masked in the release too, whatever its name, and its neighbours are not', async () => {
    const values = (word: string, tier: string) =>
      [
        `dsn: postgres://u:${word}1@db/shop`,
        `hook: https://chat.example.com/${word}2`,
        `part: ${word}3`,
        `list: [${word}4]`,
        `file: |\n      one ${word}5\n      two: ${word}6`,
        `tier: ${tier}`,
      ].join('\n    ');
    const { veranda } = await Edited.open({
      'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'chart/values.yaml': 'dsn: ""\nhook: ""\npart: ""\nlist: []\nfile: ""\n',
      'chart/templates/secret.yaml': `apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  dsn: {{ .Values.dsn | b64enc | quote }}
  hook: {{ .Values.hook | b64enc | quote }}
stringData:
  line: "login {{ .Values.part }} {{ join "," .Values.list }}"
  file: {{ .Values.file | quote }}
`,
      'apps/kustomization.yaml': 'resources: [web.yaml]\n',
      'apps/web.yaml': release(values('old', 'small')),
    });
    const draft = await veranda.create('r/./rotate', { type: 'copy', from: 'r.main' });
    const saved = await veranda.save(draft, { 'apps/web.yaml': release(values('new', 'large')) });

    const { deps } = veranda;
    const states = await statesOf(deps, saved);
    const groups = await describeImpact(deps.compute, states, await impactBetween(deps, states));
    const comment = impactAsMarkdown(groups);
    expect(comment).toMatch(/Secret\/.*web/);
    expect(comment).toContain('+     large');
    expect(comment).not.toMatch(/(old|new)\d/);
    const shown = groups.flatMap(({ files }) => files.flatMap(({ before, after }) => [before?.masked, after?.masked]));
    expect(shown).not.toContain(undefined);
    expect(shown.join()).not.toMatch(/(old|new)\d/);
  });
});
