export { useAuthorMargin } from './AuthorMargin.tsx'
