// The dialog in which a marker edits the rubric.

const usesOf = (id) => view.question.answers.filter((one) => givenTo(one).items.includes(id)).length;
const haveIt = (id) => (usesOf(id) === 1 ? "1 answer has it" : `${usesOf(id)} answers have it`);

// Marks may come in while the editor is open.
function drawUses() {
  for (const each of $("edits").querySelectorAll("[data-item]")) each.textContent = haveIt(each.dataset.item);
}

function editRow(item) {
  const shared = data.state.rubrics[view.question.column].items.some((each) => each.id === item.id);
  const disabled = Boolean(data.tutor) && shared;
  const text = element("input", { type: "text", value: item.text, required: true, ariaLabel: "Item", disabled });
  const kind = element("select", { ariaLabel: "Kind", disabled }, ...["adds", "takes away", "caps at"].map((x) => new Option(x)));
  const marks = element("input", { type: "text", inputMode: "decimal", className: "marks", ariaLabel: "Marks", disabled });
  const remove = element("button", { type: "button", disabled }, "Remove");
  const have = element("span", {}, haveIt(item.id));
  have.dataset.item = item.id;
  const row = element("tr", {}, ...[text, kind, marks, have, remove].map((each) => element("td", {}, each)));
  kind.selectedIndex = item.is_cap ? 2 : Number(item.marks < 0);
  marks.value = Math.abs(item.marks);
  const save = (removed) => {
    const old = rubric().items.find((each) => each.id === item.id);
    const facts = { do: "item", column: view.question.column, item: item.id };
    const now = { text: text.value, marks: marksIn(marks) * (kind.selectedIndex === 1 ? -1 : 1), is_cap: kind.selectedIndex === 2 };
    if (removed && !old) return;
    remember({ ...facts, ...(old ?? now), removed: !old });
    store.add({ ...facts, ...(removed ? old : now), removed });
    drawItems();
    drawMarks();
  };
  marks.oninput = () => marksIn(marks);
  row.onchange = (event) => event.target.reportValidity() && text.validity.valid && marks.validity.valid && save(false);
  remove.onclick = () => {
    const unseen = data.tutor ? " So may any to which others have given it." : " So may any that tutors haven't sent back yet.";
    if (usesOf(item.id) && !confirm(`${haveIt(item.id)}, and will lose it.${unseen} Remove "${text.value}"?`)) return;
    save(true);
    row.remove();
    $("add").focus();
  };
  return row;
}

function edit() {
  $("edits").replaceChildren(...rubric().items.map(editRow));
  $("start").value = rubric().start;
  marksIn($("start"));
  $("starting").hidden = $("start").disabled = view.question.is_check || Boolean(data.tutor);
  $("editor").showModal();
}

function changeStart() {
  if (!$("start").reportValidity()) return;
  const facts = { do: "start", column: view.question.column };
  remember({ ...facts, marks: rubric().start });
  store.add({ ...facts, marks: marksIn($("start")) });
  drawMarks();
}
