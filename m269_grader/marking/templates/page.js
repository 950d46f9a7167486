// What the marker sees and presses. Only HTML that the grader has made safe is ever inserted.

const $ = (id) => document.getElementById(id);
const number = (value) => String(Math.round(value * 100) / 100);
const view = { question: data.questions[0], groups: [], at: 0, member: 0, last: null, undo: [], alone: new Set() };
const shows = { view: false, raw: false, names: false };

const group = () => view.groups[view.at];
const answer = () => group()[view.member];
const rubric = () => store.state.rubrics[view.question.column];
const givenTo = (one, question = view.question) => own(store.state.marks, question.column, one.student) ?? BLANK;
const commentOn = (one) => own(store.state.comments, view.question.comment, one.student) ?? "";
const isFlagged = (one) => store.state.flags.includes(one.student);
const isAlone = (one) => view.alone.has(`${view.question.column} ${one.student}`);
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
// No other answer joins those in `closed`.
function regroup(student, closed = []) {
  const members = new Set(closed.map((one) => one.student));
  const groups = new Map();
  for (const one of view.question.answers) {
    const { items, score, done } = givenTo(one);
    const apart = isAlone(one) || isFlagged(one) || hasChanged(one) || clashesOn(one).length > 0;
    const key = JSON.stringify([one.group, items, score, done, commentOn(one), one.extra, apart && one.student, members.has(one.student)]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(one);
  }
  view.groups = [...groups.values()];
  view.at = Math.max(0, view.groups.findIndex((each) => each.some((one) => one.student === student)));
  view.member = Math.max(0, group().findIndex((one) => one.student === student));
}

// Notes the group and the clashes that the marker sees on reaching an answer, as these may change.
function arrive() {
  view.arrival = { answers: group(), clashes: clashesOn(answer()).map((each) => each.id) };
}

// With `isStaying`, the answer on the screen is only drawn again.
function openQuestion(question, student, isStaying = false) {
  if (question !== view.question) view.last = null;
  view.question = question;
  $("question").value = data.questions.indexOf(question);
  for (const id of ["model", "notes", "prompt"]) $(id).innerHTML = question[id];
  $("notes").hidden = !question.notes;
  $("asked").open = !question.model;
  regroup(student ?? question.answers.find((one) => awaits(one, question) || isFlagged(one))?.student, isStaying ? view.arrival.answers : []);
  if (!isStaying) arrive();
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
  const checks = question.is_check && given.done && one.automatic !== null && `in place of the checks' ${number(one.automatic)}`;
  const by = given.done ? given.by && `by ${given.by}` : score !== null && "by the grader";
  $("by").textContent = [by, checks, one.extra && `and ${one.extra} of extra credit`].filter(Boolean).join(" ");
  if (document.activeElement !== $("score")) $("score").value = given.score ?? "";
  drawDoubts();
  $("flag").ariaPressed = isFlagged(one);
  data.questions.forEach((each, at) => {
    const left = each.answers.filter((other) => awaits(other, each)).length;
    const state = left ? `${left} to mark` : each.is_check ? `${each.answers.length} to look at, if you wish` : "all marked";
    $("question").options[at].text = `${each.title}: ${state}`;
    if (each === question) $("progress").textContent = `${each.answers.length - left} of ${each.answers.length} are done`;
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
  const text = (store.trouble && `${store.trouble} ${kept}`) || unkept || refused || view.refusal || view.notice || "";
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

// The change that gives the answer on the screen the marks that it has now, for the same work.
function asItIs() {
  const { items, score, done, work, by } = givenTo(answer());
  const students = isMarkOutdated(answer()) ? { [answer().student]: work } : everyone();
  const facts = { do: "mark", column: view.question.column, students, alone: isAlone(answer()) };
  return { ...facts, items, score, done, restores: score, marker: by };
}

function give(change, isDraft = false) {
  const facts = { do: "mark", column: view.question.column, students: everyone(), alone: isAlone(answer()) };
  // Nobody sees the ticks of a removed item, so they mustn't pass to new work.
  const unseen = isMarkOutdated(answer()) ? givenTo(answer()).items.filter((id) => !rubric().items.some((each) => each.id === id)) : [];
  view.notice = view.refusal = "";
  flagLeftBehind();
  store.add({ ...facts, ...change, ...(unseen.length && { off: [...(change.off ?? []), ...unseen] }) }, isDraft);
}

function mark(change) {
  const before = asItIs();
  give(change);
  remember(before, ...settleAll());
  drawMarks();
  say($("total").textContent);
}

// Makes all that `act` does one step to undo.
function inOneStep(act) {
  const steps = view.undo.length;
  act();
  const later = view.undo.splice(steps + 1);
  view.undo[steps]?.undoing.push(...later.flatMap((each) => each.undoing));
}

function tick(at) {
  const item = rubric().items[at];
  if (!item) return;
  const isOn = givenTo(answer()).items.includes(item.id);
  mark({ [isOn ? "off" : "on"]: [item.id] });
  say(`${isOn ? "Unticked" : "Ticked"} ${item.text} ${$("total").textContent}`);
}

function comment(text, isDraft = false) {
  const { comment: column, column: question } = view.question;
  const facts = { do: "comment", column, question, students: everyone() };
  const [one, base] = [answer(), commentOn(answer())];
  const students = isCommentOutdated(one) ? { [one.student]: own(store.state.commented, column, one.student) } : facts.students;
  if (text === base && !isCommentOutdated(one)) return;
  if (!(isDraft && view.isTyping)) remember({ ...facts, students, text: base });
  view.isTyping = isDraft;
  flagLeftBehind();
  store.add({ ...facts, text, base }, isDraft);
  drawDoubts();
  drawComments();
  drawSaving();
}

function go(at) {
  if (givenTo(answer()).done) view.last = { ...givenTo(answer()), comment: commentOn(answer()) };
  view.at = (at + view.groups.length) % view.groups.length;
  view.member = 0;
  view.notice = "";
  arrive();
  drawAnswer();
}

// First what lacks its marks, in this question and then in the others, and last what is flagged.
function next() {
  const later = (test) => view.groups.findIndex((each, at) => at > view.at && test(each[0]));
  const anywhere = (test) => view.groups.findIndex((each) => each !== group() && test(each[0]));
  const elsewhere = (test) => data.questions.find((each) => each !== view.question && each.answers.some((one) => test(one, each)));
  const optional = view.question.is_check ? later((one) => !givenTo(one).done) : -1;
  const at = [later((one) => awaits(one) || isFlagged(one)), optional, anywhere(awaits)].find((each) => each >= 0);
  if (at !== undefined) return go(at);
  const other = elsewhere(awaits);
  if (other) {
    openQuestion(other);
    return notify(`This is the next question, ${other.title}.`);
  }
  if (anywhere(isFlagged) >= 0) go(anywhere(isFlagged));
  else if (!isFlagged(answer()) && elsewhere(isFlagged)) openQuestion(elsewhere(isFlagged));
  if (isFlagged(answer())) return notify("What is left is flagged. Press f when you have looked at it.");
  const end = data.tutor ? "Save the file, and send it back." : "Press Ctrl-C in the terminal, and then export.";
  notify(awaits(answer()) ? "Only this answer is left." : `Every answer has its marks. ${end}`);
}

function undo() {
  const step = view.undo.pop();
  if (!step) return notify("There is nothing to undo.");
  for (const change of step.undoing) {
    const base = change.do === "comment" && own(store.state.comments, change.column, Object.keys(change.students)[0]);
    store.add({ ...change, undoes: true, ...(change.do === "comment" && { base: base || "" }) });
  }
  if (step.question === view.question && !step.undoing.some((each) => each.do === "flag")) {
    const has = (each) => each.some((one) => one.student === step.student);
    [view.at, view.member] = [view.groups.findIndex(has), 0];
    if (!has(view.arrival.answers)) arrive();
    drawItems();
    drawAnswer();
  } else openQuestion(step.question, step.student);
  notify("Undone.");
}

function same() {
  if (!view.last) return notify("Mark an answer first.");
  const { items, score, comment: text } = view.last;
  inOneStep(() => {
    mark({ items, score, done: true });
    if (text && !commentOn(answer())) comment(($("comment").value = text));
  });
}

function all() {
  const items = rubric().items.filter((each) => each.marks > 0 && !each.is_cap).map((each) => each.id);
  mark(items.length ? { items } : { items, score: view.question.out_of });
}
