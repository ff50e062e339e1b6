import { applyPatch, structuredPatch } from 'diff'
import type { Rule } from '../../common/rules.ts'
import type { Settings } from '../../common/settings.ts'
import { editText, type SettingsEdit, type TextEdit } from '../settings/index.ts'
import { addRules } from './rule-edits.ts'

/** Undoes the removal of a rule. It keeps a patch of the file, so that the rule's place and comments come back too. */
export class RemovedRules {
  readonly #patches = new Map<string, ReturnType<typeof structuredPatch>>()

  /** The same edits, which also note what they did to the text. */
  remember(rule: Rule, removal: readonly SettingsEdit[]): (SettingsEdit | TextEdit)[] {
    let before = ''
    const note: TextEdit = (after) => {
      this.#patches.set(JSON.stringify(rule), structuredPatch('', '', after, before, '', '', { context: 1 }))
      return after
    }
    return [(text) => (before = text), ...removal, note]
  }

  /** Where the file has changed too much around the rule's place, the rule goes at the end. */
  restore(rule: Rule, settings: Settings): (SettingsEdit | TextEdit)[] {
    const added = addRules(settings, [rule])
    const patch = this.#patches.get(JSON.stringify(rule))
    return patch && added.length > 0 ? [(text) => applyPatch(text, patch) || added.reduce(editText, text)] : added
  }
}
