import { RpcGroup } from 'effect/rpc'

export const AgentsContract = RpcGroup.make()
