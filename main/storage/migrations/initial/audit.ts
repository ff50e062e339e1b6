/** The audit log of the permission policy. */
export const audit = ``
