// What waits for a person: questions, holds that have stalled, and work in review.
import { move, stateOf } from './actions.js';
import { read, update } from './api.js';
import { composer } from './composer.js';
import { fill, h } from './dom.js';
import { ago, branch, person, reviewTag, taskLink } from './format.js';

export function inboxPage() {
  const [questions, stalled, review] = [h('div.rows'), h('div.rows'), h('div.rows')];
  const element = h('div.page', {},
    h('h1', {}, 'For you'),
    h('h2', {}, 'Questions'), questions,
    h('h2', {}, 'Lapsed and silent holds'), stalled,
    h('h2', {}, 'In review'), review);

  // A row stays while it looks the same, and with it the reply that is being typed.
  const rows = new Map();
  const question = (card) => {
    const key = JSON.stringify([card.id, card.title, card.reason, stateOf(card)]);
    const send = (note, idempotent, overrides) => update(card.id, { status: 'open', note, ...overrides, base: stateOf(card) }, idempotent);
    if (!rows.has(key)) {
      rows.set(key, h('div.row.message', { 'data-id': card.id }, h('div.what', {},
        taskLink(card),
        h('div.byline', {}, person(card.owner), ago(card.since), where(card)),
        h('p', { dir: 'auto' }, card.reason ?? 'No reason was given.'),
        composer({ draft: `reply ${card.id}`, label: 'Your reply', button: 'Reply and unblock', send }).element)));
    }
    return rows.get(key);
  };
  const hold = (card) => h('div.row', { 'data-id': card.id, 'data-since': card.since },
    h('div.what', {},
      taskLink(card),
      h('div.byline', {}, person(card.owner), card.lapsed && h('span.tag.overdue', {}, 'Hold lapsed'), card.heard && h('span', {}, 'heard ', ago(card.heard)), where(card))),
    h('button', { onclick: () => move(card, 'open') }, 'Free'));

  async function load() {
    const inbox = await read('inbox');
    const finish = (card) => h('div.row', { 'data-id': card.id }, h('div.what', {},
      taskLink(card),
      h('div.byline', {}, card.done_by && person(card.done_by), ago(card.since), branch(card.review.branch), card.review.upstream_gone && reviewTag(card))));
    const draw = (list, { cards, total }, row, none) => fill(list,
      cards.map(row),
      !total && h('p.empty', {}, none),
      total > cards.length && h('p.empty', {}, `And ${(total - cards.length).toLocaleString()} more.`));
    return () => {
      draw(questions, inbox.questions, question, 'No agent is waiting for an answer.');
      draw(stalled, inbox.stalled, hold, 'Every holder has been heard from lately.');
      draw(review, inbox.review, finish, 'The default branch has all finished work.');
    };
  }
  return { element, title: 'For you', load };
}

const where = (card) => card.elsewhere && branch(card.elsewhere.branch, card.elsewhere.machine);
