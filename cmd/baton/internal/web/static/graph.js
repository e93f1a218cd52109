// The picture of a task's dependencies: what it waits for on the left, what waits for it on the right.
import { h, svg } from './dom.js';
import { mark, stateName, taskPath } from './format.js';

const most = 8;

// graph is null for a task without links. Unless all is set, a long side is cut short with a button that calls showAll.
export function graph(page, all, showAll) {
  const known = new Set(page.dependencies.map((card) => card.id));
  const missing = (page.task.depends_on ?? []).filter((id) => !known.has(id)).map((id) => ({ id, title: id, status: 'missing' }));
  const before = linked([...page.dependencies, ...missing], 'dependency');
  const after = [...linked(page.parent ? [page.parent] : [], 'parent'), ...linked(page.dependents, 'dependent')];
  if (!before.length && !after.length) return null;

  const cut = (links) => (all || links.length <= most ? links : [...links.slice(0, most - 1), { more: links.length - most + 1 }]);
  const [left, right] = [cut(before), cut(after)];
  const rows = Math.max(left.length, right.length);
  const side = (links, label) => h('div.side', { role: 'group', 'aria-label': label },
    links.map((link) => (link.more ? h('button.node', { onclick: showAll }, `${link.more} more`) : node(link))));
  return h('div.graph', {},
    left.length && [side(left, 'Waits for'), edges(left, rows, true)],
    h('div.side', {}, h('div.node.self', {}, mark(page.card), h('span', {}, h('b', {}, 'This task'), h('small', {}, page.card.id)))),
    right.length && [edges(right, rows, false), side(right, 'Holds back')]);
}

const linked = (cards, kind) => cards.map((card) => ({ card, kind }));

function node({ card, kind }) {
  return h('a.node', { href: taskPath(card.id), title: card.title, 'data-focus': `${kind} ${card.id}` },
    mark(card),
    h('span', {}, h('b', { dir: 'auto' }, card.title), h('small', {}, `${kind} · ${stateName(card)}`)));
}

// edges draws in units of rows, which all have one height, so nothing needs measuring.
function edges(links, rows, inward) {
  const middle = rows / 2;
  const paths = links.map((link, i) => {
    const y = middle - links.length / 2 + i + 0.5;
    const [from, to] = inward ? [y, middle] : [middle, y];
    const family = link.kind === 'parent';
    return [
      svg('path', { d: `M0 ${from}C.5 ${from} .4 ${to} .9 ${to}H1`, class: family && 'family' }),
      svg('path', { d: `M.88 ${to - 0.08}L1 ${to}L.88 ${to + 0.08}` }),
    ];
  });
  return h('div.edges', { 'aria-hidden': 'true' }, svg('svg', { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: 'none' }, paths));
}
