// Numbers that a marker types. A score is kept as it is typed, and one that can't be is refused aloud.

// Takes 0,5 as well as 0.5. Returns the number, null for nothing, or else why it isn't a mark.
function typedMarks(text) {
  const most = view.question.out_of;
  if (/^[.,]?$/.test(text.trim())) return null;
  if (!/^\+?(\d+[.,]?\d*|[.,]\d+)$/.test(text.trim())) return `${text} isn't a number from 0 to ${most}`;
  const value = Number(text.replace(",", "."));
  return value > most ? `${text} is over the maximum of ${most}` : value;
}

// Returns the number in a field of the rubric's editor, or else null, and has the field say why.
function marksIn(field) {
  const value = typedMarks(field.value);
  field.setCustomValidity(typeof value === "string" ? `${value}.` : value === null ? "Give a number." : "");
  return field.validity.valid ? value : null;
}

const typing = { before: null, hasChanged: false };

function startScore() {
  Object.assign(typing, { before: asItIs(), hasChanged: false });
  store.draft = null;
  $("score").select();
}

// Typing 45 passes through 4, which must not stay.
function takeBackScore() {
  if (typing.hasChanged) store.add({ ...typing.before, undoes: true }, true);
  typing.hasChanged = false;
}

function typeScore() {
  const score = typedMarks($("score").value);
  const isRefused = typeof score === "string";
  $("score").ariaInvalid = isRefused;
  if (isRefused) {
    takeBackScore();
    view.refusal = `Not taken: ${score}.`;
  } else {
    give({ items: typing.before.items, score }, true);
    typing.hasChanged = true;
  }
  drawMarks();
}

// Returns whether the field may be left.
function leaveScore(key) {
  if (key === "Escape") {
    takeBackScore();
    view.refusal = "";
  }
  return key === "Escape" || $("score").ariaInvalid !== "true";
}

function endScore() {
  if (document.activeElement === $("score")) return; // only the window has lost the focus
  if (typing.hasChanged) remember(typing.before, ...settleAll());
  typing.hasChanged = false;
  $("score").ariaInvalid = false;
  drawMarks();
  say($("total").textContent);
}
