import { until } from '../../../clients/web/testing/wait.js';

const VIEWPORT = { width: 640, height: 400 };
/** Drawing in software costs by the pixel and by the frame. This leaves the layout as it is. */
const PIXEL_RATIO = 0.25;
const FRAME_MS = 150;
const PATIENCE_MS = 60_000;

/** The camera starts by looking north, which is towards -z. */
export const NORTH = 'KeyW';
export const SOUTH = 'KeyS';
export const EAST = 'KeyD';
export const WEST = 'KeyA';

export const slot = (index) => `#slots [data-slot="${index}"]`;

/** Runs in the page, and gives it a frame no more often than every `globalThis.frameMs`. */
function slowFrames(frameMs) {
  const request = requestAnimationFrame;
  globalThis.frameMs = frameMs;
  globalThis.requestAnimationFrame = (onFrame) =>
    globalThis.frameMs > 0 ? setTimeout(() => request(onFrame), globalThis.frameMs) : request(onFrame);
}

/**
 * Someone with a browser of their own. They act only by keyboard and mouse. What is drawn on the canvas is
 * read from the page's `marchland` global, and all else from the document.
 */
export class Player {
  /** Uncaught exceptions, and the console's errors, since the last `takeErrors`. */
  #errors = [];

  /** Opens the page, which closes when the test ends. `query` goes into the address. */
  static async visit(test, browser, server, query = {}) {
    const player = await Player.arrive(test, browser);
    await player.open(server, query);
    return player;
  }

  /** As `visit`, and then waits until the character is in the world. */
  static async join(test, browser, server, name) {
    const player = await Player.visit(test, browser, server, { name });
    await player.untilPlaying();
    return player;
  }

  /** With a blank page. */
  static async arrive(test, browser) {
    const context = await browser.newContext({ viewport: VIEWPORT, deviceScaleFactor: PIXEL_RATIO });
    test.after(() => context.close());
    await context.addInitScript(slowFrames, FRAME_MS);
    return new Player(await context.newPage());
  }

  /** A blank page of the same browser. */
  async newTab() {
    return new Player(await this.page.context().newPage());
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.#errors.push(error.stack));
    page.on('console', (line) => {
      if (line.type() === 'error') this.#errors.push(`${line.text()} (${line.location().url})`);
    });
  }

  open({ httpUrl }, query = {}) {
    return this.page.goto(`${httpUrl}?${new URLSearchParams({ quality: 'low', ...query })}`);
  }

  /** For a test of what happens from one frame to the next. */
  async drawAtFullRate() {
    const frames = await this.page.evaluate(() => {
      globalThis.frameMs = 0;
      return globalThis.marchland.stats.frames;
    });
    await this.page.waitForFunction((before) => globalThis.marchland.stats.frames > before, frames);
  }

  async takeErrors() {
    // What was logged before this has arrived when it returns.
    await this.page.evaluate(() => {});
    return this.#errors.splice(0);
  }

  untilPlaying() {
    return this.page.locator('body[data-status=ready] #curtain.raised').waitFor({ state: 'attached' });
  }

  /** Waits until something that matches the selector, and has that text in it, is visible. */
  async sees(selector, text) {
    const found = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await found.waitFor();
    return found;
  }

  id() {
    return this.page.evaluate(() => globalThis.marchland.client.character);
  }

  /** The character as the server last told it. */
  own() {
    return this.page.evaluate(() => globalThis.marchland.client.own);
  }

  /** Where the latest frame shows an entity; undefined if it is not in the picture. */
  drawn(id) {
    return this.page.evaluate((wanted) => {
      const actor = globalThis.marchland.scene.actors.shown.find(({ entity }) => entity.id === wanted);
      return actor && { x: actor.x, z: actor.z };
    }, id);
  }

  /** Clicks in the picture, at an entity's feet or so many metres from them. */
  async clickOn(id, offset = {}) {
    const project = ([wanted, { x = 0, y = 0, z = 0 }]) => {
      const { scene, camera } = globalThis.marchland;
      const actor = scene.actors.shown.find(({ entity }) => entity.id === wanted);
      return actor && camera.project(actor.x + x, actor.y + y, actor.z + z) && camera.projected;
    };
    const { x, y } = await until('it is in the picture', () => this.page.evaluate(project, [id, offset]));
    await this.page.mouse.click(x, y);
  }

  /** Holds these keys down until `action` is over. */
  async holding(keys, action) {
    for (const key of keys) await this.page.keyboard.down(key);
    const result = await action();
    for (const key of keys) await this.page.keyboard.up(key);
    return result;
  }

  /** Walks until the server has the character where `hasArrived` wants it, and then until it stands. */
  async walk(key, hasArrived) {
    await this.holding([key], () =>
      until(`${key} leads to ${hasArrived}`, async () => hasArrived((await this.own()).position)),
    );
    await this.untilStanding();
  }

  untilStanding() {
    return until('the character stands', async () => {
      const { x, z } = (await this.own()).motion.velocity;
      return x === 0 && z === 0;
    });
  }

  /** From one selector to another, with these keys down. */
  async drag(from, to, ...keys) {
    const { page } = this;
    await page.locator(from).hover();
    await page.mouse.down();
    await this.holding(keys, async () => {
      const { x, y, width, height } = await page.locator(to).boundingBox();
      await page.mouse.move(x + width / 2, y + height / 4, { steps: 2 });
      await page.mouse.up();
    });
  }

  /** Opens the chat, and writes a line without sending it. */
  async write(text) {
    await this.page.keyboard.press('Enter');
    await this.page.keyboard.insertText(text);
  }

  async say(text) {
    await this.write(text);
    await this.page.keyboard.press('Enter');
  }

  /** Sends the line once the page shows whom it is for. */
  async whisper(text, name) {
    await this.write(text);
    await this.sees('#chat-recipient', new RegExp(`^${name}$`));
    await this.page.keyboard.press('Enter');
  }

  /** Toasts fade, so this looks for one from before its cause. */
  async isTold(text, action) {
    await Promise.all([this.sees('#toasts li', text), action()]);
  }

  press(name) {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  /** Waits until the open bag shows just this, as `{ 0: '3 wood' }`. */
  async seesInBag(wanted) {
    for (const [index, stack] of Object.entries(wanted)) {
      const [quantity, item] = stack.split(' ');
      await this.sees(`${slot(index)}[data-item="${item}"][data-quantity="${quantity}"]`);
    }
    const filled = this.page.locator('#slots .slot:not([data-item=""])');
    await until('the bag holds no more', async () => (await filled.count()) === Object.keys(wanted).length);
  }
}
