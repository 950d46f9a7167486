// What the marker sees and presses. Only HTML that the grader has made safe is ever inserted.

const $ = (id) => document.getElementById(id);
const number = (value) => String(Math.round(value * 100) / 100);
const own = (table, column, student) =>
  Object.hasOwn(table[column] ?? {}, student) ? table[column][student] : undefined;
const view = { question: data.questions[0], groups: [], at: 0, member: 0, last: null, undo: [], alone: new Set() };
const shows = { view: false, raw: false, names: false };

const group = () => view.groups[view.at];
const answer = () => group()[view.member];
const rubric = () => store.state.rubrics[view.question.column];
const givenTo = (one, question = view.question) => own(store.state.marks, question.column, one.student) ?? BLANK;
const commentOn = (one) => own(store.state.comments, view.question.comment, one.student) ?? "";
const isFlagged = (one) => store.state.flags.includes(one.student);
const isAlone = (one) => view.alone.has(`${view.question.column} ${one.student}`);
const hasChanged = (one, question) => ![undefined, "", one.work].includes(givenTo(one, question).work);
const awaits = (one, question) =>
  givenTo(one, question).done ? hasChanged(one, question) : one.automatic === null;
const everyone = (answers = group()) => Object.fromEntries(answers.map((each) => [each.student, each.work]));

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// An item's words, with their `code` and *emphasis*.
const inline = (text) =>
  text.split(/(`[^`]+`|\*[^*\s][^*]*\*)/).map((part, at) =>
    at % 2 ? element(part[0] === "`" ? "code" : "em", {}, part.slice(1, -1)) : part,
  );

