import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content security policy allows no fonts in data: URLs.
    assetsInlineLimit: 0,
    // Monaco is large, and is loaded only by the screens that show it.
    chunkSizeWarningLimit: 5000,
    reportCompressedSize: false,
  },
  // The Host header must go on naming this server, or the backend refuses the browser's Origin.
  server: { proxy: { '/api/v1': { target: process.env.VERANDA_URL ?? 'http://127.0.0.1:7070', changeOrigin: false } } },
});
