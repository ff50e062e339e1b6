// A conversation never moves to another model unless the user says so. The model that has answered in a session is
// stored among its choices, as if the user had picked it.
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { ConfigOption, SessionControls } from '../../common/transcript/index.ts'

const modelOption = ({ options }: SessionControls): Extract<ConfigOption, { type: 'select' }> | undefined =>
  options?.filter((option) => option.type === 'select').find(({ category }) => category === 'model')

export function chosenModel(controls: SessionControls): SessionRecord['choices'] {
  const option = modelOption(controls)
  return option?.choices.some(({ value }) => value === option.value) ? { [option.id]: option.value } : undefined
}

export function requireChosenModel(
  { choices }: SessionRecord,
  controls: SessionControls,
): Effect.Effect<void, WeftError> {
  const option = modelOption(controls)
  const chosen = option && choices?.[option.id]
  if (
    !option ||
    chosen === undefined ||
    chosen === option.value ||
    option.choices.some(({ value }) => value === chosen)
  )
    return Effect.void
  const message = `This session's model, "${chosen}", is no longer available. Choose the model to go on with, below the message box.`
  return Effect.fail(new WeftError({ message }))
}
