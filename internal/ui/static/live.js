// Keeps the page current without moving the reader, and says when it is not.
const pause = 2000;
const patience = 5000;

const element = (id) => document.getElementById(id);
const main = element("main");

function say(id, words) {
  // A screen reader would repeat what is set again.
  if (element(id).textContent !== words) element(id).textContent = words;
}

// morph changes only what differs, so focus, scrolling and whatever is open stay as they are.
function morph(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const key = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const unused = Map.groupBy(shown.childNodes, key);
  const children = Array.from(fresh.childNodes, (child) => {
    const kept = unused.get(key(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const gone of [...unused.values()].flat()) gone.remove();
  children.forEach((child, at) => {
    if (shown.childNodes[at] !== child) shown.insertBefore(child, shown.childNodes[at] ?? null);
  });
}

function show(fresh) {
  const focused = document.activeElement;
  const wasPartial = "partial" in main.dataset;
  const { top } = focused.getBoundingClientRect();
  morph(main, fresh);
  // The browser holds on to what is at the top of the window, but the reader is where the focus is.
  if (focused !== main && main.contains(focused) && top >= 0 && top < innerHeight) scrollBy(0, focused.getBoundingClientRect().top - top);
  // What has moved has lost the focus.
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  if (wasPartial && !("partial" in main.dataset) && scrollY === 0) element(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView();
}

function pausedFor() {
  if (element("live")?.checked === false) return "Paused: Live is off.";
  return getSelection().isCollapsed ? "" : "Paused while text is selected.";
}

function showAge() {
  say("paused", pausedFor());
  if (!main.dataset.read) return;
  const seconds = Math.max(Math.round((Date.now() - main.dataset.read) / 1000), 0);
  const age = seconds < 120 ? `${seconds}s` : seconds < 7200 ? `${Math.floor(seconds / 60)}m` : `${Math.floor(seconds / 3600)}h`;
  say("age", `Read ${age} ago.`);
}

// It asks even while paused, to know whether the cluster still answers.
async function refresh() {
  let stale = "Out of date: podsteward ui does not answer. Is it still running?";
  const page = await fetch(location.href, { signal: AbortSignal.timeout(patience) })
    .then((response) => response.text())
    .then((text) => new DOMParser().parseFromString(text, "text/html"), () => null);
  if (page?.getElementById("stale")) {
    stale = page.getElementById("stale").textContent;
    if (!pausedFor()) show(page.getElementById("main"));
    if (!main.dataset.read) say("age", page.getElementById("age").textContent);
  }
  say("stale", stale);
  document.body.classList.toggle("stale", stale !== "");
  document.body.dataset.refreshes = Number(document.body.dataset.refreshes ?? 0) + 1;
  showAge();
}

async function follow() {
  const ticking = setInterval(showAge, 1000);
  document.addEventListener("selectionchange", showAge);
  element("live")?.addEventListener("change", showAge);
  showAge();
  while ("refresh" in main.dataset) {
    await new Promise((resolve) => {
      if (!document.hidden) setTimeout(resolve, "partial" in main.dataset ? pause / 4 : pause);
      document.onvisibilitychange = resolve;
    });
    if (!document.hidden) await refresh();
  }
  clearInterval(ticking);
}

main.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const content = target.previousElementSibling;
  await navigator.clipboard.writeText(content.textContent).then(
    () => (target.textContent = "Copied"),
    () => getSelection().selectAllChildren(content),
  );
});

if ("refresh" in main.dataset) follow();
