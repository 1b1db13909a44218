// Start JupyterLite, and meanwhile fetch Python, which it would ask for only once it had started.
(async () => {
  const { wheel } = document.currentScript.dataset;
  const isFile = location.protocol === "file:";
  document.getElementById(isFile ? "needs-server" : "loading").hidden = false;
  if (isFile) return;
  document.documentElement.style.setProperty("--scheme", localStorage.getItem("regretbook/theme"));

  // The kernel reaches the student's files through this worker, so it must be there first.
  // JupyterLite would register it later, and replace it on the second visit unless told its version.
  const workers = navigator.serviceWorker;
  if (workers) {
    const address = new URL("../service-worker.js?enableCache=false", location).href;
    localStorage.setItem(`${address}-version`, "0.8.8");
    const registration = await workers.register(address).catch(console.warn);
    if (registration && !registration.active) {
      await new Promise((resolve) => (workers.oncontrollerchange = resolve));
    }
    // A forced reload goes round the worker, and one ordinary reload brings it back.
    const mustReload = registration && !workers.controller && history.state !== "reloaded";
    history.replaceState(mustReload ? "reloaded" : null, "");
    if (mustReload) return location.reload();
  }

  import("../../config-utils.js");
  const python = ["pyodide.asm.wasm.bin", "stdlib.zip.bin", "pyodide.asm.js", "packages.tar.bin"];
  for (const name of [...python, `../../${wheel}`]) {
    await (await fetch(`../python/${name}`, { priority: "low" })).blob();
  }
})();
