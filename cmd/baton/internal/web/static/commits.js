// A task's code commits. Each opens to its message and its files, and each file to its diff.
import { read } from './api.js';
import { fill, h } from './dom.js';
import { ago, count } from './format.js';

// Of a commit that is no larger than this, all files open at once.
const [fewFiles, fewLines] = [12, 800];

export function commitsPanel(id) {
  const element = h('section.commits', { hidden: true });
  const rows = new Map(); // kept, so that an open diff stays open
  const row = (c) => rows.get(c.commit) ?? rows.set(c.commit, commitRow(c)).get(c.commit);
  const list = (title, commits, total) => total && [
    h('h2', {}, title),
    commits.map(row),
    total > commits.length && h('p.muted', {}, `And ${count(total - commits.length, 'older commit')}, which baton show lists.`),
  ];

  // Walking history may be slow, so it does not hold up the page.
  let running;
  function follow() {
    running ??= read(`task/${encodeURIComponent(id)}/commits`).then(({ commits = [], total, strays = [], total_strays: totalStrays }) => {
      fill(element, list('Commits', commits, total), list('Commits of no task, which would land with it', strays, totalStrays));
      element.hidden = !total && !totalStrays;
    }, () => {}).finally(() => { running = null; }); // the page itself says if the server is gone
  }
  return { element, follow };
}

// onDemand is a summary that, once it is opened, shows what load returns.
function onDemand(tag, attributes, summary, load) {
  const body = h('div');
  let isLoaded = false;
  const details = h(tag, attributes, h('summary', {}, summary), body);
  details.addEventListener('toggle', async () => {
    if (!details.open || isLoaded) return;
    isLoaded = true;
    body.replaceChildren(h('p.muted', {}, 'Loading…'));
    body.replaceChildren(await load().catch((error) => {
      isLoaded = false;
      return h('p.muted', {}, error.message);
    }));
  });
  return details;
}

function commitRow(c) {
  const summary = [h('code', { title: c.commit }, c.commit.slice(0, 7)), h('bdi', {}, c.subject), h('span.muted', {}, c.author), ago(c.at)];
  return onDemand('details', {}, summary, async () => {
    const { message = '', files = [] } = await read(`commit/${c.commit}`);
    const body = message.replace(/^.*/, '').trim();
    const open = files.length <= fewFiles && files.reduce((sum, f) => sum + f.added + f.removed, 0) <= fewLines;
    return h('div.commit', {}, body && h('p.message', { dir: 'auto' }, body), h('p.muted', {}, count(files.length, 'file')), files.map((f) => fileRow(c.commit, f, open)));
  });
}

function fileRow(commit, { path, from, added, removed, binary }, open) {
  const summary = [h('code', {}, from && `${from} → `, path), binary ? h('span.muted', {}, 'binary') : [h('ins', {}, `+${added}`), h('del', {}, `−${removed}`)]];
  return onDemand('details.file', { open }, summary, async () => {
    const { patch = '', lines_left_out: leftOut } = await read(`commit/${commit}`, { path, from });
    return h('div', {},
      h('pre', { tabindex: 0 }, linesOf(patch)),
      leftOut && h('div.notice', {}, h('p', {}, `For its size, this diff lacks its last ${count(leftOut, 'line')}. To see all, run `, h('code', {}, `git show ${commit.slice(0, 12)}`))));
  });
}

// linesOf goes by where a line stands: within a hunk, one that begins with "--" is a removed line, and no header.
function linesOf(patch) {
  let inHunk = false;
  return patch.split(/(?<=\n)/).map((text) => {
    if (text.startsWith('diff ') || text.startsWith('@@')) inHunk = text.startsWith('@@');
    else if (inHunk) return h({ '+': 'ins', '-': 'del' }[text[0]] ?? 'span', {}, text);
    return !/^(diff |index |--- |\+\+\+ )/.test(text) && h('span.muted', {}, text);
  });
}
