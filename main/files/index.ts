export { locate, presentFolder } from './locate.ts'
export { readContent } from './read.ts'
