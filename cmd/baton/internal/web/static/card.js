// One task in a column.
import { h } from './dom.js';
import { branch, count, deferred, due, person, priority, progress, proofTag, reviewTag, tag, taskPath } from './format.js';

// here is the branch of the server's checkout. askWhere(id) is for those who cannot drag.
export function cardElement(card, here, askWhere) {
  const who = card.owner ?? card.done_by;
  const finished = card.status === 'done';
  const where = card.elsewhere ? branch(card.elsewhere.branch, card.elsewhere.machine) : (card.status === 'in_progress' || card.review) && branch(here);
  const waits = (card.waits_for?.length ?? 0) - (card.progress ? card.progress.total - card.progress.done + (card.progress.in_review ?? 0) : 0);
  const tags = [
    card.resolution && h('span.tag.overdue', {}, card.resolution === 'duplicate' ? 'Duplicate' : 'Cancelled'),
    reviewTag(card),
    proofTag(card),
    !finished && card.priority !== 'medium' && priority(card.priority),
    !finished && due(card),
    progress(card),
    waits > 0 && h('span.tag.waits', {}, `Waits for ${waits}`),
    deferred(card),
    !finished && card.assignee && card.assignee !== who && tag('assignee', `For ${card.assignee}`),
    card.lapsed && h('span.tag.overdue', { title: 'Its holder has been silent for the lease, so anyone may take it' }, 'Hold lapsed'),
    card.project && tag('project', card.project),
    ...(card.labels ?? []).map((label) => tag('label', label)),
  ].filter(Boolean);
  const link = h('a.card', { href: taskPath(card.id), 'data-id': card.id, 'data-focus': `card ${card.id}`, draggable: 'true' },
    h('span.meta', {}, h('code', {}, card.id), card.notes && count(card.notes, 'note')),
    h('span.title', { dir: 'auto', title: card.title }, card.title),
    card.reason && h('span.reason', { dir: 'auto', title: card.reason }, card.reason),
    tags.length && h('span.tags', {}, tags),
    (who || where) && h('span.foot', {}, who && person(who), where));
  return h('div.slot', { 'data-id': card.id }, link, h('button.move', { 'aria-label': `Move ${card.title}`, onclick: () => askWhere(card.id) }, 'Move'));
}
