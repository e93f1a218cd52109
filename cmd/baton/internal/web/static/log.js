// The end of the log of a task's latest attempt. While it is open and a run works on the task, it follows that log.
import { read } from './api.js';
import { h } from './dom.js';

const followEvery = 1500; // milliseconds

export function logPanel(id) {
  const text = h('pre', { tabindex: 0 });
  const element = h('details.log', { hidden: true, open: location.hash === '#log' }, h('summary', {}, 'The end of the latest attempt’s log'), text);
  let [isLive, next] = [false, null];

  async function load() {
    clearTimeout(next);
    if (!element.open || !element.isConnected) return;
    const log = await read(`task/${encodeURIComponent(id)}/log`).catch(() => null); // the page itself says if the server is gone
    const isAtEnd = text.scrollTop + text.clientHeight >= text.scrollHeight - 4;
    const shown = log && `${log.cut ? '…\n' : ''}${log.text}`;
    if (log && shown !== text.textContent) text.textContent = shown;
    if (isAtEnd) text.scrollTop = text.scrollHeight;
    clearTimeout(next);
    if (isLive) next = setTimeout(load, followEvery);
  }

  element.addEventListener('toggle', load);
  function follow(hasLog, worker) {
    [element.hidden, isLive] = [!hasLog, Boolean(worker)];
    load();
  }
  return { element, follow };
}
