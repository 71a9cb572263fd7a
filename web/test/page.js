// A tab, as a visitor uses it. Clicks and keys are real ones.

import assert from "node:assert/strict";
import { until } from "./driver.js";

const KEYS = {
  Backspace: "\uE003",
  Enter: "\uE007",
  Control: "\uE009",
  Escape: "\uE00C",
  Space: " ",
  End: "\uE010",
  Left: "\uE012",
  Up: "\uE013",
  Right: "\uE014",
  Down: "\uE015",
};

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
const pattern = (text = "") => (text instanceof RegExp ? text.source : escaped(text));

/** The tab that the driver is on. */
let current;

export class Page {
  #call;
  #handle;
  #isPhone;

  /** No driver makes a window as narrow as a phone, so there the page is in a frame. */
  static async open(call, server, path, { isPhone = false } = {}) {
    const page = Object.assign(new Page(), { server });
    [page.#call, page.#isPhone] = [call, isPhone];
    page.#handle = (await call("POST", "/window/new", { type: "tab" })).handle;
    await call("POST", "/window", { handle: page.#handle });
    current = undefined;
    await call("POST", "/url", { url: isPhone ? `${server.origin}/phone?${path}` : server.base + path });
    await page.until(() => window.shown && document.readyState === "complete");
    server.pages.add(page);
    return page;
  }

  async #send(method, path, body) {
    if (current !== this) {
      await this.#call("POST", "/window", { handle: this.#handle });
      if (this.#isPhone) await this.#call("POST", "/frame", { id: 0 });
      current = this;
    }
    return this.#call(method, path, body);
  }

  /** Another tab of the same visitor. */
  beside(path) {
    return Page.open(this.#call, this.server, path);
  }

  async close() {
    this.server.pages.delete(this);
    await this.#send("DELETE", "/window");
    await this.#call("POST", "/window", { handle: (await this.#call("GET", "/window/handles"))[0] });
    current = undefined;
  }

  /** Runs a function in the page. */
  run(work, ...args) {
    return this.#send("POST", "/execute/sync", { script: `return (${work})(...arguments)`, args });
  }

  /** A page that is being left cannot answer, so an error counts only if it lasts. */
  until(test, ...args) {
    const errors = [];
    const attempt = () => this.run(test, ...args).catch((error) => void errors.push(error));
    const text = () =>
      this.run(() =>
        shown(".status, .error, .headline, .notice, .spelling, .caption")
          .map((it) => it.textContent.slice(0, 300))
          .join("\n"),
      );
    return until(
      attempt,
      async () => `${test} of ${JSON.stringify(args)} (${errors.at(-1) ?? "no error"}) in:\n${await text()}`,
    );
  }

  /** Does what leaves the page, and waits for the next. */
  async leave(act) {
    await this.run(() => void Object.assign(window, { isOld: true }));
    await act();
    current = undefined;
    await this.until(() => !window.isOld && window.shown && document.readyState === "complete");
  }

  reload() {
    return this.leave(() => this.run(() => void setTimeout(() => location.reload())));
  }

  /** If only the part after `#` differs, the page stays. */
  goto(path) {
    return this.#send("POST", "/url", { url: this.server.base + path });
  }

  /** Waits until an element is on show with this text in it, and gives it. */
  sees(selector, text) {
    return this.until((...wanted) => shown(...wanted)[0], selector, pattern(text));
  }

  lacks(selector, text) {
    return this.until((...wanted) => shown(...wanted).length === 0, selector, pattern(text));
  }

  texts(selector) {
    return this.run((selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent), selector);
  }

  value(selector) {
    return this.run((selector) => document.querySelector(selector).value, selector);
  }

  /** Of the first element on show, in the page's pixels. */
  async box(selector, text) {
    const measure = (element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return { left, right, top: top + scrollY, bottom: bottom + scrollY };
    };
    return this.run(measure, await this.sees(selector, text));
  }

  /** Waits until the board shows these rows, drawn or written. */
  board(...rows) {
    return this.sees(".board", new RegExp(`^${escaped(rows.join("\n"))}$`));
  }

  /** Clicks until a click has landed on the element, which may move or be replaced meanwhile. */
  async click(selector, text) {
    const takeAim = (element) => {
      window.aim = element;
      element.scrollIntoView({ block: "center" });
    };
    const attempt = async () => {
      const element = await this.sees(`:is(${selector}):not([inert] *)`, text);
      await this.run(takeAim, element);
      await this.#send("POST", `/element/${Object.values(element)[0]}/click`, {});
      return (await this.until(() => ({ hasLanded: !window.aim }))).hasLanded;
    };
    const missed = (error) => assert.match(error.kind ?? "", /stale element|click intercepted/, error);
    await until(
      () => attempt().catch(missed),
      () => `a click to land on ${selector}`,
    );
  }

  /** Clicks on the spot where an element now is: sooner again than a driver could, and in a picture too. */
  async clickSpot(selector, text, times = 1) {
    const click = async (element, times) => {
      element.scrollIntoView({ block: "center" });
      const { x, y, width, height } = element.getBoundingClientRect();
      for (let count = 0; count < times; count++) {
        document
          .elementFromPoint(x + width / 2, y + height / 2)
          .dispatchEvent(new MouseEvent("click", { bubbles: true }));
        await new Promise((later) => setTimeout(later, 50 * count));
      }
    };
    await this.run(click, await this.sees(selector, text), times);
  }

  /** Presses a button, and gives each question its reply: a text, true or false. */
  async press(name, ...replies) {
    await this.expect(...replies);
    await this.click("button", new RegExp(`^${escaped(name)}$`));
    await this.until(() => window.replies.length === 0);
  }

  expect(...replies) {
    return this.run((replies) => void window.replies.push(...replies), replies);
  }

  /** Each is a letter, a name such as "Left", or "Control+a". */
  keys(...keys) {
    const actions = keys.flatMap((key) => {
      const values = key.split(/(?<=.)\+/).map((name) => KEYS[name] ?? name);
      return [
        ...values.map((value) => ({ type: "keyDown", value })),
        ...values.toReversed().map((value) => ({ type: "keyUp", value })),
      ];
    });
    return this.#send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  async focus(selector) {
    await this.run((element) => element.focus(), await this.sees(selector));
  }

  /** Replaces what a field or an editor holds, as pasting would. */
  async fill(selector, text) {
    await this.focus(selector);
    await this.keys("Control+a", "Backspace");
    const paste = (text) => {
      const field = document.activeElement;
      if (!field.isContentEditable) return void document.execCommand("insertText", false, text);
      const clipboardData = { getData: (type) => (type === "text/plain" ? text : "") };
      field.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
    };
    if (text) await this.run(paste, text);
  }

  async choose(selector, value) {
    const choose = (selector, value) => {
      const select = document.querySelector(selector);
      if (![...select.options].some((option) => option.value === value)) return false;
      select.value = value;
      return ["input", "change"].map((name) => select.dispatchEvent(new Event(name, { bubbles: true })));
    };
    await this.until(choose, selector, value);
  }

  async upload(label, name, buffer) {
    const give = (input, name, bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], name));
      input.files = transfer.files;
      input.dispatchEvent(new Event("change"));
    };
    await this.run(give, await this.sees("[type=file]", label), name, [...buffer]);
  }

  /** Sets a value under the Limits of a part of the page. */
  async limit(name, value, part = "main") {
    if (await this.run((part) => shown(`${part} .limits`).length === 0, part)) await this.click(`${part} .toggle`);
    await this.fill(`${part} [name=${name}]`, String(value));
  }

  /** The elements on show that reach past the page's side, or hide some of what they hold. */
  clipped() {
    const find = () => {
      const isCut = (it) =>
        getComputedStyle(it).overflow !== "visible" &&
        (it.scrollWidth > it.clientWidth + 1 || (it.scrollHeight > it.clientHeight + 1 && !it.matches(".tall")));
      const isOutside = (it) => it.getBoundingClientRect().right > document.documentElement.clientWidth + 1;
      const all = shown("main *:not(svg *, .editor *, input, textarea)");
      return all.filter((it) => isCut(it) || isOutside(it)).map((it) => it.outerHTML.slice(0, 90));
    };
    return this.run(find);
  }

  async screenshot() {
    return Buffer.from(await this.#send("GET", "/screenshot"), "base64");
  }
}
