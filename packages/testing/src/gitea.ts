import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sendToApiServer } from './api-server';
import { freePorts, startDaemon, waitUntilReady } from './daemon';

export interface Gitea {
  /** Where the repositories of its first user are, over HTTPS and over SSH. */
  readonly https: string;
  readonly ssh: string;
  readonly token: string;
  /** The private authority of its certificate. */
  readonly caFile: string;
  /** Its host key, as a line of known_hosts. */
  readonly knownHosts: string;
  /** A private SSH key whose signatures it trusts. It signs a merge if all its commits are signed. */
  readonly signingKey: string;
  /** Makes another user, and gives their token. */
  addUser(name: string): string;
  /** The bare repository behind a name. */
  folderOf(repository: string): string;
  /** Calls its API as its first user. */
  call(method: string, path: string, body?: unknown): Promise<string>;
  stop(): Promise<void>;
}

const NOBODY = 65_534;

/** A real Gitea on loopback, with the user `dev`. It takes ten seconds or more to start. */
export async function startGitea(): Promise<Gitea> {
  // Gitea refuses to run as root, and another user cannot reach the scratch folders.
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const folder = mkdtempSync(join(tmpdir(), 'veranda-gitea-'));
  if (account) chownSync(folder, account.uid, account.gid);
  const env = { PATH: process.env.PATH, HOME: folder, USER: 'git', GITEA_WORK_DIR: folder };
  const run = (program: string, words: string): string =>
    execFileSync(program, words.split(' '), { ...account, cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();

  const [web, ssh] = await freePorts(2);
  const config = join(folder, 'app.ini');
  for (const key of ['host-key', 'merge-key', 'signing-key']) run('ssh-keygen', `-q -t ed25519 -N  -C  -f ${key}`);
  writeFileSync(config, settings(folder, `${web}`, `${ssh}`));
  if (account) chownSync(config, account.uid, account.gid);
  const certify = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  run('openssl', `${certify} -keyout ca.key -out ca.crt -subj /CN=Authority`);
  const leaf = '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE';
  run('openssl', `${certify} -keyout tls.key -out tls.crt -subj /CN=Gitea -CA ca.crt -CAkey ca.key ${leaf}`);
  run('gitea', `--config=${config} migrate`);
  const addUser = (name: string): string => {
    const flags = `--username=${name} --email=${name}@example.com --random-password --must-change-password=false`;
    return (
      /\b[\da-f]{40}\b/.exec(run('gitea', `--config=${config} admin user create ${flags} --access-token`))?.[0] ?? ''
    );
  };
  const token = addUser('dev');

  const daemon = startDaemon('gitea', folder, { config }, { ...account, env });
  const access = { url: `https://127.0.0.1:${web}`, token, caFile: join(folder, 'ca.crt') };
  const gitea: Gitea = {
    ...access,
    https: `${access.url}/dev`,
    ssh: `ssh://git@127.0.0.1:${ssh}/dev`,
    knownHosts: `[127.0.0.1]:${ssh} ${readFileSync(join(folder, 'host-key.pub'), 'utf8')}`,
    signingKey: join(folder, 'signing-key'),
    addUser,
    folderOf: (repository) => join(folder, 'repositories', 'dev', `${repository}.git`),
    call: (method, path, body) => sendToApiServer(access, method, `/api/v1${path}`, body),
    async stop(): Promise<void> {
      await daemon.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  try {
    await waitUntilReady([daemon], () => gitea.call('GET', '/version').then(Boolean, () => false));
  } catch (error) {
    await gitea.stop();
    throw error;
  }
  return gitea;
}

function settings(folder: string, web: string, ssh: string): string {
  return `RUN_MODE = prod
RUN_USER = git
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${web}
ROOT_URL = https://127.0.0.1:${web}/
CERT_FILE = ${folder}/tls.crt
KEY_FILE = ${folder}/tls.key
START_SSH_SERVER = true
SSH_DOMAIN = 127.0.0.1
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${ssh}
SSH_SERVER_HOST_KEYS = ${folder}/host-key
OFFLINE_MODE = true
[repository]
ROOT = ${folder}/repositories
[repository.signing]
SIGNING_FORMAT = ssh
SIGNING_KEY = ${folder}/merge-key.pub
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.com
INITIAL_COMMIT = never
CRUD_ACTIONS = never
MERGES = commitssigned
TRUSTED_SSH_KEYS = ${readFileSync(join(folder, 'signing-key.pub'), 'utf8').trim()}
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;
}
