import type { ChangeSet } from '../../common/workspace.ts'

export const totalOf = ({ files }: ChangeSet): { added: number; removed: number } => ({
  added: files.reduce((sum, file) => sum + file.added, 0),
  removed: files.reduce((sum, file) => sum + file.removed, 0),
})
