// The controls that help to fill in a field of the task form. The field's own input stays its only state.
import { read, readTask } from './api.js';
import { fill, h } from './dom.js';
import { mark, reviewTag } from './format.js';

function set(input, text) {
  input.value = text;
  input.dispatchEvent(new Event('input', { bubbles: true }));
}

// datePicker is the browser's calendar, beside an input that also takes words. It keeps a time that was typed.
export function datePicker(input, label) {
  const onchange = () => set(input, calendar.value && calendar.value + (input.value.match(/ \d\d?:\d\d$/)?.[0] ?? ''));
  const calendar = h('input.calendar', { type: 'date', 'aria-label': `Calendar for ${label}`, onchange });
  const follow = () => { calendar.value = input.value.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? ''; };
  input.addEventListener('input', follow);
  follow();
  return calendar;
}

// taskPicker finds tasks by their words or the start of an id, and shows by title those whose ids the input has. except is never offered.
export function taskPicker(input, field, except) {
  const titles = new Map();
  const ids = () => input.value.split(',').map((id) => id.trim()).filter(Boolean);
  const [chosen, offers] = [h('div.chosen'), h('div.suggestions', { onkeydown: walk })];
  let offered; // resolves once the offers are those for what has been typed
  const search = h('input', { name: `find_${field.key}`, placeholder: 'Search by title or id', autocomplete: 'off', dir: 'auto', oninput: () => { offered = offer(); }, onkeydown });

  function choose(list) {
    set(input, list.join(', '));
    set(search, '');
    search.focus();
  }

  function draw() {
    for (const id of ids().filter((id) => !titles.has(id))) {
      titles.set(id, id);
      readTask(id, { notes: '0' }).then(({ card }) => titles.set(id, card.title) && draw(), () => {}); // a missing task shows as its id
    }
    fill(chosen, ids().map((id) => h('button', { type: 'button', 'data-id': id, 'aria-label': `Remove ${titles.get(id)}`, onclick: () => choose(ids().filter((other) => other !== id)) },
      h('span', { dir: 'auto' }, titles.get(id)), '×')));
  }

  async function offer() {
    const typed = search.value.trim();
    search.setCustomValidity(typed && 'Choose a task from the list, or empty this box.');
    // A failed search only means no offers.
    const { cards } = typed ? await read('cards', { search: typed, item_status: 'all', limit: 30 }).catch(() => ({ cards: [] })) : { cards: [] };
    if (search.value.trim() !== typed) return;
    const fit = (card) => 2 * card.id.toLowerCase().startsWith(typed.toLowerCase()) + card.title.toLowerCase().includes(typed.toLowerCase());
    const fitting = cards.filter((card) => card.id !== except && !ids().includes(card.id)).sort((a, b) => fit(b) - fit(a)).slice(0, 5);
    for (const card of fitting) titles.set(card.id, card.title);
    offers.replaceChildren(...fitting.map((card) => h('button.task-link', { type: 'button', title: card.title, onclick: () => choose(field.list ? [...ids(), card.id] : [card.id]) },
      mark(card), h('span.name', {}, card.title), card.review && reviewTag(card))));
    if (typed && !fitting.length) offers.append(h('p.muted', {}, 'No task has those words.'));
    if (typed) offers.scrollIntoView({ block: 'nearest' });
  }

  async function onkeydown(event) {
    if (!['Enter', 'ArrowDown'].includes(event.key) || event.ctrlKey || event.metaKey || event.isComposing || !search.value) return;
    event.preventDefault();
    const typed = search.value;
    await offered;
    if (search.value === typed) offers.querySelector('button')?.[event.key === 'Enter' ? 'click' : 'focus']();
  }

  function walk(event) {
    if (!['ArrowDown', 'ArrowUp'].includes(event.key)) return;
    event.preventDefault();
    (event.key === 'ArrowDown' ? event.target.nextElementSibling : event.target.previousElementSibling ?? search)?.focus();
  }

  input.addEventListener('input', draw);
  draw();
  return [h('label.field', {}, field.label, search), input, offers, chosen];
}
