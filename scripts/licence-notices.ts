import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Plugin } from 'vite'

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/

function noticeOf(folder: string): string {
  const { name, version, license = 'see below' } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim())
  const source = `Source: https://www.npmjs.com/package/${name}/v/${version}`
  return [`===== ${name} ${version} (${license})\n${source}`, ...texts].join('\n\n')
}

/**
 * Writes the licences of the packages in a bundle beside it. Vite's own `build.license` passes over fonts and over web
 * workers, whose builds take `collect`.
 */
export function licenceNotices(root: string): Record<'collect' | 'write', Plugin> {
  const folders = new Set<string>()
  const collect: Plugin = {
    name: 'collect-licences',
    generateBundle(_, bundle) {
      for (const file of Object.values(bundle)) {
        for (const path of file.type === 'chunk' ? file.moduleIds : file.originalFileNames) {
          const folder = PACKAGE_FOLDER.exec(path.replaceAll('\\', '/').replace('\0', ''))?.[0]
          if (folder) folders.add(resolve(root, folder))
        }
      }
    },
  }
  const write: Plugin = {
    name: 'write-licences',
    generateBundle() {
      const source = `${[...folders].sort().map(noticeOf).join('\n\n')}\n`
      if (folders.size > 0) this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source })
      folders.clear()
    },
  }
  return { collect, write }
}
