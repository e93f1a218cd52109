// The form that creates or edits a task.
import { call, newKey, readTask, update } from './api.js';
import { conflictPanel } from './conflict.js';
import { ask, confirming, openDialog, toast, toastError, toastWarnings } from './dialog.js';
import { h } from './dom.js';
import { fields, inputFor, requestFor, setText, textOf } from './fields.js';
import { currentFilters } from './filters.js';
import { taskPath } from './format.js';
import { refresh } from './live.js';
import { datePicker, taskPicker } from './pickers.js';
import { go } from './router.js';

export function createTask(projects) {
  const project = projects && h('select', {}, h('option', { value: '' }, 'None'), projects.map((name) => h('option', { selected: name === currentFilters().project_id }, name)));
  openForm({ title: 'New task', button: 'Create', task: {}, extra: project && h('label.field', {}, 'Project', project) }, async (form) => {
    const body = { ...form.request(), project_id: project?.value };
    const result = await confirming((overrides) => call('POST', '/api/v1/todos', { body: { ...body, ...overrides }, headers: { 'Idempotency-Key': form.key } }));
    if (!result) return null;
    const similar = result.similar?.length ? `. It looks like “${result.similar[0].content}”` : '';
    toast(`Created ${result.item.id}${similar}`, { action: { label: 'Open', run: () => go(taskPath(result.item.id)) } });
    return result;
  });
}

// only is the key of the one field to show, and title then says what for.
export async function editTask(id, { only, title = 'Edit task' } = {}) {
  let task;
  try {
    ({ task } = await readTask(id, { notes: '0' }));
  } catch (error) {
    toastError(error);
    return;
  }
  if (document.querySelector('dialog[open]')) return;
  openForm({ title, button: 'Save', task, only }, async (form) => {
    const body = form.request();
    if (!Object.keys(body).length) return {};
    try {
      return await confirming((overrides) => update(id, { ...body, ...overrides, base: form.base }));
    } catch (error) {
      if (!error.collisions) throw error;
      return await form.meet(error.collisions, (await readTask(id, { notes: '0' })).task);
    }
  });
}

function control(field, input, id) {
  if (field.tasks) return h('div', {}, taskPicker(input, field, id));
  const labelled = h('label.field', {}, field.label, input);
  return field.date ? h('div.dated', {}, labelled, datePicker(input, field.label)) : h(field.wide ? 'div.wide' : 'div', {}, labelled);
}

// openForm closes once save(form) returns a result. Until then nothing typed is dropped without asking.
function openForm({ title, button, task, extra, only }, save) {
  const inputs = Object.fromEntries(fields.map((field) => [field.key, inputFor(field)]));
  for (const field of fields) setText(inputs[field.key], textOf(field, task));
  const [conflict, refusal] = [h('div', { role: 'alert' }), h('div', { role: 'alert' })];
  const submit = h('button.primary', { title: 'Ctrl+Enter' }, button);
  const form = {
    base: task,
    key: newKey(),
    request: () => requestFor(inputs, form.base),
    // Until the user has chosen, saving again would overwrite what they have not read.
    async meet(collisions, newer) {
      conflict.replaceChildren(await conflictPanel(inputs, collisions, form.base, newer, (isSettled) => { submit.disabled = !isSettled; }));
      form.base = { ...form.base, ...Object.fromEntries(collisions.map((key) => [key, newer[key]])) };
      conflict.scrollIntoView({ block: 'nearest' });
    },
  };
  const edited = () => Object.keys(form.request()).length > 0;

  let saving = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (saving || submit.disabled) return;
    saving = true;
    refusal.replaceChildren();
    try {
      const result = await save(form);
      if (result) {
        toastWarnings(result);
        dialog.close();
      }
    } catch (error) {
      refusal.replaceChildren(h('div.notice.error', {}, h('p', {}, error.message)));
      inputs[error.field === 'content' ? 'title' : error.field]?.focus();
      refusal.scrollIntoView({ block: 'nearest' });
    }
    saving = false;
    refresh();
  }

  async function leave(event) {
    event.preventDefault();
    if (!edited() || await ask({ title: 'Discard what you typed?', confirm: 'Discard' })) dialog.close();
  }

  inputs.title.required = inputs[only ?? 'title'].autofocus = true;
  inputs.title.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    inputs.title.form.requestSubmit();
  });
  // Escape is taken as a key: browsers do not let a page refuse a dialog's second cancel event.
  const onkeydown = (event) => event.key === 'Escape' && !event.isComposing && leave(event);
  const dialog = openDialog(title, h(only ? 'form' : 'form.editor', { onsubmit, oninput: () => { form.key = newKey(); } },
    refusal,
    conflict,
    fields.filter((field) => field.key === (only ?? field.key)).map((field) => control(field, inputs[field.key], task.id)),
    extra,
    h('footer', {}, h('button', { type: 'button', onclick: leave }, 'Cancel'), submit)));
  const warn = (event) => edited() && event.preventDefault();
  addEventListener('beforeunload', warn);
  dialog.addEventListener('keydown', onkeydown);
  dialog.addEventListener('cancel', leave);
  dialog.addEventListener('close', () => removeEventListener('beforeunload', warn));
}
