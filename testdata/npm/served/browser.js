// What the browser tests share: one Chromium, signed in once, and an agent's view of the same server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';

export const { BATON_URL: url, BATON_SIGN_IN: signInLink, BATON_TOKEN: token, BATON_REPO: repo } = process.env;

export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, chromiumSandbox: process.getuid?.() !== 0 });
after(() => browser.close());

export const context = await browser.newContext({ baseURL: url, locale: 'en-GB', timezoneId: 'America/Los_Angeles' });
context.setDefaultTimeout(60_000);
const first = await context.newPage();
await first.goto(signInLink);
await first.getByText('Live', { exact: true }).waitFor();
export const landedOn = first.url();
await first.close();

// inPage is a test with a tab of its own, which fails on a script error, a breach of the content policy or a request to another server.
export function inPage(name, run) {
  test(name, async () => {
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    page.on('dialog', (dialog) => {
      faults.push(`a script opened a dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    try {
      await run(page);
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  });
}

export async function tool(name, args) {
  const response = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: { agent: 'ada', ...args } } }),
  });
  const { result } = await response.json();
  assert.ok(!result.isError && !['invalid', 'conflict', 'not_found'].includes(result.structuredContent.status), result.content[0].text);
  return result.structuredContent;
}

export const add = async (content, fields) => (await tool('todo', { action: 'create', content, client_mutation_id: content.slice(0, 100), ...fields })).item.id;

export const get = async (id) => (await tool('todo', { action: 'get', todo_id: id })).item;

export const card = (page, status, id) => page.locator(`.column[data-status="${status}"] .card[data-id="${id}"]`);

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });

export const closed = (page) => page.locator('dialog').waitFor({ state: 'detached' });

export const field = (page, name) => page.locator(`dialog [name="${name}"]`);

export const row = (page, id) => page.locator(`.row[data-id="${id}"]`);

export const git = (...args) => execFileSync('git', args, { cwd: repo });

export function commit(file, text, message) {
  writeFileSync(`${repo}/${file}`, text);
  git('add', file);
  git('commit', '-qm', message);
}
