import { STARTERS } from '@veranda/policy';
import { hasCorpus, hasProgram, policyYaml } from '@veranda/testing';
import { draftIn, monorepoAt } from '../support/gitops';
import { Server } from '../support/server';
import { type Figure, median, secondsOf } from './figure';

const BASE = 'components/smee-client/base/deployment.yaml';
const ROUNDS = 20;
const POD = 'object.spec.template.spec';
const ON_CONTAINERS = [
  'c.image.matches("^(quay\\\\.io|ghcr\\\\.io|registry\\\\.k8s\\\\.io)/")',
  'has(c.livenessProbe)',
  'has(c.readinessProbe)',
  'c.?securityContext.?runAsNonRoot.orValue(false)',
  'c.?securityContext.?readOnlyRootFilesystem.orValue(false)',
  '!c.?securityContext.?allowPrivilegeEscalation.orValue(false)',
  'quantity(c.resources.?limits.?memory.orValue("0")).isLessThan(quantity("8Gi"))',
  'c.?ports.orValue([]).all(p, !has(p.hostPort))',
  'c.?env.orValue([]).all(e, !e.name.lowerAscii().contains("password") || !has(e.value))',
  'c.imagePullPolicy != "Never"',
];
const ON_WORKLOADS = [
  'object.spec.replicas <= 20',
  '"app" in object.spec.selector.matchLabels',
  'object.metadata.name.size() <= 40',
  `!${POD}.?hostNetwork.orValue(false)`,
  `${POD}.?volumes.orValue([]).all(v, !has(v.hostPath))`,
  `${POD}.?serviceAccountName.orValue("") != "default"`,
  'oldObject == null || object.spec.selector == oldObject.spec.selector',
];

/** The impact of an edit to a base of a real monorepo, on two servers that take turns. One has the policies. */
export async function benchmarkPolicies(): Promise<Figure[]> {
  if (!hasCorpus() || !hasProgram('kustomize'))
    return [{ work: 'Policies', result: 'not measured: it needs kustomize and VERANDA_CORPUS', target: '' }];
  const expressions = [...ON_CONTAINERS.map((rule) => `${POD}.containers.all(c, ${rule})`), ...ON_WORKLOADS];
  const policies = [...STARTERS.map(({ text }) => text), ...expressions.map((it, at) => policyYaml(`rule-${at}`, it))];
  const config = { kustomize: { allowedHosts: [] }, polling: {} };
  const [plain, judging] = [await Server.start({ config }), await Server.start({ config })];
  try {
    await judging.api.call('POST /objects', { body: { yaml: policies.join('---\n') } });
    const [without, within] = [await editorOn(plain), await editorOn(judging)];
    const [bare, judged]: [number[], number[]] = [[], []];
    let findings = 0;
    for (let round = 0; round < ROUNDS + 2; round++) {
      bare.push(await secondsOf(() => without(round)));
      judged.push(
        await secondsOf(async () => {
          findings = await within(round);
        }),
      );
    }
    if (findings === 0) throw new Error('The policies found nothing, so they may not have run.');
    const [before, after] = [median(bare.slice(2)), median(judged.slice(2))];
    const added = Math.round(100 * (after / before - 1));
    return [
      {
        work: `The impact of a base's edit on 8 targets, with ${policies.length} policies`,
        result: `${(1000 * after).toFixed(0)} ms with ${findings} findings, against ${(1000 * before).toFixed(0)} ms without (${added}% more)`,
        target: 'at most 20% more',
        isMet: added <= 20,
      },
    ];
  } finally {
    await Promise.all([plain.stop(), judging.stop()]);
  }
}

/** Each round has a text of its own, so that nothing of its result is cached. Gives the number of policies' findings. */
async function editorOn({ api }: Server): Promise<(round: number) => Promise<number>> {
  await api.register('infra', { url: monorepoAt(40), deployment: true });
  const { id, version } = await draftIn(api, 'infra', 'typing');
  const text =
    (await api.call('GET /revisions/:id/files', { params: { id }, query: { path: BASE } })).files[BASE] ?? '';
  return async (round) => {
    const files = { [BASE]: text.replace('"client"', `"client-${round}"`) };
    const { findings } = await api.call('POST /revisions/:id/impact', { params: { id }, body: { version, files } });
    return findings.filter(({ policy }) => policy).length;
  };
}
