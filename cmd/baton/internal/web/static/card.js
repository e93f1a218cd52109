// One task in a column.
import { h, markdown } from './dom.js';
import { branch, count, deferred, due, person, priority, progress, proofTag, reviewTag, tag, taskPath, worker } from './format.js';

// askWhere(id) is for those who cannot drag.
export function cardElement(card, { branch: here, workers }, askWhere) {
  const who = card.owner ?? card.done_by;
  const finished = card.status === 'done';
  const where = card.elsewhere ? branch(card.elsewhere.branch, card.elsewhere.machine) : (card.status === 'in_progress' || card.review) && branch(here);
  const waits = card.obstacles && `Waits for ${card.obstacles.map((o) => o.title ?? `${o.id}, which is missing`).join('; ')}${card.more_obstacles ? `; and ${card.more_obstacles} more` : ''}`;
  const reason = card.reason_html && markdown(card.reason_html).textContent;
  const tags = [
    card.resolution && h('span.tag.overdue', {}, card.resolution === 'duplicate' ? 'Duplicate' : 'Cancelled'),
    worker(workers?.find((w) => w.task === card.id)),
    (card.sent_back || card.review?.upstream_gone) && reviewTag(card),
    proofTag(card),
    !finished && card.priority !== 'medium' && priority(card.priority),
    !finished && due(card),
    progress(card),
    deferred(card),
    !finished && card.assignee && card.assignee !== who && tag('assignee', `For ${card.assignee}`),
    card.lapsed && h('span.tag.overdue', { title: 'Its holder has been silent for the lease, so anyone may take it' }, 'Hold lapsed'),
    card.project && tag('project', card.project),
    ...(card.labels ?? []).map((label) => tag('label', label)),
  ].filter(Boolean);
  const link = h('a.card', { href: taskPath(card.id), 'data-id': card.id, 'data-focus': `card ${card.id}`, draggable: 'true' },
    h('span.meta', {}, h('code', {}, card.id), card.notes && count(card.notes, 'note')),
    h('span.title', { dir: 'auto', title: card.title }, card.title),
    reason && h('span.reason', { dir: 'auto', title: reason }, reason),
    waits && h('span.waits', { dir: 'auto', title: waits }, waits),
    tags.length && h('span.tags', {}, tags),
    (who || where) && h('span.foot', {}, who && person(who), where));
  return h('div.slot', { 'data-id': card.id }, link, h('button.move', { 'aria-label': `Move ${card.title}`, onclick: () => askWhere(card.id) }, 'Move'));
}
