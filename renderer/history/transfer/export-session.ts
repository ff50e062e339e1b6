import { FileCode, FileJson, FileText } from 'lucide-react'
import type { ExportFormat } from '../../../common/history.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { subscribe } from '../../connection/index.ts'
import { downloadText, type MenuEntry } from '../../ui/index.ts'

type Subject = Pick<SessionRecord, 'id' | 'title'>

const FORMATS = [
  { format: 'md', name: 'Markdown', type: 'text/markdown', icon: FileText },
  { format: 'html', name: 'HTML', type: 'text/html', icon: FileCode },
  { format: 'json', name: 'JSON', type: 'application/json', icon: FileJson },
] as const

const fileName = ({ title }: Subject): string =>
  title
    .toLowerCase()
    .match(/[\p{L}\p{N}]{1,24}/gu)
    ?.slice(0, 8)
    .join('-') ?? 'session'

const exported = (sessionId: string, format: ExportFormat): Promise<string> =>
  new Promise((resolve, reject) => {
    let text = ''
    subscribe('history.export', () => ({ sessionId, format }), {
      once: true,
      onValue: (piece) => (text += piece),
      onEnd: () => resolve(text),
      onError: reject,
    })
  })

export const exportEntries = (session: Subject): MenuEntry[] =>
  FORMATS.map(({ format, name, type, icon }) => ({
    label: `Export as ${name}`,
    icon,
    run: async () => downloadText(`${fileName(session)}.${format}`, await exported(session.id, format), type),
  }))
