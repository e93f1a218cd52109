// The picture of a plan: each task stands to the right of what it waits for.
import { read } from './api.js';
import { fill, h, svg } from './dom.js';
import { currentFilters, filterBar } from './filters.js';
import { count, mark, stateName, taskLink, taskPath } from './format.js';

// The sizes of .plan in task.css, so that nothing needs measuring.
const [nodeWidth, columnWidth, rowHeight] = [220, 276, 56];

export function planPage() {
  const filters = filterBar({ ready: false });
  const [heading, summary] = [h('h1'), h('p.muted')];
  const picture = h('div.plan');
  const element = h('div.page.wide', {}, heading, filters.element, summary, picture);

  async function load(status) {
    const plan = await read('plan', currentFilters());
    return () => {
      filters.draw(status);
      filters.element.hidden = Boolean(plan.parent);
      fill(heading, 'Plan', plan.parent && [' of ', taskLink(plan.parent)]);
      fill(summary, describe(plan));
      fill(picture, drawing(plan));
    };
  }
  return { element, title: 'Plan', load, keys: { '/': () => filters.search.focus() } };
}

function describe({ nodes, chain, total, shown }) {
  if (!total) return 'No unfinished task matches.';
  return [
    total > shown ? `The first ${shown} of ${count(total, 'task')}; filter to see others.` : `${count(total, 'task')}.`,
    chain.length > 1 && `The longest open chain has ${chain.length}, and is marked.`,
    nodes.length > shown && `It runs through ${count(nodes.length - shown, 'other task')}, shown with a broken line.`,
  ].filter(Boolean).join(' ');
}

function drawing({ nodes, chain }) {
  const marked = chain.length > 1 ? chain : [];
  const columns = Object.values(Object.groupBy(nodes, (node) => node.column));
  const rowOf = new Map();
  // The chain runs along the top, and the others stay near what they wait for, which keeps lines from crossing.
  const place = ({ card, after = [] }) => (marked.includes(card.id) ? -1 : after.reduce((sum, id) => sum + rowOf.get(id).y / after.length, 0));
  for (const [x, column] of columns.entries()) {
    column.sort((a, b) => place(a) - place(b)).forEach((node, y) => rowOf.set(node.card.id, { x, y }));
  }
  const edges = nodes.flatMap(({ card, after = [] }) => after.map((id) => {
    const [from, to] = [rowOf.get(id), rowOf.get(card.id)];
    const [x1, y1, x2, y2] = [from.x * columnWidth + nodeWidth, (from.y + 0.5) * rowHeight, to.x * columnWidth, (to.y + 0.5) * rowHeight];
    const bend = x2 - (columnWidth - nodeWidth);
    // A line that passes other columns runs between two rows, and not behind a task.
    const lane = y1 + rowHeight / 2;
    const start = bend > x1 ? `M${x1} ${y1}C${x1 + 28} ${y1} ${x1 + 28} ${lane} ${x1 + 56} ${lane}H${bend}C${bend + 28} ${lane}` : `M${x1} ${y1}C${x1 + 28} ${y1}`;
    const onChain = marked.includes(id) && marked[marked.indexOf(id) + 1] === card.id;
    return svg('path', { d: `${start} ${bend + 22} ${y2} ${x2 - 6} ${y2}H${x2}m-6 -4l6 4l-6 4`, class: onChain && 'chain' });
  }));
  const titles = new Map(nodes.map(({ card }) => [card.id, card.title]));
  const node = ({ card, after = [], outside }) => h(marked.includes(card.id) ? 'a.node.chain' : 'a.node', { href: taskPath(card.id), title: card.title, 'data-id': card.id, 'data-outside': outside },
    mark(card),
    h('span', {},
      h('b', { dir: 'auto' }, card.title),
      h('small', {}, [stateName(card), card.owner, marked.includes(card.id) && `step ${marked.indexOf(card.id) + 1}`].filter(Boolean).join(' · ')),
      after.length && h('span.unseen', {}, `After ${after.map((id) => titles.get(id)).join(', ')}`)));
  const rows = Math.max(0, ...columns.map((column) => column.length));
  return [
    svg('svg', { width: Math.max(0, (columns.length - 1) * columnWidth), height: (rows + 0.5) * rowHeight, 'aria-hidden': 'true' }, edges),
    columns.map((column) => h('div', {}, column.map(node))),
  ];
}
