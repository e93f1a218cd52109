// The columns. Each loads only its first cards, however many tasks there are.
import { askWhere, move, remove } from './actions.js';
import { read } from './api.js';
import { cardElement } from './card.js';
import { fill, h } from './dom.js';
import { editTask } from './editor.js';
import { currentFilters, filterBar, readyOnly } from './filters.js';
import { dot, person, stages, statuses } from './format.js';
import { refresh } from './live.js';

const pageSize = 50;
const order = Object.keys(stages);
const empty = { open: 'Nothing to do', in_progress: 'Nobody holds a task', blocked: 'Nothing is blocked', review: 'Nothing to review', done: 'Nothing finished yet' };

// These outlive the page, so that coming back from a task finds the place again.
const limits = Object.fromEntries(order.map((status) => [status, pageSize]));
let lastFocused;

export function boardPage() {
  const cards = new Map();
  const filters = filterBar();
  const active = h('div.active');
  let dragged; // as it was when it was picked up, so that a drop undoes nothing that has happened since
  const dropOn = (stage) => (id) => dragged?.id === id && !(stage === 'review' && dragged.review) && move(dragged, stage === 'review' ? 'done' : stage);
  const columns = order.map((stage) => column(stage, dropOn(stage), (id) => askWhere(cards.get(id))));
  const element = h('div.board', {},
    h('h1.unseen', {}, 'Board'),
    h('div.toolbar', {}, filters.element, active),
    h('div.columns', {
      onfocusin: (event) => { lastFocused = event.target.dataset.id; },
      ondragstart: (event) => {
        dragged = cards.get(event.target.dataset?.id);
        event.dataTransfer.setData('application/x-baton-task', dragged?.id ?? '');
      },
    }, columns.map((c) => c.element)));
  let returnTo = lastFocused;

  async function load(status) {
    const lists = await Promise.all(order.map(listOf));
    return () => {
      cards.clear();
      for (const card of lists.flatMap((list) => list.cards)) cards.set(card.id, card);
      columns.forEach((c, i) => c.draw(lists[i], status));
      element.classList.toggle('filtered', Boolean(location.search) && cards.size > 0);
      filters.draw(status);
      fill(active, activeAgents(status));
      if (returnTo && document.activeElement.matches('main')) element.querySelector(`.card[data-id="${CSS.escape(returnTo)}"]`)?.focus();
      returnTo = null;
    };
  }

  const onCard = (act) => () => {
    const card = cards.get(document.activeElement.dataset.id);
    if (card) act(card);
  };
  const walk = (across, down) => () => step(columns, across, down);
  const keys = {
    '/': () => filters.search.focus(),
    ArrowLeft: walk(-1, 0), h: walk(-1, 0),
    ArrowRight: walk(1, 0), l: walk(1, 0),
    ArrowUp: walk(0, -1), k: walk(0, -1),
    ArrowDown: walk(0, 1), j: walk(0, 1),
    e: onCard((card) => editTask(card.id)),
    Delete: onCard(remove), '#': onCard(remove),
    ...Object.fromEntries(Object.keys(statuses).map((status, i) => [i + 1, onCard((card) => move(card, status)?.then(reveal))])),
  };
  return { element, title: 'Board', load, keys };
}

const reveal = () => document.activeElement.matches('.card') && document.activeElement.scrollIntoView({ block: 'nearest', inline: 'nearest' });

async function listOf(status) {
  const query = { ...currentFilters(), item_status: status === 'done' ? 'ended' : status, limit: limits[status] };
  if (!readyOnly()) return read('cards', query);
  return status === 'open' ? read('cards', { ...query, item_status: 'ready' }) : { cards: [], total: 0 };
}

function column(status, dropped, askWhereTo) {
  const total = h('span.total');
  const list = h('div.cards');
  const element = h('section.column', {
    'data-status': status,
    'aria-label': stages[status],
    ondragover: (event) => {
      if (!event.dataTransfer.types.includes('application/x-baton-task')) return;
      event.preventDefault();
      element.classList.add('target');
    },
    ondragleave: () => element.classList.remove('target'),
    ondrop: (event) => {
      event.preventDefault();
      element.classList.remove('target');
      dropped(event.dataTransfer.getData('application/x-baton-task'));
    },
  }, h('h2', {}, dot(status), stages[status], total), list);

  function draw({ cards, total: all }, boardStatus) {
    const more = () => {
      limits[status] += 4 * pageSize;
      refresh();
    };
    fill(total, all.toLocaleString());
    fill(list,
      cards.map((card) => cardElement(card, boardStatus, askWhereTo)),
      !all && h('p.empty', {}, location.search ? 'No match' : empty[status]),
      all > cards.length && h('button.more', { onclick: more, 'data-focus': `more ${status}` }, `Show more (${(all - cards.length).toLocaleString()} left)`));
  }
  return { element, list, draw };
}

// step moves the focus among the cards, passing over empty columns.
function step(columns, across, down) {
  const grid = columns.map((c) => [...c.list.querySelectorAll('.card, .more')]).filter((cards) => cards.length);
  const x = grid.findIndex((cards) => cards.includes(document.activeElement));
  if (x < 0) {
    grid[0]?.[0].focus();
    return;
  }
  const cards = grid[x + across] ?? grid[x];
  const y = grid[x].indexOf(document.activeElement) + down;
  cards[Math.max(0, Math.min(y, cards.length - 1))].focus();
}

function activeAgents({ agents = [], lead }) {
  const most = 5;
  const leadFirst = agents.toSorted((a, b) => (b.name === lead) - (a.name === lead));
  return h('a', { href: '/agents', title: 'Active agents', 'data-focus': 'active' },
    leadFirst.slice(0, most).map((agent) => h('span', {}, person(agent.name), agent.name === lead && h('span.tag.lead', {}, 'lead'))),
    agents.length > most && `+${agents.length - most}`,
    !agents.length && 'No agent is active');
}
