// JupyterLite plugins that see to it that every cell that is run comes to an end.
//
// To stop Run All at an error, JupyterLite drops every message that waits for the kernel, and
// answers none. Cells of a later run would show [*] for ever, and a slider would never move again.
// So the kernel keeps its messages, and cells wait here instead, where each one's run is known.
// A run is the cells of one command, such as Run All or Shift+Enter.

let queue = Promise.resolve();
let newestRun;
let isSetUp = false;
const liveRuns = new Set();

// Jupyter hands over all the cells of a command at once.
function currentRun() {
  if (!newestRun) {
    liveRuns.add(newestRun = Symbol());
    queueMicrotask(() => (newestRun = undefined));
  }
  return newestRun;
}

function runInTurn(notebook, runCell, options) {
  const { model } = options.cell;
  if (model.type !== "code") return runCell(options);
  const { id } = model, run = currentRun();
  // A cell that is moved while it waits is made anew, so it is found by its id.
  const indexOf = (id) => notebook.widgets.findIndex((cell) => cell.model.id === id);

  async function send(id) {
    const cell = notebook.widgets[indexOf(id)];
    if (!cell) return false;
    if (!liveRuns.has(run)) {
      cell.model.executionState = "idle";
      return false;
    }
    const hasRun = await runCell({ ...options, cell });
    if (id === "setup") isSetUp = hasRun;
    if (!hasRun && !cell.isDisposed) liveRuns.clear(); // the kernel was restarted or shut down
    return hasRun;
  }

  model.clearExecution();
  model.executionState = "running";
  const turn = queue.then(async () => {
    await options.sessionContext.ready; // or Jupyter would skip the cell without a word
    // An exercise's setup cell is folded away and easily missed, above all after a reload.
    if (!isSetUp && indexOf("setup") < indexOf(id)) await send("setup").catch(console.warn);
    return send(id);
  });
  queue = turn.catch(() => liveRuns.delete(run));
  return turn;
}

async function keepMessages(app, { factories }) {
  await app.activatePlugin("@jupyterlite/pyodide-kernel-extension:kernel");
  const create = factories.get("python");
  factories.set("python", (options) => {
    isSetUp = false;
    const sendMessage = (message) => {
      // This is the one cause of an error for which JupyterLite drops nothing.
      if (message.header.msg_type === "execute_reply") message.metadata.cause = "interrupt";
      options.sendMessage(message);
    };
    return create({ ...options, sendMessage });
  });
}

/** Return the plugins, given a function that loads one of JupyterLite's own modules. */
export async function plugins(load) {
  const { INotebookCellExecutor, runCell } = await load("@jupyterlab/notebook");
  const { IKernelSpecs } = await load("@jupyterlite/services");
  function executor(app) {
    app.commands.commandExecuted.connect((_, { id }) => {
      if (id === "notebook:interrupt-kernel") liveRuns.clear();
    });
    return { runCell: (options) => runInTurn(app.shell.currentWidget.content, runCell, options) };
  }
  return [
    { id: "regretbook:runs", provides: INotebookCellExecutor, activate: executor },
    {
      id: "regretbook:messages",
      autoStart: true,
      requires: [IKernelSpecs],
      activate: keepMessages,
    },
  ];
}
