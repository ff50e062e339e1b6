import { Eye, Pencil, ShieldOff, ShieldQuestionMark, Zap } from 'lucide-react'
import type { Preset } from '../../common/rules.ts'
import type { SelectOption } from '../ui/index.ts'

export const presetOptions: readonly SelectOption<Preset>[] = [
  {
    value: 'read-only',
    label: 'Read only',
    description: 'Reads the project. Changes and commands are denied.',
    icon: <Eye size={14} />,
  },
  {
    value: 'ask',
    label: 'Ask first',
    description: 'Reads the project. Asks for everything else.',
    icon: <ShieldQuestionMark size={14} />,
  },
  {
    value: 'edit',
    label: 'Edit freely',
    description: 'Changes the project. Asks for commands and fetches.',
    icon: <Pencil size={14} />,
  },
  {
    value: 'auto',
    label: 'Auto',
    description: 'Runs commands in a sandbox. Asks only to leave it.',
    icon: <Zap size={14} />,
  },
  {
    value: 'full',
    label: 'Full access',
    description: 'Does anything, except what your rules and protected files stop.',
    icon: <ShieldOff size={14} color="var(--warning)" />,
  },
]
