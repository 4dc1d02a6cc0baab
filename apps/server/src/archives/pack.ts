import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import { bytesOf, type Files } from '@veranda/krm';
import { pack } from 'tar-stream';

/** A .tar.gz that unpacks into `folder`. */
export function packArchive(files: Files, folder: string, mtime: Date): Promise<Buffer> {
  const archive = pack();
  for (const [path, file] of files) {
    const header = { name: `${folder}/${path}`, mtime };
    const bytes = Buffer.from(bytesOf(file));
    if (file.mode === 'symlink') archive.entry({ ...header, type: 'symlink', linkname: bytes.toString() });
    else if (file.mode === 'submodule') archive.entry({ ...header, type: 'directory' });
    else archive.entry({ ...header, mode: file.mode === 'executable' ? 0o755 : 0o644 }, bytes);
  }
  archive.finalize();
  return buffer(archive.pipe(createGzip()));
}
