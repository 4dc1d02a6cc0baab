import { execSync } from 'node:child_process';
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// npm runs this after an install in a checkout, before a pack, and in its own clone when it installs from git.
// There the settings of the outer `npm install --global` are inherited. Stdout belongs to `npm pack`.
const env = { ...process.env, npm_config_global: 'false', npm_config_location: 'project' };
execSync('npm run build', { env, stdio: ['ignore', process.stderr, process.stderr] });

// By then npm has linked the global package to that clone, which it will delete. It needs a folder to unpack into.
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix = '' } = process.env;
if (isGlobal === 'true' && /git-clone[^/\\]*$/.test(process.cwd())) {
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'veranda');
  if (lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(installed) === process.cwd()) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
