// Reviewing, and what must survive others' changes. Run by TestReviewInChromium.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import axe from 'axe-core';
import { add, browser, button, card, closed, commit, field, get, git, inPage, repo, row, tool, url } from './browser.js';

async function audit(page) {
  await page.evaluate(axe.source);
  assert.deepEqual((await page.evaluate(() => window.axe.run())).violations.map((v) => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`), []);
}

async function clash(page, name) {
  const id = await add(name, { description: 'one\ntwo\nthree\nfour\nfive\nsix\nseven' });
  await page.goto(`/task/${id}`);
  await button(page, 'Edit').click();
  await field(page, 'description').fill('one, mine\ntwo\nthree, mine\nfour\nfive, mine\nsix\nseven');
  await tool('task_update', { task_id: id, description: 'one\ntwo\nthree, theirs\nfour\nfive, theirs\nsix\nseven, theirs' });
  await button(page, 'Save').click();
  await page.locator('.conflict').waitFor();
  return id;
}

inPage('only the lines that clash are asked about, and all others are kept', async (page) => {
  const id = await clash(page, 'Two clashes');
  assert.deepEqual(await page.locator('.conflict pre').allInnerTexts(), ['three, theirs', 'three, mine', 'five, theirs', 'five, mine']);
  await button(page, 'Use theirs').first().click();
  assert.equal(await button(page, 'Save').evaluate((e) => e.disabled && getComputedStyle(e).cursor), 'not-allowed');
  await audit(page);
  await button(page, 'Use mine').last().click();
  await button(page, 'Save').click();
  await closed(page);
  assert.equal((await get(id)).description, 'one, mine\ntwo\nthree, theirs\nfour\nfive, mine\nsix\nseven, theirs');
});

inPage('a merge that is typed by hand is saved', async (page) => {
  const id = await clash(page, 'By hand');
  const offered = await field(page, 'description').inputValue();
  await field(page, 'description').fill('');
  await field(page, 'description').fill(offered);
  assert.ok(await button(page, 'Save').isDisabled(), 'typing that was taken back has settled nothing');
  const merged = offered.replace('three, mine', 'three, both');
  await field(page, 'description').fill(merged);
  assert.ok(await button(page, 'Use theirs').first().isDisabled());
  assert.ok(await button(page, 'Save').isDisabled(), 'the second clash is still open');
  await button(page, 'Use theirs').last().click();
  await button(page, 'Save').click();
  await closed(page);
  assert.equal((await get(id)).description, 'one, mine\ntwo\nthree, both\nfour\nfive, theirs\nsix\nseven, theirs');
});

inPage('a drop does not undo a finish that came during the drag', async (page) => {
  const id = await add('Dragged', { status: 'in_progress' });
  await page.goto('/?search=dragged');
  await card(page, 'in_progress', id).hover();
  await page.mouse.down();
  const { x, y } = await page.locator('.column[data-status="open"]').boundingBox();
  await page.mouse.move(x + 100, y + 200, { steps: 4 });
  await tool('task_update', { task_id: id, status: 'done' });
  await card(page, 'done', id).waitFor();
  await page.mouse.move(x + 90, y + 210);
  await page.mouse.up();
  await page.getByText('is now done (ada)').waitFor();
  assert.equal((await get(id)).status, 'completed');
});

inPage('a reply stays with the question that it was begun for', async (page) => {
  const id = await add('Asks twice', { status: 'blocked', note: 'Red or **blue**?' });
  await page.goto('/inbox');
  await row(page, id).locator('strong').getByText('blue').waitFor();
  const reply = row(page, id).getByLabel('Your reply');
  await reply.fill('  ');
  await button(page, 'Reply and unblock').click();
  await reply.fill('Bl');
  await tool('task_update', { task_id: id, status: 'in_progress' });
  await page.getByText('no longer waits for an answer').waitFor();
  await page.keyboard.type('ue, in a mat tint');
  await tool('task_update', { task_id: id, status: 'blocked', note: 'May I drop the table?' });
  await page.getByText('now asks something else').waitFor();
  await page.reload();
  await page.getByText('now asks something else').waitFor();
  await audit(page);
  await button(page, 'Add as a note').click();
  await button(page, 'Reply and unblock').waitFor();
  const { status, notes } = await get(id);
  assert.deepEqual([status, notes.length, notes.at(-1).text], ['blocked', 3, 'In reply to: Red or blue?\n\nBlue, in a mat tint']);

  await page.locator('#unread').getByText('1').waitFor();
  await reply.fill('No');
  await button(page, 'Reply and unblock').click();
  await page.getByText('No agent is waiting').waitFor();
  await page.locator('#unread').waitFor({ state: 'hidden' });
});

inPage('work in review is read, and sent back', async (page) => {
  const id = await add('Reviewed', { criteria: ['It is fast', 'It is small'] });
  const next = await add('Builds on it', { depends_on: [id] });
  commit('old.sql', '-- a comment\nselect 1;\n', 'Add a query');
  git('switch', '-qc', 'ada');
  await tool('task_update', { task_id: id, status: 'in_progress' });
  writeFileSync(`${repo}/huge.txt`, 'a line of some length\n'.repeat(20_000));
  git('add', 'huge.txt');
  commit('old.sql', 'select 1;\n', 'Speed it up\n\nBecause it was slow.');
  await tool('task_update', { task_id: id, status: 'done', met: [1, 2] });
  commit('late.txt', 'late\n', 'An afterthought');
  git('switch', '-q', 'main');

  await page.goto('/');
  await card(page, 'open', next).getByText('Waits for Reviewed').waitFor();
  await card(page, 'review', id).waitFor();
  assert.equal(await card(page, 'done', id).count(), 0);
  await card(page, 'open', next).click();
  await page.locator('.graph').getByRole('link', { name: /In review Reviewed/ }).click();
  await page.getByText('baton land ada').waitFor();
  await page.locator('.commits').getByText('An afterthought').waitFor();
  await page.locator('summary').getByText('Speed it up').click();
  await page.getByText('Because it was slow.').waitFor();
  await page.locator('summary').getByText('old.sql').click();
  await page.locator('pre del').getByText('--- a comment').waitFor();
  await audit(page);
  await page.locator('summary').getByText('huge.txt').click();
  await page.getByText(/lacks its last [\d,]+ lines/).waitFor();

  await button(page, 'In progress').click();
  await page.getByLabel('What must change?').fill('Too large');
  await page.locator('dialog').getByLabel('It is small').check();
  await button(page.locator('dialog'), 'Send back').click();
  await page.locator('.notice.reason').getByText('Too large').waitFor();
  const { criteria, sent_back: sentBack } = await get(id);
  assert.deepEqual([criteria.map((c) => c.met), sentBack], [[true, false], true]);
});

async function beginSendingBack(page, branch) {
  const id = await add(`On ${branch}`);
  git('switch', '-qc', branch);
  await tool('task_update', { task_id: id, status: 'done' });
  git('switch', '-q', 'main');
  await page.goto(`/task/${id}`);
  await button(page, 'Send back').click();
  await page.getByLabel('What must change?').fill('The name');
  return id;
}

inPage('sending back asks again if the work has landed meanwhile', async (page) => {
  const id = await beginSendingBack(page, 'lands');
  git('merge', '-q', 'lands');
  await button(page.locator('dialog'), 'Send back').click();
  await page.getByText('though it has landed').waitFor();
  assert.equal((await get(id)).status, 'completed');
  await button(page, 'Reopen').click();
  await closed(page);
  assert.equal((await get(id)).notes.at(-1).text, 'The name');
});

inPage('a remark for a task that has moved meanwhile can be saved as a note', async (page) => {
  const id = await beginSendingBack(page, 'moves');
  git('switch', '-q', 'moves');
  await tool('task_update', { task_id: id, status: 'in_progress' });
  await button(page.locator('dialog'), 'Send back').click();
  await button(page, 'Add as a note').click();
  await closed(page);
  const { status, notes } = await get(id);
  git('switch', '-q', 'main');
  assert.deepEqual([status, notes.at(-1).text], ['in_progress', 'The name']);
});

inPage('a note keeps its box and the focus when its task is deleted', async (page) => {
  const id = await add('Deleted under my hands');
  await page.goto(`/task/${id}`);
  await page.getByLabel('Add a note').fill('hello ');
  execFileSync(process.env.BATON, ['rm', id], { cwd: repo });
  await page.getByText('In the trash').waitFor();
  await page.keyboard.type('r then more');
  assert.equal(await page.getByLabel('Add a note').inputValue(), 'hello r then more');
});

inPage('a run’s workers are shown, with their logs', async (page) => {
  const id = await add('Under way', { labels: ['run'] });
  const run = spawn(process.env.BATON, ['run', '--label', 'run', '--', 'sh', '-c', 'echo First; until [ -e "$0" ]; do sleep 0.1; done; echo Second; sleep 100', `${repo}/.git/go-on`], { cwd: repo });
  try {
    await page.goto('/');
    await card(page, 'in_progress', id).getByText('Attempt 1 of 3').waitFor();
    await page.keyboard.press('a');
    await row(page, id).getByRole('link', { name: 'Log' }).click();
    await page.locator('.log').getByText('First').waitFor();
    writeFileSync(`${repo}/.git/go-on`, '');
    await page.locator('.log').getByText('Second').waitFor();
    await audit(page);
  } finally {
    run.kill('SIGKILL');
    await once(run, 'exit');
  }
  await page.locator('.facts').getByText('Attempt 1 of 3').waitFor({ state: 'detached' });
});

inPage('a duplicate’s original is picked by the start of its id, however quick the Enter', async (page) => {
  const [original, other, id] = [await add('The original'), await add('Another one'), await add('The copy')];
  await page.setViewportSize({ width: 360, height: 420 });
  await page.goto(`/task/${id}`);
  await button(page, 'Cancel task').click();
  await field(page, 'find_duplicate_of').fill('another');
  await page.locator('.suggestions button').waitFor();
  assert.ok(await page.locator('.suggestions button').evaluate((e) => e.contains(document.elementFromPoint(e.getBoundingClientRect().x + 9, e.getBoundingClientRect().y + 9))));
  await page.keyboard.press('ArrowDown');
  assert.equal(await page.evaluate(() => document.activeElement.title), 'Another one');
  await page.keyboard.press('ArrowUp');
  await page.route('**/ui/cards?*', async (route) => setTimeout(() => route.continue(), 300), { times: 1 });
  await field(page, 'find_duplicate_of').fill(original.slice(0, 5));
  await page.keyboard.press('Enter');
  await button(page, 'Remove The original').waitFor();
  await button(page, 'Cancel the task').click();
  await page.getByText('as a duplicate of').waitFor();
  assert.deepEqual([(await get(id)).duplicate_of, (await get(other)).status], [original, 'open']);
});

inPage('the longest chain runs through tasks that a filter leaves out', async (page) => {
  await tool('task_create', { tasks: [['a'], ['b', 'a'], ['c', 'b'], ['d', 'c']].map(([key, ...after]) => ({ key, title: `Link ${key}`, depends_on: after, labels: 'ad'.includes(key) ? ['ends'] : [] })) });
  await page.goto('/plan?labels=ends');
  await page.getByText('2 tasks. The longest open chain has 4, and is marked. It runs through 2 other tasks').waitFor();
});

inPage('after a deletion the next card has the focus, and the trash has the latest first', async (page) => {
  const [first, second, third] = [await add('Bin one'), await add('Bin two'), await add('Bin three')];
  await page.goto('/?search=bin');
  await card(page, 'open', second).press('Delete');
  await page.waitForFunction((id) => document.activeElement.dataset.id === id, third);
  await page.keyboard.press('Delete');
  await page.waitForFunction((id) => document.activeElement.dataset.id === id, first);
  await page.keyboard.press('Delete');
  await card(page, 'open', first).waitFor({ state: 'detached' });
  await page.goto('/trash');
  await row(page, first).waitFor();
  assert.deepEqual((await page.locator('.row .name').allInnerTexts()).slice(0, 3), ['Bin one', 'Bin three', 'Bin two']);
});

inPage('a mistyped address leads back to the board', async (page) => {
  assert.equal((await page.goto('/inbx')).status(), 404);
  await page.getByRole('link', { name: 'Go to the board' }).click();
  await page.locator('.columns').waitFor();
});

test('a browser whose sign-in has ended is led to sign in', async () => {
  const page = await browser.newPage();
  await page.goto(`${url}/signin`);
  await page.evaluate(() => localStorage.setItem('token', 'ended'));
  await page.goto(`${url}/inbox`);
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.close();
});
