// The marks, and the changes to them. Each change goes into the browser's own store at once.
// A served page keeps it there until the server has it, and a tutor's page keeps it for good.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const BLANK = { items: [], score: null, done: false };
const own = (table, column, student) =>
  Object.hasOwn(table[column] ?? {}, student) ? table[column][student] : undefined;
const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");

// The same rules as ManualMark.changed and Rubric.score, in Python.
function changed(old, change) {
  const items = new Set([...(change.items ?? old.items), ...(change.on ?? [])]);
  for (const each of change.off ?? []) items.delete(each);
  const score = change.score ?? null;
  return { items: [...items].sort(), score, done: Boolean(items.size || score !== null || change.done) };
}

// The same rule as responses.is_same.
function isSame(one, other) {
  const [ours, theirs] = [one.split("."), other.split(".")];
  const at = Math.min(ours.length, theirs.length) - 1;
  return ours[at] === theirs[at];
}

// Adds to a change the mark and the comment that were on the screen, which a merge starts from.
function withScreen(state, change) {
  const isMark = change.do === "mark";
  const question = data.questions.find((each) =>
    change.question ? each.column === change.question : each[isMark ? "column" : "comment"] === change.column,
  );
  if (change.saw || !question || !(isMark || change.do === "comment")) return change;
  const [student] = Object.keys(change.students);
  const { items, score, done } = own(state.marks, question.column, student) ?? BLANK;
  const comment = own(state.comments, question.comment, student) ?? "";
  return { ...change, question: question.column, saw: { items, score, done, comment } };
}

function scoreOf(question, answer, given) {
  if (given.score !== null || !given.done) return given.score;
  const rubric = store.state.rubrics[question.column];
  const items = rubric.items.filter((each) => given.items.includes(each.id));
  const start = question.is_check ? (answer.automatic ?? 0) : rubric.start;
  const total = items.reduce((sum, each) => sum + (each.is_cap ? 0 : each.marks), start);
  const caps = items.filter((each) => each.is_cap).map((each) => each.marks);
  return Math.max(0, Math.min(total, question.out_of, ...caps));
}

// `met` has the changes that the course had dealt with when it wrote this page, by student.
function applyTo(state, change, met = data.met ?? {}) {
  const { column, students } = change;
  const isMet = (student) => Object.hasOwn(met, student) && met[student].includes(change.id);
  if (isMet("")) return;
  for (const [student, work] of Object.entries(students ?? {})) {
    if (isMet(student)) continue;
    if (change.do === "mark") {
      const old = (data.tutor && change.saw) || (own(state.marks, column, student) ?? BLANK);
      (state.marks[column] ??= {})[student] = { ...changed(old, change), work, by: change.marker ?? "" };
    } else if (change.do === "comment") {
      (state.comments[column] ??= {})[student] = change.text;
      (state.commented[column] ??= {})[student] = work;
    } else {
      state.flags = state.flags.filter((each) => each !== student).concat(change.on ? [student] : []);
    }
  }
  if (change.do === "settle") {
    state.clashes = state.clashes.filter((each) => each.id !== change.clash).concat(change.on ? [] : [change.version]);
  }
  const rubric = state.rubrics[column];
  if (rubric && change.do === "start") rubric.start = change.marks;
  if (rubric && change.do === "item") {
    const item = { id: change.item, text: change.text, marks: change.marks, is_cap: change.is_cap };
    const at = rubric.items.findIndex((each) => each.id === item.id);
    rubric.items.splice(at < 0 ? rubric.items.length : at, 1, ...(change.removed ? [] : [item]));
  }
}

