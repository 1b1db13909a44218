// A JupyterLite plugin that keeps a student's work: it saves, downloads, and offers new versions.
// A notebook is copied from the site into the browser's storage when it is first opened.
(() => {
  const site = new URL("../../../", document.currentScript.src);
  const path = new URLSearchParams(location.search).get("path") ?? "";
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const stem = path.replace(/\.ipynb$/, "");
  const TAKE_NEW = `regretbook/take-new/${path}`;
  const RELEASED_ID = /^(install|title|setup|id|id-prompt|(public|prompt|given|answer|check)-\w+)$/;
  const noPython = new Promise((
    resolve,
  ) => (new BroadcastChannel("regretbook/no-python").onmessage = resolve));

  const addressOf = (notebook) => `?path=${encodeURIComponent(notebook)}`;
  const edition = (metadata) =>
    [metadata.regretbook?.digest, ...Object.values(metadata.regretbook?.files ?? {}).sort()].join();

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  async function published(name) {
    const address = new URL(name.split("/").map(encodeURIComponent).join("/"), site);
    const response = await fetch(address, { cache: "no-cache" });
    if (!response.ok) throw new Error(`The site has no ${name} (${response.status}).`);
    return response;
  }

  async function put(contents, name, model) {
    const parent = name.slice(0, Math.max(0, name.lastIndexOf("/")));
    if (parent) await put(contents, parent, { type: "directory", format: "json" });
    await contents.save(name, model);
  }

  // Data files go in as bytes, which JupyterLite would otherwise read as text and change.
  async function store(contents, notebook) {
    for (const name of Object.keys(notebook.metadata.regretbook.files ?? {})) {
      const bytes = new Uint8Array(await (await published(folder + name)).arrayBuffer());
      const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
      await put(contents, folder + name, { type: "file", format: "base64", content });
    }
    await put(contents, path, { type: "notebook", format: "json", content: notebook });
  }

  // Return an exercise's new cells with the student's id, added cells and answers. A question that
  // is worded differently may be another question, so its answer stays behind in the copy.
  function withWorkFrom(oldCells, newCells) {
    const textOf = (cells, id) => [cells.find((cell) => cell.id === id)?.source].flat().join("");
    if (!textOf(oldCells, "setup") || !textOf(newCells, "setup")) return newCells;
    const cells = [...newCells];
    let added = [];
    for (const old of oldCells) {
      const cell = old.cell_type === "code" ? { ...old, outputs: [], execution_count: null } : old;
      if (!RELEASED_ID.test(cell.id)) added.push(cell);
      const index = cells.findIndex(({ id }) => id === cell.id);
      if (index < 0) continue;
      const prompt = cell.id.replace("answer-", "prompt-");
      const isSameQuestion = textOf(oldCells, prompt) === textOf(newCells, prompt);
      if (cell.id === "id" || (cell.id.startsWith("answer-") && isSameQuestion)) {
        cells[index] = cell;
      }
      cells.splice(index, 0, ...added);
      added = [];
    }
    return [...cells, ...added];
  }

  // Return whether the site has a newer version than the one that will open.
  async function prepare(contents) {
    const [own, newest] = await Promise.all([
      contents.get(path, { content: true }).catch(() => null),
      published(path).then((response) => response.json()).catch(() => null),
    ]);
    const isTaken = sessionStorage.getItem(TAKE_NEW);
    sessionStorage.removeItem(TAKE_NEW);
    if (!own && !newest) {
      throw new Error(`There is no notebook "${path}" on the site or in this browser.`);
    }
    if (!newest) return false;
    if (own && !isTaken) return edition(own.content.metadata) !== edition(newest.metadata);
    if (own) {
      const now = new Date().toLocaleString("sv").replaceAll(":", ".");
      await contents.save(`${stem} (until ${now}).ipynb`, { ...own, name: undefined });
      newest.cells = withWorkFrom(own.content.cells, newest.cells);
    }
    await store(contents, newest);
    return false;
  }

  // Save after every change, one save at a time. Return a function that saves at once.
  function keepSaved(context, status) {
    let timer, queue = Promise.resolve(), waiting = 0;
    const save = () => {
      clearTimeout(timer);
      timer = undefined;
      waiting += 1;
      const saving = queue.then(() => context.save()).finally(() => (waiting -= 1));
      queue = saving.then(
        () => waiting || timer || (status.textContent = "Saved in this browser only."),
        () => (status.textContent = "Not saved! Download your work now."),
      );
      return saving;
    };
    context.model.contentChanged.connect(() => (timer ??= setTimeout(save, 200)));
    addEventListener("beforeunload", (event) => {
      if (timer) save();
      if (waiting) event.preventDefault();
    });
    return save;
  }

  // Two tabs on one notebook would save over each other, so the older one stops.
  function yieldToNewerTabs(panel, stop) {
    const tabs = new BroadcastChannel(`${site}${path}`);
    tabs.postMessage("opened");
    tabs.onmessage = () => {
      tabs.close();
      panel.context.dispose();
      stop("This notebook is now open in another tab. Reload this one to work here again.");
    };
  }

  function download(context) {
    const text = JSON.stringify(context.model.toJSON(), null, 1);
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    element("a", { href, download: context.path.split("/").pop() }).click();
  }

  async function addBar(app, panel, isOutdated) {
    const status = element("strong", { role: "status" }, "Saved in this browser only.");
    const save = keepSaved(panel.context, status);
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    const row = (...children) =>
      element("p", {}, element("span", {}, ...children.slice(0, -1)), children.at(-1));
    const rows = [row(
      status,
      " Clearing the browser's data deletes it, so download it to keep it or to hand it in.",
      button("Download your notebook", () => download(panel.context)),
    )];
    rows[0].prepend(element("a", { href: site, className: "home" }, "← The book"));
    if (isOutdated) {
      rows.push(row(
        element("strong", {}, "A new version of this notebook has been published."),
        " Your work will be kept as a copy.",
        folder === "exercises/" ? " Answers to unchanged questions will carry over." : "",
        button("Open the new version", async () => {
          await save();
          sessionStorage.setItem(TAKE_NEW, "yes");
          location.reload();
        }),
      ));
    }
    for (
      const file of (await app.serviceManager.contents.get(folder.slice(0, -1), { content: true }))
        .content
    ) {
      if (file.path.startsWith(`${stem} (until `)) {
        const link = element("a", { href: addressOf(file.path), target: "_blank" }, file.name);
        rows.push(element("p", {}, "Your work on an earlier version:", link));
      }
    }
    const bar = element("aside", { id: "your-work", ariaLabel: "Your work" }, ...rows);
    document.body.prepend(bar);
    noPython.then(() =>
      bar.append(
        element(
          "p",
          { role: "alert" },
          "Python could not start. Check your connection, and reload the page.",
        ),
      )
    );
    new ResizeObserver(() => app.shell.update()).observe(bar);
  }

  // Jupyter opens a text cell on a double click, but would take the next keys for commands.
  function typeAfterDoubleClick(notebook) {
    notebook.node.addEventListener("dblclick", () => {
      if (notebook.activeCell?.rendered === false) notebook.mode = "edit";
    });
  }

  // A link to a notebook that has not been opened yet leads to a file that is not in storage.
  function openSiblings(event) {
    const link = event.target.closest("a");
    const [, sibling] = link?.pathname.match(/\/lite\/files\/(.*\.ipynb)$/) ?? [];
    if (!sibling) return;
    event.preventDefault();
    event.stopPropagation();
    open(addressOf(decodeURIComponent(sibling)) + link.hash);
  }

  // JupyterLite waits for this before it opens the notebook.
  async function activate(app) {
    if (document.body.dataset.notebook !== "notebooks") return;
    const notice = document.getElementById("notice");
    const stop = (text) => {
      notice.textContent = text;
      document.body.replaceChildren(notice);
    };
    const isOutdated = await prepare(app.serviceManager.contents).catch((error) => {
      stop(error.message);
      return new Promise(() => {});
    });
    notice.remove();
    navigator.storage?.persist?.();
    addEventListener("click", openSiblings, true);
    const opened = new Promise((resolve) => app.shell.currentChanged.connect(resolve));
    opened.then(async ({ currentWidget: panel }) => {
      await panel.context.ready;
      yieldToNewerTabs(panel, stop);
      typeAfterDoubleClick(panel.content);
      await addBar(app, panel, isOutdated);
    });
  }

  // Take the theme that was chosen in the book. With none, Jupyter follows the system's.
  // JupyterLite runs this script before it reads its settings from the page.
  const scheme = localStorage.getItem("regretbook/theme");
  if (scheme) {
    const script = document.getElementById("jupyter-config-data");
    const config = JSON.parse(script.textContent);
    const theme = scheme === "dark" ? "JupyterLab Dark" : "JupyterLab Light";
    config.settingsOverrides["@jupyterlab/apputils-extension:themes"] = { theme };
    script.textContent = JSON.stringify(config);
  }

  // The shape of a module that JupyterLab's own build would write.
  let shared;
  const load = async (name) => (await Object.values(shared[name])[0].get())();
  (window._JUPYTERLAB ??= {}).regretbook = {
    init: (modules) => void (shared = modules),
    async get() {
      const runs = await import(new URL("lite/extensions/regretbook/runs.js", site));
      const work = { id: "regretbook:work", autoStart: true, activate };
      const plugins = [work, ...await runs.plugins(load)];
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
