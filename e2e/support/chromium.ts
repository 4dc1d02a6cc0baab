import { existsSync } from 'node:fs';
import { chromium, type LaunchOptions } from '@playwright/test';
import { findProgram } from '@veranda/testing';

// The headless shell opens a page with less work than the whole browser.
const PROGRAMS = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The browser named by CHROMIUM, one that the system has, or Playwright's own. */
export function findChromium(): string | undefined {
  return [process.env.CHROMIUM, ...PROGRAMS.map(findProgram), MAC_CHROME, chromium.executablePath()].find(
    (path) => path && existsSync(path),
  );
}

export function launchOptions(): LaunchOptions {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      // Pages live for seconds, so emulating a graphics card and optimising code cost more than they save.
      '--js-flags=--no-maglev --no-turbofan',
      '--disable-gpu',
      '--disable-software-rasterizer',
    ],
  };
}
