// The board as a person uses it. Run by TestBoardInChromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { add, browser, button, card, closed, context, field, get, inPage, landedOn, repo, signInLink, tool, url } from './browser.js';

test('the sign-in link works once, and no other port of the host gets the token', async () => {
  assert.equal(landedOn, `${url}/`);
  const page = await context.newPage();
  await page.goto('/');
  await page.getByText('Live', { exact: true }).waitFor();
  const neighbour = createServer((request, response) => response.end(JSON.stringify(request.headers))).listen(0, '127.0.0.1');
  await once(neighbour, 'listening');
  const headers = await (await page.goto(`http://127.0.0.1:${neighbour.address().port}/`)).json();
  assert.deepEqual([headers.cookie, headers.authorization, await page.evaluate(() => localStorage.length)], [undefined, undefined, 0]);
  await page.close();
  neighbour.close();
  neighbour.closeAllConnections();

  const stranger = await browser.newPage();
  for (const address of [url, signInLink]) {
    await stranger.goto(address);
    await stranger.getByRole('heading', { name: 'Sign in' }).waitFor();
  }
  await button(stranger, 'Print a new link').click();
  await stranger.getByText('works now').waitFor();
  await stranger.close();
});

inPage('the board follows an agent without a reload', async (page) => {
  await page.goto('/');
  await page.getByText('Nothing to do').waitFor();
  const id = await add('Live task', { priority: 'urgent', due_at: '2999-09-04' });
  await card(page, 'open', id).getByText(/Due 4 Sept? 2999/).waitFor();
  await card(page, 'open', id).focus();
  await tool('claim', { paths: ['.tasks/lead'], reason: 'Leads' });
  await tool('task_pull', {});
  await card(page, 'in_progress', id).waitFor();
  assert.match(await card(page, 'in_progress', id).innerText(), /urgent.*ada.*main/is);
  await page.locator('.active').getByText('lead').waitFor();

  await page.keyboard.press('Enter'); // the focus went with the card
  await page.getByLabel('Add a note').fill('Half a **thought');
  await tool('task_update', { task_id: id, status: 'done', note: 'From the agent' });
  await page.locator('.note').getByText('From the agent').waitFor();
  await page.keyboard.type('**');
  await page.keyboard.press('Control+Enter');
  await page.locator('.note strong').getByText('thought').waitFor();
  await page.locator('.history').getByText('finished').waitFor();
  assert.deepEqual((await get(id)).notes.map((note) => note.by), ['ada', 'Test']);
});

inPage('an edit that meets a newer version shows both and keeps what was typed', async (page) => {
  const id = await add('Old title', { labels: ['a,b'], description: 'To be cleared' });
  await page.goto(`/task/${id}`);
  await button(page, 'Edit').click();
  await field(page, 'title').fill('My title');
  await field(page, 'description').fill('');
  await field(page, 'labels').fill('a,b, c');
  await tool('todo', { action: 'update', todo_id: id, expected_version: 1, title: 'Their title', priority: 'high' });
  await button(page, 'Save').click();
  const conflict = page.locator('.conflict');
  assert.match(await conflict.innerText(), /Their title.*My title/s);
  assert.equal(await field(page, 'title').inputValue(), 'My title');
  assert.equal((await get(id)).content, 'Their title');

  assert.ok(await button(page, 'Save').isDisabled());
  await field(page, 'title').press('Control+Enter');
  await button(conflict, 'Use theirs').click();
  assert.equal((await get(id)).content, 'Their title');
  assert.equal(await field(page, 'title').inputValue(), 'Their title');
  await button(conflict, 'Use mine').click();
  await tool('todo', { action: 'update', todo_id: id, expected_version: 2, note: 'Only a note' });
  await button(page, 'Save').click();
  await closed(page);
  const { content, priority, description, labels } = await get(id);
  assert.deepEqual([content, priority, description, labels], ['My title', 'high', undefined, ['a,b', 'c']]);
});

