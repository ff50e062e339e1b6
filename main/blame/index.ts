export { blameFile } from './blame.ts'
