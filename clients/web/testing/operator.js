const VIEWPORT = { width: 1024, height: 640 };
const PATIENCE_MS = 60_000;
/** Chromium itself logs each request that is refused or gets no answer, and no page can stop that. */
const ABOUT_A_REQUEST = /^Failed to load resource: .*\/admin\/v1\//;

/** Someone at the console, with a browser of their own. They act only by keyboard and mouse. */
export class Operator {
  /** Uncaught exceptions, and what the page has logged as errors. */
  errors = [];

  /** Opens the console as the address that `dev` prints does. The test fails if the page has had an error. */
  static async open(test, browser, { url, token }) {
    // A map that glides would keep a core busy where there is no graphics processor.
    const context = await browser.newContext({ viewport: VIEWPORT, reducedMotion: 'reduce' });
    const operator = new Operator(await context.newPage());
    test.after(async () => {
      await context.close();
      if (operator.errors.length > 0) throw new Error(operator.errors.join('\n'));
    });
    await operator.page.goto(`${url}console/${token ? `#token=${token}` : ''}`);
    return operator;
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.errors.push(error.stack));
    page.on('console', (line) => {
      const text = `${line.text()} (${line.location().url})`;
      if (line.type() === 'error' && !ABOUT_A_REQUEST.test(text)) this.errors.push(text);
    });
  }

  /** Waits until something that matches the selector, and has that text in it, is visible. */
  async sees(selector, text) {
    const found = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await found.waitFor();
    return found;
  }

  async clicks(selector, text) {
    await (await this.sees(selector, text)).click();
  }

  /** Searches, and waits for the panel with this title. */
  async finds(text, title = text) {
    await this.page.getByLabel('Search').fill(text);
    await this.page.keyboard.press('Enter');
    await this.page.waitForURL(({ hash }) => hash && !hash.startsWith('#search'));
    await this.sees('#inspector h2', title);
  }

  /** Opens an action's dialog, and fills in its fields, which go by how their labels begin. */
  async begins(action, fields = {}) {
    await this.page.getByRole('button', { name: action, exact: true }).click();
    await this.fills(fields);
  }

  async fills(fields) {
    for (const [label, value] of Object.entries(fields)) {
      const labels = this.page.locator('dialog label', { hasText: new RegExp(`^${label}`) });
      const control = labels.locator('input, select, textarea').first();
      const type = await control.evaluate((it) => it.type);
      if (type === 'file') await control.setInputFiles(value);
      else if (type === 'checkbox') await control.setChecked(value);
      else if (type === 'select-one') await control.selectOption(value);
      else await control.fill(value);
    }
  }

  submits() {
    return this.clicks('dialog .primary');
  }

  /** Confirms the open dialog, and waits until its action is done. */
  async confirms() {
    await this.submits();
    await this.page.locator('dialog').waitFor({ state: 'detached' });
    // A list holds still under the pointer, and one may lie where the button was.
    await this.page.mouse.move(0, 0);
  }

  /** Confirms the open dialog, and waits for the one that follows it, which has this title. */
  async proceedsTo(title) {
    await this.submits();
    await this.sees('dialog h2', title);
  }

  async does(action, fields) {
    await this.begins(action, fields);
    await this.confirms();
  }

  /** The reasons of the history's lines, the latest first. */
  reasons() {
    return this.page.locator('.history .badge').allTextContents();
  }
}
