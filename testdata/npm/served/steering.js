// What needs a person, and everyday use. Run by TestSteeringInChromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import axe from 'axe-core';
import { add, browser, button, card, closed, commit, context, field, get, git, inPage, row, tool, url } from './browser.js';

const lapsed = (id) => commit(`.tasks/${id}.yaml`, `title: Left by ${id}\nstatus: in_progress\nowner: gone\nsince: 2020-01-01T00:00:00Z\nlease: 1h\n`, 'Hold');

inPage('one page has what waits for a person', async (page) => {
  const asked = await add('Choose a curve');
  await tool('task_update', { task_id: asked, status: 'blocked', note: 'P-256 or Ed25519?' });
  lapsed('stale');
  const finished = await add('Finished aside');
  git('switch', '-qc', 'aside');
  await tool('task_update', { agent: 'bob', task_id: finished, status: 'done' });
  git('switch', '-q', 'main');
  await page.goto('/');
  await page.locator('#waiting').getByText('2').waitFor();
  await page.keyboard.press('i');
  await row(page, finished).getByText('aside', { exact: true }).waitFor();

  await row(page, asked).getByLabel('Your reply').fill('P-2');
  await button(row(page, 'stale'), 'Free').click();
  await row(page, 'stale').waitFor({ state: 'detached' });
  await row(page, asked).getByLabel('Your reply').pressSequentially('56');
  await button(page, 'Reply and unblock').click();
  await page.getByText('No agent is waiting').waitFor();
  const { item, changed } = await tool('todo', { action: 'get', todo_id: asked });
  assert.deepEqual([item.status, changed[0].notes[0].text, (await get('stale')).status], ['open', 'P-256', 'open']);
});

inPage('a task’s page has its criteria, commits and parts', async (page) => {
  const parent = await add('Release', { criteria: ['Tagged', 'Announced'] });
  const part = await add('Write the parser', { parent });
  await add('Write the notes', { parent });
  await tool('task_update', { task_id: part, status: 'in_progress' });
  commit('parser.txt', '<b>parsed</b>\n', 'Parse it');
  await tool('task_update', { task_id: part, status: 'done' });
  await page.goto('/');
  await card(page, 'open', parent).getByText('1 of 2').click();
  await page.locator('.parts h2').getByText('1 of 2').waitFor();
  await page.getByLabel('Announced').check();
  await page.locator('.history').getByText('met:').waitFor();
  assert.deepEqual((await get(parent)).criteria.map((c) => c.met), [false, true]);
  await button(page, 'Done').click();
  await page.locator('dialog').getByText('criterion 1 (Tagged) is not met').waitFor();
  await button(page, 'Cancel').click();

  await page.locator('.parts').getByRole('link', { name: 'Write the parser' }).click();
  await page.locator('summary').getByText('Parse it').click();
  await page.locator('.commits ins').getByText('+<b>parsed</b>').waitFor();
});

inPage('a task is assigned, deferred and cancelled, and takes a note by itself', async (page) => {
  const id = await add('Not now');
  await page.goto(`/task/${id}`);
  for (const [action, text] of [['Assign', 'cy'], ['Defer', 'friday']]) {
    await button(page, action).click();
    await page.locator('dialog').waitFor();
    await page.keyboard.type(`${text}\n`);
    await closed(page);
  }
  await page.locator('.facts').getByText('Not before').waitFor();
  await page.getByLabel('Add a note').fill('Only a note');
  await button(page, 'Add note').click();
  await page.locator('.note').waitFor();
  await button(page, 'Cancel task').click();
  await page.getByLabel('Why will it not be done?').fill('Out of scope');
  await button(page, 'Cancel the task').click();
  await page.locator('.notice.reason').getByText('Out of scope').waitFor();
  const { assignee, defer_until: until, resolution } = await get(id);
  assert.deepEqual([assignee, new Date(until).getUTCDay(), resolution], ['cy', 5, 'cancelled']);
});

