import { RpcGroup } from 'effect/rpc'

export const ModelsContract = RpcGroup.make()