inPage('a hand edit, which raises no version, is a conflict too', async (page) => {
  const id = await add('Before the hand edit');
  await page.goto(`/task/${id}`);
  await button(page, 'Edit').click();
  await field(page, 'title').fill('Typed');
  const file = `${repo}/${(await get(id)).file}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace('Before', 'After'));
  await button(page, 'Save').click();
  await page.locator('.conflict').getByText('After the hand edit').waitFor();
  await button(page, 'Use mine').click();
  await button(page, 'Save').click();
  await closed(page);
});

inPage('edits to different lines of a description both count', async (page) => {
  const id = await add('Shared description', { description: 'one\ntwo\nthree' });
  await page.goto(`/task/${id}`);
  await button(page, 'Edit').click();
  await field(page, 'description').fill('one\ntwo\nmine');
  await tool('todo', { action: 'update', todo_id: id, expected_version: 1, description: 'theirs\ntwo\nthree' });
  await button(page, 'Save').click();
  await closed(page);
  assert.equal((await get(id)).description, 'theirs\ntwo\nmine');
});

inPage('a block that meets a finish changes nothing, and keeps its reason', async (page) => {
  const id = await add('Finished meanwhile');
  await page.goto(`/task/${id}`);
  await button(page, 'Blocked').click();
  await page.getByLabel('Why has work stopped?').fill('No bricks');
  await tool('task_update', { task_id: id, status: 'done' });
  for (let tries = 0; tries < 2; tries++) {
    await Promise.all([page.waitForResponse((response) => response.status() === 409), button(page, 'Block').click()]);
    await button(page.getByRole('dialog', { name: 'Add your text as a note?' }), 'Cancel').click();
    await page.locator('dialog .error').getByText('is now done (ada)').waitFor();
  }
  assert.equal((await get(id)).status, 'completed');
  await page.reload();
  await button(page, 'Blocked').click();
  assert.equal(await page.getByLabel('Why has work stopped?').inputValue(), 'No bricks');
});

inPage('taking a task does not undo the finish that came while the question was open', async (page) => {
  const id = await add('Nearly done', { status: 'in_progress' });
  await page.goto(`/task/${id}`);
  await button(page, 'Open').click();
  await page.getByText('Take it from ada?').waitFor();
  await tool('task_update', { task_id: id, status: 'done' });
  await button(page, 'Take it').click();
  await page.getByText('is now done (ada)').waitFor();
  assert.equal((await get(id)).status, 'completed');
});

inPage('finishing a held task names the hold and the missing proof together', async (page) => {
  const id = await add('Half done', { status: 'in_progress', criteria: ['It is fast. First of all', 'It is small'] });
  await tool('task_update', { task_id: id, criteria: ['It is fast. First of all'] });
  await page.goto(`/task/${id}`);
  await page.locator('.dropped').getByText('It is small').waitFor();
  await button(page, 'Done').click();
  await page.locator('dialog').getByText(/ada holds this task.*It is fast\. First of all\) is not met/).waitFor();
  await button(page, 'Take it and finish anyway').click();
  await page.locator('.facts').getByText('Forced').waitFor();
  assert.equal((await get(id)).proof.verdict, 'forced');
});

inPage('a note that looks like a credential is saved only on request', async (page) => {
  const id = await add('Careful');
  await page.goto(`/task/${id}`);
  await page.getByLabel('Add a note').fill(`ghp_${'aB3'.repeat(12)}`);
  await button(page, 'Add note').click();
  await button(page, 'Cancel').click();
  assert.equal((await get(id)).notes?.length ?? 0, 0);
  await button(page, 'Add note').click();
  await button(page, 'It is no secret').click();
  await page.locator('.note').waitFor();
});

inPage('a task is deleted and restored', async (page) => {
  const id = await add('Deleted by mistake');
  await page.goto(`/task/${id}`);
  await button(page, 'Delete').click();
  await page.getByText('In the trash. Deleted by Test').waitFor();
  await page.getByRole('link', { name: 'Trash' }).click();
  await button(page.locator('.row', { hasText: 'Deleted by mistake' }), 'Restore').click();
  await page.getByText('The trash is empty').waitFor();
  await page.getByRole('link', { name: 'Board', exact: true }).click();
  await card(page, 'open', id).press('Delete');
  await card(page, 'open', id).waitFor({ state: 'detached' });
  await button(page, 'Undo').last().click();
  await card(page, 'open', id).waitFor();
});

inPage('a double click on Restore restores one task', async (page) => {
  for (const name of ['Twin one', 'Twin two']) await tool('forget', { target: await add(name) });
  await page.goto('/trash?search=twin');
  const first = await button(page, 'Restore').first().boundingBox();
  await page.mouse.move(first.x + 5, first.y + 5);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await page.locator('.row').nth(1).waitFor({ state: 'detached' }); // the other is now under the pointer
  }
  await page.reload();
  await page.locator('.row', { hasText: 'Twin one' }).waitFor();
});

inPage('markup and javascript: links stay text', async (page) => {
  const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>';
  const agent = '<img src=x onerror=alert(3)>';
  const text = `${markup}\n\n[click](javascript:alert(4)) <javascript:alert(5)> ![picture](${url}/healthz) [safe](https://example.com/)`;
  const first = await add(`First ${markup}`);
  const id = await add(markup, { description: text, note: text, labels: [markup], criteria: [markup], paths: [agent], depends_on: [first], status: 'blocked', agent });
  await tool('message_send', { agent, to: 'human', text });
  await tool('claim', { agent, paths: [agent], reason: markup });
  await tool('forget', { target: await add(`Gone ${markup}`), reason: markup, agent });
  for (const path of ['/', '/inbox', '/plan', '/agents', '/messages', '/trash', `/?search=${encodeURIComponent(markup)}`, `/task/${id}`]) {
    await page.goto(path);
    await page.locator('main').getByText(markup).first().waitFor();
    assert.equal(await page.locator('main :is(img, script), [href^="javascript" i], [onerror]').count(), 0, path);
  }
  const description = page.locator('article .markdown').first();
  assert.match(await description.innerText(), /<script>alert\(2\).*click \(javascript:alert\(4\)\) javascript:alert\(5\)/s);
  assert.deepEqual(await description.locator('a').evaluateAll((links) => links.map((a) => a.href)), [`${url}/healthz`, 'https://example.com/']);
});

inPage('a task is created, linked and moved by keyboard alone', async (page) => {
  const needed = await add('Pour the foundations');
  await page.goto('/?search=walls');
  await page.getByText('No match').first().waitFor();
  await page.keyboard.press('n');
  await page.keyboard.type('Build the walls');
  await page.keyboard.press('Escape');
  await page.getByText('Discard what you typed?').waitFor();
  await page.keyboard.press('Escape');
  await field(page, 'due_at').fill('03/04/2026');
  await page.keyboard.press('Control+Enter');
  await page.getByText(/ambiguous/).waitFor();
  await field(page, 'due_at').fill('2999-01-01 09:00');
  await field(page, 'find_depends_on').fill('foundat');
  await page.locator('.suggestions button').press('Enter');
  await page.keyboard.press('Control+Enter');
  await closed(page);
  const id = await page.locator('.card').getAttribute('data-id');
  const { due_at: due, depends_on: dependsOn } = await get(id);
  assert.deepEqual([due, dependsOn], ['2999-01-01T17:00:00Z', [needed]]);

  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('3');
  await page.keyboard.type('No bricks');
  await page.keyboard.press('Control+Enter');
  await closed(page);
  await card(page, 'blocked', id).getByText('No bricks').waitFor();
  await page.keyboard.press('4');
  await card(page, 'done', id).waitFor();
  await page.keyboard.press('Enter');
  await page.locator('.graph').getByRole('link', { name: 'Pour the foundations' }).waitFor();
  await page.keyboard.press('Escape');
  await card(page, 'done', id).waitFor();
  assert.equal(page.url(), `${url}/?search=walls`);
});

inPage('dragging a held task asks before taking it', async (page) => {
  const id = await add('Held by bob', { status: 'in_progress', agent: 'bob' });
  await page.goto('/?owner=bob');
  await card(page, 'in_progress', id).dragTo(page.locator('.column[data-status="open"]'));
  await page.getByText('Take it from bob?').waitFor();
  assert.equal((await get(id)).owner, 'bob');
  await button(page, 'Take it').click();
  await card(page, 'in_progress', id).waitFor({ state: 'detached' });
  assert.equal((await tool('status', { agent: 'bob' })).lost[0].task, id);
});

inPage('filters are kept in the URL', async (page) => {
  const id = await add('Filter me', { labels: ['rare'] });
  await page.goto('/');
  await page.getByPlaceholder('Label').fill('rare');
  await page.getByLabel('Search').fill('filter');
  await page.getByLabel('Ready only').check();
  assert.equal(page.url(), `${url}/?labels=rare&search=filter&ready=1`);
  await page.reload();
  await card(page, 'open', id).waitFor();
  assert.equal(await page.locator('.card').count(), 1);
  assert.equal(await page.getByPlaceholder('Label').inputValue(), 'rare');
  await page.getByText('Clear filters').click();
  await page.locator('.card').nth(1).waitFor();
});

inPage('a message for human is shown and answered', async (page) => {
  await page.goto('/');
  const { message } = await tool('message_send', { agent: 'cy', to: 'human', text: 'May I deploy?' });
  await page.locator('#unread').click();
  await button(page.locator('.message', { hasText: 'May I deploy?' }), 'Reply').click();
  await page.keyboard.type('Go ahead');
  await page.reload(); // keeps the draft
  await button(page.locator('.message', { hasText: 'May I deploy?' }), 'Reply').click();
  await button(page, 'Send').click();
  await page.locator('.message').getByText('Go ahead').waitFor();
  await page.locator('#unread').waitFor({ state: 'hidden' });
  const { inbox } = await tool('status', { agent: 'cy' });
  assert.deepEqual(inbox.map((m) => [m.from, m.text, m.reply_to]), [['Test', 'Go ahead', message.id]]);
});

inPage('a note whose answer is lost is kept, and saved once', async (page) => {
  const id = await add('Flaky network');
  await page.goto(`/task/${id}`);
  await page.route(`**/todos/${id}?*`, async (route) => {
    await route.fetch();
    await route.abort();
  }, { times: 1 });
  await page.getByLabel('Add a note').fill('Only once');
  await button(page, 'Add note').click();
  await page.getByText('cannot be reached').waitFor();
  assert.equal(await page.getByLabel('Add a note').inputValue(), 'Only once');
  await button(page, 'Add note').click();
  await page.waitForFunction(() => document.querySelector('.composer textarea').value === '');
  assert.equal((await get(id)).notes.length, 1);
});

inPage('a message whose answer is lost is sent once', async (page) => {
  await page.goto('/messages?to=dee');
  await page.route('**/ui/messages?*', async (route) => {
    await route.fetch();
    await route.abort();
  }, { times: 1 });
  await page.getByLabel('Write a message').fill('Only once');
  await button(page, 'Send').click();
  await page.getByText('cannot be reached').waitFor();
  await button(page, 'Send').click();
  await page.waitForFunction(() => document.querySelector('.composer textarea').value === '');
  assert.equal((await tool('status', { agent: 'dee' })).inbox.length, 1);
});

inPage('every page fits a phone, in light and dark', async (page) => {
  const long = 'W'.repeat(200);
  const id = await add(long, { description: long, labels: [long], paths: [long], status: 'in_progress', agent: long.slice(0, 64), parent: await add(`Parent ${long}`) });
  await tool('message_send', { agent: long.slice(0, 64), to: 'human', text: long });
  await tool('forget', { target: await add(`Gone ${long}`), reason: long });
  await page.setViewportSize({ width: 360, height: 740 });
  for (const path of ['/', `/task/${id}`, '/plan', '/agents', '/messages', '/trash']) {
    await page.goto(path);
    await page.locator('main').getByText(long).first().waitFor();
    const spill = await page.evaluate(() => [...document.querySelectorAll('html, main, .cards, .rows')].map((e) => e.scrollWidth - e.clientWidth));
    assert.equal(Math.max(...spill), 0, path);
  }
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  };
  assert.ok(await brightness('dark') < 50 && await brightness('light') > 200);
});

inPage('signing out ends the token', async (page) => {
  await page.goto('/');
  await page.getByLabel('Keys and settings').click();
  await button(page, 'Sign out').click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});
