import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createHash } from 'node:crypto';
import type { Socket } from 'node:net';
import { PACKAGE_LIMITS } from '../limits';
import { CacheFault, wordsOf } from './failures';
import { stopProcess } from './processes';
import { type GitRunner, LOCAL_TIMEOUT_MS, startFailure } from './runner';

export interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly size: number;
  /** Empty if the object is larger than any file may be. */
  readonly content: Buffer;
}

export type Answers = (GitObject | undefined)[];

const NEWLINE = 10;

/** One `git cat-file --batch`, which answers one batch at a time. */
export class CatFile {
  isAlive = true;
  readonly #child: ChildProcessWithoutNullStreams;
  #onAnswer: (answer: GitObject | undefined) => void = () => undefined;
  #onFailure: (error: Error) => void = () => undefined;
  #header = '';
  #body: { readonly object: GitObject; received: number } | undefined;

  constructor(runner: GitRunner, folder: string) {
    const child = runner.start([`--git-dir=${folder}`, 'cat-file', '--batch']);
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => this.#consume(chunk));
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = chunk.toString();
    });
    child.on('error', (error) => this.#onFailure(startFailure(error)));
    child.on('close', () => {
      this.isAlive = false;
      this.#onFailure(new CacheFault(wordsOf(stderr)));
    });
    // An idle reader must not keep a command line alive. While it works, its timer does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
    this.#child = child;
  }

  read(names: readonly string[]): Promise<Answers> {
    const timer = setTimeout(() => this.stop(), LOCAL_TIMEOUT_MS);
    return new Promise<Answers>((resolve, reject) => {
      const answers: Answers = [];
      this.#onFailure = reject;
      this.#onAnswer = (answer) => {
        if (answers.push(answer) === names.length) resolve(answers.splice(0));
      };
      this.#child.stdin.write(`${names.join('\n')}\n`);
    }).finally(() => {
      clearTimeout(timer);
      // The settled promise would otherwise keep the whole batch in memory.
      this.#onAnswer = this.#onFailure = () => undefined;
    });
  }

  stop(): void {
    stopProcess(this.#child);
  }

  /** Each answer is `<id> <type> <size>`, the content and a newline; or `<name> missing`. */
  #consume(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      at = this.#body ? this.#consumeBody(this.#body, chunk, at) : this.#consumeHeader(chunk, at);
    }
  }

  #consumeHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(NEWLINE, at);
    this.#header += chunk.toString('latin1', at, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [, id, type, digits] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(this.#header) ?? [];
    this.#header = '';
    if (id && type) {
      const size = Number(digits);
      // Small buffers are cut from a shared one, which is quicker. A blob's may be kept as a file, and sent to a worker.
      const allocate = type === 'blob' ? Buffer.alloc : Buffer.allocUnsafe;
      const content = allocate(size > PACKAGE_LIMITS.fileBytes ? 0 : size);
      this.#body = { object: { id, type, size, content }, received: 0 };
    } else this.#onAnswer(undefined);
    return end + 1;
  }

  #consumeBody(body: { readonly object: GitObject; received: number }, chunk: Buffer, at: number): number {
    const { size, content } = body.object;
    const end = Math.min(chunk.length, at + size + 1 - body.received);
    if (body.received < content.length) chunk.copy(content, body.received, at, end);
    body.received += end - at;
    if (body.received > size) {
      this.#body = undefined;
      if (isIntact(body.object)) this.#onAnswer(body.object);
      else {
        this.#onFailure(new CacheFault(`the object ${body.object.id} is corrupt`));
        this.stop();
      }
    }
    return end;
  }
}

/** Git hands out whatever a damaged pack or index leads it to, without comparing that with the id. */
function isIntact({ id, type, size, content }: GitObject): boolean {
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256');
  return content.length < size || hash.update(`${type} ${size}\0`).update(content).digest('hex') === id;
}
