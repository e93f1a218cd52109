// The board with 10,000 tasks. Run by TestTenThousandTasksInChromium.
import assert from 'node:assert/strict';
import { add, card, inPage } from './browser.js';

inPage('only the first cards are drawn, and any task can be found', async (page) => {
  await page.goto('/');
  await page.locator('.total').getByText('5,000').nth(1).waitFor();
  assert.equal(await page.locator('.card').count(), 100);
  await page.getByText('Show more (4,950 left)').first().click();
  await page.getByText('Show more (4,750 left)').waitFor();

  await card(page, 'open', await add('Arrives live', { priority: 'urgent' })).waitFor();
  await page.getByLabel('Search').fill('09999');
  await page.waitForFunction(() => document.querySelectorAll('.card').length === 1);
  await card(page, 'review', 'task-9999').click();
  await page.getByRole('heading', { name: 'Task number 09999' }).waitFor();
});

inPage('the plan and the inbox draw a bounded number too', async (page) => {
  await page.goto('/plan');
  await page.getByText(/The first 200 of 5,00\d tasks/).waitFor();
  await page.goto('/inbox');
  await page.getByText('And 4,800 more.').waitFor();
});
