import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import {
  baseNameOf,
  bytesOf,
  type FileMode,
  type Files,
  fileFromBytes,
  KPTFILE,
  messageOf,
  type PackageFile,
  pathFault,
  VerandaError,
} from '@veranda/krm';
import { extract } from 'tar-stream';
import { type Entry, fromBufferPromise, getFileNameLowLevel } from 'yauzl';
import { PACKAGE_LIMITS, PackageBudget } from './limits';

interface Member {
  readonly name: string;
  /** Undefined for a folder. */
  readonly mode: FileMode | undefined;
  /** As declared; both readers fail if the content differs from it. */
  readonly size: number;
  read(): Promise<Uint8Array>;
}

const ZIP_SIGNATURE = 'PK\x03\x04';
const ZIP_UTF8_FLAG = 0x800;
const ZIP_MADE_ON_UNIX = 3;
// Folders and litter are no files of the package, but an archive of nothing else must not be read without end.
const MEMBERS_PER_FILE = 4;
// Room for the headers and padding of the most files that a package may hold.
const LARGEST_TAR = PACKAGE_LIMITS.totalBytes + PACKAGE_LIMITS.files * 2048;

/** The package in a .tar.gz, .tar or .zip, without the folder that may enclose it. Nothing touches the disk. */
export async function unpackArchive(bytes: Buffer): Promise<Files> {
  const files = new Map<string, PackageFile>();
  const budget = new PackageBudget();
  const members = bytes.toString('latin1', 0, 4) === ZIP_SIGNATURE ? zipMembers(bytes) : tarMembers(bytes, files);
  let seen = 0;
  try {
    for await (const { name, mode, size, read } of members) {
      budget.checkCount(++seen / MEMBERS_PER_FILE);
      const path = pathOf(name);
      if (mode === undefined || isLitter(path)) continue;
      budget.checkCount(files.size + 1);
      const fault = files.has(path) ? 'is in the archive twice' : (encodingFault(path) ?? pathFault(path));
      if (fault) throw refusal(`${JSON.stringify(path)} ${fault}.`);
      budget.spend(path, size);
      files.set(path, fileFromBytes(await read(), mode));
    }
  } catch (error) {
    throw error instanceof VerandaError
      ? error
      : refusal(`This cannot be read as a .tar.gz, .tar or .zip: ${messageOf(error)}`);
  }
  if (files.size === 0) throw refusal('The archive holds no files.');
  return withoutEnclosingFolder(files);
}

function pathOf(name: string): string {
  return name.replace(/^(\.\/)+/, '');
}

/** Both readers put this character in place of bytes that they cannot read. */
function encodingFault(path: string): string | undefined {
  return path.includes('\uFFFD') ? 'has a name that is not UTF-8. Rename it' : undefined;
}

/** Tar stores a file that has several names once, and then refers to it in `earlier`. */
async function* tarMembers(bytes: Buffer, earlier: Files): AsyncGenerator<Member> {
  const reader = extract();
  reader.end(bytes[0] === 0x1f && bytes[1] === 0x8b ? await inflate(bytes) : bytes);
  for await (const entry of reader) {
    const { name, type, mode = 0, size = 0, linkname } = entry.header;
    const linked = type === 'link' ? earlier.get(pathOf(linkname ?? '')) : undefined;
    if (linked)
      yield { name, mode: linked.mode, size: Buffer.byteLength(linked.content), read: async () => bytesOf(linked) };
    else if (type === 'symlink') yield { name, mode: 'symlink', size, read: async () => Buffer.from(linkname ?? '') };
    else if (type === 'file') yield { name, mode: modeOf(mode), size, read: () => buffer(entry) };
    else if (type === 'directory') yield { name, mode: undefined, size, read: () => buffer(entry) };
    else
      throw refusal(
        `${JSON.stringify(name)} is a ${type}, which a package cannot hold. Put a plain file in its place.`,
      );
    entry.resume();
  }
}

function inflate(bytes: Buffer): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: LARGEST_TAR }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_BUFFER_TOO_LARGE') throw error;
    const message = `The archive unpacks to over ${PACKAGE_LIMITS.totalBytes / 2 ** 20} MiB. Split the package.`;
    throw new VerandaError('too-large', 'package-too-large', message);
  });
}

async function* zipMembers(bytes: Buffer): AsyncGenerator<Member> {
  const zip = await fromBufferPromise(bytes, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const { uncompressedSize: size, externalFileAttributes } = entry;
    const name = zipNameOf(entry);
    const mode = name.endsWith('/') ? undefined : modeOf(externalFileAttributes >>> 16);
    yield { name, mode, size, read: async () => buffer(await zip.openReadStreamPromise(entry)) };
  }
}

/** A name without the flag should be in DOS's code page, but `zip` and macOS write UTF-8 and leave the flag off. */
function zipNameOf({ generalPurposeBitFlag, fileNameRaw, extraFields, versionMadeBy }: Entry): string {
  const isUnix = versionMadeBy >> 8 === ZIP_MADE_ON_UNIX;
  const flags = isUnix || isUtf8(fileNameRaw) ? ZIP_UTF8_FLAG : generalPurposeBitFlag;
  return getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

function modeOf(unixMode: number): FileMode {
  if ((unixMode & 0o170000) === 0o120000) return 'symlink';
  return unixMode & 0o100 ? 'executable' : 'regular';
}

/** macOS adds these to archives, and `._x.yaml` would then be reported as a broken resource. */
function isLitter(path: string): boolean {
  return path.startsWith('__MACOSX/') || /^(\._|\.DS_Store$)/.test(baseNameOf(path));
}

function withoutEnclosingFolder(files: Files): Files {
  const paths = [...files.keys()];
  const folder = `${paths[0]?.split('/')[0]}/`;
  if (files.has(KPTFILE) || !paths.every((path) => path.startsWith(folder))) return files;
  return new Map([...files].map(([path, file]) => [path.slice(folder.length), file]));
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-archive', message);
}
