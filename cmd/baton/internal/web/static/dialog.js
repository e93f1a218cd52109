// Dialogs and toasts.
import { h, hasText } from './dom.js';

export function openDialog(title, ...content) {
  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() }, h('h2', {}, title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// ask resolves to whether the user confirmed. With a prompt, submit(text) must also return a result;
// until it has, the dialog stays open and the text is kept under the name draft. extra has further controls,
// and the text may be left out only while optional() holds.
export function ask({ title, text, prompt, confirm, draft, submit, extra, optional }) {
  const input = prompt && h('textarea', { rows: 3, autofocus: true, oninput: () => sessionStorage.setItem(draft, input.value) });
  if (input) input.value = sessionStorage.getItem(draft) ?? '';
  const refusal = h('div', { role: 'alert' });
  return new Promise((resolve) => {
    async function onsubmit(event) {
      event.preventDefault();
      if (input && (input.readOnly || !optional?.() && !hasText(input))) return;
      if (input) input.readOnly = true;
      try {
        if (input && !await submit(input.value)) return;
        sessionStorage.removeItem(draft);
        resolve(true);
        dialog.close();
      } catch (error) {
        refusal.replaceChildren(h('div.notice.error', {}, h('p', {}, error.message)));
      } finally {
        if (input) input.readOnly = false;
      }
    }
    const dialog = openDialog(title, h('form', { onsubmit },
      refusal,
      text && h('p', {}, text),
      input && h('label.field', {}, prompt, input),
      extra,
      h('footer', {},
        h('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel'),
        h('button.primary', {}, confirm))));
    dialog.addEventListener('close', () => resolve(false));
  });
}

// forceQuestion names every guard that force would get past, since one answer lifts them all.
function forceQuestion({ code, item, missing }) {
  const holder = code === 'held' && item.owner;
  const taking = holder && `${holder} holds this task, and will be told that you took it.`;
  const lacking = missing && `It lacks its proof: ${missing.join('; and ')}. The finish will be shown as forced.`;
  if (holder && missing) return { title: `Take it from ${holder}, and finish it without proof?`, text: `${taking} ${lacking}`, confirm: 'Take it and finish anyway' };
  if (holder) return { title: `Take it from ${holder}?`, text: taking, confirm: 'Take it' };
  return missing && { title: 'Finish it without proof?', text: lacking, confirm: 'Finish anyway' };
}

// confirming returns the result of change(overrides). Each time that is refused for what one more override
// gets past, it asks, and tries again with that one too. It returns null if the answer is no.
export async function confirming(change, overrides = {}) {
  try {
    return await change(overrides);
  } catch (error) {
    const question = forceQuestion(error)
      || (error.credential && { title: 'Is this a secret?', text: 'The text looks like a key or a token. What is saved here stays in git’s history, where everyone with the repository can read it.', confirm: 'It is no secret' });
    const override = error.credential ? 'allow_secret' : 'force';
    if (!question || overrides[override]) throw error;
    return await ask(question) ? confirming(change, { ...overrides, [override]: true }) : null;
  }
}

// toast shows text for a while, with a button if action, {label, run}, is given.
export function toast(text, { action, error } = {}) {
  const element = h(error ? 'div.toast.error' : 'div.toast', {},
    h('span', {}, text),
    action && h('button', { onclick: () => { element.remove(); action.run(); } }, action.label),
    h('button', { 'aria-label': 'Dismiss', onclick: () => element.remove() }, '×'));
  document.querySelector('#toasts').append(element);
  setTimeout(() => element.remove(), error || action ? 12000 : 6000);
}

export const toastError = (error) => toast(error.message, { error: true });

// toastWarnings returns result, which may be null.
export function toastWarnings(result) {
  result?.warnings?.forEach((warning) => toast(warning));
  return result;
}
