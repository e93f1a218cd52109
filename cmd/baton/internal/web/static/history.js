// The commits that changed a task.
import { call, todoPath } from './api.js';
import { fill, h, keepPlace } from './dom.js';
import { ago, localTime, person, proofTag } from './format.js';

// These follow from the action, which is shown anyway.
const implied = new Set(['status', 'owner', 'done_by', 'reason']);

export function historyPanel(id) {
  const body = h('div');
  let shown; // the state of the task that the list is for
  let events = [];

  async function load(state, cursor) {
    let page;
    try {
      page = await call('GET', `${todoPath(id)}/history`, { query: { cursor } });
    } catch (error) {
      shown = null;
      fill(body, h('p.muted', {}, error.message));
      return;
    }
    if (state !== shown) return;
    events = cursor ? [...events, ...page.events] : page.events;
    const older = (event) => {
      event.target.disabled = true;
      load(state, page.next_cursor);
    };
    keepPlace(() => body.replaceChildren(h('div', {},
      h('ol', {}, events.map(entry)),
      page.warnings?.map((warning) => h('p.muted', {}, warning)),
      page.next_cursor && h('button.more', { onclick: older }, 'Show older'))));
  }

  // follow reads history again only when the task has changed, and without holding up the page.
  const follow = (state) => state !== shown && load(shown = state);
  return { element: h('section.history', {}, h('h2', {}, 'History'), body), follow };
}

function entry(event) {
  const changes = event.action === 'filed' ? [] : (event.changes ?? []).filter((c) => event.action === 'edited' || !implied.has(c.field));
  const short = (text) => (text.length > 60 ? `${text.slice(0, 60)}…` : text.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/, localTime));
  const change = (c) => (c.field === 'description'
    ? h('p', {}, 'description changed')
    : h('p', {}, `${c.field}: `, c.old && [h('del', {}, short(c.old)), ' '], h('ins', {}, short(c.new))));
  return h('li', {},
    h('div.byline', {}, event.by && person(event.by), event.action.replace('_', ' '), event.via && `by ${event.via}`, proofTag(event), ago(event.at), h('code', { title: event.commit }, event.commit?.slice(0, 7))),
    changes.map(change),
    event.reason && h('p', {}, event.reason));
}
