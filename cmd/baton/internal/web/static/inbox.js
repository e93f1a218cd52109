// What waits for a person: questions, holds that have stalled, and work in review.
import { move } from './actions.js';
import { read } from './api.js';
import { fill, h } from './dom.js';
import { ago, branch, person, proofTag, taskLink } from './format.js';
import { begunQuestions, questionRow } from './question.js';

export function inboxPage() {
  const [questions, stalled, review] = [h('div.rows'), h('div.rows'), h('div.rows')];
  const element = h('div.page', {},
    h('h1', {}, 'For you'),
    h('h2', {}, 'Questions'), questions,
    h('h2', {}, 'Lapsed and silent holds'), stalled,
    h('h2', {}, 'In review'), review);

  const rows = new Map(begunQuestions().map((card) => [card.id, questionRow(card)]));
  // Rows keep their places, so that none moves away from under a reply.
  function questionRows(cards) {
    for (const card of cards) if (!rows.has(card.id)) rows.set(card.id, questionRow(card));
    for (const [id, row] of rows) if (!row.show(cards.find((card) => card.id === id))) rows.delete(id);
    return [...rows.values()].map((row) => row.element);
  }
  const hold = (card) => h('div.row', { 'data-id': card.id, 'data-since': card.since },
    h('div.what', {},
      taskLink(card),
      h('div.byline', {}, person(card.owner), card.lapsed && h('span.tag.overdue', {}, 'Hold lapsed'), card.heard && h('span', {}, 'heard ', ago(card.heard)), where(card))),
    h('button', { onclick: () => move(card, 'open') }, 'Free'));

  async function load() {
    const inbox = await read('inbox');
    const finish = (card) => h('div.row', { 'data-id': card.id }, h('div.what', {},
      taskLink(card),
      h('div.byline', {}, card.done_by && person(card.done_by), ago(card.since), branch(card.review.branch), proofTag(card))));
    const draw = (list, { cards, total }, shown, none) => fill(list,
      shown,
      !shown.length && h('p.empty', {}, none),
      total > cards.length && h('p.empty', {}, `And ${(total - cards.length).toLocaleString()} more.`));
    return () => {
      draw(questions, inbox.questions, questionRows(inbox.questions.cards), 'No agent is waiting for an answer.');
      draw(stalled, inbox.stalled, inbox.stalled.cards.map(hold), 'Every holder has been heard from lately.');
      draw(review, inbox.review, inbox.review.cards.map(finish), 'The default branch has all finished work.');
    };
  }
  return { element, title: 'For you', load };
}

const where = (card) => card.elsewhere && branch(card.elsewhere.branch, card.elsewhere.machine);
