// What the labelling page gains on Cutline's servers, and no setting of Label Studio's gives.
(() => {
  const WAIT_MS = 2000;
  const find = (selector) => document.querySelector(selector);
  const stream = () => window.dataManager?.lsf;

  const ON_PAGE = {
    c: () => find(".cutline input[name=comment]")?.focus({ preventScroll: true }),
    ArrowLeft: () => find("[aria-label='Previous task']")?.click(),
    ArrowRight: () => find("[aria-label='Next task']")?.click(),
  };
  const IN_FIELD = {
    Enter: () => find("[data-testid=bottombar-submit-button], [data-testid=bottombar-update-button]")?.click(),
    Escape: () => document.activeElement.blur(),
  };

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const typing = event.target.matches("input, textarea, select, [contenteditable]");
    const inComment = event.target.matches(".cutline input[name=comment]");
    const action = inComment ? IN_FIELD[event.key] : !typing && ON_PAGE[event.key];
    if (action && stream()) {
      event.preventDefault();
      event.stopPropagation();
      action();
    }
  }, true);

  // A choice that has been clicked keeps the focus, and Label Studio's keys then do nothing.
  document.addEventListener("click", (event) => {
    if (event.target.matches(".cutline input[type=radio]")) event.target.blur();
  });

  // Rows that the autopilot adds appear with no reload.
  setInterval(() => {
    const editor = stream()?.lsf;
    if (editor?.noTask && !editor.isLoading && !document.hidden) stream().loadTask();
  }, WAIT_MS);

  // Label Studio counts the queue once, although colleagues shorten it and the autopilot adds to it.
  let counted = null;
  setInterval(async () => {
    const counter = find(".lsf-current-task__task-count");
    if (!counter || counter === counted || !stream()?.currentAnnotation) return;
    counted = counter;
    if (stream().currentAnnotation.pk) {
      counter.textContent = "earlier answer";
      return;
    }
    const project = `${window.APP_SETTINGS.hostname}/api/projects/${stream().project.id}/`;
    const queue = await (await fetch(`${project}?include=queue_done,queue_total`)).json();
    const position = queue.queue_done + 1;
    if (position) counter.textContent = `${position} of ${Math.max(position, queue.queue_total)}`;
  }, 200);
})();
