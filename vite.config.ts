import { cpSync } from 'node:fs'
import { resolve } from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'
import { licenceNotices } from './scripts/licence-notices.ts'

const at = (path: string): string => resolve(import.meta.dirname, path)

/** A native addon cannot be bundled. It goes beside the bundle, with its makers' binaries for every platform. */
const copyTerminalAddon: Plugin = {
  name: 'copy-terminal-addon',
  applyToEnvironment: ({ name }) => name === 'node',
  writeBundle() {
    const filter = (path: string): boolean => !/\.(pdb|map|test\.js)$/.test(path)
    for (const part of ['package.json', 'LICENSE', 'lib', 'prebuilds'])
      cpSync(at(`node_modules/node-pty/${part}`), at(`dist/node/node-pty/${part}`), { recursive: true, filter })
  },
}

const licences = licenceNotices(at('renderer'))

export default defineConfig({
  root: at('renderer'),
  cacheDir: at('node_modules/.vite'),
  plugins: [react(), copyTerminalAddon, licences.collect, licences.write],
  worker: { format: 'es', plugins: () => [licences.collect] },
  build: { emptyOutDir: true, reportCompressedSize: false },
  builder: {},
  environments: {
    client: {
      // Inlined assets would need `data:` in the content security policy.
      build: { outDir: at('dist/renderer'), assetsInlineLimit: 0, chunkSizeWarningLimit: 1600 },
    },
    node: {
      resolve: { noExternal: true, external: ['@vscode/ripgrep', 'electron'] },
      build: {
        outDir: at('dist/node'),
        target: 'node24',
        minify: true,
        rolldownOptions: {
          input: { weft: at('bin/weft.ts'), worker: at('bin/worker.ts'), desktop: at('main/hosts/desktop/index.ts') },
          // One flat folder, so that every chunk finds its neighbours from `import.meta.dirname`.
          output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
        },
      },
    },
    preload: {
      build: {
        outDir: at('dist/preload'),
        // A sandboxed preload cannot be an ES module.
        rolldownOptions: {
          input: { index: at('preload/index.ts'), 'node-mode': at('bin/node-mode.ts') },
          output: { format: 'cjs', entryFileNames: '[name].cjs' },
        },
      },
    },
    libraries: {
      // These stay outside so that a program shares its own copies, and their classes, with the libraries.
      resolve: { noExternal: true, external: ['effect', 'zod', '@agentclientprotocol/sdk', '@strands-agents/sdk'] },
      build: {
        outDir: at('dist/lib'),
        target: 'node24',
        rolldownOptions: { input: { kit: at('main/kit/index.ts'), bridge: at('agents/bridge/index.ts') } },
      },
    },
  },
})
