// What the form shows when an edit collides with someone else's.
import { call } from './api.js';
import { h } from './dom.js';
import { fields, setText, textOf } from './fields.js';
import { ago } from './format.js';

// conflictPanel merges what can be merged of the fields in collisions, and shows both sides of the rest. It tells
// settled whether each clash has had a side chosen, or its lines changed by hand.
export async function conflictPanel(inputs, collisions, base, newer, settled) {
  const open = new Set();
  const settle = (piece, isSettled) => {
    if (isSettled) open.delete(piece);
    else open.add(piece);
    settled(!open.size);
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
  settled(!open.size);
  return h('div.notice.conflict', {},
    h('p', {}, h('b', {}, 'This task changed while you were editing'), newer.updated_at && [' (', ago(newer.updated_at), ')'],
      '. Nothing is saved yet. Where you both changed the same thing, choose a side or type the merge into the form, and then save. All other changes of both are kept.'),
    h('table', {}, h('tr', {}, h('td'), h('th', {}, 'Theirs'), h('th', {}, 'Mine')), rows));
}

// rowsOf puts the merge into a field, with the user's side of each clash, and returns a row for each of those.
function rowsOf(field, input, pieces, settle) {
  const chosen = new Map();
  const shown = (piece) => chosen.get(piece) ?? piece.lines ?? [];
  const composed = () => pieces.flatMap(shown).join('\n');
  // around splits the field's text at each place where it has a piece's lines.
  const around = (piece) => `\n${input.value}\n`.split(`\n${shown(piece).join('\n')}\n`);

  function choose(piece, lines) {
    const typed = input.value !== composed() && around(piece);
    const changes = lines !== shown(piece);
    chosen.set(piece, lines);
    if (!typed) setText(input, composed());
    else if (changes) setText(input, [typed[0], ...lines, typed[1]].join('\n').slice(1, -1));
  }

  function row(piece) {
    [piece.lines, piece.other] = [piece.lines ?? [], piece.other ?? []];
    const sides = [[piece.other, 'theirs'], [piece.lines, 'mine']].map(([lines, whose]) => ({
      lines,
      button: h('button', { type: 'button', 'aria-pressed': 'false', onclick: () => { choose(piece, lines); update(); } }, `Use ${whose}`),
    }));
    // Typing settles a clash only if it changes that clash's lines. A side can be put into a typed text only if
    // the lines that it replaces stand there once.
    function update() {
      const isTyped = input.value !== composed();
      const places = shown(piece).length ? around(piece).length - 1 : null;
      for (const { lines, button } of sides) {
        button.disabled = isTyped && (lines === shown(piece) ? places === 0 : places !== 1);
        button.ariaPressed = String(!button.disabled && lines === chosen.get(piece));
      }
      sides[1].button.textContent = isTyped && !chosen.has(piece) ? 'Leave as I typed it' : 'Use mine';
      settle(piece, chosen.has(piece) || isTyped && places === 0);
    }
    const element = h('tr', {}, h('th', { scope: 'row' }, field.label),
      sides.map(({ lines, button }) => h('td', {}, h('pre', { dir: 'auto', tabindex: 0 }, lines.join('\n') || '(empty)'), button)));
    input.addEventListener('input', () => element.isConnected && update());
    return element;
  }

  const rows = pieces.filter((piece) => piece.clash).map(row);
  setText(input, composed());
  return rows;
}
