import { execFileSync } from 'node:child_process';
import { linkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files, PackageFile } from '@veranda/krm';
import { unpackArchive } from '@veranda/store/archive';
import { readFolder, writeFolder } from '@veranda/store/folder';
import { hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { packArchive } from './pack';

const LONG = `${'設定'.repeat(30)}/${'é'.repeat(100)}.txt`;
const FILES: Files = new Map<string, PackageFile>([
  ['Kptfile', { mode: 'regular', content: '\uFEFFkind: Kptfile\r\n' }],
  ['größe 📦.txt', { mode: 'regular', content: 'a' }],
  ['cafe\u0301', { mode: 'regular', content: '' }],
  ['__proto__', { mode: 'regular', content: 'b' }],
  ['bin/run.sh', { mode: 'executable', content: '#!/bin/sh\n' }],
  ['bin/größe', { mode: 'symlink', content: '../größe 📦.txt' }],
  [LONG, { mode: 'regular', content: 'c' }],
  ['far', { mode: 'symlink', content: LONG }],
]);

function archiveOf(command: string, prepare = (folder: string) => writeFolder(folder, FILES)): Buffer {
  const cwd = scratchFolder();
  writeFolder(join(cwd, 'wéb'), new Map());
  prepare(join(cwd, 'wéb'));
  return execFileSync('sh', ['-c', command], { cwd });
}

describe.skipIf(!hasProgram('zip', 'tar'))('an archive', () => {
  it.each([
    'LC_ALL=C zip -qry out.zip wéb && cat out.zip',
    'LC_ALL=C.UTF-8 zip -qry out.zip wéb && cat out.zip',
    'cd wéb && zip -qry -fz ../out.zip . && cat ../out.zip',
    'tar -czf - wéb',
    'tar -cf - --format=pax -C wéb .',
    'git init -q && git add . && git archive --format=zip $(git write-tree)',
    'git init -q && git add . && git archive --format=tar.gz $(git write-tree)',
  ])('from `%s` gives the same files', async (command) => {
    expect(await unpackArchive(archiveOf(command))).toEqual(FILES);
  });

  it('that Veranda made gives the same files to tar and to Veranda', async () => {
    const [input, cwd] = [await packArchive(FILES, 'wéb', new Date()), scratchFolder()];
    execFileSync('tar', ['-xzf', '-'], { cwd, input });
    expect(readFolder(join(cwd, 'wéb'))).toEqual(FILES);
    expect(await unpackArchive(input)).toEqual(FILES);
  });

  it('gives each name of a hard link its content', async () => {
    const archive = archiveOf('tar -cf - wéb', (folder) => {
      writeFileSync(join(folder, 'a'), 'same');
      linkSync(join(folder, 'a'), join(folder, 'b'));
    });
    expect([...(await unpackArchive(archive)).values()].map(({ content }) => content)).toEqual(['same', 'same']);
  });

  it.each(['tar -cf - wéb', 'LC_ALL=C zip -qr out.zip wéb && cat out.zip'])(
    'from `%s` is refused for a name that is not UTF-8',
    async (command) => {
      const archive = archiveOf(command, (folder) =>
        writeFileSync(Buffer.concat([Buffer.from(`${folder}/caf`), Buffer.of(0xe9)]), ''),
      );
      await expect(unpackArchive(archive)).rejects.toThrow('not UTF-8');
    },
  );
});
