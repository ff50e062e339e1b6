/** The reason of a turn's signal after the user's stop. Any other abort, such as a lost client, is not the user's wish. */
export const STOPPED_BY_USER = new DOMException('The user stopped the turn.', 'AbortError')

export const isStoppedByUser = (signal: AbortSignal): boolean => signal.reason === STOPPED_BY_USER

/** Strands adds a call to the messages only together with the results of all that were made with it. */
export const INTERRUPTED_TURN = '[This turn was interrupted. Tool calls that are not shown here may have run.]'

export const noteForAnswer = (signal: AbortSignal): string =>
  isStoppedByUser(signal) ? '[The user stopped this answer.]' : INTERRUPTED_TURN

export const noteForCall = (signal: AbortSignal): string =>
  isStoppedByUser(signal)
    ? 'The user cancelled this call.'
    : 'This call was interrupted, because the session was closed or lost its client. It may have done part of its work.'
