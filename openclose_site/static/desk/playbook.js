// Makes the playbook's table behave like a spreadsheet. Each task is one <tbody>.

(() => {
  const form = document.getElementById("playbook");
  const blank = document.getElementById("blank-row");
  if (!form || !blank) return;

  const CELL = "input:not([type]), textarea";
  const ROW_NUMBER = /((?:^|[,;])\s*)(\d+)\s*((?:[FS]{2})?\s*(?:[+-][^,;]*)?)(?=$|[,;])/gi;
  const table = form.querySelector(".sheet table");
  const undo = form.querySelector('[data-do="undo"]');
  const status = form.querySelector("[data-status]");
  const undoable = [];
  let unsaved = "unsaved" in form.dataset;
  let added = 0;

  const isTask = (element) => element?.tagName === "TBODY";
  const cellOf = (row, name) => row.querySelector(`[name$="-${name}"]`);
  const column = (name) => [...table.tBodies].map((row) => cellOf(row, name));
  const columnOf = (cell) => cell.name.split("-").pop();
  const isBlank = (row) =>
    ![cellOf(row, "was"), ...row.querySelectorAll(CELL)].some((cell) => cell.value.trim());
  const hasNumberedIds = () =>
    [...column("key"), ...column("was")].some((cell) => /^\d+$/.test(cell.value.trim()));
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const remember = (what, reverse) => undoable.push({ what, reverse });

  // Before rows change places, so that a link typed as a row number keeps its task.
  function pinRowNumbers() {
    if (hasNumberedIds()) return;
    const ids = column("key").map((cell) => cell.value.trim());
    for (const cell of [...column("links"), ...column("soft_links")]) {
      cell.value = cell.value.replace(ROW_NUMBER, (whole, before, number, more) =>
        ids[number - 1] ? `${before}${ids[number - 1]}${more ? ` ${more}` : ""}` : whole,
      );
    }
  }

  function edited() {
    unsaved = true;
    form.querySelector("[data-stale]")?.removeAttribute("hidden");
    form.querySelector("[data-fresh]")?.remove();
  }

  function rearranged(news = "") {
    table.querySelectorAll("[data-number]").forEach((cell, at) => (cell.textContent = at + 1));
    undo.hidden = !undoable.length;
    undo.textContent = `Undo ${undoable.at(-1)?.what ?? ""}`;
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
      cellOf(fresh, "key").focus();
    },
    append: () => actions.insert(table.lastElementChild),
    remove(row) {
      const neighbour = [row.nextElementSibling, row.previousElementSibling].find(isTask);
      const [key, above] = [cellOf(row, "key"), row.previousElementSibling];
      remember("remove", () => {
        above.after(row);
        key.focus();
      });
      row.remove();
      neighbour?.querySelector('[data-do="remove"]').focus();
      return `Removed ${key.value || "a row"}.`;
    },
    take(row, button) {
      const cell = cellOf(row, "duration");
      const was = cell.value;
      remember("duration", () => (cell.value = was));
      cell.value = button.value;
      cell.focus();
      return `${cellOf(row, "key").value} takes ${cell.value} once you save.`;
    },
    undo() {
      undoable.pop().reverse();
    },
  };

  function act(name, row, button) {
    pinRowNumbers();
    rearranged(actions[name](row, button));
  }

  form.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-do]");
    if (button) act(button.dataset.do, button.closest("tbody"), button);
  });

  table.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const row = target.closest("tbody");
    const upward = key === "ArrowUp" || (key === "Enter" && event.shiftKey);
    if (!target.matches("input, textarea") || event.isComposing) return;
    if (!upward && key !== "ArrowDown" && key !== "Enter") return;
    event.preventDefault();
    if (event.altKey) return act(upward ? "up" : "down", row);
    const next = upward ? row.previousElementSibling : row.nextElementSibling;
    if (isTask(next)) {
      const input = cellOf(next, columnOf(target));
      input.focus();
      input.select();
    } else if (key === "Enter" && !upward) {
      act("insert", row);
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

  // Whole tasks are inserted, since to type over a row would hand its links to another task.
  function rowsToPasteInto(row, count, inserting) {
    const [rows, fresh] = [[], []];
    let above = row.previousElementSibling;
    while (rows.length < count) {
      const next = above.nextElementSibling;
      const isFree = isTask(next) && (!inserting || isBlank(next));
      above = isFree ? next : addAfter(above);
      if (!above) break;
      if (!isFree) fresh.push(above);
      rows.push(above);
    }
    return [rows, fresh];
  }

  function doubtsAbout(rows) {
    const ids = column("key").map((cell) => cell.value.trim().toLowerCase());
    const isRepeated = (id) => id && ids.indexOf(id) !== ids.lastIndexOf(id);
    const values = (name) => rows.map((row) => cellOf(row, name).value);
    const repeats = values("key").filter((id) => isRepeated(id.toLowerCase()));
    const byNumber = !hasNumberedIds() && values("links").some((text) => text.match(ROW_NUMBER));
    return [
      repeats.length && `Other rows already have the ids ${repeats.join(", ")}.`,
      byNumber && "Numbers among their predecessors mean the rows as they now stand.",
    ];
  }

  table.addEventListener("paste", (event) => {
    const row = event.target.closest("tbody");
    const lines = parseCells(event.clipboardData.getData("text/plain"));
    const otherMethod = form.elements.method.value === "network" ? ".allowance" : ".network";
    // Past the last column on show, a line runs on into the details.
    const cells = [...row.querySelectorAll(CELL)].filter(
      (cell) => cell.offsetParent || (cell.closest(".detail") && !cell.closest(otherMethod)),
    );
    const first = cells.indexOf(event.target);
    if (first < 0 || (lines.length === 1 && lines[0].length === 1)) return;
    event.preventDefault();
    pinRowNumbers();
    const columns = cells.slice(first).map(columnOf);
    const inserting = ["key", "name"].includes(columns[0]);
    const hasHeader = inserting && lines.length > 1 && /^(task )?(id|name)$/i.test(lines[0][0].trim());
    if (hasHeader) lines.shift();
    const [rows, fresh] = rowsToPasteInto(row, lines.length, inserting);
    const filled = rows.flatMap((each, at) =>
      lines[at].slice(0, columns.length).map((text, across) => {
        const cell = cellOf(each, columns[across]);
        const was = cell.value;
        cell.value = text.trim();
        return { cell, was };
      }),
    );
    remember("paste", () => {
      filled.forEach(({ cell, was }) => (cell.value = was));
      fresh.forEach((each) => each.remove());
    });
    const replaced = filled.filter(({ cell, was }) => was && was !== cell.value).length;
    const unseen = filled.filter(({ cell }) => cell.value && !cell.offsetParent);
    const labels = [...new Set(unseen.map(({ cell }) => cell.ariaLabel))];
    const pushesDown = inserting && isTask(fresh.at(-1)?.nextElementSibling);
    const news = [
      `${pushesDown ? "Inserted" : "Pasted"} ${counted(rows.length, "row")}.`,
      hasHeader && "The header row was left out.",
      rows.length < lines.length && full,
      replaced && `That replaced ${counted(replaced, "value")}.`,
      labels.length && `See Details for what went into ${labels.join(" and ")}.`,
      lines.some((line) => line.slice(columns.length).some(Boolean)) && "Some columns did not fit.",
      ...doubtsAbout(rows),
    ];
    rearranged(news.filter(Boolean).join(" "));
  });

  // A long list is cut short in its cell.
  table.addEventListener("mouseover", ({ target }) => {
    if (target.matches("input:not([type])")) target.title = target.value;
  });

  form.addEventListener("input", ({ target }) => target.name === "columns" || edited());
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
})();