// Answers share a group only while they have the same marks and comment.
function regroup(student) {
  const groups = new Map();
  for (const one of view.question.answers) {
    const { items, score, done } = givenTo(one);
    const apart = isAlone(one) || isFlagged(one) || hasChanged(one);
    const key = JSON.stringify([one.group, items, score, done, commentOn(one), one.extra, apart && one.student]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(one);
  }
  view.groups = [...groups.values()];
  view.at = Math.max(0, view.groups.findIndex((each) => each.some((one) => one.student === student)));
  view.member = Math.max(0, group().findIndex((one) => one.student === student));
}

function openQuestion(question, student) {
  if (question !== view.question) view.last = null;
  view.question = question;
  $("question").value = data.questions.indexOf(question);
  for (const id of ["model", "notes", "prompt"]) $(id).innerHTML = question[id];
  $("notes").hidden = !question.notes;
  $("asked").open = !question.model;
  $("score").max = $("start").max = question.out_of;
  regroup(student ?? question.answers.find((one) => awaits(one, question) || isFlagged(one))?.student);
  drawItems();
  drawAnswer();
}

function drawItems() {
  const rows = rubric().items.map((item, at) => {
    const box = element("input", { type: "checkbox", value: item.id, onchange: () => tick(at) });
    const marks = item.is_cap ? `at most ${number(item.marks)}` : (item.marks > 0 ? "+" : "") + number(item.marks);
    const key = element("kbd", { ariaHidden: "true" }, at < 9 ? String(at + 1) : "·");
    const words = element("span", {}, ...inline(item.text));
    return element("li", {}, element("label", {}, box, key, words, element("b", {}, marks.replace("-", "−"))));
  });
  $("items").replaceChildren(...rows);
}

function drawAnswer() {
  const one = answer();
  const size = group().length;
  $("place").textContent = `Answer ${view.at + 1} of ${view.groups.length}` + (size > 1 ? `, for ${size} students` : "");
  const who = shows.names && (one.name ? `${one.name} (${one.student})` : one.student);
  const shared = size > 1 && `${one.title ? `All have: ${one.title}` : "Identical"}. This is number ${view.member + 1}`;
  $("about").textContent = [shared, who].filter(Boolean).join(". ");
  if (shows.raw) $("answer").replaceChildren(element("pre", {}, one.text));
  else $("answer").innerHTML = one.html;
  $("beside").textContent = shows.view ? "Their code" : "Model answer";
  $("code").textContent = one.code || "They wrote no code.";
  $("code").hidden = !shows.view;
  $("scheme").hidden = shows.view;
  for (const id in shows) $(id).ariaPressed = shows[id];
  $("member").hidden = $("alone").hidden = size < 2;
  $("pane").scrollTop = 0;
  $("comment").value = commentOn(one);
  drawMarks();
  say(`${$("place").textContent}. ${$("total").textContent}. ${$("warning").textContent} ${one.text.slice(0, 2000)}`);
}

function drawMarks() {
  const [one, question] = [answer(), view.question];
  const given = givenTo(one);
  const score = scoreOf(question, one, given) ?? one.automatic;
  for (const box of $("items").querySelectorAll("input")) box.checked = given.items.includes(box.value);
  $("total").textContent = score === null ? `Unmarked, out of ${question.out_of}` : `${number(score)} out of ${question.out_of}`;
  const by = given.done ? given.by && `by ${given.by}` : score !== null && "by the grader";
  $("by").textContent = [by, one.extra && `and ${one.extra} of extra credit`].filter(Boolean).join(" ");
  if (document.activeElement !== $("score")) $("score").value = given.score ?? "";
  const warnings = [hasChanged(one) && "This has changed since it was marked.", isFlagged(one) && "It is flagged for another look."];
  $("warning").textContent = warnings.filter(Boolean).join(" ");
  $("warning").hidden = !$("warning").textContent;
  $("flag").ariaPressed = isFlagged(one);
  data.questions.forEach((each, at) => {
    const left = each.answers.filter((other) => awaits(other, each)).length;
    const state = left ? `${left} to mark` : each.is_check ? `${each.answers.length} to look at, if you wish` : "all marked";
    $("question").options[at].text = `${each.title}: ${state}`;
    if (each === question) $("progress").textContent = `${each.answers.length - left} of ${each.answers.length} have marks`;
  });
  drawComments();
  drawSaving();
}

// Each paragraph of an earlier comment can be used again, the commonest first.
function drawComments() {
  const counts = new Map();
  for (const [student, text] of Object.entries(store.state.comments[view.question.comment] ?? {})) {
    if (student === answer().student) continue;
    for (const part of text.split("\n\n")) counts.set(part.trim(), (counts.get(part.trim()) ?? 0) + 1);
  }
  const parts = $("comment").value.split("\n\n");
  const isTyping = document.activeElement === $("comment") && $("comment").value !== view.commentBefore;
  const words = isTyping ? parts.at(-1).toLowerCase().split(/\s+/) : [];
  const fits = (text) => text && !parts.includes(text) && words.every((each) => text.toLowerCase().includes(each));
  const found = [...counts.keys()].filter(fits).sort((a, b) => counts.get(b) - counts.get(a));
  const kept = (isTyping ? parts.slice(0, -1) : parts).filter((each) => each.trim());
  const use = (text) => {
    $("comment").value = [...kept, text].join("\n\n");
    comment($("comment").value);
    $("pane").focus();
  };
  const buttons = found.slice(0, 6).map((text) =>
    element("button", { type: "button", title: text, onclick: () => use(text), onmousedown: (event) => event.preventDefault() }, text),
  );
  if (!$("reuse").contains(document.activeElement)) $("reuse").replaceChildren(...buttons);
}

function drawSaving() {
  const waiting = data.tutor ? 0 : store.changes.length;
  const file = store.isExported ? "Your file is up to date" : "Kept in this browser, but not yet in your file";
  $("saved").textContent = data.tutor ? file : waiting ? `${waiting} to save` : "Saved";
  const kept = store.isKept ? "Your changes are kept in this browser meanwhile." : "Keep this tab open.";
  const unkept = data.tutor && !store.isKept && "This browser keeps nothing. Save your file before you close or reload.";
  const refused = store.refused && `Not saved: ${store.refused}.`;
  const text = (store.trouble && `${store.trouble} ${kept}`) || unkept || refused || view.notice || "";
  if ($("alert").textContent !== text) $("alert").textContent = text;
  $("alert").className = text && (text === view.notice ? "box" : "box bad");
}

const say = (text) => ($("spoken").textContent = text);

function notify(text) {
  view.notice = text;
  drawSaving();
}

function remember(...undoing) {
  view.undo.push({ question: view.question, student: answer().student, undoing });
}

function mark(change) {
  const facts = { do: "mark", column: view.question.column, students: everyone(), alone: isAlone(answer()) };
  const { items, score, done, work } = givenTo(answer());
  const students = hasChanged(answer()) ? { [answer().student]: work } : facts.students;
  remember({ ...facts, students, items, score, done, restores: score });
  store.add({ ...facts, ...change });
  view.notice = "";
  drawMarks();
  say($("total").textContent);
}

function tick(at) {
  const item = rubric().items[at];
  if (!item) return;
  const isOn = givenTo(answer()).items.includes(item.id);
  mark({ [isOn ? "off" : "on"]: [item.id] });
  say(`${isOn ? "Unticked" : "Ticked"} ${item.text} ${$("total").textContent}`);
}

function comment(text, isDraft = false) {
  const facts = { do: "comment", column: view.question.comment, students: everyone() };
  const base = commentOn(answer());
  if (text === base) return;
  if (!(isDraft && view.isTyping)) remember({ ...facts, text: base });
  view.isTyping = isDraft;
  store.add({ ...facts, text, base }, isDraft);
  drawComments();
  drawSaving();
}

function go(at) {
  if (givenTo(answer()).done) view.last = { ...givenTo(answer()), comment: commentOn(answer()) };
  view.at = (at + view.groups.length) % view.groups.length;
  view.member = 0;
  view.notice = "";
  drawAnswer();
}

function next() {
  const wanted = ([one]) => awaits(one) || isFlagged(one);
  const later = (test) => view.groups.findIndex((each, at) => at > view.at && test(each));
  const optional = view.question.is_check ? later(([one]) => !givenTo(one).done) : -1;
  const places = [later(wanted), optional, view.groups.findIndex((each) => each !== group() && awaits(each[0]))];
  const at = places.find((each) => each >= 0);
  if (at !== undefined) return go(at);
  const other = data.questions.find((each) => each !== view.question && each.answers.some((one) => awaits(one, each)));
  if (other) {
    openQuestion(other);
    return notify(`This is the next question, ${other.title}.`);
  }
  const end = data.tutor ? "Save the file, and send it back." : "Press Ctrl-C in the terminal, and then export.";
  notify(awaits(answer()) ? "Only this answer is left." : `Every answer has its marks. ${end}`);
}

function undo() {
  const step = view.undo.pop();
  if (!step) return notify("There is nothing to undo.");
  for (const change of step.undoing) {
    const base = change.do === "comment" && own(store.state.comments, change.column, Object.keys(change.students)[0]);
    store.add(change.do === "comment" ? { ...change, base: base || "" } : change);
  }
  if (step.question === view.question && !step.undoing.some((each) => each.do === "flag")) {
    const has = (each) => each.some((one) => one.student === step.student);
    [view.at, view.member] = [view.groups.findIndex(has), 0];
    drawItems();
    drawAnswer();
  } else openQuestion(step.question, step.student);
  notify("Undone.");
}

function same() {
  if (!view.last) return notify("Mark an answer first.");
  const { items, score, comment: text } = view.last;
  const steps = view.undo.length;
  mark({ items, score, done: true });
  if (text && !commentOn(answer())) comment(($("comment").value = text));
  view.undo[steps].undoing.push(...view.undo.splice(steps + 1).flatMap((each) => each.undoing));
}

// The marker has looked at the new work, and its marks stand.
function keep() {
  const { items, score } = givenTo(answer());
  mark({ items, score, done: true, restores: score });
}

function all() {
  const items = rubric().items.filter((each) => each.marks > 0 && !each.is_cap).map((each) => each.id);
  mark(items.length ? { items } : { items, score: view.question.out_of });
}

function flag() {
  const [one, on] = [answer(), !isFlagged(answer())];
  const isStale = (each) => each.answers.some((other) => other.student === one.student && hasChanged(other, each));
  const other = !on && data.questions.find((each) => each !== view.question && isStale(each));
  if (other) {
    if (hasChanged(one)) keep();
    openQuestion(other, one.student);
    return notify(`Their marks for ${other.title} are for earlier work too. Look at these, then clear the flag.`);
  }
  const facts = { do: "flag", students: everyone([one]) };
  remember({ ...facts, on: !on });
  store.add({ ...facts, on });
  if (!on && hasChanged(one)) {
    const undoing = view.undo.pop().undoing;
    keep();
    view.undo.at(-1).undoing.push(...undoing);
  }
  view.alone.add(`${view.question.column} ${one.student}`);
  openQuestion(view.question, one.student);
}

function editRow(item) {
  const shared = data.state.rubrics[view.question.column].items.some((each) => each.id === item.id);
  const disabled = Boolean(data.tutor) && shared;
  const most = view.question.out_of;
  const text = element("input", { type: "text", value: item.text, required: true, ariaLabel: "Item", disabled });
  const kind = element("select", { ariaLabel: "Kind", disabled }, ...["adds", "takes away", "caps at"].map((x) => new Option(x)));
  const marks = element("input", { type: "number", min: 0, max: most, step: "any", required: true, ariaLabel: "Marks", disabled });
  const remove = element("button", { type: "button", disabled }, "Remove");
  const row = element("tr", {}, ...[text, kind, marks, remove].map((each) => element("td", {}, each)));
  kind.selectedIndex = item.is_cap ? 2 : Number(item.marks < 0);
  marks.value = Math.abs(item.marks);
  const save = (removed) => {
    const old = rubric().items.find((each) => each.id === item.id);
    const facts = { do: "item", column: view.question.column, item: item.id };
    const now = { text: text.value, marks: marks.value * (kind.selectedIndex === 1 ? -1 : 1), is_cap: kind.selectedIndex === 2 };
    if (removed && !old) return;
    remember({ ...facts, ...(old ?? now), removed: !old });
    store.add({ ...facts, ...(removed ? old : now), removed });
    drawItems();
    drawMarks();
  };
  row.onchange = (event) => event.target.reportValidity() && text.validity.valid && marks.validity.valid && save(false);
  remove.onclick = () => {
    save(true);
    row.remove();
    $("add").focus();
  };
  return row;
}

function edit() {
  $("edits").replaceChildren(...rubric().items.map(editRow));
  $("start").value = rubric().start;
  $("starting").hidden = $("start").disabled = view.question.is_check || Boolean(data.tutor);
  $("editor").showModal();
}

const toggle = (id) => () => {
  shows[id] = !shows[id];
  drawAnswer();
};

const actions = {
  next, undo, same, flag, edit, all,
  view: toggle("view"),
  raw: toggle("raw"),
  names: toggle("names"),
  back: () => go(view.at - 1),
  on: () => go(view.at + 1),
  none: () => mark({ items: [], done: true }),
  help: () => $("keys").showModal(),
  another: () => openQuestion(data.questions[(data.questions.indexOf(view.question) + 1) % data.questions.length]),
  member() {
    view.member = (view.member + 1) % group().length;
    drawAnswer();
  },
  alone() {
    view.alone.add(`${view.question.column} ${answer().student}`);
    openQuestion(view.question, answer().student);
  },
  add() {
    $("edits").append(editRow({ id: newId(), text: "", marks: Math.min(1, view.question.out_of), is_cap: false }));
    $("edits").lastChild.querySelector("input").focus();
  },
  save() {
    store.exportFile();
    drawSaving();
  },
  resume: () => $("file").click(),
};

function pressed(event) {
  const { key, target } = event;
  if (document.querySelector("dialog[open]") || event.altKey || event.isComposing) return;
  const isText = target === $("comment") || target === $("score");
  const isReuse = $("reuse").contains(target);
  const isAtEnd = target === $("comment") && !target.value.slice(target.selectionEnd).includes("\n");
  let act = null;
  if (event.ctrlKey || event.metaKey) act = key === "z" && !isText && undo;
  else if ((isText && key === "Enter" && !event.shiftKey) || ((isText || isReuse) && key === "Escape")) {
    act = () => {
      if (key === "Escape") $("score").value = givenTo(answer()).score ?? "";
      if (target.reportValidity()) $("pane").focus();
    };
  } else if (key === "ArrowDown" && (isReuse || isAtEnd)) {
    act = () => (isReuse ? target.nextSibling : $("reuse").firstChild)?.focus();
  } else if (key === "ArrowUp" && isReuse) act = () => (target.previousSibling ?? $("comment")).focus();
  else if (isText || target.matches("select") || !$("shortcuts").checked) return;
  else if (key === "Enter" && target.matches("button, summary")) return;
  else if (/^[1-9]$/.test(key)) act = () => event.repeat || tick(key - 1);
  else {
    const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (control && !control.hidden) act = () => (control.matches("button") ? actions[control.id]() : control.focus());
  }
  if (!act) return;
  event.preventDefault();
  act();
}

// Someone else has changed something, which undoing an older step could erase.
function refresh() {
  view.undo = [];
  const typing = document.activeElement === $("comment") && [$("comment").selectionStart, $("comment").selectionEnd];
  openQuestion(view.question, answer().student);
  if (typing) $("comment").setSelectionRange(...typing);
}

for (const [id, act] of Object.entries(actions)) {
  // After a click, Enter should go on, and not press that button again.
  $(id)?.addEventListener("click", (event) => {
    if (event.detail && id !== "add") $("pane").focus();
    act();
  });
}
document.addEventListener("keydown", pressed);
$("question").append(...data.questions.map((each, at) => new Option(each.title, at)));
$("question").onchange = () => openQuestion(data.questions[$("question").value]);
$("question").onclick = (event) => event.target !== $("question") && $("pane").focus();
$("comment").oninput = () => comment($("comment").value, true);
$("comment").onfocus = () => {
  [view.isTyping, store.draft, view.commentBefore] = [false, null, $("comment").value];
};
$("score").onfocus = () => $("score").select();
$("score").onblur = () => {
  const score = $("score").value === "" ? null : Number($("score").value);
  if ($("score").validity.valid && score !== givenTo(answer()).score) mark({ score });
  else drawMarks();
};
$("start").onchange = () => {
  if (!$("start").reportValidity()) return;
  const facts = { do: "start", column: view.question.column };
  remember({ ...facts, marks: rubric().start });
  store.add({ ...facts, marks: Number($("start").value) });
  drawMarks();
};
for (const id of ["editor", "keys"]) $(id).onclose = () => $("pane").focus();
if (data.tutor) {
  $("file").onchange = async () => {
    try {
      store.importFile(await $("file").files[0].text());
      openQuestion(view.question);
      notify("The marks from that file are here now.");
    } catch (error) {
      notify(`That file can't be used: ${error instanceof RangeError ? error.message : "it is damaged"}.`);
    }
  };
  addEventListener("storage", () => {
    store.recall();
    refresh();
  });
}
addEventListener("focus", () => store.send());
addEventListener("beforeunload", (event) => {
  if (!store.isKept && (data.tutor ? !store.isExported : store.changes.length)) event.preventDefault();
});
store.onchange = (isNews) => (isNews ? refresh() : drawSaving());
store.recall();
openQuestion(data.questions.find((each) => each.answers.some((one) => awaits(one, each))) ?? view.question);
$("pane").focus();
store.send();
