import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Schema } from 'effect'
import { app, screen } from 'electron'
import { Settings } from '../../../common/settings.ts'
import { writeFileAtomically } from '../../storage/write-file.ts'

const { Int, Finite, Boolean, optional } = Schema

const WindowState = Schema.Struct({
  version: Schema.Literal(1),
  bounds: optional(Schema.Struct({ x: Int, y: Int, width: Int, height: Int })),
  maximized: optional(Boolean),
  zoom: optional(Finite),
  spellCheck: optional(Boolean),
  /** The last known setting, so that the window opens in its colour before the settings are read. */
  theme: Settings.fields.theme,
})
type WindowState = typeof WindowState.Type

const file = (): string => join(app.getPath('userData'), 'window.json')

/** Nothing here is worth a message: the window opens at its default place instead. */
export function readWindowState(): WindowState {
  try {
    return Schema.decodeUnknownSync(Schema.fromJsonString(WindowState))(readFileSync(file(), 'utf8'))
  } catch {
    return { version: 1 }
  }
}

export function saveWindowState(change: Partial<WindowState>): void {
  try {
    writeFileAtomically(file(), JSON.stringify({ ...readWindowState(), ...change }))
  } catch (error) {
    console.error(`The window's place was not saved: ${String(error)}`)
  }
}

/** The remembered place, unless its display has since been unplugged. */
export function visibleBounds({ bounds }: WindowState): WindowState['bounds'] {
  if (!bounds) return undefined
  const { x, y, width, height } = screen.getDisplayMatching(bounds).workArea
  const overlaps =
    bounds.x < x + width && bounds.x + bounds.width > x && bounds.y < y + height && bounds.y + bounds.height > y
  return overlaps ? bounds : undefined
}
