import {
  type Files,
  filesFromTexts,
  formatProblem,
  isMap,
  messageOf,
  parseYaml,
  readPackage,
  sameFile,
  textOf,
  textsOf,
  VerandaError,
} from '@veranda/krm';
import { hasStatus, KubeError, MIB, type RevisionKey, staleVersion } from '@veranda/store';

const MOST_BYTES = 6 * MIB;
/** What a request holds besides the files. */
const ENVELOPE_BYTES = 1024;
const GIT_FAILURE = /error cloning git repository|fetch of remote repository|seconds trying to list package revisions/;

/** Refuses what Porch's map of texts cannot carry, before anything is written. */
export function checkPushable(files: Files): void {
  for (const [path, file] of files) {
    if (textOf(file) !== undefined) continue;
    const what = file.mode === 'symlink' || file.mode === 'submodule' ? `a ${file.mode}` : 'binary';
    const message = `${path} is ${what}, and Porch keeps only text files. Leave it out, or use a git repository.`;
    throw new VerandaError('invalid', 'porch-text-only', message, { path });
  }
  const bytes = Buffer.byteLength(JSON.stringify(textsOf(files))) + ENVELOPE_BYTES;
  if (bytes <= MOST_BYTES) return;
  const message = `The package takes ${(bytes / MIB).toFixed(1)} MiB to send, and Porch accepts ${MOST_BYTES / MIB} MiB. Split it, or use a git repository.`;
  throw new VerandaError('too-large', 'porch-too-large', message);
}

/** Porch would answer 200 and drop the file. Refusing leaves the text with whoever wrote it. */
export function checkNoneDropped(files: Files, opened: Files): void {
  for (const [path, text] of yamlIn(files)) {
    if (sameFile(files.get(path), opened.get(path)) || hasContent(text)) continue;
    const message = `${path} is empty or holds only comments, and Porch drops such a YAML file. Put a resource in it, rename it to ${path}.txt, or delete it.`;
    throw new VerandaError('invalid', 'porch-drops-file', message, { path });
  }
}

/** Porch answers 500 to most things that it refuses, and only the text tells them apart. */
export function explainWrite(key: RevisionKey, error: unknown, sent: Files = new Map()): unknown {
  if (!(error instanceof KubeError) || [401, 502, 503, 504].includes(error.status)) return error;
  const porch = error.said.replace(/^Internal error occurred:\s*/, '');
  if (porch.includes('the object has been modified')) return staleVersion(key);
  if (GIT_FAILURE.test(porch)) return cannotRead('this repository', porch);
  const kind = error.status === 500 ? 'conflict' : error.kind;
  const located = porch.startsWith('failed to heal resources') ? unreadableIn(sent) : undefined;
  return new VerandaError(kind, 'porch-refused', `Porch refused this: ${located ?? porch}`, { porch });
}

/** For a read of one repository. What the cluster itself says of a failure stands as it is. */
export function explainRead(repository: string, error: unknown): unknown {
  if (hasStatus(error, 500)) return cannotRead(repository, error.said);
  return error instanceof VerandaError ? error : cannotRead(repository, messageOf(error));
}

function cannotRead(what: string, why: string): VerandaError {
  return new VerandaError('unreachable', 'porch-cannot-read', `Porch cannot read ${what}: ${why.trim()}`);
}

/** Porch does not say which file it could not parse. */
function unreadableIn(files: Files): string | undefined {
  const yaml = yamlIn(files);
  const fault = readPackage(filesFromTexts(Object.fromEntries(yaml))).problems.find(({ code }) => code === 'bad-yaml');
  if (fault) return formatProblem(fault);
  for (const [path, text] of yaml) {
    const part = parseYaml(text).parts.find(({ document }) => document.root && !isMap(document.value));
    if (part)
      return `${path}:${part.line}: This is no resource, and Porch takes only resources in YAML files. Give the file another ending, such as .txt.`;
  }
  return undefined;
}

function hasContent(yaml: string): boolean {
  return yaml.split('\n').some((line) => !/^(---|\.\.\.)?\s*(#|$)/.test(line.trim()));
}

function yamlIn(files: Files): [path: string, text: string][] {
  return Object.entries(textsOf(files)).filter(([path]) => /(^|\/)Kptfile$|\.ya?ml$/.test(path));
}
