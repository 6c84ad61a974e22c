// The list of duels. Texts reach the page only as text nodes, and a duel's detail is built when it is opened.
"use strict";
(() => {
  const STEP = 50;
  const byId = (id) => document.getElementById(id);
  const { names, order, seated, groups, cases, texts, duels: rows } = JSON.parse(byId("data").textContent);
  if (!rows.length) return;
  const duels = rows.map(([number, first, second, at, score, left, right, reason, flipped]) => (
    { number, first, second, at, score, left, right, reason, flipped, columns: cases[at] }
  ));
  const plays = (duel, item) => duel.first === item || duel.second === item;
  const loser = (duel) => (duel.score === 0.5 ? null : duel.score > 0.5 ? duel.second : duel.first);
  const views = { all: () => true, losses: (duel) => loser(duel) === order[0], flips: (duel) => duel.flipped };
  const filters = [];
  let view = "all", found = [], typing;

  function add(parent, tag, text = "", className = "") {
    const node = parent.appendChild(document.createElement(tag));
    node.textContent = text;
    if (className) node.className = className;
    return node;
  }

  function verdict({ first, second, score }) {
    if (score === 0.5) return `${names[first]} tied with ${names[second]}`;
    const [won, lost] = score > 0.5 ? [first, second] : [second, first];
    const share = Math.max(score, 1 - score);
    return `${names[won]} beat ${names[lost]}${share < 1 ? `, with a share of ${+share.toFixed(3)}` : ""}`;
  }

  function addDetail(parent, duel) {
    const facts = add(parent, "dl");
    const lines = [...duel.columns.map(([name, text]) => [name, texts[text]]), ["Verdict", verdict(duel)]];
    if (duel.reason >= 0) lines.push(["Reason", texts[duel.reason]]);
    for (const [name, text] of lines) {
      add(facts, "dt", name);
      add(facts, "dd", text);
    }
    const sides = add(parent, "div", "", "sides");
    for (const [item, text, seat] of [[duel.first, duel.left, "first"], [duel.second, duel.right, "second"]]) {
      const side = add(sides, "section", "", duel.score !== 0.5 && loser(duel) !== item ? "won" : "");
      add(add(side, "h3", `${names[item]} `), "small", seated ? `${seat} seat` : "");
      if (text >= 0) add(side, "div", texts[text], "output");
      else add(side, "small", "No text is on record.");
    }
  }

  function showMore() {
    const list = byId("duels"), start = list.childElementCount;
    for (const duel of found.slice(start, start + STEP)) {
      const details = add(list, "details"), summary = add(details, "summary", `${duel.number}. ${verdict(duel)}`);
      if (duel.flipped) add(summary, "mark", "flipped");
      const about = duel.columns.map(([, text]) => texts[text].slice(0, 100)).join(" · ");
      add(summary, "small", about.length > 90 ? `${about.slice(0, 89)}…` : about);
      summary.addEventListener("click", () => addDetail(details, duel), { once: true });
    }
    byId("more").hidden = list.childElementCount >= found.length;
  }

  function searcher(query) {
    if (!query) return () => true;
    const pattern = new RegExp(query.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "i"), known = [];
    const holds = (text) => text >= 0 && (known[text] ??= pattern.test(texts[text]));
    return (duel) => pattern.test(names[duel.first]) || pattern.test(names[duel.second])
      || [duel.left, duel.right, duel.reason].some(holds) || duel.columns.some(([, text]) => holds(text));
  }

  function refresh() {
    const tests = [views[view], ...filters, searcher(byId("search").value.trim())];
    found = duels.filter((duel) => tests.every((test) => test(duel)));
    if (view === "flips") {  // the two seatings of a question go together
      const low = (duel) => Math.min(duel.first, duel.second), high = (duel) => Math.max(duel.first, duel.second);
      found.sort((a, b) => a.at - b.at || low(a) - low(b) || high(a) - high(b));
    }
    for (const name in views) byId(name).setAttribute("aria-pressed", name === view);
    byId("count").textContent = `${found.length.toLocaleString("en")} of ${duels.length.toLocaleString("en")} listed`;
    byId("duels").replaceChildren();
    showMore();
  }

  function addFilter(name, labels, test) {
    const select = add(byId("filters"), "select");
    select.setAttribute("aria-label", name);
    for (const label of [`Any ${name}`, ...labels]) add(select, "option", label.slice(0, 60) || "(empty)");
    select.addEventListener("change", refresh);
    filters.push((duel) => !select.selectedIndex || test(duel, select.selectedIndex - 1));
  }

  const listed = new Set(duels.flatMap((duel) => [duel.first, duel.second]));
  const items = order.filter((item) => listed.has(item)).slice(0, 1000);
  for (const name of ["item", "rival"]) {
    addFilter(name, items.map((item) => names[item]), (duel, at) => plays(duel, items[at]));
  }
  const results = seated ? ["Tie", "First seat won", "Second seat won"] : ["Tie"];
  addFilter("verdict", results, (duel, at) => Math.sign(duel.score - 0.5) === [0, 1, -1][at]);
  for (const [column, values] of groups) {
    addFilter(column, values, (duel, at) => duel.columns.some(([name, text]) => name === column && texts[text] === values[at]));
  }
  byId("losses").textContent = `Losses of ${names[order[0]]}`;
  byId("flips").hidden = !seated;
  for (const name in views) {
    byId(name).append(` (${duels.filter(views[name]).length.toLocaleString("en")})`);
    byId(name).addEventListener("click", () => { view = name; refresh(); });
  }
  byId("search").addEventListener("input", () => { clearTimeout(typing); typing = setTimeout(refresh, 120); });
  byId("more").addEventListener("click", showMore);
  refresh();
  byId("browser").hidden = false;
})();
