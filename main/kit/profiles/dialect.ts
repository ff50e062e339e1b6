export type Dialect = object
