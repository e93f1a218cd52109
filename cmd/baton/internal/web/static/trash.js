// The deleted tasks.
import { restore, restoreDeletion } from './actions.js';
import { read } from './api.js';
import { fill, h } from './dom.js';
import { currentFilters, searchBox } from './filters.js';
import { ago, person, taskLink } from './format.js';
import { refresh } from './live.js';

export function trashPage() {
  let limit = 100;
  const search = searchBox('Search the trash');
  const list = h('div.rows');
  const element = h('div.page', {},
    h('div.page-head', {}, h('h1', {}, 'Trash'), search),
    h('p.muted', {}, 'Baton never empties the trash. A task comes back as it was.'),
    list);

  const row = (card, i, cards) => h('div.row', { 'data-id': card.id, 'data-deletion': card.deletion_id },
    h('div.what', {},
      taskLink(card),
      h('div.byline', {},
        card.deleted_by && person(card.deleted_by),
        ago(card.deleted_at),
        card.deleted_reason && h('span.quote', { dir: 'auto' }, card.deleted_reason))),
    beginsSeveral(card, cards) && h('button', { onclick: () => restoreDeletion(card) }, 'Restore its whole deletion'),
    h('button', { onclick: () => restore(card) }, 'Restore'));

  async function load() {
    const { cards, total } = await read('cards', { ...currentFilters(), item_status: 'deleted', limit });
    return () => fill(list,
      cards.map(row),
      !total && h('p.empty', {}, location.search ? 'No match' : 'The trash is empty.'),
      total > cards.length && h('button.more', { onclick: () => { limit *= 4; refresh(); } }, `Show more (${(total - cards.length).toLocaleString()} left)`));
  }
  return { element, title: 'Trash', load, keys: { '/': () => search.focus() } };
}

// beginsSeveral reports whether card is the first of its deletion in the list, and others may have gone with it.
function beginsSeveral(card, cards) {
  const together = cards.filter((other) => card.deletion_id && other.deletion_id === card.deletion_id);
  return together[0] === card && (together.length > 1 || Boolean(location.search));
}
