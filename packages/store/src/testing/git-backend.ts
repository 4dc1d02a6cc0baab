import { spawn } from 'node:child_process';
import type { IncomingMessage, RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Serves the repositories in `root` through git's own CGI program. */
export function gitBackend(root: string, variables: NodeJS.ProcessEnv = {}): RequestListener {
  return async (request, response) => {
    const output = await runBackend(root, request, variables);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  };
}

export function runBackend(root: string, request: IncomingMessage, variables: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const [path, query = ''] = (request.url ?? '').split('?');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: String(request.headers['git-protocol'] ?? ''),
    REMOTE_USER: 'tester',
    REQUEST_METHOD: request.method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    ...variables,
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  // The program may end before it has read all that is sent.
  backend.stdin.on('error', () => {});
  request.pipe(backend.stdin);
  return buffer(backend.stdout);
}
