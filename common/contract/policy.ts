import { RpcGroup } from 'effect/rpc'

export const PolicyContract = RpcGroup.make()
