// What the form shows when an edit collides with someone else's.
import { call } from './api.js';
import { h } from './dom.js';
import { fields, setText, textOf } from './fields.js';
import { ago } from './format.js';

// conflictPanel merges what can be merged of the fields in collisions, and shows both sides of the rest. It calls
// settled once each clash has had a side chosen, or its field has been changed by hand.
export async function conflictPanel(inputs, collisions, base, newer, settled) {
  const open = new Set();
  const settle = (...pieces) => {
    for (const piece of pieces) open.delete(piece);
    if (!open.size) settled();
  };
  const rows = await Promise.all(fields.filter((field) => collisions.includes(field.key)).map(async (field) => {
    const input = inputs[field.key];
    const [mine, theirs] = [input.value, textOf(field, newer)];
    const pieces = field.byLine
      ? await call('POST', '/ui/merge', { body: { base: textOf(field, base), mine, theirs } })
      : [{ lines: [mine], other: [theirs], clash: true }];
    for (const piece of pieces) if (piece.clash) open.add(piece);
    return rowsOf(field, input, pieces, settle);
  }));
  settle();
  return h('div.notice.conflict', {},
    h('p', {}, h('b', {}, 'This task changed while you were editing'), newer.updated_at && [' (', ago(newer.updated_at), ')'],
      '. Nothing is saved yet. Where you both changed the same thing, choose a side or type the merge into the form, and then save. All other changes of both are kept.'),
    h('table', {}, h('tr', {}, h('td'), h('th', {}, 'Theirs'), h('th', {}, 'Mine')), rows));
}

// rowsOf puts the merge into a field, with the user's side of each clash, and returns a row for each of those.
function rowsOf(field, input, pieces, settle) {
  const chosen = new Map();
  let composed;
  const compose = () => setText(input, composed = pieces.flatMap((piece) => chosen.get(piece) ?? piece.lines ?? []).join('\n'));
  const cell = (piece, lines, whose) => {
    const onclick = (event) => {
      chosen.set(piece, lines ?? []);
      compose();
      for (const button of event.target.closest('tr').querySelectorAll('button')) button.ariaPressed = String(button === event.target);
      settle(piece);
    };
    return h('td', {}, h('pre', { dir: 'auto', tabindex: 0 }, lines?.join('\n') || '(empty)'), h('button', { type: 'button', 'aria-pressed': 'false', onclick }, `Use ${whose}`));
  };
  const rows = pieces.filter((piece) => piece.clash).map((piece) =>
    h('tr', {}, h('th', { scope: 'row' }, field.label), cell(piece, piece.other, 'theirs'), cell(piece, piece.lines, 'mine')));
  compose();
  // Choosing a side would now wipe what has been typed.
  input.addEventListener('input', () => {
    if (!rows[0]?.isConnected) return;
    for (const button of rows.flatMap((row) => [...row.querySelectorAll('button')])) button.disabled = input.value !== composed;
    if (input.value !== composed) settle(...pieces);
  });
  return rows;
}
