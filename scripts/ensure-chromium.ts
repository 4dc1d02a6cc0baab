import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { findChromium } from '../e2e/support/chromium';

if (findChromium() === undefined) {
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  execFileSync(process.execPath, [playwright, 'install', '--no-shell', 'chromium'], { stdio: 'inherit' });
}
