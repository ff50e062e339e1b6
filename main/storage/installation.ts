import { join } from 'node:path'
import { Context } from 'effect'
import manifest from '../../package.json' with { type: 'json' }

/** Where the built app's own files are. Every chunk of the build lies in one folder. */
export const Installation = Context.Reference('weft/Installation', {
  defaultValue: () => ({
    version: manifest.version,
    worker: join(import.meta.dirname, 'worker.js'),
    renderer: join(import.meta.dirname, '../renderer'),
    preload: join(import.meta.dirname, '../preload/index.cjs'),
    nodeMode: join(import.meta.dirname, '../preload/node-mode.cjs'),
    /** The packaged app has it beside its archive. */
    npm: join(import.meta.dirname, '../../../npm'),
  }),
})
