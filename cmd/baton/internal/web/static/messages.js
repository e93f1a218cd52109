// Messages to and from the person in charge, and a box to answer them.
import { call } from './api.js';
import { composer } from './composer.js';
import { fill, h, markdown } from './dom.js';
import { ago, person } from './format.js';
import { refresh } from './live.js';

export function messagesPage() {
  const url = new URLSearchParams(location.search);
  const everyone = url.has('all');
  const fresh = new Set(); // unread when this page first showed them
  let limit = 100;
  let replyTo;

  const names = h('datalist', { id: 'agent-names' });
  const to = h('input', { list: 'agent-names', required: true, value: url.get('to'), placeholder: 'Agent, or * for all', autocomplete: 'off', oninput: () => answer(null) });
  const quote = h('span.quote.muted');
  const box = composer({
    draft: 'message', label: 'Write a message', button: 'Send', before: [h('label', {}, 'To', to), names, quote],
    send: async (text, key, overrides) => {
      const sent = await call('POST', '/ui/messages', { body: { to: to.value, text, reply_to: replyTo, client_mutation_id: key, ...overrides } });
      answer(null);
      return sent;
    },
  });
  function answer(message) {
    replyTo = message?.id;
    fill(quote, message && `In reply to: ${message.text}`);
    if (!message) return;
    to.value = message.from;
    box.input.focus();
  }

  const list = h('div.rows');
  const tab = (label, href, current) => h('a.button', { href, 'aria-current': current && 'true' }, label);
  const element = h('div.page', {},
    h('div.page-head', {}, h('h1', {}, 'Messages'), h('div.segments', {}, tab('Mine', '/messages', !everyone), tab('Everyone’s', '/messages?all', everyone))),
    box.element,
    list);

  async function load(status) {
    if (document.hidden) return () => {}; // fetching them marks them as read
    const { messages = [], total } = await call('POST', '/ui/messages/read', { body: { with: everyone ? '' : 'human', limit } });
    const byId = new Map(messages.map((m) => [m.id, m]));
    for (const m of messages) if (m.unread) fresh.add(m.id);
    const row = (m) => h('div.row.message', { 'data-id': m.id, 'data-fresh': fresh.has(m.id) },
      h('div.what', {},
        h('div.byline', {}, person(m.from), `to ${m.to === '*' ? 'all agents' : m.to}`, ago(m.at), fresh.has(m.id) && h('span.tag.lead', {}, 'new')),
        byId.has(m.reply_to) && h('span.quote.muted', { dir: 'auto' }, `In reply to: ${byId.get(m.reply_to).text}`),
        markdown(m.html)),
      (!m.person || m.machine) && h('button', { onclick: () => answer(m), 'data-focus': m.id }, 'Reply'));
    return () => {
      fill(names, ['*', ...(status.agents ?? []).map((agent) => agent.name)].map((value) => h('option', { value })));
      fill(list,
        messages.map(row),
        !total && h('p.empty', {}, 'No messages. Agents write here when they need you.'),
        total > messages.length && h('button.more', { onclick: () => { limit *= 4; refresh(); } }, 'Show older'));
    };
  }
  return { element, title: 'Messages', load, keys: { c: () => box.input.focus() } };
}
