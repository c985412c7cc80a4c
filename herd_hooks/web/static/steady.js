// A button with `data-steady` takes a press only if it was already in its place, and meant the same, for a moment
// before the finger came down. The attribute's value stands for what the button means.

const SETTLES_AFTER = 500;
const changedAt = new WeakMap();
let pressedAt = null;

function survey() {
  const found = new Map();
  for (const button of document.querySelectorAll("[data-steady]")) {
    const { left, top } = button.getBoundingClientRect();
    found.set(button, { left, top, meaning: button.dataset.steady + button.disabled });
  }
  return found;
}

/** Change the document, and note which buttons that has made, moved or changed. */
export function noting(change) {
  const before = survey();
  change();
  for (const [button, { left, top, meaning }] of survey()) {
    const was = before.get(button);
    const isSame = was?.meaning === meaning && Math.hypot(was.left - left, was.top - top) < 3;
    if (!isSame) changedAt.set(button, performance.now());
  }
}

export function guardPresses(onRefused) {
  const onPress = (event) => (pressedAt = event.timeStamp);
  addEventListener("pointerdown", onPress, true);
  addEventListener("pointercancel", () => (pressedAt = null), true);
  addEventListener("keydown", (event) => event.repeat || onPress(event), true);
  addEventListener(
    "click",
    (event) => {
      const button = event.target.closest("[data-steady]");
      const began = pressedAt ?? event.timeStamp; // a screen reader may send the click alone
      pressedAt = null;
      if (button && began < changedAt.get(button) + SETTLES_AFTER) {
        event.preventDefault();
        event.stopPropagation();
        onRefused();
      }
    },
    true,
  );
  // A key that is held down must not go on to answer whatever gets the focus next.
  addEventListener("keydown", (event) => event.repeat && event.target.matches("[data-steady]") && event.key !== "Tab" && event.preventDefault(), true);
}
