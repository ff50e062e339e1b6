import { realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ProjectSettings, Settings } from '../../common/settings.ts'
import { expandHome } from '../storage/data-folder.ts'

function canonical(folder: string): string {
  const absolute = resolve(expandHome(folder))
  try {
    return realpathSync(absolute)
  } catch {
    return absolute
  }
}

/** The key of `projects` that names `folder`, however the user spelt it. */
export function projectKey({ projects = {} }: Settings, folder: string): string {
  const wanted = canonical(folder)
  return Object.keys(projects).find((key) => canonical(key) === wanted) ?? folder
}

export const projectSettings = (settings: Settings, folder: string): ProjectSettings =>
  settings.projects?.[projectKey(settings, folder)] ?? {}
