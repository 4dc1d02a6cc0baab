import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'rolldown';
import { kubernetesDocs } from './src/schemas/kubernetes-docs';

const here = fileURLToPath(new URL('.', import.meta.url));

export default defineConfig({
  input: {
    veranda: join(here, 'src/main.ts'),
    'render-worker': join(here, 'src/rendering/render-worker.ts'),
    'git-launcher': fileURLToPath(import.meta.resolve('@veranda/store/launcher-process')),
  },
  platform: 'node',
  // The package's build for Node is CommonJS, of which nothing can be left out.
  resolve: { alias: { yaml: fileURLToPath(new URL('browser/index.js', import.meta.resolve('yaml/package.json'))) } },
  // Each command loads only its own chunks, and Node loads CommonJS faster. Both keep `render` and `merge` quick to start.
  output: {
    format: 'cjs',
    dir: join(here, '../../dist'),
    chunkFileNames: 'chunks/[name].js',
    comments: { jsdoc: false },
  },
  plugins: [
    {
      // The module reads a development dependency, which an installed Veranda does not have.
      name: 'kubernetes-docs',
      load: {
        filter: { id: /kubernetes-docs\.ts$/ },
        handler: () => `export const kubernetesDocs = ${JSON.stringify(kubernetesDocs)};`,
      },
    },
    {
      // Most commands never look at a schema, so the definitions are a file of their own, read when first asked for.
      name: 'kubernetes-schemas',
      load: {
        filter: { id: /kubernetes\.generated\.json$/ },
        handler(id): { moduleType: 'js'; code: string } {
          const { info, definitions } = JSON.parse(readFileSync(id, 'utf8'));
          const fileName = 'kubernetes-definitions.json';
          const file = this.emitFile({ type: 'asset', fileName, source: JSON.stringify(definitions) });
          const code = `import { readFileSync } from 'node:fs';
            let definitions;
            const read = () => JSON.parse(readFileSync(new URL(import.meta.ROLLUP_FILE_URL_${file}), 'utf8'));
            export default { info: ${JSON.stringify(info)}, get definitions() { return (definitions ??= read()); } };`;
          return { moduleType: 'js', code };
        },
      },
    },
    {
      name: 'demo-packages',
      writeBundle({ dir = '' }): void {
        rmSync(join(dir, 'demo'), { recursive: true, force: true });
        cpSync(join(here, 'demo'), join(dir, 'demo'), { recursive: true });
      },
      generateBundle(): void {
        this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
      },
    },
  ],
});
