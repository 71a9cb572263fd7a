// Runs first in every page under test. It reports errors, and answers the page's questions as the test has said.

const report = (trouble) => navigator.sendBeacon("/trouble", String(trouble));
addEventListener("error", ({ message }) => report(message));
addEventListener("unhandledrejection", ({ reason }) => report(reason?.stack ?? reason));
addEventListener("securitypolicyviolation", ({ blockedURI }) => report(`a request for ${blockedURI}`));

window.replies = [];
window.confirm = window.prompt = (question) =>
  window.replies.length > 0 ? window.replies.shift() : void report(`nobody expected: ${question}`);

// A browser without a window may have no clipboard, or refuse it.
Object.defineProperty(navigator, "clipboard", {
  configurable: true,
  value: { writeText: async (text) => void Object.assign(window, { copied: text }) },
});

/** The elements on show that a selector finds, if their text or their label fits a pattern. */
window.shown = (selector, pattern = "") =>
  [...document.querySelectorAll(selector)].filter(
    (element) =>
      element.checkVisibility({ visibilityProperty: true }) &&
      [element.textContent, element.ariaLabel ?? element.textContent].some((text) =>
        new RegExp(pattern, "s").test(text),
      ),
  );

/** What the next click is meant for, until it has landed there. */
window.aim = undefined;

// A page that is still filling can move between a driver's look and its click, which then must do nothing.
for (const type of ["mousedown", "mouseup", "click"]) {
  const guard = (event) => {
    if (window.aim?.contains(event.target) === false) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (type === "click") {
      window.aim = undefined;
    }
  };
  addEventListener(type, guard, { capture: true });
}
