// How statuses, names, times and tasks look wherever they appear.
import { h } from './dom.js';

export const statuses = { open: 'Open', in_progress: 'In progress', blocked: 'Blocked', done: 'Done' };

// The board's columns. Work in review is done, and has not landed.
export const stages = { open: 'Open', in_progress: 'In progress', blocked: 'Blocked', review: 'In review', done: 'Done' };

export const taskPath = (id) => `/task/${encodeURIComponent(id)}`;

export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? '' : 's'}`;

export const dot = (status) => h('span.dot', { 'data-status': status, role: 'img', 'aria-label': stages[status] ?? status });

// mark is the dot of a task, which tells more than its status does.
export const mark = (card) => dot(card.deleted ? 'deleted' : card.review ? 'review' : card.resolution ?? card.status);

export function stateName(card) {
  if (card.deleted) return 'deleted';
  if (card.review) return 'in review';
  return card.sent_back ? 'sent back' : card.resolution ?? card.status.replace('_', ' ');
}

export function reviewTag({ review, sent_back: sentBack }) {
  if (review?.upstream_gone) return h('span.tag.overdue', { title: 'The host has deleted its branch, and it has not landed' }, 'In review, upstream gone');
  return (review || sentBack) && h('span.tag.review', {}, review ? 'In review' : 'Sent back');
}

const verdicts = { checked: 'Checked', 'not checked': 'Not checked', forced: 'Forced', 'criteria changed': 'Criteria changed' };

export const proofTag = ({ proof }) => proof && h(proof.verdict === 'checked' || proof.imported ? 'span.tag' : 'span.tag.overdue', {}, verdicts[proof.verdict]);

export const tag = (kind, text) => h(`span.tag.${kind}`, { title: text }, text);

export const progress = ({ progress: parts }) => parts && h('span.tag.progress', { title: 'Parts that are done' },
  `${parts.done - (parts.in_review ?? 0)} of ${parts.total}`, parts.in_review && `, ${parts.in_review} in review`);

export const taskLink = (card) =>
  h('a.task-link', { href: taskPath(card.id), title: card.title }, mark(card), h('span.name', { dir: 'auto' }, card.title), card.review && reviewTag(card));

// worker says what a run is doing with a task.
export const worker = (w) => w && h('span.tag.lead', {}, `Attempt ${w.attempt} of ${w.attempts}${w.step === 'started' ? '' : `, ${w.step}`}`);

export function person(name) {
  const hue = [...name].reduce((sum, c) => (sum * 31 + c.codePointAt(0)) % 9973, 7) % 8;
  return h('span.person', {}, h('span.avatar', { 'data-hue': hue, 'aria-hidden': 'true' }, [...name][0].toUpperCase()), h('bdi', { title: name }, name));
}

export function branch(name, machine) {
  const text = machine ? `${machine}:${name}` : name;
  return name && h('span.branch', { title: `Branch ${text}` }, text);
}

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto', style: 'short' });
const units = [['day', 86400], ['hour', 3600], ['minute', 60]];

export function ago(at) {
  if (!at) return null;
  const date = new Date(at);
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  let text = seconds > 5 ? 'in a moment' : 'just now';
  if (unit) text = Math.abs(seconds) > 14 * 86400 ? day(date) : relative.format(Math.trunc(seconds / size), unit);
  return h('time', { datetime: at, title: date.toLocaleString() }, text);
}

function day(date) {
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(undefined, { day: 'numeric', month: 'short', year });
}

// localTime is a date or a time of a task as the reader would type it, in their own zone.
export function localTime(text = '') {
  if (!/T.*(Z|[+-]\d\d:\d\d)$/.test(text)) return text;
  const date = new Date(text);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

function dated(kind, word, at, withTime) {
  const plain = !at.includes('T');
  // A plain date would be read as UTC, and show the day before in the west.
  const date = new Date(plain ? `${at}T00:00` : at);
  const time = withTime && !plain ? `, ${date.toLocaleTimeString(undefined, { timeStyle: 'short' })}` : '';
  return h(kind, { title: localTime(at) }, `${word} ${day(date)}${time}`);
}

export const due = (card, withTime) => card.due_at && dated(card.overdue ? 'span.tag.overdue' : 'span.tag', card.overdue ? 'Overdue' : 'Due', card.due_at, withTime);

export const deferred = (card, withTime) => card.deferred && dated('span.tag', 'Not before', card.defer_until, withTime);

export const priority = (name) => h('span.tag.priority', { 'data-priority': name }, name);
