import { create } from 'zustand'
import { readStored, shortPath, writeStored } from '../app/index.ts'

/** How the user last started work in a project. */
interface Habit {
  readonly agent?: string
  readonly worktree?: boolean
}

type Habits = Readonly<Record<string, Habit | undefined>>

const KEY = 'habits'
const useHabits = create<Habits>(() => ({}))

const keyOf = (folder: string): string => shortPath(folder.trim().replace(/(?<=.)[/\\]+$/, ''))

export async function loadHabits(): Promise<void> {
  useHabits.setState((await readStored<Habits>(KEY)) ?? {})
}

export const useHabit = (folder: string): Habit => useHabits((habits) => habits[keyOf(folder)]) ?? {}

export function rememberHabit(folder: string, habit: Habit): void {
  useHabits.setState({ [keyOf(folder)]: habit })
  writeStored(KEY, useHabits.getState)
}