inPage('the plan marks the longest open chain', async (page) => {
  const { ids } = await tool('task_create', { tasks: [
    { key: 'all', title: 'Launch' },
    ...[['a'], ['b', 'a'], ['c', 'b'], ['d', 'c'], ['x'], ['y', 'x', 'b']].map(([key, ...after]) => ({ key, title: `Step ${key}`, parent: 'all', depends_on: after, labels: ['launch-day'] })),
  ] });
  await tool('task_update', { task_id: ids.a, status: 'done' });
  const marked = () => page.locator('.node.chain b').allInnerTexts();
  await page.goto(`/task/${ids.all}`);
  await page.getByText('Show the plan').click();
  await page.getByText('7 tasks. The longest open chain has 4').waitFor();
  assert.deepEqual([await marked(), await page.locator('path.chain').count(), await page.locator('.plan path').count()], [['Step b', 'Step c', 'Step d', 'Launch'], 3, 7]);
  await page.goto('/plan?labels=launch');
  await page.getByText('5 tasks.').waitFor();
  assert.deepEqual(await marked(), ['Step b', 'Step c', 'Step d']);
});

inPage('a whole deletion is restored at once', async (page) => {
  for (const name of ['one', 'two', 'three']) await add(`Swept ${name}`, { labels: ['swept'] });
  await tool('todo', { action: 'delete_all', labels: ['swept'], confirm_delete_all: true });
  await page.goto('/trash');
  await button(page, 'Restore its whole deletion').click();
  await page.getByText('Restore 3 items?').waitFor();
  await button(page, 'Restore all').click();
  await page.getByText('The trash is empty').waitFor();
});

inPage('Escape ends a search, and part of a label will do', async (page) => {
  const id = await add('Needle', { labels: ['area/Security'] });
  await page.goto('/?search=nothing');
  await page.getByLabel('Search').press('Escape');
  await card(page, 'open', id).waitFor();
  assert.equal(page.url(), `${url}/`);
  await page.getByPlaceholder('Label').fill('secu');
  await page.waitForFunction(() => document.querySelectorAll('.card').length === 1);
});

test('a shared link keeps its filter through signing in', async () => {
  const other = await browser.newContext();
  const page = await other.newPage();
  await page.goto(`${url}/?search=needle`);
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  const { origins: [{ localStorage: stored }] } = await context.storageState();
  await page.evaluate((token) => localStorage.setItem('token', token), stored.find(({ name }) => name === 'token').value);
  await (await other.newPage()).goto(`${url}/signin`);
  await other.pages()[1].waitForURL(`${url}/?search=needle`);
  await other.close();
});

inPage('a live update leaves the scrolling and the focus alone', async (page) => {
  const { ids } = await tool('task_create', { tasks: Array.from({ length: 30 }, (_, i) => ({ title: `Scroll ${i}` })) });
  await page.goto('/?search=scroll');
  await card(page, 'open', ids[1]).focus();
  const list = page.locator('[data-status="open"] .cards');
  await list.evaluate((e) => e.scrollTo(0, 900));
  await tool('task_update', { task_id: ids[1], title: 'Scroll anew' });
  await page.getByText('Scroll anew').waitFor();
  assert.deepEqual([await list.evaluate((e) => e.scrollTop), await page.evaluate(() => document.activeElement.dataset.id)], [900, ids[1]]);

  const text = (word) => `${word}\n\n    ${'wide '.repeat(200)}\n\n[A link](https://example.com/)`;
  const id = await add('Wide', { description: text('Before') });
  await page.goto(`/task/${id}`);
  await page.getByRole('link', { name: 'A link' }).focus();
  await page.locator('.markdown pre').evaluate((e) => e.scrollTo(300, 0));
  await tool('task_update', { task_id: id, description: text('After') });
  await page.getByText('After', { exact: true }).waitFor();
  assert.deepEqual([await page.locator('.markdown pre').evaluate((e) => e.scrollLeft), await page.evaluate(() => document.activeElement.textContent)], [300, 'A link']);
});

