// The page of one task.
import { isIn, move, remove, restore } from './actions.js';
import { readTask, update } from './api.js';
import { commitsPanel } from './commits.js';
import { composer } from './composer.js';
import { toastError, toastWarnings } from './dialog.js';
import { fill, h, markdown } from './dom.js';
import { editTask } from './editor.js';
import { ago, branch, count, deferred, dot, due, person, priority, progress, proofTag, reviewTag, stateName, statuses, taskLink, taskPath, worker } from './format.js';
import { graph } from './graph.js';
import { historyPanel } from './history.js';
import { refresh } from './live.js';
import { logPanel } from './log.js';

export function taskPage(id, back) {
  let card, task;
  let notesShown = 50;
  let wholeGraph = false;
  const [head, body, notes, facts] = [h('header'), h('div'), h('div'), h('dl.facts')];
  const [history, commits, log] = [historyPanel(id), commitsPanel(id), logPanel(id)];
  const note = composer({ draft: `note ${id}`, label: 'Add a note', button: 'Add note', send: (text, key, overrides) => update(id, { note: text, ...overrides }, key) });
  const notesSection = h('section.notes');
  const content = [head, h('article', {}, body, commits.element, log.element, notesSection), h('div', {}, facts, history.element)];
  const element = h('div.page.task');

  const act = {
    edit: (options) => card && !card.deleted && editTask(id, options),
    remove: () => card && !card.deleted && remove(card),
    restore: () => card?.deleted && restore(card),
    move: (status) => card && move(card, status),
    // The numbers count in base, so a tick cannot land on a criterion that has moved meanwhile.
    async tick(event, n) {
      const box = event.target;
      const wanted = box.checked;
      try {
        toastWarnings(await update(id, { [wanted ? 'met' : 'unmet']: [n], base: task }));
      } catch (error) {
        box.checked = !wanted;
        toastError(error);
      }
      refresh();
    },
    olderNotes: () => { notesShown *= 4; refresh(); },
    wholeGraph: () => { wholeGraph = true; refresh(); },
  };

  async function load(status) {
    let data;
    try {
      data = await readTask(id, { notes: notesShown });
    } catch (error) {
      if (error.code !== 'not_found') throw error;
      return () => fill(element, h('p.empty', {}, `There is no task ${id} on this branch. `, h('a', { href: '/' }, 'Back to the board')), note.isEngaged() && note.element);
    }
    history.follow(JSON.stringify([data.task, data.card.deleted, data.card.deletion_id]));
    commits.follow();
    return () => {
      ({ card, task } = data);
      page.title = card.title;
      if (!head.isConnected) element.replaceChildren(...content);
      const picture = graph(data, wholeGraph, act.wholeGraph);
      const older = (card.notes ?? 0) - data.notes.length;
      const working = status.workers?.find((w) => w.task === task.id);
      log.follow(data.has_log, working);
      fill(head, heading(data, act), !working && reviewBox(data, act));
      fill(body,
        data.task.description ? markdown(data.description_html) : h('p.muted', {}, 'No description.'),
        criteria(data, act),
        dropped(data),
        revised(data),
        parts(data),
        picture && h('section', {}, h('h2', {}, 'Dependencies'), picture));
      fill(notes,
        older > 0 && h('button.more', { onclick: act.olderNotes }, `Show older (${count(older, 'note')})`),
        data.notes.map((n) => h('div.note', {}, h('div.byline', {}, n.by && person(n.by), ago(n.at), n.branch && h('span', {}, `on ${n.branch}`)), markdown(n.html))));
      fill(facts, factsOf(data, status.branch, working));
      note.element.hidden = Boolean(card.deleted) && !note.isEngaged();
      fill(notesSection, h('h2', {}, 'Notes'), notes, note.element);
      notesSection.hidden = note.element.hidden && !card.notes;
    };
  }

  const keys = {
    e: () => act.edit(), c: () => note.input.focus(), Delete: act.remove, '#': act.remove, r: act.restore, Escape: back,
    ...Object.fromEntries(Object.keys(statuses).map((status, i) => [i + 1, () => act.move(status)])),
  };
  const page = { element, title: id, load, keys };
  return page;
}

function heading({ task, card }, act) {
  const button = (label, run, tag = 'button') => h(tag, { onclick: run, 'data-focus': label }, label);
  const gone = card.deleted && card;
  return [
    h('h1', { dir: 'auto' }, task.title),
    gone && h('div.notice', {},
      h('p', {}, 'In the trash', gone.deleted_by && ['. Deleted by ', gone.deleted_by, ' ', ago(gone.deleted_at)], gone.deleted_reason && `: ${gone.deleted_reason}`),
      button('Restore', act.restore, 'button.primary')),
    !gone && h('div.actions', {},
      h('div.segments', { role: 'group', 'aria-label': 'Status' }, Object.entries(statuses).map(([status, label]) =>
        h('button', { 'aria-pressed': String(isIn({ ...card, lapsed: false }, status)), 'aria-label': label, 'data-focus': status, onclick: () => act.move(status) }, dot(status), label))),
      button('Edit', () => act.edit()),
      card.status !== 'done' && [
        button('Assign', () => act.edit({ only: 'assignee', title: 'Assign this task' })),
        button('Defer', () => act.edit({ only: 'defer_until', title: 'Defer this task' })),
        button('Cancel task', () => act.move('cancelled')),
      ],
      button('Delete', act.remove, 'button.danger')),
    !gone && (task.reason || task.resolution) && h('div.notice.reason', {},
      h('p', {}, h('b', {}, task.resolution ? 'Cancelled' : card.sent_back ? 'Sent back' : 'Blocked'),
        task.duplicate_of && [' as a duplicate of ', h('a', { href: taskPath(task.duplicate_of) }, task.duplicate_of)]),
      card.reason_html && markdown(card.reason_html),
      card.status === 'blocked' && h('a.button', { href: '/inbox' }, 'Reply and unblock')),
  ];
}

