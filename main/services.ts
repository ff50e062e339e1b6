import { Layer } from 'effect'
import { SettingsLayer } from './settings/index.ts'
import { DataFolder } from './storage/data-folder.ts'

const Stack = SettingsLayer

export type Services = Layer.Success<typeof Stack> | DataFolder

/** Every service of main, on one data folder. All three hosts start from this. */
export const servicesIn = (folder: string): Layer.Layer<Services, Layer.Error<ReturnType<typeof DataFolder.layer>>> =>
  Layer.provideMerge(Stack, DataFolder.layer(folder))
