import type { ProjectSettings } from '../../common/settings.ts'
import { shortPath, useEnvironment } from '../app/index.ts'

const plain = (folder: string): string => shortPath(folder.replace(/(?<=.)[/\\]+$/, ''))

/** What the settings hold for a project, whether they write its folder in full or with ~. */
export function projectSettings(folder: string): ProjectSettings {
  const projects = Object.entries(useEnvironment.getState().settings?.settings.projects ?? {})
  return projects.find(([key]) => plain(key) === plain(folder))?.[1] ?? {}
}

export const savedCheck = (folder: string): string | undefined => projectSettings(folder).check