const reviewBox = ({ card, land_command: command }, act) => card.review && h('div.notice.review-box', {},
  h('div', {},
    h('p', {}, h('b', {}, 'In review'), ' on ', card.review.branch, '. ', proofTag(card), ' ', card.proof && aboutProof(card.proof)),
    h('p', {}, command ? ['To check it on top of the latest code, and land it: ', h('code', {}, command)] : 'It can be landed from the clone that has its branch.')),
  h('button.primary', { onclick: () => act.move('open'), 'data-focus': 'send back' }, 'Send back'));

const criteria = ({ task, card }, act) => task.criteria && h('section.criteria', {}, h('h2', {}, 'Criteria'), task.criteria.map(({ text, met }, i) =>
  h('label', {}, h('input', { type: 'checkbox', checked: met, disabled: Boolean(card.deleted), 'data-focus': `criterion ${i}`, onchange: (event) => act.tick(event, i + 1) }), h('bdi', {}, text))));

const dropped = ({ task }) => task.dropped_criteria && h('section.dropped', {},
  h('h2', {}, 'Dropped by an agent while unmet'),
  h('ul', {}, task.dropped_criteria.map((text) => h('li', { dir: 'auto' }, text))));

// What the task's branch has changed in what the task asks for, so that a reviewer sees both.
const revised = ({ revised: changes, card }) => changes && h('section.revised', {},
  h('h2', {}, `Changed on ${card.review?.branch ?? card.elsewhere.branch}`),
  changes.map((c) => h('dl', {},
    h('dt', {}, `The ${c.field} before`), h('dd', { dir: 'auto' }, c.old || '(none)'),
    h('dt', {}, `The ${c.field} there`), h('dd', { dir: 'auto' }, c.new || '(none)'))));

function parts({ card, children }) {
  const most = 50;
  const filter = new URLSearchParams({ parent: card.id });
  return children.length && h('section.parts', {},
    h('h2', {}, 'Parts ', progress(card), ' ', h('a', { href: `/plan?${filter}` }, 'Show the plan')),
    h('div.rows', {},
      children.slice(0, most).map((part) => h('div.row', {}, h('div.what', {}, taskLink(part)), !part.review && h('span.muted', {}, stateName(part)))),
      children.length > most && h('p.empty', {}, h('a', { href: `/?${filter}` }, `All ${count(children.length, 'part')}`))));
}

const aboutProof = (proof) => [
  proof.checks && `Passed: ${proof.checks.join(', ')}.`,
  proof.imported && 'It was imported.',
  proof.code_changed && 'The code has changed since.',
  proof.uncommitted && 'That code is not committed yet.',
  proof.untracked && `The branch lacks ${count(proof.untracked, 'untracked file')} that the checks saw.`,
].filter(Boolean).join(' ');

function factsOf({ task, card, file }, here, working) {
  const filter = (name, value, tag = 'a') => value && h(tag, { href: `/?${new URLSearchParams({ [name]: value })}` }, value);
  const rows = [
    ['Id', h('code', {}, task.id)],
    [task.status === 'in_progress' ? 'Holder' : 'Owner', task.owner && [person(task.owner), ago(task.since), card.lapsed && h('span.tag.overdue', {}, 'Hold lapsed')]],
    [task.resolution ? 'Ended by' : 'Done by', task.done_by && !card.sent_back && [person(task.done_by), ago(task.since)]],
    ['Run', working && [worker(working), ago(working.since)]],
    ['Proof', card.proof && !card.review && [proofTag(card), aboutProof(card.proof)]],
    ['Branch', [branch(card.elsewhere?.branch ?? here, card.elsewhere?.machine), reviewTag(card)]],
    ['Priority', [priority(card.priority), typeof task.priority === 'number' && String(task.priority)]],
    ['Assignee', task.assignee && person(task.assignee)],
    ['Due', due(card, true)],
    ['Deferred', deferred(card, true)],
    ['Found in', task.discovered_from && h('a', { href: taskPath(task.discovered_from) }, task.discovered_from)],
    ['Labels', task.labels?.map((label) => filter('labels', label, 'a.tag.label'))],
    ['Project', filter('project_id', task.project)],
    ['Scope', filter('scope', task.scope)],
    ['Bucket', filter('bucket', task.bucket)],
    ['Team', filter('team', task.team)],
    ['Source', task.source],
    ['Paths', task.paths?.map((path) => h('code', {}, path))],
    ['Created', (task.created_by || task.created_at) && [task.created_by && person(task.created_by), ago(task.created_at)]],
    ['File', h('code', {}, file)],
  ];
  return rows.filter(([, value]) => value).map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)));
}
