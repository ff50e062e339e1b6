import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Output, RunOptions } from '../git/run.ts'
import type { IgnoreRules } from './ignore-rules.ts'
import { digestOf, inStore, type Site, type Store } from './store.ts'

export interface Latest {
  readonly root: string
  readonly id: string
  readonly tree: string
  /** The paths that it left out, as in its commit message. */
  readonly uncovered: string
  readonly rules: IgnoreRules
}

export const trackersOf = ({ store }: Store): string => join(store, 'trackers')

export function latestIn(folder: string): Latest | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, 'latest.json'), 'utf8')) as Latest
  } catch {
    return undefined
  }
}

/**
 * The git folder with which a store follows one work tree, as git follows a linked worktree. Its index and HEAD are the
 * latest snapshot, so `git status` finds what the next one must read. It is a cache, and can be removed at any time.
 */
export class Tracker {
  readonly site: Site
  readonly folder: string

  constructor(site: Site) {
    this.site = site
    this.folder = join(trackersOf(site), digestOf(site.root))
  }

  path(name: 'index' | 'HEAD' | 'excludes'): string {
    return join(this.folder, name)
  }

  get latest(): Latest | undefined {
    return existsSync(this.path('index')) ? latestIn(this.folder) : undefined
  }

  reset(): void {
    rmSync(this.folder, { recursive: true, force: true })
    mkdirSync(this.folder, { recursive: true })
    writeFileSync(join(this.folder, 'commondir'), '../..\n')
    this.emptyIndex()
  }

  emptyIndex(): void {
    rmSync(this.path('index'), { force: true })
    writeFileSync(this.path('HEAD'), 'ref: refs/heads/unborn\n')
  }

  /** HEAD moves last: while it lags, git reports staged changes, and the snapshot is taken again. */
  remember(latest: Latest): void {
    this.#replace('latest.json', JSON.stringify(latest))
    this.moveHead(latest.id)
  }

  moveHead(id: string): void {
    this.#replace('HEAD', `${id}\n`)
  }

  git(args: readonly string[], options: RunOptions = {}): Effect.Effect<Output, WeftError> {
    const config = {
      'core.excludesFile': this.path('excludes'),
      'core.untrackedCache': 'false',
      // Git then writes only the entries that changed.
      'core.splitIndex': 'true',
      'splitIndex.sharedIndexExpire': 'now',
    }
    const env = { GIT_DIR: this.folder, GIT_WORK_TREE: this.site.root, ...options.env }
    return inStore(this.site, args, { ...options, env, config, cwd: this.site.root })
  }

  writeTree(): Effect.Effect<string, WeftError> {
    return Effect.map(this.git(['write-tree', '--missing-ok']), ({ text }) => text.trim())
  }

  #replace(name: string, text: string): void {
    const file = join(this.folder, name)
    writeFileSync(`${file}.new`, text)
    renameSync(`${file}.new`, file)
  }
}
