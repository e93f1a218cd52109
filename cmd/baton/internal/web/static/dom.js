// Builds elements. Text always goes in as text; only markdown() makes HTML of it.

export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split('.');
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(' ');
  return build(element, attributes, children);
}

export function svg(name, attributes, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

const policy = window.trustedTypes?.createPolicy('markdown', { createHTML: (html) => html });

// markdown shows HTML that the server rendered, and nothing else.
export function markdown(html) {
  const element = h('div.markdown', { dir: 'auto' });
  element.innerHTML = policy ? policy.createHTML(html) : html;
  for (const box of element.querySelectorAll('input')) box.ariaLabel = box.checked ? 'Ticked' : 'Not ticked';
  for (const wide of element.querySelectorAll('pre, table')) wide.tabIndex = 0; // so that keys can scroll it
  return element;
}

// fill sets an element's children, but leaves in place those that look the same
// as before, so that a live update disturbs neither focus, selection nor a drag.
// A child's handlers must therefore depend only on what its markup shows.
export function fill(parent, ...children) {
  const old = new Map([...parent.childNodes].map((node) => [looks(node), node]));
  const wanted = present(children).map((child) => {
    const node = child instanceof Node ? child : new Text(child);
    const same = old.get(looks(node));
    old.delete(looks(node));
    return same ?? node;
  });
  const keep = new Set(wanted);
  for (const node of [...parent.childNodes]) if (!keep.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const firstLooks = new WeakMap();

function looks(node) {
  if (!firstLooks.has(node)) firstLooks.set(node, node.outerHTML ?? node.data);
  return firstLooks.get(node);
}

// keepPlace runs update, and leaves the reader where they were: what it replaces or moves gets its focus and its scrolling back.
export function keepPlace(update) {
  const main = document.querySelector('main');
  const all = () => [main, ...main.querySelectorAll('*')];
  const focused = document.activeElement;
  const scrolled = all().filter((e) => e.scrollTop || e.scrollLeft).map((e) => [e, pathTo(e), e.scrollLeft, e.scrollTop]);
  update();
  for (const [element, path, left, top] of scrolled) {
    const now = element.isConnected ? element : main.querySelector(path);
    if (now && !now.scrollTop && !now.scrollLeft) now.scrollTo(left, top);
  }
  if (focused === document.body || document.activeElement !== document.body) return;
  (focused.isConnected ? focused : all().find((e) => identity(e) === identity(focused)))?.focus({ preventScroll: true });
}

const pathTo = (e) => (e.matches('main') ? ':scope' : `${pathTo(e.parentElement)} > :nth-child(${[...e.parentElement.children].indexOf(e) + 1})`);

// identity is the same for a control and the one that takes its place.
const identity = (e) => e.dataset.focus ?? [e.tagName, e.closest('[data-id]')?.dataset.id, e.getAttribute('href') ?? e.ariaLabel ?? e.textContent].join();

// markFocus is called before an action of the user's that may take the focused control away. If it has, the
// function that this returns gives the focus to the control that now stands in its place.
export function markFocus() {
  const controlsIn = (e) => [...e.querySelectorAll('a[href], button, input, textarea, summary')].filter((control) => control.checkVisibility());
  const focused = document.activeElement;
  const places = [];
  for (let e = focused.parentElement; e?.closest('main'); e = e.parentElement) places.push([e, controlsIn(e).indexOf(focused)]);
  return () => {
    if (document.activeElement !== document.body) return;
    const [controls, index] = places.map(([e, at]) => [e.isConnected ? controlsIn(e) : [], at]).find(([found]) => found.length) ?? [[document.querySelector('main')], 0];
    controls[Math.max(0, Math.min(index, controls.length - 1))].focus();
  };
}

// hasText reports whether a box has more than spaces, and otherwise tells the user so.
export function hasText(input) {
  input.setCustomValidity(input.value.trim() ? '' : 'Write something here first.');
  const valid = input.reportValidity();
  input.setCustomValidity('');
  return valid;
}
