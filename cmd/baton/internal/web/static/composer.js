// A box for a note or a message. What was typed survives live updates, a failure, other pages and a reload.
import { newKey } from './api.js';
import { confirming, toastError, toastWarnings } from './dialog.js';
import { h, hasText, markFocus } from './dom.js';
import { refresh } from './live.js';

// send(text, key, overrides) makes the call; key stays the same for a retry of the same text, also after a reload.
export function composer({ draft, label, button, send, before }) {
  let key = sessionStorage.getItem(`key of ${draft}`) ?? newKey();
  const input = h('textarea', {
    rows: 3, placeholder: label, 'aria-label': label, dir: 'auto',
    oninput: () => {
      key = newKey();
      sessionStorage.setItem(draft, input.value);
      sessionStorage.setItem(`key of ${draft}`, key);
    },
  });
  input.value = sessionStorage.getItem(draft) ?? '';
  const submit = h('button.primary', { title: 'Ctrl+Enter' }, button);
  const element = h('form.composer', {
    onsubmit: async (event) => {
      event.preventDefault();
      if (input.readOnly || !hasText(input)) return;
      const keepFocus = markFocus();
      input.readOnly = true;
      try {
        if (toastWarnings(await confirming((overrides) => send(input.value, key, overrides)))) {
          input.value = '';
          sessionStorage.removeItem(draft);
        }
      } catch (error) {
        toastError(error);
      }
      input.readOnly = false;
      await refresh();
      keepFocus();
    },
  }, input, h('footer', {}, before, submit));
  // A box must not vanish while it is engaged, or what is typed next would act as shortcuts.
  const isEngaged = () => Boolean(input.value) || document.activeElement === input;
  return { element, input, submit, isEngaged };
}
