// Pieces cross into JavaScript as strings: Python's offsets count code points, and JavaScript's don't.
const PYTHON = `
import json, sys
sys.path.insert(0, "classifier.pyz")
import classifier

def explain(text):
    found = classifier.explain(text)
    return json.dumps({
        "headline": found.headline(),
        "label": found.prediction.label,
        "runnerUp": found.runner_up,
        "probabilities": found.prediction.top(8),
        "pieces": list(found.pieces("body")),
    })

explain
`;

const $ = (id) => document.getElementById(id);

async function load() {
  const response = await fetch("classifier.pyz");
  if (!response.ok) throw new Error(`classifier.pyz: ${response.status} ${response.statusText}`);
  const { loadPyodide } = await import("./node_modules/pyodide/pyodide.mjs");
  const pyodide = await loadPyodide();
  pyodide.FS.writeFile("classifier.pyz", new Uint8Array(await response.arrayBuffer()));
  return pyodide.runPython(PYTHON);
}

// append() makes a string a text node, so markup in a text or a label stays text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function row([label, probability]) {
  const percent = `${(100 * probability).toFixed(1)}%`;
  const bar = element("div");
  bar.className = "bar";
  bar.style.width = percent;
  return element("tr", element("th", label), element("td", bar), element("td", percent));
}

function word([text, weight], strongest) {
  if (!weight) return text;
  const mark = element("mark", text);
  mark.className = weight > 0 ? "for" : "against";
  mark.title = (weight > 0 ? "+" : "") + weight.toFixed(2);
  mark.style.setProperty("--strength", Math.abs(weight) / strongest);
  return mark;
}

function show({ headline, label, runnerUp, probabilities, pieces }) {
  const strongest = pieces.reduce((most, [, weight]) => Math.max(most, Math.abs(weight)), 0);
  $("probabilities").replaceChildren(...probabilities.map(row));
  $("words").replaceChildren();
  for (const piece of pieces) $("words").append(word(piece, strongest));
  $("for").textContent = `for ${label}`;
  $("against").textContent = `for ${runnerUp}`;
  $("status").textContent = $("text").value.trim() ? headline : "Type some Chinese text.";
  $("result").hidden = label === null;
}

function fail(doing, error) {
  console.error(error);
  // A Python traceback ends with its message.
  $("status").textContent = `Could not ${doing}: ${error.message.trim().split("\n").at(-1)}`;
  $("result").hidden = true;
}

function update(explain) {
  try {
    show(JSON.parse(explain($("text").value)));
  } catch (error) {
    fail("classify", error);
  }
}

try {
  const explain = await load();
  let waiting;
  $("text").addEventListener("input", () => {
    // Keys that arrive while a long text is being classified share one update.
    clearTimeout(waiting);
    waiting = setTimeout(update, 0, explain);
  });
  update(explain);
} catch (error) {
  fail("start", error);
}
