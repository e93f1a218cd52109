// The changes to a task that need no form: move, send back, cancel, delete and restore.
import { call, newKey, readTask, todoPath, update } from './api.js';
import { ask, confirming, openDialog, toast, toastError, toastWarnings } from './dialog.js';
import { h, markFocus } from './dom.js';
import { count, dot, statuses } from './format.js';
import { refresh } from './live.js';
import { taskPicker } from './pickers.js';

const underWay = new Set();

// once runs one action on a card as it is drawn, so that a repeated click or key does nothing.
async function once(card, action) {
  const drawn = [card.id, card.status, card.deleted].join();
  if (underWay.has(drawn)) return;
  underWay.add(drawn);
  const keepFocus = markFocus();
  try {
    await action();
  } catch (error) {
    toastError(error);
  }
  await refresh();
  keepFocus();
  underWay.delete(drawn);
}

// stateOf is what an action is based on. The server refuses the action if the task is in another state by then.
export const stateOf = ({ status, owner, since }) => ({ status, owner, since });

// isIn is false for a hold that has lapsed, which anyone may take, and for done if the task was cancelled.
export const isIn = (card, status) => status === card.status && !card.lapsed && !card.resolution;

export function move(card, status) {
  if (status === 'done' && card.review) toast('It is done, and waits to land. Its page has the command for that.');
  if (!status || isIn(card, status) || card.deleted) return;
  const key = newKey();
  const change = (fields) => confirming((overrides) => update(card.id, { status, base: stateOf(card), ...fields, ...overrides }, key))
    .catch((error) => noteInstead(card, fields?.note, error)).then(toastWarnings);
  // A move would drop the ticks and the proof of work in review, and its agent would not be told why.
  const askFirst = status === 'cancelled' ? cancel : card.review ? sendBack : status === 'blocked' && block;
  return once(card, () => (askFirst ? askFirst(card, change) : change()));
}

// noteInstead offers to save what was typed for a move, if that was refused because the task has moved meanwhile.
async function noteInstead(card, note, error) {
  if (error.code !== 'version_conflict' || !note) throw error;
  const wanted = await ask({ title: 'Add your text as a note?', text: `Nothing was changed, because ${error.message.replace(/;[^;]*$/, '')}.`, confirm: 'Add as a note' });
  if (!wanted) throw error;
  return confirming((overrides) => update(card.id, { note, ...overrides }));
}

const block = (card, change) =>
  ask({ title: 'Block this task', text: card.title, prompt: 'Why has work stopped?', confirm: 'Block', draft: `block ${card.id}`, submit: (note) => change({ note }) });

function cancel(card, change) {
  const original = h('input', { hidden: true });
  return ask({
    title: 'Cancel this task', text: card.title, prompt: 'Why will it not be done?', confirm: 'Cancel the task', draft: `cancel ${card.id}`,
    extra: taskPicker(original, { key: 'duplicate_of', label: 'If it is a duplicate, its original' }, card.id),
    optional: () => Boolean(original.value),
    submit: (note) => change({ note, duplicate_of: original.value }),
  });
}

async function sendBack(card, change) {
  const { task } = await readTask(card.id, { notes: '0' });
  const boxes = (task.criteria ?? []).map(() => h('input', { type: 'checkbox' }));
  const failed = () => boxes.flatMap((box, i) => (box.checked ? [i + 1] : []));
  return ask({
    title: 'Send this work back', text: card.title, prompt: 'What must change?', confirm: 'Send back', draft: `send back ${card.id}`,
    extra: boxes.length && h('fieldset.criteria', {},
      h('legend', {}, 'Which criteria have failed? If you choose none, all are unticked.'),
      boxes.map((box, i) => h('label', {}, box, h('bdi', {}, task.criteria[i].text)))),
    async submit(note) {
      const { card: now, task: { criteria = [] } } = await readTask(card.id, { notes: '0' });
      const hasLanded = now.status === 'done' && !now.review && !now.resolution && !now.deleted;
      if (hasLanded && !await ask({ title: 'Reopen it, though it has landed?', text: 'This work has landed meanwhile, and its code stays there.', confirm: 'Reopen' })) return null;
      // If one that has failed is no longer there, none can be trusted to hold.
      const unmet = failed().every((n) => criteria.some(({ text }) => text === task.criteria[n - 1].text)) ? failed() : [];
      // The numbers count in base, and its state is the one that the reviewer saw.
      return change({ status: 'open', note, unmet, base: { ...task, ...stateOf(card) } });
    },
  });
}

export function askWhere(card) {
  const choice = (status, label) => h('button', { 'aria-label': label, onclick: () => { dialog.close(); move(card, status); } }, dot(status), label);
  const choices = card.review ? { open: 'Send back' } : statuses;
  const dialog = openDialog('Move to',
    h('p', { dir: 'auto' }, card.title),
    h('div.choices', {}, Object.entries(choices).map(([status, label]) => !isIn(card, status) && choice(status, label))),
    h('footer', {}, h('button', { onclick: () => dialog.close() }, 'Cancel')));
}

export const remove = (card) => once(card, async () => {
  if (toastWarnings(await confirming((overrides) => call('DELETE', todoPath(card.id), { body: { ...overrides, base: stateOf(card) } })))) {
    toast(`Moved to the trash: ${card.title}`, { action: { label: 'Undo', run: () => restore({ ...card, deleted: true }) } });
  }
});

export const restore = (card) => once(card, async () => {
  toastWarnings(await call('POST', `${todoPath(card.id)}/restore`));
  toast(`Restored: ${card.title}`);
});

// restoreDeletion brings back all that went with a card, whether or not the page shows it.
export const restoreDeletion = (card) => once(card, async () => {
  const restoring = (body) => call('POST', `/ui/deletions/${encodeURIComponent(card.deletion_id)}/restore`, { body });
  const all = count((await restoring({ dry_run: true })).count, 'item');
  if (await ask({ title: `Restore ${all}?`, text: 'They went to the trash in one deletion.', confirm: 'Restore all' })) {
    toast(`Restored ${count(toastWarnings(await restoring()).count, 'item')}`);
  }
});
