// Starts the board: picks the page, and keeps it and the header up to date.
//
// A page is {element, title, load, keys}. load(status) fetches what it needs and
// returns a function that draws it; keys maps keys to what they do there.
import { agentsPage } from './agents.js';
import { read, session } from './api.js';
import { boardPage } from './board.js';
import { fill, h, keepPlace } from './dom.js';
import { createTask } from './editor.js';
import { showHelp } from './help.js';
import { inboxPage } from './inbox.js';
import { follow, refresh } from './live.js';
import { messagesPage } from './messages.js';
import { planPage } from './plan.js';
import { go, route } from './router.js';
import { taskPage } from './task.js';
import { trashPage } from './trash.js';

const $ = (selector) => document.querySelector(selector);
const missingPage = () => ({
  element: h('div.page', {}, h('h1', {}, 'There is no such page'), h('p', {}, h('a', { href: '/' }, 'Go to the board'))),
  title: 'No such page',
  load: async () => () => {},
});
const pages = { '/': boardPage, '/inbox': inboxPage, '/plan': planPage, '/agents': agentsPage, '/messages': messagesPage, '/trash': trashPage };
let page;
let status = {};
let lastBoard = '/';

function show() {
  const [, id] = location.pathname.match(/^\/task\/(.+)/) ?? [];
  page = id ? taskPage(decodeURIComponent(id), () => go(lastBoard)) : (pages[location.pathname.replace(/(.)\/$/, '$1')] ?? missingPage)();
  $('main').replaceChildren(page.element);
  $('main').focus({ preventScroll: true });
  $('main').scrollTo(0, 0);
  for (const link of document.querySelectorAll('#top nav a')) {
    link.ariaCurrent = link.pathname === location.pathname ? 'page' : null;
  }
  refresh();
}

async function load() {
  const loading = page;
  if (location.pathname === '/') $('#top nav a').setAttribute('href', lastBoard = `/${location.search}`);
  $('#top nav a[href^="/plan"]').setAttribute('href', `/plan${lastBoard.slice(1)}`);
  let failure;
  try {
    status = await read('status');
    const draw = await loading.load(status);
    if (loading !== page) return;
    keepPlace(draw);
  } catch (error) {
    failure = error;
    if (error.status === 401) session.remember();
    if (error.status === 401 && !status.repository) location.replace('/signin'); // nothing has been shown, and so nothing typed
  }
  drawHeader(failure);
}

function drawHeader(failure) {
  const state = failure?.code === 'offline' ? 'Offline' : failure?.status === 401 ? 'Signed out' : 'Live';
  fill($('#live'), state);
  $('#live').dataset.state = state;
  fill($('#repository'), $('#repository').title = status.repository ?? 'Baton');
  fill($('#branch'), $('#branch').title = status.repository ? status.branch || 'detached HEAD' : '');
  for (const name of ['unread', 'waiting']) {
    fill($(`#${name}`), status[name] && String(status[name]));
    $(`#${name}`).hidden = !status[name];
  }
  const calls = (status.unread ?? 0) + (status.waiting ?? 0);
  const problems = [failure?.message, ...(status.warnings ?? [])].filter(Boolean);
  fill($('#problems'), problems.map((text) => h('p', {}, text)), failure?.status === 401 && h('p', {}, h('a', { href: `${location.origin}/signin`, target: '_blank' }, 'Sign in again')));
  $('#problems').hidden = !problems.length;
  document.title = `${calls ? `(${calls}) ` : ''}${page.title} · ${status.repository ?? 'Baton'}`;
}

const newTask = () => createTask(status.projects);
const keys = {
  n: newTask,
  '?': showHelp,
  b: () => go(lastBoard),
  i: () => go('/inbox'),
  p: () => go(`/plan${lastBoard.slice(1)}`),
  a: () => go('/agents'),
  m: () => go('/messages'),
  t: () => go('/trash'),
};

document.addEventListener('keydown', (event) => {
  const typing = event.target.closest('input:not([type=checkbox]), textarea, select');
  if (event.isComposing) return;
  if (typing && event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    typing.form?.requestSubmit();
  }
  if ($('dialog[open]') || event.ctrlKey || event.metaKey || event.altKey) return;
  if (typing) {
    if (event.key !== 'Escape') return;
    // A browser empties a search box without telling, once the focus has left it.
    if (typing.type === 'search') Object.assign(typing, { value: '' }).dispatchEvent(new Event('input'));
    $('main').focus({ preventScroll: true });
    return;
  }
  const act = page.keys?.[event.key] ?? keys[event.key];
  if (act) {
    event.preventDefault();
    if (!event.repeat || /^(Arrow.*|[hjkl])$/.test(event.key)) act();
  }
});

// By the second click of two, another task's button may have moved under the pointer.
document.addEventListener('click', (event) => {
  if (event.detail < 2 || !event.target.closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

$('#new').addEventListener('click', newTask);
$('#help').addEventListener('click', showHelp);
if (session.token) {
  follow(load);
  route(show);
} else {
  session.remember();
  location.replace('/signin');
}
