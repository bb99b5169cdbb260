// Typeset each element of the class "typeset" as it nears the screen. This runs before MathJax.
window.MathJax = {
  startup: {
    typeset: false,
    pageReady() {
      const nearing = new IntersectionObserver(
        (changes) => {
          for (const { target } of changes.filter((change) => change.isIntersecting)) {
            nearing.unobserve(target);
            typesetApart(target);
          }
        },
        { rootMargin: "1500px" },
      );
      const elements = document.querySelectorAll(".typeset");
      elements.forEach((element) => nearing.observe(element));
      addEventListener("beforeprint", () => elements.forEach(typesetApart));
    },
  },
  options: { enableMenu: false }, // the menu would fetch more scripts
};

// Each element gets a TeX reader of its own, so that a macro cannot reach another answer.
function typesetApart(element) {
  if (element.dataset.typeset) return;
  element.dataset.typeset = "done";
  const { TeX } = MathJax._.input.tex_ts;
  const { AllPackages } = MathJax._.input.tex.AllPackages;
  const tex = new TeX({ packages: AllPackages, inlineMath: [["$", "$"], ["\\(", "\\)"]] });
  tex.postFilters.add(breakLines, -10);
  const page = MathJax._.mathjax.mathjax.document(document, {
    InputJax: tex,
    OutputJax: MathJax.startup.output,
    enableMenu: false,
    safeOptions: { allow: { URLs: "none", classes: "none", cssIDs: "none", styles: "safe" } },
  });
  for (const definitions of JSON.parse(element.dataset.macros ?? "[]")) {
    page.convert(definitions, { end: MathJax._.core.MathItem.STATE.COMPILED });
  }
  tex.reset();
  page.options.elements = [element];
  page.render();
}

// MathJax 3 ignores a line break outside an environment, where JupyterLab's MathJax 4 starts a new
// line. So make a table with one row for each line.
function breakLines({ math, data }) {
  const isBreak = (node) => node.isKind("mspace") && node.attributes.get("linebreak") === "newline";
  const create = (kind, ...rest) => data.nodeFactory.create("node", kind, ...rest);
  const broken = new Set(data.getList("mspace").filter(isBreak).map((node) => node.parent));
  for (const node of broken) {
    const row = node.childNodes[0].isInferred ? node.childNodes[0] : node;
    const lines = [[]];
    for (const child of row.childNodes) isBreak(child) ? lines.push([]) : lines.at(-1).push(child);
    const rows = lines.map((line) => create("mtr", [create("mtd", line)]));
    const layout = { displaystyle: math.display, columnalign: math.display ? "center" : "left" };
    row.setChildren([create("mtable", rows, layout)]);
  }
}
