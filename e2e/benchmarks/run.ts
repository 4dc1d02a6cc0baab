import { availableParallelism, cpus } from 'node:os';
import { benchmarkCommands } from './commands';
import type { Figure } from './figure';
import { benchmarkBulkEdit, benchmarkFleet, benchmarkScatteredFleet } from './fleet';
import { benchmarkGitea } from './gitea';
import { benchmarkHeap } from './heap';
import { benchmarkInbox } from './inbox';
import { benchmarkKustomize } from './kustomize';
import { benchmarkLargeFiles } from './large-files';
import { benchmarkLargeRepository } from './large-repository';
import { benchmarkManyRepositories } from './many-repositories';
import { benchmarkMerge } from './merge';
import { benchmarkPolicies } from './policies';
import { benchmarkPreview } from './preview';
import { benchmarkPullRequests } from './pull-requests';
import { benchmarkRender } from './render';
import { benchmarkReview } from './review';
import { benchmarkRollouts } from './rollouts';
import { benchmarkTargets } from './targets';

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  render: benchmarkRender,
  merge: benchmarkMerge,
  commands: benchmarkCommands,
  review: benchmarkReview,
  inbox: benchmarkInbox,
  preview: benchmarkPreview,
  kustomize: benchmarkKustomize,
  targets: benchmarkTargets,
  policies: benchmarkPolicies,
  'large-files': benchmarkLargeFiles,
  heap: benchmarkHeap,
  fleet: benchmarkFleet,
  'bulk-edit': benchmarkBulkEdit,
  rollouts: benchmarkRollouts,
  'scattered-fleet': benchmarkScatteredFleet,
  'pull-requests': benchmarkPullRequests,
  gitea: benchmarkGitea,
  'large-repository': benchmarkLargeRepository,
  'many-repositories': benchmarkManyRepositories,
};

// Node 20 parses this file at every start, which few machines ask of it and no benchmark needs.
delete process.env.NODE_EXTRA_CA_CERTS;

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. Choose from ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(1);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
console.log('| Work | Result | Target |\n| --- | --- | --- |');
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  for (const { work, result, target, isMet } of await benchmark()) {
    console.log(`| ${work} | ${result} | ${target}${isMet === false ? ': **missed**' : ''} |`);
    if (isMet === false) process.exitCode = 1;
  }
}
