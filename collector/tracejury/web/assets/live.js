// Filters apply as they are typed, and the list follows the store. Pages come whole from the server.
{
  const live = () => document.getElementById("live");
  const said = document.getElementById("said");
  const follows = document.getElementById("follows");
  let pending = null;

  const load = (seen, then) => {
    pending?.abort();
    const request = (pending = new XMLHttpRequest());
    request.open("GET", location.href);
    request.responseType = "document";
    if (seen) request.setRequestHeader("X-Seen", seen);
    request.onloadend = () => {
      if (pending !== request) return;
      pending = null;
      then(request);
    };
    request.send();
  };

  const show = (request) => {
    const fresh = request.response?.getElementById("live");
    const failed = request.status !== 204 && !fresh;
    live().classList.toggle("stale", failed);
    if (failed || said.matches(".notice")) {
      const problem = request.response?.getElementById("problem")?.textContent;
      said.className = failed ? "notice bad" : "unseen";
      said.textContent = failed ? (problem ?? "The server does not answer.") : "";
    }
    if (!fresh) return;
    const focused = live().contains(document.activeElement) && document.activeElement;
    live().replaceWith(fresh);
    if (!focused) return;
    const same = [...fresh.querySelectorAll("a")].find((link) => link.href === focused.href);
    (same ?? fresh.querySelector(".table"))?.focus({ preventScroll: true });
  };

  const form = document.querySelector("form[data-live]");
  let timer;
  if (form) form.querySelector("button").hidden = true;
  let shown = location.search;
  addEventListener("popstate", () => form && location.search !== shown && location.reload());
  form?.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
      // Back undoes a choice, or a whole search, and not each letter of it.
      const goesOn = target.type === "search" && history.state === "typing";
      const address = `${location.pathname}${query.size ? "?" : ""}${query}`;
      history[goesOn ? "replaceState" : "pushState"](target.type === "search" && "typing", "", address);
      shown = location.search;
      load(null, (request) => {
        show(request);
        if (request.status === 200) said.textContent = live().dataset.says;
      });
    }, 200);
  });

  if (follows) follows.parentElement.hidden = false;
  setInterval(() => {
    if (document.hidden || pending || !live()) return;
    if (follows?.checked) load(live().matches(".stale") ? null : live().dataset.stamp, show);
    if ("reloads" in live().dataset) {
      load(null, ({ response }) => {
        const fresh = response?.getElementById("live");
        if (fresh && fresh.textContent !== live().textContent) location.reload();
      });
    }
  }, 2000);
}
