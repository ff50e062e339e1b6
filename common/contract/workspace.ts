import { RpcGroup } from 'effect/rpc'

export const WorkspaceContract = RpcGroup.make()
