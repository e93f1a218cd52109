// The changes to a task that need no form: move, cancel, delete and restore.
import { call, newKey, todoPath, update } from './api.js';
import { ask, confirming, openDialog, toast, toastError, toastWarnings } from './dialog.js';
import { h } from './dom.js';
import { count, dot, statuses } from './format.js';
import { refresh } from './live.js';

const underWay = new Set();

// once runs one action on a card as it is drawn, so that a repeated click or key does nothing.
async function once(card, action) {
  const drawn = [card.id, card.status, card.deleted].join();
  if (underWay.has(drawn)) return;
  underWay.add(drawn);
  try {
    await action();
  } catch (error) {
    toastError(error);
  }
  await refresh();
  underWay.delete(drawn);
}

// stateOf is what an action is based on. The server refuses the action if the task is in another state by then.
export const stateOf = ({ status, owner, since }) => ({ status, owner, since });

// isIn is false for a hold that has lapsed, which anyone may take, and for done if the task was cancelled.
export const isIn = (card, status) => status === card.status && !card.lapsed && !card.resolution;

export function move(card, status) {
  if (!status || isIn(card, status) || card.deleted) return;
  const key = newKey();
  const change = (note) => confirming((overrides) => update(card.id, { status, note, ...overrides, base: stateOf(card) }, key)).then(toastWarnings);
  const block = () => ask({ title: 'Block this task', text: card.title, prompt: 'Why has work stopped?', confirm: 'Block', draft: `block ${card.id}`, submit: change });
  const cancel = () => ask({ title: 'Cancel this task', text: card.title, prompt: 'Why will it not be done?', confirm: 'Cancel the task', draft: `cancel ${card.id}`, submit: change });
  return once(card, { blocked: block, cancelled: cancel }[status] ?? change);
}

export function askWhere(card) {
  const choose = (status) => () => {
    dialog.close();
    move(card, status);
  };
  const dialog = openDialog('Move to',
    h('p', { dir: 'auto' }, card.title),
    h('div.choices', {}, Object.entries(statuses).map(([status, label]) => !isIn(card, status) && h('button', { 'aria-label': label, onclick: choose(status) }, dot(status), label))),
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
