// The fields of the task form, and how their text maps to a task and to a request.
import { h } from './dom.js';
import { localTime } from './format.js';

// key is the name in the task file and in a request.
export const fields = [
  { key: 'title', label: 'Title', wide: true, rows: 1 },
  { key: 'description', label: 'Description', wide: true, rows: 7, byLine: true, hint: 'Markdown' },
  { key: 'criteria', label: 'Criteria', wide: true, rows: 2, lines: true, hint: 'What must be true before it is done, one on each line' },
  { key: 'priority', label: 'Priority', options: ['low', 'medium', 'high', 'urgent'] },
  { key: 'assignee', label: 'Assignee', hint: 'No other agent is offered it' },
  { key: 'due_at', label: 'Due', date: true, hint: 'friday, +3d, 2026-09-04 16:00' },
  { key: 'defer_until', label: 'Not before', date: true, hint: 'monday, next week' },
  { key: 'labels', label: 'Labels', list: true },
  { key: 'paths', label: 'Paths', list: true },
  { key: 'depends_on', label: 'Depends on', list: true, tasks: true },
  { key: 'parent', label: 'Parent', tasks: true },
];

export function textOf(field, task) {
  const value = task[field.key] ?? (field.options ? 'medium' : '');
  if (field.date) return localTime(value);
  if (field.lines) return [...value].map(({ text }) => oneLine(text)).join('\n');
  // A text area gives back every line end as \n, which must not count as an edit.
  return field.list ? [...value].join(', ') : String(value).replace(/\r\n?/g, '\n');
}

const oneLine = (text) => text.replace(/\s*[\r\n]\s*/g, ' ').trim();

export function inputFor(field) {
  if (field.tasks) return h('input', { name: field.key, hidden: true });
  const attributes = { name: field.key, placeholder: field.hint ?? (field.list && 'With commas between'), dir: 'auto', autocomplete: 'off' };
  if (field.options) return h('select', { name: field.key }, field.options.map((name) => h('option', {}, name)));
  return field.rows ? h('textarea', { ...attributes, rows: field.rows }) : h('input', attributes);
}

export function setText(input, text) {
  // A priority may be any integer.
  if (input.options && ![...input.options].some((option) => option.value === text)) input.append(h('option', {}, text));
  input.value = text;
  input.dispatchEvent(new Event('input'));
}

// requestFor names only the fields whose text differs from base's.
export function requestFor(inputs, base) {
  const body = {};
  for (const field of fields) {
    const text = inputs[field.key].value;
    if (text === textOf(field, base)) continue;
    const split = field.lines ? splitLines : field.list && splitList;
    const value = split ? split(text, base[field.key] ?? []) : text;
    if ((split ? value : text.trim()).length) body[field.key] = value;
    else if (base[field.key]) (body.clear ??= []).push(field.key);
  }
  return body;
}

// splitList keeps whole an existing entry that itself has a comma.
function splitList(text, existing) {
  const whole = existing.filter((entry) => entry.includes(',') && text.includes(entry));
  const rest = whole.reduce((left, entry) => left.replace(entry, ''), text);
  return [...whole, ...rest.split(',').map((entry) => entry.trim()).filter(Boolean)];
}

// splitLines gives back a criterion of several lines as it was, or it would lose its tick.
const splitLines = (text, existing) => text.split('\n').map(oneLine).filter(Boolean).map((line) => existing.find((c) => oneLine(c.text) === line)?.text ?? line);
