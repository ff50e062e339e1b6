/** Agent processes, so that those which a crash left behind can be ended. */
export const processes = ``