inPage('a card whose hold has lapsed can be dragged', async (page) => {
  for (const [id, query, from, to] of [['freed', '', 'in_progress', 'open'], ['taken', '&ready=1', 'open', 'in_progress']]) {
    lapsed(id);
    await page.goto(`/?search=${id}${query}`);
    await card(page, from, id).dragTo(page.locator(`.column[data-status="${to}"]`));
    await card(page, from, id).waitFor({ state: 'detached' });
  }
  assert.deepEqual([(await get('freed')).status, (await get('taken')).owner], ['open', 'Test']);
});

inPage('on a phone a match is in sight, a card can be moved, and a name read in full', async (page) => {
  const agent = `${'long-'.repeat(12)}name`;
  const id = await add('Far to the right', { status: 'blocked', note: 'Why', agent });
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto('/?search=far');
  await card(page, 'blocked', id).getByTitle(agent).waitFor();
  assert.ok((await card(page, 'blocked', id).boundingBox()).x < 100);
  assert.equal(await page.getByText('No match').locator('visible=true').count(), 0);
  await button(page, 'Move Far to the right').click();
  await button(page, 'Done').click();
  await card(page, 'done', id).click();
  assert.ok(await page.locator('.facts').getByText(agent).evaluate((e) => e.scrollWidth <= e.clientWidth));
});

inPage('dates are in the reader’s zone, and tasks are picked by title', async (page) => {
  const [parent, first] = [await add('Umbrella'), await add('Groundwork')];
  const id = await add('Timed', { due_at: '2999-01-01T17:00:00Z', depends_on: [first] });
  await page.goto(`/task/${id}`);
  await button(page, 'Edit').click();
  assert.equal(await field(page, 'due_at').inputValue(), '2999-01-01 09:00');
  await page.getByLabel('Calendar for Due').fill('2999-01-05');
  await button(page, 'Remove Groundwork').click();
  await field(page, 'find_parent').fill('umbr');
  await page.locator('.suggestions button').waitFor();
  await button(page, 'Save').click(); // words that name no task yet are not dropped
  await field(page, 'find_parent').press('Enter');
  await button(page, 'Remove Umbrella').waitFor();
  await button(page, 'Save').click();
  await closed(page);
  const task = await get(id);
  assert.deepEqual([task.due_at, task.parent, task.depends_on], ['2999-01-05T17:00:00Z', parent, undefined]);
});

inPage('axe finds nothing on any page, in light or dark', async (page) => {
  const first = await add('Comes first', { priority: 'high', labels: ['ui'], due_at: '2001-01-01' });
  const id = await add('Has it all', { description: '# Why\n- [ ] a\n\n    code', criteria: ['Works'], depends_on: [first], priority: 'urgent', status: 'blocked', note: 'Asks' });
  await add('Its part', { parent: id });
  await tool('message_send', { to: 'human', text: 'Hello' });
  await tool('forget', { target: await add('Gone') });
  lapsed('axed');
  const faults = [];
  const audit = async (where) => {
    await page.evaluate(axe.source);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate(() => window.axe.run());
      faults.push(...violations.map((v) => `${where}, ${colorScheme}: ${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`));
    }
  };
  for (const [path, text] of [['/', 'Has it all'], ['/inbox', 'Asks'], ['/plan', 'Its part'], ['/agents', 'Claimed paths'], ['/messages', 'Hello'], ['/trash', 'Gone'], [`/task/${id}`, 'filed']]) {
    await page.goto(path);
    await page.locator('main').getByText(text).first().waitFor();
    await audit(path);
  }
  await button(page, 'Edit').click();
  await button(page, 'Remove Comes first').waitFor();
  await audit('the form');
  assert.deepEqual(faults, []);
});
