import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { type Server, VERANDA } from '../support/server';
import type { Cost } from './figure';

// Linux counts processor time in hundredths of a second.
const TICKS_PER_SECOND = 100;

/** The most that the server, its worker threads and its launcher have had in memory. */
export function peakMegabytes({ pid, launcherPid }: Server): number {
  const kilobytesOf = (id?: number): number =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]);
  return Math.round(((kilobytesOf(pid) + kilobytesOf(launcherPid)) * 1024) / 1e6);
}

/** User and system time of the server, its launcher, and the git processes that they have seen end. */
export function processorSeconds({ pid, launcherPid }: Server): number {
  const ticks = [pid, launcherPid].flatMap((id) => {
    const fromThirdField = readFileSync(`/proc/${id}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return fromThirdField.slice(11, 15).map(Number);
  });
  return ticks.reduce((sum, count) => sum + count, 0) / TICKS_PER_SECOND;
}

const TELL_PEAK = `process.on('exit', () => process.stdout.write(String(process.resourceUsage().maxRSS)))`;

/** Runs a command that prints nothing to stdout. */
export function costOfCommand(...args: string[]): Cost {
  const start = performance.now();
  const preload = `--import=data:text/javascript,${encodeURIComponent(TELL_PEAK)}`;
  const { status, stdout, stderr } = spawnSync(process.execPath, [preload, VERANDA, ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`veranda ${args.join(' ')} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, megabytes: (Number(stdout) * 1024) / 1e6 };
}
