export type FileContent =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'image'; readonly url: string }
  /** It cannot be shown, and this says why. */
  | { readonly kind: 'none'; readonly reason: string }

export interface ViewedFile {
  /** Absolute. */
  readonly path: string
  /** The session's worktree is gone, so this is the project's file of the same name. */
  readonly fromProject: boolean
  readonly content: FileContent
}