const store = {
  state: null,
  base: data.state, // as the course had it
  changes: [], // since then
  prefix: `m269 ${data.key} `,
  seen: null, // stands for the server's marks, as this page last had them
  news: null, // the questions with newly graded work, until the page can show them
  sending: new Set(),
  draft: null, // the change that further typing replaces
  isBusy: false,
  isKept: true, // whether the browser's store works
  isExported: true,
  trouble: "",
  onchange: () => {},

  keep(work) {
    try {
      return work(localStorage);
    } catch {
      this.isKept = false;
    }
  },

  // Takes in the changes that a closed tab has left, or that another is making.
  recall(more = []) {
    const stored = this.keep((local) =>
      Object.keys(local)
        .filter((key) => key.startsWith(this.prefix) && key !== `${this.prefix}exported`)
        .map((key) => JSON.parse(local[key])),
    );
    const mine = this.isKept && data.tutor ? [] : this.changes;
    const all = new Map([...mine, ...(stored ?? []), ...more].map((each) => [each.id, each]));
    this.changes = [...all.values()].sort((a, b) => a.at - b.at);
    for (const each of more) this.keep((local) => local.setItem(this.prefix + each.id, JSON.stringify(each)));
    const last = this.changes.at(-1)?.id;
    this.isExported = !last || last === this.keep((local) => local.getItem(`${this.prefix}exported`));
    this.rebuild();
  },

  rebuild() {
    this.state = structuredClone(this.base);
    for (const each of this.changes) applyTo(this.state, each);
  },

  drop(gone) {
    this.changes = this.changes.filter((each) => !gone.includes(each));
    for (const each of gone) this.keep((local) => local.removeItem(this.prefix + each.id));
  },

  add(change, isDraft = false) {
    const at = Math.max(Date.now(), (this.changes.at(-1)?.at ?? 0) + 1);
    const old = isDraft && this.draft === this.changes.at(-1) && !this.sending.has(this.draft) && this.draft;
    change = { ...withScreen(this.state, change), id: newId(), at, ...(old && { base: old.base, saw: old.saw }) };
    this.changes.push(change);
    this.keep((local) => local.setItem(this.prefix + change.id, JSON.stringify(change)));
    if (old) this.drop([old]);
    this.draft = isDraft ? change : null;
    this.isExported = false;
    applyTo(this.state, change);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), isDraft ? 400 : 0);
  },

  lookSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send());
  },

  // As the tab closes. The changes stay in the browser too, and the server makes each only once.
  sendLast() {
    if (data.tutor || !this.changes.length) return;
    navigator.sendBeacon(location.href, JSON.stringify({ seen: this.seen, edition: data.edition, changes: this.changes }));
  },

  // With nothing to send, it fetches what other tabs and Formgrader have done.
  async send() {
    if (data.tutor || this.isBusy) return;
    const sent = this.changes.slice(0, 200);
    let isNews = false;
    this.isBusy = true;
    for (const each of sent) this.sending.add(each);
    try {
      const body = JSON.stringify({ seen: this.seen, edition: data.edition, changes: sent });
      const response = await fetch(location.href, { method: "POST", body });
      if (!response.ok) throw new RangeError(await response.text());
      const reply = await response.json();
      for (const each of sent) applyTo(this.base, each);
      this.drop(sent);
      this.sending.clear();
      this.seen = reply.refused.length ? null : reply.seen;
      this.refused = reply.refused.join("; ") || (sent.length ? "" : this.refused);
      this.trouble = "";
      if (reply.state) {
        const before = this.gist();
        this.base = reply.state;
        this.rebuild();
        isNews = before !== this.gist();
      }
      if (reply.questions) [this.news, data.edition, isNews] = [reply.questions, reply.edition, true];
    } catch (error) {
      this.trouble = error instanceof RangeError ? error.message : "The server isn't running. Run m269 mark again.";
    }
    this.isBusy = false;
    this.onchange(isNews);
    if (this.changes.length || this.trouble || this.seen === null) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.send(), this.trouble ? 1000 : this.draft ? 400 : 0);
    }
  },

  // Equal for two states that differ only in their order, or in who gave a mark.
  gist() {
    const lines = (table, text) =>
      Object.entries(table).flatMap(([column, row]) =>
        Object.entries(row).map(([student, value]) => text(value) && `${column} ${student} ${text(value)}`),
      );
    const marks = lines(this.state.marks, (each) => each.done && `${each.items} ${each.score}`);
    const all = [...marks, ...lines(this.state.comments, String), ...this.state.flags, ...this.state.clashes.map((each) => each.id)];
    return JSON.stringify([all.filter(Boolean).sort(), this.state.rubrics]);
  },

  exportFile() {
    const { marks, comments } = data.state;
    const facts = { format: 2, assignment: data.assignment, tutor: data.tutor, key: data.key };
    const text = JSON.stringify({ ...facts, base: { marks, comments }, rubrics: this.state.rubrics, changes: this.changes });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    link.download = `${data.assignment}-${data.tutor}-marks.json`;
    link.click();
    this.keep((local) => local.setItem(`${this.prefix}exported`, this.changes.at(-1)?.id ?? ""));
    this.draft = null;
    this.isExported = true;
  },

  importFile(text) {
    const file = JSON.parse(text);
    const isMine = file.assignment === data.assignment && file.tutor === data.tutor;
    // A file of format 1 is known by its assignment and its tutor, and any other by its page's key.
    if (file.format === 1 ? !isMine : file.key !== data.key) throw new RangeError("it was saved from another page");
    const screen = structuredClone({ ...data.state, ...file.base });
    const changes = file.changes.map((each) => {
      const whole = withScreen(screen, each);
      applyTo(screen, whole, {});
      return whole;
    });
    this.recall(changes);
  },
};
