// Shows one view at a time, the selected step's card, and the path of the open finding.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function showView() {
  const views = all("section");
  const shown = views.find((view) => `#${view.id}` === decodeURI(location.hash)) ?? views[0];
  for (const view of views) view.hidden = view !== shown;
  for (const link of all("nav a")) {
    link.classList.toggle("current", link.getAttribute("href") === `#${shown.id}`);
  }
  if (!shown.querySelector(".finding[open]")) {
    shown.querySelector(".finding:not(.mild)")?.setAttribute("open", "");
  }
  scrollTo(0, 0);
}

function select(view, id) {
  for (const card of all("[data-about]", view)) card.hidden = card.dataset.about !== id;
  for (const part of all("[data-part]", view)) {
    part.classList.toggle("selected", part.dataset.part === id);
  }
  view.querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  view.querySelector("aside").scrollTo(0, 0);
}

function badge(part, numbers) {
  const words = numbers.length > 3 ? `${numbers[0]} … ${numbers.at(-1)}` : numbers.join(", ");
  if (!(part instanceof SVGElement)) {
    part.append(Object.assign(document.createElement("em"), { textContent: words }));
    part.lastChild.classList.add("badge");
    return;
  }
  const add = (parent, name, attributes) => {
    const made = parent.appendChild(document.createElementNS(part.namespaceURI, name));
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    return made;
  };
  const box = part.getBBox();
  const group = add(part, "g", { class: "badge", transform: `translate(${box.x} ${box.y})` });
  const width = 10 + 5 * words.length;
  add(group, "rect", { x: -7, y: -7, width, height: 15, rx: 7.5 });
  add(group, "text", { x: width / 2 - 7, y: 3.7 }).textContent = words;
}

function showPath(view) {
  const path = JSON.parse(view.querySelector(".finding[open]")?.dataset.path ?? "{}");
  view.classList.toggle("tracing", Object.keys(path).length > 0);
  for (const old of all(".badge", view)) old.remove();
  for (const part of all("[data-part]", view)) {
    const numbers = path[part.dataset.part];
    part.classList.toggle("taken", numbers !== undefined);
    if (numbers?.length) badge(part, numbers);
  }
}

for (const finding of all(".finding")) {
  finding.addEventListener("toggle", () => {
    const view = finding.closest("section");
    for (const other of finding.open ? all(".finding", view) : []) other.open = other === finding;
    showPath(view);
  });
}

function choose({ target }) {
  const chosen = target.closest("[data-shows], [role=button], .canvas");
  if (chosen) select(chosen.closest("section"), chosen.dataset.shows ?? chosen.dataset.part ?? "");
}

addEventListener("click", choose);
addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
addEventListener("hashchange", showView);
showView();
