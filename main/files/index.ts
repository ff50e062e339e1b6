export { presentFolder } from './locate.ts'
