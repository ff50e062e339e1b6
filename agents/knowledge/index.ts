export { addFolderInstructions, projectInstructions } from './instructions.ts'
export { describeSituation, openingSituation, tellSituation } from './situation.ts'
export { Skills } from './skills.ts'
