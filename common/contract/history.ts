import { RpcGroup } from 'effect/rpc'

export const HistoryContract = RpcGroup.make()
