// One question of an agent's, with the box for its answer.
//
// An answer belongs to the question that was shown when it was begun. So once something has been typed, or the box
// has the focus, the row stays whatever the agent does, and it says what has happened.
import { stateOf } from './actions.js';
import { update } from './api.js';
import { composer } from './composer.js';
import { fill, h, markdown } from './dom.js';
import { ago, branch, person, taskLink } from './format.js';
import { refresh } from './live.js';

const begun = 'question ';

// begunQuestions are those whose answers have been left half typed, also before a reload.
export const begunQuestions = () => Object.keys(sessionStorage).filter((key) => key.startsWith(begun)).map((key) => JSON.parse(sessionStorage.getItem(key)));

const textOf = (card) => (card.reason_html ? markdown(card.reason_html) : h('p', {}, 'No reason was given.'));

const isSame = (a, b) => JSON.stringify([a.reason_html, stateOf(a)]) === JSON.stringify([b.reason_html, stateOf(b)]);

// questionRow returns an element, and show(now), which is given the task's question as it is now, or nothing.
// show reports whether the row is still needed.
export function questionRow(first) {
  let [asked, stands] = [first, true];
  const [head, news] = [h('div.what'), h('div', { role: 'status' })];
  const box = composer({ draft: `reply ${first.id}`, label: 'Your reply', button: 'Reply and unblock', send });
  const remember = () => (box.input.value ? sessionStorage.setItem(begun + asked.id, JSON.stringify(asked)) : sessionStorage.removeItem(begun + asked.id));
  box.input.addEventListener('input', remember);
  let isOver = false;

  async function send(text, key, overrides) {
    const quoted = `In reply to: ${textOf(asked).textContent.trim().replace(/\s+/g, ' ').slice(0, 300)}\n\n${text}`;
    const result = await update(asked.id, { ...(stands ? { status: 'open', note: text, base: stateOf(asked) } : { note: quoted }), ...overrides }, key);
    sessionStorage.removeItem(begun + asked.id);
    isOver = true;
    return result;
  }

  function discard() {
    box.input.value = '';
    box.input.dispatchEvent(new Event('input'));
    isOver = true;
    refresh();
  }

  function answerInstead(now) {
    asked = now;
    remember();
    show(now);
    box.input.focus();
  }

  function show(now) {
    const isEngaged = !isOver && box.isEngaged();
    if (now && (!isEngaged || isSame(asked, now))) [asked, isOver] = [now, false];
    stands = asked === now;
    fill(head, taskLink(asked), h('div.byline', {}, person(asked.owner), ago(asked.since), asked.elsewhere && branch(asked.elsewhere.branch, asked.elsewhere.machine)), textOf(asked));
    fill(news, !stands && h('div.notice', { 'data-since': now?.since },
      h('p', {}, now ? `${now.owner} now asks something else:` : 'This task no longer waits for an answer.'),
      now && textOf(now),
      h('div.actions', {},
        now && h('button', { onclick: () => answerInstead(now) }, 'Answer the new question'),
        h('button', { onclick: discard }, 'Discard my reply'))));
    fill(box.submit, stands ? 'Reply and unblock' : 'Add as a note');
    return Boolean(now || isEngaged);
  }

  return { element: h('div.row.message', { 'data-id': first.id }, h('div.what', {}, head, news, box.element)), show };
}
