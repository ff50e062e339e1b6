import { answerCalls } from '../worker-calls.ts'
import { compare } from './make-patch.ts'

answerCalls(compare)
