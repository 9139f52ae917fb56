// The terminal would print a fold's log and notes in full, as if the user had typed them.

import { NOTE_MARK } from '../protocol.ts';
import type { On } from './client.ts';

export function shortenOnScreen(on: On): void {
  on(
    'ui.render',
    { component: 'UserMessage', props: { text: /^\[winnow(?: fold)?\] / } },
    (_, event, next) => {
      const { props } = event;
      if (props.isExpanded) return next(event);
      const what = props.text.startsWith(NOTE_MARK) ? 'A note to the model' : 'The log of the folded turns';
      return next({ ...event, props: { ...props, text: `${NOTE_MARK} ${what} (ctrl+o shows it)` } });
    },
  );
}
