import { answerCalls } from '../worker-calls.ts'
import { tokenize } from './tokenize.ts'

answerCalls(tokenize)
