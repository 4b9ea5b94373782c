// Makes the playbook's table behave like a spreadsheet. Each task is one <tbody>.

(() => {
  const form = document.getElementById("playbook");
  const blank = document.getElementById("blank-row");
  if (!form || !blank) return;

  const table = form.querySelector(".sheet table");
  const undo = form.querySelector('[data-do="restore"]');
  const status = form.querySelector("[data-status]");
  const removed = [];
  let unsaved = "unsaved" in form.dataset;
  let added = 0;

  const isTask = (element) => element?.tagName === "TBODY";
  const cellsOf = (row) =>
    [...row.querySelectorAll("input:not([type])")].filter((input) => input.offsetParent);

  function edited() {
    unsaved = true;
    form.querySelector("[data-stale]")?.removeAttribute("hidden");
    form.querySelector("[data-fresh]")?.remove();
  }

  function rearranged(news = "") {
    table.querySelectorAll("[data-number]").forEach((cell, at) => (cell.textContent = at + 1));
    undo.hidden = !removed.length;
    status.textContent = news;
    edited();
  }

  function addAfter(row) {
    if (table.tBodies.length >= form.dataset.maxRows) return null;
    const token = `n${Date.now()}x${added++}`;
    row.insertAdjacentHTML("afterend", blank.innerHTML.replaceAll("TOKEN", token));
    return row.nextElementSibling;
  }

  const full = `The editor takes at most ${form.dataset.maxRows} tasks.`;
  const actions = {
    // The neighbour moves, so that the focus stays where it is.
    up(row) {
      if (isTask(row.previousElementSibling)) row.after(row.previousElementSibling);
    },
    down(row) {
      if (isTask(row.nextElementSibling)) row.before(row.nextElementSibling);
    },
    insert(row) {
      const fresh = addAfter(row);
      if (!fresh) return full;
      cellsOf(fresh)[0].focus();
    },
    append: () => actions.insert(table.lastElementChild),
    remove(row) {
      const neighbour = [row.nextElementSibling, row.previousElementSibling].find(isTask);
      const key = cellsOf(row)[0].value;
      removed.push([row, row.previousElementSibling]);
      row.remove();
      neighbour?.querySelector('[data-do="remove"]').focus();
      return `Removed ${key || "a row"}.`;
    },
    restore() {
      const [row, above] = removed.pop();
      above.after(row);
      cellsOf(row)[0].focus();
    },
  };

  form.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-do]");
    if (button) rearranged(actions[button.dataset.do](button.closest("tbody")));
  });

  table.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const row = target.closest("tbody");
    const upward = key === "ArrowUp" || (key === "Enter" && event.shiftKey);
    if (target.tagName !== "INPUT" || event.isComposing) return;
    if (!upward && key !== "ArrowDown" && key !== "Enter") return;
    event.preventDefault();
    if (event.altKey) return rearranged(actions[upward ? "up" : "down"](row));
    const next = upward ? row.previousElementSibling : row.nextElementSibling;
    if (isTask(next)) {
      const input = next.querySelector(`[name$="-${target.name.split("-").pop()}"]`);
      input.focus();
      input.select();
    } else if (key === "Enter" && !upward) {
      rearranged(actions.insert(row));
    }
  });

  // Spreadsheets copy tabs between cells, and quote a cell that holds a line break.
  function parseCells(text) {
    const lines = [[]];
    const cell = /(?:"((?:[^"]|"")*)"(?=[\t\n])|([^\t\n]*))([\t\n])/gy;
    const whole = text.replace(/\r\n?/g, "\n").replace(/\n*$/, "\n");
    for (const [, quoted, plain, end] of whole.matchAll(cell)) {
      lines.at(-1).push(plain ?? quoted.replaceAll('""', '"').replace(/\s+/g, " "));
      if (end === "\n") lines.push([]);
    }
    return lines.slice(0, -1);
  }

  table.addEventListener("paste", (event) => {
    let row = event.target.closest("tbody");
    const cells = cellsOf(row);
    const first = cells.indexOf(event.target);
    const lines = parseCells(event.clipboardData.getData("text/plain"));
    if (first < 0 || (lines.length === 1 && lines[0].length === 1)) return;
    event.preventDefault();
    const columns = cells.slice(first).map((input) => input.name.split("-").pop());
    const overflows = lines.some((line) => line.slice(columns.length).some(Boolean));
    for (const [at, line] of lines.entries()) {
      if (at) row = isTask(row.nextElementSibling) ? row.nextElementSibling : addAfter(row);
      if (!row) return rearranged(`Pasted only ${at} rows. ${full}`);
      line.slice(0, columns.length).forEach((value, across) => {
        row.querySelector(`[name$="-${columns[across]}"]`).value = value.trim();
      });
    }
    const pasted = `Pasted ${lines.length} ${lines.length === 1 ? "row" : "rows"}`;
    rearranged(overflows ? `${pasted}, without the columns that did not fit.` : `${pasted}.`);
  });

  // A long name or list is cut short in its cell.
  table.addEventListener("mouseover", ({ target }) => {
    if (target.matches("input:not([type])")) target.title = target.value;
  });

  form.addEventListener("input", edited);
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
})();
