// What each key and button does, and the start of the page.

const toggle = (id) => () => {
  shows[id] = !shows[id];
  drawAnswer();
};

const actions = {
  next, undo, same, flag, edit, all,
  keep: keepOurs,
  take: takeTheirs,
  automatic: () => mark({ items: [] }),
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
      if (target !== $("score") || leaveScore(key)) $("pane").focus();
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
  if (!isText) store.lookSoon();
}

function listQuestions() {
  $("question").replaceChildren(...data.questions.map((each, at) => new Option(each.title, at)));
}

for (const [id, act] of Object.entries(actions)) {
  // After a click, Enter should go on, and not press that button again.
  $(id)?.addEventListener("click", (event) => {
    if (event.detail && id !== "add") $("pane").focus();
    act();
    store.lookSoon();
  });
}
document.addEventListener("keydown", pressed);
listQuestions();
$("question").onchange = () => {
  openQuestion(data.questions[$("question").value]);
  store.lookSoon();
};
$("question").onclick = (event) => event.target !== $("question") && $("pane").focus();
$("comment").oninput = () => comment($("comment").value, true);
$("comment").onfocus = () => {
  [view.isTyping, store.draft, view.commentBefore] = [false, null, $("comment").value];
};
$("score").onfocus = () => typing.hasChanged || startScore();
$("score").oninput = typeScore;
$("score").onblur = endScore;
$("start").oninput = () => marksIn($("start"));
$("start").onchange = changeStart;
for (const id of ["comment", "score"]) $(id).addEventListener("blur", () => (store.news ? refresh() : store.lookSoon()));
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
addEventListener("focus", () => {
  store.seen = null;
  store.send();
});
addEventListener("pagehide", () => store.sendLast());
addEventListener("beforeunload", (event) => {
  if (!store.isKept && (data.tutor ? !store.isExported : store.changes.length)) event.preventDefault();
});
store.onchange = (isNews) => (isNews ? refresh() : drawSaving());
store.recall();
openQuestion(data.questions.find((each) => each.answers.some((one) => awaits(one, each))) ?? view.question);
$("pane").focus();
store.send();
