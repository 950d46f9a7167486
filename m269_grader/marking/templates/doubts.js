// Marks that need another look: those given for other work, those that markers disagree on, and flags.

const answersOf = (student, questions) => questions.flatMap((each) => each.answers.filter((one) => one.student === student));

function isMarkOutdated(one, question = view.question) {
  const { work, done } = givenTo(one, question);
  return Boolean(done && work) && !isSame(work, one.work);
}

// Several checks can share one comment, which may have been written beside any of them.
function isCommentOutdated(one, question = view.question) {
  const work = own(store.state.comments, question.comment, one.student) && own(store.state.commented, question.comment, one.student);
  if (!work || isSame(work, one.work)) return false;
  const sharing = data.questions.filter((each) => each.comment === question.comment);
  return !answersOf(one.student, sharing).some((each) => isSame(work, each.work));
}

const hasChanged = (one, question) => isMarkOutdated(one, question) || isCommentOutdated(one, question);
const clashesOn = (one, question = view.question) =>
  store.state.clashes.filter((each) => each.student === one.student && each.column === question.column);
const awaits = (one, question) =>
  hasChanged(one, question) || clashesOn(one, question).length > 0 || (!givenTo(one, question).done && one.automatic === null);

function drawDoubts() {
  const [one, question] = [answer(), view.question];
  const isOverridden = question.is_check && givenTo(one).done && one.automatic !== null;
  const old = [isMarkOutdated(one) && "mark", isCommentOutdated(one) && "comment"].filter(Boolean);
  const warnings = [
    old.length && `This has changed since it was marked: the ${old.join(" and the ")} ${old.length > 1 ? "were" : "was"} given for another version.`,
    isOverridden && (old.length || isFlagged(one)) && `The checks now give it ${number(one.automatic)} out of ${question.out_of}.`,
    isFlagged(one) && one.unplaced.length && `Also given for earlier work, in Formgrader: ${one.unplaced.join("; ")}.`,
    isFlagged(one) && "It is flagged for another look.",
    (isFlagged(one) || old.length) && "Press f when its marks and comment are right.",
  ];
  $("warning").textContent = warnings.filter(Boolean).join(" ");
  $("warning").hidden = !$("warning").textContent;
  $("automatic").hidden = !isOverridden;

  const clashes = clashesOn(one);
  $("clash").hidden = $("keep").hidden = $("take").hidden = !clashes.length;
  if (!clashes.length) return;
  $("ours").replaceChildren(...version({ by: givenTo(one).by, given: givenTo(one), comment: commentOn(one) }, "Counts now"));
  $("theirs").replaceChildren(...version(clashes[0], "Not taken"));
  $("more").textContent = clashes.length > 1 ? `${clashes.length - 1} more will follow.` : "";
}

function version({ by, given, comment }, title) {
  const score = scoreOf(view.question, answer(), given);
  const items = rubric().items.filter((each) => given.items.includes(each.id));
  return [
    element("div", { className: "quiet" }, by ? `${title}, with the mark from ${by}` : title),
    element("b", {}, score === null ? "No mark" : `${number(score)} out of ${view.question.out_of}`),
    element("ul", {}, ...items.map((each) => element("li", {}, ...inline(each.text)))),
    comment ? element("pre", {}, comment) : element("p", { className: "quiet" }, "No comment."),
  ];
}

// Returns the change that undoes it.
function settle(clash) {
  const facts = { do: "settle", student: clash.student, clash: clash.id, version: clash };
  store.add({ ...facts, on: true });
  return { ...facts, on: false };
}

// A mark that is given beside both versions settles their clash, unless that has only just appeared.
const settleAll = () => clashesOn(answer()).filter((each) => view.arrival.clashes.includes(each.id)).map(settle);

// The marker's keys were meant for the whole group, which a change from elsewhere may have split.
function flagLeftBehind() {
  const [here, meant] = [everyone(), everyone(view.arrival.answers)];
  const isMeant = (one) => Object.hasOwn(meant, one.student) && meant[one.student] === one.work;
  const left = view.question.answers.filter((one) => isMeant(one) && !Object.hasOwn(here, one.student));
  if (!left.length) return;
  const unflagged = left.filter((one) => !isFlagged(one));
  if (unflagged.length) store.add({ do: "flag", on: true, students: Object.fromEntries(unflagged.map((one) => [one.student, one.whole])) });
  view.notice = `A change from elsewhere has split this group. Your marks don't reach ${left.length} of its students, so they are flagged.`;
}
function keepOurs() {
  remember(settle(clashesOn(answer())[0]));
  drawMarks();
}

function takeTheirs() {
  const [clash] = clashesOn(answer());
  inOneStep(() => {
    const before = asItIs();
    give({ ...clash.given, restores: clash.given.score });
    remember(before);
    comment(($("comment").value = clash.comment));
    remember(settle(clash));
  });
  drawMarks();
}

// The marker has looked at the new work, and its mark and comment stand.
function renew() {
  const { items, score } = givenTo(answer());
  if (isMarkOutdated(answer())) {
    remember(asItIs());
    give({ items, score, done: true, restores: score });
  }
  if (isCommentOutdated(answer())) comment(commentOn(answer()));
}

function flag() {
  const [one, on] = [answer(), !isFlagged(answer()) && !hasChanged(answer())];
  const facts = { do: "flag", students: { [one.student]: one.whole } };
  const isOutdated = (each) => answersOf(one.student, [each]).some((other) => hasChanged(other, each));
  let other = null;
  inOneStep(() => {
    if (!on) renew();
    other = !on && data.questions.find(isOutdated);
    if (other || on === isFlagged(one)) return;
    remember({ ...facts, on: !on });
    store.add({ ...facts, on });
  });
  view.alone.add(`${view.question.column} ${one.student}`);
  view.notice = "";
  openQuestion(other || view.question, one.student);
  if (other) notify(`Their marks for ${other.title} are for earlier work too. Look at these, then clear the flag.`);
}

// Someone else has changed something, which undoing an older step could erase.
function refresh() {
  view.undo = [];
  drawUses();
  const field = [$("comment"), $("score")].find((each) => each === document.activeElement);
  if (store.news && !field) return showNews(); // what is being typed is about the work on the screen
  const selection = field && [field.selectionStart, field.selectionEnd];
  openQuestion(view.question, answer().student, true);
  if (field) field.setSelectionRange(...selection);
}

// Work has been graded since the page got its answers.
function showNews() {
  const old = answer();
  [data.questions, store.news] = [store.news, null];
  const question = data.questions.find((each) => each.column === view.question.column) ?? data.questions[0];
  listQuestions();
  const isStaying = question.column === view.question.column && question.answers.some((one) => one.student === old.student);
  openQuestion(question, old.student, isStaying);
  if (answer().student !== old.student) notify("The answer that was here needs grading again, or needs no marker now.");
  else if (answer().work !== old.work) notify("This student's work has just changed. Here is the new version.");
}
