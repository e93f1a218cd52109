// What a run's workers are doing, who else is active, what each holds, and which paths are claimed.
import { readTask } from './api.js';
import { fill, h } from './dom.js';
import { ago, branch, person, taskLink, taskPath, worker } from './format.js';

export function agentsPage() {
  const element = h('div.page');
  async function load(status) {
    const cards = new Map(status.held.map((card) => [card.id, card]));
    // A task that is being checked is no longer held.
    for (const { task } of status.workers ?? []) if (!cards.has(task)) cards.set(task, (await readTask(task, { notes: '0' })).card);
    return () => draw(status, cards);
  }

  function draw({ agents: all = [], claims = [], workers = [], lead }, cards) {
    const agents = all.filter((agent) => !workers.some((w) => w.agent === agent.name));
    const working = (w) => h('div.row', { 'data-id': w.task },
      h('div.what', {}, taskLink(cards.get(w.task)), h('div.byline', {}, worker(w), ago(w.since), 'for', branch(w.into))),
      h('a.button', { href: `${taskPath(w.task)}#log` }, 'Log'));
    const row = (agent) => h('div.row', {},
      h('div.who', {},
        h('div.byline', {}, person(agent.name), agent.name === lead && h('span.tag.lead', {}, 'lead')),
        h('div.byline', {}, branch(agent.branch, agent.machine), agent.last_heard && h('span', {}, 'heard ', ago(agent.last_heard)))),
      h('div.what', {}, agent.holding?.map((id) => taskLink(cards.get(id) ?? { id, title: id, status: 'in_progress' })) ?? h('span.muted', {}, 'Holds no task')),
      (!agent.person || agent.machine) && h('a.button', { href: `/messages?${new URLSearchParams({ to: agent.name })}`, 'data-focus': agent.name }, 'Message'));
    const claim = (c) => h('div.row', {},
      h('div.who', {}, person(c.owner)),
      h('div.what', {}, h('code', {}, c.path), h('span.muted', { dir: 'auto' }, c.reason)),
      h('span.muted', {}, 'ends ', ago(c.expires_at)));
    fill(element,
      h('h1', {}, 'Agents'),
      h('p.muted', {}, lead ? `${lead} is the lead, and is told when a task is blocked.` : 'There is no lead, so you are told when a task is blocked.'),
      h('div.rows', {}, workers.map(working), agents.map(row), !all.length && h('p.empty', {}, 'No agent has been heard from lately.')),
      h('h2', {}, 'Claimed paths'),
      h('div.rows', {}, claims.map(claim), !claims.length && h('p.empty', {}, 'No path is claimed.')));
  }
  return { element, title: 'Agents', load };
}
