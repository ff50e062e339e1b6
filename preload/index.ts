import { ipcRenderer } from 'electron'
import { PORT_GRANT, PORT_REQUEST } from '../common/link.ts'

window.addEventListener('message', ({ source, data }) => {
  if (source === window && data === PORT_REQUEST) ipcRenderer.send(PORT_REQUEST)
})

ipcRenderer.on(PORT_GRANT, ({ ports }) => window.postMessage(PORT_GRANT, location.origin, ports))
