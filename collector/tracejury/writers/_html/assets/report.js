"use strict";
// With no script, every claim's evidence is shown at once.
function choose(proof) {
  const claims = proof.closest(".claims");
  for (const each of claims.querySelectorAll(".proof")) each.hidden = each !== proof;
  proof.parentElement.scrollTop = 0;
  for (const link of claims.querySelectorAll("a.claim")) {
    if (link.hash === `#${proof.id}`) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

function reveal() {
  const target =
    document.getElementById(location.hash.slice(1)) ?? document.querySelector(".step[open]");
  if (!target) return;
  if (target.matches(".proof")) choose(target);
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.claim");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const proof = document.getElementById(link.hash.slice(1));
  choose(proof);
  history.replaceState(null, "", link.hash);
  // Where the evidence stands beneath the answer and not beside it, go to it.
  if (getComputedStyle(proof.parentElement).position === "static") proof.focus();
  proof.querySelector("mark.exact")?.scrollIntoView({ block: "nearest" });
});

document.querySelectorAll(".proof[data-first]").forEach(choose);
for (const proofs of document.querySelectorAll(".proofs")) proofs.setAttribute("aria-live", "polite");
addEventListener("hashchange", reveal);
reveal();
