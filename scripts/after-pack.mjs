// Gives the packaged app the npm of the Node that builds it, to install agents for users who have none.
import { cpSync, existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import which from 'which'

export default function afterPack({ packager, appOutDir }) {
  const command = realpathSync(which.sync('npm'))
  const npm = [join(command, '../..'), join(dirname(command), 'node_modules/npm')].find((folder) =>
    existsSync(join(folder, 'bin/npm-cli.js')),
  )
  if (!npm) throw new Error(`The package of ${command} was not found.`)
  cpSync(npm, join(packager.getResourcesDir(appOutDir), 'npm'), { recursive: true, dereference: true })
}
